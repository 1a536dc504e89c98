"""Camera topics, in bags and live: what their names say, and their messages as pictures."""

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
DEPTH_TRANSPORT = "/compressedDepth"
TRANSPORTS = ("/compressed", "/zstd", "/ffmpeg", "/foxglove", DEPTH_TRANSPORT)  # best first
_BAND_NAMES = {
    "ir": ("thermal", "lwir", "infrared", "tir"),
    "vis": ("visible", "color", "colour", "rgb", "eo"),
}


def base_topic(topic: str) -> str:
    """The camera's own topic, less any transport's suffix."""
    return next((topic.removesuffix(end) for end in TRANSPORTS if topic.endswith(end)), topic)


def transports_of(topic: str) -> list[str]:
    """Every topic that may carry the same camera, best first."""
    return [base_topic(topic) + end for end in ("", *TRANSPORTS)]


def is_rectified(topic: str) -> bool:
    """By the names that image_proc and stereo drivers give, such as image_rect_color."""
    words = base_topic(topic).replace("/", "_").split("_")
    return bool({"rect", "rectified"} & set(words))


def band_names(band: str) -> tuple[str, ...]:
    """What a band's folder or namespace may be called, likeliest first."""
    return (band, *_BAND_NAMES.get(band, ())) if band else ()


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
