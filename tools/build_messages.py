"""Build the message packages that have no wheels into this venv. With ROS, they come from apt."""

import os
import re
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path

import numpy as np

from seatrack_ros.recordings import message_types

PACKAGES = {
    **message_types.PACKAGES,
    "tf2_msgs": {"TFMessage": ["geometry_msgs/TransformStamped[] transforms"]},
}
MANIFEST = """<package format="3">
  <name>{name}</name><version>0.0.0</version><description>Message layouts only.</description>
  <maintainer email="maintainers@seatrack.invalid">seatrack_ros maintainers</maintainer>
  <license>Apache-2.0</license><member_of_group>rosidl_interface_packages</member_of_group>
  <export><build_type>ament_cmake</build_type></export>
</package>"""
CMAKE = """cmake_minimum_required(VERSION 3.16)
project({name})
foreach(needed ament_cmake rosidl_default_generators std_msgs geometry_msgs)
  find_package(${{needed}} REQUIRED)
endforeach()
rosidl_generate_interfaces({name} {files} DEPENDENCIES std_msgs geometry_msgs)
ament_package()
"""


def point_wheels_at_this_python() -> None:
    """The wheels' CMake files name the include folders of the machine that built them."""
    for file in Path(sys.prefix).glob("share/*/cmake/*.cmake"):
        if "/opt/python/" in (text := file.read_text()):
            text = re.sub(r'/opt/python/[^;"]*/numpy/[^;"]*', np.get_include(), text)
            text = re.sub(r'/opt/python/[^;"]*/include/[^;"]*', sysconfig.get_path("include"), text)
            file.write_text(text)


def build(name: str, definitions: dict[str, list[str]], source: Path) -> None:
    (source / "msg").mkdir(parents=True)
    for kind, fields in definitions.items():
        (source / "msg" / f"{kind}.msg").write_text("\n".join(fields) + "\n")
    files = " ".join(f"msg/{kind}.msg" for kind in definitions)
    (source / "package.xml").write_text(MANIFEST.format(name=name))
    (source / "CMakeLists.txt").write_text(CMAKE.format(name=name, files=files))
    options = {
        "CMAKE_INSTALL_PREFIX": sys.prefix,
        "CMAKE_PREFIX_PATH": sys.prefix,
        "Python3_EXECUTABLE": sys.executable,
        "BUILD_TESTING": "OFF",
    }
    for command in (
        ["cmake", "-B", "build", *(f"-D{key}={value}" for key, value in options.items())],
        ["cmake", "--build", "build", "--target", "install", "-j", str(os.cpu_count())],
    ):
        environment = {**os.environ, "AMENT_PREFIX_PATH": sys.prefix}
        done = subprocess.run(command, cwd=source, env=environment, capture_output=True, text=True)
        if done.returncode:
            sys.exit(f"building {name} failed:\n{done.stdout[-2000:]}{done.stderr[-4000:]}")


if __name__ == "__main__":
    point_wheels_at_this_python()
    with tempfile.TemporaryDirectory() as scratch:
        for package, messages in PACKAGES.items():
            print(f"building {package}", flush=True)
            build(package, messages, Path(scratch) / package)
