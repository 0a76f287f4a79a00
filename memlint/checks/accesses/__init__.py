"""Proves accesses in bounds and memory written. `module` is the way in."""
