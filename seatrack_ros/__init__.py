"""Finds and tracks boats, ships and buoys in thermal and visible video."""
