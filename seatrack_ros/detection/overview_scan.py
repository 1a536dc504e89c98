"""When the overview takes which look: often for near ships, now and then for far ones."""

import math
from dataclasses import replace

import numpy as np

from seatrack_ros.core.boxes import Boxes, iou, visible
from seatrack_ros.core.detections import Expected
from seatrack_ros.core.horizon import Horizon
from seatrack_ros.detection.carrying import CarriedBoxes
from seatrack_ros.detection.overview import Overview
from seatrack_ros.detection.overview_vessels import vessels
from seatrack_ros.detection.survey import Look, Looks, Surfaces, Survey, survey
from seatrack_ros.imaging.step import Step

_PERIODS = {Look.COARSE: 1, Look.WATERLINE: 2, Look.FINE: 4}  # in those of the coarse look
_IDLE = 2  # times as long, for a look at the whole frame that has no vessel to keep
_KEPT_SCORE = 0.25
_HURRIED_SHARE = 0.4  # of its period. Glitter is always new, and must not keep it looking.
_SAME_IOU, _RESIZED_IOU = 0.4, 0.25
_SURE_SCORE = 0.4  # Losing a box as good as this brings the next look forward.


class OverviewScan:
    """Gives a survey of every frame of a stream, by carrying the last one along."""

    def __init__(self) -> None:
        self._last: tuple[Surfaces, CarriedBoxes] | None = None
        self._since_s = dict.fromkeys(Look, 0.0)
        self._hurried: set[Look] = set()

    @property
    def vessels(self) -> Boxes:
        """In the last frame that it was shown."""
        return self._last[1].boxes if self._last else Boxes.of()

    def look(
        self,
        overview: Overview,
        step: Step,
        period_s: float,
        expected: Expected,
        horizon: Horizon | None,
    ) -> Survey:
        if self._last is None:
            first = survey(overview, step, horizon)
            self._last = first.surfaces, CarriedBoxes(first.vessels, step, expected.xywh)
            return first
        looks, (surfaces, carried) = Looks(step.grey.shape, horizon), self._last
        self._carry(carried, step, looks, expected)
        if step.motion is not None:
            back = np.linalg.pinv(step.motion)
            surfaces = replace(
                surfaces, back=back if surfaces.back is None else surfaces.back @ back
            )
        due = self._due(looks, carried.boxes, period_s, step.elapsed_s)
        if taken := looks.take(overview, step, due):
            boxes = renewed(carried.boxes, vessels(list(taken.values())), looks, list(taken))
            carried = CarriedBoxes(boxes, step, expected.xywh)
        if looks.finest in taken:
            surfaces = Surfaces.of(taken[looks.finest])
        self._last = surfaces, carried
        return Survey(visible(carried.boxes, step.grey.shape), looks, surfaces, step.colour is None)

    def _carry(self, carried: CarriedBoxes, step: Step, looks: Looks, expected: Expected) -> None:
        """Until it has looked at a lost or a new target, its silence counts against that."""
        lost = carried.advance(step)
        if len(lost) or len(expected.newcomers):
            known = (iou(expected.newcomers, carried.boxes.xywh) > _SAME_IOU).any(axis=1)
            unknown = np.vstack([lost.xywh[lost.scores > _SURE_SCORE], expected.newcomers[~known]])
            self._hurried.update(map(Look, looks.best_for(unknown)))

    def _due(self, looks: Looks, known: Boxes, period_s: float, elapsed_s: float) -> list[Look]:
        """The longest overdue first, and no more than keeps up, so that no frame takes long."""
        busy = {Look.WATERLINE, *looks.best_for(known.xywh[known.scores > _KEPT_SCORE]).tolist()}
        late = {}
        for look in Look:
            self._since_s[look] += elapsed_s
            share = _HURRIED_SHARE if look in self._hurried else 1 if look in busy else _IDLE
            late[look] = (self._since_s[look] + elapsed_s / 2) / (period_s * _PERIODS[look] * share)
        most = math.ceil(elapsed_s * sum(1 / (period_s * n) for n in _PERIODS.values()))
        due = sorted((look for look in looks.all if late[look] > 1), key=late.__getitem__)
        due = due[::-1][:most]
        self._since_s |= dict.fromkeys(due, 0.0)
        self._hurried.difference_update(due)
        return due


def renewed(carried: Boxes, fresh: Boxes, looks: Looks, taken: list[Look]) -> Boxes:
    """Each box is left to the look that knows it best. A new size may pass it on to another."""
    is_old = np.isin(looks.best_for(carried.xywh), taken)
    takes_over = (iou(fresh.xywh, carried.xywh[is_old]) > _RESIZED_IOU).any(axis=1)
    fresh = fresh[np.isin(looks.best_for(fresh.xywh), taken) | takes_over]
    is_old |= (iou(carried.xywh, fresh.xywh) > _SAME_IOU).any(axis=1)
    both = Boxes.join([fresh, carried[~is_old]])
    return both[np.argsort(-both.scores, kind="stable")]
