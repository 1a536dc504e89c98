"""Track live cameras; with a rig file, fuse them into contacts."""

import os
import tempfile
from pathlib import Path

import yaml
from ament_index_python.packages import get_package_share_path
from launch import LaunchDescription
from launch.actions import (
    DeclareLaunchArgument,
    OpaqueFunction,
    RegisterEventHandler,
    SetEnvironmentVariable,
)
from launch.event_handlers import OnProcessExit
from launch_ros.actions import Node

from seatrack_ros.nodes.dds_profile import profile_environment
from seatrack_ros.nodes.launched_cameras import launched_cameras
from seatrack_ros.outputs.rviz_layout import with_cameras
from seatrack_ros.recordings.addresses import SOURCE_VARIABLE

CONFIG = get_package_share_path("seatrack_ros") / "config"
ARGUMENTS = {
    "rig": ("", "a rig file, which names the cameras and starts fusion"),
    "bands": ("", "the cameras to start, by name or band; by default the rig's, or ir,vis"),
    "ir_topic": ("", "the image topic of the camera named ir; NAME_topic serves any camera"),
    "vis_topic": ("", "that of the camera named vis; by default the rig's, or /vis/image_raw"),
    "ir_config": ("", "the thermal trackers' parameter file; NAME_config serves one camera"),
    "vis_config": ("", "the visible trackers' parameter file"),
    "method": ("", "guided, paper or follow, in place of the parameter files' choice"),
    "nmea": ("", "host:port that gets the contacts as NMEA 0183"),
    "ais": ("", "host:port on which fusion hears AIS sentences by UDP"),
    "rviz": ("false", "show the cameras and the plan view"),
    "lookout": (
        "false",
        "serve the lookout page, on 127.0.0.1 unless its parameters say otherwise",
    ),
    "lookout_config": ("", "the lookout node's parameter file"),
    "record": ("", "a folder in which the lookout node keeps its record; it starts that node"),
    "respawn": ("true", "start a node again if it dies"),
    "use_sim_time": ("false", "follow /clock"),
}
RESPAWN_DELAY_S = 2.0


def is_on(given, name):
    return given[name].lower() == "true"


def clock(given):
    return {"use_sim_time": is_on(given, "use_sim_time")}


def our_node(given, executable, values, files=(), **options):
    """An empty value leaves what the files say."""
    values = clock(given) | {key: value for key, value in values.items() if value}
    return Node(
        package="seatrack_ros",
        executable=executable,
        parameters=[*files, values],
        output="screen",
        respawn=is_on(given, "respawn"),
        respawn_delay=RESPAWN_DELAY_S,
        **options,
    )


def camera_nodes(given, camera):
    options = {
        "namespace": camera.name,
        "remappings": [("image_raw", camera.topic), ("camera_info", camera.info_topic)],
    }
    values = {"band": camera.band, "method": given["method"], "input.rig": given["rig"]}
    yield our_node(given, "tracker", values, [camera.config], **options)
    if camera.source:  # As a parameter, its password would be written to a file in /tmp.
        source = {SOURCE_VARIABLE: camera.source}
        values = {"latency_s": camera.latency_s}
        yield our_node(given, "player", values, additional_env=source, **options)


def lookout_node(given, names):
    files = [Path(given["lookout_config"]).expanduser()] if given["lookout_config"] else []
    if files and not files[0].is_file():
        raise ValueError(f"lookout_config: {files[0]} is not a file")
    # With a rig, the page shows its cameras whoever starts them, as fusion watches them all.
    cameras = "" if given["rig"] else ",".join(names)
    values = {"rig": given["rig"], "cameras": cameras, "record.folder": given["record"]}
    return our_node(given, "lookout", values, files)


def rviz_nodes(given, names):
    folder = tempfile.TemporaryDirectory(prefix="seatrack_")
    config = Path(folder.name, "seatrack.rviz")
    shipped = yaml.safe_load((CONFIG / config.name).read_text())
    config.write_text(yaml.safe_dump(with_cameras(shipped, names)))
    view = ["-d", str(config)]
    rviz = Node(package="rviz2", executable="rviz2", arguments=view, parameters=[clock(given)])
    yield RegisterEventHandler(
        OnProcessExit(target_action=rviz, on_exit=lambda *_: folder.cleanup())
    )
    yield rviz
    if not given["rig"]:
        yield our_node(given, "camera_list", {"cameras": ",".join(names)})


def nodes(context):
    given = context.launch_configurations
    cameras = launched_cameras(given, CONFIG)
    names = [camera.name for camera in cameras]
    for name, value in profile_environment(CONFIG, os.environ).items():
        yield SetEnvironmentVariable(name, value)
    for camera in cameras:
        yield from camera_nodes(given, camera)
    if given["rig"]:
        values = {"rig": given["rig"], "nmea.address": given["nmea"], "ais.address": given["ais"]}
        infos = [(f"/{camera.name}/camera_info", camera.info_topic) for camera in cameras]
        yield our_node(given, "fusion", values, remappings=infos)
    if is_on(given, "lookout") or given["record"]:
        yield lookout_node(given, names)
    if is_on(given, "rviz"):
        yield from rviz_nodes(given, names)


def generate_launch_description():
    arguments = [
        DeclareLaunchArgument(name, default_value=default, description=description)
        for name, (default, description) in ARGUMENTS.items()
    ]
    return LaunchDescription([*arguments, OpaqueFunction(function=lambda c: list(nodes(c)))])
