"""Contacts as NMEA 0183 TTM sentences for a chart plotter."""

import socket
from datetime import datetime, timezone

import pynmea2

from seatrack_ros.core.errors import InputError
from seatrack_ros.world.snapshot import Report, Situation

_NAUTICAL_MILE_M = 1852


class TargetList:
    """Plotters key targets by a two-digit number, so each contact borrows one while it lasts."""

    def __init__(self, first_number: int) -> None:
        self._free = list(range(first_number, 100))
        self._sent: dict[int, tuple[int, Report]] = {}

    def sentences(self, situation: Situation) -> list[str]:
        ranged = sorted((c for c in situation.contacts if c.range_m), key=lambda c: c.range_m or 0)
        ranged = ranged[: len(self._free) + len(self._sent)]  # With too few numbers, the nearest.
        lines = []
        for identity in set(self._sent) - {contact.identity for contact in ranged}:
            number, last = self._sent.pop(identity)
            lines.append(_sentence(number, last, situation, "L"))
            self._free.append(number)  # last in line, so the plotter has time to drop it
        for contact in ranged:
            number = (
                self._sent[contact.identity][0]
                if contact.identity in self._sent
                else self._free.pop(0)
            )
            self._sent[contact.identity] = number, contact
            lines.append(_sentence(number, contact, situation, "T"))
        return lines


def _sentence(number: int, contact: Report, situation: Situation, state: str) -> str:
    reference = "R" if situation.heading_deg is None else "T"
    fields = (
        f"{number:02d}",
        f"{(contact.range_m or 0) / _NAUTICAL_MILE_M:.3f}",
        f"{round(contact.bearing_deg, 1) % 360:.1f}",
        reference,
        *("", "", reference, "", ""),  # Speed, course and closest approach are not measured.
        "N",
        f"CAM{contact.identity % 1000}",
        state,
        "",
        f"{datetime.now(timezone.utc):%H%M%S}.00",
        "A",
    )
    return pynmea2.TTM("II", "TTM", fields).render(newline=True)


class Plotter:
    def __init__(self, address: str, first_number: int) -> None:
        host, _, port = address.rpartition(":")
        if not (host and port.isascii() and port.isdigit() and 0 < int(port) < 65536):
            raise InputError(f"nmea.address must be host:port, not {address!r}")
        try:
            found = socket.getaddrinfo(host.strip("[]"), port, type=socket.SOCK_DGRAM)[0]
        except (OSError, UnicodeError) as error:
            raise InputError(f"nmea.address: cannot find {host!r}") from error
        self._socket, self._address = socket.socket(found[0], socket.SOCK_DGRAM), found[-1]
        self._socket.setsockopt(socket.SOL_SOCKET, socket.SO_BROADCAST, 1)
        self._targets = TargetList(first_number)

    def send(self, situation: Situation) -> None:
        for sentence in self._targets.sentences(situation):
            self._socket.sendto(sentence.encode("ascii"), self._address)
