"""The messages of a camera topic as pictures, in bags and live."""

import re
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any

from seatrack_ros.imaging.decoding import Picture
from seatrack_ros.recordings.messages import (
    COMPRESSED_IMAGE,
    COMPRESSED_VIDEO,
    FFMPEG_PACKET,
    IMAGE,
    Messages,
)

if TYPE_CHECKING:
    from seatrack_ros.imaging.video_packets import PacketDecoder

CAMERA_TYPES = (IMAGE, COMPRESSED_IMAGE, FFMPEG_PACKET, COMPRESSED_VIDEO)
# Publishers name a codec, or the encoder that they used, such as libx264 or hevc_nvenc.
_DECODERS = {
    "h264": r"[hx]\.?264|\bavc",
    "hevc": r"[hx]\.?265|hevc",
    "vp9": r"vp9",
    "vp8": r"vp8|libvpx",
    "libdav1d": r"av1",
    "mpeg4": r"mpeg4",
    "mpeg2video": r"mpeg2",
}


def decoder_for(format_text: str) -> str | None:
    """FFmpeg's decoder for a message's format, or None if that names no video codec."""
    text = format_text.lower()
    return next((name for name, words in _DECODERS.items() if re.search(words, text)), None)


class CameraMessages:
    """Takes all of one topic's messages in order, and gives what `decode_message` takes.

    A still passes straight through. A video packet gives no picture, or several.
    """

    def __init__(self, messages: Messages) -> None:
        self._messages = messages
        self._video: PacketDecoder | None = None

    def feed(self, message: Any) -> list[Any]:
        if hasattr(message, "step"):
            return [message]
        format_text = message.format if hasattr(message, "format") else message.encoding
        name = decoder_for(format_text)
        header = self._header(message)
        if name is None:
            still = SimpleNamespace(header=header, format=format_text, data=message.data)
            return [*self.drain(), still]
        pictures = []
        if self._video is None or self._video.name != name:
            # FFmpeg takes 18 MB, which a camera that sends no video need not pay.
            from seatrack_ros.imaging.video_packets import PacketDecoder

            pictures = self.drain()
            self._video = PacketDecoder(name)
        return pictures + self._video.feed(header, bytes(message.data))

    def drain(self) -> list[Picture]:
        """Call at the end, and wherever messages were lost."""
        return self._video.drain() if self._video else []

    def _header(self, message: Any) -> Any:
        if hasattr(message, "header"):
            return message.header
        return self._messages.new(
            "std_msgs/Header", stamp=message.timestamp, frame_id=message.frame_id
        )
