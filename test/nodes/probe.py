import array
import time

import rclpy
from diagnostic_msgs.msg import DiagnosticArray
from pictures import raw
from rcl_interfaces.srv import SetParameters
from rclpy.node import Node
from rclpy.parameter import Parameter
from sensor_msgs.msg import CompressedImage, Image
from vision_msgs.msg import Detection2DArray

from seatrack_ros.nodes.base import messages
from seatrack_ros.recordings.messages import read_detections


def values_of(status):
    return {pair.key: pair.value for pair in status.values}


class Probe(Node):
    def __init__(self):
        super().__init__("probe")
        self.reports = self.listen(DiagnosticArray, "/diagnostics")

    def listen(self, kind, topic, qos=200):
        heard = []
        self.create_subscription(kind, topic, heard.append, qos)
        return heard

    def until(self, done, timeout_s=60, each=None):
        deadline = time.monotonic() + timeout_s
        while not (result := done()):
            assert time.monotonic() < deadline, "timed out"
            if each:
                each()
            rclpy.spin_once(self, timeout_sec=0.02)
        return result

    def pause(self, seconds):
        end = time.monotonic() + seconds
        self.until(lambda: time.monotonic() > end)

    def call(self, kind, name, **fields):
        client = self.create_client(kind, name)
        assert client.wait_for_service(60)
        self.pause(0.3)  # for the reply's path to be matched too
        future = client.call_async(kind.Request(**fields))
        self.until(future.done)
        return future.result()

    def set(self, node, name, value):
        change = Parameter(name, value=value).to_parameter_msg()
        return self.call(SetParameters, f"{node}/set_parameters", parameters=[change]).results[0]

    def diagnosis(self, node):
        """The node's latest message and values."""
        for status in (
            s for report in reversed(self.reports) for s in report.status if s.name == node
        ):
            return {"message": status.message} | values_of(status)
        return {"message": ""}


class Camera:
    """Sends frames to the tracker in /ir, one at a time."""

    def __init__(self, probe, qos=10, compressed=False):
        self.probe, self.stamp_ns = probe, 10**10
        topic = "/ir/image_raw/compressed" if compressed else "/ir/image_raw"
        self.kind = CompressedImage if compressed else Image
        self.publisher = probe.create_publisher(self.kind, topic, qos)
        self.answers = probe.listen(Detection2DArray, "/ir/detections")

    def send(self, frame):
        fields = vars(raw(frame, "mono8") if hasattr(frame, "shape") else frame)
        self.stamp_ns += 40_000_000
        self.header = messages.header(self.stamp_ns, "lens")
        self.publisher.publish(
            self.kind(header=self.header, **fields | {"data": array.array("B", fields["data"])})
        )

    def connect(self, frame):
        self.answers.clear()
        self.probe.until(
            lambda: self.answers, each=lambda: (self.send(frame), self.probe.pause(0.1))
        )
        self.probe.pause(0.5)

    def show(self, frame):
        self.send(frame)
        self.probe.until(lambda: self.answers and self.answers[-1].header == self.header)
        return read_detections(self.answers[-1])[0]
