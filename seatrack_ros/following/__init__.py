"""Following one designated box."""
