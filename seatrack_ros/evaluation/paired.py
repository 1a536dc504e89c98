"""Running every camera of a bag through tracking and fusion, and reporting on the contacts."""

import heapq
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import cv2

from seatrack_ros.core.boxes import Array
from seatrack_ros.core.errors import InputError
from seatrack_ros.core.health import worst
from seatrack_ros.core.picture import PictureFormat
from seatrack_ros.core.stream_time import NANOSECONDS
from seatrack_ros.evaluation.contacts import ContactScores
from seatrack_ros.evaluation.motion import read_true_state, told
from seatrack_ros.evaluation.report import SampleFrames, write_pages
from seatrack_ros.evaluation.tables import print_table
from seatrack_ros.geometry.horizon import HorizonLine
from seatrack_ros.geometry.mounting import as_mounted
from seatrack_ros.geometry.rig import Rig
from seatrack_ros.geometry.state import RigState
from seatrack_ros.imaging.turning import quarter_turns
from seatrack_ros.outputs.plan import plan_sheet
from seatrack_ros.pipeline import Pipeline
from seatrack_ros.recordings.bags import Bag
from seatrack_ros.recordings.cameras import is_rectified
from seatrack_ros.recordings.messages import ODOMETRY, stamp_s
from seatrack_ros.recordings.recording import Frame
from seatrack_ros.recordings.rig_messages import TRUE_POSITIONS, add_camera_info, sensor_topics
from seatrack_ros.recordings.sources import open_source
from seatrack_ros.recordings.truth import load_truth
from seatrack_ros.result import Result
from seatrack_ros.settings import FusionSettings, Settings
from seatrack_ros.world.fusion import Fusion


def fuse_bag(
    path: Path, rig: Rig, settings: dict[str, Settings]
) -> tuple[ContactScores, SampleFrames]:
    bags = _camera_bags(path, rig)
    truths = {name: load_truth(bag) for name, bag in bags.items()}
    fusion = Fusion(RigState(rig), FusionSettings())
    cameras = {name: _Camera(name, bag, settings[name], fusion) for name, bag in bags.items()}
    scores = ContactScores(list(bags))
    plans = SampleFrames()
    first = next(iter(bags))

    def frames(name: str) -> Iterator[tuple[int, str, Any]]:
        for frame, image in bags[name].images(name):
            yield frame.recorded_ns or 0, name, (frame, image)

    streams = [bags[first].motion_messages(), *map(frames, bags)]
    for recorded_ns, name, item in heapq.merge(*streams, key=lambda event: event[0]):
        arrival_s = recorded_ns / NANOSECONDS
        if name not in bags:
            _add_motion(fusion.state, scores, name, item, arrival_s)
            continue
        frame, image = item
        time_s = frame.stamp_ns / NANOSECONDS
        result = cameras[name].track(frame, image, arrival_s)
        scores.tracks[name][time_s] = result.tracks
        snapshot = fusion.snapshot(arrival_s)
        health = snapshot.cameras[name].health if result.health.watching else result.health
        scores.unwatched[name].note(frame.number, health)
        if (truth := truths[name]).covers(frame.number):
            scores.truth[name][time_s] = truth.at(frame.number), truth.ignored_at(frame.number)
        scores.contacts[snapshot.time_s] = {c.identity: c.tracks for c in snapshot.contacts}
        is_true = snapshot.heading_deg is not None
        scores.told[snapshot.time_s] = {c.identity: told(c, is_true) for c in snapshot.contacts}
        if name == first and plans.wants(frame.number):
            plans.add(frame.number, plan_sheet(snapshot).picture())
    return scores, plans


def fuse_result(
    fusion: Fusion, camera: str, stamp_s: float, arrival_s: float, result: Result
) -> None:
    """What a tracker's messages would tell fusion, in one process."""
    line = result.horizon
    horizon = HorizonLine(line.ends(result.grey.shape), line.confidence) if line else None
    fusion.update(camera, stamp_s, arrival_s, result.tracks, horizon)


class _Camera:
    """Does for a bag's camera what its tracker node would."""

    def __init__(self, name: str, bag: Bag, settings: Settings, fusion: Fusion) -> None:
        self._name = name
        self._is_rectified = is_rectified(bag.topic)
        self._fusion = fusion
        self._pipeline = Pipeline(as_mounted(settings, fusion.state.rig, name))
        self._last_s = 0.0

    def track(self, frame: Frame, image: Array, arrival_s: float) -> Result:
        state = self._fusion.state
        time_s = frame.stamp_ns / NANOSECONDS
        turns = quarter_turns(self._pipeline.settings.input.roll_deg)
        picture = PictureFormat((image.shape[1], image.shape[0]), self._is_rectified, turns)
        if frame.camera_info:
            add_camera_info(state, self._name, frame.camera_info, arrival_s)
        motion = state.picture_motion(self._name, self._last_s, time_s, picture)
        self._last_s = time_s
        result = self._pipeline.track(
            image, frame.stamp_ns, arrival_ns=frame.recorded_ns, motion=motion
        )
        picture, zoom = state.note_zoom(self._name, time_s, result.motion, picture)
        self._fusion.watches[self._name].note_report(worst(result.health, zoom), picture, arrival_s)
        fuse_result(self._fusion, self._name, time_s, arrival_s, result)
        return result


def _camera_bags(path: Path, rig: Rig) -> dict[str, Bag]:
    opened = {name: open_source(path, band=name) for name in rig.cameras}
    bags = {name: bag for name, bag in opened.items() if isinstance(bag, Bag)}
    if len({bag.topic for bag in bags.values()}) < len(rig.cameras):
        raise InputError(
            f"{path} must be a bag with an image topic under each of {', '.join(rig.cameras)}"
        )
    return bags


def _add_motion(
    state: RigState, scores: ContactScores, topic: str, message: Any, arrival_s: float
) -> None:
    heard = topic.strip("/"), message.__msgtype__
    if heard == (TRUE_POSITIONS, ODOMETRY):
        identity, true_state = read_true_state(message)
        scores.true_states[stamp_s(message.header)][identity] = true_state
    for name, kind, add in sensor_topics(state.rig):
        if heard == (name.strip("/"), kind):
            add(state, message, arrival_s)


def report_contacts(folder: Path, title: str, scores: ContactScores, plans: SampleFrames) -> None:
    figures = scores.figures()
    pictures = {number: _jpeg(plan) for number, plan in plans.images.items()}
    write_pages(folder, title, figures, {}, pictures, {}, scores.notes())
    print_table("fused contacts", figures, scores.notes())


def _jpeg(picture: Array) -> bytes:
    return bytes(cv2.imencode(".jpg", picture)[1])
