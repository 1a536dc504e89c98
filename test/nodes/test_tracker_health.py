"""A tracker that cannot see says so, and says why."""

import itertools
from types import SimpleNamespace

import numpy as np
import pytest
from diagnostic_msgs.msg import DiagnosticStatus
from geometry_msgs.msg import PolygonStamped
from pictures import BOAT, best_overlap, raw, sea8
from probe import Camera, values_of
from sensor_msgs.msg import Image

from seatrack_ros.imaging.decoding import decode_message
from seatrack_ros.nodes.base import LATCHED
from seatrack_ros.outputs.overlay import ALARM

OK, WARN, ERROR = DiagnosticStatus.OK, DiagnosticStatus.WARN, DiagnosticStatus.ERROR


def latest(probe, node):
    reports = (s for report in reversed(probe.reports) for s in report.status if s.name == node)
    return next(reports, DiagnosticStatus(level=DiagnosticStatus.STALE))


def says(probe, level, cause, nodes=("/ir/tracker",)):
    return lambda: all(
        latest(probe, node).level == level and cause in latest(probe, node).message
        for node in nodes
    )


def test_blind_frozen_and_silent_are_errors_in_the_tracker_and_in_fusion(probe, start, tmp_path):
    rig = tmp_path / "rig.yaml"
    rig.write_text("sway_deg: 0\ncameras: {ir: {z_m: 9, fov_deg: 24, width: 320, height: 256}}")
    start("tracker", "ir")
    start("fusion", "", {"rig": rig})
    camera, seeds, both = Camera(probe), itertools.count(), ("/ir/tracker", "/fusion")
    healths = probe.listen(DiagnosticStatus, "/ir/health", LATCHED)
    pictures = probe.listen(Image, "/ir/debug_image", 1)

    def show(picture):
        return lambda: (camera.show(picture()), probe.pause(0.02))

    sea = show(lambda: sea8(BOAT, seed=next(seeds)))
    camera.connect(sea8(BOAT))
    probe.until(says(probe, OK, "OK", both), each=sea)
    probe.until(says(probe, ERROR, "frozen", both), each=show(lambda: sea8(BOAT)))
    assert not camera.answers[-1].detections
    assert values_of(healths[-1])["state"] == "frozen"
    probe.until(lambda: (decode_message(pictures[-1])[125, -1] == ALARM).all())
    probe.until(says(probe, ERROR, "black", both), each=show(lambda: np.zeros((256, 320), "u1")))
    probe.until(says(probe, OK, "OK", both), each=sea)
    probe.until(lambda: camera.answers[-1].detections, each=sea)
    probe.until(says(probe, ERROR, "no frames", both))


def test_frames_that_cannot_be_tracked_are_explained(probe, start):
    start("tracker", "ir")
    camera, seeds = Camera(probe), itertools.count()
    camera.connect(sea8())

    def send(frame, step_ns=40_000_000):
        camera.stamp_ns += step_ns - 40_000_000
        camera.send(frame)
        probe.pause(0.04)

    unknown = SimpleNamespace(**vars(raw(sea8(), "mono8")) | {"encoding": "hsv"})
    probe.until(says(probe, ERROR, "'hsv'"), each=lambda: send(unknown))
    probe.until(
        says(probe, WARN, "stamps run too slowly"),
        each=lambda: send(sea8(BOAT, seed=next(seeds)), 40_000),
    )
    probe.until(
        lambda: camera.answers[-1].detections,
        timeout_s=20,
        each=lambda: send(sea8(BOAT, seed=next(seeds)), 40_000),
    )
    other = Camera(probe)
    probe.until(
        says(probe, ERROR, "320x256 and 400x300"),
        each=lambda: (send(sea8()), other.send(sea8(shape=(300, 400))), probe.pause(0.04)),
    )
    assert "2 publishers" in latest(probe, "/ir/tracker").message


def test_the_rigs_roll_stands_a_portrait_picture_upright(probe, start, tmp_path):
    (rig := tmp_path / "rig.yaml").write_text("cameras: {ir: {roll_deg: 90}}")
    start("tracker", "ir", {"input.rig": rig, "tracking.confirm_s": 0})
    camera, horizons = Camera(probe), probe.listen(PolygonStamped, "/ir/horizon")
    camera.connect(picture := np.rot90(sea8(BOAT)))
    assert probe.set("/ir/tracker", "tracking.coast_s", 2).successful
    assert best_overlap(camera.show(picture), [130, 320 - 140 - 44, 16, 44]) > 0.5
    ends = [(point.x, point.y) for point in horizons[-1].polygon.points]
    assert np.ravel(ends) == pytest.approx([100, 0, 100, 320], abs=1.5)
