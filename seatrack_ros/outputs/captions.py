"""How a contact is numbered, coloured, worded and ranked, wherever it is shown."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

from seatrack_ros.core.ids import shown_number
from seatrack_ros.world.ais_sentences import KNOT_M_S
from seatrack_ros.world.alarms import GUARD
from seatrack_ros.world.snapshot import Ais, ContactReport

Colour = tuple[int, ...]  # blue, green, red
DANGER = (60, 60, 255)
CHOSEN = (255, 255, 255)
# Light, so that they show on a dark plan and under black lettering. Red is kept for alarms and
# white for the chosen contact. Eleven is prime, so numbers a round step apart still differ.
_PALETTE = (
    *("#ffd92f", "#4dd2ff", "#7ce05a", "#ff9ee0", "#ffa040", "#a9a4ff"),
    *("#3fe8c0", "#e0c49a", "#d78cff", "#d4f59a", "#80b3ff"),
)
_KILOMETRES_FROM_M = 9995  # keeps a range within four digits
_MINUTES_FROM_S = 120
COLUMNS = ("No.", "Kind", "Bearing", "Range", "Speed", "CPA", "Note")


@dataclass(frozen=True)
class Caption:
    """What is written beside a box."""

    identity: int
    text: str  # It begins with the number.
    is_alarmed: bool = False
    is_chosen: bool = False


def css_colour(identity: int) -> str:
    return _PALETTE[shown_number(identity) % len(_PALETTE)]


def colour_of(identity: int) -> Colour:
    return tuple(reversed(bytes.fromhex(css_colour(identity)[1:])))


def by_danger(contacts: Iterable[ContactReport]) -> list[ContactReport]:
    """Those in a guard zone, other alarms (the soonest first), steady bearings, then by range."""

    def rank(contact: ContactReport) -> tuple[float, ...]:
        is_coming = contact.alarms and contact.tcpa_s is not None and contact.tcpa_s >= 0
        return (
            GUARD not in contact.alarms,
            not contact.alarms,
            (contact.tcpa_s or 0) if is_coming else math.inf,
            not contact.steady,
            contact.range.metres if contact.range else math.inf,
            contact.identity,
        )

    return sorted(contacts, key=rank)


def label(contact: ContactReport, is_true: bool) -> str:
    """Such as `12 boat 093T 1280 m`. `is_true`: bearings count from north, and not the bow."""
    number, kind, bearing, distance, *_ = cells(contact, is_true)
    return " ".join(filter(None, [number, kind, bearing, distance]))


def cells(contact: ContactReport, is_true: bool) -> tuple[str, ...]:
    """A text for each of COLUMNS; empty where it is not known."""
    found = contact.range
    return (
        str(shown_number(contact.identity)),
        contact.kind,
        bearing_text(contact.bearing_deg, is_true),
        f"{'<' if found.at_most else ''}{distance_text(found.metres)}" if found else "",
        "" if contact.speed_m_s is None else f"{contact.speed_m_s / KNOT_M_S:.0f} kn",
        _approach(contact),
        _note(contact),
    )


def bearing_text(bearing_deg: float, is_true: bool) -> str:
    return f"{round(bearing_deg) % 360:03d}{'T' if is_true else 'R'}"


def distance_text(metres: float) -> str:
    """To three digits at most: a camera's range is no better, and the rest would flicker."""
    if metres >= _KILOMETRES_FROM_M:
        return f"{metres / 1000:.0f} km"
    return f"{float(f'{metres:.3g}'):.0f} m"


def _approach(contact: ContactReport) -> str:
    if contact.tcpa_s is None or contact.tcpa_s < 0:
        return ""
    seconds = contact.tcpa_s
    time = f"{seconds:.0f} s" if seconds < _MINUTES_FROM_S else f"{seconds / 60:.0f} min"
    return f"in {time}" if contact.cpa_m is None else f"{distance_text(contact.cpa_m)} in {time}"


def _note(contact: ContactReport) -> str:
    """The gravest first, as a narrow column cuts the end."""
    notes = [
        *(kind.upper() for kind in contact.alarms),
        "steady" if contact.steady else "",
        "" if contact.tracks else "unseen",
        contact.name or ("no AIS" if contact.ais is Ais.NONE else ""),
    ]
    return ", ".join(filter(None, notes))
