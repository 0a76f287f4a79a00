"""Reads the `RUN:` lines with which a lit test says what is done to it.

Any program may execute the test, or start one that does, unless it is known only to transform or compare.
"""

import re
from collections.abc import Iterator
from functools import cached_property
from itertools import dropwhile, pairwise
from typing import NamedTuple

_DIRECTIVE = re.compile(r"//[ \t]*(RUN|DEFINE|REDEFINE):([^\r\n]*)")
_SUBSTITUTION = re.compile(r"%\{[\w:-]+\}")
_CONDITION = re.compile(r"%if\b[^%]*%\{|%else\b\s*%\{|%\}")
_INNER_COMMAND = re.compile(r"\$\(([^()]*)\)|`([^`]*)`")
_TOKEN = re.compile(r"""\d?[<>]&[\d-]|&?\d?[<>]+|\|[|&]?|&&?|;|(?:"[^"]*"|'[^']*'|[^\s|&;<>])+""")
_PIPES, _SEPARATORS = ("|", "|&"), ("||", "&&", "&", ";")
# Words before the program's name that change nothing about what it does.
_PREFIX = re.compile(r"not|env|time|timeout|!|\(|-.*|\d+[smh]?|\w+=.*")
_NEVER_EXECUTES = re.compile(
    r"(?:.*[-_])?(?:opt|translate|compiler?|llc|reduce|query|pdll|tblgen|lsp-server|roundtrip|filecheck)"
    r"|(?:.*[-_])?(?:clang(?:\+\+)?|flang|g?cc|g\+\+|cxx|ld|fc1)|llvm-(?:as|dis|link|nm|objdump)"
    r"|bbc|tco|aircc|catalyst|onnx-mlir|toyc-ch\d|memlint|split-file|count"
    r"|awk|basename|cat|cd|cmp|cp|cut|diff|dirname|echo|export|false|grep|head|ln|ls|mkdir|mv|printf|rm|sed"
    r"|sort|tail|tee|test|touch|tr|true|uniq|wc"
)
_DECORATION = re.compile(r"^.*/|^[%$({]+|[)}]$|(?:-\d+)?(?:\.exe|\.py)?$")
_BUILT_BY_THE_TEST = re.compile(r"%[tT]\b|%t_|\./")
_COMPILES_AND_RUNS = re.compile(r"-.*\bjit|--?run")
_DEALLOCATES = re.compile(
    r"(?<![\w/.-])(?![\w-]*\b(?:no|disable|skip)-)[\w-]*"
    r"(?:buffer-deallocation(?:-pipeline)?|(?:insert|add|emit|create)-dealloc\w*)"
    r"(?![\w.-]|=[\"']?(?:false|0|off)\b)"
)
_ENTRY_OPTION = re.compile(r"--?(?:e|entry|entry-?point|entry-function|function)")
# Substitutions may double a line again and again. RUN lines that come to more characters are not trusted.
_MOST_TEXT = 200_000
_DEEPEST_SUBSTITUTION = 10


class Command(NamedTuple):
    # The program and its arguments.
    words: list[str]
    # It reads what the command before it printed.
    is_piped: bool

    @property
    def may_execute(self) -> bool:
        program = _DECORATION.sub("", self.words[0]).lower()
        return (
            bool(_BUILT_BY_THE_TEST.match(self.words[0]))
            or not _NEVER_EXECUTES.fullmatch(program)
            or any(map(_COMPILES_AND_RUNS.fullmatch, self.words))
        )

    @property
    def outputs(self) -> set[str]:
        return {file for option, file in pairwise(self.words) if option in ("-o", ">", ">>", "&>", "tee")}


class LitFile:
    def __init__(self, text: str) -> None:
        self.text = text

    @cached_property
    def commands(self) -> list[Command]:
        commands: list[Command] = []
        room = _MOST_TEXT
        for line in _run_lines(self.text) if "RUN:" in self.text else ():
            if line is None or (room := room - len(line)) < 0:
                return []
            commands += _commands(line)
        return commands

    @cached_property
    def is_never_executed(self) -> bool:
        return bool(self.commands) and not any(command.may_execute for command in self.commands)

    @cached_property
    def is_deallocated_first(self) -> bool:
        """Some command adds the frees, and all that may execute the test are given its output."""
        freed_files: set[str] = set()
        is_freed = deallocates = False
        for command in self.commands:
            inputs = set(command.words) - command.outputs
            has_frees = (is_freed and command.is_piped) or not inputs.isdisjoint(freed_files)
            is_freed = bool(_DEALLOCATES.search(" ".join(command.words))) or (
                has_frees and "%s" not in inputs
            )
            if command.may_execute and not is_freed:
                return False
            freed_files.difference_update(command.outputs)
            freed_files.update(command.outputs if is_freed else ())
            deallocates |= is_freed
        return deallocates

    @cached_property
    def entry_points(self) -> set[str]:
        """The functions that a runner is told to start, as "@name"."""
        runs = (" ".join(command.words) for command in self.commands if command.may_execute)
        pairs = (pair for run in runs for pair in pairwise(re.split("[ =]", run)))
        return {"@" + name for option, name in pairs if _ENTRY_OPTION.fullmatch(option)}


def _run_lines(text: str) -> Iterator[str | None]:
    """With continuations joined, and the substitutions that the file defines written out."""
    definitions: dict[str, str] = {}
    parts: list[str] = []
    for directive, written in _DIRECTIVE.findall(text):
        parts.append(written.strip().removesuffix("\\"))
        if written.rstrip().endswith("\\"):
            continue
        line, parts = " ".join(parts), []
        if directive == "RUN":
            yield _substituted(line, definitions)
        else:
            name, _, value = line.partition("=")
            definitions[name.strip()] = value.strip()
    yield _substituted(" ".join(parts), definitions)


def _substituted(line: str, definitions: dict[str, str]) -> str | None:
    for _ in range(_DEEPEST_SUBSTITUTION):
        growth = sum(len(definitions.get(name, "")) for name in _SUBSTITUTION.findall(line))
        if len(line) + growth > _MOST_TEXT:
            return None
        line = _SUBSTITUTION.sub(lambda name: definitions.get(name[0], name[0]), line)
    return line


def _commands(line: str) -> Iterator[Command]:
    """Those under a `%if` too, whatever its condition."""
    for inner in _INNER_COMMAND.findall(line):
        yield from _commands("".join(inner))
    line = _CONDITION.sub(lambda part: " ; " * part[0].startswith("%else"), _INNER_COMMAND.sub("_", line))
    words: list[str] = []
    is_piped = False
    for token in [*_TOKEN.findall(line), ";"]:
        if token not in _PIPES + _SEPARATORS:
            words.append(token.replace('"', "").replace("'", ""))
            continue
        if named := list(dropwhile(_PREFIX.fullmatch, words)):
            yield Command(named, is_piped)
        words, is_piped = [], token in _PIPES
