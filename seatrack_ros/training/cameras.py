"""Making one camera's picture look like another's."""

import cv2
import numpy as np

from seatrack_ros.core.boxes import Array
from seatrack_ros.simulation.textures import log_uniform

_LEVELS = np.arange(256) / 255


def as_another_camera(image: Array, rng: np.random.Generator) -> Array:
    """Another tone curve, polarity, lens, sensor and codec."""
    curve = _LEVELS ** log_uniform(rng, 0.7, 1.45)
    mean = np.interp(image[::8, ::8].mean() / 255, _LEVELS, curve)
    curve = (curve - mean) * log_uniform(rng, 0.55, 1.7) + np.clip(
        mean + rng.normal(0, 0.1), 0.1, 0.9
    )
    if image.ndim == 3:
        cast = curve[:, None] * rng.uniform(0.93, 1.07, 3)
        image = cv2.LUT(image, np.clip(cast * 255, 0, 255).astype(np.uint8)[None])
        tint = np.eye(3) + (np.eye(3) - 1 / 3) * rng.uniform(-0.6, 0.4)
        image = cv2.transform(image, tint)
    else:
        curve = 1 - curve if rng.random() < 0.4 else curve
        image = cv2.LUT(image, np.clip(curve * 255, 0, 255).astype(np.uint8))
    lens = rng.random()
    if lens < 0.3:
        across = rng.uniform(0.4, 1.5)
        image = cv2.GaussianBlur(image, (0, 0), across, sigmaY=across * rng.uniform(0.6, 1))
    elif lens < 0.5:
        boost = rng.uniform(0.3, 1.5)
        image = cv2.addWeighted(image, 1 + boost, cv2.GaussianBlur(image, (0, 0), 1.2), -boost, 0)
    if image.ndim == 2 and rng.random() < 0.55:
        image = _with_sensor_noise(image, rng)
    if rng.random() < 0.4:
        coded = cv2.imencode(".jpg", image, [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(35, 95))])[
            1
        ]
        image = cv2.imdecode(coded, cv2.IMREAD_UNCHANGED)
    return image


def _with_sensor_noise(grey: Array, rng: np.random.Generator) -> Array:
    noise = rng.standard_normal(grey.shape, np.float32)
    if rng.random() < 0.4:
        noise = 2 * cv2.GaussianBlur(noise, (3, 3), 0)
    noise += rng.standard_normal(grey.shape[1], np.float32) * rng.uniform(0, 0.8)
    noise += rng.standard_normal((len(grey), 1), np.float32) * rng.uniform(0, 0.3)
    noise *= log_uniform(rng, 0.5, 5)
    if rng.random() < 0.15:  # hot and dead pixels
        noise.flat[rng.integers(grey.size, size=4)] = rng.normal(0, 90, 4)
    return cv2.add(grey, noise, dtype=cv2.CV_8U)
