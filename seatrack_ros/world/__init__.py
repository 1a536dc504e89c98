"""Every camera's tracks, joined into contacts."""
