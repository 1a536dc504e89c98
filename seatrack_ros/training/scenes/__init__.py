"""Seeded, labelled synthetic sea scenes."""
