"""A live camera as a recording that never ends."""

import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import av

from seatrack_ros.core.errors import InputError
from seatrack_ros.imaging.video_frames import FrameConverter
from seatrack_ros.recordings.addresses import Address
from seatrack_ros.recordings.live.backlog import Waiting
from seatrack_ros.recordings.live.connection import SILENCE_S
from seatrack_ros.recordings.live.receiver import Receiver
from seatrack_ros.recordings.recording import Frame, Recording, log

POLL_S = 0.05  # how soon a stop is noticed
_LEAST_STEP_NS = 1_000_000  # Frames that come in one burst still get stamps of their own.


class LiveCamera(Recording):
    """Frames are stamped by the system's clock, and numbered as they are handed out."""

    def __init__(self, address: Address, default_fps: float) -> None:
        """It starts to connect, and keeps at it until it is closed."""
        self.name = address.name
        self.path = Path(address.name.rpartition("://")[2])
        self.count = 0  # so far
        self.fps = default_fps
        self.receiver = Receiver(address)
        self._converter = FrameConverter()
        self._is_stopped = False
        self._is_smeared = False  # by a damaged packet, until the next key frame
        self._frame_at = time.monotonic()
        self._last_ns = 0

    @property
    def skipped(self) -> int:
        """Frames that came faster than they were taken."""
        return self.receiver.backlog.dropped

    def problem(self) -> str:
        """Why no frames come, if they do not."""
        if failure := self.receiver.failure:
            return f"{self.name}: {failure}"
        if time.monotonic() - self._frame_at > SILENCE_S:
            return f"{self.name}: waiting for a picture that decodes"
        return ""

    def await_connection(self) -> None:
        """Raises InputError if the first try fails."""
        while not (self.receiver.connections or self.receiver.is_file):
            if self.receiver.failure:
                self.close()
                raise InputError(self.problem())
            time.sleep(POLL_S)
        self.fps = self.receiver.fps or self.fps

    def next_frame(self, timeout_s: float) -> Frame | None:
        pictures: list[av.VideoFrame] = []
        for waiting in self.receiver.backlog.take(timeout_s):
            if (decoded := self._decoded(waiting)) and not waiting.is_stale:
                pictures = decoded
        if not pictures:
            return None
        self.count += 1
        self._frame_at = time.monotonic()
        self._last_ns = max(pictures[-1].pts or time.monotonic_ns(), self._last_ns + _LEAST_STEP_NS)
        stamp_ns = self._last_ns + time.time_ns() - time.monotonic_ns()
        return Frame(self.count, stamp_ns, partial(self._converter.image, pictures[-1]))

    def frames(self) -> Iterator[Frame]:
        """Until `stop`. Each time without a picture is logged, as its frames have no numbers."""
        told = ""
        connections = max(self.receiver.connections, 1)
        try:
            while not self._is_stopped:
                last_at = self._frame_at
                if frame := self.next_frame(POLL_S):
                    if told or self.receiver.connections > connections:
                        cause = told or f"{self.name}: {self.receiver.last_failure}"
                        gap = f"{self._frame_at - last_at:.0f} s before frame {frame.number}"
                        log.warning("%s; not watched for %s", cause, gap)
                        told = ""
                        connections = self.receiver.connections
                    yield frame
                elif (problem := self.problem()) and problem != told:
                    log.warning("%s; still trying", problem)
                    told = problem
        finally:
            self.close()

    def stop(self) -> None:
        """End `frames`. A signal handler may call this."""
        self._is_stopped = True

    def close(self) -> None:
        self.receiver.close()

    def _decoded(self, waiting: Waiting) -> list[av.VideoFrame]:
        if waiting.packet.is_corrupt or (self._is_smeared and not waiting.packet.is_keyframe):
            self._is_smeared = True
            return []
        if waiting.follows_gap or self._is_smeared:
            waiting.codec.flush_buffers()
        try:
            pictures = waiting.codec.decode(waiting.packet)
            self._is_smeared = any(picture.is_corrupt for picture in pictures)
        except av.FFmpegError:
            self._is_smeared = True
        return [] if self._is_smeared else pictures
