"""A pan-tilt head that obeys late, looking at a boat that crosses to and fro."""

from collections import deque
from dataclasses import replace

import numpy as np

from seatrack_ros.core.boxes import Array
from seatrack_ros.core.errors import InputError
from seatrack_ros.geometry.kinematics import pose
from seatrack_ros.geometry.rig import Rig
from seatrack_ros.geometry.sea import angles_of, direction, wrapped
from seatrack_ros.settings import SimulatorSettings
from seatrack_ros.simulation.backdrop import Backdrop, Weather
from seatrack_ros.simulation.hulls import build_hull
from seatrack_ros.simulation.palettes import palette
from seatrack_ros.simulation.scene import Motion, Scene, Shot
from seatrack_ros.simulation.vessels import Vessel
from seatrack_ros.simulation.view import Lens, View

_LEG_S = 24.0  # The boat turns about after this long under way.
_SPARE_SPEED = 2  # The head can turn this much faster than it is told to.
_WEATHER = Weather(0.3, 30_000, 0.4, coast=True)
# The boat, in fields of view
_BELOW_LEVEL = 1 / 6
_FIRST_TO_PORT = 1 / 5
_LENGTH = 1 / 7
_FARTHEST_AHEAD = 0.3  # of the picture's middle; its bow is then still in the picture


class SimulatedRig:
    """The boat lies still until the head is first told to move, so that it is there to be found.

    It also waits at the picture's edge, so that a pause of a busy computer does not lose it.
    """

    def __init__(self, rig: Rig, settings: SimulatorSettings) -> None:
        self.camera = rig.head_camera
        camera = rig.cameras[self.camera]
        head = rig.vessel.head
        self.joints = [head.pan_joint, head.tilt_joint]
        self.angles = np.zeros(2)
        self._settings = settings
        self._chain = rig.chains[self.camera]
        self._max_rate = np.radians(_SPARE_SPEED * head.max_rate_deg_s)
        position, rotation = self._pose()
        self._height_m = rig.vessel.height_m + position[2]
        if not (camera.fov_deg and camera.width and camera.height and self._height_m > 0):
            raise InputError(
                f"cameras.{self.camera} needs fov_deg, width, height and to be above the water"
            )
        self.lens = Lens(camera.width, camera.height, camera.fov_deg)
        self._band = rig.band(self.camera)
        rng = np.random.default_rng(settings.seed)
        backdrop = Backdrop(rng, _WEATHER, 1 / self.lens.focal)
        colours = {self._band: palette(rng, self._band, "day")}
        self._scene = Scene(
            settings.seed, backdrop, Motion(self._height_m), {self._band: self.lens}, colours
        )
        self._fov = np.radians(camera.fov_deg)
        self._range_m = self._height_m / (self._fov * _BELOW_LEVEL)
        self._first_bearing = angles_of(rotation[:, 2])[0] - self._fov * _FIRST_TO_PORT
        length_m = self._range_m * self._fov * _LENGTH
        self._boat = Vessel(build_hull(rng, "trawler"), length_m, (0, 0), 0, 0)
        self._pending: deque[tuple[float, Array]] = deque()
        self._goal = np.zeros(2)
        self._time_s = 0.0
        self._set_off_s = np.inf
        self._under_way_s = 0.0

    def command(self, time_s: float, angles: Array) -> None:
        self._pending.append((time_s + self._settings.lag_s, angles))
        self._set_off_s = min(self._set_off_s, time_s)

    def advance(self, time_s: float) -> None:
        while self._pending and self._pending[0][0] <= time_s:
            self._goal = self._pending.popleft()[1]
        step = self._max_rate * (time_s - self._time_s)
        self.angles = np.clip(self._goal, self.angles - step, self.angles + step)
        later_s = self._under_way_s + max(time_s - max(self._time_s, self._set_off_s), 0)
        off_middle = self._off_middle(later_s)
        if off_middle <= max(self._fov * _FARTHEST_AHEAD, self._off_middle(self._under_way_s)):
            self._under_way_s = later_s
        self._time_s = time_s

    def shoot(self) -> Shot:
        bearing = self._bearing(self._under_way_s)
        x, y, _ = direction(bearing) * self._range_m
        self._scene.vessels = [replace(self._boat, start=(x, y), heading=-bearing - np.pi / 2)]
        view = View.turned(self.lens, self._height_m, self._pose()[1])
        return self._scene.shoot(self._band, round(self._time_s * self._scene.fps), view)

    def _pose(self) -> tuple[Array, Array]:
        return pose(self._chain, dict(zip(self.joints, self.angles, strict=True)))

    def _bearing(self, under_way_s: float) -> float:
        legs, along_s = divmod(under_way_s, _LEG_S)
        from_start_s = _LEG_S - along_s if legs % 2 else along_s
        return self._first_bearing + np.radians(self._settings.target_deg_s) * from_start_s

    def _off_middle(self, under_way_s: float) -> float:
        looking = angles_of(self._pose()[1][:, 2])[0]
        return float(abs(wrapped(self._bearing(under_way_s) - looking)))
