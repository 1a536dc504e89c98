"""Running real node processes on this host only; for the demo, the tests and the benchmarks."""

import fcntl
import os
import random
import signal
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import yaml

from seatrack_ros.nodes.dds_profile import NEW_VARIABLE, OLD_VARIABLE, profile_environment

_CONFIG = Path(__file__).parents[1] / "config"
_DOMAINS = range(20, 101)  # above those that people pick, with ports below the ephemeral ones


def keep_ros_on_this_host() -> None:
    """Call before rclpy starts. Nodes started afterwards inherit it."""
    os.environ.setdefault("AMENT_PREFIX_PATH", sys.prefix)
    for name in (OLD_VARIABLE, NEW_VARIABLE, "ROS_STATIC_PEERS"):
        os.environ.pop(name, None)
    os.environ["ROS_DOMAIN_ID"] = str(_claim_domain())
    if os.environ.get("ROS_DISTRO") == "humble":
        os.environ["ROS_LOCALHOST_ONLY"] = "1"
    os.environ.update(profile_environment(_CONFIG, os.environ))
    os.environ["ROS_AUTOMATIC_DISCOVERY_RANGE"] = "LOCALHOST"


def _claim_domain() -> int:
    """One that no other test run of this user has. The claim ends with this process."""
    folder = Path(tempfile.gettempdir(), f"seatrack-domains-{os.getuid()}")
    folder.mkdir(mode=0o700, exist_ok=True)
    for domain in random.SystemRandom().sample(_DOMAINS, len(_DOMAINS)):
        claim = os.open(folder / str(domain), os.O_CREAT | os.O_RDWR)
        try:
            fcntl.flock(claim, fcntl.LOCK_EX | fcntl.LOCK_NB)
            return domain
        except BlockingIOError:
            os.close(claim)
    raise RuntimeError("every ROS domain for tests is taken")


class NodeProcess:
    def __init__(
        self,
        name: str,
        namespace: str,
        parameters: dict[str, Any],
        *ros_arguments: str,
        prefix: tuple[str, ...] = (),
    ) -> None:
        """`prefix` is a command that runs the node, such as `ip netns exec NAME`."""
        self.name = name
        self._folder = tempfile.TemporaryDirectory()
        self._log = Path(self._folder.name, "log")
        file = Path(self._folder.name, "parameters.yaml")
        plain = {k: str(v) if isinstance(v, Path) else v for k, v in parameters.items()}
        file.write_text(
            yaml.safe_dump({"/**": {"ros__parameters": {"use_sim_time": False, **plain}}})
        )
        command = [
            *prefix,
            sys.executable,
            "-m",
            f"seatrack_ros.nodes.{name}",
            "--ros-args",
            "-r",
            f"__ns:=/{namespace}",
        ]
        with self._log.open("w") as log:
            self.process = subprocess.Popen(
                [*command, "--params-file", file, *ros_arguments],
                stdout=log,
                stderr=log,
                env={**os.environ, "ROS_LOG_DIR": self._folder.name},
            )

    @property
    def log(self) -> str:
        return self._log.read_text()

    def stop(self, how: int = signal.SIGINT) -> int:
        self.process.send_signal(how)
        try:
            return self.process.wait(20)
        finally:
            self.process.kill()
