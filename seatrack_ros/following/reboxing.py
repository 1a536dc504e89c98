"""The default follower: a correlation filter, whose box is mended by what else is known."""

from collections.abc import Callable

import numpy as np

from seatrack_ros.core.boxes import Array, Boxes, centres, clipped, iou
from seatrack_ros.core.tracks import Sighting
from seatrack_ros.following.correlation import CorrelationFollower, Design
from seatrack_ros.following.entering import Entering, cut_sides
from seatrack_ros.following.sampling import resampled

VesselFinder = Callable[[Array, Array], Boxes]  # from a grey frame and a box, the vessels near it

_LOOK_EVERY = 6  # frames; a look costs about as much as a frame of the filter
_CHANGING_EVERY = 3  # frames, after a look that found a side well out
_UNKNOWN_EVERY = 12  # frames, while the subject has not been seen to be a vessel
# A box on part of a ship, or on something beside one, must not be drawn to that ship.
_KNOWN_IOU = 0.6
_SAME_IOU = 0.3  # once it is known
_LEAST_SCORE = 0.4  # The outline of a fainter vessel is worse than the filter's.
_ENTERING_SCORE = 0.55  # A ship that the edge cuts is often boxed only in part.
_SLACK = 0.09  # of the box: the detector's sides jitter this much, and the filter's do not
_HABIT = 0.6  # how much of the first difference from the detector is taste, and not its error
# A box that holds what it held when it was right is still right, whatever a detector says.
_UNCHANGED = 0.7  # correlation
_LIKENESS_PX, _LIKENESS_CONTEXT = 24, 1.2  # a side of the patch; of the box, to hold its outline
_INWARDS = np.array([1, 1, -1, -1])
_RESTART_IOU = 0.8  # Below it, the filter holds too little of the subject, or too much else.


class ReboxingFollower:
    """The box is kept as offsets from the filter's, so that mending it costs no learned look."""

    _offsets: Array  # from the sides of the filter's box, as shares of its size

    def __init__(self, design: Design, find_vessels: VesselFinder | None = None) -> None:
        self._filter = CorrelationFollower(design)
        self._find_vessels = find_vessels

    def start(self, grey: Array, box: Array) -> None:
        self._restart(grey, box)
        self._entering = Entering(box, grey.shape)
        self._habit: Array | None = None  # from the detector's sides to those of the given box
        self._detected = Boxes.of()
        self._frames = self._next_look = 0
        self._approved = _likeness(grey, box)  # when the box was last known to be right
        self._reboxed(grey, box)

    def inform(self, motion: Array | None, detected: Boxes) -> None:
        """Before an update: how the camera moved, and the subject's box if a detector has it."""
        if motion is not None:
            self._filter.carry(motion)
        self._detected = detected

    def update(self, grey: Array, expected: Array | None = None) -> Sighting:
        sighting = self._filter.update(grey, expected)
        if sighting.box is None:
            return sighting
        self._frames += 1
        box = unmended = _with_offsets(sighting.box, self._offsets)
        box = self._entering.grown(grey, box)
        if self._frames >= self._next_look:
            box = self._reboxed(grey, box)
        if box is not unmended:
            self._offsets = _offsets(sighting.box, box)
            shown, held = clipped(np.array([box, sighting.box]), grey.shape)
            if shown[2:].min() >= 1 and iou(shown[None], held[None]).item() < _RESTART_IOU:
                self._restart(grey, shown)
        return Sighting(box, sighting.score)

    def _restart(self, grey: Array, box: Array) -> None:
        self._filter.start(grey, box)
        self._offsets = np.zeros(4)

    def _reboxed(self, grey: Array, box: Array) -> Array:
        unknown = self._habit is None and not self._entering.goes_on
        self._next_look = self._frames + (_UNKNOWN_EVERY if unknown else _LOOK_EVERY)
        shown = clipped(box, grey.shape)
        if shown[2:].min() < 1:
            return box
        likeness = _likeness(grey, shown)
        settled = self._habit is not None and not self._entering.goes_on
        if settled and likeness @ self._approved > _UNCHANGED:
            return box
        # A look of its own is the better: a track's box lags, and may hold only part of a ship.
        found = _likeliest(self._find_vessels(grey, shown), shown) if self._find_vessels else None
        if not (found := found or _likeliest(self._detected, shown)):
            return box
        vessel, score = found.xywh[0], found.scores[0]
        if self._habit is None:
            # A box that has grown at the edge is our guess, and no longer the user's choice.
            guessed = self._entering.goes_on and self._frames > 0
            if guessed or iou(found.xywh, shown[None]).item() > _KNOWN_IOU:
                self._habit = _offsets(vessel, shown) * (0 if self._entering.goes_on else _HABIT)
                self._next_look = self._frames + _LOOK_EVERY
            return box
        if self._entering.goes_on and score < _ENTERING_SCORE:
            return box
        errors = _offsets(shown, _with_offsets(vessel, self._habit))
        errors -= errors.clip(-_SLACK, _SLACK)
        if not errors.any():
            self._approved = likeness
        if np.abs(errors).max() > _SLACK:
            self._next_look = self._frames + _CHANGING_EVERY
        mended = _sides(_with_offsets(shown, score * errors))
        cut = cut_sides(vessel, grey.shape)
        self._entering.end(~cut & (errors * _INWARDS > 0))
        return _box(np.where(cut & cut_sides(box, grey.shape), _sides(box), mended))


def _likeness(grey: Array, box: Array) -> Array:
    """The box's detail as a unit vector. Each row's mean is left out, as that is sea or sky."""
    patch = resampled(grey, centres(box), box[2:] * _LIKENESS_CONTEXT, 0.0, _LIKENESS_PX)
    detail = (patch - patch.mean(axis=1, keepdims=True)).ravel()
    return detail / (np.linalg.norm(detail) + 1e-6)


def _likeliest(found: Boxes, box: Array) -> Boxes:
    """The one that may be the box's subject, or none."""
    overlaps = iou(found.xywh, box[None])[:, 0]
    merits = overlaps * found.scores * (overlaps > _SAME_IOU) * (found.scores > _LEAST_SCORE)
    return found[[merits.argmax()]] if merits.any() else Boxes.of()


def _sides(box: Array) -> Array:
    """Left, top, right and bottom."""
    return np.concatenate([box[:2], box[:2] + box[2:]])


def _box(sides: Array) -> Array:
    return np.concatenate([sides[:2], np.maximum(sides[2:] - sides[:2], 1)])


def _offsets(box: Array, other: Array) -> Array:
    """From each side of the box to the other's, as shares of the box's size."""
    return (_sides(other) - _sides(box)) / box[[2, 3, 2, 3]]


def _with_offsets(box: Array, offsets: Array) -> Array:
    return _box(_sides(box) + offsets * box[[2, 3, 2, 3]])
