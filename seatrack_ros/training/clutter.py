"""What is painted into a training crop to be told from a target."""

import cv2
import numpy as np

from seatrack_ros.core.boxes import Array, centres, intersections, padded, window
from seatrack_ros.simulation.textures import log_uniform, ramp
from seatrack_ros.training.examples import Example
from seatrack_ros.training.pasting import least_contrast, nearness


def add_own_ship(crop: Example, rng: np.random.Generator) -> None:
    """Rails, poles or burnt-in text, none of which is a target."""
    drawn, side = crop.image.copy(), len(crop.image)
    shade = np.clip(rng.uniform(0, 255) + rng.normal(0, 12, 3), 0, 255)
    if (kind := rng.random()) < 0.35:
        text = "".join(rng.choice(list("0123456789::---. AMPIRNEW+"), rng.integers(1, 14)))
        origin, size = rng.integers([-40, 10], side).tolist(), log_uniform(rng, 0.3, 2.6)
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
    for centre in rng.integers(0, len(specks), (rng.integers(2, 14), 2)):
        length = log_uniform(rng, 1, 9)
        axes = int(length), int(length * rng.uniform(0.03, 0.6))
        level = (2.5 + 1.3 * ripple) * rng.normal(0.3, 0.9)
        level *= nearness(crop, np.array([*centre, 0, 0])) ** 2
        turn = rng.normal(0, 6) if rng.random() < 0.7 else rng.uniform(0, 180)
        cv2.ellipse(specks, centre.tolist(), axes, turn, 0, 360, float(level), -1)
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
        outline = centres(box).tolist(), box[2:].tolist(), 0
        cv2.ellipse(water, outline, 0.3, -1)
    return cv2.blur(water, (3, 3))


def make_glassy(crop: Example, rng: np.random.Generator) -> None:
    """Water with no texture and no horizon, as a thermal camera sees a calm or a fog."""
    shape = crop.image.shape[:2]
    levels = rng.uniform(60, 190) + rng.normal(0, rng.uniform(0.5, 4), shape)
    crop.image, crop.water = levels.astype(np.uint8), np.full(shape, 255, np.uint8)
    crop.targets, crop.ignored, crop.horizon = np.zeros((0, 4)), np.zeros((0, 4)), (-1e4, -1e4)


def add_spots(crop: Example, rng: np.random.Generator) -> None:
    """Plain spots: far boats on the water, but roofs, lamps and birds clear of it.

    Both kinds look alike, so that only their place can tell them apart.
    """
    if crop.water is None or not crop.water.any():
        return
    spots, grey, side = np.zeros(crop.water.shape, np.float32), crop.grey, len(crop.water)
    for _ in range(rng.integers(1, 7)):
        size = np.array([log_uniform(rng, 2, 16), log_uniform(rng, 2, 8)])
        size = (size * ((4, 1.5) if rng.random() < 0.08 else 1)).astype(int)
        box = np.concatenate([rng.integers(0, side - size), size]).astype(float)
        if rng.random() < 0.6:  # just off the water's far edge, on either side
            box[1] = crop.water[:, int(box[0])].argmax() + rng.integers(-14, 22) - size[1]
        if (
            not 0 <= box[1] < side - size[1]
            or intersections(padded(box, 8)[None], crop.targets).any()
        ):
            continue
        level, nearby = log_uniform(rng, 8, 120), window(padded(box, 10), spots.shape)
        if crop.water[window(padded(box, 3), spots.shape)].any():
            afloat = crop.water[window(box, spots.shape)][-1].all()
            least = least_contrast(box, grey[nearby].std(axis=1).mean()) * nearness(crop, box)
            # In colour, such a spot is most often foam.
            if not (afloat and level > 1.7 * least and crop.image.ndim == 2):
                continue
            crop.targets = np.vstack([crop.targets, padded(box, 1)])
        elif intersections(box[None], crop.ignored).any():
            continue
        shape = 1 if rng.random() < 0.5 else rng.uniform(0.5, 1.4, size[::-1])
        spots[window(box, spots.shape)] = level * rng.choice([-1, 1, 1]) * shape
    _add(crop, cv2.GaussianBlur(spots, (0, 0), rng.uniform(0.3, 1.4)))


def _add(crop: Example, change: Array) -> None:
    change = change if crop.image.ndim == 2 else cv2.merge([change] * 3)
    crop.image = cv2.add(crop.image, change, dtype=cv2.CV_8U)
