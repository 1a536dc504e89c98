"""Contacts as NMEA 0183 TTM sentences for a chart plotter."""

import socket
from collections.abc import Container
from dataclasses import dataclass
from datetime import datetime, timezone

import pynmea2

from seatrack_ros.core.errors import InputError
from seatrack_ros.world.snapshot import ContactReport, Snapshot

_NAUTICAL_MILE_M = 1852
_NUMBERS = 100  # A target's number has two digits.
_PORTS = range(1, 65536)
_TRACKED, _LOST = "T", "L"


@dataclass(frozen=True)
class _Target:
    number: int
    identity: int
    range_m: float
    bearing_deg: float
    is_true: bool  # else from the bow


class TargetList:
    """Plotters key targets by number, so each contact borrows one while it lasts."""

    def __init__(self, first_number: int) -> None:
        self._free = list(range(first_number, _NUMBERS))
        self._sent: dict[int, _Target] = {}

    def sentences(self, snapshot: Snapshot) -> list[str]:
        ranged: list[tuple[float, ContactReport]] = sorted(
            ((contact.range.metres, contact) for contact in snapshot.contacts if contact.range),
            key=lambda pair: pair[0],
        )
        del ranged[len(self._free) + len(self._sent) :]  # With too few numbers, the nearest.
        lines = self.lost(keep={contact.identity for _, contact in ranged})
        is_true = snapshot.heading_deg is not None
        for range_m, contact in ranged:
            last = self._sent.get(contact.identity)
            number = last.number if last else self._free.pop(0)
            target = _Target(number, contact.identity, range_m, contact.bearing_deg, is_true)
            self._sent[contact.identity] = target
            lines.append(_sentence(target, _TRACKED))
        return lines

    def lost(self, keep: Container[int] = ()) -> list[str]:
        """Give up every contact but those."""
        gone = [self._sent.pop(identity) for identity in list(self._sent) if identity not in keep]
        self._free += [target.number for target in gone]  # last, so the plotter can drop them
        return [_sentence(target, _LOST) for target in gone]


def _sentence(target: _Target, state: str) -> str:
    reference = "T" if target.is_true else "R"
    fields = (
        f"{target.number:02d}",
        f"{target.range_m / _NAUTICAL_MILE_M:.3f}",
        f"{round(target.bearing_deg, 1) % 360:.1f}",
        reference,
        *("", "", reference, "", ""),  # Speed, course and closest approach are not measured.
        "N",
        f"CAM{target.identity % 1000}",
        state,
        "",
        f"{datetime.now(timezone.utc):%H%M%S}.00",
        "A",
    )
    return pynmea2.TTM("II", "TTM", fields).render(newline=True)


class Plotter:
    def __init__(self, address: str, first_number: int) -> None:
        host, _, port = address.rpartition(":")
        if not (host and port.isascii() and port.isdigit() and int(port) in _PORTS):
            raise InputError(f"nmea.address must be host:port, not {address!r}")
        try:
            found = socket.getaddrinfo(host.strip("[]"), port, type=socket.SOCK_DGRAM)[0]
        except (OSError, UnicodeError) as error:
            raise InputError(f"nmea.address: cannot find {host!r}") from error
        self._socket = socket.socket(found[0], socket.SOCK_DGRAM)
        self._address = found[-1]
        self._socket.setsockopt(socket.SOL_SOCKET, socket.SO_BROADCAST, 1)
        self._targets = TargetList(first_number)

    def send(self, snapshot: Snapshot) -> None:
        self._send(self._targets.sentences(snapshot))

    def close(self) -> None:
        """A plotter would show targets that are never called lost for minutes."""
        with self._socket:
            self._send(self._targets.lost())

    def _send(self, sentences: list[str]) -> None:
        for sentence in sentences:
            self._socket.sendto(sentence.encode("ascii"), self._address)
