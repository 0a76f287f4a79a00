"""Cuts the log of `-mlir-print-ir-*` into dumps, and a dump into the texts of its functions.

Nothing is parsed here, so that a function that a pass left alone costs next to nothing. The printer's
indentation says where a function ends, and where a dump ends and diagnostics begin.
"""

import re
from collections.abc import Iterable, Iterator
from enum import Enum, auto
from typing import NamedTuple

from memlint.syntax.scanner import NAME, STRING
from memlint.syntax.tokens import is_function_name

_HEADER = re.compile(
    r"// -----// IR Dump (?P<when>Before|After) (?P<title>.*?)(?P<failed> Failed)?(?: \((?P<flag>[\w.-]*)\))?"
    r"(?: \('(?P<op>[\w.]+)' operation(?:: @(?P<symbol>.*))?\))? //----- //"
)
# Before LLVM 15, a header has only the name of the pass's class. Most flags follow from it.
_OLD_FLAGS = {"Canonicalizer": "canonicalize", "Inliner": "inline", "SCFToStandard": "convert-scf-to-std"}
_LINE = re.compile(r"(?m)^( *)(\"?)([\w.]*)(.*)\n?")
_ALIAS = re.compile(r"(?m)^([#!][\w$.]+) = (?:type )?(.*)")
_SYMBOL = re.compile(rf"@({NAME}|{STRING})")
_SYMBOL_NAME = re.compile(rf"sym_name = ({STRING})")
_MODULES = ("module", "builtin.module")
_FINAL_MODULE = re.compile(r'(?m)(?<!operation: \n)(?<!operation:\n)^(?:module\b|"(?:builtin\.)?module"\()')


class When(Enum):
    BEFORE = auto()
    AFTER = auto()
    FAILED = auto()
    # What the compiler printed as its result, without a header.
    AT_THE_END = auto()


class Piece(NamedTuple):
    """The text of one function, and where it stands."""

    text: str
    path: str
    line: int
    aliases: dict[str, str]

    def mentions(self) -> set[str]:
        return {name.strip('"') for name in _SYMBOL.findall(self.text)}


class Key(NamedTuple):
    # The name of the innermost module; empty for the outermost.
    scope: str
    name: str


class Dump(NamedTuple):
    when: When
    flag: str
    functions: dict[Key, Piece]
    # The symbol of the function or module that the dump is about; empty for an anonymous module.
    subject: str
    is_function: bool
    # It is about a `builtin.module`, as the outermost op is.
    may_be_whole: bool
    # Buffers are handled outside any function.
    has_loose_ops: bool


def read_dumps(path: str, lines: Iterable[str]) -> Iterator[Dump]:
    header, first, body = None, 0, list[str]()
    for number, line in enumerate(lines, 1):
        if line.startswith("// -----//") and (found := _HEADER.match(line)):
            if header:
                yield _Cutter(path, first, body).dump(header)
            header, first, body = found, number + 1, []
        elif header:
            body.append(line)
    if header:
        cutter = _Cutter(path, first, body)
        yield cutter.dump(header)
        if final := _FINAL_MODULE.search(cutter.text, cutter.position):
            cutter.aliases = dict(_ALIAS.findall(cutter.text, cutter.position))
            cutter.position = final.start()
            yield cutter.cut(When.AT_THE_END, "")


def _flag(header: re.Match[str]) -> str:
    title = header["title"].rpartition("::")[2].removesuffix("Pass")
    words = re.sub(r"(?<=[a-z\d])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", "-", title)
    return header["flag"] or _OLD_FLAGS.get(title) or words.lower()


class _Cutter:
    def __init__(self, path: str, first_line: int, lines: list[str]) -> None:
        self.path = path
        self.text = "".join(lines).replace("\r\n", "\n")
        self.position = 0
        # A later definition belongs to the final module.
        self.aliases = dict(reversed(_ALIAS.findall(self.text)))
        self._counted, self._line = 0, first_line

    def dump(self, header: re.Match[str]) -> Dump:
        when = When.FAILED if header["failed"] else When[header["when"].upper()]
        dump = self.cut(when, _flag(header))
        if header["symbol"] and is_function_name(header["op"]):
            return dump._replace(subject=header["symbol"].strip('"'), is_function=True)
        return dump

    def cut(self, when: When, flag: str) -> Dump:
        """Reads one outermost op, or several functions in a row, and stops before whatever follows."""
        functions: dict[Key, Piece] = {}
        scopes: list[str] = []
        root, subject, has_loose_ops = "", "", False
        while (line := _LINE.match(self.text, self.position)) and line[0]:
            indent, quote, op, rest = line.groups()
            is_function = is_function_name(op) and rest.startswith((" ", '"('))
            opens = rest.rstrip().endswith("{")
            if (
                root
                and not scopes
                and not (is_function and is_function_name(root))
                and (op or rest[:1] == "#")
            ):
                break
            self.position = line.end()
            if is_function or (opens and not rest.startswith("}")):
                end = self._end_of_op(indent) if opens else line.end()
                name = _symbol(self.text[line.start() : end] if quote else rest, bool(quote), is_function)
                root, subject = root or op, subject if root else name
                if not is_function:
                    scopes.append(name if scopes or op not in _MODULES else "")
                elif opens:
                    self.position = end
                    # In generic form, a declaration has an empty region.
                    if self.text.count("\n", line.end(), end) > 1:
                        functions[Key(scopes[-1] if scopes else "", name)] = self._piece(line.start(), end)
            elif rest.startswith("}") and not (op or opens):
                del scopes[-1:]
            elif scopes and rest.startswith("%") and "memref<" in rest:
                has_loose_ops = True
        is_function = is_function_name(root) and len(functions) < 2
        may_be_whole = root in _MODULES or (is_function_name(root) and not is_function)
        return Dump(when, flag, functions, subject, is_function, may_be_whole, has_loose_ops)

    def _end_of_op(self, indent: str) -> int:
        closing = self.text.find(f"\n{indent}}}", self.position - 1)
        return (closing >= 0 and self.text.find("\n", closing + 1) + 1) or len(self.text)

    def _piece(self, start: int, end: int) -> Piece:
        self._line += self.text.count("\n", self._counted, start)
        self._counted = start
        return Piece(self.text[start:end].removesuffix("\n") + "\n", self.path, self._line, self.aliases)


def _symbol(text: str, is_generic: bool, is_function: bool) -> str:
    if is_generic:
        # Attributes stand on the op's first line or, in older releases, on its last.
        first, last = text.partition("\n")[0], text.rstrip().rpartition("\n")[2]
        found = _SYMBOL_NAME.search(first) or _SYMBOL_NAME.search(last)
    else:
        found = _SYMBOL.search(text if is_function else text.partition("{")[0])
    return found[1].strip('"') if found else ""
