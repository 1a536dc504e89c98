import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from seatrack_ros.bof.grid import GRID
from seatrack_ros.bof.site import Described
from seatrack_ros.training.site_words import Candidates, learn_site


@given(st.integers(0, 999), st.floats(0, 13), st.integers(5, 20))
def test_words_overrule_the_detector_however_sure_it_is(seed, sureness, frames):
    random = np.random.default_rng(seed)
    looks = random.uniform(0, 0.15, (2, len(GRID), 128))  # of a hulk, and of a boat
    is_boat = np.arange(2 * frames) % 2
    descriptors = looks[is_boat] + random.normal(0, 0.005, (2 * frames, len(GRID), 128))
    boxes = Described(descriptors.astype(np.float32), np.zeros((2 * frames, 6), np.float32))
    odds = sureness + random.normal(0, 0.5, 2 * frames)
    candidates = Candidates(boxes.descriptors, boxes.traits, odds, is_boat, 0 * is_boat)
    evidence, _ = learn_site(candidates, boxes.descriptors[:2].reshape(-1, 128)).verdicts(boxes)
    assert ((odds + evidence > 0) == is_boat).all()
