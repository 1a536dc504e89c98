"""Fitting the track model on labelled sequences."""

import itertools
from collections.abc import Iterable

import numpy as np
from scipy.optimize import brentq
from scipy.special import expit
from sklearn.linear_model import LogisticRegression

from seatrack_ros.core.boxes import Array, iou
from seatrack_ros.detection.guided import load_words
from seatrack_ros.evaluation.precision import on_ignored
from seatrack_ros.methods import new_tracker
from seatrack_ros.pipeline import Pipeline
from seatrack_ros.settings import Settings
from seatrack_ros.tracking.clues import NAMES
from seatrack_ros.tracking.model import TrackModel
from seatrack_ros.tracking.track import STEADY_HITS, boxes_of

LabelledFrame = tuple[int, Array, Array, Array]  # stamp, image, targets, ignore regions
Sample = Array  # a row for each sighting of a track: its clues, its weight, and 1 for a target or 0

_ON_TARGET_IOU, _ON_NOTHING_IOU = 0.2, 0.05  # Between them it may be a poor box on a real boat.
_FREEDOM = 1000.0  # scikit-learn's C, for weights that sum to 1
_LEVEL_FREEDOM = 3.0  # scales each sequence's own level, which is thereby hardly held back
_AGAINST = ("unsteady", "lasted_if_tall")  # Every other clue can only speak for a target.


def track_samples(settings: Settings, frames: Iterable[LabelledFrame]) -> Sample:
    tracker = new_tracker(settings, itertools.count(1), load_words(settings.guided))
    pipeline, rows = Pipeline(settings, tracker=tracker), []
    for stamp_ns, image, targets, ignored in frames:
        pipeline.track(image, stamp_ns)
        if tracker.interim.since_s:  # A frame that was not searched brings no new clues.
            continue
        seen = [t for t in tracker.tracks if not t.unseen_s and t.hits >= STEADY_HITS]
        overlaps = iou(boxes := boxes_of(seen), targets).max(axis=1, initial=0)
        is_false = (overlaps < _ON_NOTHING_IOU) & ~on_ignored(boxes, ignored)
        # A track's first moments decide whether it is confirmed, so they weigh most.
        rows += [
            [*track.clue_values(), 1 / track.hits, not false]
            for track, overlap, false in zip(seen, overlaps, is_false, strict=True)
            if false or overlap > _ON_TARGET_IOU
        ]
    return np.reshape(rows, (-1, len(NAMES) + 2))


def fit_track_model(samples: list[Sample]) -> TrackModel:
    """With few cameras, a clue can pass for useful by telling which one a track is from.

    So each sequence gets a level of its own, and a clue whose weight has the wrong sign is left
    out. The level for a new camera is then fitted on all, with the weights held still.
    """
    table = np.vstack(samples)
    clues, truth = table[:, :-2], table[:, -1]
    # Tracks of one sequence are much alike, so ten times as many count only three times as much.
    weights = np.concatenate([s[:, -2] / np.sqrt(s[:, -2].sum()) for s in samples])
    weights /= weights.sum()
    levels = _LEVEL_FREEDOM * np.repeat(np.eye(len(samples)), list(map(len, samples)), axis=0)
    signs, used = np.where(np.isin(NAMES, _AGAINST), -1, 1), np.ones(len(NAMES))
    while True:
        fit = LogisticRegression(C=_FREEDOM, max_iter=1000)
        fit.fit(np.hstack([clues * used, levels]), truth, weights)
        found = fit.coef_[0, : len(NAMES)] * used
        if (found * signs).min() >= 0:
            break
        used[(found * signs).argmin()] = 0
    odds = clues @ found
    bias = brentq(lambda bias: weights @ (expit(odds + bias) - truth), -20, 20)
    return TrackModel(found, float(bias))
