import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pictures import sea8, texture
from streams import Stream

from seatrack_ros.core.boxes import Boxes, window
from seatrack_ros.core.horizon import Horizon
from seatrack_ros.imaging.motion import MotionMeter, moved
from seatrack_ros.imaging.pyramid import Pyramid
from seatrack_ros.imaging.steady_horizon import SteadyHorizon
from seatrack_ros.imaging.turning import Turn


def test_the_horizon_clings_to_its_edge_between_surveys():
    stream, picture = Stream(tracking={"camera_motion": False}), sea8(shape=(300, 320))
    rows = [stream.see(picture[2 * k :][:256]).horizon.left + 2 * k for k in range(15)]
    assert rows == pytest.approx([100] * 15, abs=1)


def test_camera_motion_follows_the_coast_and_not_the_waves():
    coast, waves, meter = texture(1, (512, 640), 10), texture(2, (512, 640), 10), MotionMeter()
    truth = cv2.getRotationMatrix2D((320, 200), 1.5, 1.02) + [[0, 0, 12], [0, 0, -3]]
    for matrix, drift in ((np.eye(3)[:2], 0), (truth, 9)):
        picture = np.vstack([coast[:200], np.roll(waves, drift, axis=1)[200:]])
        motion = meter.measure(Pyramid(cv2.warpAffine(picture, matrix, (640, 512))))
        meter.renew(Horizon(200, 200), np.zeros((0, 4)), None)
    point = np.array([[500.0, 210]])
    assert moved(motion, point)[0] == pytest.approx(truth @ (500, 210, 1), abs=0.7)


def test_the_horizon_is_smoothed_held_briefly_and_then_none():
    steady, rng = SteadyHorizon(), np.random.default_rng(0)

    def update(seen):
        steady.carry(np.zeros((256, 320), np.uint8), np.eye(3), 0.04)
        steady.correct(seen, 320)
        return steady.line

    rows = [update(Horizon(*rng.normal(100, 1, 2), 0.8)).left for _ in range(200)]
    assert np.std(rows) < 0.65
    held = [update(None) for _ in range(15)]
    assert held[0].left == pytest.approx(100, abs=2)
    assert held[-1] is None


@given(st.integers(0, 3), st.tuples(*[st.integers(1, 12)] * 4), st.floats(0, 30), st.floats(0, 30))
def test_boxes_horizon_and_motion_turn_with_the_picture(quarters, box, left, right):
    picture, boxes = texture(0, (30, 44), grain=1), Boxes.of(box, kinds="buoy")
    turn, shift = Turn(quarters, picture.shape), np.array([[1, 0, 3], [0, 1, -2], [0, 0, 1]])
    turned = turn.image(picture)
    inside = turned[window(turn.boxes(boxes).xywh[0], turned.shape)]
    assert np.array_equal(inside, np.rot90(picture[window(boxes.xywh[0], picture.shape)], quarters))
    assert turn.boxes(boxes).kinds.tolist() == ["buoy"]
    ends = turn.points(Horizon(left, right).ends(picture.shape))
    found = turn.horizon(Horizon(left, right)).ends(turned.shape)
    assert np.allclose(found, ends) or np.allclose(found[::-1], ends)
    assert np.allclose(
        moved(turn.motion(shift), ends), turn.points(turn.back.points(ends) + (3, -2))
    )
