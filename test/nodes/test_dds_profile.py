import subprocess
import time
from pathlib import Path
from types import SimpleNamespace

import pytest

from seatrack_ros.nodes import dds_profile
from seatrack_ros.nodes.dds_profile import NEW_VARIABLE, OLD_VARIABLE, profile_environment
from tools.local_ros import NodeProcess

CONFIG = Path(__file__).parents[2] / "config"
DOCKER_BYTES = 64 * 2**20
AS_IN_DOCKER = (
    *("unshare", "--mount", "sh", "-c"),
    *(f'mount -t tmpfs -o size={DOCKER_BYTES} tmpfs /dev/shm && exec "$@"', "sh"),
)


@pytest.mark.parametrize(
    ("given", "variables"),
    [
        ({"ROS_DISTRO": "jazzy"}, [OLD_VARIABLE]),
        ({"ROS_DISTRO": "kilted"}, [NEW_VARIABLE]),
        ({}, [OLD_VARIABLE, NEW_VARIABLE]),
        ({"ROS_DISTRO": "kilted", OLD_VARIABLE: "mine.xml"}, []),
        ({"ROS_DISTRO": "humble", "ROS_LOCALHOST_ONLY": "1"}, []),
    ],
)
def test_each_distribution_gets_its_own_variable(given, variables):
    added = profile_environment(CONFIG, given)
    assert list(added) == variables
    assert all(Path(file).is_file() for file in added.values())


def test_a_node_loads_the_profile_in_dockers_shared_memory(monkeypatch):
    if subprocess.run([*AS_IN_DOCKER, "true"], capture_output=True).returncode:
        pytest.skip("making a mount namespace needs root")
    small = SimpleNamespace(free=DOCKER_BYTES)
    monkeypatch.setattr(dds_profile.shutil, "disk_usage", lambda _: small)
    for name, file in profile_environment(CONFIG, {}).items():
        monkeypatch.setenv(name, file)
    node = NodeProcess("tracker", "ir", {}, prefix=AS_IN_DOCKER)
    try:
        deadline = time.monotonic() + 60
        while "no frames" not in node.log:
            assert time.monotonic() < deadline, node.log
            time.sleep(0.1)
        files = Path(f"/proc/{node.process.pid}/root/dev/shm").iterdir()
        taken = sum(file.stat().st_size for file in files)
    finally:
        node.stop()
    assert "SHM" not in node.log
    assert 1920 * 1080 * 3 < taken < DOCKER_BYTES / 7
