"""Reading a rig file."""

from argparse import Namespace
from pathlib import Path

import pytest

from seatrack_ros.cli.options import settings_from
from seatrack_ros.core.errors import InputError
from seatrack_ros.geometry.rig import load_rig


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("height_m: 3", "cameras must name"),
        ("cameras: {ir: {fov: 20}}", "cameras.ir.fov; the nearest is fov_deg"),
        ("cameras: {ir: {fov_deg: 200}}", "cameras.ir.fov_deg must be a number from"),
        ("cameras: {ir: {link: a, z_m: 1}}", "a link or a placement"),
        ("{cameras: {ir: }, shore: {latitude_deg: 5}}", "shore needs"),
        ("{cameras: {ir: }, guard_zones: [{to_deg: 5}]}", "needs a range_m"),
        ("cameras: {ir: }\nhead: {pan_min_deg: 170}", "head.pan_min_deg"),
        ("cameras: {ir: }\nblind_sectors: [{from_deg: 5, to_deg: 5}]", r"blind_sectors\[0\]"),
        ("cameras: [", "not valid YAML"),
    ],
)
def test_a_wrong_rig_file_names_the_key_and_the_reason(tmp_path, text, cause):
    (tmp_path / "rig.yaml").write_text(text)
    with pytest.raises(InputError, match=cause):
        load_rig(tmp_path / "rig.yaml")


def test_a_command_takes_its_cameras_roll_from_the_rig(tmp_path):
    rig = tmp_path / "rig.yaml"
    rig.write_text("cameras: {mast: {roll_deg: 180}, ir_bow: {roll_deg: 90}, ir_aft: }")
    options = Namespace(config=None, set=[f"input.rig={rig}"], band=None, model=None)
    assert abs(settings_from(options, {"band": "vis"}).input.roll_deg) == 180
    with pytest.raises(InputError, match="ir_bow and ir_aft different ways up"):
        settings_from(options, {"band": "ir"})


def test_the_shipped_rig_files_load():
    rigs = {
        path.stem: load_rig(path) for path in (Path(__file__).parents[2] / "config").glob("rig_*")
    }
    assert rigs["rig_pan_tilt"].head_camera == "vis"
    assert set(rigs["rig_vessel"].cameras) == {"ir", "vis"}
