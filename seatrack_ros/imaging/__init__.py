"""Pixels: decoding, tone, health, motion, horizon and masks."""
