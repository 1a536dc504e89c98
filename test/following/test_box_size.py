"""The default follower's box keeps to a subject that grows, enters, rolls or turns."""

import json

import cv2
import numpy as np
import pytest
from pictures import best_overlap, sea8, texture

from seatrack_ros.core.boxes import Boxes, around, clipped
from seatrack_ros.following.followers import new_follower
from seatrack_ros.methods import vessel_finder
from seatrack_ros.pipeline import Pipeline
from seatrack_ros.settings import band_settings

SHAPE = 256, 320
FRAME_NS = 40_000_000
NO_DETECTOR = {"guided.overview_hz": 0}


def scene(centre, size, seed=0, shape=SHAPE, angle=0.0):
    """A textured slab, which is no vessel, before a bright sky and a dark sea; and its box."""
    slab = np.dstack([texture(3, (24, 72), 6) * 0.3 + 170, np.ones((24, 72))]).astype(np.float32)
    linear = cv2.getRotationMatrix2D((0, 0), angle, 1)[:, :2] * np.divide(size, (72, 24))
    matrix = np.column_stack([linear, np.subtract(centre, 0.5) - linear @ (35.5, 11.5)])
    shown, cover = cv2.split(cv2.warpAffine(slab, matrix, shape[::-1]))
    picture = sea8(seed=seed, shape=shape) * (1 - cover) + shown
    box = around(np.array(centre, float), np.array(size, float))
    return picture.clip(0, 255).astype(np.uint8), clipped(box, shape)


def followed(frames, values=NO_DETECTOR, motion=None):
    """The last box, and the overlap in each frame."""
    pipeline = Pipeline(band_settings("ir", {"method": "follow", **values}))
    pipeline.designate(frames[0][1])
    overlaps = []
    for number, (picture, box) in enumerate(frames, 1):
        result = pipeline.track(picture, number * FRAME_NS, motion=motion)
        chosen = result.tracks[result.tracks.ids == result.designated]
        overlaps.append(best_overlap(chosen, box))
    return chosen.xywh, np.array(overlaps)


@pytest.mark.parametrize(
    ("width", "rate", "count"), [(24, 1.04, 45), (200, 0.96, 45), (45, 1.004, 120)]
)
def test_a_zoom_is_followed_fast_or_slow(width, rate, count):
    sizes = [np.array([width, width / 3]) * rate**k for k in range(count)]
    _, overlaps = followed([scene((160, 160), size, k) for k, size in enumerate(sizes)])
    assert overlaps[-10:].min() > 0.7


@pytest.mark.parametrize("size", [(500, 10), (300, 5), (8, 180)])
def test_a_thin_subject_keeps_its_shape(size):
    frames = [scene((270 + k, 140), size, k, (256, 640)) for k in range(60)]
    assert followed(frames)[1].min() > 0.7


def test_a_long_subject_that_rolls_is_held():
    frames = [scene((160, 170), (180, 24), k, angle=12 * np.sin(k / 10)) for k in range(64)]
    assert followed(frames)[1][-1] > 0.75


@pytest.mark.parametrize("inverted", [False, True])
@pytest.mark.parametrize(
    ("first", "step", "size"),
    [
        ((-55, 160), (4, 0), (150, 40)),
        ((375, 100), (-4, 0), (150, 40)),
        ((160, -25), (0, 3), (60, 80)),
        ((160, 281), (0, -3), (60, 80)),
    ],
)
def test_a_box_grows_while_its_subject_enters_and_no_longer(first, step, size, inverted):
    frames = [scene(np.add(first, np.multiply(step, k)), size, k) for k in range(50)]
    _, overlaps = followed([(255 - image if inverted else image, box) for image, box in frames])
    assert overlaps.mean() > 0.8
    assert overlaps[-1] > 0.8


@pytest.mark.parametrize(("first", "step"), [((30, 160), (3, 0)), ((160, 10), (0, 3))])
def test_a_whole_subject_that_leaves_the_edge_keeps_its_size(first, step):
    frames = [scene(np.add(first, np.multiply(step, k)), (60, 20), k) for k in range(50)]
    assert followed(frames)[1].min() > 0.75


def test_the_box_rises_to_a_superstructure_that_enters_after_the_bow():
    frames = [(sea8(box, seed=k), box) for k, box in enumerate(boats(-140, 4, [170] * 45, 50))]
    frames[0] = frames[0][0], np.array([0.0, 170, 30, 30])
    assert followed(frames)[1][-1] > 0.8


def test_a_wake_is_no_part_of_a_boat_that_enters():
    frames = []
    for k, box in enumerate(boats(-30, 2, [80] * 80, 24)):
        picture = sea8(box, seed=k)
        picture[169:174, : max(0, int(box[0]))] = 140
        frames.append((picture, clipped(box, SHAPE)))
    assert followed(frames)[1][-1] > 0.8


def test_the_cameras_measured_zoom_carries_a_box_through_one_too_fast_for_the_filter():
    middle, rate = np.array([160, 128]), 1.24
    zoom = np.vstack([np.column_stack([rate * np.eye(2), (1 - rate) * middle]), (0, 0, 1)])
    scales = rate ** np.arange(9)
    frames = [scene(middle + s * np.array([12, 10]), (15 * s, 6 * s)) for s in scales]
    assert followed(frames, motion=zoom)[1].min() > 0.75


def boats(x, step, widths, height):
    return [np.array([x + step * k, 150, width, height], float) for k, width in enumerate(widths)]


def turning_boat():
    """From bow on to broadside, faster than any filter's aspect follows."""
    boxes = boats(130, -1.5, np.minimum(64 + 3 * np.arange(55), 160), 36)
    return [(sea8(box, seed=k), box) for k, box in enumerate(boxes)]


@pytest.mark.parametrize("method", ["follow", "guided"])
def test_the_detector_reboxes_a_boat_that_turns(method):
    box = followed(turning_boat(), {"method": method})[0][0]
    assert box[2] == pytest.approx(160, rel=0.2)


def test_the_detector_reboxes_for_a_camera_on_its_side():
    frames = [
        (np.rot90(picture).copy(), np.array([y, 320 - x - width, height, width]))
        for picture, (x, y, width, height) in turning_boat()
    ]
    assert followed(frames, {"input.roll_deg": 90})[0][0, 3] == pytest.approx(160, rel=0.2)


def test_a_box_on_part_of_a_ship_stays_on_that_part():
    boxes = boats(60, 1, [160] * 40, 50)
    frames = [(sea8(box, seed=k), box + (35, -5, -120, -15)) for k, box in enumerate(boxes)]
    assert followed(frames, {})[1].min() > 0.7


def test_the_room_left_around_a_vessel_is_kept():
    def find_vessels(grey, box):
        return Boxes.of(scene((160, 160), (72, 24))[1], scores=0.9)

    follower = new_follower(band_settings("ir"), find_vessels)
    roomy = np.array([118.0, 144, 84, 32])
    follower.start(scene((160, 160), (72, 24))[0], roomy)
    for k in range(30):
        box = follower.update(scene((160, 160), (72, 24), k)[0]).box
    assert box == pytest.approx(roomy, abs=1.5)


def test_a_detector_that_takes_in_a_wake_leaves_an_unchanged_subject_alone():
    picture, box = scene((160, 160), (72, 24))
    widths = iter([72, *[110] * 30])

    def find_vessels(grey, near):
        return Boxes.of([*box[:2], next(widths), box[3]], scores=0.9)

    follower = new_follower(band_settings("ir"), find_vessels)
    follower.start(picture, box)
    last = [follower.update(scene((160, 160), (72, 24), k)[0]).box for k in range(30)][-1]
    assert last == pytest.approx(box, abs=1.5)


def test_two_runs_give_the_same_boxes():
    first, second = (followed(turning_boat(), {}) for _ in range(2))
    assert (first[0].tolist(), first[1].tolist()) == (second[0].tolist(), second[1].tolist())


def test_any_box_on_any_frames_stays_finite():
    rng, settings = np.random.default_rng(0), band_settings("ir")
    find_vessels = vessel_finder(settings)
    for seed in range(40):
        shape = tuple(rng.choice([2, 9, 40, 200, 700], 2).tolist())
        size = np.maximum(shape[::-1] * rng.choice([0, 0.05, 0.5, 1], 2), 1)
        corner = (shape[::-1] - size) * rng.choice([0, 0.5, 1], 2)
        picture, step = texture(seed, shape, rng.integers(1, 30)), rng.integers(-4, 5, 2)
        follower = new_follower(settings, find_vessels)
        follower.start(picture, np.concatenate([corner, size]))
        for k in range(1, 14):
            box = follower.update(np.roll(picture, k * step, axis=(0, 1)) * (k != 9)).box
            assert box is None or (np.isfinite(box).all() and box[2:].min() > 0)


def saved(frames, folder):
    (folder / "img").mkdir(parents=True)
    for number, (picture, _) in enumerate(frames, 1):
        cv2.imwrite(str(folder / f"img/{number:04}.pgm"), picture)
    rows = [[number, 1, *box, 1, 1, 1] for number, (_, box) in enumerate(frames, 1)]
    np.savetxt(folder / "gt.txt", rows, "%g", ",")
    return folder


def test_track_follows_a_thin_hull_from_a_first_box(seatrack, tmp_path):
    frames = [scene((270 + k, 140), (500, 10), k, (256, 640)) for k in range(60)]
    source, out = saved(frames, tmp_path / "hull"), tmp_path / "out.txt"
    seatrack("track", source, "--band", "ir", "--init", "20,135,500,10", "--out", out)
    assert np.loadtxt(out, delimiter=",")[-1, 2:6] == pytest.approx(frames[-1][1], rel=0.1)


def test_evaluate_reboxes_with_restarts_too(seatrack, tmp_path):
    source, accuracies = saved(turning_boat(), tmp_path / "boat"), []
    for hz in (4, 0):
        out = tmp_path / str(hz)
        options = "--band", "ir", "--follower", "filter", "--set", f"guided.overview_hz={hz}"
        seatrack("evaluate", source, *options, "--out", out)
        (run,) = json.loads((out / "scores.json").read_text())["methods"].values()
        accuracies.append(run["accuracy"])
    assert accuracies[0] > accuracies[1]
