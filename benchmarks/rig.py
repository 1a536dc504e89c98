"""Bearings, range, fusion and pointing, from rendered pictures through the whole chain."""

from collections import defaultdict
from dataclasses import replace
from pathlib import Path

import numpy as np
from scipy.spatial.transform import Rotation

from benchmarks.context import Context, table
from seatrack_ros.control.pointing import Bearing, Pointer
from seatrack_ros.core.boxes import Boxes, centres, iou
from seatrack_ros.evaluation.contacts import ContactScores
from seatrack_ros.evaluation.paired import fuse_result
from seatrack_ros.geometry.rig import load_rig, parse_rig
from seatrack_ros.geometry.sea import wrapped
from seatrack_ros.geometry.state import RigState
from seatrack_ros.pipeline import Pipeline
from seatrack_ros.settings import FusionSettings, PointingSettings, SimulatorSettings, band_settings
from seatrack_ros.simulation.palettes import LIGHTS
from seatrack_ros.simulation.presets import sea_scene
from seatrack_ros.simulation.simulated_rig import SimulatedRig
from seatrack_ros.simulation.synth import rig_of
from seatrack_ros.simulation.vessels import Vessel
from seatrack_ros.world.fusion import Fusion
from seatrack_ros.world.snapshot import ContactReport

_FPS, _FRAMES = 10, 80


def bearing_error(contact: ContactReport, vessel: Vessel, frame: int) -> float:
    true = np.arctan2(*vessel.position(frame / _FPS))
    return np.degrees(wrapped(np.radians(contact.bearing_deg) - true))


def rms(values: list[float]) -> str:
    return f"{np.sqrt(np.mean(np.square(values))):.3f}"


def voyage(seed: int, light: str, errors: dict[str, list]) -> dict[str, dict]:
    """One scene, fused twice: with the true mounting, and with VIS stated half a degree off."""
    scene = replace(sea_scene(seed, light=light, ir_size=(640, 384), vis_size=(960, 432)), fps=_FPS)
    rng = np.random.default_rng(seed)
    documents = [rig_of(scene), rig_of(scene)]
    for document in documents:
        document["height_m"] *= 1 + 0.05 * (-1) ** seed
        for band, lens in scene.lenses.items():
            document["cameras"][band] |= {"width": lens.width, "height": lens.height}
    documents[1]["cameras"]["vis"] |= {"yaw_deg": 0.4, "pitch_deg": 0.3}
    fusions = [Fusion(RigState(parse_rig(document)), FusionSettings()) for document in documents]
    ideal = Fusion(fusions[0].state, FusionSettings())  # is given the labels' boxes
    pipelines = {band: Pipeline(band_settings(band)) for band in scene.lenses}
    scores, after_learning = ContactScores(list(pipelines)), ContactScores(list(pipelines))
    for index in range(_FRAMES):
        time_s = 1 + index / _FPS
        targets = {}
        attitude = scene.motion.view(scene.lenses["ir"], index / _FPS).attitude + rng.normal(
            0, np.radians(0.05), 3
        )
        reading = Rotation.from_euler("ZYX", attitude).as_quat()
        for band, pipeline in pipelines.items():
            shot = scene.shoot(band, index)
            result = pipeline.track(shot.image, round(time_s * 1e9))
            for fusion in fusions:
                fusion.state.add_orientation(time_s, reading)
                fuse_result(fusion, band, time_s, time_s, result)
            ideal.update(band, time_s, time_s, shot.targets)
            for tally in (
                (scores, after_learning) if fusions[1].boresights["vis"].learned else (scores,)
            ):
                tally.truth[band][time_s] = shot.targets, shot.ignored
                tally.tracks[band][time_s] = result.tracks
            for row, column in np.argwhere(iou(result.tracks.xywh, shot.targets.xywh) > 0.3):
                targets[band, result.tracks.ids[row]] = scene.vessels[shot.targets.ids[column] - 1]
        contacts, misaimed = (fusion.snapshot(time_s).contacts for fusion in fusions)
        scores.contacts[time_s] = {c.identity: c.tracks for c in contacts}
        after_learning.contacts[time_s] = {c.identity: c.tracks for c in misaimed}
        for contact in ideal.snapshot(time_s).contacts:
            for identity in list(contact.tracks.values())[:1]:
                errors["ideal"].append(bearing_error(contact, scene.vessels[identity - 1], index))
        for contact in contacts:
            if vessel := next(
                (targets[key] for key in contact.tracks.items() if key in targets), None
            ):
                true_m = np.hypot(*vessel.position(index / _FPS))
                errors["bearing"].append(bearing_error(contact, vessel, index))
                if found := contact.range:
                    errors["covered"].append(abs(found.metres - true_m) <= 2 * found.error_m)
                if true_m < 50 * scene.motion.height_m:
                    errors["near"].append(abs(found.metres / true_m - 1) if found else np.inf)
    if (boresight := fusions[1].boresights["vis"]).learned and after_learning.truth["ir"]:
        errors["boresight"].append(np.hypot(*(np.degrees(boresight.offset[:2]) - (0.3, 0.4))))
        errors["doubled"].append(after_learning.figures()["fused"]["doubled_frames"])
    return scores.figures()


def pointing(seed: int) -> list:
    rig = load_rig(Path(__file__).parents[1] / "config" / "rig_simulated.yaml")
    head = SimulatedRig(rig, SimulatorSettings(seed=seed))
    state = RigState(rig)
    pipeline = Pipeline(band_settings("ir"))
    fusion = Fusion(state, FusionSettings())
    pointer = Pointer(state, PointingSettings(enabled=True, rule="widest"))
    offsets, commands = [], []
    for tick in range(1, 400):
        head.advance(time_s := tick * 0.025)
        state.add_joints(time_s, dict(zip(head.joints, head.angles, strict=True)))
        if (command := pointer.command(time_s)) is not None:
            head.command(time_s, command)
            commands.append([time_s, *np.degrees(command)])
        if tick % 2 == 0:
            shot = head.shoot()
            result = pipeline.track(
                shot.image,
                tick * 25_000_000,
                motion=state.picture_motion("ir", time_s - 0.05, time_s),
            )
            fuse_result(fusion, "ir", time_s, time_s, result)
            contacts = fusion.snapshot(time_s).contacts
            pointer.see(
                time_s,
                {c.identity: Bearing(c.line_of_sight, c.size[0], c.confidence) for c in contacts},
            )
            if commands and time_s > commands[0][0] + 1:
                off = np.abs(centres(shot.targets.xywh) / shot.image.shape[::-1] - 0.5)
                offsets.append(off.max() if len(off) else 0.5)
    rates = np.abs(np.diff(commands, axis=0)[:, 1:]).max() / 0.025
    return [seed, f"{max(offsets):.3f}", np.mean(np.array(offsets) <= 0.05), rates]


def real_pair(context: Context) -> list:
    """One designated bus in each band. Neither is calibrated, so both get one field of view."""
    opened = {band: context.open(f"paired/vtuav_bus/{band}") for band in ("ir", "vis")}
    clips = {
        band: [image for _, image in recording.images(band)]
        for band, (recording, _) in opened.items()
    }
    cameras = {
        b: {"fov_deg": 45, "width": c[0].shape[1], "height": c[0].shape[0]}
        for b, c in clips.items()
    }
    fusion = Fusion(RigState(parse_rig({"cameras": cameras})), FusionSettings())
    pipelines = {band: Pipeline(band_settings(band, {"method": "follow"})) for band in clips}
    joined, overlaps = [], []
    ids = set()
    for index in range(min(map(len, clips.values()))):
        for band, pipeline in pipelines.items():
            truth: Boxes = opened[band][1].at(index + 1)
            if not index:
                pipeline.designate(truth.xywh[0])
            tracks = pipeline.track(clips[band][index], 0).tracks
            fusion.update(band, 1 + index / 30, index / 30, tracks)
            overlaps += iou(truth.xywh, tracks.xywh).sum(axis=1).tolist()
        contacts = fusion.snapshot(index / 30).contacts
        joined.append([len(contact.tracks) for contact in contacts] == [2])
        ids |= {contact.identity for contact in contacts}
    return [
        np.mean(overlaps),
        np.mean(joined),
        len(ids),
        np.degrees(np.linalg.norm(fusion.boresights["vis"].offset)),
    ]


def run(context: Context) -> None:
    header = [
        "Seed",
        "Worst offset, in picture sizes",
        "Share in the middle tenth",
        "Fastest command (deg/s)",
    ]
    table("Pointing", header, map(pointing, range(3)))
    table(
        "The real pair",
        ["Mean overlap", "Share of frames as one contact", "Ids", "Boresight (deg)"],
        [real_pair(context)],
    )
    errors: dict[str, list] = defaultdict(list)
    counts = {}
    for number, light in enumerate(LIGHTS):
        runs = [voyage(200 + 2 * number + k, light, errors) for k in range(2)]
        counts[light] = np.sum(
            [
                [r[name][key] for key in ("missed_frames", "false_contacts") for name in r]
                for r in runs
            ],
            axis=0,
        )
    counts["all"] = sum(counts.values())
    header = ["Light", "Missed: IR", "VIS", "fused", "False: IR", "VIS", "fused"]
    table("Fusion", header, ([light, *row] for light, row in counts.items()))
    rows = [
        ["Bearing error, RMS (deg)", rms(errors["bearing"])],
        ["… its median", f"{np.median(np.abs(errors['bearing'])):.3f}"],
        ["… RMS from the labels' boxes", rms(errors["ideal"])],
        ["Truth within the stated two sigma of range", np.mean(errors["covered"])],
        ["Range within 15%, out to 50 heights", np.mean(np.array(errors["near"]) <= 0.15)],
        [
            "Boresight error left in each scene that learned it (deg)",
            ", ".join(f"{e:.3f}" for e in errors["boresight"]),
        ],
        ["Doubled target-frames after that", sum(errors["doubled"])],
    ]
    table("Geometry", ["Figure", "Value"], rows)
