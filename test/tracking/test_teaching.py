"""Lessons, through the pipeline, on pictures in which the detector takes a pier for a boat."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pictures import BOAT, best_overlap, sea8, texture

from seatrack_ros.bof.lessons import Lesson, scene_of
from seatrack_ros.core.boxes import Boxes
from seatrack_ros.core.detections import Detections
from seatrack_ros.core.errors import InputError
from seatrack_ros.pipeline import Pipeline
from seatrack_ros.settings import band_settings

PIER = np.array([120.0, 104, 90, 36])


def harbour(*boats, seed, pan=0):
    """A coast with a pier. Boats pass in front."""
    picture = sea8(seed=seed)
    picture[70:100] = texture(1, (30, 320)) // 3 + 100
    picture[104:140, 120:210] = texture(2, (36, 90), grain=6) // 2 + 60
    picture = np.roll(picture, pan, axis=1)
    hulls = sea8(*boats, seed=seed)
    return np.where(hulls > 150, hulls, picture)


class Watch:
    """A pipeline whose detector reports the boxes that it is told."""

    def __init__(self, **values):
        self.pipeline = Pipeline(band_settings("ir", values), detector=self)
        self.frame = 0

    def detect(self, step, expected):
        jitter = np.random.default_rng(self.frame).normal(0, 0.5, self.boxes.xywh.shape)
        return Detections(Boxes.of(self.boxes.xywh + jitter, scores=self.boxes.scores))

    def detect_still(self, step):
        return Detections(self.boxes)

    def reset(self):
        pass

    def see(self, draw, *boxes, frames=1, score=0.95):
        self.boxes = Boxes.of(boxes, scores=score)
        for _ in range(frames):
            self.frame += 1
            self.result = self.pipeline.track(draw(seed=self.frame), self.frame * 100_000_000)
        return self.result.tracks


@pytest.fixture
def taught(tmp_path):
    watch = Watch(**{"guided.lessons": str(tmp_path / "lessons.npz")})
    (identity,) = watch.see(harbour, PIER, frames=20).ids
    watch.pipeline.teach(int(identity), is_target=False)
    return watch


def restarted(watch):
    return Watch(**{"guided.lessons": watch.pipeline.settings.guided.lessons})


def test_a_lesson_acts_at_once_outlives_a_restart_and_is_undone(taught):
    assert not taught.see(harbour, PIER) and not taught.result.predictions
    again = restarted(taught)
    assert not any(again.see(harbour, PIER) for _ in range(20))
    assert len(again.result.keypoints) > 10 and not again.result.keypoints.is_target.any()
    assert not again.pipeline.detect(harbour(seed=0)).tracks
    again.pipeline.undo_lesson()
    assert again.see(harbour, PIER) and restarted(taught).see(harbour, PIER, frames=20)
    with pytest.raises(InputError, match="nothing has been taught"):
        again.pipeline.undo_lesson()


def test_the_pier_is_known_by_its_coast_after_a_pan(taught):
    panned = PIER + (-70, 0, 0, 0)
    assert not restarted(taught).see(lambda seed: harbour(seed=seed, pan=-70), panned, frames=20)


@pytest.mark.parametrize("size", [(44, 16), (20, 8), (84, 30)])
def test_a_boat_that_passes_the_pier_is_held_all_the_way(taught, size):
    for step, left in enumerate(range(2, 232, 3)):
        boat = np.array([left, 138 - size[1], *size], float)
        tracks = taught.see(lambda seed, boat=boat: harbour(boat, seed=seed), PIER, boat)
        if step > 15:
            assert best_overlap(tracks, boat) > 0.5, left
    assert len(taught.see(harbour, PIER, frames=5).ids) == 0


def test_a_boat_that_first_shows_before_the_pier_gets_a_track(taught):
    boat = np.array([150.0, 124, 24, 10])
    tracks = taught.see(lambda seed: harbour(boat, seed=seed), PIER, boat, frames=20)
    assert best_overlap(tracks, boat) > 0.5


def test_a_boat_that_takes_over_the_piers_track_shows(taught):
    watch = restarted(taught)
    watch.see(harbour, PIER, frames=20)
    assert watch.see(lambda seed: harbour(PIER, seed=seed), PIER, frames=2)


def test_a_hulk_on_open_water_does_not_hide_its_twin():
    watch, twin = Watch(), BOAT + (90, 0, 0, 0)
    watch.see(lambda seed: sea8(BOAT, seed=seed), BOAT, frames=20)
    watch.pipeline.teach(BOAT, is_target=False)
    tracks = watch.see(lambda seed: sea8(BOAT, twin, seed=seed), BOAT, twin, frames=20)
    assert len(tracks) == 1 and best_overlap(tracks, twin) > 0.5


def test_a_moored_boat_that_was_taught_away_shows_once_under_way():
    watch = Watch()
    (identity,) = watch.see(lambda seed: sea8(BOAT, seed=seed), BOAT, frames=20).ids
    watch.pipeline.designate_at(BOAT[:2] + 8)
    watch.see(lambda seed: sea8(BOAT, seed=seed), BOAT)
    watch.pipeline.teach(int(identity), is_target=False)
    shown = []
    for left in range(140, 10, -1):
        boat = [left, *BOAT[1:]]
        shown.append(len(watch.see(lambda seed, boat=boat: sea8(boat, seed=seed), boat)))
    assert (sum(shown[:50]), shown[-1]) == (0, 1)


@given(st.integers(0, 319), st.integers(0, 255), st.floats(0.5, 320), st.floats(0.5, 256))
def test_no_box_of_any_size_is_hidden_in_a_picture_of_something_else(x, y, width, height):
    box = np.array([x, y, min(width, 320 - x), min(height, 256 - y)])
    taught, other = texture(3, (256, 320)), texture(4, (256, 320))
    lesson = Lesson.of(taught, box, is_target=False)
    assert lesson.recognise(other, scene_of(other), box) is None
    assert lesson.recognise(taught, scene_of(taught), box)


def test_scores_in_an_unlike_scene_are_exactly_the_same(taught):
    taught.see(lambda seed: harbour(BOAT + (0, 50, 0, 0), seed=seed), PIER)
    taught.pipeline.teach(BOAT + (0, 50, 0, 0), is_target=True)

    def other(seed):
        return 255 - sea8(PIER, BOAT + (0, 50, 0, 0), seed=seed)

    ours, untaught = (
        watch.see(other, PIER, BOAT + (0, 50, 0, 0), frames=30, score=0.8)
        for watch in (restarted(taught), Watch())
    )
    assert len(ours) == 2 and ours.scores.tolist() == untaught.scores.tolist()


def test_a_faint_boat_called_a_target_is_tracked_as_it_moves(tmp_path):
    watch = Watch(**{"guided.lessons": str(tmp_path / "lessons.npz")})
    assert not watch.see(lambda seed: sea8(BOAT, seed=seed), BOAT, frames=30, score=0.12)
    watch.pipeline.teach(BOAT, is_target=True)
    assert watch.see(lambda seed: sea8(BOAT, seed=seed), BOAT, frames=15, score=0.12)
    moved = BOAT + (80, 10, 0, 0)
    assert restarted(watch).see(lambda seed: sea8(moved, seed=seed), moved, frames=15, score=0.12)


def test_a_camera_upside_down_is_taught_in_its_own_pixels():
    watch = Watch(**{"input.roll_deg": 180.0})
    (box,) = watch.see(lambda seed: harbour(seed=seed)[::-1, ::-1], PIER, frames=20).xywh
    watch.pipeline.teach(box[:2] + box[2:] / 2, is_target=False)
    assert not watch.see(lambda seed: harbour(seed=seed)[::-1, ::-1], PIER)


@pytest.mark.parametrize(
    "what",
    [77, [5, 5], [np.nan, 5], [0, 0, 0, 0], [900, 0, 9, 9], [5, 5, -4, 4], [0, 0, np.inf, 9]],
)
def test_what_is_not_there_is_refused_and_nothing_is_kept(taught, what):
    with pytest.raises(InputError):
        taught.pipeline.teach(what, is_target=False)
    assert "lesson 1" in restarted(taught).pipeline.undo_lesson()


def test_a_damaged_file_is_named_and_left_alone(taught, tmp_path):
    path = tmp_path / "lessons.npz"
    path.write_bytes(half := path.read_bytes()[:500])
    with pytest.raises(InputError, match=r"lessons\.npz is not a seatrack lesson file"):
        restarted(taught)
    assert path.read_bytes() == half
