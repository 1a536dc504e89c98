"""Not watched must never look like clear."""

import pytest
from rigs import boat, fusion, head_at, seen

from seatrack_ros.core.boxes import Boxes
from seatrack_ros.core.health import Health, State
from seatrack_ros.core.picture import PictureFormat


def states(snapshot):
    return [camera.health.state for camera in snapshot.cameras.values()]


def test_one_dead_camera_is_a_warning_and_all_are_a_failure_after_the_start():
    fused = fusion({"ir": {}, "vis": {}})
    nothing = fused.snapshot(0)
    assert (nothing.watching, nothing.has_failed(True), nothing.has_failed()) == (
        False,
        False,
        True,
    )
    seen(fused, boat(500))
    one = fused.snapshot(5)
    assert (one.watching, one.has_failed(), one.problems) == (
        True,
        False,
        ["no detections from vis"],
    )
    assert fused.snapshot(8).has_failed()


@pytest.mark.parametrize("state", [State.BLIND, State.FROZEN])
def test_a_trackers_word_is_passed_on_until_it_takes_it_back(state):
    fused = fusion({"ir": {}, "vis": {}})
    fused.watches["ir"].note_report(Health(state, "why"), None, 5)
    for camera in ("ir", "vis"):
        seen(fused, Boxes.of(), 5, camera)
    snapshot = fused.snapshot(5)
    assert (states(snapshot), snapshot.has_failed(starting=True)) == ([state, State.SEEING], True)
    assert snapshot.problems == [f"ir is {state.value}: why"]
    fused.watches["ir"].note_report(Health(), None, 5)
    assert fused.snapshot(5).problems == []


def test_a_blind_camera_shows_what_it_sees_and_nothing_that_it_remembers():
    fused = fusion()
    seen(fused, boat(300))
    fused.watches["ir"].note_report(Health(State.BLIND, "fog"), None, 5)
    assert [contact.tracks for contact in seen(fused, boat(700, identity=2), 6)] == [{"ir": 2}]


def test_a_dead_trackers_word_does_not_bind_whoever_comes_next():
    fused = fusion()
    fused.watches["ir"].note_report(Health(State.BLIND, "fog"), PictureFormat((30, 50)), 5)
    fused.watches["ir"].note_no_reporter(9)
    assert (len(seen(fused, boat(500), 9)), fused.snapshot(9).problems) == (1, [])


@pytest.mark.parametrize(
    ("picture", "x", "cause"),
    [
        (PictureFormat((1280, 720)), 500, "1280x720"),
        (PictureFormat((1000, 800), quarter_turns=2), 500, "which way up"),
        (None, 1700, "outside its calibration's 1000x800"),
    ],
)
def test_a_picture_that_the_rig_does_not_describe_gives_no_bearing(picture, x, cause):
    fused = fusion()
    fused.watches["ir"].note_report(Health(), picture, 5)
    assert seen(fused, boat(x)) == seen(fused, boat(500), 5.1) == []
    snapshot = fused.snapshot(5.1)
    assert (states(snapshot), snapshot.has_failed()) == ([State.UNCALIBRATED], True)
    assert cause in snapshot.problems[0]


def test_a_moment_with_no_pose_is_a_warning_and_longer_is_a_failure():
    fused = fusion({"ir": {"on_head": True}})
    fused.state.add_joints(5, head_at(0))
    found = []
    for time_s in (5.4, 5.7, 6.2):
        seen(fused, boat(500), time_s)
        found.append((*states(fused.snapshot(time_s)), len(fused.snapshot(time_s).problems)))
    assert found == [(State.SEEING, 0), (State.SEEING, 1), (State.UNCALIBRATED, 1)]


def test_lost_messages_are_counted_and_then_forgotten():
    fused = fusion()
    seen(fused, boat(500))
    fused.watches["ir"].note_lost(3, 5)
    snapshot = fused.snapshot(5)
    assert (states(snapshot), snapshot.has_failed()) == ([State.OVERLOADED], False)
    assert snapshot.problems == ["fusion lost 3 of 4 messages from ir in 5 s"]
    seen(fused, boat(500), 11)
    assert (fused.snapshot(11).problems, fused.snapshot(11).cameras["ir"].lost) == ([], 3)
