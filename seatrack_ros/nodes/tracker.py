"""The `tracker` node: one camera's images in, its tracks and its health out."""

import threading
from collections.abc import Callable
from functools import partial
from types import SimpleNamespace
from typing import Any

import cv2
import numpy as np
from geometry_msgs.msg import Point, Point32, PolygonStamped
from std_srvs.srv import Trigger
from vision_msgs.msg import Detection2D, Detection2DArray

from seatrack_ros.core.boxes import Array
from seatrack_ros.core.errors import InputError
from seatrack_ros.core.health import worst
from seatrack_ros.core.ids import first_id_now
from seatrack_ros.core.picture import PictureFormat
from seatrack_ros.geometry.mounting import as_mounted
from seatrack_ros.geometry.rig import load_rig
from seatrack_ros.geometry.state import RigState
from seatrack_ros.imaging.decoding import decode_message
from seatrack_ros.imaging.turning import quarter_turns
from seatrack_ros.nodes.base import WALL_CLOCK, BaseNode, messages, run_node
from seatrack_ros.nodes.camera_link import CameraLink, Unpack
from seatrack_ros.nodes.camera_pictures import CameraPictures
from seatrack_ros.nodes.camera_watch import CameraWatch
from seatrack_ros.nodes.newest import NewestWins
from seatrack_ros.nodes.rig_feed import fed_state
from seatrack_ros.nodes.teaching import TeachingServices, with_lesson_file
from seatrack_ros.nodes.topic_detector import TopicDetector
from seatrack_ros.pipeline import Pipeline
from seatrack_ros.recordings.cameras import is_rectified
from seatrack_ros.recordings.messages import read_detections, stamp_ns, stamp_s
from seatrack_ros.result import Result
from seatrack_ros.settings import Settings, band_settings

_HEAD_START_S = 0.008  # A frame between searches is done by then.


class TrackerNode(BaseNode[Settings]):
    def __init__(self) -> None:
        super().__init__("tracker", lambda given: band_settings(given.get("band", Settings.band)))
        inputs = self.settings.input
        cv2.setNumThreads(self.settings.guided.threads)  # Spare threads would fight other bands'.
        self._name = self.get_namespace().rpartition("/")[2]
        self._rig = self._rig_state(inputs.rig) if inputs.rig else None
        self._outside = TopicDetector(self, self.settings) if inputs.boxes_topic else None
        self._pipeline = Pipeline(self._completed(self.settings), first_id_now(), self._outside)
        self._busy = threading.Lock()
        self._worker = NewestWins()
        self._last_s = 0.0
        self._age_ms: float | None = None

        self._detections = self.create_publisher(Detection2DArray, "detections", 100)
        self._predictions = self.create_publisher(Detection2DArray, "predictions", 10)
        self._horizon = self.create_publisher(PolygonStamped, "horizon", 10)
        self._pictures = CameraPictures(self, self._name)
        self._camera = CameraLink(self, "image_raw", self._on_frame, inputs, depth=5)
        hindrance = self._outside.problem if self._outside else lambda: ""
        self._watch = CameraWatch(self, self._name, self._camera, self._worker, hindrance)
        self.create_subscription(Detection2D, "designate", self._on_designate, 10)
        clicks = f"{self._pictures.debug.topic}_mouse_left"
        self.create_subscription(Point, clicks, self._on_click, 10)
        self.create_service(Trigger, "release", partial(self._serve, self._pipeline.release))
        self.create_service(Trigger, "reset", partial(self._serve, self._pipeline.reset))
        TeachingServices(self, self._pipeline, self._busy)
        self.create_timer(1.0, self._report, clock=WALL_CLOCK)

    def apply(self, settings: Settings) -> None:
        with self._busy:
            self._pipeline.reconfigure(self._completed(settings))
        self._camera.settings = settings.input

    def close(self) -> None:
        self._worker.close()
        self._pictures.close()

    def _rig_state(self, path: str) -> RigState:
        rig = load_rig(path)
        if self._name not in rig.cameras:
            raise InputError(f"{path} has no camera {self._name!r}, this namespace")
        return fed_state(self, rig, {self._name: "camera_info"})

    def _completed(self, settings: Settings) -> Settings:
        settings = with_lesson_file(settings, self)
        return as_mounted(settings, self._rig.rig, self._name) if self._rig else settings

    def _on_frame(self, unpack: Unpack) -> None:
        arrival_ns = self.get_clock().now().nanoseconds

        def offer(unpack: Unpack) -> None:
            job = partial(self._guarded, lambda: self._handle(unpack(), arrival_ns))
            self._worker.offer(job, _HEAD_START_S)

        def offer_with_boxes(outside: TopicDetector) -> None:
            message = unpack()
            outside.when_ready(stamp_ns(message.header), partial(offer, lambda: message))

        if self._outside:
            self._guarded(partial(offer_with_boxes, self._outside))
        else:
            offer(unpack)

    def _guarded(self, work: Callable[[], None]) -> None:
        try:
            work()
        except Exception as error:  # One frame must never end the watch.
            self._watch.note_skipped(str(error) if isinstance(error, InputError) else repr(error))

    def _handle(self, message: Any, arrival_ns: int) -> None:
        image, header = decode_message(message), message.header
        rectified = is_rectified(self._camera.topic)
        turns = quarter_turns(self._pipeline.settings.input.roll_deg)
        picture = PictureFormat((image.shape[1], image.shape[0]), rectified, turns)
        motion = self._rig_motion(stamp_s(header), picture)
        with self._busy:
            result = self._pipeline.track(
                image, stamp_ns(header), arrival_ns=arrival_ns, motion=motion
            )
        health = result.health
        if self._rig:
            picture, zoom = self._rig.note_zoom(self._name, stamp_s(header), result.motion, picture)
            health = worst(health, zoom)
        self._watch.note_tracked(health, picture)
        self._horizon.publish(_horizon_message(header, result))
        self._detections.publish(messages.detections(header, result.tracks))
        self._age_ms = (self.get_clock().now().nanoseconds - stamp_ns(header)) / 1e6
        self._predictions.publish(messages.detections(header, result.predictions))
        self._pictures.show(header, image, result, turns)

    def _rig_motion(self, time_s: float, picture: PictureFormat) -> Array | None:
        before_s, self._last_s = self._last_s, time_s
        if self._rig is None:
            return None
        return self._rig.picture_motion(self._name, before_s, time_s, picture)

    def _on_designate(self, message: Any) -> None:
        boxes = read_detections(SimpleNamespace(detections=[message]))[0].xywh
        if len(boxes):
            self._designate(self._pipeline.designate, boxes[0])
        else:  # A box with no size is a click.
            self._on_click(message.bbox.center.position)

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
        if (health := self._watch.review()) is None:
            return
        self._pictures.show_health(health)
        figures = {
            "state": health.state.value,
            **self._worker.figures(),
            "age_ms": self._age_ms,
            "lost_in_transport": self._camera.lost,
            "bad_frames": self._watch.bad_frames,
        }
        self.diagnose(health.cause, figures, failed=not health.watching)


def _horizon_message(header: Any, result: Result) -> Any:
    message = PolygonStamped(header=header)
    if horizon := result.horizon:
        ends = horizon.ends(result.grey.shape).tolist()
        message.polygon.points = [Point32(x=x, y=y, z=horizon.confidence) for x, y in ends]
    return message


def main() -> int:
    return run_node(TrackerNode)


if __name__ == "__main__":
    raise SystemExit(main())
