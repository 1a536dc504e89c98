"""Decoding a video that comes a packet at a time, as on an H.264 topic."""

import re
from functools import partial
from typing import Any

import av

from seatrack_ros.imaging.decoding import Picture
from seatrack_ros.imaging.video_frames import DECODER_OPTIONS, FrameConverter

_H264_SLICE = re.compile(b"\0\0\1[\x01\x21\x41\x61\x25\x45\x65]")
_HEVC_SLICE = re.compile(b"\0\0\1[\x00-\x3f]")
_SLICES = {"h264": _H264_SLICE, "hevc": _HEVC_SLICE}
_START_CODE = b"\0\0\1"
_MOST_PREAMBLE_BYTES = 2**16  # Parameter sets take some tens.
_MOST_HELD_PACKETS = 32  # twice what H.264 and H.265 may reorder


class PacketDecoder:
    """Takes every packet in order. Each that holds a frame comes out as one Picture, in time."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.awaits_key_frame = True
        self._codec: Any = av.CodecContext.create(name, "r")
        self._codec.options = dict(DECODER_OPTIONS)
        self._codec.thread_count = 1  # Threads would hold frames back.
        self._converter = FrameConverter()
        self._held: dict[int, Any] = {}  # the header of each packet that is inside the decoder
        self._serial = 0
        self._preamble = b""

    def feed(self, header: Any, data: bytes) -> list[Picture]:
        if not data or self._is_preamble(data):
            self._preamble = (self._preamble + data)[-_MOST_PREAMBLE_BYTES:]
            return []
        packet = av.Packet(self._preamble + data)
        self._preamble = b""
        self._serial += 1
        packet.pts = self._serial  # It comes back on the frame, however frames are reordered.
        try:
            frames = self._codec.decode(packet)
        except av.FFmpegError:
            failed = self._no_picture(header)
            return [*self.drain(), failed]
        self._held[self._serial] = header
        pictures = self._pictures(frames)
        if any(frame.is_corrupt for frame in frames):
            return pictures + self.drain()
        return pictures + self._give_up_before(self._serial - _MOST_HELD_PACKETS)

    def drain(self) -> list[Picture]:
        """At the end, or after a loss, which would smear all frames up to the next key frame."""
        try:
            pictures = self._pictures(self._codec.decode(None))
        except av.FFmpegError:
            pictures = []
        pictures += self._give_up_before(self._serial + 1)
        self._codec.flush_buffers()
        self.awaits_key_frame = True
        return pictures

    def _is_preamble(self, data: bytes) -> bool:
        """Some encoders send their parameter sets in a message of their own."""
        slices = _SLICES.get(self.name)
        return bool(slices and _START_CODE in data[:4] and not slices.search(data))

    def _pictures(self, frames: list[av.VideoFrame]) -> list[Picture]:
        pictures = []
        for frame in frames:
            if frame.pts not in self._held:
                continue
            if frame.key_frame or self.awaits_key_frame:
                pictures += self._give_up_before(frame.pts)
            self.awaits_key_frame = False
            header = self._held.pop(frame.pts)
            pictures.append(Picture(header, partial(self._converter.image, frame)))
        return pictures

    def _give_up_before(self, serial: int) -> list[Picture]:
        return [self._no_picture(self._held.pop(n)) for n in list(self._held) if n < serial]

    def _no_picture(self, header: Any) -> Picture:
        if self.awaits_key_frame:
            return Picture.missing(header, "the video has no key frame before it", True)
        return Picture.missing(header, "the video packet is broken")
