"""The `memlint` command."""
