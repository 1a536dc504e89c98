"""What people and plotters are shown."""
