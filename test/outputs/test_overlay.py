"""The crew's picture, and the layout of RViz's panes."""

from pathlib import Path

import numpy as np
import pytest
import yaml

from seatrack_ros.core.boxes import Boxes, around, intersections
from seatrack_ros.outputs.captions import CHOSEN, DANGER, Caption, colour_of
from seatrack_ros.outputs.lettering import LabelPlaces, text_size, write
from seatrack_ros.outputs.overlay import UNNUMBERED, annotated, crew_picture
from seatrack_ros.outputs.rviz_layout import with_cameras
from seatrack_ros.result import Result


def where(picture, colour):
    return np.argwhere((picture == colour).all(axis=2))[:, ::-1]


def test_a_track_takes_its_contacts_colour_and_the_picture_stands_upright():
    frame = np.full((1080, 1920, 3), 90, np.uint8)
    result = Result(frame[..., 0], Boxes.of([[1500, 200, 100, 40], [300, 800, 60, 30]], [3, 4]))
    captions = {3: Caption(7012, "12 boat 093T 1280 m", is_alarmed=True, is_chosen=True)}
    crew = crew_picture(frame, result, "vis", captions, quarter_turns=2)
    assert crew.shape == (540, 960, 3)
    assert where(crew, DANGER).mean(axis=0) == pytest.approx([185, 430], abs=2)
    below_the_name = where(crew[50:], UNNUMBERED) + (0, 50)  # whose letters have grey edges
    assert below_the_name.mean(axis=0) == pytest.approx([795, 132], abs=2)
    for picture in (crew, annotated(frame, result, captions)):
        assert len(where(picture, colour_of(7012))) and len(where(picture, CHOSEN))
        assert not len(where(picture, colour_of(3)))
    assert (frame == 90).all()


@pytest.mark.parametrize("shape", [(1, 1), (8, 4000), (4000, 8), (256, 320)])
def test_any_frame_and_any_crowd_give_a_picture(shape):
    random = np.random.default_rng(0)
    grey = np.zeros(shape, np.uint8)
    boxes = Boxes.of(random.uniform((-50, -50, 1, 1), (400, 400, 90, 900), (300, 4)), range(300))
    picture = crew_picture(grey, Result(grey, boxes[:200], boxes[200:]), "ir")
    assert 640 <= max(picture.shape) <= 960 and picture.any()


@pytest.mark.parametrize("seed", range(5))
def test_labels_along_a_crowded_horizon_hide_neither_each_other_nor_a_boat(seed):
    random = np.random.default_rng(seed)
    boats = random.uniform((0, 260, 4, 3), (930, 275, 30, 12), (20, 4))
    places = LabelPlaces(area := np.array([0, 0, 960, 540]), boats)
    labels = np.array([places.beside(boat, text_size("123", 32)) for boat in boats])
    assert not np.triu(intersections(labels, labels), 1).any()
    assert not intersections(labels, boats).any()
    assert intersections(labels, area[None]) == pytest.approx(np.prod(text_size("123", 32)))


@pytest.mark.parametrize("text", ["1", "888", "12 paddle 093T <1280 m", "WWMM", "jail"])
def test_letters_stay_in_the_room_that_is_kept_for_them(text):
    picture, middle = np.zeros((100, 600, 3), np.uint8), np.array([300, 50])
    write(picture, text, middle, 30, CHOSEN)
    room = around(middle, text_size(text, 30) + 8)
    inked = np.argwhere(picture.any(axis=2))[:, ::-1]
    assert np.all(inked >= room[:2]) and np.all(inked <= room[:2] + room[2:])
    assert np.ptp(inked[:, 1]) > 12


def test_rviz_gets_a_pane_for_each_camera_and_the_shipped_config_is_that_for_ir_and_vis():
    shipped = yaml.safe_load((Path(__file__).parents[2] / "config/seatrack.rviz").read_text())
    config = with_cameras(shipped, names := ["bow", "stern", "ir_port", "starboard"])
    topics = [shown["Topic"]["Value"] for shown in config["Visualization Manager"]["Displays"]]
    assert topics == [*(f"/{name}/crew_image" for name in names), "/markers"]
    state = bytes.fromhex(config["Window Geometry"]["QMainWindow State"])
    assert all(name.encode("utf-16-be") in state for name in names)
    assert with_cameras(config, ["ir", "vis"]) == shipped
