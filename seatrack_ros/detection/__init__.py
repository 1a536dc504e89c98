"""Finding targets in one frame."""
