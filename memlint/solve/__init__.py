"""Decides questions on integers."""
