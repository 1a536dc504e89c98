from argparse import Namespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from seatrack_ros.cli.options import settings_from
from seatrack_ros.core.errors import InputError
from seatrack_ros.core.yaml_files import as_written, read_yaml
from seatrack_ros.geometry.rig import load_rig


def written(folder, text):
    (path := folder / "file.yaml").write_text(text)
    return path


@given(st.integers(-360, 360), st.integers(0, 5), st.sampled_from(["", ".0", "."]))
def test_leading_zeros_change_no_angle(tmp_path, degrees, digits, point):
    path = written(tmp_path, f"cameras: {{ir: {{yaw_deg: {degrees:0{digits}d}{point}}}}}")
    assert load_rig(path).cameras["ir"].yaw_deg == degrees


def test_leading_zeros_in_a_parameter_file_and_on_the_command_line(tmp_path):
    path = written(tmp_path, "/**:\n  ros__parameters:\n    paper:\n      dilation_px: 045\n")
    options = Namespace(config=path, set=["paper.lost_after=070"], band="ir", model=None)
    paper = settings_from(options, {}).paper
    assert (paper.dilation_px, paper.lost_after) == (45, 70)


def test_what_ros_read_in_base_8_is_put_right(tmp_path):
    text = "/ir:\n  tracker:\n    ros__parameters: {a: {b: 045}, c: 010, d: 010, e: '010'}\n"
    arguments = ["--params-file", str(written(tmp_path, text)), "-p", "d:=8", "-p", "node:f:=-070"]
    from_ros = {"a.b": 37, "c": 3, "d": 8, "e": "010", "f": -56}
    assert as_written(from_ros, arguments) == from_ros | {"a.b": 45, "f": -70}


def test_a_nodes_own_parameter_may_not_be_given_twice(tmp_path):
    path = written(tmp_path, "/**:\n  ros__parameters:\n    keep_s: 1\n    keep_s: 2\n")
    assert as_written({"other": 1}, ["--params-file", str(path)]) == {"other": 1}
    with pytest.raises(InputError, match="keep_s is given twice; see line 4"):
        as_written({"keep_s": 2}, ["--params-file", str(path)])


def test_merges_dates_and_names_that_look_like_truth(tmp_path):
    path = written(tmp_path, "a: &a {x: 1, y: 2}\nno: {<<: *a, x: 3}\nday: 2024-13-45")
    assert read_yaml(path) == {"a": {"x": 1, "y": 2}, "no": {"x": 3, "y": 2}, "day": "2024-13-45"}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("cameras:\n  ir: {z_m: 1}\n  ir: {z_m: 2}", "ir is given twice; see line 3"),
        ("cameras:\n\tir: {}", "line 2, column 1: '\\tir: {}'"),
        ("cameras: {ir: {z_m: 1, z_m: 2}}", "z_m is given twice"),
        ("cameras: {ir: }\nimu.topic: /a\nimu: {topic: /b}", "imu.topic is given twice"),
        ("cameras: {ir: {yaw_deg: 4:30}}", "must be a number from -360.0 to 360.0, not '4:30'"),
    ],
)
def test_the_command_refuses_a_rig_and_names_the_cause(seatrack, tmp_path, text, cause):
    rig = written(tmp_path, text)
    seatrack("evaluate", tmp_path, "--rig", rig, "--out", tmp_path / "out", fails=cause)
