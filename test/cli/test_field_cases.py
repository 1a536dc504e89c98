"""What cameras do at sea, through `seatrack track`."""

from dataclasses import replace

import cv2
import numpy as np
import pytest
from pictures import BOAT, best_overlap, sea, sea8

from seatrack_ros.core.boxes import Boxes
from seatrack_ros.simulation.presets import paper_scene


def still(*boxes, count=45, **options):
    return [sea8(*boxes, seed=seed, **options) for seed in range(count)]


def ids(frames):
    return set(Boxes.join(frames).ids)


@pytest.mark.parametrize("polarity", [1, -1])
def test_a_200_count_target_is_found_and_bad_pixels_are_not(tracked, polarity):
    frames = np.array([sea(BOAT, noise=3, seed=seed) for seed in range(70)])
    frames = (29_000 + (frames - 70) * 200 / 120 * polarity).astype(np.uint16)
    frames[:, 200, 50], frames[:, 180, 260] = 65535, 0
    found = tracked(frames)
    assert ids(found) == {1}
    assert best_overlap(found[-1], BOAT) > 0.5


def test_a_shutter_freeze_and_level_step_keep_the_id_and_start_nothing(tracked):
    shown = [50 if 50 <= k < 100 else k for k in range(140)]
    frames = [
        2 * sea([20 + k, 130, 44, 16], seed=k) + (29_000 if k < 100 else 30_500) for k in shown
    ]
    found = tracked(np.array(frames, np.uint16))
    assert ids(found) == {1}
    assert best_overlap(found[-1], [159, 130, 44, 16]) > 0.5


@pytest.mark.parametrize(("box", "least"), [([60, 128, 500, 10], 0.4), ([150, 110, 3, 2], 0.15)])
def test_a_long_hull_and_a_speck(tracked, box, least):
    found = tracked(still(box, count=90, shape=(256, 640)))
    assert min(best_overlap(boxes, box) for boxes in found[-12:]) > least


def test_a_ship_that_fills_the_frame(tracked):
    scene = paper_scene(0)
    scene.vessels = [replace(scene.vessels[0], length_m=285, start=(3000, 0), heading=1.5)]
    shots = [scene.shoot("ir", index) for index in range(40)]
    (box,) = shots[-1].targets.xywh
    assert box[2] > 0.9 * 256
    assert best_overlap(tracked(shot.image for shot in shots)[-1], box) > 0.5


@pytest.mark.parametrize("step", [(4, 0), (-4, 0), (0, 3)])
def test_a_boat_that_leaves_the_picture_ends(tracked, step):
    found = tracked(sea8(BOAT + (*np.multiply(step, k), 0, 0), seed=k) for k in range(80))
    assert found[15].ids.tolist() == [1]
    assert not ids(found[-10:])


def test_500_black_frames_after_a_lock_give_no_box(tracked):
    found = tracked(still(BOAT) + [np.zeros((256, 320), np.uint8)] * 500)
    assert len(found[44]) == 1
    assert not ids(found[47:])


def test_a_new_frame_size_restarts_the_tracks(tracked):
    found = tracked(still(BOAT) + still(BOAT, shape=(300, 400)))
    assert [found[k].ids.tolist() for k in (44, 45, 89)] == [[1], [], [2]]


@pytest.mark.parametrize("method", ["guided", "paper"])
def test_flat_black_and_saturated_frames_and_a_lone_keypoint(tracked, method):
    frames = [np.full((256, 320), level, np.uint8) for level in (0, 128, 255) for _ in range(10)]
    cv2.circle(frames[15], (160, 128), 3, 255, -1)
    assert not ids(tracked(frames, "--method", method))


def test_masks_by_polygon_and_by_image(tracked, tmp_path):
    other, mask = BOAT + (-100, 40, 0, 0), np.full((64, 80), 255, np.uint8)
    mask[:, 30:] = 0
    cv2.imwrite(str(tmp_path / "mask.png"), mask)
    frames = still(BOAT, other)
    assert ids(tracked(frames)) == {1, 2}
    for given in ("polygons=120,0 320,0 320,256 120,256", f"image={tmp_path / 'mask.png'}"):
        found = tracked(frames, "--set", f"mask.{given}")
        assert ids(found) == {1}
        assert best_overlap(found[-1], other) > 0.5


@pytest.mark.parametrize(("roll_deg", "turns"), [(180, 2), (90, 1), (-90, 3), (265, 3)])
def test_a_rolled_camera_gives_the_upright_targets_in_its_own_pixels(
    tracked, tmp_path, roll_deg, turns
):
    frames, hidden = still(BOAT, BOAT + (-100, 40, 0, 0)), np.full((256, 320), 255, np.uint8)
    hidden[:, :110] = 0
    cv2.imwrite(str(tmp_path / "upright.png"), hidden)
    cv2.imwrite(str(tmp_path / "rolled.png"), np.rot90(hidden, turns))
    upright = tracked(frames, "--set", f"mask.image={tmp_path / 'upright.png'}")
    rolled = tracked(
        [np.rot90(frame, turns) for frame in frames],
        *("--set", f"input.roll_deg={roll_deg}", "--set", f"mask.image={tmp_path / 'rolled.png'}"),
    )
    assert [len(boxes) for boxes in rolled] == [len(boxes) for boxes in upright]
    ((x, y, width, height),) = upright[-1].xywh
    expected = {
        1: [y, 320 - x - width, height, width],
        2: [320 - x - width, 256 - y - height, width, height],
        3: [256 - y - height, x, height, width],
    }
    assert rolled[-1].xywh[0] == pytest.approx(expected[turns], abs=0.02)
