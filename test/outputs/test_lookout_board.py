"""What the page is told, as time passes, and where a tap lands."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from seatrack_ros.core.boxes import Boxes
from seatrack_ros.core.health import Health
from seatrack_ros.core.picture import PictureFormat
from seatrack_ros.outputs.lookout.board import Board
from seatrack_ros.outputs.lookout.cameras import Camera

PARTS = ("ir", "vis", "fusion")


def states(timeline, has_rig=True):
    """The timeline has the parts that work in each second. Gives the state after each."""
    board = Board(has_rig, 0)
    board.cameras = {name: Camera(name) for name in ("ir", "vis")}
    for second, working in enumerate(timeline):
        for now_s in second + np.arange(5) / 5:
            for name in working & board.cameras.keys():
                board.cameras[name].note_frame(lambda: (0, Boxes.of()), now_s)
            if "fusion" in working:
                board.note_fused_health(dict.fromkeys(board.cameras, Health()), now_s)
                board.note_rows([], now_s)
            board.check(now_s)
        yield board, board.state(now_s)


@given(st.lists(st.sets(st.sampled_from(PARTS)), min_size=2, max_size=12))
def test_whatever_has_been_dead_for_two_seconds_shows(timeline):
    for second, (_, state) in enumerate(states(timeline)):
        lately = set().union(*timeline[max(second - 1, 0) : second + 1])
        if timeline[second] == set(PARTS):
            assert (state["headline"], state["list"]) == ("Watching", "Nothing seen by ir, vis.")
        if lately != set(PARTS):
            assert state["level"] == "bad"
        for camera in (c for c in state["cameras"] if c["name"] not in lately):
            assert not camera["watching"]
            assert camera["name"] not in state["list"].partition("seen by")[2].partition(".")[0]
        assert state["plan"] or "fusion" in lately


@pytest.mark.parametrize(
    ("timeline", "has_rig", "names"),
    [
        ([{"ir", "vis"}] * 30, False, []),
        ([{"ir"}] * 10, True, []),
        ([{"ir"}] * 30, True, ["fault/fusion", "blind/vis"]),
        ([{"ir", "vis"}] + [{"vis"}] * 3, False, ["blind/ir"]),
        ([set(PARTS)] + [{"ir", "vis"}] * 3, False, ["fault/fusion"]),
        ([set(PARTS)] + [set()] * 5 + [set(PARTS)] * 7, True, []),
    ],
)
def test_it_raises_the_alarms_that_fusion_cannot(timeline, has_rig, names):
    *_, (board, state) = states(timeline, has_rig)
    assert [alarm["name"] for alarm in state["alarms"]] == names
    board.acknowledge(set(names[:1]))
    assert [alarm.name for alarm in board.alarms(len(timeline)) if alarm.acknowledged] == names[:1]


@pytest.mark.parametrize(("period_s", "dead_s"), [(0.04, 1.1), (0.3, 1.2), (1.0, 1.5)])
def test_a_fast_camera_is_missed_sooner_and_a_slow_one_not_between_its_frames(period_s, dead_s):
    camera = Camera("ir")
    for now_s in np.arange(5) * period_s:
        camera.note_frame(lambda: (0, Boxes.of()), now_s)
        assert camera.health(now_s + 1.3 * period_s).watching
    assert not camera.health(now_s + dead_s).watching


@pytest.mark.parametrize("turns", range(4))
def test_a_tap_finds_the_speck_of_its_own_frame_however_the_camera_is_mounted(turns):
    camera = Camera("ir")
    camera.note_report(Health(), PictureFormat((640, 480), quarter_turns=turns), 0)
    ship_and_speck = Boxes.of([[50, 100, 300, 100], [100, 150, 5, 5]], [1, 2])
    camera.note_frame(lambda: (11, ship_and_speck), 0)
    camera.note_frame(lambda: (12, ship_and_speck[[0]]), 0)
    frame = np.zeros((480, 640))
    frame[152, 102] = 1
    upright = np.rot90(frame, turns)
    place = ((np.argwhere(upright)[0] + 0.5) / upright.shape)[::-1]
    assert camera.pixel_at(place) == pytest.approx([102.5, 152.5])
    assert camera.track_near(place, 0.05, 11).ids.tolist() == [2]
    assert camera.track_near(place, 0.05, 12).ids.tolist() == [1]
    assert not len(camera.track_near(1 - place, 0.05, 11))
