"""Generate a scene and run it through the real nodes over DDS."""

import json
import sys
import tempfile
import time
from pathlib import Path

from tqdm import tqdm

from seatrack_ros.evaluation.report import print_table
from seatrack_ros.simulation.presets import sea_scene
from seatrack_ros.simulation.synth import write_bag
from tools.local_ros import NodeProcess, keep_ros_on_this_host

OUT, SEED, FRAMES = Path("out/demo"), 2, 150


def run_nodes(bag: Path, out: Path) -> None:
    """Play a paired bag through both trackers and fusion; reports go to out/ir, vis and fused."""
    rig = bag / "rig.yaml"
    nodes = [
        NodeProcess("tracker", band, {"band": band, "input.rig": rig}) for band in ("ir", "vis")
    ]
    nodes.append(NodeProcess("fusion", "", {"rig": rig}))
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


def main() -> None:
    keep_ros_on_this_host()
    with tempfile.TemporaryDirectory() as scratch:
        write_bag(sea_scene(SEED, targets=5), FRAMES, Path(scratch, "bag"))
        run_nodes(Path(scratch, "bag"), OUT)
    scores = {
        name: json.loads((OUT / name / "scores.json").read_text())["methods"]
        for name in ("ir", "vis", "fused")
    }
    print_table(
        "tracks (synthetic scene)", {band: scores[band]["tracker"] for band in ("ir", "vis")}
    )
    print_table("contacts", scores["fused"])
    print(f"video:   {OUT}/fused/annotated.mp4\nreports: {OUT}/{{ir,vis,fused}}/report.html")


if __name__ == "__main__":
    main()
