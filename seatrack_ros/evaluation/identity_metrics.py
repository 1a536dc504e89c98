"""HOTA, MOTA, IDF1 and id switches as TrackEval defines them, in linear time and memory.

The libraries hold a matrix of all true ids by all track ids, which an hour at sea outgrows.
"""

import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.sparse import csr_matrix
from scipy.sparse.csgraph import min_weight_full_bipartite_matching

from seatrack_ros.core.boxes import NO_ID, Array
from seatrack_ros.evaluation.overlaps import Overlaps, Side

_MOT_IOU = 0.5  # MOTChallenge's overlap for a match
_HOTA_IOUS = np.arange(0.05, 0.99, 0.05)  # HOTA is a mean over these
_CONTINUITY = 1000  # Keeping the last frame's match outweighs any overlap.
_EPSILON = np.finfo(float).eps


def identity_metrics(overlaps: Overlaps) -> dict[str, float | None]:
    targets = len(overlaps.truth.boxes)
    boxes = len(overlaps.found.boxes)
    if not (targets and has_ids(overlaps.found) and has_ids(overlaps.truth)):
        return dict.fromkeys(["HOTA", "MOTA", "IDF1", "id_switches"])
    links = _Links(overlaps)
    hits, switches = _hits_and_switches(overlaps)
    return {
        "HOTA": _hota(overlaps, links),
        "MOTA": (hits - (boxes - hits) - switches) / targets,
        "IDF1": 2 * _hits_under_one_id(overlaps, links) / (targets + boxes),
        "id_switches": switches,
    }


def has_ids(side: Side) -> bool:
    """Whether each box has an id that no other box of its frame has."""
    order = np.lexsort([side.boxes.ids, side.frames])
    repeats = (np.diff(side.boxes.ids[order]) == 0) & (np.diff(side.frames[order]) == 0)
    return NO_ID not in side.boxes.ids and not repeats.any()


class _Links:
    """The pairs of a true id and a track id that ever overlap."""

    def __init__(self, overlaps: Overlaps) -> None:
        targets, target_lives = _numbered(overlaps.truth)
        tracks, track_lives = _numbered(overlaps.found)
        stride = max(len(track_lives), 1)
        keys = targets[overlaps.truth_index] * stride + tracks[overlaps.found_index]
        keys, self._of_entry = np.unique(keys, return_inverse=True)
        self.targets, self.tracks = np.divmod(keys, stride)
        self._lives = target_lives[self.targets] + track_lives[self.tracks]

    def totals(self, values: Array) -> Array:
        """The sum of its entries' values, for each link."""
        return np.bincount(self._of_entry, values, len(self._lives))

    def alignment(self, values: Array) -> Array:
        """For each entry: the frames that its two ids share, over those that have either."""
        shared = self.totals(values)
        return (shared / (self._lives - shared))[self._of_entry]


def _numbered(side: Side) -> tuple[Array, Array]:
    """Each box's id, renumbered from 0, and each id's number of frames."""
    return np.unique(side.boxes.ids, return_inverse=True, return_counts=True)[1:]


def _matched(weights: Array, places: Array) -> Array:
    """The entries of one frame in its heaviest one-to-one matching."""
    matrix = np.append(weights, 0.0)[places]
    chosen = linear_sum_assignment(-matrix)
    return places[chosen][matrix[chosen] > 0]


def _hits_and_switches(overlaps: Overlaps) -> tuple[int, int]:
    targets = overlaps.truth.boxes.ids[overlaps.truth_index]
    tracks = overlaps.found.boxes.ids[overlaps.found_index]
    near = overlaps.iou >= _MOT_IOU - _EPSILON
    hits = switches = 0
    previous: set[tuple[int, int]] = set()
    last_track: dict[int, int] = {}  # however long ago
    for entries, places in overlaps.by_frame():
        pairs = list(zip(targets[entries].tolist(), tracks[entries].tolist(), strict=True))
        continued = np.array([pair in previous for pair in pairs])
        weights = (_CONTINUITY * continued + overlaps.iou[entries]) * near[entries]
        previous = {pairs[entry] for entry in _matched(weights, places).tolist()}
        hits += len(previous)
        switches += sum(last_track.get(target, track) != track for target, track in previous)
        last_track.update(previous)
    return hits, switches


def _hota(overlaps: Overlaps, links: _Links) -> float:
    rivals = sum(
        np.bincount(index, overlaps.iou)[index]
        for index in (overlaps.truth_index, overlaps.found_index)
    )
    weights = links.alignment(overlaps.iou / (rivals - overlaps.iou)) * overlaps.iou
    matched = np.zeros(len(weights), bool)
    for entries, places in overlaps.by_frame():
        matched[entries][_matched(weights[entries], places)] = True
    boxes = len(overlaps.truth.boxes) + len(overlaps.found.boxes)
    levels = (matched & (overlaps.iou >= least - _EPSILON) for least in _HOTA_IOUS)
    squares = [links.alignment(hits)[hits].sum() / (boxes - hits.sum()) for hits in levels]
    return float(np.sqrt(squares).mean())


def _hits_under_one_id(overlaps: Overlaps, links: _Links) -> int:
    """The most matches that remain if each target keeps one track for life."""
    hits = links.totals(overlaps.iou >= _MOT_IOU)
    # A link that has more hits than its two ids' other links together is in a best matching.
    # That settles nearly all, which matters since the solver's time is not linear.
    rivals = sum(np.bincount(ids, hits)[ids] - hits for ids in (links.targets, links.tracks))
    sure = hits > rivals
    taken = np.isin(links.targets, links.targets[sure]) | np.isin(links.tracks, links.tracks[sure])
    rest = ~taken & (hits > 0)
    return int(hits[sure].sum()) + _heaviest(links.targets[rest], links.tracks[rest], hits[rest])


def _heaviest(rows: Array, columns: Array, weights: Array) -> int:
    """The weight of the heaviest one-to-one matching along these edges."""
    if not len(weights):
        return 0
    rows, columns = (np.unique(ends, return_inverse=True)[1] for ends in (rows, columns))
    # The solver matches every row at the least cost, so each gets a spare column of no weight.
    spare = np.arange(rows.max() + 1)
    ceiling = weights.max() + 1
    costs = np.concatenate([ceiling - weights, np.full(len(spare), ceiling)])
    ends = np.concatenate([rows, spare]), np.concatenate([columns, spare + columns.max() + 1])
    graph = csr_matrix((costs, ends))
    return int(ceiling * len(spare) - graph[min_weight_full_bipartite_matching(graph)].sum())
