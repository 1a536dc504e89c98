"""What the record holds. These fields are the stored format's columns, and the exports'."""

from dataclasses import dataclass

CONTACT = "contact"
ALARM = "alarm"
WATCH = "watch"  # one run of the lookout, so that a gap in the record is not taken for empty sea
TIMES = ("began_s", "ended_s", "acknowledged_s", "figures_s")


@dataclass(frozen=True)
class Entry:
    """None is "not known". Times are Unix seconds; figures are from when it was nearest."""

    type: str
    key: str = ""  # The entry is saved again under it, for as long as it lasts.
    began_s: float = 0.0
    ended_s: float = 0.0  # the last time at which it was known to last
    acknowledged_s: float | None = None
    alarm: str = ""  # its kind
    text: str = ""
    number: str = ""  # as the crew saw it
    contact: int | None = None  # fusion's id, or with no fusion the track's
    kind: str = ""
    name: str = ""
    mmsi: str = ""
    cameras: str = ""
    figures_s: float | None = None
    bearing_deg: float | None = None
    bearing_reference: str = ""
    range_m: float | None = None
    range_error_m: float | None = None
    range_at_most: int | None = None  # 1 where it was this near or nearer
    speed_m_s: float | None = None
    course_deg: float | None = None
    cpa_m: float | None = None
    tcpa_s: float | None = None
    latitude_deg: float | None = None
    longitude_deg: float | None = None
    own_latitude_deg: float | None = None
    own_longitude_deg: float | None = None


@dataclass(frozen=True)
class SavedEntry(Entry):
    entry: int = 0  # its place in the record
    has_picture: int = 0
