"""One camera: a frame in, tracks out."""

import itertools
from dataclasses import replace

import numpy as np

from seatrack_ros.core.boxes import Array, Boxes
from seatrack_ros.core.errors import InputError
from seatrack_ros.core.health import Health, worst
from seatrack_ros.core.horizon import Horizon
from seatrack_ros.core.tracks import Tracks
from seatrack_ros.detection.detector import Detector
from seatrack_ros.following.designation import Designation
from seatrack_ros.imaging.continuity import Continuity
from seatrack_ros.imaging.health import PictureMonitor
from seatrack_ros.imaging.mask import Mask
from seatrack_ros.imaging.motion import CameraMotion
from seatrack_ros.imaging.own_ship import OwnShip
from seatrack_ros.imaging.pixels import standardised
from seatrack_ros.imaging.repeats import Repeats
from seatrack_ros.imaging.step import Step, upright_step
from seatrack_ros.imaging.tone import ToneMapper
from seatrack_ros.imaging.turning import Turn
from seatrack_ros.methods import new_method, vessel_finder
from seatrack_ros.result import Result
from seatrack_ros.settings import Settings
from seatrack_ros.tracking.multi_target import MultiTargetTracker
from seatrack_ros.tracking.tracker import Tracker


class Pipeline:
    """Images are BGR, or grey of any depth. Boxes, in and out, are in the image's own pixels."""

    def __init__(
        self,
        settings: Settings,
        first_id: int = 1,
        detector: Detector | None = None,
        tracker: Tracker | None = None,
    ) -> None:
        """A `detector` or a `tracker` takes the place of the guided method's own."""
        self.settings = settings
        self._ids = itertools.count(first_id)
        self._stand_ins = detector, tracker
        self._method = new_method(settings, self._ids, *self._stand_ins)
        self._mask = Mask(settings)
        self._designation = Designation(
            settings, self._ids, vessel_finder(settings, self._method.overview)
        )
        self._continuity = Continuity()
        self._monitor = PictureMonitor()
        self._horizon: Horizon | None = None  # the last that was found
        self._turn = Turn(0, (0, 0))  # of the last frame
        self.reset()

    def track(
        self,
        image: Array,
        stamp_ns: int,
        *,
        arrival_ns: int | None = None,
        motion: Array | None = None,
    ) -> Result:
        """Track through the next frame.

        `arrival_ns`, on any clock, stands in for stamps that do not keep time. `motion`, a 3x3
        matrix from the last frame's pixels to this one's, replaces the measured camera motion.
        """
        settings, detector, tracker = self.settings, self._method.detector, self._method.tracker
        image = standardised(image)
        tick = self._continuity.tick(image.shape, stamp_ns, arrival_ns)
        if tick.restarted:
            self.reset()
        grey = self._tone.grey(image, tick.elapsed_s)
        step = upright_step(image, grey, settings, stamp_ns, tick.elapsed_s)

        allowed = self._mask.allowed(step.grey.shape)
        picture_health = self._monitor.check(step, allowed, settings.input.shutter_s)
        health = worst(picture_health, self._continuity.health)
        if self._monitor.frozen:
            self._repeats.skip(step)
            self._designation.miss(tick.elapsed_s)
            return Result(grey, health=health)
        if self._method.skips_repeats and self._repeats.is_repeat(step):
            self._repeats.skip(step)
            return self._result(step, tracker.hold(step), health, tick.elapsed_s)
        step = self._repeats.with_skipped_time(step)
        step = self._motion.added_to(step, motion, self._method.measures_motion)

        expected = tracker.predict(step)
        detections = detector.detect(step, expected)
        detections = self._mask.applied(detections, step.grey.shape)
        if settings.mask.own_ship:
            detections = self._own_ship.left_out(step, detections)
        tracks = tracker.update(step, detections)  # The words look at tracks, a few in each frame.

        if not expected.followed:
            self._motion.renew(detections, settings.guided.min_score, allowed)
        self._horizon = detections.horizon
        self._turn = step.turn
        return self._result(step, tracks, health, tick.elapsed_s)

    def detect(self, image: Array, min_score: float | None = None) -> Result:
        """Find the targets in one frame on its own."""
        image = standardised(image)
        grey = ToneMapper().grey(image)
        step = upright_step(image, grey, self.settings)
        detections = self._method.detector.detect_still(step)
        detections = self._mask.applied(detections, step.grey.shape)
        detections = self._method.weighed(step.grey, detections)

        least = self.settings.guided.min_score if min_score is None else min_score
        counted = detections.boxes[detections.boxes.scores >= least]
        found = step.turn.back.tracks(Tracks(counted, keypoints=detections.keypoints))
        return _as_result(grey, found, step.turn.back.horizon(detections.horizon))

    def designate(self, box: Array) -> None:
        """Follow this box of the last frame; if there was none, of the next."""
        self._designation.choose(box)

    def designate_at(self, point: Array) -> None:
        """Follow the track at this point, or else a box of `follower.click_px` around it."""
        self._designation.choose_at(point)

    def release(self) -> None:
        self._designation.release()

    def teach(self, what: int | Array, is_target: bool) -> str:
        """Say whether this is a target: a track's id, a point on one, or a box of the last frame.

        It counts from the next frame on, and is saved in `guided.lessons`.
        """
        if np.size(what) == 2:
            what = self._turn.points(np.asarray(what, float))
        elif np.size(what) != 1:
            what = self._turn.boxes(Boxes.of(what)).xywh[0]
        tracker = self._teachable()
        followed = [t for t in tracker.tracks if t.identity == self._designation.identity]
        message = tracker.teach(what, is_target)
        if any(track.is_dismissed for track in followed):
            self.release()
        return message

    def undo_lesson(self) -> str:
        return self._teachable().undo_lesson()

    def reset(self) -> None:
        """Forget every target. Ids are never used again."""
        self._method.detector.reset()
        self._method.tracker.reset()
        self._designation.reset()
        self._tone = ToneMapper()
        self._repeats = Repeats()
        self._own_ship = OwnShip()
        self._motion = CameraMotion()
        self._horizon = None

    def reconfigure(self, settings: Settings) -> None:
        """Take new settings. If they are refused, the old ones stay."""
        mask = Mask(settings)
        Designation.check(settings)
        same_models = settings.guided == self.settings.guided
        finder = vessel_finder(settings, self._method.overview if same_models else None)
        if settings.method != self.settings.method or not self._method.retune(settings):
            self._method = new_method(settings, self._ids, *self._stand_ins)
        self.settings = self._designation.settings = settings
        self._designation.find_vessels = finder
        self._mask = mask

    def _teachable(self) -> MultiTargetTracker:
        if not isinstance(tracker := self._method.tracker, MultiTargetTracker):
            raise InputError("only the tracker of `method: guided` can be taught")
        return tracker

    def _result(self, step: Step, tracks: Tracks, health: Health, elapsed_s: float) -> Result:
        back = step.turn.back
        motion = back.motion(step.motion)
        tracks = self._designation.follow(step.own_grey, back.tracks(tracks), elapsed_s, motion)
        result = _as_result(step.own_grey, tracks, back.horizon(self._horizon))
        return replace(result, designated=self._designation.identity, motion=motion, health=health)


def _as_result(grey: Array, tracks: Tracks, horizon: Horizon | None) -> Result:
    measured, coasting = tracks.measured.rounded(), tracks.coasting.rounded()
    return Result(
        grey, measured, coasting, horizon, tracks.keypoints, tracks.matches, tracks.trails
    )
