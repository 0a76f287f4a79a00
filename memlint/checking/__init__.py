"""Runs rules on one text. It knows nothing of files or settings, so fixes and comparisons can build on it."""
