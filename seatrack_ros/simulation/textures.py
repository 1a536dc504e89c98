"""Random textures that tile."""

import cv2
import numpy as np
from scipy import fft

from seatrack_ros.core.boxes import Array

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
        return self._field(self._spectrum * (np.cos(phase) + 1j * np.sin(phase)))

    @staticmethod
    def _field(spectrum: Array) -> Array:
        return np.ascontiguousarray(fft.ifft2(spectrum, norm="forward").real, np.float32)


def sample(
    field: Array, columns: Array, rows: Array, texel: tuple[float, float], blocky: bool = False
) -> Array:
    """The field on evenly spaced columns and rows, with one texel spanning `texel` of each."""
    u, v = columns / texel[0], rows / texel[1]
    du, dv = ((a[-1] - a[0]) / max(len(a) - 1, 1) for a in (u, v))
    mapping = np.array([[du, 0, u[0] % field.shape[1]], [0, dv, v[0] % field.shape[0]]], float)
    flags = cv2.WARP_INVERSE_MAP | (cv2.INTER_NEAREST if blocky else cv2.INTER_LINEAR)
    return cv2.warpAffine(field, mapping, (len(u), len(v)), flags=flags, borderMode=cv2.BORDER_WRAP)


def ramp(values: Array, start: float | Array, width: float) -> Array:
    """0 up to `start`, rising to 1 over `width`."""
    return np.clip((values - start) / width, 0, 1).astype(np.float32, copy=False)


def mix(under: Array, over: Array, share: Array) -> Array:
    return under + (over - under) * share[..., None]


def log_uniform(rng: np.random.Generator, low: float, high: float) -> float:
    return float(np.exp(rng.uniform(np.log(low), np.log(high))))
