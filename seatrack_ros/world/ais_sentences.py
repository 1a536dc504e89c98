"""Reading AIS reports out of bytes that anyone may have sent."""

import re
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from typing import Any

import pyais

from seatrack_ros.geometry.own_ship import Place

KNOT_M_S = 1852 / 3600
NO_SPEED_KN = 102.3  # AIS's own values for "not available"
NO_COURSE_DEG = 360.0
_SENTENCE = re.compile(rb"![A-Z]{2}VD([MO]),(\d),(\d),(\d?),(\w?),([0-W`-w]{1,168}),\d\*\w\w")
_PLACE_BITS = {1: 128, 2: 128, 3: 128, 18: 124, 19: 301, 21: 249}  # up to the last field read
_NAME_BITS = {5: 270, 19: 301, 21: 249, 24: 160}
_AID = 21  # a buoy or a beacon
_MOST_SENTENCES = 200  # in one datagram; both channels carry 75 a second
_MOST_UNFINISHED = 32  # messages; there are ten sequence numbers on each of two channels


@dataclass(frozen=True)
class AisReport:
    """None and "" are what this message does not say."""

    mmsi: int
    is_own: bool = False
    place: Place | None = None
    speed_m_s: float | None = None
    course_deg: float | None = None
    name: str = ""
    length_m: float | None = None


class AisReader:
    def __init__(self) -> None:
        self._unfinished: dict[tuple[bytes, ...], list[bytes]] = {}

    def read(self, data: bytes) -> list[AisReport]:
        """Whatever is not a whole, checked report of a vessel or a buoy is passed over."""
        reports = []
        for sentence in islice(_SENTENCE.finditer(data), _MOST_SENTENCES):
            sender, count, number, sequence, channel, _ = sentence.groups()
            key = sender, count, sequence, channel
            earlier = self._unfinished.pop(key, [])
            parts = [*(earlier if number != b"1" else []), sentence[0]]
            if len(parts) != int(number):
                continue
            if number != count:
                self._unfinished[key] = parts
                if len(self._unfinished) > _MOST_UNFINISHED:
                    del self._unfinished[next(iter(self._unfinished))]
                continue
            with suppress(Exception):  # The decoder raises many kinds.
                message = pyais.decode(*parts, error_if_checksum_invalid=True)
                bits = 6 * sum(len(part.split(b",")[5]) for part in parts)
                if report := _report(message, bits, is_own=sender == b"O"):
                    reports.append(report)
        return reports


def _report(message: Any, bits: int, is_own: bool) -> AisReport | None:
    kind = int(message.msg_type)
    has_place = bits >= _PLACE_BITS.get(kind, bits + 1)
    has_name = bits >= _NAME_BITS.get(kind, bits + 1)
    if not (message.mmsi and (has_place or has_name)) or getattr(message, "virtual_aid", False):
        return None
    has_place = has_place and abs(message.lat) <= 90 and abs(message.lon) <= 180
    speed_kn = 0.0 if kind == _AID else getattr(message, "speed", NO_SPEED_KN)
    course_deg = getattr(message, "course", NO_COURSE_DEG)
    name = getattr(message, "name" if kind == _AID else "shipname", None) or ""
    length_m = sum(getattr(message, side, None) or 0 for side in ("to_bow", "to_stern"))
    return AisReport(
        mmsi=int(message.mmsi),
        is_own=is_own,
        place=Place(message.lat, message.lon) if has_place else None,
        speed_m_s=speed_kn * KNOT_M_S if round(speed_kn, 1) < NO_SPEED_KN else None,
        course_deg=course_deg if course_deg < NO_COURSE_DEG else None,
        name=name.strip(" @"),
        length_m=float(length_m) or None,
    )
