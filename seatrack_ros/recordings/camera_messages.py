"""The messages of a camera topic as pictures, in bags and live."""

from types import SimpleNamespace
from typing import Any

from seatrack_ros.imaging.video_packets import PacketDecoder, Picture, decoder_for
from seatrack_ros.recordings.messages import (
    COMPRESSED_IMAGE,
    COMPRESSED_VIDEO,
    FFMPEG_PACKET,
    IMAGE,
    Messages,
)

CAMERA_TYPES = (IMAGE, COMPRESSED_IMAGE, FFMPEG_PACKET, COMPRESSED_VIDEO)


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
