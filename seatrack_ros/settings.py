"""The only home of defaults, ranges, units and descriptions."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from seatrack_ros.core.parameters import changed, setting

BANDS = ("ir", "vis")
BAND_WORDS = {  # what else a camera, a folder or a topic of each band is often called
    "ir": ("thermal", "lwir", "infrared", "tir"),
    "vis": ("visible", "color", "colour", "rgb", "eo"),
}
FOLLOWERS = ("filter", "cnn", "cnn_kernel", "sift", "klt")
SHIPPED_MODELS = Path(__file__).with_name("models")


@dataclass(frozen=True)
class SiftSettings:
    """For `method: paper` and the `sift` follower. The guided words have their own."""

    contrast: float = setting(
        0.005,
        "Paper method and `sift` follower: least contrast of a keypoint, from 0 to 1.",
        (0.0, 0.2),
    )
    edge: float = setting(15.0, "The same two: corner coefficient r of Eq. 3.", (1.0, 100.0))
    levels: int = setting(4, "The same two: scale levels an octave.", (1, 8))
    ratio: float = setting(
        0.55, "The same two: Lowe's ratio, by which a match is nearer.", (0.1, 1.0)
    )


@dataclass(frozen=True)
class PaperSettings:
    vocabulary: str = setting("", "A vocabulary file. Empty: the one shipped for the band.")
    dilation_px: int = setting(21, "Width of the dilation that joins matches.", (1, 301))
    roi_tolerance: float = setting(0.2, "T of Eq. 9: the size change that is averaged.", (0.0, 1.0))
    roi_margin_px: float = setting(10.0, "How far past the ROI keypoints count.", (0.0, 500.0))
    pruning_floor_px: float = setting(1.0, "Least half-width of the pruning band.", (0.0, 50.0))
    min_matches: int = setting(3, "Matches that make a ROI.", (1, 100))
    lost_after: int = setting(5, "Frames with no ROI before the search starts anew.", (1, 1000))


@dataclass(frozen=True)
class GuidedSettings:
    model: str = setting("", "A folder from `seatrack train`. Empty: the shipped model.")
    provider: str = setting("CPUExecutionProvider", "ONNX Runtime execution provider.")
    threads: int = setting(1, "Threads that run each network.", (1, 64))
    overview_hz: float = setting(
        4.0,
        "When tracking, how often the overview looks at near vessels; half as often while there "
        "are none. 0 leaves it out, of stills too.",
        (0.0, 1000.0),
    )
    min_score: float = setting(0.5, "Score from which one frame's box counts.", (0.0, 1.0))
    scan_in_turn: bool = setting(
        True,
        "When tracking, search at known targets about ten times a second, and follow them by "
        "their pictures in between; search for new ones every 0.25 s, or 0.5 s in the near water "
        "of a frame over a megapixel. Off: all, in every frame.",
    )
    sift_windows: int = setting(
        4, "Most tracks that get SIFT in a frame. 0 turns the words off, in stills too.", (0, 500)
    )
    lessons: str = setting(
        "",
        "The file of what a user has taught. Empty: for a node, one in ROS_HOME; else none.",
        fixed=True,
    )


@dataclass(frozen=True)
class OwnSettings:
    """A user's own detector."""

    model: str = setting("", "An ONNX detector of your own. Empty: none.")
    family: str = setting(
        "yolov8",
        "How its input and outputs are laid out.",
        choices=("yolov5", "yolov8", "yolo_end_to_end", "yolox", "detr", "rt_detr", "rf_detr"),
    )
    names: str = setting("", "Its classes in order, with commas. Empty: those in the file, if any.")
    classes: str = setting(
        "", "Those that count, by name or number, as in `boat,kayak=paddle`. Empty: all."
    )
    min_score: float = setting(0.25, "Its score that becomes 0.5.", (0.001, 0.999))
    size_px: int = setting(640, "Side of its input, unless the file fixes that.", (32, 4096))
    rate_hz: float = setting(5.0, "When tracking, how often it runs.", (0.5, 1000.0))
    in_background: bool = setting(False, "Run it on its own thread, so that no frame waits for it.")
    beside: bool = setting(
        False,
        "It, or `input.boxes_topic`, adds to our detector and does not replace it.",
        fixed=True,
    )


@dataclass(frozen=True)
class TrackingSettings:
    confirm_s: float = setting(
        1.2,
        "How long what could be a wave must last, unless beyond doubt. 0: at once.",
        (0.0, 30.0),
    )
    coast_s: float = setting(3.0, "How long an unseen track is predicted.", (0.0, 60.0))
    remember_s: float = setting(10.0, "How long a lost track can get its id back.", (0.0, 600.0))
    bridge_s: float = setting(0.5, "How long a filter carries a missed track.", (0.0, 10.0))
    camera_motion: bool = setting(True, "Measure the camera's motion and take it out.")


@dataclass(frozen=True)
class FollowerSettings:
    kind: str = setting(
        "filter",
        "What follows a designated box: our correlation filter, the 2017 paper's filter in its "
        "two forms, the 2011 paper's SIFT matcher, or KLT.",
        choices=FOLLOWERS,
    )
    weights: str = setting(
        "timm/resnet18.a1_in1k", "For `cnn` and `cnn_kernel`: a model hub name, or a folder."
    )
    give_up_s: float = setting(5.0, "How long a lost designated box is sought.", (0.0, 3600.0))
    click_px: float = setting(32.0, "Side of the box for a click on no track.", (4.0, 1000.0))


@dataclass(frozen=True)
class MaskSettings:
    polygons: str = setting("", "Areas to leave out, in pixels: `x,y x,y x,y; x,y ...`.")
    image: str = setting("", "An image whose black pixels are left out; scaled to the frame.")
    own_ship: bool = setting(True, "Also leave out what stays fixed while the horizon moves.")


@dataclass(frozen=True)
class InputSettings:
    transport: str = setting(
        "auto",
        "Read `image_raw`, or a compressed transport of it. `auto` takes raw where both exist.",
        choices=("auto", "raw", "compressed"),
    )
    reliability: str = setting(
        "auto", "`auto` matches the publisher.", choices=("auto", "reliable", "best_effort")
    )
    roll_deg: float = setting(
        0.0,
        "How the camera is mounted, right side down: 180 is upside down, and 90 or -90 portrait. "
        "At 0, `input.rig` says.",
        (-360.0, 360.0),
        fixed=True,
    )
    shutter_s: float = setting(
        2.5, "How long the picture may be frozen or blank before that is a fault.", (0.5, 60.0)
    )
    boxes_topic: str = setting(
        "", "A Detection2DArray topic whose boxes replace ours; see `own.beside`.", fixed=True
    )
    wait_for_boxes: bool = setting(
        True,
        "Track only the frames that get boxes on that topic. If false, track every frame at once, "
        "and carry the boxes on to it.",
        fixed=True,
    )
    rig: str = setting(
        "",
        "A rig file whose joints and IMU give the motion of the camera of this namespace.",
        fixed=True,
    )


@dataclass(frozen=True)
class Settings:
    """One band."""

    band: str = setting("ir", "Thermal or visible.", choices=BANDS, fixed=True)
    method: str = setting(
        "guided",
        "`guided`: the scout and many tracks. `paper`: the 2011 method. `follow`: only a "
        "designated box.",
        choices=("guided", "paper", "follow"),
    )
    guided: GuidedSettings = GuidedSettings()
    own: OwnSettings = OwnSettings()
    tracking: TrackingSettings = TrackingSettings()
    follower: FollowerSettings = FollowerSettings()
    mask: MaskSettings = MaskSettings()
    sift: SiftSettings = SiftSettings()
    paper: PaperSettings = PaperSettings()
    input: InputSettings = InputSettings()


_BAND_DEFAULTS: dict[str, dict[str, Any]] = {
    "ir": {},
    "vis": {
        "sift.contrast": 0.01,
        "sift.edge": 10.0,
        "sift.ratio": 0.75,
        "paper.dilation_px": 61,
        "paper.roi_margin_px": 24.0,
    },
}
WORD_COUNTS = {"ir": (100, 300), "vis": (500, 5000)}  # target and background, as published


def band_of(camera: str) -> str:
    """The band that a rig's camera is taken to be: `ir2` and `aft_lwir` are thermal."""
    words = re.findall("[a-z]+", camera.lower())
    return "ir" if {"ir", *BAND_WORDS["ir"]}.intersection(words) else "vis"


def band_settings(band: str, values: Mapping[str, Any] | None = None) -> Settings:
    """A band's defaults, with dotted or nested values applied."""
    settings = changed(Settings(), {"band": band})
    return changed(changed(settings, _BAND_DEFAULTS[settings.band]), values or {})


@dataclass(frozen=True)
class PlayerSettings:
    source: str = setting(
        "",
        "A bag, a video, a folder of images, or a [camera](cameras.md). Empty: `$SEATRACK_SOURCE`.",
        fixed=True,
    )
    bands: str = setting(
        "",
        "Namespaces to play into, such as `ir,vis`; each takes the source's camera of that name. "
        "Empty: the node's own namespace.",
        fixed=True,
    )
    topics: str = setting("", "The bag's image topic for each of `bands`.", fixed=True)
    labels: str = setting("", "A label file or topic. Empty: the source's own.", fixed=True)
    fps: float = setting(25.0, "Rate of a source that has none.", (0.01, 1000.0), fixed=True)
    latency_s: float = setting(
        0.0,
        "A live camera takes this long to send a frame, so stamps are set back by it.",
        (0.0, 5.0),
    )
    rate: float = setting(1.0, "Speed, where 1 is real time.", (0.001, 1000.0))
    loop: bool = setting(False, "Start again at the end.")
    lock_step: bool = setting(
        False, "Send a frame once the last one's detections came.", fixed=True
    )
    wait: bool = setting(True, "Start only once someone listens to the images.", fixed=True)
    evaluators: int = setting(0, "Evaluators to wait for in each band.", (0, 100), fixed=True)
    patience_s: float = setting(60.0, "How long to wait for a tracker.", (0.1, 86400.0))
    clock: bool = setting(True, "Publish `/clock`.", fixed=True)


@dataclass(frozen=True)
class EvaluatorSettings:
    out: str = setting("out/report", "Folder for the report.", fixed=True)
    labels: str = setting(
        "", "A MOTChallenge, VOT or CVAT video file. Empty: `ground_truth`.", fixed=True
    )
    image_topic: str = setting("image_raw", "The camera's topic.", fixed=True)
    video: bool = setting(False, "Also record the pictures as `annotated.mp4`.", fixed=True)
    idle_s: float = setting(
        0.0, "Finish after this long with no frame. 0: when the player ends.", (0.0, 86400.0)
    )
    follower: str = setting(
        "none",
        "Also run this follower on the first labelled target, with VOT's restarts.",
        choices=("none", *FOLLOWERS),
        fixed=True,
    )
    rig: str = setting("", "A rig file: score fused contacts, not one band.", fixed=True)


@dataclass(frozen=True)
class NmeaSettings:
    address: str = setting(
        "", "`host:port` that gets TTM and TLL sentences by UDP. Empty: off.", fixed=True
    )
    first_number: int = setting(
        50, "Lowest target number; leave a radar those below.", (0, 99), fixed=True
    )


@dataclass(frozen=True)
class AisSettings:
    address: str = setting(
        "", "`host:port` on which AIS sentences are heard by UDP. Empty: off.", fixed=True
    )


@dataclass(frozen=True)
class AlarmSettings:
    cpa_m: float = setting(100.0, "A closest approach under this is a danger. 0: off.", (0.0, 1e4))
    tcpa_s: float = setting(180.0, "How long before it the alarm is raised.", (1.0, 3600.0))
    guard_m: float = setting(50.0, "Radius of the all-round guard zone. 0: none.", (0.0, 1e5))
    raise_s: float = setting(1.0, "How long a danger lasts before it is an alarm.", (0.0, 60.0))
    clear_s: float = setting(5.0, "How long it must be over before that clears.", (0.0, 600.0))


@dataclass(frozen=True)
class ObstacleSettings:
    range_m: float = setting(500.0, "How far `obstacles` and `clear_water` reach.", (10.0, 1e4))
    spacing_m: float = setting(2.0, "Between their points; a costmap's cell.", (0.1, 100.0))
    ahead_s: float = setting(10.0, "An obstacle covers its way for this long.", (0.0, 120.0))


@dataclass(frozen=True)
class FusionSettings:
    rig: str = setting("", "The rig file.", fixed=True)
    keep_s: float = setting(3.0, "How long a contact that no camera sees is kept.", (0.0, 600.0))
    coast_s: float = setting(
        30.0, "The same, for a settled one that is where no camera looks.", (0.0, 600.0)
    )
    boresight_deg: float = setting(1.0, "Largest offset between cameras to learn.", (0.0, 5.0))
    steady_deg_s: float = setting(0.1, "Bearing rate under which a bearing is steady.", (0.0, 5.0))
    plan_range_m: float = setting(
        0.0, "Radius of the plan view. 0: it suits what is near.", (0.0, 100_000.0)
    )
    nmea: NmeaSettings = NmeaSettings()
    ais: AisSettings = AisSettings()
    alarms: AlarmSettings = AlarmSettings()
    obstacles: ObstacleSettings = ObstacleSettings()


@dataclass(frozen=True)
class PointingSettings:
    rig: str = setting("", "The rig file.", fixed=True)
    enabled: bool = setting(False, "Move the head. Nothing is sent while this is false.")
    target: int = setting(0, "The contact to follow. 0: the one that `rule` picks.", (0, 2**31 - 1))
    rule: str = setting(
        "none",
        "With no `target`: follow nothing, the contact nearest the picture's middle, the "
        "widest or the surest. It is kept until lost.",
        choices=("none", "central", "widest", "surest"),
    )
    lag_s: float = setting(0.1, "How long the head takes to obey a command.", (0.0, 2.0))
    stale_s: float = setting(0.5, "Age at which a bearing or feedback stops the head.", (0.05, 5.0))
    command: str = setting(
        "joint_state",
        "`cmd` is a JointState, or a Float64MultiArray for ros2_control.",
        choices=("joint_state", "ros2_control"),
        fixed=True,
    )


@dataclass(frozen=True)
class CameraListSettings:
    cameras: str = setting("ir,vis", "The trackers' namespaces.", fixed=True)


@dataclass(frozen=True)
class RecordSettings:
    folder: str = setting("", "Where contacts and alarms are kept. Empty: no record.", fixed=True)
    budget_mb: float = setting(
        500.0, "Most that it takes of the disk; the oldest entries go.", (2.0, 1e6), fixed=True
    )


@dataclass(frozen=True)
class LookoutSettings:
    port: int = setting(8080, "The page's TCP port. 0: any that is free.", (0, 65535), fixed=True)
    address: str = setting(
        "127.0.0.1", "Where it listens. Off this machine, it needs `token_file`.", fixed=True
    )
    token_file: str = setting(
        "", "A file that holds the page's password, of 16 letters or more.", fixed=True
    )
    hosts: str = setting(
        "", "Names by which it is reached, besides addresses and this machine's own.", fixed=True
    )
    rig: str = setting("", "The rig file. With one, a missing fusion is an alarm.", fixed=True)
    cameras: str = setting(
        "", "Namespaces, such as `ir,vis`. Empty: the rig's, or else all that run.", fixed=True
    )
    record: RecordSettings = RecordSettings()


@dataclass(frozen=True)
class SimulatorSettings:
    rig: str = setting("", "The rig file; its first camera is simulated.", fixed=True)
    seed: int = setting(0, "Seed of the scene.", (0, 2**31 - 1), fixed=True)
    lag_s: float = setting(
        0.1, "How long the head takes to obey a command.", (0.0, 2.0), fixed=True
    )
    target_deg_s: float = setting(5.0, "How fast the boat crosses.", (0.0, 30.0), fixed=True)


@dataclass(frozen=True)
class Placement:
    """Where a part sits on its parent: x forward, y left, z up."""

    x_m: float = setting(0.0, "Forward.", (-500.0, 500.0))
    y_m: float = setting(0.0, "To the left.", (-500.0, 500.0))
    z_m: float = setting(0.0, "Up.", (-500.0, 500.0))
    yaw_deg: float = setting(0.0, "Turned to the left.", (-360.0, 360.0))
    pitch_deg: float = setting(0.0, "Tipped down.", (-180.0, 180.0))
    roll_deg: float = setting(0.0, "Right side down.", (-180.0, 180.0))


@dataclass(frozen=True)
class CameraSettings(Placement):
    band: str = setting(
        "auto",
        "Thermal or visible. `auto`: thermal if it is named `ir_aft`, `thermal` or the like.",
        choices=("auto", *BANDS),
    )
    topic: str = setting("", "For launch files: its image topic. Empty: `/NAME/image_raw`.")
    source: str = setting("", "For launch files: a stream or a device to read, with no driver.")
    latency_s: float = setting(
        0.0, "For launch files: that of the player of its `source`.", (0.0, 5.0)
    )
    config: str = setting(
        "", "For launch files: its tracker's parameter file, from the rig's folder."
    )
    on_head: bool = setting(False, "It rides on the pan-tilt head.")
    link: str = setting("", "Its link in the URDF, or with no `urdf` on tf, which then places it.")
    link_axes: str = setting(
        "auto",
        "The link looks along z (`optical`) or x (`body`). `auto` goes by its name and by which "
        "axis is up, and refuses if in doubt.",
        choices=("auto", "optical", "body"),
    )
    fixed_lens: bool = setting(
        False, "It never zooms, so joints and an IMU give all of its picture's motion."
    )
    fov_deg: float = setting(
        0.0, "Field of view across `width`, used with no calibration.", (0.0, 170.0)
    )
    width: int = setting(0, "Width of the picture that `fov_deg` is for.", (0, 8192))
    height: int = setting(0, "Height of that picture.", (0, 8192))


@dataclass(frozen=True)
class HeadSettings(Placement):
    topic: str = setting("/joint_states", "Where its JointState feedback comes.")
    pan_joint: str = setting("ptu_pan", "The pan joint's name.")
    tilt_joint: str = setting("ptu_tilt", "The tilt joint's name.")
    pan_positive: str = setting("left", "Which way pan grows.", choices=("left", "right"))
    tilt_positive: str = setting("up", "Which way tilt grows.", choices=("up", "down"))
    pan_min_deg: float = setting(-150.0, "Least pan.", (-360.0, 360.0))
    pan_max_deg: float = setting(150.0, "Most pan.", (-360.0, 360.0))
    tilt_min_deg: float = setting(-30.0, "Least tilt.", (-180.0, 180.0))
    tilt_max_deg: float = setting(30.0, "Most tilt.", (-180.0, 180.0))
    max_rate_deg_s: float = setting(30.0, "Fastest that it is told to turn.", (0.1, 360.0))


@dataclass(frozen=True)
class ImuSettings(Placement):
    topic: str = setting("", "Where its orientation comes. Empty: there is no IMU.")
    link: str = setting("", "Its frame on tf, which then places it.")
    axes: str = setting(
        "auto",
        "Its world is east, north, up or north, east, down. `auto` takes `ned` from a `frame_id` "
        "that ends in `_ned`.",
        choices=("auto", "enu", "ned"),
    )
    heading: bool = setting(False, "Its yaw is a compass's, so bearings are from north.")
    declination_deg: float = setting(
        0.0, "How far east of true north its north lies; 0 for a true compass.", (-180.0, 180.0)
    )
    error_deg: float = setting(0.2, "One sigma of its roll and pitch.", (0.0, 10.0))


@dataclass(frozen=True)
class SectorSettings:
    from_deg: float = setting(0.0, "Where it starts, clockwise from the bow.", (-360.0, 360.0))
    to_deg: float = setting(0.0, "Where it ends, going on clockwise.", (-360.0, 360.0))
    below_deg: float = setting(90.0, "Only what lies under this elevation.", (-90.0, 90.0))


@dataclass(frozen=True)
class ZoneSettings:
    range_m: float = setting(0.0, "How far it reaches.", (0.0, 1e5))
    from_deg: float = setting(0.0, "Where it starts, clockwise from the bow.", (-360.0, 360.0))
    to_deg: float = setting(360.0, "Where it ends, going on clockwise.", (-360.0, 360.0))


@dataclass(frozen=True)
class GnssSettings:
    topic: str = setting("", "Where its NavSatFix comes. Empty: there is none.")
    x_m: float = setting(0.0, "How far forward its antenna is.", (-500.0, 500.0))
    y_m: float = setting(0.0, "How far to the left.", (-500.0, 500.0))
    link: str = setting("", "The antenna's frame on tf, which then places it.")


@dataclass(frozen=True)
class OdometrySettings:
    topic: str = setting("", "Where own ship's Odometry comes. Empty: there is none.")


@dataclass(frozen=True)
class ShoreSettings:
    latitude_deg: float = setting(0.0, "North is positive.", (-89.9, 89.9))
    longitude_deg: float = setting(0.0, "East is positive.", (-180.0, 180.0))
    heading_deg: float = setting(0.0, "Of the rig's x axis, from true north.", (-360.0, 360.0))


@dataclass(frozen=True)
class VesselSettings:
    frame: str = setting("base_link", "The vessel's frame, and its link in the URDF.")
    urdf: str = setting("", "A URDF file, relative to the rig file.")
    height_m: float = setting(0.0, "Height of that frame above the water.", (-100.0, 5000.0))
    height_error: float = setting(0.05, "One sigma of a camera's height, as a share.", (0.0, 1.0))
    heave_m: float = setting(0.2, "One sigma of heave or tide.", (0.0, 20.0))
    sway_deg: float = setting(
        3.0, "One sigma of roll and pitch with no IMU; 0 ashore.", (0.0, 45.0)
    )
    head: HeadSettings = HeadSettings()
    heading_error_deg: float = setting(1.0, "One sigma of the heading.", (0.0, 20.0))
    imu: ImuSettings = ImuSettings()
    gnss: GnssSettings = GnssSettings()
    odometry: OdometrySettings = OdometrySettings()
