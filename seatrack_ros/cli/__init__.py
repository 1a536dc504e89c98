"""The `seatrack` command."""
