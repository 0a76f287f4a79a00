"""The built-in rules, one a file. Installed as `memlint.rules`."""
