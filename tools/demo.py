"""Generate a scene and run it through the real nodes over DDS."""

import json
import re
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

from tqdm import tqdm

from seatrack_ros.evaluation.tables import print_table
from seatrack_ros.simulation.encounters import with_encounter
from seatrack_ros.simulation.presets import sea_scene
from seatrack_ros.simulation.scene import Scene
from seatrack_ros.simulation.synth import write_bag
from tools.local_ros import NodeProcess, keep_ros_on_this_host

OUT, SEED, FRAMES, FPS = Path("out/demo"), 2, 150, 10


def crossing_scene() -> Scene:
    """Among other traffic, a trawler that will pass 10 m off."""
    scene = replace(sea_scene(SEED, targets=2), fps=FPS)
    return with_encounter(scene, "crossing", miss_m=10, hull="trawler")


def run_nodes(bag: Path, out: Path) -> list[str]:
    """Play a paired bag through both trackers and fusion; reports go to out/ir, vis and fused.

    Gives the alarms for contacts that fusion logged.
    """
    rig = bag / "rig.yaml"
    nodes = [
        NodeProcess("tracker", band, {"band": band, "input.rig": rig}) for band in ("ir", "vis")
    ]
    nodes.append(fusion := NodeProcess("fusion", "", {"rig": rig}))
    judges = [NodeProcess("evaluator", band, {"out": out / band}) for band in ("ir", "vis")]
    judges.append(NodeProcess("evaluator", "", {"out": out / "fused", "rig": rig, "video": True}))
    playing = {"source": bag, "bands": "ir,vis", "lock_step": True, "evaluators": 2}
    nodes += [*judges, NodeProcess("player", "", playing)]
    try:
        with tqdm(
            desc="tracking", bar_format="{desc}: {elapsed}", leave=False, disable=None
        ) as timer:
            while any(judge.process.poll() != 0 for judge in judges):
                if failed := [node for node in nodes if node.process.poll()]:
                    sys.exit(f"the {failed[0].name} node failed:\n{failed[0].log}")
                time.sleep(0.5)
                timer.update()
    finally:
        for node in nodes:
            node.stop()
    return re.findall(r"(?:cpa|guard) alarm: [^;\n]*", fusion.log)


def main() -> None:
    keep_ros_on_this_host()
    with tempfile.TemporaryDirectory() as scratch:
        write_bag(crossing_scene(), FRAMES, Path(scratch, "bag"))
        alarms = run_nodes(Path(scratch, "bag"), OUT)
    scores = {
        name: json.loads((OUT / name / "scores.json").read_text())["methods"]
        for name in ("ir", "vis", "fused")
    }
    print_table(
        "tracks (synthetic scene)", {band: scores[band]["tracker"] for band in ("ir", "vis")}
    )
    print_table("contacts", scores["fused"])
    print(*alarms or ["no alarm was raised"], sep="\n")
    print(f"video:   {OUT}/fused/annotated.mp4\nreports: {OUT}/{{ir,vis,fused}}/report.html")


if __name__ == "__main__":
    main()
