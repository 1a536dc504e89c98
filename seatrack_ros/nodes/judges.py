"""What the evaluator listens to and reports: one band's tracks, or fused contacts."""

import time
from functools import partial
from pathlib import Path
from typing import Any

from diagnostic_msgs.msg import DiagnosticArray
from rclpy.node import Node
from sensor_msgs.msg import Image
from vision_msgs.msg import Detection2DArray

from seatrack_ros.core.errors import BadFrame
from seatrack_ros.core.parameters import changed
from seatrack_ros.evaluation.contacts import ContactScores
from seatrack_ros.evaluation.live import LiveScores
from seatrack_ros.evaluation.paired import report_contacts
from seatrack_ros.evaluation.report import SampleFrames, print_table, write_report
from seatrack_ros.evaluation.trials import FollowerTrial
from seatrack_ros.geometry.rig import load_rig
from seatrack_ros.imaging.decoding import decode_message
from seatrack_ros.nodes.camera_link import CameraLink, Unpack
from seatrack_ros.nodes.contact_messages import read_members
from seatrack_ros.recordings.labels import Labels
from seatrack_ros.recordings.messages import read_detections, stamp_ns, stamp_s
from seatrack_ros.recordings.truth import read_labels
from seatrack_ros.recordings.vot import read_attributes
from seatrack_ros.settings import EvaluatorSettings, InputSettings, Settings

Figures = dict[str, float | None]
_DEEP = 1000  # Scores must lose nothing, however late they are read.


class BandJudge:
    def __init__(self, node: Node, settings: EvaluatorSettings) -> None:
        path = Path(settings.labels).expanduser()
        labels, self._follower = read_labels(path) if settings.labels else None, None
        if settings.follower != "none":
            following = changed(
                Settings(), {"method": "follow", "follower.kind": settings.follower}
            )
            attributes = read_attributes(path.parent) if labels else {}
            self._follower = FollowerTrial(following, labels or Labels(), attributes)
        self._live, self._samples = LiveScores(labels, self._follower), SampleFrames()
        self.heard_at: float | None = None
        self.prefixes, self.inputs, self.pictures = [""], ["detections"], ["debug_image"]
        self._camera = CameraLink(node, settings.image_topic, self._on_frame, InputSettings(), 30)
        node.create_subscription(Detection2DArray, "detections", self._on_detections, _DEEP)
        if not labels:
            node.create_subscription(Detection2DArray, "ground_truth", self._on_truth, _DEEP)

    @property
    def answered(self) -> int:
        return min(len(self._live.frames), len(self._live.answers))

    def running(self) -> Figures:
        return self._live.running()

    def report(self, folder: Path) -> Figures:
        runs, truth = self._live.finish("tracker")
        write_report(folder, self._camera.topic, runs, truth, self._samples)
        print_table(self._camera.topic, {scores.name: scores.figures for scores in runs})
        return runs[0].figures

    def _on_frame(self, unpack: Unpack) -> None:
        self.heard_at = time.monotonic()
        try:
            message = unpack()
            self._live.add_frame(stamp_ns(message.header))
            if self._samples.wants(number := len(self._live.frames)) or self._follower:
                self._samples.add(number, image := decode_message(message))
                if self._follower:
                    self._live.add_image(image)
        except BadFrame:
            pass  # The tracker reports it, and it scores as a frame with no output.

    def _on_detections(self, message: Any) -> None:
        self.heard_at = time.monotonic()
        self._live.add_answer(stamp_ns(message.header), read_detections(message)[0])

    def _on_truth(self, message: Any) -> None:
        self._live.add_truth(stamp_ns(message.header), *read_detections(message))


class ContactJudge:
    def __init__(self, node: Node, settings: EvaluatorSettings) -> None:
        cameras = list(load_rig(settings.rig).cameras)
        self._scores, self._plans = ContactScores(cameras), SampleFrames()
        self.heard_at: float | None = None
        self.prefixes = [f"{name}/" for name in cameras]
        self.inputs = [*(f"{name}/detections" for name in cameras), "contact_details"]
        self.pictures = [*(f"{name}/debug_image" for name in cameras), "plan_image"]
        for name in cameras:
            node.create_subscription(
                Detection2DArray, f"{name}/detections", partial(self._on_tracks, name), _DEEP
            )
            node.create_subscription(
                Detection2DArray, f"{name}/ground_truth", partial(self._on_truth, name), _DEEP
            )
        node.create_subscription(DiagnosticArray, "contact_details", self._on_contacts, _DEEP)
        node.create_subscription(Image, "plan_image", self._on_plan, 3)

    @property
    def answered(self) -> int:
        return sum(map(len, self._scores.tracks.values()))

    def running(self) -> Figures:
        return {"frames": self.answered}

    def report(self, folder: Path) -> Figures:
        report_contacts(folder, "fused contacts", self._scores, self._plans)
        return self._scores.figures()["fused"]

    def _on_tracks(self, camera: str, message: Any) -> None:
        self.heard_at = time.monotonic()
        self._scores.tracks[camera][stamp_s(message.header)] = read_detections(message)[0]

    def _on_truth(self, camera: str, message: Any) -> None:
        self._scores.truth[camera][stamp_s(message.header)] = read_detections(message)

    def _on_contacts(self, message: Any) -> None:
        self._scores.contacts[stamp_s(message.header)] = read_members(message)

    def _on_plan(self, message: Any) -> None:
        if number := len(next(iter(self._scores.tracks.values()))):
            self._plans.add(number, decode_message(message))
