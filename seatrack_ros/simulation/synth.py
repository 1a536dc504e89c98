"""Writing a synthetic scene as a ROS 2 bag or as folders of images."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import yaml
from rosbags.rosbag2 import Writer
from scipy.spatial.transform import Rotation
from tqdm import trange

from seatrack_ros.core.boxes import Boxes
from seatrack_ros.core.errors import InputError
from seatrack_ros.core.files import staged
from seatrack_ros.core.horizon import Horizon
from seatrack_ros.core.stream_time import NANOSECONDS
from seatrack_ros.recordings.horizons import horizon_row
from seatrack_ros.recordings.message_types import typestore
from seatrack_ros.recordings.messages import Messages
from seatrack_ros.recordings.mot import mot_rows
from seatrack_ros.simulation.scene import Scene, Shot

_IMU_ERROR_DEG = 0.05  # The simulated IMU is exact; this is a good real one.


def write_bag(scene: Scene, frames: int, path: Path) -> None:
    if set("?#%") & set(str(path.resolve())):  # The writer hands SQLite the path as a URI.
        raise InputError(f"cannot write a bag to {path.resolve()}: its path holds ?, # or %")
    store = typestore()
    connections = {}
    messages = Messages(store.types.__getitem__, np.asarray)
    # Version 8 in SQLite is what both Humble and Jazzy play with no plug-in.
    with _failing_in_one_line(path), staged(path) as scratch, Writer(scratch, version=8) as writer:
        (scratch / "rig.yaml").write_text(yaml.safe_dump(rig_of(scene), sort_keys=False))
        for index in _counting(frames):
            stamp = NANOSECONDS + round(index * NANOSECONDS / scene.fps)
            for topic, message in scene_messages(scene, index, stamp, messages):
                kind = message.__msgtype__
                if topic not in connections:
                    connections[topic] = writer.add_connection(topic, kind, typestore=store)
                writer.write(connections[topic], stamp, store.serialize_cdr(message, kind))


def rig_of(scene: Scene) -> dict[str, Any]:
    """The rig file of the scene's cameras. Its vessel heads east."""
    return {
        "height_m": round(float(scene.motion.height_m), 3),
        "heave_m": round(float(scene.motion.heave_m) / 2**0.5, 3),
        "imu": {"topic": "/imu", "heading": True, "error_deg": _IMU_ERROR_DEG},
        "cameras": {band: {"fov_deg": lens.fov_deg} for band, lens in scene.lenses.items()},
    }


def scene_messages(
    scene: Scene, index: int, stamp: int, messages: Messages
) -> Iterator[tuple[str, Any]]:
    attitude = scene.motion.view(next(iter(scene.lenses.values())), index / scene.fps).attitude
    quaternion = Rotation.from_euler("ZYX", attitude).as_quat()
    yield "/imu", messages.imu(messages.header(stamp, "base_link"), quaternion, np.zeros(9))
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
            ):
                for index in _counting(frames):
                    shot = scene.shoot(band, index)
                    # cv2.imwrite would hide the cause of a failure.
                    data = cv2.imencode(".png", shot.image)[1].tobytes()
                    (folder / "img" / f"{index + 1:06d}.png").write_bytes(data)
                    truth.write(mot_rows(index + 1, _with_ignored(shot)))
                    horizons.write(horizon_row(index + 1, Horizon(*shot.view.horizon())))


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


def _counting(frames: int) -> Iterator[int]:
    return iter(trange(frames, desc="rendering", leave=False, unit="frame", disable=None))
