"""The `simulator` node: a pan-tilt head and its camera, for trying `pointing` with no hardware."""

from typing import Any

import numpy as np
from sensor_msgs.msg import Image, JointState
from vision_msgs.msg import Detection2DArray

from seatrack_ros.core.stream_time import NANOSECONDS
from seatrack_ros.geometry.rig import load_rig
from seatrack_ros.nodes.base import BaseNode, messages, run_node
from seatrack_ros.settings import SimulatorSettings
from seatrack_ros.simulation.simulated_rig import SimulatedRig

_FRAME_PERIOD_S = 0.05


class Simulator(BaseNode[SimulatorSettings]):
    def __init__(self) -> None:
        super().__init__("simulator", lambda _: SimulatorSettings())
        rig = load_rig(self.settings.rig)
        self._head = SimulatedRig(rig, self.settings)
        self._start_ns = self.get_clock().now().nanoseconds
        self._images = self.create_publisher(Image, f"{self._head.camera}/image_raw", 3)
        self._truth = self.create_publisher(
            Detection2DArray, f"{self._head.camera}/ground_truth", 10
        )
        self._feedback = self.create_publisher(JointState, rig.vessel.head.topic, 10)
        self.create_subscription(JointState, "cmd", self._on_command, 1)
        self.create_timer(_FRAME_PERIOD_S, self._tick)

    def _on_command(self, message: Any) -> None:
        if len(message.position) == 2 and np.isfinite(message.position).all():
            elapsed_ns = self.get_clock().now().nanoseconds - self._start_ns
            self._head.command(elapsed_ns / NANOSECONDS, np.array(message.position))

    def _tick(self) -> None:
        now_ns = self.get_clock().now().nanoseconds
        head = self._head
        head.advance((now_ns - self._start_ns) / NANOSECONDS)
        header = messages.header(now_ns, f"{head.camera}_optical")
        self._feedback.publish(
            JointState(header=header, name=head.joints, position=head.angles.tolist())
        )
        shot = head.shoot()
        self._truth.publish(messages.detections(header, shot.targets, shot.ignored))
        self._images.publish(messages.image(header, shot.image))


def main() -> int:
    return run_node(Simulator)


if __name__ == "__main__":
    raise SystemExit(main())
