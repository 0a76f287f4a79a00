"""Lowers a module, runs the checks on it, and accounts for what they decided."""
