"""What the overview network is shown and what it gives, in training and in use."""

from seatrack_ros.core.boxes import KINDS

STRIDES = (8, 16, 32)  # pixels a cell, in each of its three maps of boxes
ALIGN = STRIDES[-1]
# Channels of those maps. The sides are log distances in cells to the left, top, right and bottom.
SCORE, LOG_SIDES, KIND = 0, slice(1, 5), slice(5, 5 + len(KINDS))
CHANNELS = KIND.stop
# Channels of the map of surfaces, as log odds. Land, and all that floats, is neither.
WATER, SKY = 0, 1
# What a candidate's score is worked out from. The stored network holds a weight for each.
CLUES = (
    "scout_if_small",
    "overview_if_small",
    "small",
    "scout_if_large",
    "overview_if_large",
    "large",
    "ashore",
    "part",
)
