"""Plain pictures whose targets are known exactly, independent of the scene generator."""

from types import SimpleNamespace

import cv2
import numpy as np

from seatrack_ros.core.boxes import iou

BOAT = np.array([140.0, 130, 44, 16])


def sea(*boxes, seed=0, shape=(256, 320), noise=2.0):
    """A bright sky over a dark sea from row 100, with a warm boat in each box. Floats."""
    rng = np.random.default_rng(seed)
    picture = np.full(shape, 70, np.float32)
    picture[:100] = 120
    for x, y, width, height in boxes:
        hull = [
            (0, 0.5),
            (0.25, 0.5),
            (0.3, 0),
            (0.65, 0),
            (0.7, 0.5),
            (1, 0.4),
            (0.9, 1),
            (0.03, 1),
        ]
        corners = (np.array(hull) * (width - 1, height - 1) + (x, y)) * 16
        cv2.fillPoly(picture, [corners.round().astype(np.int32)], 190, shift=4)
    return cv2.GaussianBlur(picture, (0, 0), 0.6) + rng.normal(0, noise, shape).astype(np.float32)


def sea8(*boxes, **options):
    return sea(*boxes, **options).clip(0, 255).astype(np.uint8)


def texture(seed, shape, grain=4):
    coarse = np.random.default_rng(seed).integers(0, 256, np.array(shape) // grain + 1, np.uint8)
    return cv2.resize(coarse, shape[::-1], interpolation=cv2.INTER_CUBIC)


def best_overlap(boxes, box):
    return iou(boxes.xywh, np.array([box], float)).max(initial=0)


def raw(array, encoding, padding=0, big_endian=False, height=None):
    """The fields of an Image message."""
    rows = array.astype(array.dtype.newbyteorder(">" if big_endian else "<")).reshape(
        len(array), -1
    )
    rows = np.pad(
        np.ascontiguousarray(rows).view(np.uint8), ((0, 0), (0, padding)), constant_values=7
    )
    return SimpleNamespace(
        height=height or len(array),
        width=array.shape[1],
        encoding=encoding,
        is_bigendian=int(big_endian),
        step=rows.shape[1],
        data=rows.tobytes(),
    )


def in_every_encoding(grey):
    """The same grey scene as each kind of camera would send it."""
    colour, neutral = cv2.merge([grey] * 3), np.full_like(grey, 128)
    counts = 29_000 + grey.astype(np.uint16) * 2
    holed = counts.astype(np.float32) / 100
    holed[::37, ::41] = np.nan
    return [
        raw(grey, "mono8"),
        raw(counts, "mono16"),
        raw(counts, "16UC1", padding=3, big_endian=True),
        raw((counts.astype(int) - 30_000).astype(np.int16), "16SC1"),
        raw(holed, "32FC1"),
        *(raw(colour, name, padding=1) for name in ("rgb8", "bgr8")),
        *(raw(np.dstack([colour, neutral]), name) for name in ("rgba8", "bgra8")),
        *(raw(np.dstack([neutral, grey]), name) for name in ("yuv422", "uyvy")),
        *(raw(np.dstack([grey, neutral]), name) for name in ("yuv422_yuy2", "yuyv")),
        raw(np.vstack([grey, neutral[::2]]), "nv21", height=len(grey)),
        *(raw(grey, f"bayer_{order}8") for order in ("rggb", "bggr", "gbrg", "grbg")),
        SimpleNamespace(format="jpeg", data=cv2.imencode(".jpg", colour)[1].tobytes()),
        SimpleNamespace(format="png", data=cv2.imencode(".png", counts)[1].tobytes()),
    ]
