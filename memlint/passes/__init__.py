"""Analyses and rewrites of the core that the checks share."""
