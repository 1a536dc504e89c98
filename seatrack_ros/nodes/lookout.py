"""The `lookout` node: a page for the crew's laptop or phone, and the record."""

import json
import time
from functools import partial
from typing import Any

from diagnostic_msgs.msg import DiagnosticArray
from rclpy.exceptions import InvalidTopicNameException
from rclpy.validate_topic_name import validate_topic_name

from seatrack_ros.core.errors import InputError
from seatrack_ros.core.time_budget import Ration
from seatrack_ros.geometry.rig import load_rig
from seatrack_ros.nodes.base import WALL_CLOCK, BaseNode, run_node
from seatrack_ros.nodes.lookout_commands import Commands
from seatrack_ros.nodes.lookout_feeds import FusionFeed, PictureFeed, feed_camera
from seatrack_ros.outputs.lookout.board import Board
from seatrack_ros.outputs.lookout.cameras import Camera
from seatrack_ros.outputs.lookout.live import PLAN, STATE, packed, picture_channel
from seatrack_ros.outputs.lookout.logbook import Logbook, track_sightings
from seatrack_ros.outputs.lookout.recorder import Recorder
from seatrack_ros.outputs.lookout.server import Server
from seatrack_ros.settings import LookoutSettings

_TICK_S = 0.2
_MOST_CAMERAS = 16
_LOG_SHARE = 0.1  # of the time; a crowd is logged less often
_HEALTH_TYPE = "diagnostic_msgs/msg/DiagnosticStatus"


class LookoutNode(BaseNode[LookoutSettings]):
    def __init__(self) -> None:
        super().__init__("lookout", lambda _: LookoutSettings())
        settings = self.settings
        self._named = _named_cameras(settings)
        self._board = Board(bool(settings.rig), time.monotonic())
        self._fusion = FusionFeed(self, self._board, with_figures=bool(settings.record.folder))
        self._commands = Commands(self, self._board)
        self._server = Server(settings, self._commands.submit, self.get_logger().error)
        self._recorder = Recorder(settings.record) if settings.record.folder else None
        self._logbook = Logbook(self._recorder.keep) if self._recorder else None
        self._log_ration = Ration(_LOG_SHARE)
        self._plan = PictureFeed(self, "plan_only_image/compressed", self._on_plan)
        self._pictures: dict[str, PictureFeed] = {}
        self._find_cameras()
        self.create_subscription(DiagnosticArray, "/diagnostics", self._on_diagnostics, 20)
        self.create_timer(_TICK_S, self._tick, clock=WALL_CLOCK)
        self.create_timer(1.0, self._find_cameras, clock=WALL_CLOCK)
        self.create_timer(1.0, self._report, clock=WALL_CLOCK)
        self.get_logger().info(f"the page is at {self._server.url}")

    def close(self) -> None:
        self._server.close()
        if self._logbook and self._recorder:
            self._logbook.save()
            self._recorder.close()

    def _find_cameras(self) -> None:
        """One that has been found stays, so that its death shows."""
        found = self._named or [*self._fusion.cameras, *self._running_trackers()]
        for camera in map(Camera, filter(_is_namespace, found)):
            if camera.name not in self._pictures and len(self._pictures) < _MOST_CAMERAS:
                self._add(camera)

    def _add(self, camera: Camera) -> None:
        self._board.cameras[camera.name] = camera
        feed_camera(self, camera)
        self._commands.add_camera(camera)
        topic = f"{camera.namespace}/crew_image/compressed"
        self._pictures[camera.name] = PictureFeed(self, topic, partial(self._on_picture, camera))
        self._server.set_cameras(self._pictures)

    def _running_trackers(self) -> list[str]:
        topics = dict(self.get_topic_names_and_types())
        here = self.get_namespace().rstrip("/") + "/"
        spaces = [t.removesuffix("/health") for t, kinds in topics.items() if _HEALTH_TYPE in kinds]
        return [
            space.removeprefix(here)
            for space in sorted(spaces)
            if f"{space}/".startswith(here) and self.count_publishers(f"{space}/detections")
        ]

    def _tick(self) -> None:
        now_s = time.monotonic()
        live = self._server.live
        self._board.check(now_s)
        if self._logbook:
            self._log_ration.run(partial(self._log, self._logbook, now_s))
        for_record = self._logbook.wanted_cameras(now_s) if self._logbook else set()
        for name, feed in self._pictures.items():
            feed.set_wanted(name in for_record or live.is_wanted(picture_channel(name)))
        self._plan.set_wanted(live.is_wanted(PLAN))
        if live.viewers:
            self._fusion.read_list()
            record = self._recorder and {"problem": self._recorder.problem}
            state = self._board.state(now_s) | {"time_s": now_s, "record": record}
            self._server.publish(STATE, json.dumps(state))

    def _log(self, logbook: Logbook, now_s: float) -> None:
        sightings = self._fusion.sightings(now_s) + track_sightings(self._board.track_rows(now_s))
        logbook.note(sightings, self._board.alarms(now_s), now_s, time.time())

    def _on_picture(self, camera: Camera, stamp_ns: int, jpeg: bytes) -> None:
        now_s = time.monotonic()
        about = {"camera": camera.name, "stamp_ns": str(stamp_ns), "time_s": now_s}
        self._server.publish(picture_channel(camera.name), packed(about, jpeg))
        if self._logbook:
            try:
                self._logbook.note_picture(camera, stamp_ns, jpeg, now_s)
            except InputError as error:
                self.get_logger().warning(f"no picture for the record: {error}", once=True)

    def _on_plan(self, stamp_ns: int, jpeg: bytes) -> None:
        about = {"stamp_ns": str(stamp_ns), "time_s": time.monotonic()}
        self._server.publish(PLAN, packed(about, jpeg))

    def _on_diagnostics(self, message: Any) -> None:
        pointing = self.resolve_topic_name("pointing")
        for pair in (p for s in message.status if s.name == pointing for p in s.values):
            if pair.key == "activity":
                self._board.note_head(pair.value, time.monotonic())

    def _report(self) -> None:
        problem = self._recorder.problem if self._recorder else ""
        figures = {"viewers": self._server.live.viewers, "cameras": ",".join(self._pictures)}
        self.diagnose(problem, figures, failed=bool(problem))


def _named_cameras(settings: LookoutSettings) -> list[str]:
    of_rig = list(load_rig(settings.rig).cameras) if settings.rig else []
    names = settings.cameras.replace(",", " ").split() or of_rig
    if len(names) > _MOST_CAMERAS:
        raise InputError(f"the page shows up to {_MOST_CAMERAS} cameras; name them in `cameras`")
    if wrong := [name for name in names if not _is_namespace(name)]:
        raise InputError(f"cameras: {wrong[0]!r} is not a ROS namespace")
    return names


def _is_namespace(name: str) -> bool:
    try:
        return bool(validate_topic_name(f"{name}/health"))
    except InvalidTopicNameException:
        return False


def main() -> int:
    return run_node(LookoutNode)


if __name__ == "__main__":
    raise SystemExit(main())
