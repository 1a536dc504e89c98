"""Keeping a contact in the middle of a pan-tilt camera's picture."""

from collections import deque
from dataclasses import dataclass
from typing import Any

import numpy as np

from seatrack_ros.core.boxes import Array
from seatrack_ros.geometry.kinematics import pose
from seatrack_ros.geometry.sea import angles_of, wrapped
from seatrack_ros.geometry.state import RigState
from seatrack_ros.settings import PointingSettings

_RATE_WINDOW_S = 0.4


@dataclass(frozen=True)
class Bearing:
    line_of_sight: Array  # in the vessel's frame
    width: float
    confidence: float  # 0 while no camera sees it


class Pointer:
    def __init__(self, state: RigState, settings: PointingSettings) -> None:
        head = state.rig.vessel.head
        self.state, self.settings = state, settings
        self.joints = [head.pan_joint, head.tilt_joint]
        self.max_rate = float(np.radians(head.max_rate_deg_s))
        self.followed: int | None = None
        self.activity = "disabled"
        self._limits = np.radians(
            [[head.pan_min_deg, head.tilt_min_deg], [head.pan_max_deg, head.tilt_max_deg]]
        )
        self._chain = state.rig.chains[state.rig.head_camera]
        self._bearings: dict[int, Bearing] = {}
        self._aims: deque[tuple[float, Array]] = deque(maxlen=60)
        self._command: tuple[float, Array] | None = None

    def see(self, time_s: float, bearings: dict[int, Bearing]) -> None:
        self._bearings = bearings
        if (feedback := self._feedback(time_s)) is None:
            return
        chosen = self.settings.target or self._by_rule(feedback)
        if chosen != self.followed or (self._aims and time_s < self._aims[-1][0]):
            self._aims.clear()
        self.followed = chosen
        if chosen in bearings and bearings[chosen].confidence > 0:
            self._aims.append((time_s, self._aim(bearings[chosen].line_of_sight, feedback)))

    def nearest_to(self, point: Array) -> int | None:
        """The contact whose bearing is nearest to that of a point in the plan."""

        def off(identity: int) -> float:
            return abs(
                wrapped(angles_of(self._bearings[identity].line_of_sight) - angles_of(point))[0]
            )

        return min(self._bearings, key=off, default=None)

    def command(self, now_s: float) -> Array | None:
        """Pan and tilt to send now, or None to send nothing."""
        settings, feedback = self.settings, self._feedback(now_s)
        recent = [(t, aim) for t, aim in self._aims if self._aims[-1][0] - t <= _RATE_WINDOW_S]
        last, self._command = self._command, None
        if not settings.enabled or feedback is None:
            self.activity = "no fresh feedback from the head" if settings.enabled else "disabled"
            return None
        if (
            not recent
            or abs(now_s - recent[-1][0]) > settings.stale_s
            or settings.target not in (0, self.followed)
        ):
            self.activity = "holding: no target"
            return None
        times, aims = np.array([t - now_s for t, _ in recent]), np.array([aim for _, aim in recent])
        wanted = aims[-1]
        if np.ptp(times) > _RATE_WINDOW_S / 4:  # Lead the target by its age and the head's lag.
            rate, at_present = np.polyfit(times, aims, 1)
            wanted = at_present + np.clip(rate, -self.max_rate, self.max_rate) * settings.lag_s
        then_s, before = last or (now_s, feedback)
        step, lead = (
            self.max_rate * np.clip(now_s - then_s, 0, 0.2),
            self.max_rate * (settings.lag_s + 0.3),
        )
        wanted = np.clip(np.clip(wanted, *self._limits), feedback - lead, feedback + lead)
        command = np.clip(np.clip(wanted, before - step, before + step), *self._limits)
        self._command, self.activity = (now_s, command), "following"
        return command

    def _feedback(self, time_s: float) -> Array | None:
        histories = [self.state.joints[name] for name in self.joints]
        if not all(
            h.times and abs(time_s - h.times[-1]) <= self.settings.stale_s for h in histories
        ):
            return None
        return np.concatenate([history.values[-1] for history in histories])

    def _sight(self, angles: Array) -> Array:
        return pose(self._chain, dict(zip(self.joints, angles, strict=True)))[1][:, 2]

    def _by_rule(self, feedback: Array) -> int | None:
        if self.settings.rule == "none":
            return None
        if self.followed in self._bearings:
            return self.followed
        sight = self._sight(feedback)
        merits: dict[int, Any] = {
            identity: {
                "central": b.line_of_sight @ sight,
                "widest": b.width,
                "surest": b.confidence,
            }[self.settings.rule]
            for identity, b in self._bearings.items()
            if b.confidence > 0
        }
        return max(merits, key=merits.__getitem__, default=None)

    def _aim(self, line_of_sight: Array, start: Array) -> Array:
        """The joint angles that look along the line, by Newton's method, so any mounting works."""
        angles, nudge = start.copy(), 1e-4
        for _ in range(12):
            looking = angles_of(self._sight(angles))
            error = wrapped(angles_of(line_of_sight) - looking)
            if np.abs(error).max() < 1e-5:
                break
            slopes = [
                wrapped(angles_of(self._sight(angles + d)) - looking) for d in np.eye(2) * nudge
            ]
            angles += np.clip(
                np.linalg.lstsq(np.transpose(slopes) / nudge, error, rcond=1e-3)[0], -1, 1
            )
        return angles
