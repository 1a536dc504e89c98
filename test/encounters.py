"""A boat and own ship on paper, seen by the rig of `rigs`. Vectors are north + i east."""

import cmath

import numpy as np
import pyais
from rigs import IMU, fusion, turn

from seatrack_ros.core.boxes import Boxes
from seatrack_ros.geometry.own_ship import Place

METRES_A_DEGREE = 110_574.3 + 111_319.5j  # at the equator
UNDER_WAY = {"imu": IMU, "gnss": {"topic": "/fix"}}
HOME = Place(0.0, 10.0)


def place_of(where):
    return Place(where.real / METRES_A_DEGREE.real, 10 + where.imag / METRES_A_DEGREE.imag)


def box_of(offset, identity=1, size_m=(8, 3)):
    """Of a boat that far ahead and to starboard of a camera 10 m up; cut to the picture."""
    if offset.real < 1:
        return Boxes.of()
    scale = 1000 / offset.real
    middle = 500 + offset.imag * scale
    foot = 400 + (10 + abs(offset) ** 2 / 14.87e6) * scale
    half = size_m[0] / 2 * scale * abs(offset) / offset.real
    low = np.clip([middle - half, foot - size_m[1] * scale], 0, (1000, 800))
    high = np.clip([middle + half, foot], 0, (1000, 800))
    return Boxes.of([*low, *high - low], identity, 0.9)[(high - low > 1).all(keepdims=True)]


def voyage(start, velocity, own_velocity=0j, seconds=20, fused=None, heading=None, hidden=(0, 0)):
    """Yields the time, the boat's true offset and a snapshot, five times a second."""
    fused = fused or fusion(**UNDER_WAY)
    for time_s in np.arange(0, seconds, 0.2):
        own = own_velocity * time_s
        offset = start + velocity * time_s - own
        bow = heading(time_s) if heading else 0.0
        fused.state.add_orientation(5 + time_s, turn("z", 90 - np.degrees(bow)))
        fused.state.navigation.add_fix(5 + time_s, place_of(own), 0.1)
        for camera, settings in fused.state.rig.cameras.items():
            seen_as = offset * cmath.rect(1, np.radians(settings.yaw_deg) - bow)
            is_hidden = hidden[0] <= time_s < hidden[1]
            fused.update(camera, 5 + time_s, time_s, Boxes.of() if is_hidden else box_of(seen_as))
        yield time_s, offset, fused.snapshot(time_s)


def ais_bytes(mmsi, where, velocity=0j, name=""):
    place = place_of(where)
    position = {"type": 1, "mmsi": mmsi, "lat": place.latitude_deg, "lon": place.longitude_deg}
    position |= {"speed": abs(velocity) / 0.514444, "course": np.angle(velocity, deg=True) % 360}
    messages = [position] + [{"type": 5, "mmsi": mmsi, "shipname": name}] * bool(name)
    lines = [line for m in messages for line in pyais.encode_dict(m, sentence_type="VDM")]
    return "\r\n".join(lines).encode()
