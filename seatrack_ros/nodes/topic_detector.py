"""Boxes from another node's topic, as a Detector."""

import math
from collections.abc import Callable
from typing import Any

from rclpy.node import Node
from rclpy.qos import qos_profile_sensor_data
from vision_msgs.msg import Detection2DArray

from seatrack_ros.core.stream_time import NANOSECONDS
from seatrack_ros.detection.occasional import LONGEST_CARRY_S
from seatrack_ros.detection.outside import OutsideDetector
from seatrack_ros.recordings.messages import read_detections, stamp_ns
from seatrack_ros.settings import Settings

_MOST_UNPAIRED = 30  # frames kept while the other node works out their boxes


class TopicDetector(OutsideDetector):
    def __init__(self, node: Node, settings: Settings) -> None:
        super().__init__()
        self._topic = topic = settings.input.boxes_topic
        self._waits = settings.input.wait_for_boxes
        self._is_alone = not settings.own.beside
        self._newest_ns = -math.inf
        # By stamp: what handles a frame that waits for its boxes, or None for boxes that wait.
        self._unpaired: dict[int, Callable[[], None] | None] = {}
        node.create_subscription(Detection2DArray, topic, self._on_boxes, qos_profile_sensor_data)

    def when_ready(self, frame_stamp_ns: int, handle: Callable[[], None]) -> None:
        """Call `handle` once that frame's boxes are here, which they may be already."""
        # Alone and silent, it must hold the frames back, or blindness would pass for an empty sea.
        is_silent = abs(frame_stamp_ns - self._newest_ns) > LONGEST_CARRY_S * NANOSECONDS
        if self._waits or (self._is_alone and is_silent):
            self._pair(frame_stamp_ns, handle)
        else:
            self._unpaired.clear()
            handle()

    def problem(self) -> str:
        """Why no frame is handled, if that is so."""
        waits = any(self._unpaired.values())
        return f"no boxes on {self._topic} share a stamp with a frame" if waits else ""

    def _on_boxes(self, message: Any) -> None:
        self.give(stamp := stamp_ns(message.header), read_detections(message)[0])
        self._newest_ns = stamp
        self._pair(stamp, None)

    def _pair(self, stamp: int, handle: Callable[[], None] | None) -> None:
        earlier = self._unpaired.pop(stamp, handle)
        if bool(earlier) != bool(handle) and (ready := earlier or handle):
            ready()
            return
        self._unpaired[stamp] = handle
        if len(self._unpaired) > _MOST_UNPAIRED:
            del self._unpaired[next(iter(self._unpaired))]
