"""The `fusion` node: every camera's tracks in, one list of contacts out."""

import time
from functools import partial
from typing import Any

import numpy as np
from diagnostic_msgs.msg import DiagnosticArray
from geometry_msgs.msg import PolygonStamped, TransformStamped
from sensor_msgs.msg import Image
from tf2_msgs.msg import TFMessage
from vision_msgs.msg import Detection2DArray, Detection3DArray
from visualization_msgs.msg import MarkerArray

from seatrack_ros.core.horizon import Horizon
from seatrack_ros.core.ids import first_id_now
from seatrack_ros.core.stream_time import NANOSECONDS
from seatrack_ros.geometry.rig import load_rig
from seatrack_ros.nodes import contact_messages
from seatrack_ros.nodes.base import LATCHED, WALL_CLOCK, BaseNode, messages, run_node
from seatrack_ros.nodes.rig_feed import fed_state
from seatrack_ros.outputs.nmea import Plotter
from seatrack_ros.outputs.plan import plan_picture, plan_shapes
from seatrack_ros.recordings.messages import read_detections, stamp_s
from seatrack_ros.settings import FusionSettings
from seatrack_ros.world.fusion import Fusion
from seatrack_ros.world.snapshot import Situation


class FusionNode(BaseNode[FusionSettings]):
    def __init__(self) -> None:
        super().__init__("fusion", lambda _: FusionSettings())
        self._rig, nmea = load_rig(self.settings.rig), self.settings.nmea
        state = fed_state(
            self, self._rig, {name: f"{name}/camera_info" for name in self._rig.cameras}
        )
        self._fusion = Fusion(state, self.settings, first_id_now())
        self._plotter = Plotter(nmea.address, nmea.first_number) if nmea.address else None
        self._horizons: dict[str, Any] = {}
        for name in self._rig.cameras:
            self.create_subscription(
                PolygonStamped, f"{name}/horizon", partial(self._horizons.__setitem__, name), 10
            )
            self.create_subscription(
                Detection2DArray, f"{name}/detections", partial(self._on_tracks, name), 10
            )
        self._outputs = [
            (self.create_publisher(Detection3DArray, "bearings", 10), contact_messages.bearings),
            (self.create_publisher(Detection3DArray, "contacts", 10), contact_messages.contacts),
            (
                self.create_publisher(DiagnosticArray, "contact_details", 100),
                contact_messages.details,
            ),
        ]
        self._markers = self.create_publisher(MarkerArray, "markers", 3)
        self._picture = self.create_publisher(Image, "plan_image", 3)
        self._publish_plan_frame()
        self.create_timer(0.2, self._draw, clock=WALL_CLOCK)
        self.create_timer(1.0, self._report, clock=WALL_CLOCK)

    def apply(self, settings: FusionSettings) -> None:
        self._fusion.settings = settings

    def _on_tracks(self, camera: str, message: Any) -> None:
        time_s, line, horizon = stamp_s(message.header), self._horizons.get(camera), None
        if line and len(line.polygon.points) == 2 and stamp_s(line.header) == time_s:
            left, right = line.polygon.points
            horizon = Horizon(left.y, right.y, left.z)
        self._fusion.update(camera, time_s, time.monotonic(), read_detections(message)[0], horizon)
        self._publish()

    def _situation(self) -> Situation:
        return self._fusion.situation(time.monotonic())

    def _header(self, situation: Situation) -> Any:
        return messages.header(round(situation.time_s * NANOSECONDS), self._rig.vessel.frame)

    def _publish(self) -> None:
        if heard := [output for output in self._outputs if output[0].get_subscription_count()]:
            situation = self._situation()
            for publisher, convert in heard:
                publisher.publish(convert(self._header(situation), situation))

    def _draw(self) -> None:
        if not (self._markers.get_subscription_count() or self._picture.get_subscription_count()):
            return
        situation, radius_m = self._situation(), self.settings.plan_range_m
        shapes = plan_shapes(situation, radius_m)
        if self._markers.get_subscription_count():
            self._markers.publish(contact_messages.markers(shapes, radius_m))
        if self._picture.get_subscription_count():
            self._picture.publish(
                messages.image(self._header(situation), plan_picture(shapes, radius_m))
            )

    def _report(self) -> None:
        situation, problems = self._situation(), self._fusion.problems(time.monotonic())
        if not situation.fields_of_view:
            self._publish()  # With no camera left, say that there are no contacts.
        try:
            if self._plotter:
                self._plotter.send(situation)
        except OSError as error:
            problems.append(f"cannot send NMEA: {error.strerror}")
        offsets = {
            f"{name}_boresight_deg": float(np.degrees(np.linalg.norm(boresight.offset)))
            for name, boresight in self._fusion.boresights.items()
            if boresight.learned
        }
        self.diagnose("; ".join(problems), {"contacts": len(situation.contacts), **offsets})

    def _publish_plan_frame(self) -> None:
        """A child of the vessel's frame, so that RViz has a tree whatever that frame is called."""
        link = TransformStamped(
            header=messages.header(0, self._rig.vessel.frame),
            child_frame_id=contact_messages.PLAN_FRAME,
        )
        link.transform.translation.z = -self._rig.vessel.height_m
        self.create_publisher(TFMessage, "/tf_static", LATCHED).publish(
            TFMessage(transforms=[link])
        )


def main() -> int:
    return run_node(FusionNode)


if __name__ == "__main__":
    raise SystemExit(main())
