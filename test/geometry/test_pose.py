"""Where a camera looks: its mounting, joints and IMU."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from rigs import IMU, boat, fusion, head_at, seen, turn

from seatrack_ros.core.errors import InputError
from seatrack_ros.imaging.motion import moved


def test_joints_are_read_at_the_images_time_and_failed_reads_are_not():
    fused = fusion({"ir": {"on_head": True}})
    fused.state.add_joints(4.9, head_at(20, -2))
    fused.state.add_joints(4.99, {"ptu_pan": -1.0, "ptu_tilt": -1.0})
    fused.state.add_joints(5.1, head_at(40, -2))
    (contact,) = seen(fused, boat(500, 400))
    assert contact.bearing_deg == pytest.approx(330)
    assert contact.range.metres == pytest.approx(286.4, abs=0.5)  # 10 / tan(2 degrees)
    seen(fused, boat(500), time_s=9)
    assert "ptu_pan" in fused.snapshot(9).problems[0]


def test_a_pan_to_the_left_moves_the_picture_to_the_right():
    state = fusion({"ir": {"on_head": True, "fixed_lens": True}}).state
    state.add_joints(1, head_at(0))
    state.add_joints(1.1, head_at(2))
    assert moved(state.picture_motion("ir", 1, 1.1), np.array([500, 400])) == pytest.approx(
        [534.92, 400], abs=0.01
    )


def test_an_imu_levels_the_picture_and_gives_true_bearings():
    rolled = fusion(imu=IMU)
    rolled.state.add_orientation(5, turn("x", 10))  # heading east, starboard down
    (contact,) = seen(rolled, boat(700, 400, width=2))
    assert contact.bearing_deg == pytest.approx(90 + np.degrees(np.arctan(0.197)), abs=0.02)
    assert contact.range.metres == pytest.approx(10 * np.hypot(1000, 197) / 34.73, rel=0.003)
    north = fusion(imu=IMU)
    north.state.add_orientation(5, turn("z", 90))
    assert seen(north, boat(600))[0].bearing_deg == pytest.approx(5.711, abs=0.001)


def test_a_urdf_places_the_camera(tmp_path):
    (tmp_path / "boat.urdf").write_text(
        """<robot>
        <joint name="ptu_pan" type="revolute"><parent link="base_link"/><child link="head"/>
        <origin xyz="0 0 5"/><axis xyz="0 0 -1"/></joint>
        <joint name="lens" type="fixed"><parent link="head"/><child link="optical"/>
        <origin rpy="-1.5707963 0 -1.5707963"/></joint></robot>"""
    )
    fused = fusion({"ir": {"link": "optical"}}, tmp_path, urdf="boat.urdf")
    fused.state.add_joints(5, head_at(30))
    (contact,) = seen(fused, boat(500))
    assert (contact.bearing_deg, contact.range.metres) == pytest.approx((30, 300), abs=0.2)


def test_sparse_joint_states_serve_while_the_head_rests_and_not_while_it_moves():
    fused, bearings = fusion({"ir": {"on_head": True, "fixed_lens": True}}), {}
    for tenth in range(50, 170):
        time_s = tenth / 10
        if tenth % 10 == 0 and time_s < 13:
            fused.state.add_joints(time_s, head_at(-20 if time_s < 9 else -50))
        try:
            sight = fused.state.camera_pose("ir", time_s).rotation[:, 2]
            bearings[time_s] = round(np.degrees(np.arctan2(-sight[1], sight[0])), 6)
        except InputError:
            bearings[time_s] = None
    assert {bearings[tenth / 10] for tenth in range(60, 90)} == {20}
    assert {bearings[tenth / 10] for tenth in range(91, 100)} == {None}
    assert {bearings[tenth / 10] for tenth in range(100, 140)} == {50}
    assert bearings[14.5] is None
    assert fused.state.picture_motion("ir", 11.4, 11.5) is None


def test_joints_that_wrap_stop_in_a_pan_or_jump():
    state = fusion({"ir": {"on_head": True}}).state
    for time_s, pan_deg in ((5, 359), (5.1, 1), (5.2, 3), (5.21, 90), (5.3, 5), (5.4, 7)):
        state.add_joints(time_s, head_at(pan_deg))
    assert state.camera_pose("ir", 5.05).rotation[:, 2] == pytest.approx([1, 0, 0])
    for time_s in (5.205, 5.7):
        with pytest.raises(InputError, match="no state of ptu_pan"):
            state.camera_pose("ir", time_s)


@given(st.floats(0, 360), st.floats(-15, 15), st.floats(-30, 30), st.sampled_from([0, 180]))
def test_an_imu_in_ned_agrees_with_one_in_enu(heading, bow_up, heel, stated_roll):
    enu, ned = fusion(imu=IMU).state, fusion(imu=IMU | {"roll_deg": stated_roll}).state
    enu.add_orientation(5, turn("zyx", 90 - heading, -bow_up, heel))
    ned.add_orientation(5, turn("zyx", heading, bow_up, heel), says_ned=True)
    assert ned.attitude(5) == pytest.approx(enu.attitude(5), abs=1e-9)


def test_declination_and_stated_axes():
    fused = fusion(imu=IMU | {"axes": "ned", "declination_deg": -12})
    fused.state.add_orientation(5, turn("z", 40))
    assert seen(fused, boat(500))[0].bearing_deg == pytest.approx(28)


def test_an_imu_that_says_the_vessel_is_upside_down_is_not_believed():
    fused = fusion(imu=IMU)
    fused.state.add_orientation(5, turn("x", 180))
    assert seen(fused, boat(600))[0].bearing_deg == pytest.approx(5.711, abs=0.001)
    assert "upside down" in fused.snapshot(5).problems[0]


@pytest.mark.parametrize(
    ("link", "rpy", "axes", "sight", "turns"),
    [
        ("camera_link", "0 0 0", "auto", (1, 0, 0), 0),
        ("eye", "0 0 1.5708", "auto", (0, 1, 0), 0),
        ("camera_link", "3.1416 0 0", "auto", (1, 0, 0), 2),
        ("camera_link", "-1.57 0 -1.57", "auto", (1, 0, 0), 0),
        ("eye", "-1.5708 0 0", "auto", (0, 1, 0), 0),
        ("eye_optical_link", "1.5708 0 1.5708", "auto", (1, 0, 0), 2),
        ("camera_link", "-1.5708 0 0", "body", (1, 0, 0), 1),
        ("camera_link", "-1.5708 0 0", "auto", None, None),
        ("eye_optical_frame", "0 0 0", "auto", None, None),
    ],
)
def test_a_urdf_link_looks_the_right_way_or_is_refused(tmp_path, link, rpy, axes, sight, turns):
    (tmp_path / "boat.urdf").write_text(
        f"""<robot><joint name="mount" type="fixed"><parent link="base_link"/>
        <child link="{link}"/><origin rpy="{rpy}"/></joint></robot>"""
    )
    cameras = {"ir": {"link": link, "link_axes": axes}}
    if sight is None:
        with pytest.raises(InputError, match="link_axes to optical"):
            fusion(cameras, tmp_path, urdf="boat.urdf")
        return
    state = fusion(cameras, tmp_path, urdf="boat.urdf").state
    assert state.camera_pose("ir", 5).rotation[:, 2] == pytest.approx(sight, abs=0.002)
    assert state.rig.quarter_turns("ir") == turns
