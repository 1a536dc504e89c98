"""The 2011 paper's rules for turning matched keypoints into a region of interest (ROI)."""

import cv2
import numpy as np

from seatrack_ros.core.boxes import Array, enclosing


def consistent(before: Array, after: Array, floor_px: float) -> Array:
    """Eq. 7 and 8: keep matches whose slope and length lie within one deviation of the mean.

    The band is inclusive and has a floor, or a rigid target would lose every match.
    """
    if not len(before):
        return np.zeros(0, bool)
    shifts = before - after
    band = np.maximum(shifts.std(axis=0), floor_px) + 1e-9
    return (np.abs(shifts - shifts.mean(axis=0)) <= band).all(axis=1)


def in_largest_region(points: Array, shape: tuple[int, ...], dilation_px: int) -> Array:
    """Which points lie in the largest region left by dilating them all."""
    if not len(points):
        return np.zeros(0, bool)
    columns, rows = np.clip(points.astype(int), 0, np.array(shape[1::-1]) - 1).T
    marks = np.zeros(shape[:2], np.uint8)
    marks[rows, columns] = 1
    marks = cv2.dilate(marks, np.ones((dilation_px, dilation_px), np.uint8))
    _, regions, statistics, _ = cv2.connectedComponentsWithStats(marks)
    return regions[rows, columns] == 1 + statistics[1:, cv2.CC_STAT_AREA].argmax()


def enclosing_roi(points: Array, sizes: Array) -> Array:
    """The least rectangle around the keypoints, with half of each one's scale to spare."""
    radii = sizes[:, None] / 4
    return enclosing(np.vstack([points - radii, points + radii]))


def verified(previous: Array, current: Array, tolerance: float) -> Array:
    """Eq. 9 and 10: a ROI whose width or height jumped is averaged with the last."""
    change = np.abs(current[2:] - previous[2:]) / np.maximum(current[2:], previous[2:])
    return (previous + current) / 2 if (change > tolerance).any() else current
