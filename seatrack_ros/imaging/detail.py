"""Whether a picture shows anything but noise and smooth shading."""

import cv2
import numpy as np

from seatrack_ros.core.boxes import Array

_OVERLAY_SHARE = 0.12  # of the height, at the top and the foot, where cameras burn in text
_WORKING_ROWS = 256  # The picture is judged at this many rows, or up to twice as many.
_LEAST_SIDE_PX = 32
_LEAST_SAMPLES = 16
_VIDEO_BLACK = 20  # a grey level: 16, and a codec's noise
_BAR_STRIDE, _BAR_SLACK_PX = 8, 4
_LEAST_LIT_SHARE = 0.25  # Less is a light in the dark, not a picture between bars.

_FAINTEST_SPOT = 3.0  # grey levels; codecs leave steps of one or two in smooth shading
_SPECK_SIGMAS = 6.0  # Noise reaches this in about one picture of 100,000.
_SPECK_BLUR_PX, _SPECK_SURROUND_PX = 1.5, 11
_HALVINGS = 4
_SHAPE_SIGMAS = 8.0  # more than a speck's, as the few cells of a small copy give a rough sigma
_FAINTEST_TEXTURE = 1.0  # grey levels
_FLAT_SPECTRUM = 0.9  # Noise, even in blotches, is weaker in the smallest copy than the largest.
_WAVE_CELL_PX = 16, 3
_FAINTEST_WAVES = 0.7  # grey levels
_FLATNESS = 1.9  # the strength of texture in flat cells over that in upright ones

_STRIPS, _STRIP_ROWS = 12, 96  # narrow enough that a tilted horizon stays sharp in each
_SHADING_ROWS = 11
_FAINTEST_HORIZON = 0.3  # grey levels a row; a step of three leaves this
_HORIZON_SIGMAS = 4.0
_SHARPNESS = 0.6  # An edge that is any softer, as through a smeared lens, hides boats too.


def shows_detail(grey: Array, allowed: Array | None = None) -> bool:
    """A speck, a shape, texture or a faint horizon, outside the mask and the rows of overlays."""
    inner = _within_bars(grey)
    grey, allowed = grey[inner], None if allowed is None else allowed[inner]
    if min(grey.shape) < _LEAST_SIDE_PX:
        return bool(np.ptp(grey) > _FAINTEST_SPOT)
    picture = _working_copy(grey)
    usable = np.ones_like(picture)
    if allowed is not None:
        usable[:] = cv2.resize(allowed, picture.shape[::-1], interpolation=cv2.INTER_NEAREST)
    rows = rows_without_overlays(len(picture))
    # A sensor's rows flicker, so a horizon is looked for apart, as a step.
    middle = picture[rows] - np.median(picture[rows, ::4], axis=1, keepdims=True)
    return (
        _has_shapes(middle, usable[rows])
        or _has_horizon(picture, usable)
        or _has_waves(middle, usable[rows])
        or _has_speck(middle, usable[rows])
    )


def rows_without_overlays(height: int) -> slice:
    margin = int(_OVERLAY_SHARE * height)
    return slice(margin, height - margin)


def _within_bars(grey: Array) -> tuple[slice, slice]:
    """The edge of a letterbox would pass for a horizon. Bars come in pairs; darkness need not."""
    spans = []
    for lines in (grey[:, ::_BAR_STRIDE], grey[::_BAR_STRIDE].T):
        lit = lines.max(axis=1) > _VIDEO_BLACK
        first, last = int(lit.argmax()), int(lit[::-1].argmax())
        is_pair = first and abs(first - last) <= _BAR_SLACK_PX and lit.mean() > _LEAST_LIT_SHARE
        cut = max(first, last) + _BAR_SLACK_PX if is_pair else 0
        cut = min(cut, (len(lit) - 1) // 2)
        spans.append(slice(cut, len(lit) - cut))
    return spans[0], spans[1]


def _working_copy(grey: Array) -> Array:
    """Small, and with no hot pixels or column stripes, which a covered sensor has too."""
    while len(grey) >= 4 * _WORKING_ROWS and grey.shape[1] >= 4 * _LEAST_SIDE_PX:
        grey = _shrunk(grey)
    picture = cv2.medianBlur(grey, 3).astype(np.float32)
    if len(picture) >= 2 * _WORKING_ROWS:
        picture = _shrunk(picture)
    return picture - np.median(picture[::8] - cv2.blur(picture[::8], (31, 1)), axis=0)


def _has_shapes(picture: Array, usable: Array) -> bool:
    """Something that stands out at some size, or texture at every size."""
    sigmas = []
    for _ in range(_HALVINGS):
        picture, usable = _shrunk(picture), _shrunk(usable)
        inside = _well_inside(usable, (5, 5))
        detail = np.abs(_high_pass(_high_pass(picture)))[inside]  # twice, for curved shading
        if len(detail) < _LEAST_SAMPLES:
            return False
        sigmas.append(_sigma(detail))
        is_sharp = len(sigmas) < _HALVINGS  # A smeared lens leaves blobs in the smallest copy.
        if is_sharp and detail.max() > max(_FAINTEST_SPOT, _SHAPE_SIGMAS * sigmas[-1]):
            return True
    return sigmas[-1] > max(_FAINTEST_TEXTURE, _FLAT_SPECTRUM * sigmas[0])


def _has_horizon(picture: Array, usable: Array) -> bool:
    """A sharp step that stands out of the shading in most upright strips."""
    size = _STRIPS, min(len(picture) // 2, _STRIP_ROWS)
    strips = cv2.resize(picture, size, interpolation=cv2.INTER_AREA)
    usable = cv2.resize(usable, size, interpolation=cv2.INTER_AREA)
    if not (inside := _well_inside(usable, (_SHADING_ROWS + 2, 1))).any():
        return False
    slopes = np.diff(cv2.blur(strips, (1, 3)), axis=0, prepend=strips[:1])
    shading = cv2.blur(slopes, (1, _SHADING_ROWS))
    steps = np.abs(cv2.blur(slopes, (1, 3)) - shading)
    least = max(_FAINTEST_HORIZON, _HORIZON_SIGMAS * _sigma(steps[inside]))
    found = inside & (steps > least) & (steps > _SHARPNESS * np.abs(shading))
    return bool(found.any(axis=0).sum() > inside.any(axis=0).sum() / 2)


def _has_waves(picture: Array, usable: Array) -> bool:
    """Texture that lies flat, where noise is the same in every direction."""
    flat, upright = _ripple(picture, usable), _ripple(picture.T, usable.T)
    return flat > max(_FAINTEST_WAVES, _FLATNESS * upright)


def _ripple(picture: Array, usable: Array) -> float:
    """How much flat cells differ from those above and below them."""
    bends = np.abs(cv2.Sobel(_shrunk(picture, *_WAVE_CELL_PX), -1, 0, 2, ksize=1))
    inside = _well_inside(_shrunk(usable, *_WAVE_CELL_PX), (3, 1))
    return _sigma(bends[inside]) if inside.sum() >= _LEAST_SAMPLES else 0.0


def _has_speck(picture: Array, usable: Array) -> bool:
    surround = _SPECK_SURROUND_PX, _SPECK_SURROUND_PX
    specks = cv2.GaussianBlur(picture, (0, 0), _SPECK_BLUR_PX) - cv2.blur(picture, surround)
    specks = np.abs(specks)[_well_inside(usable, surround)]
    if not len(specks):
        return False
    return bool(specks.max() > max(_FAINTEST_SPOT, _SPECK_SIGMAS * _sigma(specks)))


def _well_inside(usable: Array, window: tuple[int, int]) -> Array:
    """Where a filter of that size reaches neither the mask nor the picture's edge."""
    return cv2.erode(usable, np.ones(window, np.uint8), borderValue=0) > 0.99


def _high_pass(picture: Array) -> Array:
    return picture - cv2.blur(picture, (3, 3))


def _sigma(magnitudes: Array) -> float:
    """The standard deviation, were they the magnitudes of Gaussian noise."""
    return 1.48 * float(np.median(magnitudes))


def _shrunk(picture: Array, across: int = 2, down: int = 2) -> Array:
    """Rows and columns left over are cut, where blending them in would leave a false edge."""
    rows, columns = max(len(picture) // down, 1), max(picture.shape[1] // across, 1)
    whole = picture[: down * rows, : across * columns]
    return cv2.resize(whole, (columns, rows), interpolation=cv2.INTER_AREA)
