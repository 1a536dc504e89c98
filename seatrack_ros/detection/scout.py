"""The scout: a small network that says where targets, water and the horizon are."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

import cv2
import numpy as np
import onnxruntime
from scipy.special import expit

from seatrack_ros.boxes import Array, Boxes, areas, around, clipped, iou, share_inside
from seatrack_ros.detection import scout_input as channel
from seatrack_ros.detection.scout_input import STRIDE, network_input
from seatrack_ros.errors import InputError
from seatrack_ros.imaging.horizon import Horizon
from seatrack_ros.imaging.pyramid import halved

FORMAT, VERSION = "seatrack-scout", 1
MAX_CANDIDATES = 500
_FAINTEST, _UNSEEN = -2.0, -20.0  # logits
_SQUASH = 8
_MARGIN = 16  # rows of context beside a band
_NEIGHBOURS = np.indices((3, 3)).reshape(2, -1) - 1


@dataclass(frozen=True)
class Level:
    """The network's output for the picture at one size."""

    cells: Array  # channel, row, column
    scale: int  # pixels of the frame to one of this picture
    squash: int = (
        1  # times as many across, for hulls too long for one size and too low for the next
    )


def upright(levels: list[Level]) -> list[Level]:
    return [level for level in levels if level.squash == 1]


@dataclass(frozen=True)
class Calibration:
    """Turns the network's logit into the log odds of a target."""

    gain: float = 1.0
    bias: float = 0.0
    aground: float = 0.0  # added for a box that is surely not on water

    def metadata(self) -> dict[str, str]:
        return {FORMAT: json.dumps({"version": VERSION, **asdict(self)})}


class Scout:
    def __init__(
        self, path: Path, provider: str = "CPUExecutionProvider", threads: int = 1
    ) -> None:
        if provider not in (providers := onnxruntime.get_available_providers()):
            raise InputError(
                f"scout.provider is {provider}; this machine has {', '.join(providers)}"
            )
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads
        options.log_severity_level = 4
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        try:
            self._session = onnxruntime.InferenceSession(path.read_bytes(), options, [provider])
            stored = json.loads(self._session.get_modelmeta().custom_metadata_map[FORMAT])
            if (version := stored.pop("version")) == VERSION:
                self.calibration = Calibration(
                    **{key: float(value) for key, value in stored.items()}
                )
        except OSError as error:
            raise InputError(f"cannot read the scout {path}: {error.strerror}") from error
        except Exception as error:  # The runtime's errors share no base class.
            raise InputError(f"{path} is not a seatrack scout, or is damaged") from error
        if version != VERSION:
            raise InputError(f"{path} has format version {version}; this release reads {VERSION}")

    def look(
        self, grey: Array, colour: Array | None = None, bands: Sequence[tuple[int, int]] = ()
    ) -> list[Level]:
        """Run at full size, then smaller until a ship that fills the frame is small.

        Last, run squashed sideways. At full height only `bands` of rows are searched, if given.
        """
        colour = None if colour is None else halved(colour, 3)
        levels, full = [Level(self._search(grey, colour, bands), 1)], grey
        while max(grey.shape) > 135 and min(grey.shape) >= 16:
            halvings = 2 if max(grey.shape) > 270 or len(levels) == 1 else 1
            grey, colour = (
                halved(grey, halvings),
                None if colour is None else halved(colour, halvings),
            )
            levels.append(Level(self._run(grey, colour), levels[-1].scale << halvings))
        if full.shape[1] > 135:
            narrow = cv2.resize(full, None, fx=1 / _SQUASH, fy=1, interpolation=cv2.INTER_AREA)
            levels.append(Level(self._search(narrow, None, bands), 1, _SQUASH))
        return levels

    def _search(self, grey: Array, colour: Array | None, bands: Sequence[tuple[int, int]]) -> Array:
        found = np.full((8, *(-(-side // STRIDE) for side in grey.shape)), _UNSEEN, np.float32)
        for top, end in bands or [(0, len(grey))]:
            first, last = max(top - _MARGIN, 0), end + _MARGIN
            strip = None if colour is None else colour[min(first // STRIDE, len(colour) - 1) :]
            cells = self._run(grey[first:last], strip)[:, (top - first) // STRIDE :]
            wanted = found[:, top // STRIDE : -(-end // STRIDE)]
            wanted[:] = cells[:, : wanted.shape[1]]
        return found

    def _run(self, grey: Array, colour: Array | None) -> Array:
        detail, context = network_input(grey, colour)
        cells = self._session.run(None, {"detail": detail[None], "context": context[None]})[0][0]
        return cells[:, : -(-grey.shape[0] // STRIDE), : -(-grey.shape[1] // STRIDE)]

    def candidates(
        self, levels: list[Level], shape: tuple[int, ...], horizon: Horizon | None = None
    ) -> Boxes:
        """Boxes by falling score, down to very faint ones."""
        found = Boxes.join(_peaks(level) for level in levels)
        found = Boxes.of(clipped(found.xywh, shape), scores=found.scores)
        found = found[areas(found.xywh) > 0.5]
        fit = self.calibration
        odds = (
            fit.gain * found.scores
            + fit.bias
            + fit.aground * aground(found.xywh, levels, shape, horizon)
        )
        found = Boxes.of(found.xywh, scores=expit(np.clip(odds, -20, 20)))
        return _distinct(found[np.argsort(-odds, kind="stable")[:MAX_CANDIDATES]])


def aground(
    xywh: Array, levels: list[Level], shape: tuple[int, ...], horizon: Horizon | None
) -> Array:
    """From 0 to 1: how surely each box stands in the sky or on land.

    The horizon and the water map must both say so, so a wrong horizon alone costs a boat nothing.
    """
    if horizon is None:
        return np.zeros(len(xywh))
    feet = xywh[:, :2] + xywh[:, 2:] * (0.5, 1)
    above = (horizon.row_at(feet[:, 0], shape[1]) - feet[:, 1] - 3) / (0.03 * shape[0])
    level = upright(levels)[:2][-1]
    water = level.cells[channel.WATER]
    columns, rows = (
        np.clip(feet // (STRIDE * level.scale), 0, np.array(water.shape[::-1]) - 1).astype(int).T
    )
    dry = expit(-np.minimum(water[rows, columns], 20))
    return np.clip(above, 0, 1) * min(1, horizon.confidence / 0.3) * dry


def _peaks(level: Level) -> Boxes:
    """A box and a logit for each peak. Neighbouring cells that see the same target vote on it."""
    heat = np.ascontiguousarray(level.cells[channel.HEAT])
    rows, columns = np.nonzero((heat > _FAINTEST) & (heat == cv2.dilate(heat, None)))
    if not len(rows):
        return Boxes.of()
    rows = np.clip(rows[:, None] + _NEIGHBOURS[0], 0, heat.shape[0] - 1)
    columns = np.clip(columns[:, None] + _NEIGHBOURS[1], 0, heat.shape[1] - 1)
    cells = np.moveaxis(level.cells[:, rows, columns], 0, 2)
    centres = np.stack([columns, rows], axis=2) + 0.5 + cells[..., channel.OFFSET]
    log_sizes = np.clip(cells[..., channel.LOG_SIZE], -2, 4)
    agree = np.abs(centres - centres[:, 4:5]) < 0.25 + 0.3 * np.exp(log_sizes[:, 4:5])
    votes = (expit(cells[..., channel.HEAT]) ** 2 * agree.all(axis=2))[..., None]
    votes /= votes.sum(axis=1, keepdims=True)
    xywh = STRIDE * around((centres * votes).sum(axis=1), np.exp((log_sizes * votes).sum(axis=1)))
    found = Boxes.of(
        xywh * level.scale * np.tile([level.squash, 1], 2), scores=cells[:, 4, channel.HEAT]
    )
    if level.squash > 1:
        hulls = found[found.xywh[:, 2] > np.maximum(135, 18 * found.xywh[:, 3])]
        return Boxes.of(hulls.xywh, scores=hulls.scores - 0.7)  # Squashed, a shore looks like one.
    return found if level.scale == 1 else found[xywh[:, 2:].max(axis=1) > 16]


def _distinct(found: Boxes) -> Boxes:
    """Drop each box that repeats a better one, or is a part of a ship."""
    sizes = areas(found.xywh)
    # A doubtful large box, such as a stretch of shore, must not swallow the boats in front of it.
    swallows = (found.scores > 0.7) | (sizes < 6 * sizes[:, None])
    inside = share_inside(found.xywh, found.xywh) * swallows
    repeats = (iou(found.xywh, found.xywh) > 0.35) | (inside > 0.75)
    keep = np.ones(len(found), bool)
    for index in np.flatnonzero(np.tril(repeats, -1).any(axis=1)):
        keep[index] = not (repeats[index, :index] & keep[:index]).any()
    return found[keep]
