"""Drawing labels by hand, with a follower to carry them on."""
