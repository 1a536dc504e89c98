"""One band: a frame in, tracks out."""

import itertools
from dataclasses import replace

import numpy as np

from seatrack_ros.core.boxes import (
    Array,
    Boxes,
    areas,
    around,
    centres,
    clipped,
    contains,
    iou,
    padded,
)
from seatrack_ros.core.errors import InputError
from seatrack_ros.core.stream_time import StreamClock
from seatrack_ros.following.designation import Designation
from seatrack_ros.following.followers import new_follower
from seatrack_ros.imaging.decoding import standardised
from seatrack_ros.imaging.tone import ToneMapper
from seatrack_ros.methods import METHODS
from seatrack_ros.result import Result
from seatrack_ros.settings import Settings
from seatrack_ros.tracking.many import MAX_TRACKS, Step


class Pipeline:
    """Images are BGR, or grey of any depth."""

    def __init__(self, settings: Settings, first_id: int = 1) -> None:
        self.settings, self._ids = settings, itertools.count(first_id)
        self._method = METHODS[settings.method](settings, self._ids)
        new_follower(settings)  # Missing weights should stop the start, not the first click.
        self._clock, self._tone = StreamClock(), ToneMapper()
        self._last: Result | None = None
        self._designated: Designation | None = None

    def track(
        self, image: Array, stamp_ns: int, boxes: Boxes | None = None, motion: Array | None = None
    ) -> Result:
        """Track through the next frame.

        `boxes` from another detector replace the scout's. `motion`, a 3x3 matrix from the last
        frame's pixels to this one's, replaces the measured camera motion.
        """
        image = standardised(image)
        tick = self._clock.tick(stamp_ns)
        if tick.restarted or (self._last and self._last.grey.shape != image.shape[:2]):
            self.reset()
        elapsed_s = tick.elapsed_s
        grey = self._tone.grey(image, elapsed_s)
        # Tracking looks back at this frame, and a caller may reuse its buffer.
        grey = grey.copy() if grey is image else grey
        usable = None if boxes is None else _usable(boxes, grey.shape)
        result = self._method.track(Step(grey, elapsed_s, motion), self._colour(image), usable)
        self._last = _rounded(self._with_designated(result, elapsed_s))
        return self._last

    def detect(self, image: Array, min_score: float | None = None) -> Result:
        """Find the targets in one frame on its own."""
        image = standardised(image)
        result = self._method.detect(ToneMapper().grey(image), self._colour(image))
        least = self.settings.guided.min_score if min_score is None else min_score
        return _rounded(replace(result, tracks=result.tracks[result.tracks.scores >= least]))

    def designate(self, box: Array) -> None:
        """Follow this box of the last frame; if there was none, of the next."""
        box = np.array(box, float)
        if not (np.all(np.abs(box) < 1e7) and np.all(box[2:] >= 1)):
            raise InputError(f"cannot follow {box.tolist()}: a box is x,y,w,h, 1 pixel or larger")
        identity = None
        if self._last:
            box, known = _inside(box, self._last.grey.shape), self._last.tracks
            overlaps = iou(box[None], known.xywh)[0]
            identity = int(known.ids[overlaps.argmax()]) if overlaps.max(initial=0) > 0.3 else None
        self._designated = Designation(
            new_follower(self.settings), box, identity or next(self._ids)
        )
        if self._last:
            self._designated.start(self._last.grey, box)

    def designate_at(self, point: Array) -> None:
        """Follow the track at this point, or else a box of `follower.click_px` around it."""
        known = self._last.tracks.xywh if self._last else np.zeros((0, 4))
        known = known[contains(padded(known, 6), point[None])[:, 0]]
        if len(known):
            self.designate(known[np.linalg.norm(centres(known) - point, axis=1).argmin()])
        else:
            self.designate(around(point, np.full(2, self.settings.follower.click_px)))

    def release(self) -> None:
        self._designated = None

    def reset(self) -> None:
        """Forget every target. Ids are never used again."""
        self._method.reset()
        self._tone, self._last, self._designated = ToneMapper(), None, None

    def reconfigure(self, settings: Settings) -> None:
        """Take new settings. If they are refused, the old ones stay."""
        new_follower(settings)
        if settings.method != self.settings.method or not self._method.retune(settings):
            self._method = METHODS[settings.method](settings, self._ids)
        self.settings = settings

    def _colour(self, image: Array) -> Array | None:
        """A thermal camera's colours are only a palette."""
        return image if image.ndim == 3 and self.settings.band == "vis" else None

    def _with_designated(self, result: Result, elapsed_s: float) -> Result:
        chosen, shape = self._designated, result.grey.shape
        if chosen is None:
            return result
        if chosen.started:
            chosen.update(result.grey, elapsed_s)
        else:
            self.release()  # It stays released if the box is refused.
            chosen.start(result.grey, _inside(chosen.box, shape))
            self._designated = chosen
        own = result.tracks.xywh[result.tracks.ids == chosen.identity]
        if len(own) and (chosen.unseen_s or iou(own, chosen.box[None]).item() < 0.3):
            chosen.start(result.grey, own[0])  # The detector still has what the follower let slip.
        if chosen.unseen_s > self.settings.follower.give_up_s:
            self.release()
            return result
        followed, coasting = chosen.boxes(shape, True), chosen.boxes(shape, False)

        def without_twin(boxes: Boxes) -> Boxes:
            twin = (iou(boxes.xywh, followed.xywh) > 0.3).any(axis=1)
            return boxes[~(twin | np.isin(boxes.ids, [*followed.ids, *coasting.ids]))]

        return replace(
            result,
            tracks=Boxes.join([followed, without_twin(result.tracks)]),
            predictions=Boxes.join([coasting, without_twin(result.predictions)]),
            keypoints=result.keypoints.join([result.keypoints, chosen.sighting.keypoints]),
            matches=np.concatenate([result.matches, chosen.sighting.matches]),
            designated=chosen.identity,
        )


def _inside(box: Array, shape: tuple[int, ...]) -> Array:
    if np.any(clipped(box, shape)[2:] < 1):
        raise InputError(
            f"cannot follow {box.tolist()}: it is outside the {shape[1]}x{shape[0]} frame"
        )
    return clipped(box, shape)


def _usable(boxes: Boxes, shape: tuple[int, ...]) -> Boxes:
    boxes = boxes[np.all(np.abs(boxes.xywh) < 1e7, axis=1) & np.isfinite(boxes.scores)]
    boxes = Boxes.of(clipped(boxes.xywh, shape), scores=np.clip(boxes.scores, 0, 1))
    boxes = boxes[(boxes.xywh[:, 2:] >= 0.5).all(axis=1) & (areas(boxes.xywh) > 0)]
    return boxes[np.argsort(-boxes.scores, kind="stable")[:MAX_TRACKS]]


def _rounded(result: Result) -> Result:
    return replace(result, tracks=result.tracks.rounded(), predictions=result.predictions.rounded())
