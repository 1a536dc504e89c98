"""Files that release 0.1.0 wrote, each of format version 1."""

from pathlib import Path

from pictures import BOAT, best_overlap, sea8

from seatrack_ros.simulation.presets import paper_scene

STORED = Path(__file__).parents[1] / "stored"


def test_a_stored_scout_and_its_words_still_track(tracked):
    found = tracked([sea8(BOAT, seed=k) for k in range(45)], "--model", STORED / "model")
    assert best_overlap(found[-1], BOAT) > 0.5


def test_a_stored_vocabulary_still_finds_its_ship(tracked):
    shots = [paper_scene(0).shoot("ir", k) for k in range(4)]
    options = "--method", "paper", "--model", STORED / "paper_ir.npz"
    found = tracked([shot.image for shot in shots], *options)
    assert best_overlap(found[-1], shots[-1].targets.xywh[0]) > 0.5
