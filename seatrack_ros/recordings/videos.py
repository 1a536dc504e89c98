"""Reading and writing video files."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import cv2

from seatrack_ros.core.boxes import Array
from seatrack_ros.core.errors import BadFrame, InputError
from seatrack_ros.core.files import staged
from seatrack_ros.imaging.decoding import standardised
from seatrack_ros.recordings.recording import Frame, Recording, log

# Our own one-line error replaces FFmpeg's.
os.environ.setdefault("OPENCV_FFMPEG_LOGLEVEL", "-8")

_CODECS = {".mp4": "mp4v", ".mkv": "mp4v", ".mov": "mp4v", ".avi": "MJPG"}


class Video(Recording):
    def __init__(self, path: Path, default_fps: float) -> None:
        self.path = path
        capture = self._open()
        if not capture.grab():
            raise InputError(f"{path} is not a video, bag or image that can be read")
        fps = capture.get(cv2.CAP_PROP_FPS)
        self.fps = fps if 0 < fps < 1000 else default_fps
        self.count = max(0, int(capture.get(cv2.CAP_PROP_FRAME_COUNT)))

    def frames(self) -> Iterator[Frame]:
        capture, number = self._open(), 0
        while capture.grab():
            number += 1
            yield Frame(number, self.stamp_of(number), partial(_retrieve, capture))
        if number < 0.95 * self.count - 2:
            log.warning("%s ends after %d of its %d frames", self.path, number, self.count)

    def _open(self) -> Any:
        # An absolute path cannot be taken for a network address.
        return cv2.VideoCapture(str(self.path.resolve()), cv2.CAP_FFMPEG)


def _retrieve(capture: Any) -> Array:
    decoded, image = capture.retrieve()
    if not decoded:
        raise BadFrame("the video frame is broken")
    return standardised(image)


@contextmanager
def video_writer(path: Path, fps: float) -> Iterator[Callable[[Array], None]]:
    """Yield a function that appends a BGR picture. All take the size of the first."""
    if path.suffix.lower() not in _CODECS:
        raise InputError(f"{path}: a video's name must end in {', '.join(_CODECS)}")
    writer = cv2.VideoWriter()
    size, written = (0, 0), 0

    def write(picture: Array) -> None:
        nonlocal size, written
        if not written:
            size = (picture.shape[1] + 1) // 2 * 2, (picture.shape[0] + 1) // 2 * 2
            codec = cv2.VideoWriter.fourcc(*_CODECS[path.suffix.lower()])
            writer.open(str(scratch), cv2.CAP_FFMPEG, codec, round(fps, 2), size)
        writer.write(picture if picture.shape[1::-1] == size else cv2.resize(picture, size))
        written += 1

    with staged(path) as scratch:
        try:
            yield write
        finally:
            writer.release()
        # OpenCV reports no failed write, so a full disk shows only in the file.
        if not written or cv2.VideoCapture(str(scratch)).get(cv2.CAP_PROP_FRAME_COUNT) < written:
            raise InputError(f"could not write the video {path}")
