"""One camera of a ROS 1 or ROS 2 bag as a recording."""

from collections import OrderedDict
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from seatrack_ros.core.errors import InputError
from seatrack_ros.core.stream_time import NANOSECONDS
from seatrack_ros.imaging.decoding import Picture, decode_message
from seatrack_ros.recordings.camera_messages import CAMERA_TYPES, CameraMessages
from seatrack_ros.recordings.cameras import DEPTH_TRANSPORT, band_names, base_topic, transports_of
from seatrack_ros.recordings.message_types import SERIALISATIONS, deserialiser, typestore
from seatrack_ros.recordings.messages import (
    CAMERA_INFO,
    DETECTIONS,
    MOTION_TYPES,
    OUR_PICTURES,
    Messages,
    stamp_ns,
)
from seatrack_ros.recordings.recording import Frame, Recording, log
from seatrack_ros.recordings.storage.part import Channel, Stored
from seatrack_ros.recordings.storage.parts import Parts

_SHORTEST_TIMED_S = 0.01  # A shorter bag was written by a program, and says nothing of the rate.
_KEPT_INFOS = 64  # CameraInfo may run ahead of its image by an encoder's delay.


class Bag(Recording):
    def __init__(self, path: Path, topic: str, band: str, default_fps: float) -> None:
        self.path = path
        self._parts = Parts(path)
        self._unreadable: set[str] = set()  # topics that have been warned of
        self.types = {
            channel.topic: channel.message_type
            for channel, _ in reversed(self._parts.counts.most_common())
            if channel.serialisation in SERIALISATIONS
        }
        images = sorted(name for name, kind in self.types.items() if kind in CAMERA_TYPES)
        self.cameras = _cameras(images)
        self.topic = self._choose(images, topic, band)
        self.count = sum(self._parts.counts[channel] for channel in self._channels(self.topic))
        seconds = self._parts.duration_ns / NANOSECONDS
        timed = self.count > 1 and seconds > _SHORTEST_TIMED_S
        self.fps = (self.count - 1) / seconds if timed else default_fps

    def sibling(self, name: str, message_type: str) -> str | None:
        """The topic of that name in the camera's namespace, if the bag has it."""
        base = base_topic(self.topic)
        namespace, slash, _ = base.rpartition("/")
        topics = (f"{base}/{name}", namespace + slash + name)
        return next((topic for topic in topics if self.types.get(topic) == message_type), None)

    def frames(self) -> Iterator[Frame]:
        for number, (time_ns, message, info) in enumerate(self._with_calibration(), 1):
            load = partial(decode_message, message)
            yield Frame(number, stamp_ns(message.header), load, time_ns, message, info)

    @property
    def motion_topics(self) -> list[str]:
        topics = [topic for topic, kind in self.types.items() if kind in MOTION_TYPES]
        return [topic for topic in topics if not topic.endswith("/contact_odometry")]  # our own

    def motion_messages(self) -> Iterator[tuple[int, str, Any]]:
        return (
            (time, topic, message) for topic, time, message in self.messages(*self.motion_topics)
        )

    def messages(self, *topics: str | None) -> Iterator[tuple[str, int, Any]]:
        """Topic, time of recording and message, in order.

        The camera's come one for each frame, as `decode_message` takes them.
        """
        builder = Messages(typestore().types.__getitem__, np.asarray)
        camera = CameraMessages(builder)
        camera_ns = 0
        for stored in self._parts.messages(self._channels(*topics)):
            message = self._deserialised(stored)
            if stored.channel is None:
                pictures = camera.drain()
            elif stored.channel.topic != self.topic:
                if message is not None:
                    yield stored.channel.topic, stored.time_ns, message
                continue
            elif message is None:
                camera_ns = stored.time_ns
                cause = f"the message is not a valid {stored.channel.message_type}"
                pictures = [*camera.drain(), Picture.missing(builder.header(camera_ns, ""), cause)]
            else:
                camera_ns = stored.time_ns
                pictures = camera.feed(message)
            yield from ((self.topic, camera_ns, picture) for picture in pictures)
        yield from ((self.topic, camera_ns, picture) for picture in camera.drain())

    def _channels(self, *topics: str | None) -> list[Channel]:
        return [
            channel
            for channel in self._parts.counts
            if channel.topic in topics and channel.message_type == self.types.get(channel.topic)
        ]

    def _deserialised(self, stored: Stored) -> Any:
        """None if it cannot be read."""
        if (channel := stored.channel) is None:
            return None
        try:
            return deserialiser(channel)(stored.data)
        except Exception as error:  # The generated code raises whatever it runs into.
            complaint = f"{self.path}: a message on {channel.topic} is no {channel.message_type}"
            if channel.message_type == DETECTIONS and stored.data:
                raise InputError(f"{complaint} of a known layout") from error
        if channel.topic not in {self.topic, *self._unreadable}:
            self._unreadable.add(channel.topic)
            log.warning("%s; such messages are left out", complaint)
        return None

    def _with_calibration(self) -> Iterator[tuple[int, Any, Any]]:
        """Each image with the CameraInfo of its stamp, or else the last before it, or the first.

        A driver sends the image first, so each is held until the next one.
        """
        info_topic = self.sibling("camera_info", CAMERA_INFO)
        latest = next((info for *_, info in self.messages(info_topic)), None)
        by_stamp: OrderedDict[int, Any] = OrderedDict()
        held: list[tuple[int, Any, Any]] = []

        def release() -> Iterator[tuple[int, Any, Any]]:
            while held:
                time_ns, image, earlier = held.pop()
                yield time_ns, image, by_stamp.pop(stamp_ns(image.header), earlier)

        for topic, time_ns, message in self.messages(self.topic, info_topic):
            if topic == self.topic:
                yield from release()
                held.append((time_ns, message, latest))
                continue
            latest = message
            by_stamp.setdefault(stamp_ns(message.header), message)
            if len(by_stamp) > _KEPT_INFOS:
                by_stamp.popitem(last=False)
        yield from release()

    def _choose(self, images: list[str], topic: str, band: str) -> str:
        if topic:
            by_name = {name.strip("/"): name for name in images}
            wanted = topic.strip("/")
            names = transports_of(wanted) if wanted == base_topic(wanted) else [wanted]
            choices = [by_name[name] for name in names if name in by_name][:1]
        else:
            of_band = (
                [camera for camera in self.cameras if name in camera.split("/")]
                for name in band_names(band)
            )
            choices = next(filter(None, of_band), self.cameras)
        if len(choices) == 1:
            return choices[0]
        if not images:
            foreign = {channel.serialisation for channel in self._parts.counts} - {*SERIALISATIONS}
            hint = f"; its topics in {', '.join(sorted(foreign))} are not read" if foreign else ""
            raise InputError(f"{self.path} has no image topic{hint}")
        problem = f"has no image topic {topic}" if topic else "has several image topics"
        raise InputError(f"{self.path} {problem}; name one of: {', '.join(images)}")


def _cameras(images: list[str]) -> list[str]:
    """The best topic of each camera. A depth map counts only where there is nothing else."""
    best = {next(name for name in transports_of(topic) if name in images) for topic in images}
    cameras = sorted(name for name in best if not base_topic(name).endswith(OUR_PICTURES))
    return [name for name in cameras if not name.endswith(DEPTH_TRANSPORT)] or cameras
