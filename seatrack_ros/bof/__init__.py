"""The bag of features: SIFT, visual words and the 2011 method."""
