"""Own ship under way, and a boat that will pass it at a chosen distance."""

from dataclasses import replace

import numpy as np

from seatrack_ros.simulation.hulls import LENGTHS_M, build_hull
from seatrack_ros.simulation.scene import Scene
from seatrack_ros.simulation.vessels import Vessel

# Own speed and the boat's in m/s, and the boat's heading from own in degrees
_ENCOUNTERS = {
    "head-on": ((3, 6), (3, 7), (172, 188)),
    "crossing": ((3, 6), (3, 7), (60, 120)),
    "overtaking": ((6, 9), (1.5, 3), (-10, 10)),
}
ENCOUNTERS = tuple(_ENCOUNTERS)
_HULLS = ("trawler", "yacht", "sailboat", "skiff")
_FIRST_HEIGHTS = (40, 50)  # its range at the start, in heights of the camera
_WATCHED_S = 15.0  # The cameras look at where it will be after this long.
_PAN = np.radians(1.0)  # so little that it stays in their view


def with_encounter(scene: Scene, kind: str, miss_m: float, hull: str = "") -> Scene:
    """The scene with that boat as its last vessel, and the cameras turned to it."""
    rng = np.random.default_rng([scene.seed, ENCOUNTERS.index(kind)])
    own_speed, speed, heading_deg = (rng.uniform(*limits) for limits in _ENCOUNTERS[kind])
    heading = np.radians(heading_deg) * rng.choice([-1, 1])
    closing = speed * np.exp(1j * heading) - own_speed
    range_m = max(rng.uniform(*_FIRST_HEIGHTS) * scene.motion.height_m, 1.5 * miss_m)
    aside = np.arcsin(miss_m / range_m) * rng.choice([-1, 1])
    start = -closing / abs(closing) * range_m * np.exp(1j * aside)
    hull = hull or rng.choice(_HULLS)
    boat = Vessel(
        build_hull(rng, hull),
        rng.uniform(*LENGTHS_M[hull]),
        (start.real, start.imag),
        heading,
        speed,
        wake=rng.uniform(0.3, 1.5),
    )
    yaw = float(np.angle(start + closing * _WATCHED_S))
    vessels = [*(_turned(vessel, yaw) for vessel in scene.vessels), boat]
    motion = scene.motion
    motion = replace(motion, rest=(yaw, *motion.rest[1:]), swing=(_PAN, *motion.swing[1:]))
    return replace(scene, motion=motion, vessels=[replace(v, own_speed=own_speed) for v in vessels])


def _turned(vessel: Vessel, yaw: float) -> Vessel:
    start = complex(*vessel.start) * np.exp(1j * yaw)
    return replace(vessel, start=(start.real, start.imag), heading=vessel.heading + yaw)
