"""Writing a synthetic scene as a ROS 2 bag or as folders of images."""

import sqlite3
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

import cv2
import numpy as np
import yaml
from rosbags.interfaces import (
    Qos,
    QosDurability,
    QosHistory,
    QosLiveliness,
    QosReliability,
    QosTime,
)
from rosbags.rosbag2 import Writer
from scipy.spatial.transform import Rotation
from tqdm import trange

from seatrack_ros.core.boxes import Boxes
from seatrack_ros.core.errors import InputError
from seatrack_ros.core.files import staged
from seatrack_ros.core.horizon import Horizon
from seatrack_ros.core.stream_time import NANOSECONDS
from seatrack_ros.geometry.kinematics import OPTICAL_IN_BODY
from seatrack_ros.geometry.own_ship import Place
from seatrack_ros.recordings.horizons import horizon_row
from seatrack_ros.recordings.message_types import typestore
from seatrack_ros.recordings.messages import Messages
from seatrack_ros.recordings.mot import mot_rows
from seatrack_ros.recordings.rig_messages import TF_STATIC, TRUE_POSITIONS
from seatrack_ros.simulation.scene import Scene, Shot

T = TypeVar("T")
HOME = Place(54.0, 4.0)  # open water in the North Sea
_FRAME = "base_link"
_IMU_ERROR_DEG = 0.05  # The simulated IMU is exact; this is a good real one.
_THREADS = 2  # More would mostly wait for the interpreter's lock, and each holds a frame.
_NEVER = QosTime(0, 0)
_LATCHED = Qos(
    QosHistory.KEEP_LAST,
    1,
    QosReliability.RELIABLE,
    QosDurability.TRANSIENT_LOCAL,
    _NEVER,
    _NEVER,
    QosLiveliness.AUTOMATIC,
    _NEVER,
    False,
)


def write_bag(scene: Scene, frames: int, path: Path) -> None:
    if set("?#%") & set(str(path.resolve())):  # The writer hands SQLite the path as a URI.
        raise InputError(f"cannot write a bag to {path.resolve()}: its path holds ?, # or %")
    store = typestore()
    connections = {}
    messages = Messages(store.types.__getitem__, np.asarray)

    def film(index: int) -> tuple[int, list[tuple[str, Any]]]:
        stamp = NANOSECONDS + round(index * NANOSECONDS / scene.fps)
        return stamp, list(scene_messages(scene, index, stamp, messages))

    # Version 8 in SQLite is what both Humble and Jazzy play with no plug-in.
    with (
        _failing_in_one_line(path),
        staged(path) as scratch,
        Writer(scratch, version=8) as writer,
        _rendered(film, frames) as moments,
    ):
        (scratch / "rig.yaml").write_text(yaml.safe_dump(rig_of(scene), sort_keys=False))
        for stamp, filmed in moments:
            for topic, message in filmed:
                kind = message.__msgtype__
                if topic not in connections:
                    connections[topic] = writer.add_connection(
                        topic,
                        kind,
                        typestore=store,
                        offered_qos_profiles=[_LATCHED] * (topic == TF_STATIC),
                    )
                writer.write(connections[topic], stamp, store.serialize_cdr(message, kind))


def rig_of(scene: Scene) -> dict[str, Any]:
    """The rig file of the scene's cameras. They look along the bow, and the scene's x is east."""
    return {
        "height_m": round(float(scene.motion.height_m), 3),
        "heave_m": round(float(scene.motion.heave_m) / 2**0.5, 3),
        "imu": {"topic": "/imu", "heading": True, "error_deg": _IMU_ERROR_DEG},
        "gnss": {"topic": "/fix"},
        "cameras": {
            band: {"fov_deg": lens.fov_deg, "fixed_lens": True}
            for band, lens in scene.lenses.items()
        },
    }


def own_ship_messages(
    scene: Scene, index: int, stamp: int, messages: Messages
) -> Iterator[tuple[str, Any]]:
    time_s = index / scene.fps
    header = messages.header(stamp, _FRAME)
    attitude = scene.motion.view(next(iter(scene.lenses.values())), time_s).attitude
    quaternion = Rotation.from_euler("ZYX", attitude).as_quat()
    yield "/imu", messages.imu(header, quaternion, np.zeros(9))
    east_m = scene.own_speed * time_s
    yield "/fix", messages.fix(header, *map(float, HOME.moved(1j * east_m)))
    yaw = attitude[0]
    velocity = scene.own_speed * np.array([np.cos(yaw), -np.sin(yaw)])
    world = messages.header(stamp, "odom")
    own = messages.odometry(world, _FRAME, (east_m, 0.0, yaw), velocity)
    yield "/odom", own
    yield f"/{TRUE_POSITIONS}", own
    for identity, vessel in enumerate(scene.vessels, 1):
        x, y = (vessel.position(time_s) + (east_m, 0)).tolist()
        state = (x, y, 0.0), vessel.velocity(time_s)
        yield f"/{TRUE_POSITIONS}", messages.odometry(world, str(identity), *state)
    if not index:
        to_optical = Rotation.from_matrix(OPTICAL_IN_BODY).as_quat()
        links = [messages.transform(header, f"{b}_optical", to_optical) for b in scene.lenses]
        yield TF_STATIC, messages.new("tf2_msgs/TFMessage", transforms=links)


def scene_messages(
    scene: Scene, index: int, stamp: int, messages: Messages
) -> Iterator[tuple[str, Any]]:
    yield from own_ship_messages(scene, index, stamp, messages)
    for band, lens in scene.lenses.items():
        shot = scene.shoot(band, index)
        header = messages.header(stamp, f"{band}_optical")
        size = lens.width, lens.height
        yield (
            f"/{band}/camera_info",
            messages.camera_info(header, size, lens.matrix, "plumb_bob", np.zeros(5)),
        )
        yield f"/{band}/ground_truth", messages.detections(header, shot.targets, shot.ignored)
        yield f"/{band}/image_raw", messages.image(header, shot.image)


def write_folders(scene: Scene, frames: int, path: Path) -> None:
    """One sequence a band: img/, gt.txt and horizon.txt."""
    with _failing_in_one_line(path), staged(path) as scratch:
        for band in scene.lenses:
            folder = scratch / band if len(scene.lenses) > 1 else scratch
            (folder / "img").mkdir(parents=True)
            with (
                (folder / "gt.txt").open("w") as truth,
                (folder / "horizon.txt").open("w") as horizons,
                _rendered(partial(_shot_as_png, scene, band), frames) as shots,
            ):
                for index, (shot, data) in enumerate(shots):
                    (folder / "img" / f"{index + 1:06d}.png").write_bytes(data)
                    truth.write(mot_rows(index + 1, _with_ignored(shot)))
                    horizons.write(horizon_row(index + 1, Horizon(*shot.view.horizon())))


def _shot_as_png(scene: Scene, band: str, index: int) -> tuple[Shot, bytes]:
    shot = scene.shoot(band, index)
    return shot, cv2.imencode(".png", shot.image)[1].tobytes()  # imwrite hides why it fails.


def _with_ignored(shot: Shot) -> Boxes:
    return Boxes.join([shot.targets, replace(shot.ignored, scores=np.zeros(len(shot.ignored)))])


@contextmanager
def _failing_in_one_line(path: Path) -> Iterator[None]:
    try:
        yield
    except (OSError, sqlite3.Error) as error:
        raise InputError(
            f"cannot write {path}: {getattr(error, 'strerror', '') or error}"
        ) from error


@contextmanager
def _rendered(render: Callable[[int], T], frames: int) -> Iterator[Iterator[T]]:
    """Each frame in its turn, while the next few are rendered side by side."""

    def in_turn() -> Iterator[T]:
        ahead = deque(pool.submit(render, index) for index in range(min(_THREADS, frames)))
        for index in trange(frames, desc="rendering", leave=False, unit="frame", disable=None):
            if index + _THREADS < frames:
                ahead.append(pool.submit(render, index + _THREADS))
            yield ahead.popleft().result()

    # Inside a generator, the pool could be collected by its own thread, and wait for itself.
    with ThreadPoolExecutor(_THREADS) as pool:
        yield in_turn()
