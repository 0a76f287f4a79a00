"""Decides whether accesses stay in bounds and read what was written."""
