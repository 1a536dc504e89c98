"""Making one camera's picture look like another's."""

import cv2
import numpy as np

from seatrack_ros.boxes import Array, padded, window
from seatrack_ros.training.examples import Example
from seatrack_ros.training.scenes.textures import log_uniform

_LEVELS = np.arange(256) / 255


def add_own_ship(crop: Example, rng: np.random.Generator) -> None:
    """Rails, poles or burnt-in text, none of which is a target."""
    drawn, side = crop.image.copy(), len(crop.image)
    shade = np.clip(rng.uniform(0, 255) + rng.normal(0, 12, 3), 0, 255)
    if rng.random() < 0.35:
        text = "".join(rng.choice(list("0123456789:-. AMPIRNEW+"), rng.integers(1, 14)))
        origin, size = rng.integers(0, side, 2).tolist(), rng.uniform(0.3, 1.2)
        ink = (255 * int(rng.random() < 0.8),) * 3
        cv2.putText(drawn, text, origin, int(rng.integers(3)), size, ink, 1, cv2.LINE_AA)
    else:
        knots = np.column_stack([rng.uniform(0, side, 4), rng.uniform(0.3, 1, 4) * side])
        knots[0, 1], knots[-1, 0] = side, side * rng.integers(2)
        feet = np.column_stack([knots[:, 0] + rng.normal(0, 25, 4), np.full(4, side)])
        lines = [knots, *np.stack([knots, feet], axis=1)][rng.integers(2) * rng.integers(5) :]
        width = int(log_uniform(rng, 1, 14))
        for ink, thickness in ((shade * 0.6, width), (shade, max(1, width // 2))):
            points = [line.astype(np.int32) for line in lines]
            cv2.polylines(drawn, points, False, ink.tolist(), thickness, cv2.LINE_AA)
    for box in crop.targets:
        region = window(padded(box, 2), drawn.shape)
        drawn[region] = crop.image[region]
    crop.image = drawn


def as_another_camera(image: Array, rng: np.random.Generator) -> Array:
    """Another tone curve, polarity, lens, sensor and codec."""
    curve = _LEVELS ** log_uniform(rng, 0.7, 1.45)
    mean = np.interp(image[::8, ::8].mean() / 255, _LEVELS, curve)
    curve = (curve - mean) * log_uniform(rng, 0.45, 1.6) + np.clip(mean + rng.normal(0, 0.1), 0.1, 0.9)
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
    if rng.random() < 0.35:
        coded = cv2.imencode(".jpg", image, [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(35, 95))])[1]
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
