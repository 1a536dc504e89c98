"""A calibration is used only for the picture that it describes."""

from dataclasses import replace

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from rigs import IMU, LENS, boat, fusion, seen, turn

from seatrack_ros.core.errors import InputError
from seatrack_ros.core.picture import PictureFormat
from seatrack_ros.geometry.calibration import Calibration, fitting_optics
from seatrack_ros.imaging.motion import moved
from seatrack_ros.settings import CameraSettings

K = (1000, 0, 499.5, 0, 1000, 399.5, 0, 0, 1)
CALIBRATED = Calibration((1000, 800), K)
UNCALIBRATED = Calibration((1000, 800), (0,) * 9)
NO_LENS = {"fov_deg": 0, "width": 0, "height": 0}


def slope_at_right_edge(calibration, picture, **rig):
    optics = fitting_optics("ir", CameraSettings(**rig), calibration, picture)
    right, down, ahead = optics.rays(np.array([optics.size[0], optics.size[1] / 2]))
    assert down == pytest.approx(0, abs=1e-9)
    return right / ahead


@pytest.mark.parametrize("model", ["plumb_bob", "equidistant"])
def test_lens_distortion_is_taken_out(model):
    matrix, ray = np.array([[500.0, 0, 499.5], [0, 500, 399.5], [0, 0, 1]]), np.array([0.8, 0.6, 1])
    # The ray is at radius 1, or 45 degrees.
    radius = (
        1 - 0.3 + 0.08
        if model == "plumb_bob"
        else np.pi / 4 * (1 - 0.3 * (np.pi / 4) ** 2 + 0.08 * (np.pi / 4) ** 4)
    )
    lens = Calibration((1000, 800), tuple(matrix.flat), (-0.3, 0.08), model)
    optics = fitting_optics("ir", CameraSettings(), lens, None)
    found = optics.rays(np.array([[500, 400]]) + 500 * radius * ray[:2])
    assert found[0] == pytest.approx(ray / cv2.norm(ray), abs=1e-4)


@given(st.floats(0.1, 4), st.sampled_from([None, UNCALIBRATED, CALIBRATED]))
def test_a_picture_of_the_same_shape_is_scaled(scale, calibration):
    picture = PictureFormat((round(1000 * scale), round(800 * scale)))
    rig = {} if calibration is CALIBRATED else LENS
    assert slope_at_right_edge(calibration, picture, **rig) == pytest.approx(0.5)


def test_a_window_and_binning_come_before_the_scaling():
    middle = replace(CALIBRATED, window=(300, 300, 400, 200), binning=(2, 2))
    assert slope_at_right_edge(middle, None) == pytest.approx(0.2)
    assert slope_at_right_edge(middle, PictureFormat((800, 400))) == pytest.approx(0.2)


def test_the_rig_file_serves_where_the_camera_info_does_not_fit():
    wide = PictureFormat((1280, 720))
    assert slope_at_right_edge(
        CALIBRATED, wide, fov_deg=90, width=1920, height=1080
    ) == pytest.approx(1)
    assert slope_at_right_edge(None, wide, fov_deg=90) == pytest.approx(1)


@pytest.mark.parametrize(
    ("calibration", "size", "rig", "cause"),
    [
        (CALIBRATED, (1280, 720), {}, "1280x720, but its camera_info is for 1000x800"),
        (CALIBRATED, (800, 1000), LENS, "camera_info is for 1000x800, and .* the rig file is for"),
        (replace(CALIBRATED, size=(500, 400)), (500, 400), {}, "a matrix for about 1000x800"),
        (replace(CALIBRATED, size=(2000, 1600)), (2000, 1600), {}, "a matrix for about 1000x800"),
        (replace(CALIBRATED, distortion=(0.5,), model="mei"), (1000, 800), {}, "model 'mei'"),
        (replace(CALIBRATED, distortion=(np.nan,)), (1000, 800), {}, "NaN"),
        (UNCALIBRATED, (1000, 800), {}, "give its fov_deg"),
    ],
)
def test_a_calibration_that_does_not_fit_is_refused(calibration, size, rig, cause):
    with pytest.raises(InputError, match=cause):
        slope_at_right_edge(calibration, PictureFormat(size), **rig)


def test_a_rectified_picture_goes_by_p_and_r_with_no_distortion():
    picture = PictureFormat((1000, 800), rectified=True)
    bent = replace(CALIBRATED, distortion=(-0.3, 0.1))
    assert slope_at_right_edge(bent, picture) == pytest.approx(0.5)  # P is empty.
    bent = replace(bent, projection=(800, 0, 499.5, -90, 0, 800, 399.5, 0, 0, 0, 1, 0))
    assert slope_at_right_edge(bent, picture) == pytest.approx(0.625)
    toed_in = replace(bent, rectification=(0.96, 0, 0.28, 0, 1, 0, -0.28, 0, 0.96))
    assert np.arctan(slope_at_right_edge(toed_in, picture)) == pytest.approx(
        np.arctan(0.625) - np.arcsin(0.28)
    )


def test_each_frame_has_its_own_calibration_in_a_zoom():
    fused = fusion({"ir": NO_LENS})
    for time_s, focal in ((5, 1000), (5.1, 2000), (5.2, 4000)):
        lens = Calibration((1000, 800), (focal, 0, 499.5, 0, focal, 399.5, 0, 0, 1))
        fused.state.add_calibration("ir", time_s, lens)
    assert seen(fused, boat(700), 5.1)[0].bearing_deg == pytest.approx(5.711, abs=0.001)
    zoom = fused.state.picture_motion("ir", 5, 5.1)
    assert moved(zoom, np.array([600, 450])) == pytest.approx([700, 500])
    assert fused.state.picture_motion("ir", 5.2, 5.3) is None  # Its calibration has yet to come.


def test_motion_is_left_to_be_measured_where_a_zoom_would_go_unheard():
    state = fusion().state
    assert state.picture_motion("ir", 5, 5.1) is None
    state.add_calibration("ir", 1, CALIBRATED)
    assert state.picture_motion("ir", 5, 5.1) is None
    state.add_calibration("ir", 2, CALIBRATED)
    assert state.picture_motion("ir", 2, 2.1) is None  # It may repeat itself through a zoom.
    state.add_calibration("ir", 3, replace(CALIBRATED, matrix=(2000, *CALIBRATED.matrix[1:])))
    for time_s in (4, 5):
        state.add_calibration("ir", time_s, CALIBRATED)
    assert state.picture_motion("ir", 5, 5.1) == pytest.approx(np.eye(3), abs=1e-9)


def test_a_zoom_that_the_calibration_does_not_follow_is_noticed_and_a_slow_approach_is_not():
    state, causes = fusion().state, []
    for step, scale in enumerate([1.002] * 200 + [1.05] * 14 + [1] * 50 + [1 / 1.05] * 14 + [1]):
        state.add_calibration("ir", step / 10, CALIBRATED)
        motion = np.diag([scale, scale, 1])
        causes.append(state.note_zoom("ir", step / 10, motion, PictureFormat((1000, 800)))[1].cause)
    assert (causes[199], causes[-1]) == ("", "")
    assert "zoomed 2.0 times" in causes[260]


def test_a_measured_zoom_corrects_bearing_and_range_and_widens_their_errors():
    def contact(zoom, told):
        fused = fusion()
        fused.watches["ir"].picture = PictureFormat((1000, 800), zoom=told)
        return seen(fused, boat(500 + 100 * zoom, 400 + 50 * zoom, 20 * zoom))[0]

    plain, zoomed, roughly = contact(1, 1), contact(3, 3), contact(3, 3.4)
    assert zoomed.bearing_deg == pytest.approx(plain.bearing_deg)
    assert zoomed.range.metres == pytest.approx(plain.range.metres)
    assert 0.5 < abs(roughly.bearing_deg - plain.bearing_deg) < 2 * roughly.bearing_error_deg
    assert 20 < abs(roughly.range.metres - plain.range.metres) < 2 * roughly.range.error_m


@pytest.mark.parametrize(("true_zoom", "growth"), [(2.5, 1.0), (1.0, 1.05), (1.0, 1.0)])
def test_turns_show_a_zoom_that_went_unseen_and_undo_a_quay_taken_for_one(true_zoom, growth):
    state, zooms = fusion(imu=IMU).state, []
    yaws_deg = 2 * np.sin(np.arange(200) / 8)
    for step, turned_deg in enumerate(np.diff(yaws_deg, prepend=0)):
        state.add_orientation(step / 10, turn("z", yaws_deg[step]))
        motion = np.diag([growth, growth, 1] if step < 14 else [1.0, 1, 1])
        motion[:2, 2] = (1 - motion[0, 0]) * np.array([500, 400])
        motion[0, 2] += 1000 * true_zoom * np.radians(turned_deg)
        zooms.append(state.note_zoom("ir", step / 10, motion, PictureFormat((1000, 800)))[0].zoom)
    assert zooms[20] == pytest.approx(growth**14, rel=0.02)
    assert zooms[-1] == pytest.approx(true_zoom, rel=0.02)
