import os
import subprocess
import sys

import cv2
import pytest
from pictures import BOAT, sea8

from seatrack_ros.detection import runtime


def test_a_run_leaves_nothing_in_the_home_folder(tmp_path):
    (home := tmp_path / "home").mkdir()
    cv2.imwrite(str(tmp_path / "boat.png"), sea8(BOAT))
    inherited = {k: v for k, v in os.environ.items() if not k.startswith(("ORT_", "XDG_", "CI"))}
    command = ["detect", tmp_path / "boat.png", "--band", "ir", "--out", tmp_path / "out.txt"]
    subprocess.run(
        [sys.executable, "-m", "seatrack_ros", *command],
        env=inherited | {"HOME": str(home)},
        check=True,
    )
    assert (tmp_path / "out.txt").read_text()
    assert not list(home.rglob("*"))


@pytest.mark.filterwarnings("ignore:Specified provider")
@pytest.mark.parametrize(
    ("built_in", "cause"), [(False, "this machine has"), (True, "cannot start")]
)
def test_a_provider_that_cannot_run_is_refused(seatrack, monkeypatch, tmp_path, built_in, cause):
    provider = "MIGraphXExecutionProvider"
    if built_in:  # as in a GPU build on a machine with no driver
        monkeypatch.setattr(runtime.onnxruntime, "get_available_providers", lambda: [provider])
    cv2.imwrite(str(tmp_path / "boat.png"), sea8(BOAT))
    options = "--band", "ir", "--out", tmp_path / "out.txt", "--set", f"guided.provider={provider}"
    seatrack("detect", tmp_path / "boat.png", *options, fails=cause)
