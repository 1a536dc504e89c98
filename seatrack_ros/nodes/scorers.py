"""What the evaluator listens to and reports: one band's tracks, or fused contacts."""

import time
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus
from nav_msgs.msg import Odometry
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile
from sensor_msgs.msg import Image
from vision_msgs.msg import Detection2DArray

from seatrack_ros.core.errors import BadFrame
from seatrack_ros.core.health import Health
from seatrack_ros.core.parameters import changed
from seatrack_ros.evaluation.contacts import ContactScores
from seatrack_ros.evaluation.live import LiveScores
from seatrack_ros.evaluation.motion import TOLD_FIGURES, Told, read_true_state
from seatrack_ros.evaluation.paired import report_contacts
from seatrack_ros.evaluation.report import SampleFrames, print_scores, write_report
from seatrack_ros.evaluation.unwatched import PICTURE_FAULTS
from seatrack_ros.geometry.rig import load_rig
from seatrack_ros.imaging.decoding import decode_message
from seatrack_ros.nodes.camera_link import CameraLink, Unpack
from seatrack_ros.nodes.contact_messages import read_members
from seatrack_ros.nodes.health_messages import read_health
from seatrack_ros.outputs.overwriting import rig_files
from seatrack_ros.recordings.labels import Labels
from seatrack_ros.recordings.messages import read_detections, stamp_ns, stamp_s
from seatrack_ros.recordings.rig_messages import TRUE_POSITIONS
from seatrack_ros.recordings.sources import open_source
from seatrack_ros.recordings.truth import read_labels
from seatrack_ros.settings import EvaluatorSettings, InputSettings, Settings

Figures = dict[str, float | None]
_DEEP = 1000  # messages. Scores must lose nothing, however late they are read.
_FRAMES_QUEUED = 30  # about a second of video; frames are too large for more
_PLANS_QUEUED = 3  # Only a few are kept, as samples.
_HEALTH = QoSProfile(depth=_DEEP, durability=DurabilityPolicy.TRANSIENT_LOCAL)


class TrackScorer:
    def __init__(self, node: Node, settings: EvaluatorSettings) -> None:
        labels = _read_labels(Path(settings.labels).expanduser()) if settings.labels else None
        following = None
        if settings.follower != "none":
            following = changed(
                Settings(), {"method": "follow", "follower.kind": settings.follower}
            )
        self._live = LiveScores(labels, following)
        self.heard_at: float | None = None
        self.files = labels.files if labels else []
        self.prefixes = [""]
        self.inputs = ["detections"]
        self.pictures = ["debug_image"]
        self._camera = CameraLink(
            node, settings.image_topic, self._on_frame, InputSettings(), _FRAMES_QUEUED
        )
        node.create_subscription(DiagnosticStatus, "health", self._on_health, _HEALTH)
        node.create_subscription(Detection2DArray, "detections", self._on_detections, _DEEP)
        if not labels:
            node.create_subscription(Detection2DArray, "ground_truth", self._on_truth, _DEEP)

    @property
    def answered(self) -> int:
        return min(len(self._live.frames), len(self._live.answers))

    def running(self) -> Figures:
        return self._live.running()

    def report(self, folder: Path, played: dict[str, int]) -> Figures:
        dropped = self._camera.sent_earlier + self._camera.lost
        runs, truth = self._live.finish("tracker", played.get(""), dropped)
        write_report(folder, self._camera.topic, runs, truth, self._live.samples)
        print_scores(self._camera.topic, runs)
        return runs[0].figures

    def _on_frame(self, unpack: Unpack) -> None:
        self.heard_at = time.monotonic()
        with suppress(BadFrame):  # With no stamp it cannot be scored, so it counts as lost.
            message = unpack()
            self._live.add_frame(stamp_ns(message.header), partial(decode_message, message))

    def _on_health(self, message: Any) -> None:
        self._live.health = _picture_health(message)

    def _on_detections(self, message: Any) -> None:
        self.heard_at = time.monotonic()
        self._live.add_answer(stamp_ns(message.header), read_detections(message)[0])

    def _on_truth(self, message: Any) -> None:
        self._live.add_truth(stamp_ns(message.header), *read_detections(message))


class ContactScorer:
    def __init__(self, node: Node, settings: EvaluatorSettings) -> None:
        cameras = list(load_rig(settings.rig).cameras)
        self._scores = ContactScores(cameras)
        self._plans = SampleFrames()
        self._healths = dict.fromkeys(cameras, Health())
        self.heard_at: float | None = None
        self.files = rig_files(settings.rig)
        self.prefixes = [f"{name}/" for name in cameras]
        self.inputs = [*(f"{name}/detections" for name in cameras), "contact_details"]
        self.pictures = [*(f"{name}/crew_image" for name in cameras), "plan_image"]
        for name in cameras:
            node.create_subscription(
                DiagnosticStatus, f"{name}/health", partial(self._on_health, name), _HEALTH
            )
            node.create_subscription(
                Detection2DArray, f"{name}/detections", partial(self._on_tracks, name), _DEEP
            )
            node.create_subscription(
                Detection2DArray, f"{name}/ground_truth", partial(self._on_truth, name), _DEEP
            )
        node.create_subscription(DiagnosticArray, "contact_details", self._on_contacts, _DEEP)
        node.create_subscription(Odometry, TRUE_POSITIONS, self._on_true_state, _DEEP)
        node.create_subscription(Image, "plan_image", self._on_plan, _PLANS_QUEUED)

    @property
    def answered(self) -> int:
        return sum(map(len, self._scores.tracks.values()))

    def running(self) -> Figures:
        return {"frames": self.answered}

    def report(self, folder: Path, played: dict[str, int]) -> Figures:
        self._scores.played = {prefix.rstrip("/"): count for prefix, count in played.items()}
        report_contacts(folder, "fused contacts", self._scores, self._plans)
        return self._scores.figures()["fused"]

    def _on_health(self, camera: str, message: Any) -> None:
        self._healths[camera] = _picture_health(message)

    def _on_tracks(self, camera: str, message: Any) -> None:
        self.heard_at = time.monotonic()
        tracks = self._scores.tracks[camera]
        tracks[stamp_s(message.header)] = read_detections(message)[0]
        if len(tracks) > 1:  # The first answer may overtake the news that frames have begun.
            self._scores.unwatched[camera].note(len(tracks), self._healths[camera])

    def _on_truth(self, camera: str, message: Any) -> None:
        self._scores.truth[camera][stamp_s(message.header)] = read_detections(message)

    def _on_contacts(self, message: Any) -> None:
        self._scores.contacts[stamp_s(message.header)] = read_members(message)
        self._scores.told[stamp_s(message.header)] = _read_told(message)

    def _on_true_state(self, message: Any) -> None:
        identity, state = read_true_state(message)
        self._scores.true_states[stamp_s(message.header)][identity] = state

    def _on_plan(self, message: Any) -> None:
        if number := len(next(iter(self._scores.tracks.values()))):
            with suppress(BadFrame):
                self._plans.add(number, decode_message(message))


def _read_told(details: Any) -> dict[int, Told]:
    told = {}
    for entry in details.status:
        values = {pair.key: pair.value for pair in entry.values if pair.value != "unknown"}
        figures: list[Any] = [float(values[key]) if key in values else None for key in TOLD_FIGURES]
        is_true = values["bearing_reference"] == "true"
        told[int(entry.name)] = Told(is_true, "cpa" in values["alarms"], *figures)
    return told


def _read_labels(path: Path) -> Labels:
    """A MOTChallenge export may number its frames after its pictures, so those are consulted."""
    pictures = path.absolute().parent.with_name("img1") if path.parent.name == "gt" else None
    return read_labels(path, open_source(pictures) if pictures and pictures.is_dir() else None)


def _picture_health(message: Any) -> Health:
    """Silence is no news here: a frame that got an answer did arrive."""
    health, _ = read_health(message)
    return health if health.state in PICTURE_FAULTS else Health()
