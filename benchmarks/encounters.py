"""Closest approach and alarms in synthetic encounters."""

import cmath
from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np
from scipy.spatial.transform import Rotation

from benchmarks.context import Context, table
from seatrack_ros.core.boxes import Boxes, enclosing, iou, visible
from seatrack_ros.evaluation.motion import MotionScores, TrueState, told
from seatrack_ros.geometry.horizon import HorizonLine
from seatrack_ros.geometry.own_ship import Place
from seatrack_ros.geometry.rig import parse_rig
from seatrack_ros.geometry.state import RigState
from seatrack_ros.pipeline import Pipeline
from seatrack_ros.settings import AlarmSettings, FusionSettings, band_settings
from seatrack_ros.simulation.encounters import ENCOUNTERS, with_encounter
from seatrack_ros.simulation.presets import sea_scene
from seatrack_ros.simulation.scene import Scene
from seatrack_ros.simulation.synth import HOME, rig_of
from seatrack_ros.world.fusion import Fusion
from seatrack_ros.world.snapshot import ContactReport

FIRST_SEED = 900  # Those below were tuned on.
_FPS = 10
_SIZE = (640, 288)
_PICTURED_S = 22
_IN_TIME_S = 20  # before the closest approach
_ON_TARGET = 0.1  # IoU; a box of only a sail or a deckhouse is still that boat's
# Of a second boat that crosses the first in the picture
_CROSSED_S = (8, 14)
_APART = (1.05, 1.4)  # the ratio of their ranges
_ACROSS = (0.8, 2.3)  # its heading from the line of sight, in radians
_CROSSING_M_S = (2, 5)
Frame = tuple[Boxes, HorizonLine | None, Boxes]  # tracks, horizon and labels


def encounter(seed: int, miss_m: float) -> Scene:
    scene = sea_scene(seed, targets=0, ir_size=_SIZE)
    scene = replace(scene, fps=_FPS, lenses={"ir": scene.lenses["ir"]})
    return with_encounter(scene, ENCOUNTERS[seed % len(ENCOUNTERS)], miss_m)


def overlapping(seed: int, miss_m: float) -> Scene:
    """With a second boat, nearer or further, which crosses the first in the picture."""
    scene = encounter(seed, miss_m)
    rng = np.random.default_rng([seed, len(ENCOUNTERS)])
    boat = scene.vessels[-1]
    crossed_s = rng.uniform(*_CROSSED_S)
    place = complex(*boat.position(crossed_s)) * rng.uniform(*_APART) ** rng.choice([-1, 1])
    heading = cmath.phase(place) + rng.choice([-1, 1]) * rng.uniform(*_ACROSS)
    speed = rng.uniform(*_CROSSING_M_S)
    start = place - (cmath.rect(speed, heading) - boat.own_speed) * crossed_s
    other = replace(boat, start=(start.real, start.imag), heading=heading, speed=speed)
    return replace(scene, vessels=[other, boat])


def pictured(scene: Scene) -> Iterator[Frame]:
    pipeline = Pipeline(band_settings("ir"))
    for index in range(_PICTURED_S * _FPS):
        shot = scene.shoot("ir", index)
        result = pipeline.track(shot.image, round((1 + index / _FPS) * 1e9))
        line = result.horizon
        horizon = line and HorizonLine(line.ends(result.grey.shape), line.confidence)
        yield result.tracks, horizon, shot.targets


def boxed(scene: Scene, seconds: float) -> Iterator[Frame]:
    """The true box, with sides that wander by 0.7 px and 4% for 0.5 s, and a tenth missed."""
    rng = np.random.default_rng(scene.seed)
    boat = scene.vessels[-1]
    wander = rng.normal(size=4)
    kept = np.exp(-1 / (0.5 * _FPS))
    for index in range(round(seconds * _FPS)):
        view = scene.motion.view(scene.lenses["ir"], index / _FPS)
        faces = boat.placed(boat.hull.faces[boat.hull.solid], index / _FPS, rocking=0.04)
        corners, depths = view.project(faces.reshape(-1, 3))
        box = enclosing(corners)
        wander = kept * wander + np.sqrt(1 - kept**2) * rng.normal(size=4)
        low, high = wander.reshape(2, 2) * np.hypot(0.7, 0.04 * box[2:])
        boxes = Boxes.of([box, [*(box[:2] + low), *(box[2:] + high - low)]], 1, 0.9)
        label, track = (visible(boxes[[k]], _SIZE[::-1]) for k in range(2))
        is_ahead = depths.min() > 1
        yield track[: int(is_ahead and rng.random() > 0.1)], None, label[: int(is_ahead)]


def fused(
    scene: Scene, frames: Iterable[Frame]
) -> Iterator[tuple[float, list[ContactReport], Boxes, Boxes]]:
    """The stated height is 5% off, the IMU has 0.05 degrees of noise, and 1 Hz fixes 0.5 m."""
    rng = np.random.default_rng(scene.seed)
    document = rig_of(scene)
    document["height_m"] *= 1 + 0.05 * (-1) ** scene.seed
    document["cameras"]["ir"] |= dict(zip(("width", "height"), _SIZE, strict=True))
    fusion = Fusion(RigState(parse_rig(document)), FusionSettings())
    for index, (tracks, horizon, labels) in enumerate(frames):
        time_s = index / _FPS
        attitude = scene.motion.view(scene.lenses["ir"], time_s).attitude
        attitude += rng.normal(0, np.radians(0.05), 3)
        fusion.state.add_orientation(1 + time_s, Rotation.from_euler("ZYX", attitude).as_quat())
        if index % _FPS == 0:
            where = HOME.moved(1j * scene.own_speed * time_s + complex(*rng.normal(0, 0.5, 2)))
            fusion.state.navigation.add_fix(1 + time_s, Place(*map(float, where)), 2.0)
        fusion.update("ir", 1 + time_s, time_s, tracks, horizon)
        if index % 5 == 0:
            yield time_s, fusion.snapshot(time_s).contacts, tracks, labels


def true_states(scene: Scene, time_s: float, vessel: int = -1) -> tuple[TrueState, TrueState]:
    boat = scene.vessels[vessel]
    place, velocity = (complex(y, x) for x, y in (boat.position(time_s), boat.velocity(time_s)))
    return TrueState(0j, 1j * scene.own_speed, cmath.pi / 2), TrueState(place, velocity, 0)


def score(scene: Scene, frames: Iterable[Frame], *tallies: MotionScores) -> None:
    first_s: dict[int, float] = {}
    for time_s, contacts, tracks, labels in fused(scene, frames):
        overlaps = iou(tracks.xywh, labels.xywh)
        for column in np.flatnonzero(overlaps.max(axis=0, initial=0) > _ON_TARGET):
            row = overlaps[:, column].argmax()
            if overlaps[row].argmax() != column:  # One box over two boats is the likelier's.
                continue
            vessel = labels.ids[column] - 1
            in_view_s = time_s - first_s.setdefault(vessel, time_s)
            for contact in contacts:
                if contact.tracks.get("ir") == tracks.ids[row]:
                    for tally in tallies:
                        states = true_states(scene, time_s, vessel)
                        tally.add(told(contact, True), *states, in_view_s)


def alarm_story(seed: int, miss_m: float) -> tuple[bool, bool, bool]:
    """Whether it was alarmed, in time, and without a break until it had passed."""
    scene = encounter(seed, miss_m)
    own, boat = true_states(scene, 0)
    tcpa_s = -(boat.position / (boat.velocity - own.velocity)).real
    raised = {
        time_s: any("cpa" in contact.alarms for contact in contacts)
        for time_s, contacts, *_ in fused(scene, boxed(scene, tcpa_s))
    }
    first_s = min((time_s for time_s in raised if raised[time_s]), default=np.inf)
    holds = all(raised[time_s] for time_s in raised if time_s > first_s)
    return first_s < np.inf, first_s < tcpa_s - _IN_TIME_S, holds


def alarm_rows(first_seed: int, count: int) -> Iterator[list]:
    limit_m = AlarmSettings().cpa_m
    rng = np.random.default_rng(first_seed)
    for name, shares in (("Inside half the limit", (0, 0.5)), ("Outside twice it", (2, 3))):
        misses_m = rng.uniform(*shares, count) * limit_m
        stories = [alarm_story(first_seed + k, miss_m) for k, miss_m in enumerate(misses_m)]
        alarmed, in_time, held = np.sum(stories, axis=0)
        yield [name, count, alarmed, in_time, count - held]


def run(_: Context) -> None:
    tallies = {name: MotionScores() for name in (*ENCOUNTERS, "all")}
    for seed in range(FIRST_SEED, FIRST_SEED + 24):
        scene = encounter(seed, (10, 40, 120, 220)[seed // 3 % 4])
        score(scene, pictured(scene), tallies[ENCOUNTERS[seed % 3]], tallies["all"])
    figures = [tally.figures() for tally in tallies.values()]
    rows = ([key, *(own.get(key) for own in figures)] for key in figures[-1])
    table("Encounters from pictures", ["Figure", *tallies], rows)
    tally = MotionScores()
    for seed in range(FIRST_SEED, FIRST_SEED + 12):
        scene = overlapping(seed, (10, 40, 120, 220)[seed // 3 % 4])
        score(scene, pictured(scene), tally)
    table("Two boats that overlap in the picture", ["Figure", "all"], tally.figures().items())
    header = ["Passes", "Encounters", "Alarmed", "In time", "Cleared early"]
    table("Alarms, from noisy boxes", header, alarm_rows(FIRST_SEED, 50))
