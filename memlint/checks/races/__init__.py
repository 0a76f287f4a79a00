"""Data races. The walk of accesses keeps a log, in which two arbitrary threads are then compared."""
