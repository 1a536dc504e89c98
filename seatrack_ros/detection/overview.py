"""The overview: a network that sees the whole frame, small, for vessels, kinds and land."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path

import cv2
import numpy as np
from scipy.special import softmax

from seatrack_ros.core.boxes import Array, clipped
from seatrack_ros.detection import overview_layout as channel
from seatrack_ros.detection.overview_layout import ALIGN, CLUES, STRIDES
from seatrack_ros.detection.runtime import CPU, open_session
from seatrack_ros.detection.stored_networks import stored_note
from seatrack_ros.imaging.pyramid import halved

FORMAT, VERSION = "seatrack-overview", 1
_FAINTEST = -3.5  # log odds
_MOST_CELLS = 300
_LEAST_KIND_PX = 14  # a box's longer side as the network sees it; less shows no kind


def overview_metadata(weights: Mapping[str, float]) -> dict[str, str]:
    return {FORMAT: json.dumps({"version": VERSION, "weights": dict(weights)})}


@dataclass(frozen=True)
class Glance:
    """One pass of the network. Boxes are in the frame's pixels, several to a vessel."""

    xywh: Array
    log_odds: Array
    kind_shares: Array  # box, kind; all 0 where it is too small to tell
    surfaces: Array  # log odds by channel, row and column, over the whole frame
    scale: float  # pixels shown to one of the frame

    def only(self, chosen: Array) -> "Glance":
        return replace(
            self,
            xywh=self.xywh[chosen],
            log_odds=self.log_odds[chosen],
            kind_shares=self.kind_shares[chosen],
        )


class Overview:
    """`weights` say how much each clue counts where its boxes are merged with the scout's."""

    def __init__(self, path: Path, provider: str = CPU, threads: int = 1) -> None:
        self._session = open_session(path, provider, threads)
        self.weights = stored_note(self._session, path, FORMAT, VERSION, _weights)

    def glance(self, image: Array, side_px: int) -> Glance:
        """At a grey or BGR frame, shrunk to the area of a square of that side."""
        shown = network_input(image, side_px)
        *levels, surfaces = (maps[0] for maps in self._session.run(None, {"picture": shown}))
        cells, middles, strides = _strongest_cells(levels)
        sides = np.exp(cells[:, channel.LOG_SIDES].clip(-4, 4)) * strides
        xywh = np.hstack([middles - sides[:, :2], sides[:, :2] + sides[:, 2:]])
        shows_kind = xywh[:, 2:].max(axis=1, keepdims=True) >= _LEAST_KIND_PX
        scales = np.divide(shown.shape[:1:-1], image.shape[1::-1])
        return Glance(
            clipped(xywh / np.tile(scales, 2), image.shape),
            cells[:, channel.SCORE].astype(float),
            shows_kind * _shares(cells[:, channel.KIND]),
            surfaces,
            float(scales.prod() ** 0.5),
        )


def _weights(note: dict) -> dict[str, float]:
    return {name: float(note["weights"][name]) for name in CLUES}


def network_input(image: Array, side_px: int) -> Array:
    """Stretched a little to whole cells, as padding would cost time and look like a quay."""
    size = np.array(image.shape[1::-1])
    scale = min(side_px / size.prod() ** 0.5, 1.0)
    columns, rows = (np.maximum(np.round(size * scale / ALIGN), 1) * ALIGN).astype(int).tolist()
    small = cv2.resize(halved(image, int(-np.log2(scale))), (columns, rows))
    planes = cv2.split(small) if small.ndim == 3 else [small] * 3
    return np.array(planes, np.float32)[None]


def _shares(log_odds: Array) -> Array:
    return softmax(log_odds, axis=1) if len(log_odds) else log_odds


def _strongest_cells(levels: list[Array]) -> tuple[Array, Array, Array]:
    """Their channels, their middles and their strides."""
    found = []
    for level, stride in zip(levels, STRIDES, strict=True):
        rows, columns = np.nonzero(level[channel.SCORE] > _FAINTEST)
        middles = (np.column_stack([columns, rows]) + 0.5) * stride
        found.append((level[:, rows, columns].T, middles, np.full((len(rows), 1), stride)))
    cells, middles, strides = (np.concatenate(part) for part in zip(*found, strict=True))
    best = np.argsort(-cells[:, channel.SCORE], kind="stable")[:_MOST_CELLS]
    return cells[best], middles[best], strides[best]
