"""From pixels to contacts: geometry, fusion, pointing and chart-plotter output."""
