"""Reads MLIR text into the IR."""
