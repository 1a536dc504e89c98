"""Where a live camera is: a network address, which may hold a password, or a V4L2 device."""

import netrc
import os
import re
import stat
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import parse_qsl, quote, unquote

from seatrack_ros.core.errors import InputError

SOURCE_VARIABLE = "SEATRACK_SOURCE"  # Unlike an argument, other users cannot read it.
DEVICE = "v4l2"
_SCHEMES = ("rtsp", "rtsps", "http", "https")
_DEVICE_OPTIONS = ("input_format", "video_size", "framerate", "standard", "channel")  # FFmpeg's
_V4L2_MAJOR = 81  # the kernel's number for these devices
_ADDRESS = re.compile(r"\s*[a-z][a-z0-9+]+://", re.IGNORECASE)
_HOST = r"(?P<host>[\w.-]+|\[[0-9a-fA-F:.]+\])(?P<port>:\d{1,5})?(?P<rest>[/?][^@]*)?"
_AFTER_SCHEME = re.compile(rf"(?:(?P<login>.*)@)?{_HOST}")
# In `host:80/video?mail=a@b.org`, what stands before the @ is no login.
_MAY_HOLD_THE_HOST = re.compile(r"(.*@)?[\w.-]+(:\d+)?[/?].*")


@dataclass(frozen=True)
class Address:
    scheme: str
    name: str  # safe to show: cameras take passwords in the path and the query too
    location: str = field(repr=False)  # what FFmpeg opens
    options: dict[str, str] = field(default_factory=dict)


def is_live(source: str) -> bool:
    return bool(_ADDRESS.match(source)) or _is_device(source.partition("?")[0])


def shown(source: str) -> str:
    """Any text, less all that may be secret if it is an address."""
    if not _ADDRESS.match(source):
        return source
    scheme, parts = _split(source)
    if parts is None:
        return f"{scheme}://..."
    return f"{scheme}://{parts['host']}{parts['port'] or ''}"


def read_address(source: str) -> Address:
    if not _ADDRESS.match(source):
        return _device(source)
    scheme, parts = _split(source)
    if scheme not in _SCHEMES:
        raise InputError(f"a stream's address starts with {', '.join(_SCHEMES)}, not {scheme}")
    if parts is None:
        raise InputError(
            f"the {scheme} address is not host, port and path after an optional login; "
            "write a / in a password as %2F, a ? as %3F, and an @ after the host as %40"
        )
    login = parts["login"] and tuple(map(unquote, parts["login"].partition(":")[::2]))
    if not (login and login[1]):
        login = _stored_login(parts["host"].strip("[]")) or login
    prefix = ":".join(quote(part, safe="") for part in login) + "@" if login else ""
    place = "".join(parts[name] or "" for name in ("host", "port", "rest"))
    return Address(scheme, shown(source), f"{scheme}://{prefix}{place}")


def _split(source: str) -> tuple[str, re.Match[str] | None]:
    """By hand, as users write # and @ in passwords as they are, where urllib would cut."""
    scheme, _, rest = source.strip().partition("://")
    parts = _AFTER_SCHEME.fullmatch(rest)
    is_ambiguous = parts and _MAY_HOLD_THE_HOST.fullmatch(parts["login"] or "")
    return scheme.lower(), None if is_ambiguous else parts


def _stored_login(host: str) -> tuple[str, str] | None:
    """Only an entry for this host: netrc's `default` is not meant for a camera."""
    path = os.environ.get("NETRC") or os.path.expanduser("~/.netrc")
    try:
        entry = netrc.netrc(path).hosts.get(host)
    except FileNotFoundError:
        return None
    except netrc.NetrcParseError as error:  # Its own message quotes the word, maybe a password.
        raise InputError(f"{path} is not a netrc file; see line {error.lineno}") from None
    return (entry[0], entry[2] or "") if entry else None


def _is_device(name: str) -> bool:
    """One that is unplugged counts too, also under a name that a udev rule gives it."""
    try:
        status = os.stat(name)
    except (OSError, ValueError):
        return name.startswith("/dev/v4l/") or Path(name).parent == Path("/dev")
    return stat.S_ISCHR(status.st_mode) and os.major(status.st_rdev) == _V4L2_MAJOR


def _device(source: str) -> Address:
    path, _, query = source.partition("?")
    options = dict(parse_qsl(query, keep_blank_values=True))
    if unknown := options.keys() - set(_DEVICE_OPTIONS):
        raise InputError(f"{path} takes {', '.join(_DEVICE_OPTIONS)}, not {min(unknown)}")
    return Address(DEVICE, path, os.path.abspath(path), options)
