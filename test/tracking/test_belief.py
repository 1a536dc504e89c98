"""Which tracks are believed, and how fast a new one may move."""

import json

import cv2
import numpy as np
import pytest
from pictures import BOAT, best_overlap, sea8
from streams import Stream, id_on

from seatrack_ros.core.boxes import Boxes
from seatrack_ros.core.errors import InputError
from seatrack_ros.settings import SHIPPED_MODELS
from seatrack_ros.tracking.clues import NAMES
from seatrack_ros.tracking.model import MODEL_FILE, TrackModel
from seatrack_ros.training.track_model import fit_track_model


@pytest.mark.parametrize("rate_hz", [10, 25, 60])
def test_a_clear_vessel_is_confirmed_in_three_tenths_of_a_second(rate_hz):
    stream = Stream(outside=True, rate_hz=rate_hz)
    found = [stream.given([BOAT], 0.9).tracks for _ in range(round(0.3 * rate_hz))]
    assert [len(found[0]), len(found[-1])] == [0, 1]


def test_the_score_is_the_belief_and_a_track_that_loses_it_leaves_the_detections():
    stream = Stream(outside=True)
    sure = [stream.given([BOAT], 0.95) for _ in range(50)][-1].tracks
    fading = [stream.given([BOAT], 0.04) for _ in range(220)]
    scores = Boxes.join(result.tracks for result in fading).scores
    assert sure.scores[0] > 0.95 and scores.min() > 0.3 and (np.diff(scores) < 0).all()
    assert not any(len(result.tracks) for result in fading[100:])
    assert not len(fading[-1].predictions)
    assert [stream.given([BOAT], 0.95) for _ in range(10)][-1].tracks.ids.tolist() == [1]


@pytest.mark.parametrize("rate_hz", [9, 25])
@pytest.mark.parametrize("step", [(25, 0), (60, 0), (-45, 4)])
def test_a_fast_boat_is_tracked_beside_a_still_one(rate_hz, step):
    stream, still, shape = Stream(rate_hz=rate_hz), [900, 110, 44, 16], (320, 1920)
    for _ in range(8):
        stream.boats(still, shape=shape)
    start = np.array([20 if step[0] > 0 else 1850, 170, 44, 16])
    path = [start + (*np.multiply(step, k), 0, 0) for k in range(30)]
    results = [stream.boats(still, box, shape=shape) for box in path]
    held = [id_on(r, box) for r, box in zip(results, path, strict=True) if len(r.tracks) > 1]
    assert set(held) == {2} and len(held) >= 30 - 4 - rate_hz // 4


def test_a_wake_does_not_inherit_its_boats_track():
    stream = Stream(outside=True)
    for k in range(110):
        boat, wake = [20 + k, 130, 44, 16], [min(k, 40) - 8, 134, 44, 14]
        boxes = Boxes.of(boat, scores=0.97) if k < 40 else Boxes.of(wake, scores=0.3)
        result = stream.see(sea8(seed=k), boxes)
        assert 1 not in result.tracks.ids or best_overlap(result.tracks, boat) > 0.5


@pytest.mark.parametrize("zoom", [1.03, 0.97])
def test_ids_survive_a_zoom_while_the_camera_pitches(zoom):
    stream, ids = Stream(outside=True), set()
    boats = np.array([[-60.0, 0, 30, 12], [-20, 2, 30, 12], [40, 8, 20, 10]])
    for k in range(55):
        boxes = boats * zoom ** np.clip(k - 20, 0, 22) + (160, 130 + 25 * np.sin(k / 4), 0, 0)
        result = stream.given(boxes)
        if k > 15:
            ids.add(tuple(id_on(result, box) for box in boxes))
    assert len(ids) == 1


def pitched(k, swing_px, boat):
    """A boat that rides with the sea, and a look-alike that is bolted to the deck."""
    rise = round(swing_px * np.sin(k / 5))
    picture = sea8(boat + (0, 20, 0, 0), seed=k, shape=(296, 320))[20 + rise :][:256].copy()
    picture[200:230, 40:110] = sea8([50, 206, 44, 16], seed=k)[200:230, 40:110]
    return cv2.line(picture, (0, 240), (320, 246), 20, 3), boat - (0, rise, 0, 0)


@pytest.mark.parametrize(
    ("swing_px", "own_ship", "count"), [(9, True, 1), (9, False, 2), (0, True, 2)]
)
def test_own_ship_masks_itself_but_no_boat_on_a_steady_bearing_or_before_a_still_camera(
    swing_px, own_ship, count
):
    stream = Stream(mask={"own_ship": own_ship})
    for k in range(110):
        picture, boat = pitched(k, swing_px, BOAT + (0, 25, 0, 0))
        result = stream.see(picture)
        assert k < 20 or best_overlap(result.tracks, boat) > 0.5
        assert k < 90 or len(result.tracks) == count


def test_the_fit_finds_a_true_clue_and_ignores_one_that_only_tells_the_cameras_apart():
    rng, samples = np.random.default_rng(0), []
    for level, tall in ((-2, 0), (2, 1)):
        clues = np.zeros((3000, len(NAMES)))
        clues[:, NAMES.index("lasting")] = lasting = rng.normal(0, 2, len(clues))
        clues[:, NAMES.index("tall")] = tall
        truth = rng.logistic(size=len(clues)) < lasting + level
        samples.append(np.column_stack([clues, np.ones(len(clues)), truth]))
    weights = dict(zip(NAMES, fit_track_model(samples).weights, strict=True))
    assert weights["lasting"] == pytest.approx(1, abs=0.1)
    assert weights["tall"] < 0.5


@pytest.mark.parametrize("change", [{"version": 2}, {"weights": {}}, {"bias": float("nan")}])
def test_a_damaged_track_model_is_refused_by_name(tmp_path, change):
    stored = json.loads((SHIPPED_MODELS / MODEL_FILE).read_text())
    (path := tmp_path / MODEL_FILE).write_text(json.dumps(stored | change))
    with pytest.raises(InputError, match=MODEL_FILE):
        TrackModel.load(path)


def test_a_doubtful_second_box_on_a_boat_is_no_second_track_until_it_comes_clear():
    stream, counts = Stream(outside=True), []
    for k in range(140):
        mast = BOAT + (10 + max(k - 80, 0), -15, -22, 16)
        boxes = Boxes.of([BOAT, mast], scores=[0.97, 0.7], kinds="sail")
        counts.append(len(stream.see(sea8(seed=k), boxes[: 1 + (k > 5)]).tracks))
    assert (counts[80], counts[-1]) == (1, 2)


def test_a_ship_goes_on_growing_while_a_dinghy_passes_before_it():
    stream = Stream(outside=True)
    for k in range(60):
        ship = [100 - k / 2, 110, 80 + k, 40 + k / 2]
        result = stream.given([ship, [min(40 + 3 * k, 130), 140, 16, 8]])
    assert len(result.tracks) == 2
    assert best_overlap(result.tracks, ship) > 0.9
