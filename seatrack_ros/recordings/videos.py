"""Reading and writing video files."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from fractions import Fraction
from functools import partial
from pathlib import Path
from typing import Any

import av
import cv2
from av.stream import Disposition

from seatrack_ros.core.boxes import Array
from seatrack_ros.core.errors import BadFrame, InputError
from seatrack_ros.core.files import staged
from seatrack_ros.core.stream_time import NANOSECONDS
from seatrack_ros.imaging.pixels import check_size
from seatrack_ros.imaging.video_frames import DECODER_OPTIONS, FrameConverter
from seatrack_ros.recordings.recording import Frame, Recording, log

# Our own one-line error replaces that of the FFmpeg in OpenCV, which writes videos.
os.environ.setdefault("OPENCV_FFMPEG_LOGLEVEL", "-8")

_CODECS = {".mp4": "mp4v", ".mkv": "mp4v", ".mov": "mp4v", ".avi": "MJPG"}
_TEXT_CODECS = {"ansi", "bintext", "xbin", "idf"}  # FFmpeg would film a text file.
FASTEST_FPS = 1000.0  # Any more is a time base, not a camera's rate.
_SAME_RATE = 0.01  # share by which rounded times may put a steady video's rate off
_END_SLACK_FRAMES = 2.5  # Containers differ on whether the last or reordered frames count.


class Video(Recording):
    def __init__(self, path: Path, default_fps: float, stream: str = "") -> None:
        """`stream` is the number of a video stream, in a file that has several."""
        self.path = path
        self.fps = default_fps
        try:
            with self._open() as container:
                video = self._choose(container, stream)
                self._index = video.index
                self._promised_s = _promised_s(container, video)
                self._measure(container, video)
        except av.FFmpegError as error:
            raise self._refusal() from error

    def frames(self) -> Iterator[Frame]:
        converter = FrameConverter()
        period_s = 1 / Fraction(self.fps)
        number = 0
        elapsed_s = -period_s
        last_s: Fraction | None = None
        for time_s, frame in self._decoded():
            number += 1
            # Times may be absent, or start again where two recordings were joined.
            if time_s is None or last_s is None or time_s <= last_s:
                elapsed_s += period_s
            else:
                elapsed_s += time_s - last_s
            last_s = last_s + period_s if time_s is None and last_s is not None else time_s
            load = _broken if frame is None else partial(converter.image, frame)
            yield Frame(number, self.stamp_of(1) + round(elapsed_s * NANOSECONDS), load)
        if not number:
            raise self._refusal()
        if self._is_cut_short(number, float(elapsed_s + period_s)):
            log.warning(
                "%s ends after %d frames, at %.1f s of its %.1f s",
                self.path,
                number,
                elapsed_s + period_s,
                self._promised_s,
            )

    def _open(self) -> Any:
        # An absolute path cannot be taken for a network address. The rate serves bare streams.
        options = {**DECODER_OPTIONS, "protocol_whitelist": "file", "framerate": str(self.fps)}
        return av.open(str(self.path.resolve()), options=options, metadata_errors="replace")

    def _refusal(self) -> InputError:
        needs_its_end = self.path.suffix.lower() in (".mp4", ".mov")
        hint = "; one that was cut off has lost its index" if needs_its_end else ""
        return InputError(f"{self.path} is not a video, bag or image that can be read{hint}")

    def _choose(self, container: Any, number: str) -> Any:
        videos = {
            str(video.index): video
            for video in container.streams.video
            if video.codec_context and video.codec_context.name not in _TEXT_CODECS
            if not video.disposition & Disposition.attached_pic
        }
        if not videos:
            raise self._refusal()
        if any(video.disposition & Disposition.dependent for video in videos.values()):
            raise InputError(f"{self.path} is a picture stored in tiles; convert it to PNG or JPEG")
        if len(videos) == 1:
            number = next(iter(videos))
        elif not number:
            number = max(videos, key=lambda n: (videos[n].frames != 1, videos[n].width))
            log.warning(
                "%s has the video streams %s; reading %s, unless another is named as the topic",
                self.path,
                ", ".join(videos),
                number,
            )
        if number not in videos:
            raise InputError(f"{self.path} has no stream {number}; name one of {', '.join(videos)}")
        if (video := videos[number]).width:
            check_size(video.width, video.height)
        return video

    def _measure(self, container: Any, video: Any) -> None:
        """The count and the mean rate, from the packets where the header does not give them."""
        self.count = video.frames
        self._counted_by_header = bool(video.frames)
        rate = video.average_rate or video.guessed_rate or 0
        if not self.count:
            times = [packet.pts for packet in _packets(container, video) if packet is not None]
            self.count = len(times)
            may_restart = container.format.flags & av.format.Flags.ts_discont.value
            if (
                times
                and None not in times
                and not may_restart
                and (span := max(times) - min(times))
            ):
                measured = (self.count - 1) / (span * video.time_base)
                rate = rate if abs(rate / measured - 1) < _SAME_RATE else measured
        if not self.count:
            raise self._refusal()
        if 0 < rate < FASTEST_FPS:
            self.fps = float(rate)

    def _decoded(self) -> Iterator[tuple[Fraction | None, av.VideoFrame | None]]:
        """Each frame and its time. One that does not decode keeps its place, as labels count it."""
        with self._open() as container:
            video = container.streams[self._index]
            video.codec_context.options = dict(DECODER_OPTIONS)
            # AVI stores only the times of decoding; FFmpeg's guess at the others is out of order.
            by_decoding = container.format.name == "avi"
            for packet in _packets(container, video):
                try:
                    frames = video.decode(packet)
                except av.FFmpegError:
                    yield None, None
                    continue
                for frame in frames:
                    ticks = frame.dts if by_decoding else frame.pts
                    yield None if ticks is None else ticks * video.time_base, frame

    def _is_cut_short(self, count: int, length_s: float) -> bool:
        # The last frame of a whole video may be shown for any time.
        whole = count >= self.count and self._counted_by_header
        return not whole and length_s + _END_SLACK_FRAMES / self.fps < self._promised_s


def _packets(container: Any, video: Any) -> Iterator[Any]:
    """Up to the end or any damage to the container; then None, which drains a decoder."""
    with suppress(av.FFmpegError):
        yield from (packet for packet in container.demux(video) if packet.size)
    yield None


def _promised_s(container: Any, video: Any) -> float:
    """How long the header says that the video is; 0 if it does not say."""
    if video.frames and video.average_rate and container.format.name == "avi":
        return float(video.frames / video.average_rate)  # A cut AVI's duration is an estimate.
    if video.duration:
        return float(video.duration * video.time_base)
    start_s = float((video.start_time or 0) * video.time_base)
    with suppress(KeyError, ValueError):  # Matroska gives a stream's end in a tag.
        hours, minutes, seconds = map(float, video.metadata["DURATION"].split(":"))
        return 3600 * hours + 60 * minutes + seconds - start_s
    return (container.duration or 0) / av.time_base - start_s if len(container.streams) == 1 else 0


def _broken() -> Array:
    raise BadFrame("the video frame is broken")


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
