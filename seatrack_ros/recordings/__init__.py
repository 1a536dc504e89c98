"""Bags, videos, image folders and label files."""
