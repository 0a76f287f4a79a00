"""Repairs findings with small text edits."""
