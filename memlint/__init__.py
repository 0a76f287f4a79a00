"""Finds memory-safety bugs in MLIR without compiling or running it."""

__version__ = "0.1.0"
