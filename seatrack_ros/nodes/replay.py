"""What the player does with a bag, a video or a folder: it replays them as live cameras."""

import heapq
import itertools
import time
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from rclpy.duration import Duration
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import CameraInfo, Image
from std_msgs.msg import UInt64
from vision_msgs.msg import Detection2DArray

from seatrack_ros.core.boxes import Array
from seatrack_ros.core.errors import InputError
from seatrack_ros.core.stream_time import NANOSECONDS
from seatrack_ros.nodes.base import LATCHED, BaseNode, message_class, messages, stopping
from seatrack_ros.nodes.rig_feed import SENT_ONCE
from seatrack_ros.recordings.addresses import shown
from seatrack_ros.recordings.bags import Bag
from seatrack_ros.recordings.cameras import is_rectified
from seatrack_ros.recordings.message_types import typestore
from seatrack_ros.recordings.messages import stamp_ns
from seatrack_ros.recordings.recording import Frame
from seatrack_ros.recordings.rig_messages import TF_STATIC
from seatrack_ros.recordings.sources import open_source
from seatrack_ros.recordings.truth import find_truth
from seatrack_ros.settings import PlayerSettings

Event = tuple[int, Callable[[], None]]  # when it was recorded, and what sends it
_SETTLE_S = 1.0  # Listeners find each other at about the time that they find the player.
_FAREWELL_S = 3  # for the last messages to be acknowledged, unless a listener has died
_PACING_S = 0.002  # a small share of any frame period
_NOTHING = -1


class Stream:
    """One camera of the source, and its topics."""

    def __init__(self, node: BaseNode[PlayerSettings], source: str, band: str, topic: str) -> None:
        settings = node.settings
        prefix = f"{band}/" if band else ""
        self.band = band or node.get_namespace().rpartition("/")[2]
        self.recording = open_source(source, topic, self.band, settings.fps)
        self.truth = find_truth(self.recording, settings.labels)
        self.sent = 0
        self.awaited_ns = _NOTHING
        # Our topic is image_raw whatever the bag's was, so listeners cannot tell by its name.
        rectified = isinstance(self.recording, Bag) and is_rectified(self.recording.topic)
        self._copy_info = (
            messages.rectified_camera_info if rectified else messages.copied_camera_info
        )
        self.images = node.create_publisher(Image, f"{prefix}image_raw", 10)
        self._infos = node.create_publisher(CameraInfo, f"{prefix}camera_info", 10)
        self._labels = node.create_publisher(Detection2DArray, f"{prefix}ground_truth", 100)
        self.ends = node.create_publisher(UInt64, f"{prefix}frames_played", LATCHED)
        self.answers = node.resolve_topic_name(f"{prefix}detections")
        if settings.lock_step:
            node.create_subscription(Detection2DArray, self.answers, self._on_answer, 10)

    def send(self, frame: Frame, image: Array) -> None:
        frame_id = (
            frame.message.header.frame_id if frame.message else f"{self.band or 'camera'}_optical"
        )
        header = messages.header(frame.stamp_ns, frame_id)
        if frame.camera_info:
            self._infos.publish(self._copy_info(header, frame.camera_info))
        if self.truth and self.truth.covers(frame.number):
            boxes = self.truth.at(frame.number), self.truth.ignored_at(frame.number)
            self._labels.publish(messages.detections(header, *boxes))
        self.sent += 1
        self.awaited_ns = frame.stamp_ns
        self.images.publish(messages.image(header, image))

    def end(self) -> None:
        self.ends.publish(UInt64(data=self.sent))
        for publisher in (self.images, self._labels, self.ends):
            publisher.wait_for_all_acked(Duration(seconds=_FAREWELL_S))

    def _on_answer(self, message: Any) -> None:
        if stamp_ns(message.header) == self.awaited_ns:
            self.awaited_ns = _NOTHING


class Replay:
    def __init__(self, node: BaseNode[PlayerSettings], source: str) -> None:
        self._node = node
        bands, topics = (
            [part.strip() for part in text.split(",")]
            for text in (node.settings.bands, node.settings.topics)
        )
        if len(topics) > len(bands):
            raise InputError(f"`topics` names {len(topics)} topics for {len(bands)} band(s)")
        self._streams = [
            Stream(node, source, *pair)
            for pair in itertools.zip_longest(bands, topics, fillvalue="")
        ]
        cameras = {(s.recording.path, getattr(s.recording, "topic", "")) for s in self._streams}
        if len(cameras) < len(bands):
            raise InputError(f"{shown(source)} has one camera; set `bands` to ir or to vis")
        bag = self._streams[0].recording
        self._motion_types = (
            {t: bag.types[t] for t in bag.motion_topics} if isinstance(bag, Bag) else {}
        )
        self._motion = {
            topic: node.create_publisher(
                message_class(kind), topic, SENT_ONCE if topic.endswith(TF_STATIC) else 100
            )
            for topic, kind in self._motion_types.items()
        }
        self._time = node.create_publisher(Clock, "/clock", 10) if node.settings.clock else None

    def run(self) -> None:
        for stream in self._streams:
            self._await_listeners(stream)
        self._sleep_until(time.monotonic() + _SETTLE_S)
        self._play()
        while self._node.settings.loop and not stopping.is_set():
            self._play()
        for stream in self._streams:
            self._await_answer(stream)

    def close(self) -> None:
        for stream in self._streams:
            stream.end()
            self._node.get_logger().info(
                f"played {stream.sent} frames on {stream.images.topic_name}"
            )

    def _play(self) -> None:
        due = time.monotonic()
        last_ns = None
        events = heapq.merge(
            self._motion_events(),
            *map(self._frame_events, self._streams),
            key=lambda event: event[0],
        )
        for time_ns, send in events:
            due += max(time_ns - (last_ns or time_ns), 0) / NANOSECONDS / self._node.settings.rate
            last_ns = time_ns
            self._sleep_until(0 if self._node.settings.lock_step else due)
            if stopping.is_set():
                return
            send()
        if not self._node.settings.lock_step:
            self._sleep_until(due + 1 / self._streams[0].recording.fps / self._node.settings.rate)

    def _frame_events(self, stream: Stream) -> Iterator[Event]:
        for frame, image in stream.recording.images("playing"):
            yield (
                frame.recorded_ns or frame.stamp_ns,
                partial(self._send_frame, stream, frame, image),
            )

    def _send_frame(self, stream: Stream, frame: Frame, image: Array) -> None:
        self._await_answer(stream)
        if self._time and stream is self._streams[0]:
            self._time.publish(Clock(clock=messages.header(frame.stamp_ns, "").stamp))
        stream.send(frame, image)

    def _motion_events(self) -> Iterator[Event]:
        bag = self._streams[0].recording
        for time_ns, topic, stored in bag.motion_messages() if isinstance(bag, Bag) else ():
            data = bytes(typestore().serialize_cdr(stored, self._motion_types[topic]))
            yield time_ns, partial(self._motion[topic].publish, data)

    def _sleep_until(self, moment: float) -> None:
        self._node.spin_once()
        self._node.spin_until(lambda: time.monotonic() >= moment, step_s=_PACING_S)

    def _await_listeners(self, stream: Stream) -> None:
        settings = self._node.settings
        images = stream.images
        if settings.wait:
            self._await(images.get_subscription_count, f"a subscriber to {images.topic_name}")
        if settings.lock_step:
            self._await(lambda: self._node.count_publishers(stream.answers), stream.answers)
        self._await(
            lambda: stream.ends.get_subscription_count() >= settings.evaluators, "the evaluators"
        )

    def _await_answer(self, stream: Stream) -> None:
        if self._node.settings.lock_step:
            self._await(
                lambda: stream.awaited_ns == _NOTHING, f"{stream.answers} of frame {stream.sent}"
            )

    def _await(self, done: Callable[[], Any], what: str) -> None:
        patience_s = self._node.settings.patience_s
        deadline = time.monotonic() + patience_s
        self._node.spin_until(lambda: done() or time.monotonic() > deadline)
        if not (done() or stopping.is_set()):
            raise InputError(f"gave up after {patience_s:g} s of waiting for {what}")
