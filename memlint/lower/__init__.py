"""Reads ops, and builds the core of each function."""
