"""Synthetic seas, cameras and rigs."""
