"""A picture on a topic and on its `/compressed` twin."""

from typing import Any

import cv2
from rclpy.node import Node
from sensor_msgs.msg import CompressedImage, Image

from seatrack_ros.core.boxes import Array
from seatrack_ros.nodes.base import messages

_DEPTH = 3
_JPEG_QUALITY = 85  # Less smears coloured letters.


class PictureTopics:
    def __init__(self, node: Node, topic: str) -> None:
        self._raw = node.create_publisher(Image, topic, _DEPTH)
        self.topic = self._raw.topic_name
        self._compressed = node.create_publisher(
            CompressedImage, f"{self.topic}/compressed", _DEPTH
        )

    @property
    def is_watched(self) -> bool:
        return bool(self._raw.get_subscription_count() or self._compressed.get_subscription_count())

    def publish(self, header: Any, picture: Array) -> None:
        if self._raw.get_subscription_count():
            self._raw.publish(messages.image(header, picture))
        if self._compressed.get_subscription_count():
            # The format is worded as image_transport's decoder expects it.
            message = CompressedImage(header=header, format="bgr8; jpeg compressed bgr8")
            _, jpeg = cv2.imencode(".jpg", picture, [cv2.IMWRITE_JPEG_QUALITY, _JPEG_QUALITY])
            message.data.frombytes(jpeg.tobytes())
            self._compressed.publish(message)
