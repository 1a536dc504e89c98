"""The `camera_list` node: with no rig there is no plan, so RViz shows each camera's state."""

import time
from functools import partial
from typing import Any

from diagnostic_msgs.msg import DiagnosticStatus
from vision_msgs.msg import Detection2DArray

from seatrack_ros.core.health import Health, State
from seatrack_ros.nodes.base import LATCHED, WALL_CLOCK, BaseNode, run_node
from seatrack_ros.nodes.health_messages import read_health
from seatrack_ros.nodes.sheet_markers import SheetMarkers
from seatrack_ros.outputs.plan_texts import rigless_sheet
from seatrack_ros.settings import CameraListSettings

_DRAW_EVERY_S = 0.5
_SILENT_S = 3.0  # A tracker reports once a second.
_SILENT = Health(State.SILENT, "its tracker is not heard")


class CameraList(BaseNode[CameraListSettings]):
    def __init__(self) -> None:
        super().__init__("camera_list", lambda _: CameraListSettings())
        names = self.settings.cameras.replace(",", " ").split()
        self._reports = dict.fromkeys(names, (_SILENT, 0.0))  # each with when it came
        self._tracks: dict[str, int] = {}
        self._markers = SheetMarkers(self, [])
        for name in names:
            on_health = partial(self._on_health, name)
            on_tracks = partial(self._on_tracks, name)
            self.create_subscription(DiagnosticStatus, f"{name}/health", on_health, LATCHED)
            self.create_subscription(Detection2DArray, f"{name}/detections", on_tracks, 1)
        self.create_timer(_DRAW_EVERY_S, self._draw, clock=WALL_CLOCK)

    def _on_health(self, camera: str, message: Any) -> None:
        self._reports[camera] = read_health(message)[0], time.monotonic()

    def _on_tracks(self, camera: str, message: Any) -> None:
        self._tracks[camera] = len(message.detections)

    def _draw(self) -> None:
        healths = {
            name: health if time.monotonic() - came_s < _SILENT_S else _SILENT
            for name, (health, came_s) in self._reports.items()
        }
        self._markers.publish(rigless_sheet(healths, self._tracks))


def main() -> int:
    return run_node(CameraList)


if __name__ == "__main__":
    raise SystemExit(main())
