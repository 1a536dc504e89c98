from pathlib import Path

import pytest

from seatrack_ros.core.errors import InputError
from seatrack_ros.nodes.launched_cameras import launched_cameras

CONFIG = Path(__file__).parents[2] / "config"
RIG = """cameras:
  vis: {topic: /axis/image_raw/compressed}
  ir_aft: {config: aft.yaml}
  mast: {band: ir, source: "rtsp://me:secret@127.0.0.1/main"}
"""


@pytest.fixture
def rig(tmp_path):
    (tmp_path / "aft.yaml").touch()
    (path := tmp_path / "rig.yaml").write_text(RIG)
    return str(path)


def started(**given):
    return {camera.name: camera for camera in launched_cameras(given, CONFIG)}


def test_with_no_rig_the_cameras_are_ir_and_vis():
    assert [camera.topic for camera in started().values()] == ["/ir/image_raw", "/vis/image_raw"]
    (only,) = started(bands="ir", ir_topic="boson/image_raw").values()
    assert (only.band, only.info_topic, only.config.name) == ("ir", "/boson/camera_info", "ir.yaml")


def test_a_camera_is_thermal_by_any_usual_word_in_its_name(tmp_path):
    bands = {"thermal": "ir", "bow_LWIR": "ir", "ir2": "ir", "stair": "vis", "bow": "vis"}
    (rig := tmp_path / "rig.yaml").write_text(f"cameras: { {name: {} for name in bands} }")
    assert {name: camera.band for name, camera in started(rig=str(rig)).items()} == bands


def test_every_camera_of_the_rig_starts_and_arguments_outrank_it(rig):
    cameras = started(rig=rig)
    assert [(c.name, c.band, c.config.name) for c in cameras.values()] == [
        ("vis", "vis", "vis.yaml"),
        ("ir_aft", "ir", "aft.yaml"),
        ("mast", "ir", "ir.yaml"),
    ]
    assert cameras["vis"].info_topic == "/axis/camera_info"
    assert "secret" in cameras["mast"].source and "secret" not in repr(cameras)
    assert not started(rig=rig, mast_topic="/mast/image_raw")["mast"].source
    assert list(started(rig=rig, bands="ir")) == ["ir_aft", "mast"]
    assert list(started(rig=rig, bands="mast, vis mast")) == ["mast", "vis"]


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ({"bands": "bow"}, "vis, ir_aft, mast, not bow"),
        ({"mast_config": "absent"}, "not a file"),
        ({"ir_aft_config": str(CONFIG / "vis.yaml")}, "state its `band`"),
    ],
)
def test_a_bad_argument_is_named(rig, given, cause):
    with pytest.raises(InputError, match=cause):
        started(rig=rig, **given)
