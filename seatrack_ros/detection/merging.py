"""One list of candidates from the scout's and the overview's, scored on what both say."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import expit, logit

from seatrack_ros.core.boxes import Array, Boxes, areas, intersections, iou, share_inside
from seatrack_ros.core.detections import Detections
from seatrack_ros.detection.candidates import MAX_CANDIDATES
from seatrack_ros.detection.overview_layout import CLUES
from seatrack_ros.detection.search import is_long_hull
from seatrack_ros.detection.survey import Looks, Survey

_SAME_IOU = 0.3
_UNSEEN = -3.5  # the log odds of a network that gave no box there
# A box's size as the overview sees it. It is blind to the first, and the last is plain to it.
_SPECK_PX, _SMALL_PX, _LARGE_PX = 5, 16, 80
_SCOUTS_SAY_IN_SIDES = 0.1  # on a box that the overview sees well
_SPEAKS_FOR_SCOUT = 0.5  # of the overview's score: the scout misses many a boat in a harbour
_PART_SHARE, _LEAST_WHOLE = 0.75, 1.5  # The second is a ratio of areas.
_TWIN_SPAN, _TWIN_SHARE = 0.6, 0.75  # the IoU of two boxes' columns; how far one is in the other
_FOOT_BLUR_PX = 1.2
_FAR_TO_NEAR_PX = 12, 24  # heights; a lower box has no pixel to spare, and no good range anyway


@dataclass(frozen=True)
class Evidence:
    boxes: Boxes
    base: Array  # log odds; a speck on open water keeps the scout's
    clues: Array  # box, clue
    scouts_odds: Array


def merged(
    scouted: Detections, survey: Survey, weights: Mapping[str, float], shape: tuple[int, ...]
) -> Detections:
    found = evidence(scouted.boxes, survey, shape)
    odds = found.base + found.clues @ [weights[name] for name in CLUES]
    if survey.is_grey:
        # The overview has seen little real thermal, where a boat may be a plain blob. So its
        # silence does not count against the scout there; land and a ship around the box still do.
        places = [weights[name] * (name in ("ashore", "part")) for name in CLUES]
        odds = np.maximum(odds, found.scouts_odds + found.clues @ places)
    scores = expit(odds)
    best = np.argsort(-scores, kind="stable")[:MAX_CANDIDATES]
    boxes = replace(found.boxes, xywh=_on_the_water(found.boxes.xywh), scores=scores)
    return replace(scouted, boxes=boxes[best], water=survey.surfaces.water)


def evidence(scouted: Boxes, survey: Survey, shape: tuple[int, ...]) -> Evidence:
    boxes, by_scout, by_overview = _paired(scouted, survey)
    single = _untwinned(boxes.xywh, by_overview + _SPEAKS_FOR_SCOUT * by_scout)
    boxes, by_scout, by_overview = boxes[single], by_scout[single], by_overview[single]
    by_scout = np.maximum(by_scout, _SPEAKS_FOR_SCOUT * by_overview)
    size = np.log(_size_px(boxes.xywh, survey.looks))
    knots = np.log([_SPECK_PX, _SMALL_PX, _LARGE_PX])
    speck, small, large = (np.interp(size, knots, shares) for shares in np.eye(3))
    scout, overview = logit(np.clip([by_scout, by_overview], expit(_UNSEEN), 1 - 1e-6))
    clues = {
        "scout_if_small": small * scout,
        "overview_if_small": small * overview,
        "small": small,
        "scout_if_large": large * scout,
        "overview_if_large": large * overview,
        "large": large,
        # A hull is no water either, so the overview's own boxes are not held to that.
        "ashore": survey.surfaces.ashore(boxes.xywh, shape) * (1 - by_overview),
        "part": _partness(boxes.xywh, by_overview * (size > np.log(_SMALL_PX))),
    }
    scouts_odds = logit(by_scout.clip(1e-6, 1 - 1e-6))
    table = np.column_stack([clues[name] for name in CLUES])
    return Evidence(boxes, speck * scouts_odds, table, scouts_odds)


def _on_the_water(xywh: Array) -> Array:
    """Labels take in the lens's blur, which at a box's foot would shorten its range."""
    return xywh - np.interp(xywh[:, 3:], _FAR_TO_NEAR_PX, (0, _FOOT_BLUR_PX)) * (0, 0, 0, 1)


def _size_px(xywh: Array, looks: Looks) -> Array:
    """A low hull is as hard to see as its height makes it, and it was taught no very long one."""
    sizes = np.minimum(np.sqrt(areas(xywh)), 2 * xywh[:, 3]) * looks.scales(xywh)
    return np.maximum(sizes * ~is_long_hull(xywh), 1)


def _paired(scouted: Boxes, survey: Survey) -> tuple[Boxes, Array, Array]:
    """One box for each thing that either saw, with the scout's and the overview's score or 0."""
    seen = survey.vessels
    if not len(seen) or not len(scouted):
        scores = np.concatenate([seen.scores, scouted.scores])
        is_scouted = np.arange(len(scores)) >= len(seen)
        return Boxes.join([seen, scouted]), scores * is_scouted, scores * ~is_scouted
    overlaps = iou(seen.xywh, scouted.xywh)
    # Each of the scout's boxes goes to the likeliest of the vessels that it could be.
    claims = np.where(overlaps > _SAME_IOU, overlaps * seen.scores[:, None], 0)
    claims *= np.arange(len(seen))[:, None] == claims.argmax(axis=0)
    partner = (claims * scouted.scores).argmax(axis=1)
    by_scout = scouted.scores[partner] * claims.any(axis=1)
    plainness = np.interp(_size_px(seen.xywh, survey.looks), [_SPECK_PX, _SMALL_PX], [0, 1])
    scouts_say = by_scout * (1 - plainness * (1 - _SCOUTS_SAY_IN_SIDES))
    share = scouts_say / np.maximum(scouts_say + plainness * seen.scores, 1e-9)
    xywh = seen.xywh + share[:, None] * (scouted.xywh[partner] - seen.xywh)
    alone = scouted[~claims.any(axis=0)]
    return (
        Boxes.join([replace(seen, xywh=xywh), alone]),
        np.concatenate([by_scout, alone.scores]),
        np.concatenate([seen.scores, np.zeros(len(alone))]),
    )


def _untwinned(xywh: Array, scores: Array) -> Array:
    """Which boxes stay. Of a hull and the same hull with its mast, the likelier does."""
    spans, inside = xywh * (1, 0, 1, 0) + (0, 0, 0, 1), share_inside(xywh, xywh) > _TWIN_SHARE
    twins = (iou(spans, spans) > _TWIN_SPAN) & (inside | inside.T)
    return np.logical_not((twins & (scores > scores[:, None])).any(axis=1))


def _partness(xywh: Array, by_overview: Array) -> Array:
    """By how much a vessel that holds each box is surer than the box is of being one itself.

    A small box around a speck is that speck seen coarsely, so the caller gives it a score of 0.
    """
    wholes = np.flatnonzero(by_overview)
    sizes = areas(xywh)[:, None]
    holds = (intersections(xywh, xywh[wholes]) > _PART_SHARE * sizes) & (
        _LEAST_WHOLE * sizes < sizes[wholes].T
    )
    return (holds * (by_overview[wholes] - by_overview[:, None])).max(axis=1, initial=0)
