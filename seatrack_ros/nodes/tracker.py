"""The `tracker` node: one band's images in, its tracks out."""

import threading
from collections import OrderedDict
from collections.abc import Callable
from functools import partial
from types import SimpleNamespace
from typing import Any

import cv2
import numpy as np
from geometry_msgs.msg import Point, Point32, PolygonStamped
from rclpy.qos import qos_profile_sensor_data
from sensor_msgs.msg import Image
from std_srvs.srv import Trigger
from vision_msgs.msg import Detection2D, Detection2DArray

from seatrack_ros.core.boxes import Boxes
from seatrack_ros.core.errors import InputError
from seatrack_ros.core.ids import first_id_now
from seatrack_ros.geometry.rig import load_rig
from seatrack_ros.imaging.decoding import decode_message
from seatrack_ros.imaging.horizon import Horizon
from seatrack_ros.nodes.base import WALL_CLOCK, BaseNode, messages, run_node
from seatrack_ros.nodes.camera_link import CameraLink, Unpack
from seatrack_ros.nodes.newest import NewestWins
from seatrack_ros.nodes.rig_feed import fed_state
from seatrack_ros.outputs.overlay import annotated
from seatrack_ros.pipeline import Pipeline
from seatrack_ros.recordings.messages import read_detections, stamp_ns, stamp_s
from seatrack_ros.settings import Settings, band_settings

_UNPAIRED = 30  # frames kept while another node works out their boxes


class Tracker(BaseNode[Settings]):
    def __init__(self) -> None:
        super().__init__("tracker", lambda given: band_settings(given.get("band", Settings.band)))
        cv2.setNumThreads(self.settings.guided.threads)  # Spare threads would fight other bands'.
        self._pipeline = Pipeline(self.settings, first_id_now())
        self._name, self._rig = self.get_namespace().rpartition("/")[2], None
        if self.settings.input.rig:
            rig = load_rig(self.settings.input.rig)
            if self._name not in rig.cameras:
                raise InputError(
                    f"{self.settings.input.rig} has no camera {self._name!r}, this namespace"
                )
            self._rig = fed_state(self, rig, {self._name: "camera_info"})
        self._busy = threading.Lock()
        self._worker = NewestWins()
        self._bad_frames, self._complaint, self._last_s = 0, "", 0.0
        self._age_ms: float | None = None
        self._unpaired: OrderedDict[int, dict[str, Any]] = OrderedDict()

        self._detections = self.create_publisher(Detection2DArray, "detections", 100)
        self._predictions = self.create_publisher(Detection2DArray, "predictions", 10)
        self._horizon = self.create_publisher(PolygonStamped, "horizon", 10)
        self._debug = self.create_publisher(Image, "debug_image", 3)
        self._camera = CameraLink(self, "image_raw", self._on_frame, self.settings.input, depth=5)
        if topic := self.settings.input.boxes_topic:
            self.create_subscription(
                Detection2DArray, topic, partial(self._pair, "boxes"), qos_profile_sensor_data
            )
        self.create_subscription(Detection2D, "designate", self._on_designate, 10)
        self.create_subscription(Point, f"{self._debug.topic_name}_mouse_left", self._on_click, 10)
        self.create_service(Trigger, "release", partial(self._serve, self._pipeline.release))
        self.create_service(Trigger, "reset", partial(self._serve, self._pipeline.reset))
        self.create_timer(1.0, self._report, clock=WALL_CLOCK)

    def apply(self, settings: Settings) -> None:
        with self._busy:
            self._pipeline.reconfigure(settings)
        self._camera.settings = settings.input

    def close(self) -> None:
        self._worker.close()

    def _on_frame(self, unpack: Unpack) -> None:
        if self.settings.input.boxes_topic:
            self._guarded(lambda: self._pair("image", unpack()))
        else:
            self._worker.offer(partial(self._guarded, lambda: self._handle(unpack(), None)))

    def _pair(self, kind: str, message: Any) -> None:
        """Join an image with the outside boxes of the same stamp, whichever comes first."""
        pair = self._unpaired.setdefault(stamp := stamp_ns(message.header), {})
        pair[kind] = message
        if len(pair) == 2:
            del self._unpaired[stamp]
            boxes = read_detections(pair["boxes"])[0]
            self._worker.offer(partial(self._guarded, partial(self._handle, pair["image"], boxes)))
        elif len(self._unpaired) > _UNPAIRED:
            self._unpaired.popitem(last=False)

    def _guarded(self, work: Callable[[], None]) -> None:
        try:
            work()
        except Exception as error:  # One frame must never end the watch.
            self._bad_frames += 1
            cause = str(error) if isinstance(error, InputError) else repr(error)
            self._complaint = f"skipped a frame: {cause}"

    def _handle(self, message: Any, boxes: Boxes | None) -> None:
        image, header = decode_message(message), message.header
        before_s, self._last_s = self._last_s, stamp_s(header)
        motion = self._rig.picture_motion(self._name, before_s, self._last_s) if self._rig else None
        with self._busy:
            result = self._pipeline.track(image, stamp_ns(header), boxes, motion)
        self._horizon.publish(_horizon_message(header, result.horizon, image.shape[1]))
        self._detections.publish(messages.detections(header, result.tracks))
        self._age_ms = (self.get_clock().now().nanoseconds - stamp_ns(header)) / 1e6
        self._predictions.publish(messages.detections(header, result.predictions))
        if self._debug.get_subscription_count():
            self._debug.publish(messages.image(header, annotated(image, result)))

    def _on_designate(self, message: Any) -> None:
        boxes = read_detections(SimpleNamespace(detections=[message]))[0].xywh
        centre = message.bbox.center.position
        if len(boxes):
            self._designate(self._pipeline.designate, boxes[0])
        else:  # A box with no size is a click.
            self._on_click(centre)

    def _on_click(self, point: Any) -> None:
        self._designate(self._pipeline.designate_at, np.array([point.x, point.y]))

    def _designate(self, how: Callable[[Any], None], where: Any) -> None:
        try:
            with self._busy:
                how(where)
        except InputError as error:
            self.get_logger().warning(str(error))

    def _serve(self, action: Callable[[], None], _: Any, response: Any) -> Any:
        with self._busy:
            action()
        response.success = True
        return response

    def _report(self) -> None:
        silence = self._camera.problem()
        if (
            not silence
            and len(self._unpaired) >= _UNPAIRED
            and not self._worker.figures()["rate_hz"]
        ):
            silence = f"no boxes on {self.settings.input.boxes_topic} share a stamp with a frame"
        complaint, self._complaint = self._complaint, ""
        figures = self._worker.figures()
        counts = {"lost_in_transport": self._camera.lost, "bad_frames": self._bad_frames}
        self.diagnose(complaint or silence, {**figures, "age_ms": self._age_ms, **counts})


def _horizon_message(header: Any, horizon: Horizon | None, width: int) -> Any:
    message = PolygonStamped(header=header)
    if horizon:
        ends = (0.0, horizon.left), (float(width), horizon.right)
        message.polygon.points = [Point32(x=x, y=y, z=horizon.confidence) for x, y in ends]
    return message


def main() -> int:
    return run_node(Tracker)


if __name__ == "__main__":
    raise SystemExit(main())
