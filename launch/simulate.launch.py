"""A simulated pan-tilt head that follows a crossing boat. No hardware is touched."""

from pathlib import Path

from ament_index_python.packages import get_package_share_path
from launch import LaunchDescription
from launch.actions import IncludeLaunchDescription
from launch.launch_description_sources import PythonLaunchDescriptionSource
from launch_ros.actions import Node


def generate_launch_description():
    rig = str(get_package_share_path("seatrack_ros") / "config" / "rig_simulated.yaml")
    track = PythonLaunchDescriptionSource(str(Path(__file__).with_name("track.launch.py")))
    # Its own topic keeps these commands from a real head on the same network.
    common = {
        "package": "seatrack_ros",
        "output": "screen",
        "remappings": [("cmd", "/simulator/cmd")],
    }
    following = {"rig": rig, "enabled": True, "rule": "widest"}
    return LaunchDescription(
        [
            IncludeLaunchDescription(track, launch_arguments={"bands": "ir", "rig": rig}.items()),
            Node(executable="simulator", parameters=[{"rig": rig}], **common),
            Node(executable="pointing", parameters=[following], **common),
        ]
    )
