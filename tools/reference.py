"""Rewrite the parameter tables in docs/nodes.md from the settings: python -m tools.reference"""

from pathlib import Path
from typing import Any

from seatrack_ros import settings as s
from seatrack_ros.core.parameters import parameters

PAGE = Path(__file__).parents[1] / "docs" / "nodes.md"
MARK = "<!-- The rest of this page is written by `python -m tools.reference`. -->\n"
SECTIONS = {
    "`tracker` parameters": [s.band_settings("ir"), s.band_settings("vis")],
    "`player` parameters": [s.PlayerSettings()],
    "`evaluator` parameters": [s.EvaluatorSettings()],
    "`fusion` parameters": [s.FusionSettings()],
    "`camera_list` parameters": [s.CameraListSettings()],
    "`pointing` parameters": [s.PointingSettings()],
    "`lookout` parameters": [s.LookoutSettings()],
    "`simulator` parameters": [s.SimulatorSettings()],
    "Rig file": [s.VesselSettings()],
    "Rig file: each of `cameras`": [s.CameraSettings()],
    "Rig file: each of `blind_sectors`": [s.SectorSettings()],
    "Rig file: each of `guard_zones`": [s.ZoneSettings()],
    "Rig file: `shore`": [s.ShoreSettings()],
}


def _shown(value: Any) -> str:
    return f"`{str(value).lower() if isinstance(value, bool) else value}`" if value != "" else ""


def reference() -> str:
    text = MARK
    for heading, variants in SECTIONS.items():
        text += f"\n## {heading}\n\n| Name | Default | Allowed | Meaning |\n|---|---|---|---|\n"
        for rows in zip(*map(parameters, variants), strict=True):
            name, value, entry = rows[0]
            about, other = entry.metadata, rows[-1][1]
            default = _shown(value) + (
                f"; vis {_shown(other)}" if other != value and name != "band" else ""
            )
            allowed = (
                "{} to {}".format(*about["limits"])
                if about["limits"]
                else ", ".join(about["choices"])
            )
            label = f"`{name}`" + " †" * about["fixed"]
            text += f"| {label} | {default} | {allowed} | {about['description']} |\n"
    return text


if __name__ == "__main__":
    PAGE.write_text(PAGE.read_text().partition(MARK)[0] + reference())
