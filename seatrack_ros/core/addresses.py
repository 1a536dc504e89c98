"""UDP addresses as users write them."""

import socket
from typing import Any

from seatrack_ros.core.errors import InputError

_PORTS = range(1, 65536)


def udp_socket(setting: str, address: str) -> tuple[socket.socket, Any]:
    """A socket that suits `host:port`, and the address as it takes it."""
    host, _, port = address.rpartition(":")
    if not (host and port.isascii() and port.isdigit() and int(port) in _PORTS):
        raise InputError(f"{setting} must be host:port, not {address!r}")
    try:
        found = socket.getaddrinfo(host.strip("[]"), port, type=socket.SOCK_DGRAM)[0]
    except (OSError, UnicodeError) as error:
        raise InputError(f"{setting}: cannot find {host!r}") from error
    return socket.socket(found[0], socket.SOCK_DGRAM), found[-1]
