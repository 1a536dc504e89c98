"""Whether a contact looks clearly larger as time goes on, whatever its waterline says."""

import numpy as np

from seatrack_ros.core.boxes import Array

SIZES_KEPT = 50  # one a review, so 10 s, which outlasts a vessel's roll
_LEAST_SIZES = 20  # Over less than 4 s, a wave can fake growth.
_LEAST_GROWTH = 0.0006  # from one size to the next; a collision within about five minutes
_SURE_SIGMAS = 4


def is_growing(log_sizes: Array) -> Array:
    """Each row holds one contact's, newest first, with NaN where there is none."""
    grows = np.isfinite(log_sizes).sum(axis=1) >= _LEAST_SIZES
    sizes = log_sizes[grows]
    times = 0 * sizes - np.arange(SIZES_KEPT)
    times -= np.nanmean(times, axis=1, keepdims=True)
    spread = np.nansum(times**2, axis=1)
    growth = np.nansum(times * sizes, axis=1) / spread
    error = np.nanstd(sizes - growth[:, None] * times, axis=1) / np.sqrt(spread)
    grows[grows.copy()] = growth > np.maximum(_LEAST_GROWTH, _SURE_SIGMAS * error)
    return grows
