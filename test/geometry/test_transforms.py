"""Mountings and joints from tf."""

import numpy as np
import pytest
from rigs import IMU, boat, fusion, seen, turn


def test_a_camera_and_an_imu_are_placed_by_tf_and_a_missing_link_is_named():
    fused = fusion({"ir": {"link": "eye_link"}}, imu=IMU | {"link": "imu_link"})
    add = fused.state.transforms.add
    add("hull", "base_link", None, np.array([0, 0, 1.0]), turn("z", 0))
    add("hull", "imu_link", None, np.zeros(3), turn("z", 90))
    add("/hull", "mast", None, np.array([0, 0, 6.0]), turn("z", 0))
    fused.state.add_orientation(5, turn("z", 180))  # The bow is north.
    assert seen(fused, boat(500)) == []
    assert "no transforms lead from base_link to eye_link" in fused.snapshot(5).problems[0]
    for time_s, pan_deg in ((5.0, -20), (5.2, -30)):
        add("mast", "eye_link", time_s, np.zeros(3), turn("z", pan_deg))
    (contact,) = seen(fused, boat(500), 5.1)
    assert (contact.bearing_deg, contact.range.metres) == pytest.approx((25, 300), abs=0.5)
    seen(fused, boat(500), 9)
    assert "no transform from mast to eye_link" in fused.snapshot(9).problems[0]


def test_a_loop_of_frames_is_no_way_to_a_camera():
    fused = fusion({"ir": {"link": "a"}})
    for parent, child in ("ab", "ba"):
        fused.state.transforms.add(parent, child, None, np.zeros(3), turn("z", 0))
    assert seen(fused, boat(500)) == []
