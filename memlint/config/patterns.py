"""Path patterns in the syntax of .gitignore, anchored at a folder."""

from collections.abc import Iterable
from pathlib import Path

from memlint.errors import MemlintError


class Patterns:
    def __init__(self, root: Path, lines: Iterable[str], origin: object) -> None:
        from pathspec import GitIgnoreSpec

        self._prefix = root.as_posix().rstrip("/") + "/"
        try:
            self._spec = GitIgnoreSpec.from_lines(lines)
        except ValueError as error:
            raise MemlintError(f"{origin}: {error}") from error

    def match(self, path: Path, is_folder: bool = False) -> bool | None:
        """True if a pattern takes the absolute path, False if a `!` pattern spares it, or else None."""
        name = path.as_posix()
        if not name.startswith(self._prefix):
            return None
        return self._spec.check_file(name.removeprefix(self._prefix) + "/" * is_folder).include
