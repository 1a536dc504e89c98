"""Moving a pan-tilt head."""
