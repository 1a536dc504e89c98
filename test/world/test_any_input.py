"""Whatever the cameras and sensors say, each figure is a number or is not given."""

import numpy as np
import pytest
from encounters import UNDER_WAY, place_of
from rigs import fusion, turn

from seatrack_ros.core.boxes import Boxes
from seatrack_ros.outputs.nmea import TargetList
from seatrack_ros.outputs.obstacles import clear_beams, obstacle_points
from seatrack_ros.outputs.plan import plan_sheet
from seatrack_ros.world.ais_sentences import AisReport


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("seed", range(3))
def test_wild_boxes_fixes_and_stamps_give_only_finite_figures(seed):
    rng = np.random.default_rng(seed)
    fused = fusion({"ir": {"x_m": 30}, "vis": {"yaw_deg": 10}}, **UNDER_WAY)
    targets, time_s, count = TargetList(0), 100.0, 0
    xywh = rng.uniform(1, (900, 700, 200, 100), (6, 4))
    for step in range(250):
        time_s += rng.choice([0.1, 0.3, 0, -0.2, 2.5, -50], p=[0.5, 0.4, 0.04, 0.03, 0.025, 0.005])
        xywh = abs(xywh * rng.normal([1, 1, 1.02, 1.02], rng.choice([0.002, 0.1]), xywh.shape))
        xywh = xywh.clip(0, (1100, 900, 1500, 1200))
        fused.state.add_orientation(time_s, turn("zx", *rng.normal(0, 0.3, 2)))
        own = rng.choice([5j * step / 5, 1e5, np.nan], p=[0.96, 0.02, 0.02])
        fused.state.navigation.add_fix(time_s, place_of(own), rng.choice([0, 1, np.nan]))
        heard = place_of(complex(*rng.normal(0, 300, 2))), rng.choice([None, 0, 50]), 10
        fused.add_ais(AisReport(1 + step % 9, False, *heard), step / 5)
        boxes = Boxes.of(xywh, rng.choice([np.arange(6), [-1] * 6], p=[0.9, 0.1]))
        fused.update(rng.choice(["ir", "vis"]), time_s, step / 5, boxes[rng.random(6) < 0.8])
        if step % 10:
            continue
        snapshot = fused.snapshot(step / 5)
        count += len(snapshot.contacts)
        for contact in snapshot.contacts:
            parts = [contact, *filter(None, [contact.range, contact.world])]
            values = [value for part in parts for value in vars(part).values()]
            assert all(np.isfinite(v).all() for v in values if isinstance(v, float | np.ndarray))
        assert all(len(line) <= 82 for line in targets.sentences(snapshot))
        assert np.isfinite(obstacle_points(snapshot, fused.settings.obstacles, 10)).all()
        assert not clear_beams(snapshot, fused.settings.obstacles).all()
        assert plan_sheet(snapshot).picture().any()
    assert count > 50
