"""Models of MLIR's own passes."""
