import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from seatrack_ros.cli.main import main
from seatrack_ros.simulation.presets import sea_scene
from seatrack_ros.simulation.synth import write_bag, write_folders
from tools.local_ros import keep_ros_on_this_host

keep_ros_on_this_host()
# The tests reach their own servers directly.
os.environ["no_proxy"] = ",".join(filter(None, ["127.0.0.1", os.environ.get("no_proxy")]))
settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    max_examples=60,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def footage():
    """The public footage of docs/models.md, which is not part of the project."""
    path = Path(os.environ.get("SEATRACK_DATA", Path(__file__).parents[2] / "shared" / "data"))
    if not path.is_dir():
        pytest.skip("no real footage; set SEATRACK_DATA to its folder")
    return path


@pytest.fixture(scope="session")
def scene():
    return sea_scene(2, targets=2, ir_size=(480, 256), vis_size=(640, 288))


@pytest.fixture(scope="session")
def bag(scene, tmp_path_factory):
    write_bag(scene, 50, path := tmp_path_factory.mktemp("scene") / "bag")
    return path


@pytest.fixture(scope="session")
def sequence(scene, tmp_path_factory):
    """The bag's thermal camera as a folder with gt.txt."""
    write_folders(scene, 50, path := tmp_path_factory.mktemp("scene") / "folders")
    return path / "ir"


@pytest.fixture
def seatrack(capsys):
    """Run a command. With `fails`, check that it ends in one line that holds that text."""

    def run(*arguments, fails=None):
        try:
            code = main([str(argument) for argument in arguments])
        except SystemExit as stop:
            code = stop.code
        printed = capsys.readouterr()
        run.errors = printed.err
        if fails is None:
            assert code == 0, printed.err
        else:
            assert code != 0
            assert fails in printed.err
            assert len(printed.err.strip().splitlines()) == 1
        return printed.out

    return run
