"""Follows pointers, and what passes through the memory that they point to."""
