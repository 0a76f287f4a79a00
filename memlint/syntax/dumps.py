"""Cuts the log of `-mlir-print-ir-*` into dumps, and a dump into the texts of its symbols.

Nothing is parsed here, so that a function that a pass left alone costs next to nothing. The printer's
indentation says where a function ends, and where a dump ends and diagnostics begin.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from memlint.errors import MemlintError
from memlint.syntax.headers import Header, When, read_header, split_at_headers
from memlint.syntax.scanner import NAME, STRING, nested
from memlint.syntax.tokens import is_function_name, symbol_name

_LINE = re.compile(r"( *)(\"?)([\w.]*)(.*)\n?")
_FUNCTION_LINE = re.compile(r'\n *+"?(?:\w++\.)*func[ "]')
_DEFINITION = re.compile(r"\n([#!][\w$.-]+) = (?:type )?(.*)")
_ALIAS = re.compile(r"[#!][\w$.-]+")
_LOCATION = re.compile(" loc" + nested(r"\(", rf'[^()"]++|{STRING}', r"\)", depth=4))
_SYMBOL = re.compile(rf"@(?:{NAME}|{STRING})")
_SYMBOL_NAME = re.compile(rf"sym_name = ({STRING})")
_VALUE = re.compile(rf"%{NAME}")
# Results, and the arguments of regions and blocks.
_DEFINED = re.compile(rf"^ *+%[^=(]*+=|%{NAME}(?::| = )")
_LOCAL = re.compile(rf"[%^]{NAME}|  // .*")
MODULE = "module"
_FINAL_MODULE = re.compile(r'\n(?<!operation: \n)(?<!operation:\n)(?=module\b|"(?:builtin\.)?module"\()')
# Past this, an op's line holds its data and no longer its name.
_HEAD = 2_000
MAX_MODULE_DEPTH = 100


class AddressPart(NamedTuple):
    # Empty for a function, which stays the same while it is lowered.
    op: str
    name: str
    # Among its namesakes in one module.
    number: int = 0


# A symbol, after the modules that it stands in.
Address = tuple[AddressPart, ...]


class Line(NamedTuple):
    text: str
    # Equal for lines that differ only in names, and whose operands are defined alike.
    code: int
    # The positions of the lines that define its operands.
    definers: list[int]


@dataclass(frozen=True)
class DumpedSymbol:
    """The text of a function, a declaration or a global, or the first line of a module, and its place."""

    text: str
    path: str
    line: int
    aliases: dict[str, str]
    has_body: bool = False
    # Of a function. Unlike a global, it can carry nothing from one of its users to another.
    is_declaration: bool = False
    # The last line of a module, or of any other op that holds functions.
    closing: str | None = None

    @property
    def is_container(self) -> bool:
        return self.closing is not None

    @cached_property
    def mentions(self) -> set[str]:
        return set(map(symbol_name, _SYMBOL.findall(self.text)))

    def is_same_code(self, other: "DumpedSymbol") -> bool:
        is_same_text = self is other or (self.text == other.text and self.aliases == other.aliases)
        return is_same_text or self._code == other._code

    def lines(self) -> list[Line]:
        lines: list[Line] = []
        nameless: list[int] = []
        defined_at: dict[str, int] = {}
        for text, code in zip(self.text.split("\n")[:-1], self._plain_text().split("\n"), strict=False):
            defined = {name for group in _DEFINED.findall(code) for name in _VALUE.findall(group)}
            definers = [
                defined_at[it] for it in _VALUE.findall(code) if it in defined_at and it not in defined
            ]
            defined_at.update(dict.fromkeys(defined, len(lines)))
            nameless.append(hash(_LOCAL.sub("", code).strip()))
            lines.append(Line(text, hash((nameless[-1], *(nameless[at] for at in definers))), definers))
        return lines

    @cached_property
    def _code(self) -> int:
        return hash(self._plain_text())

    @cached_property
    def plain_lines(self) -> frozenset[int]:
        """Without names or order. A line that is repeated counts each time."""
        lines = Counter(map(str.strip, _LOCAL.sub("", self._plain_text()).split("\n")))
        return frozenset(hash((line, number)) for line, count in lines.items() for number in range(count))

    def _plain_text(self) -> str:
        # A function that is dumped alone is indented less, and has its aliases written out.
        indent = self.text[: len(self.text) - len(self.text.lstrip(" "))]
        text = _LOCATION.sub("", self.text.replace("\n" + indent, "\n").lstrip(" "))
        return _ALIAS.sub(lambda name: self.aliases.get(name[0], name[0]), text)


Symbols = dict[Address, DumpedSymbol]


class Dump(NamedTuple):
    when: When
    flag: str
    # The op that is dumped, and then all that is in it.
    symbols: Symbols
    # Set if the pass ran on this function, and yet the whole module is shown.
    function: str
    is_outermost: bool
    # Buffers are handled outside any function.
    has_loose_ops: bool
    # Where it begins, as "path:line", if it breaks off before its end.
    cut: str = ""

    @property
    def root(self) -> AddressPart:
        return next(iter(self.symbols))[0]

    @property
    def is_container(self) -> bool:
        return self.symbols[self.root,].is_container

    @property
    def is_printed(self) -> bool:
        """Dumps are cut up by their layout. A function on one line would pass for a declaration."""
        if any(it.is_declaration and re.search(r"%[\w$.-]+ = ", it.text) for it in self.symbols.values()):
            return False
        return bool(self.symbols)


def read_dumps(path: str, blocks: Iterable[str], implied: Header | None = None) -> Iterator[Dump]:
    """The blocks hold whole lines. A text without any header is one dump, if a header is implied."""
    cutter = dump = None
    # A thread that has printed a header may do the work of others, and print theirs, before its own dump.
    waiting: list[Header] = []
    for header_line, line, text in split_at_headers(path, blocks, keep_unheaded=bool(implied)):
        if header := read_header(header_line) if header_line else implied:
            cutter = _Cutter(path, line, text, is_file=not header_line)
            dump = cutter.dump(header)
            if dump.is_printed or (text.strip() and not header_line):
                yield dump
            else:
                waiting.append(header)
            while dump.symbols and waiting and (late := cutter.dump(waiting[-1])).symbols:
                waiting.pop()
                yield late
    if dump and not dump.is_printed:
        yield dump._replace(cut=f"{path}:{line}")
    if cutter and (final := _FINAL_MODULE.search(cutter.text, cutter.position - 1)):
        cutter.aliases = dict(_DEFINITION.findall(cutter.text, cutter.position - 1))
        cutter.position = final.end()
        yield cutter.dump(Header(When.AT_THE_END, "", shows_all=True))


def alias_definitions(symbols: Iterable[DumpedSymbol]) -> str:
    """The lines that these symbols need before them, to be parsed."""
    tables = {id(symbol.aliases): symbol.aliases for symbol in symbols}.values()
    merged = {name: meaning for table in tables for name, meaning in table.items()}
    return "".join(f"{name} = {meaning}\n" for name, meaning in merged.items())


def vacancy(symbols: Symbols, scope: Address, part: AddressPart) -> Address:
    while (*scope, part) in symbols:
        part = part._replace(number=part.number + 1)
    return (*scope, part)


class _Cutter:
    def __init__(self, path: str, first_line: int, text: str, is_file: bool) -> None:
        self.path = path
        # In a log, an empty line ends a dump.
        self.is_file = is_file
        self.text = "\n" + text
        self.position = 1
        self.aliases: dict[str, str] = {}
        for name, meaning in _DEFINITION.findall(self.text):
            # A later definition belongs to the final module.
            self.aliases.setdefault(name, meaning)
        self._counted, self._line = 1, first_line
        self._is_cut = False

    def dump(self, header: Header) -> Dump:
        """Reads one outermost op, or several functions in a row, and stops before whatever follows."""
        symbols: Symbols = {}
        place = f"{self.path}:{self._line_at(self.position)}"
        scope: Address = ()
        has_loose_ops = False
        while (line := _LINE.match(self.text, self.position)) and line[0]:
            if len(scope) > MAX_MODULE_DEPTH:
                raise MemlintError(f"{place}: modules nest more than {MAX_MODULE_DEPTH} deep")
            indent, quote, op, rest = line.groups()
            op = MODULE if op == "builtin.module" else op
            opens = rest.rstrip().endswith("{")
            is_function = is_function_name(op) and rest.startswith((" ", '"('))
            is_sibling = is_function or ("." in op and rest.startswith(" ") and not opens)
            if symbols and not scope:
                is_finished = next(iter(symbols.values())).is_container or not (
                    self.is_file or line[0].strip()
                )
                if is_finished or (not is_sibling and (op or rest[:1] == "#")):
                    break
            self.position = line.end()
            if op and (opens or scope or is_sibling):
                end = self._end_of_op(indent) if opens else line.end()
                name = self._name(line.start(), end, bool(quote))
                address = vacancy(symbols, scope, AddressPart("" if is_function else op, name))
                if opens and not is_function and self._holds_symbols(op, end):
                    symbols[scope := address] = self._container(line, end)
                elif name or opens:
                    self.position = end
                    symbols[address] = self._symbol(line, end, is_function, bool(name))
                    has_loose_ops |= not name and "memref<" in symbols[address].text
            elif rest.startswith("%") and scope:
                self.position = self._end_of_op(indent) if opens else line.end()
                has_loose_ops |= self.text.find("memref<", line.start(), self.position) >= 0
            elif rest.startswith("}") and not opens:
                scope = scope[:-1]
        if is_implicit := sum(len(address) == 1 for address in symbols) > 1:
            root = (AddressPart(MODULE, ""),)
            module = DumpedSymbol("", self.path, self._line, self.aliases, closing="")
            symbols = {root: module} | {root + address: symbol for address, symbol in symbols.items()}
        # What looks like a declaration may be half of a function's first line.
        self._is_cut |= self.position == len(self.text) and self.text[-1] not in "\n})"
        is_outermost, cut = header.shows_all or is_implicit, place if self._is_cut else ""
        return Dump(header.when, header.flag, symbols, header.function, is_outermost, has_loose_ops, cut)

    def _holds_symbols(self, op: str, end: int) -> bool:
        return op == MODULE or bool(_FUNCTION_LINE.search(self.text, self.position - 1, end))

    def _container(self, line: re.Match[str], end: int) -> DumpedSymbol:
        closing = self.text[self.text.rfind("\n", 0, end - 1) + 1 : end].removesuffix("\n") + "\n"
        return DumpedSymbol(line[0], self.path, self._line_at(line.start()), self.aliases, closing=closing)

    def _end_of_op(self, indent: str) -> int:
        """Where the line ends that closes its last region."""
        end = self.position
        while (closing := self.text.find(f"\n{indent}}}", end - 1)) >= 0:
            end = self.text.find("\n", closing + 1) + 1
            if not end or not self.text[closing:end].rstrip().endswith("{"):
                self._is_cut |= self.text.endswith("{") and not end
                return end or len(self.text)
        self._is_cut = True
        return len(self.text)

    def _name(self, start: int, end: int, is_generic: bool) -> str:
        first = self.text[start : start + _HEAD].partition("\n")[0]
        if not is_generic:
            found = _SYMBOL.search(first.partition("{")[0])
            return symbol_name(found[0]) if found else ""
        # Attributes stand on the op's first line or, in older releases, on its last.
        found = _SYMBOL_NAME.search(self.text, start, self.position) or _SYMBOL_NAME.search(
            self.text, self.text.rfind("\n", start - 1, end - 1), end
        )
        return symbol_name(found[1]) if found else ""

    def _symbol(self, line: re.Match[str], end: int, is_function: bool, is_named: bool) -> DumpedSymbol:
        text = self.text[line.start() : end].removesuffix("\n") + "\n"
        # In generic form, a declaration has an empty region.
        has_body = is_named and text.count("\n") > 2
        return DumpedSymbol(
            text, self.path, self._line_at(line.start()), self.aliases, has_body, is_function and not has_body
        )

    def _line_at(self, offset: int) -> int:
        self._line += self.text.count("\n", self._counted, offset)
        self._counted = offset
        return self._line
