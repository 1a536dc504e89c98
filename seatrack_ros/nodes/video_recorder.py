"""Recording image topics as one video."""

from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from rclpy.node import Node
from sensor_msgs.msg import Image

from seatrack_ros.core.boxes import Array
from seatrack_ros.core.errors import BadFrame
from seatrack_ros.core.stream_time import NANOSECONDS
from seatrack_ros.evaluation.scoring import frame_period_s
from seatrack_ros.imaging.decoding import decode_message
from seatrack_ros.outputs.sheet import HEIGHT_PX, WIDTH_PX
from seatrack_ros.recordings.messages import stamp_ns
from seatrack_ros.recordings.videos import video_writer

_LEAD_IN = 8  # frames held back until the stamps show the rate and every topic has its size
_FRAMES_QUEUED = 30  # about a second of video
_NO_PICTURE = np.zeros((HEIGHT_PX, WIDTH_PX, 3), np.uint8)  # The plan is the one that may be late.


class VideoRecorder:
    """The first topic sets the pace. The last is on the right, with the rest stacked."""

    def __init__(self, node: Node, topics: list[str], path: Path) -> None:
        self._path = path
        self._topics = topics
        self._files = ExitStack()
        self._latest: dict[str, Array] = {}
        self._held: list[tuple[int, dict[str, Array]]] = []
        self._write: Callable[[Array], None] | None = None
        self._period_s = 0.0
        self._written_ns = 0
        for topic in topics:
            node.create_subscription(Image, topic, partial(self._on_picture, topic), _FRAMES_QUEUED)

    def close(self) -> None:
        with self._files:
            self._flush()

    def _on_picture(self, topic: str, message: Any) -> None:
        if not stamp_ns(message.header):
            return  # a notice that no frames come, and no frame
        try:
            self._latest[topic] = decode_message(message)
        except BadFrame:
            return  # One picture less in the video must not cost the scores.
        if topic == self._topics[0]:
            self._held.append((stamp_ns(message.header), dict(self._latest)))
            if self._write or len(self._held) > _LEAD_IN:
                self._flush()

    def _flush(self) -> None:
        for stamp, pictures in self._held:
            if not self._write:
                self._period_s = frame_period_s([each for each, _ in self._held])
                writer = video_writer(self._path, 1 / self._period_s)
                self._write = self._files.enter_context(writer)
            panes = [pictures.get(t, self._latest.get(t, _NO_PICTURE)) for t in self._topics]
            frame = _laid_out(panes)
            for _ in range(self._frames_up_to(stamp)):
                self._write(frame)
        self._held.clear()

    def _frames_up_to(self, stamp: int) -> int:
        """A busy tracker draws only its newest picture, and the video must still keep time."""
        periods = round((stamp - (self._written_ns or stamp)) / NANOSECONDS / self._period_s)
        self._written_ns = stamp
        return periods if 1 < periods <= _FRAMES_QUEUED else 1


def _laid_out(panes: list[Array]) -> Array:
    *cameras, last = panes
    if not cameras:
        return last
    cameras = [_at_height(pane, len(last) // len(cameras)) for pane in cameras]
    width = max(pane.shape[1] for pane in cameras)
    frame = np.zeros((len(last), width + last.shape[1], 3), np.uint8)
    for row, pane in enumerate(cameras):
        left = (width - pane.shape[1]) // 2
        frame[row * len(pane) : (row + 1) * len(pane), left : left + pane.shape[1]] = pane
    frame[:, width:] = last
    return frame


def _at_height(picture: Array, height: int) -> Array:
    width = picture.shape[1] * height // len(picture)
    return cv2.resize(picture, (width, height), interpolation=cv2.INTER_AREA)
