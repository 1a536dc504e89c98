"""One connection to a live camera, through FFmpeg."""

import errno
import time
from collections.abc import Generator
from contextlib import closing
from pathlib import Path
from typing import Any

import av

from seatrack_ros.core.errors import InputError
from seatrack_ros.imaging.pixels import check_size
from seatrack_ros.imaging.video_frames import DECODER_OPTIONS
from seatrack_ros.recordings.addresses import DEVICE, Address
from seatrack_ros.recordings.videos import FASTEST_FPS, Video

SILENCE_S = 5.0  # longer than a thermal shutter, or a radio link's hiccup
_SEGMENT_WAIT_S = 30.0  # HLS sends nothing between segments, which may last ten seconds.
_ENDLESS_BYTES = 2**31 - 1  # A server that must give a stream a length gives this or more.
_PLAYLIST = ".m3u8"  # in an HLS address
_DEVICE_POLL_S = 0.002  # a small share of any frame period
# With no `file`, a playlist or a redirect cannot make us read this host's files.
_PROTOCOLS = "http,https,httpproxy,tcp,tls,udp,rtp,crypto"
_PROBING = {
    "formatprobesize": "32768",  # bytes; a slow stream would take too long over the usual megabyte
    "analyzeduration": "500000",  # microseconds; the decoder learns the rest from the stream
    "fpsprobesize": "0",
}
_NETWORK = {
    "protocol_whitelist": _PROTOCOLS,
    "rtsp_flags": "prefer_tcp",  # UDP loses packets, and each loss costs all up to a key frame.
    "allowed_media_types": "video",
    "live_start_index": "-1",  # HLS's newest segment
}
# AVFMT_FLAG_NONBLOCK, which has no name as an option. A blocking read of a device never times out.
_NON_BLOCKING = {"fflags": "+4"}
_NO_TIMESTAMPS: Any = av.format.Flags.no_timestamps.value
_CAUSES = {
    errno.ENOTTY: "it is not a V4L2 camera",
    errno.EACCES: "permission denied; a device needs its user in the group `video`",
    errno.EBUSY: "another program is using it",
    errno.EIO: "the link failed, or the host's name is not known",
}


class Refused(InputError):
    """The camera does not take the login."""


class Connection:
    """Every failure is an InputError with no trace of FFmpeg's, which quotes the password."""

    def __init__(self, address: Address) -> None:
        self._is_device = address.scheme == DEVICE
        self._patience_s = _SEGMENT_WAIT_S if _PLAYLIST in address.location else SILENCE_S
        extra = address.options | _NON_BLOCKING if self._is_device else _NETWORK
        try:
            self._container: Any = av.open(
                address.location,
                format=DEVICE if self._is_device else None,
                options=DECODER_OPTIONS | _PROBING | extra,
                timeout=self._patience_s,
                metadata_errors="replace",
            )
        except av.FFmpegError as error:
            raise self._failure(error) from None
        videos = [video for video in self._container.streams.video if video.codec_context]
        if not videos:
            raise InputError("it sends no video that can be decoded")
        self._video = max(videos, key=lambda video: video.codec_context.width)
        self.codec: Any = self._video.codec_context
        self.codec.options = dict(DECODER_OPTIONS)
        if self.codec.width:
            check_size(self.codec.width, self.codec.height)
        layout = self._container.format
        self.comes_in_segments = layout.name == "hls"
        # For bare pictures, FFmpeg makes up 25 a second.
        is_bare = layout.flags & _NO_TIMESTAMPS or "_pipe" in layout.name
        self._time_base = None if is_bare else self._video.time_base
        rate = self._video.average_rate or self.codec.framerate or 0
        self.fps = float(rate) if 0 < rate < FASTEST_FPS and not is_bare else None
        self.is_file = address.scheme.startswith("http") and self._has_an_end()

    def packets(self) -> Generator[tuple[av.Packet, float | None], None, None]:
        """Each video packet and its time by the camera, until the connection fails."""
        heard_at = time.monotonic()
        while time.monotonic() - heard_at < self._patience_s:
            try:
                with closing(self._container.demux()) as packets:
                    for packet in map(self._detached, packets):
                        if packet is not None:
                            is_timed = self._time_base and packet.pts is not None
                            yield packet, float(packet.pts * self._time_base) if is_timed else None
                            heard_at = time.monotonic()
                        elif time.monotonic() - heard_at > self._patience_s:
                            break
                    else:
                        raise InputError("the stream ended")
            except BlockingIOError:
                time.sleep(_DEVICE_POLL_S)
            except av.FFmpegError as error:
                raise self._failure(error) from None
        raise InputError(f"no video came for {self._patience_s:g} s")

    def close(self) -> None:
        self._container.close()

    def _detached(self, packet: Any) -> Any:
        """None if it is no video. A device's is copied, as its memory goes with the connection."""
        if not packet.size or packet.stream_index != self._video.index:
            return None
        if not self._is_device:
            return packet
        copy = av.Packet(packet.size)
        copy.update(packet)
        copy.pts = packet.pts
        copy.is_keyframe = packet.is_keyframe
        return copy

    def _has_an_end(self) -> bool:
        if self.comes_in_segments:
            return bool(self._container.duration)
        size = self._container.size or 0
        if self._container.format.name == "mpjpeg" or size <= 0:
            return False
        return size < _ENDLESS_BYTES or bool(self._container.duration)

    def _failure(self, error: Any) -> InputError:
        if isinstance(error, av.HTTPUnauthorizedError | av.HTTPForbiddenError):
            return Refused("it refused the user name or the password")
        if isinstance(error, av.ExitError):
            return InputError(f"no answer for {self._patience_s:g} s")
        if isinstance(error, av.InvalidDataError):
            return InputError("what it sends is not video")
        if self._is_device and error.errno == errno.EINVAL:
            return InputError("it has no such format; `v4l2-ctl --list-formats-ext` lists them")
        return InputError(_CAUSES.get(error.errno) or str(error.strerror).lower())


class RemoteVideo(Video):
    """A whole video file on a web server. Unlike a camera it waits, so every frame is read."""

    def __init__(self, address: Address, default_fps: float, stream: str) -> None:
        self._address = address
        super().__init__(Path(address.name.partition("://")[2]), default_fps, stream)

    def _open(self) -> Any:
        options = DECODER_OPTIONS | {"protocol_whitelist": _PROTOCOLS, "framerate": str(self.fps)}
        try:
            return av.open(
                self._address.location,
                options=options,
                timeout=_SEGMENT_WAIT_S,
                metadata_errors="replace",
            )
        except av.FFmpegError as error:
            raise InputError(f"{self._address.name}: {error.strerror}") from None

    def _refusal(self) -> InputError:
        return InputError(
            f"{self._address.name}: the video cannot be read as it comes, as when its index is at "
            "its end and the server cannot seek; download it"
        )
