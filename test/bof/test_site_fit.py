import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from seatrack_ros.bof.grid import GRID
from seatrack_ros.bof.site import Described
from seatrack_ros.training.site_words import Candidates, learn_site


@given(st.integers(0, 999), st.floats(0, 13), st.integers(5, 20))
def test_words_overrule_the_detector_however_sure_it_is(seed, sureness, frames):
    random = np.random.default_rng(seed)
    water, hull, cabin = random.uniform(0, 0.15, (3, len(GRID), 128))
    boat = np.vstack([cabin[:3], hull[3:]])  # It is much like the hulk, as on a real site.
    kinds = np.tile([0, 0, 0, 0, 1, 2, 2, 2], frames)
    descriptors = np.array([water, hull, boat])[kinds]
    descriptors += random.normal(0, 0.005, descriptors.shape)
    boxes = Described(descriptors.astype(np.float32), np.zeros((len(kinds), 6), np.float32))
    odds, is_boat = np.where(kinds, sureness, -5) + random.normal(0, 0.5, len(kinds)), kinds == 2
    candidates = Candidates(boxes.descriptors, boxes.traits, odds, is_boat, 0 * kinds)
    evidence, _ = learn_site(candidates, np.vstack([water, hull, cabin[:3]])).verdicts(boxes)
    assert ((odds + evidence > 0) == is_boat).all()
