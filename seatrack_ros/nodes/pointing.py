"""The `pointing` node: turns a pan-tilt head after a contact."""

from typing import Any

import numpy as np
from geometry_msgs.msg import PointStamped
from rclpy.parameter import Parameter
from sensor_msgs.msg import JointState
from std_msgs.msg import Float64MultiArray, Int64
from std_srvs.srv import SetBool
from vision_msgs.msg import Detection3DArray

from seatrack_ros.control.pointing import Bearing, Pointer
from seatrack_ros.core.stream_time import NANOSECONDS
from seatrack_ros.geometry.rig import load_rig
from seatrack_ros.nodes.base import LATCHED, WALL_CLOCK, BaseNode, run_node
from seatrack_ros.nodes.contact_messages import PLAN_FRAME
from seatrack_ros.nodes.rig_feed import fed_state
from seatrack_ros.recordings.messages import numeric_id, stamp_s
from seatrack_ros.settings import PointingSettings

_COMMAND_PERIOD_S = 0.025  # as fast as serial heads take commands
_UNIT_LENGTHS = (0.5, 1.5)  # Anything else, such as zeros or NaN, is no line of sight.


class Pointing(BaseNode[PointingSettings]):
    def __init__(self) -> None:
        super().__init__("pointing", lambda _: PointingSettings())
        rig = load_rig(self.settings.rig)
        self._pointer = Pointer(fed_state(self, rig, {}), self.settings)
        self._frame = rig.vessel.frame
        kind = JointState if self.settings.command == "joint_state" else Float64MultiArray
        self._commands = self.create_publisher(kind, "cmd", 1)
        self.create_subscription(Detection3DArray, "bearings", self._on_bearings, 1)
        self.create_subscription(PointStamped, "/clicked_point", self._on_click, 1)
        self._choices = self.create_subscription(Int64, "chosen_contact", self._on_chosen, 1)
        self._followed = self.create_publisher(Int64, "followed_contact", LATCHED)
        self.create_service(SetBool, "~/enable", self._on_enable)
        self.create_timer(_COMMAND_PERIOD_S, self._steer, clock=WALL_CLOCK)
        self.create_timer(1.0, self._report, clock=WALL_CLOCK)

    def apply(self, settings: PointingSettings) -> None:
        self._pointer.settings = settings

    def _on_bearings(self, message: Any) -> None:
        bearings = {}
        for detection in message.detections:
            at = detection.bbox.center.position
            line = np.array([at.x, at.y, at.z])
            if _UNIT_LENGTHS[0] < np.linalg.norm(line) < _UNIT_LENGTHS[1] and detection.results:
                score = detection.results[0].hypothesis.score
                bearings[numeric_id(detection.id)] = Bearing(line, detection.bbox.size.y, score)
        before = self._pointer.followed
        self._pointer.see(stamp_s(message.header), bearings)
        if self._pointer.followed != before:
            self._followed.publish(Int64(data=self._pointer.followed or 0))

    def _on_chosen(self, message: Any) -> None:
        self.set_parameters([Parameter("target", value=message.data)])

    def _on_click(self, message: Any) -> None:
        if self.count_publishers(self._choices.topic_name):
            return  # Fusion knows where it drew each number, and will name the contact.
        if message.header.frame_id not in (PLAN_FRAME, self._frame):
            self.get_logger().warning(f"to pick a contact, set RViz's fixed frame to {PLAN_FRAME}")
        elif chosen := self._pointer.nearest_to(np.array([message.point.x, message.point.y, 0])):
            self.set_parameters([Parameter("target", value=chosen)])

    def _on_enable(self, request: Any, response: Any) -> Any:
        (result,) = self.set_parameters([Parameter("enabled", value=request.data)])
        response.success = result.successful
        return response

    def _steer(self) -> None:
        now = self.get_clock().now()
        if (angles := self._pointer.command(now.nanoseconds / NANOSECONDS)) is None:
            return
        if self.settings.command == "joint_state":
            speeds = [self._pointer.max_rate] * 2
            command = JointState(
                name=self._pointer.joints, position=angles.tolist(), velocity=speeds
            )
            command.header.stamp = now.to_msg()
        else:
            command = Float64MultiArray(data=angles.tolist())
        self._commands.publish(command)

    def _report(self) -> None:
        activity = self._pointer.activity
        self.diagnose(
            activity.value if activity.is_problem else "",
            {"activity": activity.value, "contact": self._pointer.followed},
        )


def main() -> int:
    return run_node(Pointing)


if __name__ == "__main__":
    raise SystemExit(main())
