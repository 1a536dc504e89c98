"""What every part shares: boxes, stream time, errors, checked parameters and safe files."""
