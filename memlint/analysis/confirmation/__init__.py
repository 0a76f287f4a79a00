"""Decides whether some input really meets the condition of a fault."""
