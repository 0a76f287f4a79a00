"""Foresees and traces what MLIR's own passes do to a program."""
