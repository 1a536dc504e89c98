"""The overview on a small cut of the frame, for the outline of one vessel whose place is known."""

from dataclasses import replace

import cv2
import numpy as np

from seatrack_ros.core.boxes import Array, Boxes, areas, centres, window
from seatrack_ros.detection.overview import Overview
from seatrack_ros.detection.overview_layout import ALIGN
from seatrack_ros.detection.overview_vessels import vessels
from seatrack_ros.imaging.pyramid import halved
from seatrack_ros.imaging.turning import Turn

# As the network sees them. Larger costs more, and gives no better outline.
_SHOWN_PX = 64  # the root of the box's area
_LONGEST_PX = 128  # its longer side
_MARGIN_PX = 28  # around it
_MOST_ENLARGED = 3.0  # Beyond it there is only blur to show,
_HOPELESS = 6.0  # and a box that would need this is a speck.


def vessels_near(overview: Overview, quarters: int, grey: Array, box: Array) -> Boxes:
    """`quarters` are the turns that set the frame upright. Scores are the network's own."""
    scale = min(_SHOWN_PX / np.sqrt(areas(box)), _LONGEST_PX / box[2:].max())
    if scale > _HOPELESS:
        return Boxes.of()
    scale = min(scale, _MOST_ENLARGED)
    frame = np.array(grey.shape[::-1])
    size = np.minimum(np.ceil((box[2:] * scale + 2 * _MARGIN_PX) / ALIGN) * ALIGN / scale, frame)
    corner = np.clip(centres(box) - size / 2, 0, frame - size)
    rows, columns = window(np.concatenate([corner, size]), grey.shape)
    cut = grey[rows, columns]
    shown = (np.maximum(np.round(size * scale / ALIGN), 1) * ALIGN).astype(int)
    small = cv2.resize(halved(cut, int(-np.log2(scale))), shown.tolist())
    turn = Turn(quarters, small.shape)
    found = turn.back.boxes(vessels([overview.glance(turn.image(small), int(shown.max()))]))
    steps = np.tile(cut.shape[::-1] / shown, 2)
    return replace(found, xywh=found.xywh * steps + (columns.start, rows.start, 0, 0))
