"""The files that bags are stored in, each read as far as it is whole and never changed."""
