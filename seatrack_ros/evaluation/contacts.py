"""Scoring fused contacts beside each camera alone. A target has one id in all cameras."""

import bisect
from collections import defaultdict
from typing import TypeVar

import numpy as np

from seatrack_ros.core.boxes import NO_ID, Boxes, iou
from seatrack_ros.core.errors import InputError
from seatrack_ros.core.stream_time import NANOSECONDS
from seatrack_ros.evaluation.motion import OWN_SHIP, MotionScores, Told, TrueState
from seatrack_ros.evaluation.paper_metrics import share
from seatrack_ros.evaluation.precision import MATCH_IOU, on_ignored
from seatrack_ros.evaluation.scoring import frame_period_s
from seatrack_ros.evaluation.unwatched import Unwatched

T = TypeVar("T")
Members = dict[int, dict[str, int]]  # each contact's track in each camera
_SAME_MOMENT_S = 0.1  # A boat hardly moves in this time, and any camera of 5 Hz has a frame in it.
_FALSE = -1
_UNSCORED = -2


class ContactScores:
    def __init__(self, cameras: list[str]) -> None:
        self.truth: dict[str, dict[float, tuple[Boxes, Boxes]]] = {name: {} for name in cameras}
        self.tracks: dict[str, dict[float, Boxes]] = {name: {} for name in cameras}
        self.contacts: dict[float, Members] = {}
        self.told: dict[float, dict[int, Told]] = {}
        self.true_states: dict[float, dict[int, TrueState]] = defaultdict(dict)
        self.unwatched = {name: Unwatched() for name in cameras}
        self.played: dict[str, int] = {}  # each camera's frames, where a player has counted them

    def notes(self) -> list[str]:
        """What a reader of the figures must know."""
        notes = []
        for name, unwatched in self.unwatched.items():
            if lost := self._lost(name):
                notes.append(
                    f"{name}: {lost} frame(s) never reached the evaluator, or got no answer"
                )
            notes += [f"{name}: {note}" for note in unwatched.notes(self._period_s(name))]
        return notes

    def figures(self) -> dict[str, dict[str, float | None]]:
        """Over the first camera's frames, and the targets that any camera's truth has in them."""
        moments = sorted(next(iter(self.truth.values())))
        if not moments:
            raise InputError(f"nothing to score: {next(iter(self.truth))} has no ground truth")
        if any(NO_ID in boxes.ids for own in self.truth.values() for boxes, _ in own.values()):
            raise InputError("contacts can be scored only against labels whose targets have ids")
        truths = {name: _at(moments, frames) for name, frames in self.truth.items()}
        tracks = {name: _at(moments, frames) for name, frames in self.tracks.items()}
        claims: dict[str, list[dict[int, int]]] = {name: [] for name in [*self.truth, "fused"]}
        targets = []
        for index, members in enumerate(_at(moments, self.contacts)):
            now = {name: truths[name][index] or (Boxes.of(), Boxes.of()) for name in truths}
            targets.append({int(i) for boxes, _ in now.values() for i in boxes.ids})
            for name in truths:
                claims[name].append(_claims(tracks[name][index] or Boxes.of(), *now[name]))
            fused = {}
            for contact, own in (members or {}).items():
                if said := [
                    claims[n][-1][track] for n, track in own.items() if track in claims[n][-1]
                ]:
                    fused[contact] = max(said)
            claims["fused"].append(fused)
        figures = {name: _figures(frames, targets) for name, frames in claims.items()}
        figures["fused"] |= self._motion_figures(moments, claims["fused"])
        for name, unwatched in self.unwatched.items():
            figures[name]["frames_lost"] = self._lost(name)
            figures[name]["frames_not_watched"] = unwatched.count(self._period_s(name))
        return figures

    def _motion_figures(
        self, moments: list[float], claims: list[dict[int, int]]
    ) -> dict[str, float | None]:
        scores = MotionScores()
        first_s: dict[int, float] = {}
        rows = zip(
            moments, claims, _at(moments, self.told), _at(moments, self.true_states), strict=True
        )
        for moment, targets, told, states in rows:
            if told and states and OWN_SHIP in states:
                for contact, target in targets.items():
                    if target >= 0 and target in states and contact in told:
                        in_view_s = moment - first_s.setdefault(target, moment)
                        scores.add(told[contact], states[OWN_SHIP], states[target], in_view_s)
        return scores.figures()

    def _lost(self, camera: str) -> int:
        tracks = self.tracks[camera]
        return max(self.played.get(camera, 0), len({*tracks, *self.truth[camera]})) - len(tracks)

    def _period_s(self, camera: str) -> float:
        return frame_period_s([round(time_s * NANOSECONDS) for time_s in self.tracks[camera]])


def _at(moments: list[float], values: dict[float, T]) -> list[T | None]:
    """For each moment, the value nearest in time, if one is near."""
    times = sorted(values)
    found = []
    for moment in moments:
        index = bisect.bisect(times, moment)
        near = [
            t for t in times[max(index - 1, 0) : index + 1] if abs(t - moment) <= _SAME_MOMENT_S
        ]
        found.append(values[min(near, key=lambda t: abs(t - moment))] if near else None)
    return found


def _claims(found: Boxes, truth: Boxes, ignored: Boxes) -> dict[int, int]:
    """The target that each track lies on."""
    claims = np.where(on_ignored(found.xywh, ignored.xywh), _UNSCORED, _FALSE)
    if len(truth):
        overlaps = iou(found.xywh, truth.xywh)
        claims = np.where(
            overlaps.max(axis=1) >= MATCH_IOU, truth.ids[overlaps.argmax(axis=1)], claims
        )
    return dict(zip(found.ids.tolist(), claims.tolist(), strict=True))


def _figures(frames: list[dict[int, int]], targets: list[set[int]]) -> dict[str, float | None]:
    missed = doubled = 0
    falsity = defaultdict(list)
    for claims, present in zip(frames, targets, strict=True):
        hits = [target for target in claims.values() if target >= 0]
        missed += len(present - set(hits))
        doubled += len(hits) - len(set(hits))
        for identity, target in claims.items():
            falsity[identity].append(target == _FALSE)
    return {
        "target_frames": sum(map(len, targets)),
        "missed_frames": missed,
        "missed_share": share(missed, sum(map(len, targets))),
        "doubled_frames": doubled,
        "contacts": len(falsity),
        "false_contacts": int(sum(np.mean(verdicts) > 0.5 for verdicts in falsity.values())),
    }
