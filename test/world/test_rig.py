"""Geometry and fusion, against cases worked out by hand and not with the scene generator."""

from pathlib import Path
from types import SimpleNamespace as Message

import cv2
import numpy as np
import pynmea2
import pytest

from seatrack_ros.core.boxes import Boxes
from seatrack_ros.core.errors import InputError
from seatrack_ros.core.horizon import Horizon
from seatrack_ros.geometry.optics import Optics
from seatrack_ros.geometry.rig import load_rig, parse_rig
from seatrack_ros.geometry.sea import dip, sea_range
from seatrack_ros.geometry.state import RigState
from seatrack_ros.imaging.motion import moved
from seatrack_ros.outputs.nmea import TargetList
from seatrack_ros.settings import CameraSettings, FusionSettings
from seatrack_ros.world.fusion import Fusion

LENS = {"fov_deg": 2 * np.degrees(np.arctan(0.5)), "width": 1000, "height": 800}  # focal 1000 px
IMU = {"topic": "/imu", "heading": True, "error_deg": 0.05}


def header(time_s):
    return Message(stamp=Message(sec=int(time_s), nanosec=round(time_s % 1 * 1e9)))


def imu(time_s, axis, degrees):
    half = np.radians(degrees) / 2
    turn = Message(**{"x": 0, "y": 0, "z": 0, "w": np.cos(half), axis: np.sin(half)})
    return Message(header=header(time_s), orientation=turn, orientation_covariance=[0])


def joints(time_s, pan_deg, tilt_deg=0):
    return Message(
        header=header(time_s),
        name=["ptu_tilt", "ptu_pan"],
        position=np.radians([tilt_deg, pan_deg]),
    )


def fusion(cameras=None, folder=Path(), **vessel):
    cameras = {name: LENS | more for name, more in (cameras or {"ir": {}}).items()}
    rig = parse_rig({"height_m": 10, "sway_deg": 0, "cameras": cameras, **vessel}, folder)
    return Fusion(RigState(rig), FusionSettings())


def boat(x, foot=450, width=20, identity=1):
    return Boxes.of([x - width / 2, foot - width / 2, width, width / 2], identity, 0.8)


def seen(fused, boxes, time_s=5.0, camera="ir", horizon=None):
    fused.update(camera, time_s, time_s, boxes, horizon)
    return fused.situation(time_s).contacts


def test_a_box_right_of_centre_bears_to_starboard():
    (contact,) = seen(fusion(), boat(600))
    assert contact.bearing_deg == pytest.approx(5.711, abs=0.001)  # atan(100 / 1000)
    assert contact.line_of_sight[1] < 0 and contact.line_of_sight[2] < 0
    (contact,) = seen(fusion({"ir": {"yaw_deg": 90}}), boat(500))
    assert contact.bearing_deg == pytest.approx(270)


def test_range_from_the_waterline():
    (contact,) = seen(fusion(), boat(500))
    assert contact.range_m == pytest.approx(200, abs=0.2)  # 10 m at a slope of 50 / 1000
    assert contact.range_error_m == pytest.approx(14.1, abs=0.2)  # height 10, heave 4, pixels 9
    assert contact.position == pytest.approx([200, 0, -9], abs=0.2)


def test_a_box_that_may_be_only_a_sail_has_a_wider_error():
    hull, sail = (seen(fusion(), Boxes.of([500, 410, width, 40], 1))[0] for width in (41, 39))
    assert sail.range_m == pytest.approx(hull.range_m, rel=1e-3)
    assert sail.range_error_m > 1.2 * hull.range_error_m


def test_curvature_and_refraction_match_the_navigators_rules():
    assert np.degrees(dip(9)) * 60 == pytest.approx(1.76 * 3, rel=0.02)  # minutes of dip
    assert sea_range(9, 0) / 1852 == pytest.approx(2.08 * 3, rel=0.01)  # miles to the horizon
    # At 5 km the sea has dropped 1.68 m, so from 10 m it lies 2.336 mrad down, not 2.
    assert sea_range(10, 2.336e-3 - dip(10)) == pytest.approx(5000, rel=0.002)


@pytest.mark.parametrize(
    ("vessel", "foot"),
    [({}, 403), ({}, 380), ({}, 800), ({"sway_deg": 3}, 450), ({"height_m": 0}, 450)],
)
def test_no_range_is_invented(vessel, foot):
    (contact,) = seen(fusion(**vessel), boat(500, foot))
    assert (contact.range_m, contact.position) == (None, None)


def test_the_seen_horizon_gives_range_on_a_vessel_with_no_imu():
    (contact,) = seen(fusion(sway_deg=3), boat(500, 480), horizon=Horizon(431.64, 431.64))
    assert contact.range_m == pytest.approx(200, abs=1.5)


def test_joints_are_read_at_the_images_time_and_failed_reads_are_not():
    fused = fusion({"ir": {"on_head": True}})
    for state in (
        joints(4.9, 20, -2),
        joints(4.99, np.degrees(-1.0), np.degrees(-1.0)),
        joints(5.1, 40, -2),
    ):
        fused.state.add_joint_state(state)
    (contact,) = seen(fused, boat(500, 400))
    assert contact.bearing_deg == pytest.approx(330)
    assert contact.range_m == pytest.approx(286.4, abs=0.5)  # 10 / tan(2 degrees)
    seen(fused, boat(500), time_s=9)
    assert "ptu_pan" in fused.problems(9)[0]


def test_an_imu_levels_the_picture_and_gives_true_bearings():
    rolled = fusion(imu=IMU)
    rolled.state.add_imu(imu(5, "x", 10))  # heading east, starboard down
    (contact,) = seen(rolled, boat(700, 400, width=2))
    assert contact.bearing_deg == pytest.approx(90 + np.degrees(np.arctan(0.197)), abs=0.02)
    assert contact.range_m == pytest.approx(10 * np.hypot(1000, 197) / 34.73, rel=0.003)
    north = fusion(imu=IMU)
    north.state.add_imu(imu(5, "z", 90))
    assert seen(north, boat(600))[0].bearing_deg == pytest.approx(5.711, abs=0.001)


def test_a_pan_to_the_left_moves_the_picture_to_the_right():
    state = fusion({"ir": {"on_head": True}}).state
    for sample in (joints(1, 0), joints(1.1, 2)):
        state.add_joint_state(sample)
    assert moved(state.picture_motion("ir", 1, 1.1), np.array([500, 400])) == pytest.approx(
        [534.92, 400], abs=0.01
    )


@pytest.mark.parametrize("model", ["plumb_bob", "equidistant"])
def test_lens_distortion_is_taken_out(model):
    matrix, ray = np.array([[500.0, 0, 499.5], [0, 500, 399.5], [0, 0, 1]]), np.array([0.8, 0.6, 1])
    # The ray is at radius 1, or 45 degrees.
    radius = (
        1 - 0.3 + 0.08
        if model == "plumb_bob"
        else np.pi / 4 * (1 - 0.3 * (np.pi / 4) ** 2 + 0.08 * (np.pi / 4) ** 4)
    )
    roi = Message(x_offset=0, y_offset=0, width=0, height=0)
    info = Message(
        width=1000,
        height=800,
        k=matrix.ravel(),
        d=[-0.3, 0.08],
        distortion_model=model,
        roi=roi,
        binning_x=0,
        binning_y=0,
    )
    found = Optics.of("ir", CameraSettings(), info).rays(
        np.array([[500, 400]]) + 500 * radius * ray[:2]
    )
    assert found[0] == pytest.approx(ray / cv2.norm(ray), abs=1e-4)


def test_a_urdf_places_the_camera(tmp_path):
    (tmp_path / "boat.urdf").write_text(
        """<robot>
        <joint name="ptu_pan" type="revolute"><parent link="base_link"/><child link="head"/>
        <origin xyz="0 0 5"/><axis xyz="0 0 -1"/></joint>
        <joint name="lens" type="fixed"><parent link="head"/><child link="optical"/>
        <origin rpy="-1.5707963 0 -1.5707963"/></joint></robot>"""
    )
    fused = fusion({"ir": {"link": "optical"}}, tmp_path, urdf="boat.urdf")
    fused.state.add_joint_state(joints(5, 30))
    (contact,) = seen(fused, boat(500))
    assert (contact.bearing_deg, contact.range_m) == pytest.approx((30, 300), abs=0.2)


def test_a_blind_sector_stays_put_when_the_head_pans():
    counts = []
    for pan_deg in (0, -30, 30):
        fused = fusion({"ir": {"on_head": True}}, blind_sectors=[{"from_deg": 350, "to_deg": 35}])
        fused.state.add_joint_state(joints(5, pan_deg))
        counts.append(len(seen(fused, boat(500))))
    assert counts == [0, 0, 1]


def test_cameras_of_different_size_and_rate_join_and_learn_their_offset():
    fused, ids = fusion({"ir": {}, "vis": {"width": 2000, "height": 1600}}), set()
    for step in range(60):
        time_s, x = 5 + step * 0.04, 480 + step / 2
        seen(fused, Boxes.join([boat(x), boat(200, identity=2)]), time_s)
        if step % 2:  # 17.45 px is half a degree.
            contacts = seen(fused, boat(2 * x + 17.45, 900, 40, identity=9), time_s, "vis")
            ids |= {contact.identity for contact in contacts}
    both, alone = contacts
    assert (len(ids), both.tracks, alone.tracks) == (2, {"ir": 1, "vis": 9}, {"ir": 2})
    assert (both.confidence, alone.confidence) == pytest.approx((0.96, 0.8))
    assert np.degrees(fused.boresights["vis"].offset) == pytest.approx([0, -0.5, 0], abs=0.02)


def test_a_contact_keeps_its_id_from_one_band_to_the_other():
    fused, ids = fusion({"ir": {}, "vis": {}}), set()
    for step in range(100):
        for camera, shown in (("ir", step < 40), ("vis", step > 60)):
            contacts = seen(fused, boat(500) if shown else Boxes.of(), 5 + step * 0.04, camera)
            ids |= {contact.identity for contact in contacts}
    assert (ids, contacts[0].tracks) == ({1}, {"vis": 1})


def test_a_contact_keeps_its_id_while_the_imu_drops_out():
    fused, shown = fusion({"ir": {}, "vis": {}}, imu=IMU), set()
    for step in range(150):
        if not 30 < step < 100:
            fused.state.add_imu(imu(5 + step * 0.04, "z", 30))
        for camera in ("ir", "vis"):
            contacts = seen(fused, boat(500), 5 + step * 0.04, camera)
            shown |= {(contact.identity, round(contact.bearing_deg) % 360) for contact in contacts}
    assert shown == {(1, 60), (1, 0)}


def test_two_targets_that_part_become_two_contacts():
    fused = fusion({"ir": {}, "vis": {}})
    for step in range(100):
        seen(fused, boat(500), 5 + step * 0.04)
        contacts = seen(fused, boat(500 + 2 * step), 5 + step * 0.04, "vis")
    assert sorted(list(contact.tracks) for contact in contacts) == [["ir"], ["vis"]]


def test_stamps_ten_seconds_apart_and_a_dead_band_are_reported_and_survived():
    fused = fusion({"ir": {}, "vis": {}})
    for step in range(150):
        arrival_s = step * 0.04
        if step < 50:
            fused.update("ir", 100 + arrival_s, arrival_s, boat(500))
        fused.update("vis", 110 + arrival_s, arrival_s, boat(500))
        if step == 49:
            assert fused.problems(arrival_s) == ["the stamps of vis are +10 s from those of ir"]
            assert [len(contact.tracks) for contact in fused.situation(arrival_s).contacts] == [2]
    assert fused.problems(arrival_s) == ["no detections from ir"]
    assert [contact.tracks for contact in fused.situation(arrival_s).contacts] == [{"vis": 1}]
    assert fused.situation(arrival_s + 5).contacts == []


@pytest.mark.parametrize(
    ("heading", "drift_px", "growth", "steady"),
    [
        (True, 0, 1.002, True),
        (False, 0, 1.002, False),
        (True, 1, 1.002, False),
        (True, 0, 1, False),
    ],
)
def test_the_steady_bearing_flag(heading, drift_px, growth, steady):
    fused = fusion(imu=IMU | {"heading": heading})
    for step in range(70):
        fused.state.add_imu(imu(time_s := 5 + step * 0.1, "z", 0))
        (contact,) = seen(fused, boat(465 + drift_px * step, width=20 * growth**step), time_s)
    assert contact.steady == steady
    assert contact.bearing_rate_deg_s == pytest.approx(0.573 * drift_px, abs=0.002)


def test_ttm_only_for_ranged_contacts_and_lost_once():
    fused, targets = fusion(), TargetList(60)
    seen(fused, Boxes.join([boat(500), boat(800, 401, identity=2)]))
    (line,) = targets.sentences(fused.situation(5))
    parsed = pynmea2.parse(line, check=True)
    assert (parsed.target_number, float(parsed.distance), parsed.dist_unit) == (60, 0.108, "N")
    assert (float(parsed.bearing), parsed.brg_ref, parsed.status) == (0, "R", "T")
    assert line.endswith("\r\n") and len(line) <= 82
    assert [pynmea2.parse(lost).status for lost in targets.sentences(fused.situation(50))] == ["L"]
    assert targets.sentences(fused.situation(51)) == []


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("height_m: 3", "cameras must name"),
        ("cameras: {ir: {fov: 20}}", "cameras.ir.fov; the nearest is fov_deg"),
        ("cameras: {ir: {fov_deg: 200}}", "cameras.ir.fov_deg must be a number from"),
        ("cameras: {ir: {link: a}}", "needs `urdf`"),
        ("cameras: {ir: }\nhead: {pan_min_deg: 170}", "head.pan_min_deg"),
        ("cameras: {ir: }\nblind_sectors: [{from_deg: 5, to_deg: 5}]", r"blind_sectors\[0\]"),
        ("cameras: [", "not valid YAML"),
    ],
)
def test_a_wrong_rig_file_names_the_key_and_the_reason(tmp_path, text, cause):
    (tmp_path / "rig.yaml").write_text(text)
    with pytest.raises(InputError, match=cause):
        load_rig(tmp_path / "rig.yaml")


def test_the_shipped_rig_files_load():
    rigs = {
        path.stem: load_rig(path) for path in (Path(__file__).parents[2] / "config").glob("rig_*")
    }
    assert rigs["rig_pan_tilt"].head_camera == "vis"
    assert set(rigs["rig_vessel"].cameras) == {"ir", "vis"}
