"""How much a subject has grown and turned, by aligning its patch with a recent one."""

import cv2
import numpy as np

from seatrack_ros.core.boxes import Array
from seatrack_ros.following.sampling import resampled, turning

_PATCH_PX = 32  # a side, whatever the box's shape
_CONTEXT = 1.4  # of the box, so that its outline is inside
_BLUR_PX = 1.0  # A gradient then holds over a step's length.
_STEPS = 2  # of Gauss-Newton; the trend gives a close start
_LONGEST_STEP = np.array([3, 3, 0.1, 0.1])  # pixels across and down, log scale, radians
_OUTLIER_VARIANCES = 2.0  # A pixel that fits this badly, such as a wave's, counts half.
_DOUBT = 4.0  # standard errors, which understate it, as neighbouring pixels err together
_LEAST_GROWTH = 0.025  # log scale; less is as likely a change of pose, and would add up to drift
_TURN_DOUBT = 9.0  # A wrong turn spoils a long box.
_EVERY = 2  # frames; between them the trend stands in
_MOST_SMEAR_DOUBT = 3.0  # times the usual; a fast zoom moves a subject too, and must still show
_TREND_GAIN = 0.5  # A zoom or an approach most often goes on.
# A slow change shows only against an older patch, but the subject's look changes too.
_OLDEST_FRAMES = 6
_OLDEST_IF_CREEPING = 8  # frames, while a change is sure but too small to take
# A small subject swells and shrinks with its focus and its pose, and no outline checks that.
_FLICKER = 0.25  # log scale; a zoom or an approach goes on beyond it
_FLICKERS_BELOW_PX = 36  # mean side
_SPELL_ENDS_FRAMES = 10  # with no growth
_SMEARS_FROM = 0.3  # of the box's mean side, a frame; a smeared subject only looks larger

_LINE = np.arange(_PATCH_PX, dtype=np.float32) - (_PATCH_PX - 1) / 2
_X, _Y = np.meshgrid(_LINE, _LINE)
_TAPER = np.sqrt(np.outer(*[np.hanning(_PATCH_PX + 2)[1:-1]] * 2)).ravel().astype(np.float32)
_TAPER /= _TAPER.mean()
_RIDGE = 1e-3 * np.eye(8)  # A blank patch has no gradient.


class GrowthMeter:
    def __init__(self, grey: Array, centre: Array, size: Array) -> None:
        self._key = _patch(grey, centre, size, 0.0)
        self._age = 0  # of the key, in frames
        self._centre = centre
        self._speed = 0.0  # the highest since the key, in mean sides a frame
        self._trend = 0.0  # log scale a frame
        self._spell = 0.0  # log scale, since the subject last kept its size
        self._quiet_frames = 0

    def update(self, grey: Array, centre: Array, size: Array, angle: float) -> tuple[Array, float]:
        """The size and angle at which the subject looks as it did."""
        speed = np.hypot(*(centre - self._centre)) / np.sqrt(size.prod())
        self._centre = centre
        self._speed = max(self._speed, speed)
        self._age += 1
        size = size * np.exp(self._trend)
        if self._age % _EVERY:
            return size, angle
        assumed = _EVERY * self._trend
        change, errors = _aligned(self._key, grey, centre, size, angle)
        errors *= min(1 + (self._speed / _SMEARS_FROM) ** 2, _MOST_SMEAR_DOUBT)
        growth = _beyond(assumed + change[0], _DOUBT * errors[0])
        if creeping := 0 < abs(growth) < _LEAST_GROWTH:
            growth = 0.0
        turn = _beyond(change[1], _TURN_DOUBT * errors[1])
        undone = self._undone(growth, size)
        size = size * np.exp(growth - assumed - undone)
        self._trend += _TREND_GAIN * (growth / _EVERY - self._trend)
        stale = self._age >= (_OLDEST_IF_CREEPING if creeping else _OLDEST_FRAMES)
        if stale or growth or turn or undone:
            self._key = _patch(grey, centre, size, angle + turn)
            self._age = 0
            self._speed = speed
        return size, angle + turn

    def _undone(self, growth: float, size: Array) -> float:
        """The growth to take back, when a spell of it has ended and was only a flicker."""
        self._spell += growth
        self._quiet_frames = 0 if growth else self._quiet_frames + _EVERY
        if self._quiet_frames < _SPELL_ENDS_FRAMES:
            return 0.0
        spell, self._spell = self._spell, 0.0
        return spell if abs(spell) < _FLICKER and size.prod() < _FLICKERS_BELOW_PX**2 else 0.0


def _patch(grey: Array, centre: Array, size: Array, angle: float) -> Array:
    patch = resampled(grey, centre, size * _CONTEXT, angle, _PATCH_PX)
    return cv2.GaussianBlur(patch, (5, 5), _BLUR_PX)


def _aligned(
    key: Array, grey: Array, centre: Array, size: Array, angle: float
) -> tuple[Array, Array]:
    """The change of log scale and of angle that fits the key best, and their standard errors."""
    change = np.zeros(2)
    aspect = float(size[0] / size[1])
    for _ in range(_STEPS):
        patch = _patch(grey, centre, size * np.exp(change[0]), angle + change[1])
        step, errors = _step(key, patch, aspect)
        centre = centre + turning(angle) @ (step[:2] * size * _CONTEXT / _PATCH_PX)
        change += step[2:]
    enlarged = max(1.0, _PATCH_PX / _CONTEXT / np.sqrt(size.prod()))  # That adds no evidence.
    return change, errors[2:] * enlarged


def _step(key: Array, patch: Array, aspect: float) -> tuple[Array, Array]:
    """Shift, scale and turn by robust least squares, with blur, gain and level left free."""
    mean = (key + patch) / 2
    across, down = (cv2.Sobel(mean, -1, *order, scale=1 / 8) for order in ((1, 0), (0, 1)))
    scaling = across * _X + down * _Y
    rolling = down * _X * aspect - across * _Y / aspect
    blurs = [cv2.Sobel(mean, -1, *order, scale=1 / 4) for order in ((2, 0), (0, 2))]
    effects = np.array(
        [across, down, scaling, rolling, *blurs, mean - mean.mean(), np.ones_like(mean)]
    )
    effects = effects.reshape(len(effects), -1)
    difference = (key - patch).ravel()
    weights = _TAPER
    for _ in range(2):
        weighted = effects * weights
        covariance = np.linalg.inv(weighted @ effects.T + _RIDGE)
        step = covariance @ (weighted @ difference)
        misfit = (difference - step.astype(np.float32) @ effects) ** 2
        variance = float(misfit @ _TAPER) / len(_TAPER) + 1e-3
        weights = _TAPER / (1 + misfit / (_OUTLIER_VARIANCES * variance))
    errors = np.sqrt(variance * np.abs(covariance.diagonal()[:4]))
    return step[:4].clip(-_LONGEST_STEP, _LONGEST_STEP), errors


def _beyond(value: float, noise: float) -> float:
    """Nothing within the noise, and nearly the whole value well outside it."""
    return value - noise**2 / value if abs(value) > noise else 0.0
