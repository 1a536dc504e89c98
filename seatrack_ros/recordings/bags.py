"""One image topic of a ROS 1 or ROS 2 bag as a recording."""

import shutil
import tempfile
import weakref
from collections.abc import Iterator
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Any

from rosbags.highlevel import AnyReader

from seatrack_ros.core.errors import InputError
from seatrack_ros.core.stream_time import NANOSECONDS
from seatrack_ros.imaging.decoding import decode_message
from seatrack_ros.recordings.message_types import typestore
from seatrack_ros.recordings.messages import (
    CAMERA_INFO,
    COMPRESSED_IMAGE,
    IMAGE,
    IMU,
    JOINT_STATE,
    OUR_PICTURES,
    stamp_ns,
)
from seatrack_ros.recordings.recording import Frame, Recording, log
from seatrack_ros.recordings.salvage import salvage


class Bag(Recording):
    def __init__(self, path: Path, topic: str, band: str, default_fps: float) -> None:
        self.path, self._files = path, [path]
        with self._open_or_salvage() as reader:
            self.types = {c.topic: c.msgtype for c in reader.connections if c.msgcount}
            images = [
                name for name, kind in self.types.items() if kind in (IMAGE, COMPRESSED_IMAGE)
            ]
            copies = {f"{name}/compressed" for name in images}
            self.cameras = [n for n in images if n not in copies and not n.endswith(OUR_PICTURES)]
            self.topic = self._choose(images, topic, band)
            self.count = reader.topics[self.topic].msgcount
            seconds = reader.duration / NANOSECONDS
        self.fps = (self.count - 1) / seconds if self.count > 1 and seconds > 0.01 else default_fps

    def sibling(self, name: str, message_type: str) -> str | None:
        """The topic of that name in the camera's namespace, if the bag has it."""
        namespace, slash, _ = self.topic.removesuffix("/compressed").rpartition("/")
        topic = namespace + slash + name
        return topic if self.types.get(topic) == message_type else None

    def frames(self) -> Iterator[Frame]:
        number, info = 0, None
        for topic, time, message in self.messages(
            self.topic, self.sibling("camera_info", CAMERA_INFO)
        ):
            if topic != self.topic:
                info = message
                continue
            number += 1
            load = partial(decode_message, message)
            yield Frame(number, stamp_ns(message.header), load, time, message, info)

    @property
    def motion_topics(self) -> list[str]:
        return [topic for topic, kind in self.types.items() if kind in (IMU, JOINT_STATE)]

    def motion_messages(self) -> Iterator[tuple[int, str, Any]]:
        return (
            (time, topic, message) for topic, time, message in self.messages(*self.motion_topics)
        )

    def messages(self, *topics: str | None) -> Iterator[tuple[str, int, Any]]:
        """Topic, time of recording and message, in order, up to any damage."""
        with self._reader() as reader:
            chosen = [c for c in reader.connections if c.topic in topics]
            count = 0
            try:
                with closing(reader.messages(chosen)) as stored:
                    for connection, time, raw in stored if chosen else ():
                        yield connection.topic, time, reader.deserialize(raw, connection.msgtype)
                        count += 1
            except Exception as error:
                if not count:
                    raise InputError(f"cannot read the bag {self.path}: {error}") from error
                log.warning("%s is damaged after message %d: %s", self.path, count, error)

    def _reader(self) -> closing[AnyReader]:
        reader = AnyReader(self._files, default_typestore=typestore())
        reader.open()
        return closing(reader)

    def _open_or_salvage(self) -> closing[AnyReader]:
        try:
            return self._reader()
        except Exception as error:  # Each storage and codec raises its own kind.
            refusal = f"cannot open the bag {self.path}: {' '.join(str(error).split())}"
        scratch = tempfile.mkdtemp(prefix="seatrack-")
        weakref.finalize(self, shutil.rmtree, scratch, ignore_errors=True)
        self._files = salvage(self.path, Path(scratch))
        try:
            reader = self._reader()
        except Exception as error:
            raise InputError(refusal) from error
        log.warning(
            "%s was cut off or not closed; what came after its last whole message is lost",
            self.path,
        )
        return reader

    def _choose(self, images: list[str], topic: str, band: str) -> str:
        if topic:
            choices = [name for name in images if name.strip("/") == topic.strip("/")]
        else:
            choices = [n for n in self.cameras if band and band in n.split("/")] or self.cameras
        if len(choices) == 1:
            return choices[0]
        if not images:
            raise InputError(f"{self.path} has no image topic")
        problem = f"has no image topic {topic}" if topic else "has several image topics"
        raise InputError(f"{self.path} {problem}; name one of: {', '.join(images)}")
