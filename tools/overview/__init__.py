"""Making the shipped overview network from public footage."""
