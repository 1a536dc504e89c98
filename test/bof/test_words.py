from dataclasses import replace

import numpy as np
import pytest
from pictures import texture

from seatrack_ros.bof.words import Words
from seatrack_ros.core.boxes import Boxes
from seatrack_ros.core.detections import Detections
from seatrack_ros.detection.guided import load_words
from seatrack_ros.settings import GuidedSettings


def test_words_see_keypoints_on_a_box_and_leave_a_speck_alone():
    words = Words(replace(load_words(GuidedSettings()).vocabulary, strength=1.0))
    boxes, picture = (
        Boxes.of([[40, 40, 60, 30], [150, 50, 3, 2]], scores=0.6),
        texture(0, (128, 256), grain=8),
    )
    large, speck = words.appearances(picture, boxes.xywh)
    assert len(large.keypoints.inside(np.array([38, 38, 64, 34]))) == len(large.keypoints) > 2
    assert (len(speck.keypoints), speck.evidence) == (0, 0)
    scores = words.weighed(picture, Detections(boxes), 4).boxes.scores
    assert scores == pytest.approx([0.6, 1 / (1 + np.exp(-large.evidence) * 0.4 / 0.6)])
    assert abs(scores[1] - 0.6) > 0.01
