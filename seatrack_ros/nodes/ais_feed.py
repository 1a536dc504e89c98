"""The UDP port that brings AIS sentences to fusion."""

import socket
import time

from seatrack_ros.core.addresses import udp_socket
from seatrack_ros.core.errors import InputError
from seatrack_ros.world.ais_sentences import AisReader
from seatrack_ros.world.fusion import Fusion

_LARGEST_DATAGRAM = 65_535
_LONGEST_READ_S = 0.005  # Both AIS channels, full, take under a tenth of this between two reads.


class AisFeed:
    def __init__(self, address: str, fusion: Fusion) -> None:
        self._fusion = fusion
        self._reader = AisReader()
        self._socket, where = udp_socket("ais.address", address)
        # A plotter on this computer may be listening to the same broadcast.
        self._socket.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        self._socket.setblocking(False)
        try:
            self._socket.bind(where)
        except OSError as error:
            self._socket.close()
            raise InputError(
                f"ais.address: cannot listen on {address}: {error.strerror}"
            ) from error

    def read(self) -> None:
        """What a flood leaves unread, the system drops."""
        until_s = time.thread_time() + _LONGEST_READ_S
        while time.thread_time() < until_s:
            try:
                data = self._socket.recv(_LARGEST_DATAGRAM)
            except OSError:
                return
            for report in self._reader.read(data):
                self._fusion.add_ais(report, time.monotonic())

    def close(self) -> None:
        self._socket.close()
