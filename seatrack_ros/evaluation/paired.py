"""Running every camera of a bag through tracking and fusion, and reporting on the contacts."""

import heapq
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import cv2

from seatrack_ros.core.boxes import Array
from seatrack_ros.core.errors import InputError
from seatrack_ros.core.stream_time import NANOSECONDS
from seatrack_ros.evaluation.contacts import ContactScores
from seatrack_ros.evaluation.report import SampleFrames, print_table, write_pages
from seatrack_ros.geometry.rig import Rig
from seatrack_ros.geometry.state import RigState
from seatrack_ros.outputs.plan import plan_picture, plan_shapes
from seatrack_ros.pipeline import Pipeline
from seatrack_ros.recordings.bags import Bag
from seatrack_ros.recordings.sources import open_source
from seatrack_ros.recordings.truth import load_truth
from seatrack_ros.settings import FusionSettings, Settings
from seatrack_ros.world.fusion import Fusion


def fuse_bag(
    path: Path, rig: Rig, settings: dict[str, Settings]
) -> tuple[ContactScores, SampleFrames]:
    opened = {name: open_source(path, band=name) for name in rig.cameras}
    bags = {name: bag for name, bag in opened.items() if isinstance(bag, Bag)}
    if len({bag.topic for bag in bags.values()}) < len(rig.cameras):
        raise InputError(
            f"{path} must be a bag with an image topic under each of {', '.join(rig.cameras)}"
        )
    truths = {name: load_truth(bag) for name, bag in bags.items()}
    pipelines = {name: Pipeline(settings[name]) for name in bags}
    state, scores, plans = RigState(rig), ContactScores(list(bags)), SampleFrames()
    fusion, first = Fusion(state, FusionSettings()), next(iter(bags))
    last_s = dict.fromkeys(bags, 0.0)

    def frames(name: str) -> Iterator[tuple[int, str, Any]]:
        for frame, image in bags[name].images(name):
            yield frame.recorded_ns or 0, name, (frame, image)

    streams = [bags[first].motion_messages(), *map(frames, bags)]
    for recorded_ns, name, item in heapq.merge(*streams, key=lambda event: event[0]):
        if name not in bags:
            feeds = {
                rig.vessel.imu.topic: state.add_imu,
                rig.vessel.head.topic: state.add_joint_state,
            }
            for topic, feed in feeds.items():
                if topic.strip("/") == name.strip("/"):
                    feed(item)
            continue
        frame, image = item
        time_s, arrival_s = frame.stamp_ns / NANOSECONDS, recorded_ns / NANOSECONDS
        state.add_camera_info(name, frame.camera_info)
        motion, last_s[name] = state.picture_motion(name, last_s[name], time_s), time_s
        result = pipelines[name].track(image, frame.stamp_ns, motion=motion)
        fusion.update(name, time_s, arrival_s, result.tracks, result.horizon)
        situation = fusion.situation(arrival_s)
        if truths[name].covers(frame.number):
            scores.truth[name][time_s] = (
                truths[name].at(frame.number),
                truths[name].ignored_at(frame.number),
            )
        scores.tracks[name][time_s] = result.tracks
        scores.unwatched[name].note(frame.number, result.health)
        scores.contacts[situation.time_s] = {c.identity: c.tracks for c in situation.contacts}
        if name == first and plans.wants(frame.number):
            radius_m = fusion.settings.plan_range_m
            plans.add(frame.number, plan_picture(plan_shapes(situation, radius_m), radius_m))
    return scores, plans


def report_contacts(folder: Path, title: str, scores: ContactScores, plans: SampleFrames) -> None:
    figures = scores.figures()
    pictures = {number: _jpeg(plan) for number, plan in plans.images.items()}
    write_pages(folder, title, figures, {}, pictures, {}, scores.notes())
    print_table("fused contacts", figures, scores.notes())


def _jpeg(picture: Array) -> bytes:
    return bytes(cv2.imencode(".jpg", picture)[1])
