"""Random textures that tile."""

import cv2
import numpy as np
from scipy import fft, sparse

from seatrack_ros.core.boxes import Array

_SEPARABLE_PX = 60_000  # From this size, one axis at a time is faster than OpenCV's warp.
_SHAPE = (256, 512)
_KY, _KX = np.meshgrid(*(fft.fftfreq(n).astype(np.float32) for n in _SHAPE), indexing="ij")
_K = np.hypot(_KX, _KY)


class Texture:
    """A field of unit variance whose spectrum falls as a power of frequency."""

    def __init__(self, rng: np.random.Generator, falloff: float, longest: float) -> None:
        amplitude = (_K + 1e-4) ** -falloff * np.exp(-1 / (_K * longest + 1e-4) ** 2 - 4 * _K**2)
        noise = rng.standard_normal((*_SHAPE, 2), np.float32).view(np.complex64)[..., 0]
        self._spectrum = noise * (amplitude / np.sqrt((amplitude**2).sum())).astype(np.float32)
        self.still = self._field(self._spectrum)

    def at(self, time_s: float, texel_m: float) -> Array:
        """The field after each wave has run at its deep-water speed."""
        if not time_s:
            return self.still
        phase = np.sqrt(9.81 * 2 * np.pi * _K / texel_m) * np.sign(_KY + _KX / 2) * time_s
        phase = phase.astype(np.float32)
        turn = cv2.merge([np.cos(phase), np.sin(phase)]).view(np.complex64)[..., 0]
        return self._field(self._spectrum * turn)

    @staticmethod
    def _field(spectrum: Array) -> Array:
        return np.ascontiguousarray(fft.ifft2(spectrum, norm="forward").real, np.float32)


def sample(
    field: Array, columns: Array, rows: Array, texel: tuple[float, float], blocky: bool = False
) -> Array:
    """The field on evenly spaced columns and rows, with one texel spanning `texel` of each."""
    u, v = columns / texel[0], rows / texel[1]
    if not blocky and len(u) * len(v) > _SEPARABLE_PX:
        first = int(np.floor(v.min()))
        count = min(int(v.max() - first) + 2, len(field))
        used = field[np.arange(first, first + count) % len(field)]
        widened = cv2.transpose(_interpolation(u, field.shape[1]) @ cv2.transpose(used))
        return _interpolation(v - first, count) @ widened
    du, dv = ((a[-1] - a[0]) / max(len(a) - 1, 1) for a in (u, v))
    mapping = np.array([[du, 0, u[0] % field.shape[1]], [0, dv, v[0] % field.shape[0]]], float)
    flags = cv2.WARP_INVERSE_MAP | (cv2.INTER_NEAREST if blocky else cv2.INTER_LINEAR)
    return cv2.warpAffine(field, mapping, (len(u), len(v)), flags=flags, borderMode=cv2.BORDER_WRAP)


def _interpolation(places: Array, period: int) -> sparse.csr_matrix:
    """The weights of one axis's texels at each place."""
    before = np.floor(places)
    share = places - before
    pairs = np.column_stack([before, before + 1]).astype(np.int32).ravel() % period
    weights = np.column_stack([1 - share, share]).astype(np.float32).ravel()
    starts = np.arange(0, len(pairs) + 1, 2, dtype=np.int32)
    return sparse.csr_matrix((weights, pairs, starts), (len(places), period))


def ramp(values: Array, start: float | Array, width: float) -> Array:
    """0 up to `start`, rising to 1 over `width`."""
    risen = np.subtract(values, start, dtype=np.float32)
    risen *= 1 / width
    return risen.clip(0, 1, out=risen)


def mix(under: Array, over: Array, share: Array) -> Array:
    return under + (over - under) * share[..., None]


def cover(planes: Array, over: Array, share: Array) -> None:
    """`mix`, in place, for a picture whose channels come first. NumPy is far faster so."""
    for plane, colour in zip(planes, over, strict=True):
        change = np.subtract(colour, plane, dtype=np.float32)
        change *= share
        plane += change


def log_uniform(rng: np.random.Generator, low: float, high: float) -> float:
    return float(np.exp(rng.uniform(np.log(low), np.log(high))))
