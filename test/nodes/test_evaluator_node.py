import json

import numpy as np
import pytest
from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus
from sensor_msgs.msg import Image
from vision_msgs.msg import Detection2DArray

from seatrack_ros.core.boxes import Boxes
from seatrack_ros.core.health import Health, State
from seatrack_ros.nodes.base import LATCHED, messages
from seatrack_ros.nodes.health_messages import health_message

BOX = Boxes.of([1, 1, 4, 4], 1, kinds="boat")


def test_lost_and_unwatched_frames_are_reported_and_never_shift_a_label_file(
    probe, start, tmp_path
):
    (labels := tmp_path / "gt.txt").write_text("3,1,1,1,4,4\n")
    images = probe.create_publisher(Image, "/ir/image_raw", 100)
    for _ in range(7):  # before anyone listens, as with no --delay; the truth of five comes later
        images.publish(Image())
    by_topic = start("evaluator", "ir", {"out": tmp_path / "topic"})
    by_file = start("evaluator", "ir", {"out": tmp_path / "file", "labels": labels})
    metrics = probe.listen(DiagnosticArray, "/ir/metrics")
    found = probe.create_publisher(Detection2DArray, "/ir/detections", 100)
    truth = probe.create_publisher(Detection2DArray, "/ir/ground_truth", 100)
    health = probe.create_publisher(DiagnosticStatus, "/ir/health", LATCHED)
    listeners = {images: 2, found: 2, health: 2, truth: 1}
    probe.until(
        lambda: metrics and all(p.get_subscription_count() == n for p, n in listeners.items())
    )
    probe.pause(0.5)

    def play(seconds, answer, with_image=True):
        """And wait until both evaluators have tallied all that they can."""
        for second in seconds:
            header = messages.header(second * 10**9, "")
            if with_image:
                images.publish(messages.image(header, np.zeros((8, 8), np.uint8)))
            truth.publish(messages.detections(header, BOX))
            found.publish(messages.detections(header, answer))
        del metrics[:]
        probe.until(lambda: len(metrics) >= 4)

    play(range(1, 6), BOX, with_image=False)
    play(range(6, 16), BOX)
    health.publish(health_message("ir", Health(State.BLIND, "the lens is <covered>")))
    play([], BOX)
    play(range(16, 21), Boxes.of())
    assert (by_topic.stop(), by_file.stop()) == (0, 1)

    document = json.loads((tmp_path / "topic/scores.json").read_text())
    figures = document["methods"]["tracker"]
    assert (figures["frames"], figures["frames_lost"], figures["right_kind"]) == (15, 7, 1)
    assert figures["frames_not_watched"] == pytest.approx(7, abs=1)  # with a shutter's time before
    page = (tmp_path / "topic/report.html").read_text()
    for text in (by_topic.log, page, str(document["notes"]), by_file.log):
        assert "7 of 22 frames never reached the evaluator" in text
    assert "frames lost" in by_topic.log and "the lens is &lt;covered&gt;" in page
    assert not list((tmp_path / "file").iterdir())


def test_the_evaluator_does_not_start_if_its_report_would_replace_its_labels(start, tmp_path):
    (labels := tmp_path / "frames.csv").write_text("1,1,1,1,4,4\n")
    evaluator = start("evaluator", "ir", {"out": tmp_path, "labels": labels})
    assert evaluator.process.wait(60) == 1
    assert "already an input" in evaluator.log
    assert labels.read_text() == "1,1,1,1,4,4\n"
