"""Reads the `RUN:` lines with which a lit test says what is done to it."""

import re
from functools import cached_property

_DEALLOCATES = re.compile(r"buffer-deallocation(?!-simplification)|-dealloc(?:ate)?(?![\w-])")
# Programs that execute IR, or turn it into something that a later command executes.
_EXECUTES = re.compile(
    r"(?:^|[|&;(]|\s-- )\s*(?:(?:not|env|--crash|\w+=\S*)\s+)*"
    r"(?:\S*(?:[-_{%/]run|runner|-opt-and-run|benchmark|aircc|aiecc)\S*|%?(?:lli|clang\S*|g?cc|g\+\+|make)\b|\./\S+|%t\S*)"
)


class LitFile:
    def __init__(self, text: str) -> None:
        self.text = text

    @cached_property
    def commands(self) -> list[str]:
        """The RUN lines, continuations joined, and the substitutions that they may use."""
        lines = (
            re.findall(r"// *(?:RUN|(?:RE)?DEFINE): *(?:%\{[\w-]+\} *= *)?([^\r\n]*)", self.text)
            if "RUN:" in self.text
            else []
        )
        return re.sub(r"\\\s*\n", " ", "\n".join(lines)).splitlines()

    @cached_property
    def excuse_for_leaks(self) -> str:
        """Why it does not matter that the IR frees nothing; empty if it does."""
        if any(_DEALLOCATES.search(command) for command in self.commands):
            return "its RUN lines add the deallocations"
        if self.commands and not any(_EXECUTES.search(command) for command in self.commands):
            return "its RUN lines never execute it"
        return ""
