"""Pixels: decoding, tone mapping, horizon, masks and drawing."""
