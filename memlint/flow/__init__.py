"""A function as steps over terms."""
