"""Cameras that are read as they film: network streams and V4L2 devices."""
