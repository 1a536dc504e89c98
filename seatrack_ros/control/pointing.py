"""Keeping a contact in the middle of a pan-tilt camera's picture.

Whatever came before, each command is inside the limits, and within reach of the latest feedback.
"""

import math
from collections import deque
from dataclasses import dataclass
from enum import Enum

import numpy as np

from seatrack_ros.control.travel import Travel
from seatrack_ros.core.boxes import Array
from seatrack_ros.geometry.history import is_jump
from seatrack_ros.geometry.kinematics import pose
from seatrack_ros.geometry.sea import angles_of, wrapped
from seatrack_ros.geometry.state import RigState
from seatrack_ros.settings import PointingSettings

FEEDBACK_DELAY_S = 0.3  # A command may lead the feedback by this much travel, besides the lag.

_RATE_WINDOW_S = 0.4  # of aims, through which the target's rate is fitted
_LEAST_RATE_SPAN_S = 0.1  # Over less, jitter swamps the rate.
_KEPT_AIMS = 60  # that window, at the rate of several cameras
_LONGEST_STEP_S = 0.2  # A late timer must not make one large step.
_SETTLING_S = 0.5  # after a jump in the feedback
_ON_TARGET = np.radians(1.5)  # A limit that stops the head this near the target is no fault.
_NEWTON_STEPS = 12
_NEWTON_NUDGE = 1e-4  # radians, as are the next two
_NEWTON_TOLERANCE = 1e-5
_NEWTON_LONGEST_STEP = 1.0
_NEWTON_SINGULAR = 1e-3  # At the zenith, pan moves nothing.


class Activity(Enum):
    DISABLED = "disabled"
    FOLLOWING = "following"
    NO_TARGET = "holding: no target"
    LONG_WAY = "turning the long way round"
    LOST_ON_THE_WAY = "holding: the contact was lost on the long way round"
    OUT_OF_REACH = "cannot reach the contact: it is beyond the head's limits"
    NO_FEEDBACK = "no fresh feedback from the head"
    FEEDBACK_JUMPS = "holding: the head's feedback jumps; has it two publishers?"
    OUTSIDE_LIMITS = "holding: the head's feedback is outside its limits"

    @property
    def is_problem(self) -> bool:
        return self not in (
            Activity.DISABLED,
            Activity.FOLLOWING,
            Activity.NO_TARGET,
            Activity.LONG_WAY,
        )


@dataclass(frozen=True)
class Bearing:
    line_of_sight: Array  # in the vessel's frame
    width: float
    confidence: float  # 0 while no camera sees it


@dataclass(frozen=True)
class _Angles:
    time_s: float
    angles: Array  # pan and tilt


class Pointer:
    def __init__(self, state: RigState, settings: PointingSettings) -> None:
        head = state.rig.vessel.head
        self.state = state
        self.settings = settings
        self.joints = [head.pan_joint, head.tilt_joint]
        self.max_rate = float(np.radians(head.max_rate_deg_s))
        self.followed: int | None = None
        self.activity = Activity.DISABLED
        self._travels = [
            Travel.between(head.pan_min_deg, head.pan_max_deg),
            Travel.between(head.tilt_min_deg, head.tilt_max_deg),
        ]
        self._chain = state.rig.chains[state.rig.head_camera]
        self._bearings: dict[int, Bearing] = {}
        self._aims: deque[_Angles] = deque(maxlen=_KEPT_AIMS)
        self._command: _Angles | None = None
        self._last_feedback: _Angles | None = None
        self._jumped_s = -math.inf

    def see(self, time_s: float, bearings: dict[int, Bearing]) -> None:
        self._bearings = bearings
        if (feedback := self._feedback(time_s)) is None:
            return
        chosen = self.settings.target or self._by_rule(feedback.angles)
        if chosen != self.followed or (self._aims and time_s < self._aims[-1].time_s):
            self._aims.clear()
        self.followed = chosen
        if chosen in bearings and bearings[chosen].confidence > 0:
            aim = self._aim(bearings[chosen].line_of_sight, feedback.angles)
            self._aims.append(_Angles(time_s, aim))

    def nearest_to(self, point: Array) -> int | None:
        """The contact whose bearing is nearest to that of a point in the plan."""

        def off(identity: int) -> float:
            sight = self._bearings[identity].line_of_sight
            return abs(wrapped(angles_of(sight) - angles_of(point))[0])

        return min(self._bearings, key=off, default=None)

    def command(self, now_s: float) -> Array | None:
        """Pan and tilt to send now, or None to send nothing."""
        feedback = self._feedback(now_s)
        self._watch_for_jumps(feedback, now_s)
        last = self._command
        self._command = None
        reason = self._reason_to_hold(feedback, now_s)
        if reason or feedback is None:
            self.activity = reason or Activity.NO_FEEDBACK
            return None
        position = feedback.angles
        aim = self._aim_ahead(now_s)
        wanted = np.array(list(map(Travel.way_to, self._travels, aim, position)))
        self.activity = self._progress(wanted, position)
        start = self._start(last, position, now_s)
        step = self.max_rate * np.clip(now_s - start.time_s, 0, _LONGEST_STEP_S)
        command = np.clip(self._clamped(wanted), start.angles - step, start.angles + step)
        command = self._clamped(np.clip(command, position - self._reach, position + self._reach))
        self._command = _Angles(now_s, command)
        return command

    @property
    def _reach(self) -> float:
        return self.max_rate * (self.settings.lag_s + FEEDBACK_DELAY_S)

    def _clamped(self, angles: Array) -> Array:
        return np.array(list(map(Travel.clamped, self._travels, angles)))

    def _start(self, last: _Angles | None, position: Array, now_s: float) -> _Angles:
        """Where the next step starts: at the last command, if the head is anywhere near it."""
        if last and np.abs(last.angles - position).max() < np.pi + self._reach:
            return last
        return _Angles(now_s, position)

    def _reason_to_hold(self, feedback: _Angles | None, now_s: float) -> Activity | None:
        settings = self.settings
        if not settings.enabled:
            return Activity.DISABLED
        if feedback is None:
            return Activity.NO_FEEDBACK
        if abs(now_s - self._jumped_s) < _SETTLING_S:
            return Activity.FEEDBACK_JUMPS
        if np.abs(self._clamped(feedback.angles) - feedback.angles).max() > self._reach:
            return Activity.OUTSIDE_LIMITS
        is_fresh = self._aims and abs(now_s - self._aims[-1].time_s) <= settings.stale_s
        if is_fresh and settings.target in (0, self.followed):
            return None
        was_turning = self.activity in (Activity.LONG_WAY, Activity.LOST_ON_THE_WAY)
        return Activity.LOST_ON_THE_WAY if was_turning else Activity.NO_TARGET

    def _progress(self, wanted: Array, position: Array) -> Activity:
        if np.abs(self._clamped(wanted) - wanted).max() > _ON_TARGET:
            return Activity.OUT_OF_REACH
        return Activity.LONG_WAY if np.abs(wanted - position).max() > np.pi else Activity.FOLLOWING

    def _feedback(self, time_s: float) -> _Angles | None:
        readings = [self.state.latest_joints.get(name) for name in self.joints]
        fresh = [r for r in readings if r and abs(time_s - r.time_s) <= self.settings.stale_s]
        if len(fresh) < len(readings):
            return None
        angles = [travel.placed(r.angle) for travel, r in zip(self._travels, fresh, strict=True)]
        return _Angles(max(reading.time_s for reading in fresh), np.array(angles))

    def _watch_for_jumps(self, feedback: _Angles | None, now_s: float) -> None:
        """A false reading would put the next command far from where the head truly is."""
        last = self._last_feedback
        self._last_feedback = feedback
        if last is None or feedback is None:
            return
        for travel, turn in zip(self._travels, feedback.angles - last.angles, strict=True):
            may_wrap = travel.overlaps_itself  # as a head that turns without end does
            if is_jump(float(wrapped(turn)) if may_wrap else turn, feedback.time_s - last.time_s):
                self._jumped_s = now_s

    def _aim_ahead(self, now_s: float) -> Array:
        """Lead the target by the age of its bearing and the head's lag."""
        newest = self._aims[-1]
        recent = [aim for aim in self._aims if newest.time_s - aim.time_s <= _RATE_WINDOW_S]
        times = np.array([aim.time_s - now_s for aim in recent])
        if np.ptp(times) <= _LEAST_RATE_SPAN_S:
            return newest.angles
        aims = np.unwrap([aim.angles for aim in recent], axis=0)
        rate, at_present = np.polyfit(times, aims, 1)
        return at_present + np.clip(rate, -self.max_rate, self.max_rate) * self.settings.lag_s

    def _sight(self, angles: Array) -> Array:
        return pose(self._chain, dict(zip(self.joints, angles, strict=True)))[1][:, 2]

    def _by_rule(self, position: Array) -> int | None:
        if self.settings.rule == "none":
            return None
        if self.followed in self._bearings:
            return self.followed
        sight = self._sight(position)

        def merit(identity: int) -> float:
            bearing = self._bearings[identity]
            central = float(bearing.line_of_sight @ sight)
            merits = {"central": central, "widest": bearing.width, "surest": bearing.confidence}
            return merits[self.settings.rule]

        seen = [identity for identity, bearing in self._bearings.items() if bearing.confidence > 0]
        return max(seen, key=merit, default=None)

    def _aim(self, line_of_sight: Array, start: Array) -> Array:
        """The joint angles that look along the line, by Newton's method, so any mounting works."""
        angles = start.copy()
        for _ in range(_NEWTON_STEPS):
            looking = angles_of(self._sight(angles))
            error = wrapped(angles_of(line_of_sight) - looking)
            if np.abs(error).max() < _NEWTON_TOLERANCE:
                break
            nudged = [angles_of(self._sight(angles + d)) for d in np.eye(2) * _NEWTON_NUDGE]
            slopes = wrapped(np.array(nudged) - looking).T / _NEWTON_NUDGE
            step = np.linalg.lstsq(slopes, error, rcond=_NEWTON_SINGULAR)[0]
            angles += np.clip(step, -_NEWTON_LONGEST_STEP, _NEWTON_LONGEST_STEP)
        return angles
