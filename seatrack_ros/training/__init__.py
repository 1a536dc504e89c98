"""Learning models from labelled footage."""
