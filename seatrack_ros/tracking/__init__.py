"""Carrying targets from frame to frame."""
