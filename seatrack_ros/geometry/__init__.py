"""Calibration and pose over time, and where on the sea a pixel lies."""
