"""Making one camera's picture look like another's."""

import cv2
import numpy as np

from seatrack_ros.boxes import Array, intersections, padded, window
from seatrack_ros.training.examples import Example
from seatrack_ros.training.pasting import least_contrast
from seatrack_ros.training.scenes.textures import log_uniform, ramp

_LEVELS = np.arange(256) / 255


def add_own_ship(crop: Example, rng: np.random.Generator) -> None:
    """Rails, poles or burnt-in text, none of which is a target."""
    drawn, side = crop.image.copy(), len(crop.image)
    shade = np.clip(rng.uniform(0, 255) + rng.normal(0, 12, 3), 0, 255)
    if (kind := rng.random()) < 0.35:
        text = "".join(rng.choice(list("0123456789:-. AMPIRNEW+"), rng.integers(1, 14)))
        origin, size = rng.integers([-40, 10], side).tolist(), log_uniform(rng, 0.3, 2.2)
        font, stroke = int(rng.integers(3)), int(size * rng.uniform(0.5, 2)) + 1
        for level, width in [(0, stroke + 2), (255, stroke)][rng.integers(2) :]:
            cv2.putText(drawn, text, origin, font, size, (level,) * 3, width, cv2.LINE_AA)
    elif kind < 0.55:  # posts and plants that rise from the picture's foot
        for x in rng.uniform(0, side, rng.integers(1, 6)):
            tip = np.array([x + rng.normal(0, 8), rng.uniform(0.35, 0.95) * side])
            ink, width = (shade * rng.uniform(0.2, 0.7)).tolist(), int(log_uniform(rng, 1, 10))
            cv2.line(drawn, (int(x), side), tip.astype(int).tolist(), ink, width, cv2.LINE_AA)
            for leaf in tip + rng.normal(0, (4, 7), (rng.integers(10), 2)):
                cv2.circle(
                    drawn,
                    leaf.astype(int).tolist(),
                    int(rng.integers(1, 4)),
                    rng.uniform(0, 200, 3).tolist(),
                    -1,
                )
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


def add_specks(crop: Example, rng: np.random.Generator) -> None:
    """Faint smudges and streaks: ripples, foam, dirt and codec noise. A boat must beat them."""
    specks = np.zeros(crop.image.shape[:2], np.float32)
    ripple = np.abs(np.diff(crop.grey[::4].astype(np.float32), axis=1)).mean()
    for _ in range(rng.integers(2, 14)):
        length = log_uniform(rng, 1, 14)
        axes = int(length), int(length * rng.uniform(0.03, 0.35))
        level = float(2.5 + 1.3 * ripple) * rng.normal(0.3, 0.9)
        cv2.ellipse(
            specks,
            rng.integers(0, len(specks), 2).tolist(),
            axes,
            rng.normal(0, 6),
            0,
            360,
            level,
            -1,
        )
    _add(crop, cv2.GaussianBlur(specks, (0, 0), rng.uniform(0.5, 1.5)))


def add_foam(crop: Example, rng: np.random.Generator) -> None:
    """Ragged white flecks, alone or in drifts, as on any sea in a breeze."""
    if crop.water is None:
        return
    side, grain = len(crop.water), log_uniform(rng, 1.2, 5)
    field = _noise(rng, side, grain * rng.uniform(1, 3), grain)
    field += rng.uniform(0.5, 1.3) * _noise(rng, side, 8 * grain, 3 * grain)
    foam = ramp(field, np.quantile(field[::2, ::2], 1 - log_uniform(rng, 0.0008, 0.02)), 0.7)
    _add(crop, foam * _open_water(crop) * log_uniform(rng, 25, 170))


def add_glitter(crop: Example, rng: np.random.Generator) -> None:
    """The sun's path on the water, up to where it burns out."""
    if crop.water is None:
        return
    side, grain = len(crop.water), log_uniform(rng, 1, 3.5)
    ripple = _noise(rng, side, grain * rng.uniform(1, 3), grain)
    ripple += 0.6 * _noise(rng, side, 9 * grain, 2 * grain)
    across = (np.arange(side) - rng.uniform(0, side)) / log_uniform(rng, 15, 300)
    beam = np.exp(-(across**2)).astype(np.float32) * rng.uniform(0.4, 1.2)
    _add(crop, 255 * ramp(ripple, 3 - 4.5 * beam, rng.uniform(1.5, 3.5)) * _open_water(crop))


def _noise(rng: np.random.Generator, side: int, width: float, height: float) -> Array:
    coarse = rng.standard_normal((int(side / height) + 2, int(side / width) + 2), np.float32)
    return cv2.resize(coarse, (side, side), interpolation=cv2.INTER_CUBIC)


def _open_water(crop: Example) -> Array:
    water = np.asarray(crop.water) / np.float32(255)
    for box in crop.targets:
        water[window(box, water.shape)] *= 0.25
    return water


def clear_for_shore(crop: Example, rng: np.random.Generator) -> bool:
    """Draw a waterline across open water, so that a shore can stand there."""
    if crop.water is None or len(crop.targets) or len(crop.ignored):
        return False
    row = int(rng.uniform(0.4, 0.92) * len(crop.water))
    if not crop.water[row:].all():
        return False
    crop.horizon = row + rng.normal(0, 1.5), row + rng.normal(0, 1.5)
    sky = crop.image.mean(axis=(0, 1)) * rng.uniform(0.3, 1) + rng.uniform(0, 140)
    above = np.arange(len(crop.water))[:, None] + 0.5 < np.linspace(*crop.horizon, len(crop.water))
    crop.image[above], crop.water[above] = np.minimum(sky, 255), 0
    return True


def make_glassy(crop: Example, rng: np.random.Generator) -> None:
    """Water with no texture and no horizon, as a thermal camera sees a calm or a fog."""
    shape = crop.image.shape[:2]
    levels = rng.uniform(60, 190) + rng.normal(0, rng.uniform(0.5, 4), shape)
    crop.image, crop.water = levels.astype(np.uint8), np.full(shape, 255, np.uint8)
    crop.targets, crop.ignored, crop.horizon = np.zeros((0, 4)), np.zeros((0, 4)), (-1e4, -1e4)


def add_lights(crop: Example, rng: np.random.Generator) -> None:
    """Plain spots: far boats on the water, but roofs, lamps and birds well clear of it.

    Both kinds look alike, so that only their place can tell them apart.
    """
    if crop.water is None or not crop.water.any():
        return
    spots, grey = np.zeros(crop.water.shape, np.float32), crop.grey
    for _ in range(rng.integers(1, 7)):
        size = np.array([log_uniform(rng, 2, 16), log_uniform(rng, 2, 8)])
        size = (size * ((4, 1.5) if rng.random() < 0.12 else 1)).astype(int)
        box = np.concatenate([rng.integers(0, len(spots) - size), size]).astype(float)
        level, nearby = log_uniform(rng, 20, 120), window(padded(box, 10), spots.shape)
        if crop.water[nearby].any():
            afloat = crop.water[window(box, spots.shape)][-1].all()
            clear = level > 2.5 * least_contrast(box, grey[nearby].std(axis=1).mean())
            thermal = crop.image.ndim == 2  # In colour, such a spot is most often foam.
            if (
                not (afloat and clear and thermal)
                or intersections(padded(box, 8)[None], crop.targets).any()
            ):
                continue
            crop.targets = np.vstack([crop.targets, padded(box, 0.6)])
        spots[window(box, spots.shape)] = level * rng.choice([-1, 1, 1])
    _add(crop, cv2.GaussianBlur(spots, (0, 0), rng.uniform(0.3, 1.1)))


def _add(crop: Example, change: Array) -> None:
    change = change if crop.image.ndim == 2 else cv2.merge([change] * 3)
    crop.image = cv2.add(crop.image, change, dtype=cv2.CV_8U)


def add_shore(crop: Example, land: Array, rng: np.random.Generator) -> None:
    """Raise a shore with the texture of a real town or wood above the crop's horizon."""
    side = len(crop.image)
    if crop.horizon is None or not 15 < min(crop.horizon) < side - 10:
        return
    line = np.linspace(*crop.horizon, side)
    if (crop.targets[:, 1] < line.max()).any():
        return
    reach = int(min(log_uniform(rng, 100, 700), *land.shape[:2]))
    top, left = (rng.integers(length - reach + 1) for length in land.shape[:2])
    texture = cv2.resize(
        land[top : top + reach, left : left + reach], (side, side), interpolation=cv2.INTER_AREA
    )
    texture = np.atleast_3d(texture).astype(np.float32)
    image = np.atleast_3d(crop.image)
    texture = texture.mean(axis=2, keepdims=True) if image.shape[2] == 1 else texture
    texture = (texture - texture.mean()) * rng.uniform(0.3, 1.1) + image.mean() * rng.uniform(
        0.4, 1.25
    )
    steps = rng.normal(0, 1, side) * np.where(rng.random(side) < 0.06, 8, 0.8)
    skyline = line - np.abs(log_uniform(rng, 8, 200) + np.cumsum(steps))
    rows = np.arange(side)[:, None] + 0.5
    cover = np.clip(np.minimum(rows - skyline, line - rows) + 0.5, 0, 1)[..., None]
    image[:] = np.clip(image + (texture - image) * cover, 0, 255)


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
