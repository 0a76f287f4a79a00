"""The one exception that users are meant to see."""


class MemlintError(Exception):
    """memlint cannot do its job. The message names the place and the cause; the exit status is 2."""
