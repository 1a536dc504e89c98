"""Matching contacts to AIS on real data: FVessel's boxes, and Autoferry's bearings."""

import csv
import json
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks.context import Context, table
from seatrack_ros.core.boxes import Boxes
from seatrack_ros.geometry.calibration import Calibration
from seatrack_ros.geometry.own_ship import Place
from seatrack_ros.geometry.rig import parse_rig
from seatrack_ros.geometry.sea import wrapped
from seatrack_ros.geometry.state import RigState
from seatrack_ros.settings import FusionSettings
from seatrack_ros.world.ais_sentences import KNOT_M_S, AisReport
from seatrack_ros.world.fusion import Fusion

TUNED_ON, REPORTED = (2, 3, 13, 16), (4, 5, 6, 17, 22)
_FVESSEL_START_S = 1654315512
_FVESSEL_RIG = {
    "height_m": 20,
    "shore": {"latitude_deg": 30.60028, "longitude_deg": 114.32722, "heading_deg": 352},
    "sway_deg": 1,  # Its tilt is given in whole degrees.
    "cameras": {"vis": {"pitch_deg": 4}},
}
_FVESSEL_LENS = Calibration((2560, 1440), (2391.26, 0, 1305.04, 0, 2446.89, 855.21, 0, 0, 1))
_TRONDHEIM = Place(63.439, 10.399)
_BANDS = {3: "ir", 4: "vis"}
_FACES = 3  # Each band's ring of cameras is stood in for by three of 120 degrees.
_FOCAL_PX = 1000
_BOX_DEG = 2.0  # The set has no sizes; this is about what its bearings scatter by.
_SEES_DEG = 5.0  # A camera sees a target if it has a bearing this near the true one.
_EVERY_S = 0.19  # IR's frames are thinned to the rate of VIS's.


def fvessel(folder: Path) -> list:
    fusion = Fusion(RigState(parse_rig(_FVESSEL_RIG)), FusionSettings())
    fusion.state.add_calibration("vis", 0, _FVESSEL_LENS)
    with (folder / "ais.csv").open() as file:
        heard = sorted(csv.DictReader(file), key=lambda row: int(row["timestamp"]))
    rows = np.loadtxt(folder / "boxes.txt", delimiter=",")
    counts: Counter[str] = Counter()
    for second in np.unique(rows[:, 0]):
        time_s = _FVESSEL_START_S + second
        while heard and int(heard[0]["timestamp"]) <= 1000 * time_s:
            row = heard.pop(0)
            place = Place(float(row["lat"]), float(row["lon"]))
            motion = float(row["speed"]) * KNOT_M_S, float(row["course"])
            report = AisReport(int(row["mmsi"]), False, place, *motion)
            fusion.add_ais(report, int(row["timestamp"]) / 1000)
        now = rows[rows[:, 0] == second]
        fusion.update("vis", time_s, time_s, Boxes.of(now[:, 2:6], now[:, 1]))
        for contact in fusion.snapshot(time_s).contacts:
            if track := contact.tracks.get("vis"):  # Fusion sees only a number in it.
                counts[{track: "right", None: "none"}.get(contact.mmsi, "wrong")] += 1
    offset_deg = fusion.snapshot(time_s).cameras["vis"].ais_offset_deg
    return [len(rows), counts["right"] / len(rows), counts["wrong"], offset_deg]


def _ring() -> dict:
    width = round(2 * _FOCAL_PX * np.tan(np.radians(62)))
    lens = {"fov_deg": 124, "width": width, "height": 400}
    return {
        f"{band}{k}": lens | {"yaw_deg": -360 / _FACES * k}
        for band in _BANDS.values()
        for k in range(_FACES)
    }


def _faces(bearings: np.ndarray, width: int) -> Iterator[tuple[int, Boxes]]:
    """Boxes on the horizon, so with no range, and with no track behind their ids."""
    for face in range(_FACES):
        off = wrapped(bearings - 2 * np.pi / _FACES * face)
        own = abs(off) <= np.pi / _FACES
        half = np.radians(_BOX_DEG) / 2
        left, right = (width / 2 + _FOCAL_PX * np.tan(off[own] + side) for side in (-half, half))
        height = 2 * half * _FOCAL_PX / np.cos(off[own])
        xywh = np.column_stack([left, 200 - height / 2, right - left, height])
        yield face, Boxes.of(xywh)


def autoferry(folder: Path, run: int) -> Counter[str]:
    scans, truths = (
        json.loads((folder / f"scenario{run}_{part}.json").read_text())
        for part in ("detections", "groundTruth")
    )
    paths = defaultdict(dict)
    for target in (target for row in truths for target in row):
        paths[target["targetID"]][target["time"]] = complex(*target["position"][:2])

    def true_place(target: int, time_s: float) -> complex:
        times_s, places = zip(*sorted(paths[target].items()), strict=True)
        return complex(np.interp(time_s, times_s, places))

    cameras = _ring()
    document = {"imu": {"topic": "/imu", "heading": True}, "gnss": {"topic": "/fix"}}
    fusion = Fusion(RigState(parse_rig(document | {"cameras": cameras})), FusionSettings())
    counts: Counter[str] = Counter()
    told_s = dict.fromkeys(paths, -np.inf)
    used_s = dict.fromkeys(_BANDS, -np.inf)
    for scan in (scan for scan in scans if scan["sensorID"] in _BANDS):
        time_s, own = scan["time"], complex(*scan["ownshipPosition"])
        if time_s - used_s[scan["sensorID"]] < _EVERY_S:
            continue
        used_s[scan["sensorID"]] = time_s
        fusion.state.add_orientation(time_s, np.array([0, 0, 1, 1]) / 2**0.5)
        fusion.state.navigation.add_fix(time_s, Place(*map(float, _TRONDHEIM.moved(own))), 0.5)
        places = {target: true_place(target, time_s) for target in paths}
        for target, place in places.items():
            if time_s - told_s[target] >= 10:
                told_s[target] = time_s
                velocity = place - true_place(target, time_s - 1)
                where = Place(*map(float, _TRONDHEIM.moved(place)))
                course_deg = np.angle(velocity, deg=True) % 360
                fusion.add_ais(AisReport(target, False, where, abs(velocity), course_deg), time_s)
        bearings = np.atleast_1d(np.array(scan["measurement"], float))
        for face, boxes in _faces(bearings, cameras["ir0"]["width"]):
            fusion.update(f"{_BANDS[scan['sensorID']]}{face}", time_s, time_s, boxes)
        true = {target: np.angle(place - own) for target, place in places.items()}
        contacts = fusion.snapshot(time_s).contacts
        named = {c.mmsi: np.radians(c.bearing_deg) for c in contacts if c.mmsi}
        counts.update(_verdicts(true, bearings, named))
    return counts


def _verdicts(true: dict[int, float], bearings: np.ndarray, named: dict[int, float]) -> list[str]:
    """Wrong: its MMSI is on a contact that lies elsewhere."""
    near = np.radians(_SEES_DEG)
    return [
        "none"
        if target not in named
        else "right"
        if abs(wrapped(named[target] - bearing)) < near
        else "wrong"
        for target, bearing in true.items()
        if (abs(wrapped(bearings - bearing)) < near).any()
    ]


def run(context: Context) -> None:
    header = ["Boxes", "Share with the right MMSI", "With a wrong one", "Offset shown (deg)"]
    table("FVessel", header, [fvessel(context.data / "world/fvessel")])
    counts = {str(run): autoferry(context.data / "world/autoferry", run) for run in REPORTED}
    counts["all"] = sum(counts.values(), Counter())
    rows = (
        [name, own.total(), own["right"] / own.total(), f"{own['wrong'] / own.total():.3f}"]
        for name, own in counts.items()
    )
    table("Autoferry", ["Run", "Sightings", "Right", "Wrong"], rows)
