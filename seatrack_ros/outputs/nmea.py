"""Contacts as NMEA 0183 TTM and TLL sentences for a chart plotter."""

import socket
from collections.abc import Container
from dataclasses import dataclass
from datetime import datetime, timezone

import pynmea2

from seatrack_ros.core.addresses import udp_socket
from seatrack_ros.core.ids import shown_number
from seatrack_ros.outputs.captions import by_danger
from seatrack_ros.world.ais_sentences import KNOT_M_S, NO_COURSE_DEG, NO_SPEED_KN
from seatrack_ros.world.snapshot import ContactReport, Snapshot

_NAUTICAL_MILE_M = 1852
_NUMBERS = 100  # A target's number has two digits.
_TRACKED, _ACQUIRING, _LOST = "T", "Q", "L"
_NEAREST_NM = 0.001  # OpenCPN takes a distance of zero for a lost target.
_LATEST_MINUTES = 999.9  # keeps a sentence within its 82 characters
_SURE_SPEED_M_S = 0.75  # one sigma
_MINUTE_PARTS = 10_000


@dataclass(frozen=True)
class _Target:
    number: int
    contact: ContactReport
    range_m: float
    is_true: bool  # else from the bow

    @property
    def label(self) -> str:
        return f"CAM{shown_number(self.contact.identity)}"

    @property
    def state(self) -> str:
        return _ACQUIRING if self.speed_m_s is None else _TRACKED

    @property
    def speed_m_s(self) -> float | None:
        """A sentence cannot give an error, so only a contact that is surely slow may look still."""
        contact = self.contact
        is_vague = contact.course_deg is None and (contact.speed_error_m_s or 0) > _SURE_SPEED_M_S
        return None if is_vague else contact.speed_m_s


class TargetList:
    """Plotters key targets by number, so each contact borrows one while it lasts."""

    def __init__(self, first_number: int) -> None:
        self._free = list(range(first_number, _NUMBERS))
        self._sent: dict[int, _Target] = {}

    def sentences(self, snapshot: Snapshot) -> list[str]:
        ranged = [(c.range.metres, c) for c in by_danger(snapshot.contacts) if c.range]
        del ranged[len(self._free) + len(self._sent) :]  # With too few numbers, the most pressing.
        lines = self.lost(keep={contact.identity for _, contact in ranged})
        is_true = snapshot.heading_deg is not None
        for range_m, contact in ranged:
            last = self._sent.get(contact.identity)
            number = last.number if last else self._free.pop(0)
            target = _Target(number, contact, range_m, is_true)
            self._sent[contact.identity] = target
            # OpenCPN makes up a speed from each TLL, so the TTM comes after and corrects it.
            if contact.latitude_deg is not None and contact.longitude_deg is not None:
                lines.append(_tll(target, contact.latitude_deg, contact.longitude_deg))
            lines.append(_ttm(target, target.state))
        return lines

    def lost(self, keep: Container[int] = ()) -> list[str]:
        """Give up every contact but those."""
        gone = [self._sent.pop(identity) for identity in list(self._sent) if identity not in keep]
        self._free += [target.number for target in gone]  # last, so the plotter can drop them
        return [_ttm(target, _LOST) for target in gone]


def _ttm(target: _Target, state: str) -> str:
    contact = target.contact
    reference = "T" if target.is_true else "R"
    cpa_m, tcpa_s = contact.cpa_m, contact.tcpa_s
    fields = (
        f"{target.number:02d}",
        f"{max(target.range_m / _NAUTICAL_MILE_M, _NEAREST_NM):.3f}",
        _degrees(contact.bearing_deg),
        reference,
        *_speed_and_course(target),
        "T",
        "" if cpa_m is None else f"{cpa_m / _NAUTICAL_MILE_M:.3f}",
        "" if tcpa_s is None or abs(tcpa_s / 60) > _LATEST_MINUTES else f"{tcpa_s / 60:.1f}",
        "N",
        target.label,
        state,
        "",
        _time_of_day(),
        "A",
    )
    return pynmea2.TTM("II", "TTM", fields).render(newline=True)


def _speed_and_course(target: _Target) -> tuple[str, str]:
    """OpenCPN reads an empty field as zero, but knows AIS's values for "not available"."""
    speed_m_s, course_deg = target.speed_m_s, target.contact.course_deg
    speed_kn = NO_SPEED_KN if speed_m_s is None else min(speed_m_s / KNOT_M_S, NO_SPEED_KN)
    if course_deg is None or not target.is_true:
        return f"{speed_kn:.1f}", f"{NO_COURSE_DEG:.1f}"
    return f"{speed_kn:.1f}", _degrees(course_deg)


def _tll(target: _Target, latitude_deg: float, longitude_deg: float) -> str:
    fields = (
        f"{target.number:02d}",
        _degrees_and_minutes(latitude_deg, digits=2),
        "S" if latitude_deg < 0 else "N",
        _degrees_and_minutes(longitude_deg, digits=3),
        "W" if longitude_deg < 0 else "E",
        target.label,
        _time_of_day(),
        target.state,
        "",
    )
    return pynmea2.TLL("II", "TLL", fields).render(newline=True)


def _degrees(angle_deg: float) -> str:
    return f"{round(angle_deg, 1) % 360:.1f}"


def _degrees_and_minutes(angle_deg: float, digits: int) -> str:
    degrees, parts = divmod(round(abs(angle_deg) * 60 * _MINUTE_PARTS), 60 * _MINUTE_PARTS)
    return f"{degrees:0{digits}d}{parts / _MINUTE_PARTS:07.4f}"


def _time_of_day() -> str:
    return f"{datetime.now(timezone.utc):%H%M%S}.00"


class Plotter:
    def __init__(self, address: str, first_number: int) -> None:
        self._socket, self._address = udp_socket("nmea.address", address)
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
