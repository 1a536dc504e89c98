"""A pan-tilt head that obeys late, looking at a boat that crosses to and fro."""

from collections import deque
from dataclasses import replace

import numpy as np

from seatrack_ros.core.boxes import Array
from seatrack_ros.core.errors import InputError
from seatrack_ros.geometry.kinematics import pose
from seatrack_ros.geometry.rig import Rig
from seatrack_ros.geometry.sea import angles_of, direction
from seatrack_ros.settings import SimulatorSettings, band_of
from seatrack_ros.simulation.backdrop import Backdrop, Weather
from seatrack_ros.simulation.hulls import build_hull
from seatrack_ros.simulation.palettes import palette
from seatrack_ros.simulation.scene import Motion, Scene, Shot
from seatrack_ros.simulation.vessels import Vessel
from seatrack_ros.simulation.view import Lens, View

_LEG_S = 24.0  # The boat turns about after this long.


class SimulatedRig:
    """The boat lies still until the head is first told to move, so that it is there to be found."""

    def __init__(self, rig: Rig, settings: SimulatorSettings) -> None:
        self.camera, self._settings = rig.head_camera, settings
        camera, head = rig.cameras[self.camera], rig.vessel.head
        self.joints, self.angles = [head.pan_joint, head.tilt_joint], np.zeros(2)
        self._chain, self._max_rate = rig.chains[self.camera], np.radians(2 * head.max_rate_deg_s)
        position, rotation = pose(self._chain, dict.fromkeys(self.joints, 0.0))
        self._height_m = rig.vessel.height_m + position[2]
        if not (camera.fov_deg and camera.width and camera.height and self._height_m > 0):
            raise InputError(
                f"cameras.{self.camera} needs fov_deg, width, height and to be above the water"
            )
        self.lens = Lens(camera.width, camera.height, camera.fov_deg)
        rng, self._band = np.random.default_rng(settings.seed), band_of(self.camera)
        backdrop = Backdrop(rng, Weather(0.3, 30_000, 0.4, coast=True), 1 / self.lens.focal)
        colours = {self._band: palette(rng, self._band, "day")}
        self._scene = Scene(
            settings.seed, backdrop, Motion(self._height_m), {self._band: self.lens}, colours
        )
        self._range_m = self._height_m / np.radians(camera.fov_deg / 6)
        self._first_bearing = angles_of(rotation[:, 2])[0] - np.radians(camera.fov_deg / 5)
        self._boat = Vessel(
            build_hull(rng, "trawler"), self._range_m * np.radians(camera.fov_deg / 7), (0, 0), 0, 0
        )
        self._pending: deque[tuple[float, Array]] = deque()
        self._goal, self._time_s, self._under_way_s = np.zeros(2), 0.0, np.inf

    def command(self, time_s: float, angles: Array) -> None:
        self._pending.append((time_s + self._settings.lag_s, angles))
        self._under_way_s = min(self._under_way_s, time_s)

    def advance(self, time_s: float) -> None:
        while self._pending and self._pending[0][0] <= time_s:
            self._goal = self._pending.popleft()[1]
        step, self._time_s = self._max_rate * (time_s - self._time_s), time_s
        self.angles = np.clip(self._goal, self.angles - step, self.angles + step)

    def shoot(self) -> Shot:
        legs, along_s = divmod(max(self._time_s - self._under_way_s, 0), _LEG_S)
        travelled = np.radians(self._settings.target_deg_s) * (
            _LEG_S - along_s if legs % 2 else along_s
        )
        bearing = self._first_bearing + travelled
        x, y, _ = direction(bearing) * self._range_m
        self._scene.vessels = [replace(self._boat, start=(x, y), heading=-bearing - np.pi / 2)]
        rotation = pose(self._chain, dict(zip(self.joints, self.angles, strict=True)))[1]
        view = View.turned(self.lens, self._height_m, rotation)
        return self._scene.shoot(self._band, round(self._time_s * self._scene.fps), view)
