"""Replay a recording through the trackers and score it. Takes track.launch.py's arguments.

It ends with the recording, unless RViz is open or the lookout page is served.
"""

from pathlib import Path

from ament_index_python.packages import get_package_share_path
from launch import LaunchDescription
from launch.actions import (
    DeclareLaunchArgument,
    IncludeLaunchDescription,
    OpaqueFunction,
    RegisterEventHandler,
    Shutdown,
)
from launch.event_handlers import OnProcessExit
from launch.launch_description_sources import PythonLaunchDescriptionSource
from launch_ros.actions import Node

from seatrack_ros.nodes.launched_cameras import launched_cameras
from seatrack_ros.recordings.addresses import SOURCE_VARIABLE

CONFIG = get_package_share_path("seatrack_ros") / "config"
ARGUMENTS = {
    "source": (None, "a bag, a video or a folder of images"),
    "bands": ("", "the cameras to play, by name or band; by default the rig's, or ir,vis"),
    "topics": ("", "the bag's image topic for each camera"),
    "labels": ("", "a label file or topic; by default the source's own"),
    "score": ("true", "false for a source with no labels"),
    "out": ("out/report", "folder for the reports"),
    "video": ("false", "also record an annotated video"),
    "lock_step": ("", "false plays in real time; true by default, unless it is only watched"),
    "rig": ("", "a rig file, which adds fusion and its score"),
}
VIEWERS = {"rviz2": "rviz", "lookout": "lookout"}  # each executable, and its argument


def nodes(context):
    given = context.launch_configurations
    switches = ("score", "video", "lock_step", "rviz", "lookout")
    on = {name: given.get(name, "").lower() == "true" for name in switches}
    viewers = [node for node, switch in VIEWERS.items() if on[switch]]
    if not given["lock_step"]:
        on["lock_step"] = on["score"] or not viewers
    common = {"package": "seatrack_ros", "output": "screen"}
    bands = [camera.name for camera in launched_cameras(given, CONFIG)]
    playing = {name: given[name] for name in ("topics", "labels")}
    playing |= {
        "bands": ",".join(bands),
        "lock_step": on["lock_step"],
        "evaluators": on["score"] * (2 if given["rig"] else 1),
    }
    # As a parameter, an address's password would be written to a file in /tmp.
    hidden = {SOURCE_VARIABLE: given["source"]}
    player = Node(executable="player", parameters=[playing], additional_env=hidden, **common)
    judged = {band: {} for band in bands} | ({"": {"rig": given["rig"]}} if given["rig"] else {})
    # An evaluator does not know the player's source, so it cannot spare it by itself.
    source = Path(given["source"]).expanduser()
    for name in judged if on["score"] and on["video"] and source.is_file() else ():
        video = Path(given["out"], name or "fused", "annotated.mp4").expanduser()
        if video.exists() and video.samefile(source):
            raise RuntimeError(
                f"{video} is the source, and would be overwritten; set another `out`"
            )
    evaluators = [
        Node(
            executable="evaluator",
            namespace=name or None,
            parameters=[
                {"out": str(Path(given["out"], name or "fused")), "video": on["video"], **extra}
            ],
            **common,
        )
        for name, extra in judged.items()
        if on["score"]
    ]
    unfinished = {player, *evaluators, *viewers}

    def on_exit(event, context):
        executable = getattr(event.action, "node_executable", None)
        unfinished.difference_update([event.action, executable])
        # RViz may crash as it closes, and that must not cost the scores.
        if event.returncode and executable != "rviz2" and not context.is_shutdown:
            raise RuntimeError(f"{event.process_name} failed; its message is above")
        return None if unfinished or context.is_shutdown else Shutdown(reason="the replay is done")

    track = PythonLaunchDescriptionSource(str(Path(__file__).with_name("track.launch.py")))
    fixed = {"respawn": "false", "use_sim_time": "true"} | {
        f"{b}_topic": f"/{b}/image_raw" for b in bands
    }
    trackers = IncludeLaunchDescription(track, launch_arguments=fixed.items())
    # What follows the trackers gets their DDS profile. Evaluators send no frames, and need none.
    return [RegisterEventHandler(OnProcessExit(on_exit=on_exit)), *evaluators, trackers, player]


def generate_launch_description():
    arguments = [
        DeclareLaunchArgument(name, default_value=default, description=description)
        for name, (default, description) in ARGUMENTS.items()
    ]
    return LaunchDescription([*arguments, OpaqueFunction(function=nodes)])
