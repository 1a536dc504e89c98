"""Telling from a camera's pictures that it is blind or frozen."""

import zlib
from collections import deque

import cv2
import numpy as np

from seatrack_ros.core.boxes import Array
from seatrack_ros.core.health import Health, State
from seatrack_ros.imaging.detail import rows_without_overlays, shows_detail
from seatrack_ros.imaging.step import Step

_LOOK_EVERY_S = 0.5  # while all is well; a blank picture is looked at in every frame
_LONGEST_STEP_S = 1.0  # One odd frame after a gap must not stand for the whole gap.
_DARK, _BRIGHT = 30, 235  # grey levels of a picture that is called black, or white
_CUT_SHARE = 0.3  # of the height; a rectified picture's rim is thinner

_SAMPLES_A_SIDE = 96
_BUFFERS = 8  # A stuck driver may go round this many old frames.
# A 9 Hz core repeats each frame for 0.11 s. A codec redraws a frozen picture at each key frame.
_LONG_REPEAT_S = 0.3
_CELLS = 24, 18
_REDRAWN = 3.0  # grey levels by which that can change a cell
_LONGEST_REDRAW_S = 1.0


class PictureMonitor:
    """A thermal shutter freezes or blanks the picture too, so each fault must outlast one."""

    def __init__(self) -> None:
        self.frozen = False  # A blank picture may be frozen as well.
        self._blank = _BlankTimer()
        self._freeze = _FreezeTimer()
        self._cut_s = 0.0

    def check(self, step: Step, allowed: Array | None, shutter_s: float) -> Health:
        """`allowed` is the mask, on the upright picture."""
        elapsed_s = min(step.elapsed_s, _LONGEST_STEP_S)
        own_allowed = None if allowed is None else step.turn.back.image(allowed)
        frozen_s = self._freeze.update(step.image, step.own_grey, own_allowed, elapsed_s)
        self.frozen = frozen_s > shutter_s
        if self._blank.update(step.grey, allowed, elapsed_s, shutter_s) > shutter_s:
            return Health(State.BLIND, _blank_cause(step.image, step.grey))
        self._cut_s = self._cut_s + elapsed_s if _is_cut_short(step.image) else 0.0
        if self._cut_s > shutter_s:
            return Health(State.BLIND, "the lower part of the picture holds no data")
        return Health(State.FROZEN, "the picture is frozen") if self.frozen else Health()


class _BlankTimer:
    def __init__(self) -> None:
        self._blank_s = 0.0
        self._since_look_s = np.inf
        self._showed = True

    def update(
        self, grey: Array, allowed: Array | None, elapsed_s: float, shutter_s: float
    ) -> float:
        """For how long the picture has shown nothing."""
        self._since_look_s += elapsed_s
        if self._showed and not self._blank_s and self._since_look_s < _LOOK_EVERY_S:
            return 0.0
        shows, self._since_look_s = shows_detail(grey, allowed), 0.0
        # Once it is blind, one frame of odd noise must not clear the alarm.
        clears = shows and (self._showed or self._blank_s <= shutter_s)
        self._blank_s = 0.0 if clears else self._blank_s + elapsed_s
        self._showed = shows
        return self._blank_s


class _FreezeTimer:
    """Frozen is: mostly exact repeats, of a scene that does not change between them.

    The mask and the rows of overlays are left out, as a burnt-in clock may go on ticking.
    """

    def __init__(self) -> None:
        self._recent: deque[int] = deque(maxlen=_BUFFERS)
        self._scene: Array | None = None  # as it was when the first long repeat began
        self._repeat_s = 0.0  # of the repeat that is going on
        self._earlier_s = 0.0  # of the long repeats of that scene before it
        self._fresh_s = 0.0  # since the last long repeat

    def update(self, image: Array, grey: Array, allowed: Array | None, elapsed_s: float) -> float:
        """For how long the picture has been frozen."""
        checksum = zlib.crc32(_sample(image, allowed).data)
        if checksum in self._recent:
            self._repeat_s += elapsed_s
        else:
            self._earlier_s += self._repeat_s if self._repeat_s > _LONG_REPEAT_S else 0.0
            self._repeat_s = 0.0
        self._recent.append(checksum)
        if self._repeat_s > _LONG_REPEAT_S:
            self._fresh_s = 0.0
            if self._scene is None:
                self._scene = _cells(grey, allowed)
        elif self._scene is not None:
            self._fresh_s += elapsed_s
            change = np.abs(_cells(grey, allowed) - self._scene).max()
            if self._fresh_s > _LONGEST_REDRAW_S or change > _REDRAWN:
                self._scene, self._earlier_s = None, 0.0
        return self._earlier_s + self._repeat_s


def _is_cut_short(image: Array) -> bool:
    """As when a link loses the end of each raw frame. A rim would be at the top as well."""
    rows = int(_CUT_SHARE * len(image))
    if image.dtype == np.uint8 or not rows or image[-rows].any():
        return False
    return not image[-rows:].any() and bool(image[rows // 2].any())


def _sample(image: Array, allowed: Array | None) -> Array:
    rows = rows_without_overlays(len(image))
    down = max(1, len(image) // _SAMPLES_A_SIDE)
    picked = image[rows][::down]
    if allowed is not None:
        picked = cv2.bitwise_and(picked, picked, mask=allowed[rows][::down])
    return np.ascontiguousarray(picked)


def _cells(grey: Array, allowed: Array | None) -> Array:
    rows = rows_without_overlays(len(grey))
    shown = grey[rows] if allowed is None else grey[rows] * allowed[rows]
    return cv2.resize(shown, _CELLS, interpolation=cv2.INTER_AREA).astype(float)


def _blank_cause(image: Array, grey: Array) -> str:
    if image.dtype == np.uint8 and (level := cv2.mean(grey)[0]) < _DARK:
        return "the picture is black: the lens is covered, or there is no light"
    if image.dtype == np.uint8 and level > _BRIGHT:
        return "the picture is white: the camera is dazzled or overexposed"
    return "the picture is blank: the lens is covered or fogged"
