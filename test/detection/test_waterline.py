import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from seatrack_ros.core.boxes import Boxes
from seatrack_ros.core.horizon import Horizon
from seatrack_ros.detection.overview import Glance
from seatrack_ros.detection.overview_scan import renewed
from seatrack_ros.detection.survey import Look, Looks
from seatrack_ros.detection.waterline import Waterline


class BrightThing:
    """In the network's place, so that only the geometry is tested."""

    def glance(self, image, side_px):
        box = np.array([cv2.boundingRect(np.uint8(image > 127))], float)
        return Glance(box, np.zeros(1), np.zeros((1, 5)), np.zeros((2, 1, 1)), 1.0)


@settings(max_examples=30)
@given(
    st.sampled_from([320, 640, 1920, 3840]),
    st.floats(0.2, 0.8),
    st.floats(-0.1, 0.1),
    st.floats(0.1, 0.85),
)
def test_a_box_on_any_horizon_comes_back_where_it_was(width, row, slope, across):
    image = np.zeros((width // 2, width), np.uint8)
    middle, rise = row * len(image), slope * width / 2
    waterline = Waterline(Horizon(middle - rise, middle + rise), width)
    x, side = int(across * width), round(16 / waterline.scale)
    y = int(waterline.horizon.row_at(x, width)) - side // 2
    image[y : y + side, x : x + side] = 255
    (found,) = waterline.glance(BrightThing(), image).xywh
    assert found == pytest.approx([x, y, side, side], abs=2.2 / waterline.scale)


def test_what_the_strip_cuts_off_is_no_boat():
    image = np.zeros((512, 640), np.uint8)
    image[100:260, 300:340] = 255
    assert not len(Waterline(Horizon(250, 250), 640).glance(BrightThing(), image).xywh)


def test_a_vessel_is_not_lost_as_its_size_passes_it_from_one_look_to_another():
    looks = Looks((720, 1280), None)
    near, far = (Boxes.of([500, 300, width, 80]) for width in (160, 140))
    assert looks.best_for(Boxes.join([near, far]).xywh).tolist() == [Look.COARSE, Look.FINE]
    assert renewed(near, far, looks, [Look.COARSE]).xywh.tolist() == far.xywh.tolist()
    assert not len(renewed(Boxes.of(), far, looks, [Look.COARSE]))
