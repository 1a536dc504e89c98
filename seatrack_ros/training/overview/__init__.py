"""Training the overview network."""
