"""The `fusion` node: every camera's tracks in, one list of contacts out."""

import time
from contextlib import suppress
from functools import partial
from typing import Any

from diagnostic_msgs.msg import DiagnosticArray
from nav_msgs.msg import Odometry
from sensor_msgs.msg import LaserScan, PointCloud2
from std_msgs.msg import String
from std_srvs.srv import Trigger
from tf2_msgs.msg import TFMessage
from vision_msgs.msg import Detection3DArray

from seatrack_ros.core.health import State
from seatrack_ros.core.ids import first_id_now
from seatrack_ros.core.stream_time import NANOSECONDS
from seatrack_ros.core.time_budget import Ration, TimeBudget
from seatrack_ros.geometry.navigation import WORLD_FRAME
from seatrack_ros.geometry.rig import load_rig
from seatrack_ros.nodes import contact_messages, planner_messages
from seatrack_ros.nodes.ais_feed import AisFeed
from seatrack_ros.nodes.base import LATCHED, WALL_CLOCK, BaseNode, messages, run_node
from seatrack_ros.nodes.plan_display import PlanDisplay
from seatrack_ros.nodes.rig_feed import fed_state
from seatrack_ros.nodes.track_feed import TrackFeed
from seatrack_ros.outputs.nmea import Plotter
from seatrack_ros.settings import FusionSettings
from seatrack_ros.world.association import MOST_CONTACTS
from seatrack_ros.world.fusion import Fusion
from seatrack_ros.world.snapshot import Snapshot

_STARTING_S = 4.0  # for trackers that were launched with it to load, and to be discovered
_DRAW_EVERY_S = 0.2
_CONTACTS_SHARE = 0.2  # of the time; in a crowd the lists come less often than the frames
_VIEWS_SHARE = 0.1  # for the plan, and the same for the planners' outputs
_POLL_S = 0.05


class FusionNode(BaseNode[FusionSettings]):
    def __init__(self) -> None:
        super().__init__("fusion", lambda _: FusionSettings())
        self._rig = load_rig(self.settings.rig)
        self._started_s = time.monotonic()
        cameras = list(self._rig.cameras)
        state = fed_state(self, self._rig, {name: f"{name}/camera_info" for name in cameras})
        self._fusion = Fusion(state, self.settings, first_id_now())
        nmea = self.settings.nmea
        self._plotter = Plotter(nmea.address, nmea.first_number) if nmea.address else None
        address = self.settings.ais.address
        self._ais = AisFeed(address, self._fusion) if address else None
        budget = TimeBudget(cameras)
        self._contacts_ration = Ration(_CONTACTS_SHARE)
        self._has_news = False
        for name in cameras:
            TrackFeed(self, name, self._fusion, budget, self._on_tracks)
        self._outputs = [
            (self.create_publisher(Detection3DArray, "bearings", 10), contact_messages.bearings),
            (self.create_publisher(Detection3DArray, "contacts", 10), contact_messages.contacts),
            (
                self.create_publisher(DiagnosticArray, "contact_details", 100),
                contact_messages.details,
            ),
        ]
        self._health = self.create_publisher(DiagnosticArray, "camera_health", LATCHED)
        self._told_states: list[State] = []
        self._alarms = self.create_publisher(DiagnosticArray, "alarms", LATCHED)
        self._told_alarms: list[tuple[str, bool]] = []
        self._sectors = self.create_publisher(DiagnosticArray, "watched_sectors", 10)
        self._own_ship = self.create_publisher(DiagnosticArray, "own_ship", 10)
        self.create_service(Trigger, "~/acknowledge", self._on_acknowledge_all)
        self.create_subscription(String, "acknowledge", self._on_acknowledge, MOST_CONTACTS)
        self._plan = PlanDisplay(
            self,
            self._rig.vessel,
            partial(self._snapshot, with_contacts=True),
            lambda: self.settings.plan_range_m,
        )
        labels = self.create_publisher(DiagnosticArray, "contact_labels", 10)
        self._outputs.append((labels, self._plan.labels))
        self._obstacles = self.create_publisher(PointCloud2, "obstacles", 3)
        self._clear_water = self.create_publisher(LaserScan, "clear_water", 3)
        self._odometry = self.create_publisher(Odometry, "contact_odometry", MOST_CONTACTS)
        self._transforms = self.create_publisher(TFMessage, "/tf", 10)
        self._planned_s = 0.0
        for work in (self._plan.draw, self._publish_for_planners):
            rationed = partial(Ration(_VIEWS_SHARE).run, work)
            self.create_timer(_DRAW_EVERY_S, rationed, clock=WALL_CLOCK)
        self.create_timer(_POLL_S, self._poll, clock=WALL_CLOCK)
        self.create_timer(1.0, self._report, clock=WALL_CLOCK)

    def apply(self, settings: FusionSettings) -> None:
        self._fusion.settings = settings

    def close(self) -> None:
        if self._ais:
            self._ais.close()
        if self._plotter:
            with suppress(OSError):  # A dead link has been reported already.
                self._plotter.close()

    def _header(self, snapshot: Snapshot) -> Any:
        return messages.header(round(snapshot.time_s * NANOSECONDS), self._rig.vessel.frame)

    def _snapshot(self, with_contacts: bool) -> Snapshot:
        """A change of health goes out before anything else that is made from the snapshot."""
        snapshot = self._fusion.snapshot(time.monotonic(), with_contacts)
        if [camera.health.state for camera in snapshot.cameras.values()] != self._told_states:
            self._publish_health(snapshot)
        if [(alarm.name, alarm.acknowledged) for alarm in snapshot.alarms] != self._told_alarms:
            self._publish_alarms(snapshot)
        return snapshot

    def _publish_alarms(self, snapshot: Snapshot) -> None:
        known = {name for name, _ in self._told_alarms}
        if new := [alarm for alarm in snapshot.alarms if alarm.name not in known]:
            self.get_logger().warning("; ".join(f"{a.kind} alarm: {a.text}" for a in new))
        self._told_alarms = [(alarm.name, alarm.acknowledged) for alarm in snapshot.alarms]
        self._alarms.publish(contact_messages.alarms(self._header(snapshot), snapshot))

    def _on_acknowledge_all(self, _: Any, response: Any) -> Any:
        names = [name for name, _ in self._told_alarms]
        self._acknowledge(names)
        response.success = True
        response.message = f"acknowledged {', '.join(names)}" if names else "no alarm is raised"
        return response

    def _on_acknowledge(self, message: Any) -> None:
        self._acknowledge([message.data])

    def _acknowledge(self, names: list[str]) -> None:
        self._fusion.alarms.acknowledge(names)
        self._snapshot(with_contacts=False)

    def _publish_health(self, snapshot: Snapshot) -> None:
        self._told_states = [camera.health.state for camera in snapshot.cameras.values()]
        header = messages.header(self.get_clock().now().nanoseconds, self._rig.vessel.frame)
        self._health.publish(contact_messages.camera_health(header, snapshot))

    def _on_tracks(self) -> None:
        self._has_news = not self._contacts_ration.run(self._publish_contacts)

    def _poll(self) -> None:
        if self._ais:
            self._ais.read()
        if self._has_news:
            self._on_tracks()

    def _publish_for_planners(self) -> None:
        """With no watch, or no new frame, only the sectors come: silence is how Nav2 is told."""
        wanted = [
            publisher
            for publisher in (self._obstacles, self._clear_water, self._odometry)
            if publisher.get_subscription_count()
        ]
        snapshot = self._snapshot(with_contacts=bool(wanted))
        header = self._header(snapshot)
        self._sectors.publish(contact_messages.watched_sectors(header, snapshot))
        self._own_ship.publish(contact_messages.own_ship(header, snapshot))
        if not snapshot.watching or snapshot.time_s == self._planned_s:
            return
        self._planned_s = snapshot.time_s
        settings, height_m = self.settings.obstacles, self._rig.vessel.height_m
        if snapshot.own.world_frame == WORLD_FRAME:
            self._transforms.publish(planner_messages.world_link(header, snapshot, height_m))
        if self._clear_water in wanted:
            self._clear_water.publish(planner_messages.clear_water(header, snapshot, settings))
        if self._obstacles in wanted:
            cloud = planner_messages.obstacles(header, snapshot, settings, height_m)
            self._obstacles.publish(cloud)
        if self._odometry in wanted:
            for message in planner_messages.contact_odometry(header, snapshot):
                self._odometry.publish(message)

    def _publish_contacts(self) -> None:
        heard = [output for output in self._outputs if output[0].get_subscription_count()]
        snapshot = self._snapshot(with_contacts=bool(heard))
        for publisher, convert in heard:
            if (message := convert(self._header(snapshot), snapshot)) is not None:
                publisher.publish(message)

    def _report(self) -> None:
        snapshot = self._fusion.snapshot(time.monotonic())
        self._publish_health(snapshot)
        self._publish_alarms(snapshot)
        problems = snapshot.problems
        try:
            if self._plotter:
                self._plotter.send(snapshot)
        except OSError as error:
            problems.append(f"cannot send NMEA: {error.strerror}")
        figures: dict[str, Any] = {
            "contacts": len(snapshot.contacts) if snapshot.watching else "unknown"
        }
        for name, camera in snapshot.cameras.items():
            figures[f"{name}_state"] = camera.health.state.value
            figures[f"{name}_lost"] = camera.lost
            figures[f"{name}_boresight_deg"] = camera.boresight_deg
            figures[f"{name}_ais_offset_deg"] = camera.ais_offset_deg
        if self._ais:
            figures["ais_vessels"] = len(self._fusion.ais.table)
        starting = time.monotonic() - self._started_s < _STARTING_S
        self.diagnose("; ".join(problems), figures, snapshot.has_failed(starting))


def main() -> int:
    return run_node(FusionNode)


if __name__ == "__main__":
    raise SystemExit(main())
