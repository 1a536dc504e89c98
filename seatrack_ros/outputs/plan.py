"""The plan view, bow up."""

import numpy as np

from seatrack_ros.core.boxes import Array, around, centres, contains, padded
from seatrack_ros.core.ids import shown_number
from seatrack_ros.geometry.rig import sweep_deg
from seatrack_ros.geometry.sea import wrapped
from seatrack_ros.outputs.captions import (
    CHOSEN,
    DANGER,
    Colour,
    by_danger,
    colour_of,
    distance_text,
)
from seatrack_ros.outputs.lettering import LabelPlaces, leader, text_size
from seatrack_ros.outputs.plan_scale import FAN_DEG, AutoScale, Scale, off_the_bow
from seatrack_ros.outputs.plan_texts import list_shapes, notice_shapes
from seatrack_ros.outputs.sheet import (
    BACKGROUND,
    CAUTION,
    LIST,
    NOTICES,
    PLAIN,
    PLOT,
    Layer,
    Shape,
    Sheet,
    outline,
)
from seatrack_ros.world.snapshot import ContactReport, Sector, Snapshot

_SECTOR_COLOURS = {
    Layer.GROUND: (52, 48, 46),
    Layer.LOST: (30, 25, 110),  # where a camera should be watching
    Layer.WATCHED: (96, 58, 20),
}
_HATCH = (76, 72, 70)
_RING = (190, 175, 160)
_LETTERS_PX = 25  # 11 px on a phone
_MARGIN_PX = 30
_FAN_RADIUS_PX = 490
_DOT_PX = 14
_FRAME_STEP_PX = 6
_TAP_SLACK_PX = 30  # A finger cannot hit a dot.
_OWN_SHIP_PX = np.array([(0, -12), (7, 9), (-7, 9)])
_HATCH_EVERY_DEG = 5
_HATCH_DEG = 1
_ARC_STEP_DEG = 3
_LINE_POINTS = 32  # at which a line is tested for leaving the plot
_LEAST_GAP_DEG = 0.01  # Less is the rounding of sectors that touch.
_LEAST_NAMED_GAP_DEG = 20
_VECTOR_TIMES_S = ((1000, 60), (300, 30), (0, 10))  # by least range; a fast boat's stays inside
_MOST_PLOTTED = 100  # the most dangerous; the list counts the rest
_MOST_NUMBERED = 40
_MOST_TRAILS = 12


def plan_sheet(snapshot: Snapshot, scale: Scale | None = None, chosen: int = 0) -> Sheet:
    """`chosen`: the id of a contact to mark. With no `scale`, one that suits this moment."""
    ranked = by_danger(snapshot.contacts)
    gaps_deg = unwatched_sectors(snapshot.watched)
    plot = _Plot(snapshot, scale or AutoScale().update(snapshot), chosen)
    plot.draw(ranked, gaps_deg)
    listed, rows = list_shapes(ranked, snapshot.heading_deg is not None, chosen)
    shapes = [*plot.shapes, *notice_shapes(snapshot, gaps_deg), *listed]
    return Sheet(shapes, plot.origin, plot.metres_per_px, [*plot.spots, *rows])


def picked(sheet: Sheet, snapshot: Snapshot, point_px: Array) -> int | None:
    """The contact whose number, row or dot is at a point; on open water, the nearest in bearing."""
    if sheet.spots:
        boxes = np.array([box for _, box in sheet.spots])
        gaps = np.linalg.norm(
            point_px - point_px.clip(boxes[:, :2], boxes[:, :2] + boxes[:, 2:]), axis=1
        )
        # Of dots that overlap, the one whose middle is nearest.
        best = np.lexsort([np.linalg.norm(centres(boxes) - point_px, axis=1), gaps])[0]
        if gaps[best] <= _TAP_SLACK_PX:
            return sheet.spots[best][0]
    if contains(np.array([NOTICES, LIST]), point_px[None]).any():
        return None
    ahead, to_port = sheet.metres(point_px)
    bearing = np.arctan2(-to_port, ahead)
    offsets = {
        contact.identity: abs(float(wrapped(off_the_bow(contact, snapshot) - bearing)))
        for contact in snapshot.contacts
    }
    return min(offsets, key=offsets.__getitem__, default=None)


def unwatched_sectors(watched: list[Sector]) -> list[tuple[float, float]]:
    """The start and the sweep of each, in degrees clockwise from the bow."""
    if not watched:
        return [(0.0, 360.0)]
    ordered = sorted((sector.from_deg % 360, sector.sweep_deg) for sector in watched)
    reached_deg = max(from_deg + sweep for from_deg, sweep in ordered) - 360
    gaps = []
    for from_deg, sweep in ordered:
        if from_deg - reached_deg > _LEAST_GAP_DEG:
            gaps.append((reached_deg % 360, from_deg - reached_deg))
        reached_deg = max(reached_deg, from_deg + sweep)
    return gaps


class _Plot:
    def __init__(self, snapshot: Snapshot, scale: Scale, chosen: int) -> None:
        self._snapshot = snapshot
        self._scale = scale
        self._chosen = chosen
        self._half_deg = FAN_DEG if scale.is_fan else 180
        self._radius_px = _FAN_RADIUS_PX if scale.is_fan else PLOT[3] / 2 - _MARGIN_PX
        top_px = PLOT[1] + _MARGIN_PX
        self.origin = np.array([PLOT[2] / 2, top_px + self._radius_px])
        self.metres_per_px = scale.range_m / self._radius_px
        self.shapes: list[Shape] = []
        self.spots: list[tuple[int, Array]] = []
        self._names: list[tuple[str, Array, Colour, str]] = []  # group, place, colour and text
        self._vector_s = next(time for least, time in _VECTOR_TIMES_S if scale.range_m >= least)
        self._is_over_ground = any(c.velocity is not None for c in snapshot.contacts)

    def draw(self, ranked: list[ContactReport], gaps_deg: list[tuple[float, float]]) -> None:
        self._draw_rings()
        self._draw_watch(gaps_deg)
        self.shapes.append(Shape("own ship", self.origin + _OWN_SHIP_PX, PLAIN, fill=Layer.SYMBOLS))
        plotted = sorted(ranked, key=lambda c: c.identity != self._chosen)[:_MOST_PLOTTED]
        for contact in plotted[:_MOST_TRAILS]:
            dim = tuple(part * 2 // 3 for part in colour_of(contact.identity))
            self._add_line("trails", self._placed(contact.trail[:, :2]), dim)
        # The most dangerous is drawn last, on top.
        symbols = [self._draw_contact(contact) for contact in reversed(plotted)][::-1]
        self._draw_labels(plotted, np.array(symbols))

    def _draw_rings(self) -> None:
        for share in (1, 0.5):
            ring = self._arc(-self._half_deg, 2 * self._half_deg, share)
            self.shapes.append(Shape("rings", ring, _RING, size_px=2))
            self._names.append(
                ("rings", ring[0], _RING, distance_text(share * self._scale.range_m))
            )

    def _draw_watch(self, gaps_deg: list[tuple[float, float]]) -> None:
        """What is not watched is hatched, so that it differs by more than its colour."""
        snapshot = self._snapshot
        self._add_sector(Layer.GROUND, -self._half_deg, 2 * self._half_deg)
        for name, camera in snapshot.cameras.items():
            if camera.field_of_view:
                left_deg, right_deg = np.degrees(camera.field_of_view)
                colour, text = (
                    (_RING, name) if camera.health.watching else (DANGER, f"{name} NOT WATCHED")
                )
                if not camera.health.watching:
                    self._add_sector(Layer.LOST, left_deg, (right_deg - left_deg) % 360)
                self._names.append(("cameras", self._at(right_deg, 1), colour, text))
        for sector in snapshot.watched:
            self._add_sector(Layer.WATCHED, sector.from_deg, sector.sweep_deg)
        self._draw_hatching(gaps_deg)
        for zone in snapshot.guard_zones:
            edge = self._arc(zone.from_deg, sweep_deg(zone), zone.range_m / self._scale.range_m)
            if sweep_deg(zone) < 360:
                sides = [np.linspace(self.origin, end, _LINE_POINTS) for end in edge[[0, -1]]]
                edge = np.vstack([sides[0], edge, sides[1][::-1]])
            self._add_line("guard zones", edge, CAUTION, 2)

    def _draw_hatching(self, gaps_deg: list[tuple[float, float]]) -> None:
        spokes_deg = np.arange(
            -self._half_deg + _HATCH_EVERY_DEG / 2, self._half_deg, _HATCH_EVERY_DEG
        )
        for from_deg, gap_deg in gaps_deg:
            into_deg = (spokes_deg - from_deg) % 360
            inside = spokes_deg[into_deg < gap_deg]
            if len(inside):
                rims = [self._at(inside + side * _HATCH_DEG / 2, 1) for side in (-1, 1)]
                wedges = np.stack([self._at(inside, 0), *rims], axis=1).reshape(-1, 2)
                self.shapes.append(Shape("sectors", wedges, _HATCH, fill=Layer.HATCHING))
            if len(inside) * _HATCH_EVERY_DEG >= _LEAST_NAMED_GAP_DEG:
                middle_deg = spokes_deg[np.abs(into_deg - gap_deg / 2).argmin()]
                self._names.append(("sectors", self._at(middle_deg, 0.75), _RING, "not watched"))

    def _draw_contact(self, contact: ContactReport) -> Array:
        """Gives the box around its symbol. One with no range, or too far, is a ring on the rim."""
        colour = colour_of(contact.identity)
        bearing_deg = np.degrees(off_the_bow(contact, self._snapshot))
        found = contact.range
        share = found.metres / self._scale.range_m if found else np.inf
        place = self._at(bearing_deg, min(share, 1))
        fill = Layer.SYMBOLS if share <= 1 else None
        dot = place + _DOT_PX / 2 * _unit(np.linspace(0, 360, 13))
        self.shapes.append(Shape("contacts", dot, colour, size_px=3, fill=fill))
        if found is None:
            self.shapes.append(Shape("rays", np.array([self.origin, place]), colour, size_px=1))
        elif share <= 1:
            doubt = 2 * found.error_m / self._scale.range_m
            ends = np.clip([share - doubt, share if found.at_most else share + doubt], 0, 1)
            bar = np.array([self._at(bearing_deg, end) for end in ends])
            self.shapes.append(Shape("ranges", bar, colour, size_px=1))
            self._draw_vector(contact, place)
        box = around(place, np.full(2, _DOT_PX))
        for group, ink, line, is_shown in (
            ("alarms", DANGER, 4, contact.alarms),
            ("chosen", CHOSEN, 2, contact.identity == self._chosen),
        ):
            if is_shown:
                box = padded(box[None], _FRAME_STEP_PX)[0]
                self.shapes.append(Shape(group, outline(box), ink, size_px=line))
        self.spots.append((contact.identity, around(place, np.full(2, _DOT_PX))))
        return box

    def _draw_vector(self, contact: ContactReport, place: Array) -> None:
        velocity = contact.velocity if self._is_over_ground else contact.relative_velocity
        if velocity is None:
            return
        way = self._placed(velocity * self._vector_s) - self.origin
        line = place + np.linspace(0, 1, _LINE_POINTS)[:, None] * way
        line = line[np.logical_and.accumulate(contains(PLOT[None], line)[0])]
        colour = colour_of(contact.identity)
        self.shapes.append(Shape("vectors", line[[0, -1]], colour, size_px=2.5))

    def _draw_labels(self, plotted: list[ContactReport], symbols: Array) -> None:
        own_ship = around(self.origin, np.ptp(_OWN_SHIP_PX, axis=0))
        places = LabelPlaces(PLOT, np.vstack([own_ship, *symbols]))
        if any(shape.group == "vectors" for shape in self.shapes):
            legend = f"{self._vector_s} s {'true' if self._is_over_ground else 'relative'} vectors"
            size = text_size(legend, _LETTERS_PX)
            corner = np.array([*(PLOT[:2] + PLOT[2:] - size), *size])
            places.take(corner)
            self._add_text("vectors", corner, _RING, legend)
        rings = [name for name in self._names if name[0] == "rings"]
        self._draw_names(places, rings)  # first, as a plan with no scale misleads
        for contact, symbol in zip(plotted[:_MOST_NUMBERED], symbols, strict=False):
            text = str(shown_number(contact.identity))
            if (box := places.beside(symbol, text_size(text, _LETTERS_PX))) is not None:
                colour = colour_of(contact.identity)
                self._add_text("labels", box, colour, text)
                if np.ptp(line := leader(symbol, box), axis=0).max() > _FRAME_STEP_PX:
                    self.shapes.append(Shape("labels", line, colour, size_px=1))
                self.spots.append((contact.identity, box))
        self._draw_names(places, [name for name in self._names if name[0] != "rings"])

    def _draw_names(self, places: LabelPlaces, names: list[tuple[str, Array, Colour, str]]) -> None:
        for group, place, colour, text in names:
            box = places.beside(np.array([*place, 0, 0]), text_size(text, _LETTERS_PX))
            if box is not None:
                self._add_text(group, box, colour, text)

    def _add_text(self, group: str, box: Array, colour: Colour, text: str) -> None:
        """On a plate, so that no line crosses a letter."""
        self.shapes.append(Shape(group, outline(box), BACKGROUND, fill=Layer.PLATES))
        self.shapes.append(Shape(group, centres(box)[None], colour, text, _LETTERS_PX))

    def _add_sector(self, layer: Layer, from_deg: float, sweep: float) -> None:
        area = np.vstack([self.origin, self._arc(from_deg, sweep, 1)])
        self.shapes.append(Shape("sectors", area, _SECTOR_COLOURS[layer], fill=layer))

    def _add_line(self, group: str, points: Array, colour: Colour, line: float = 1.5) -> None:
        """Those parts that lie on the plot."""
        right, down = (points - self.origin).T
        inside = np.hypot(right, down) <= self._radius_px + 1
        inside &= np.abs(np.degrees(np.arctan2(right, -down))) <= self._half_deg
        for run in np.split(np.arange(len(points)), np.flatnonzero(np.diff(inside)) + 1):
            if len(run) > 1 and inside[run[0]]:
                self.shapes.append(Shape(group, points[run], colour, size_px=line))

    def _placed(self, points_m: Array) -> Array:
        return self.origin - points_m[..., ::-1] / self.metres_per_px

    def _arc(self, from_deg: float, sweep: float, share: float) -> Array:
        return self._at(from_deg + np.linspace(0, sweep, 2 + int(sweep / _ARC_STEP_DEG)), share)

    def _at(self, bearing_deg: Array | float, share: float) -> Array:
        """`share` is of the outer ring's radius."""
        return self.origin + _unit(bearing_deg) * share * self._radius_px


def _unit(bearing_deg: Array | float) -> Array:
    bearing = np.radians(bearing_deg)
    return np.stack([np.sin(bearing), -np.cos(bearing)], axis=-1)
