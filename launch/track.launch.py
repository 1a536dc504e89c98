"""Track live cameras; with a rig file, fuse them into contacts."""

import os
from pathlib import Path

from ament_index_python.packages import get_package_share_path
from launch import LaunchDescription
from launch.actions import DeclareLaunchArgument, OpaqueFunction, SetEnvironmentVariable
from launch_ros.actions import Node

from seatrack_ros.nodes.dds_profile import profile_environment
from seatrack_ros.recordings.cameras import base_topic

CONFIG = get_package_share_path("seatrack_ros") / "config"
ARGUMENTS = {
    "bands": ("ir,vis", "ir, vis or ir,vis"),
    "ir_topic": ("/ir/image_raw", "the thermal camera's image topic"),
    "vis_topic": ("/vis/image_raw", "the visible camera's image topic"),
    "ir_config": (str(CONFIG / "ir.yaml"), "the thermal tracker's parameters"),
    "vis_config": (str(CONFIG / "vis.yaml"), "the visible tracker's parameters"),
    "method": ("", "guided, paper or follow, in place of the parameter files' choice"),
    "rig": ("", "a rig file, which starts fusion"),
    "nmea": ("", "host:port that gets the contacts as NMEA 0183"),
    "ais": ("", "host:port on which fusion hears AIS sentences by UDP"),
    "rviz": ("false", "show the debug images and the plan view"),
    "respawn": ("true", "start a node again if it dies"),
    "use_sim_time": ("false", "follow /clock"),
}


def nodes(context):
    given = context.launch_configurations
    on = {name: given[name].lower() == "true" for name in ("rviz", "respawn", "use_sim_time")}
    common = {"package": "seatrack_ros", "output": "screen", "respawn_delay": 2.0}
    clock = {"use_sim_time": on["use_sim_time"]}
    rig = given["rig"]
    for name, value in profile_environment(CONFIG, os.environ).items():
        yield SetEnvironmentVariable(name, value)
    infos = []
    for band in given["bands"].replace(",", " ").split():
        if band not in ("ir", "vis"):
            raise ValueError(f"bands must be ir, vis or ir,vis, not {given['bands']}")
        if not (config := Path(given[f"{band}_config"]).expanduser()).is_file():
            raise ValueError(f"{band}_config: {config} is not a file")
        topic = "/" + given[f"{band}_topic"].lstrip("/")
        info = base_topic(topic).rpartition("/")[0] + "/camera_info"
        infos.append((f"/{band}/camera_info", info))
        chosen = {"band": band, "method": given["method"], "input.rig": rig}
        yield Node(
            executable="tracker",
            namespace=band,
            parameters=[config, clock | {key: value for key, value in chosen.items() if value}],
            remappings=[("image_raw", topic), ("camera_info", info)],
            respawn=on["respawn"],
            **common,
        )
    if rig:
        settings = [
            clock | {"rig": rig, "nmea.address": given["nmea"], "ais.address": given["ais"]}
        ]
        yield Node(
            executable="fusion",
            parameters=settings,
            remappings=infos,
            respawn=on["respawn"],
            **common,
        )
    if on["rviz"]:
        view = ["-d", str(CONFIG / "seatrack.rviz")]
        yield Node(package="rviz2", executable="rviz2", arguments=view, parameters=[clock])


def generate_launch_description():
    arguments = [
        DeclareLaunchArgument(name, default_value=default, description=description)
        for name, (default, description) in ARGUMENTS.items()
    ]
    return LaunchDescription([*arguments, OpaqueFunction(function=lambda c: list(nodes(c)))])
