"""What says which pass a dump belongs to: the line above it, or the name of its file."""

import re
from collections.abc import Iterable, Iterator
from enum import Enum, auto
from typing import NamedTuple

from memlint.errors import MemlintError
from memlint.syntax.tokens import is_function_name

# After `// `, LLVM 12 has `*** IR Dump After CSE ***`. Later releases have `-----// IR Dump After ` and then
# `CSE`, from 15 `CSE (cse)`, and after 22 `CSEPass: cse{options}`.
HEADER = re.compile(r"//(?<![^\r\n]//) (?:-----//|\*\*\*) IR Dump (?=Before |After )([^\r\n]*)\n?")
_PASS = re.compile(r"(\w+) (.*?)( Failed)?(?:: ([\w.-]+)| \(([\w.-]*)\)| \*\*\*| \('| //-|\s*$)")
_SCOPE = re.compile(r"\('([\w.]+)' operation(?:: @(.*))?\)")
# On a terminal, a diagnostic resets its colour at the start of the next line, which may be a header.
_COLOUR = re.compile(r"\x1b\[[\d;]*+m")
_LONGEST_TITLE = 500
MAX_DUMP_SIZE = 1 << 30

# `NAME.3.PHASE`, then `3_PASS` with any counters and any word before them, then `NAME_3`.
_NUMBERED = re.compile(
    r".*\.(?P<dotted>\d+)\.(?P<phase>[^.]+)|(?:\D*[_.-])?(?P<counters>\d+(?:_\d+)*)(?:[_.-](?P<title>.+))?"
)
_WHEN = re.compile(r"(?i:(before|after))(?:[_-]|(?=[A-Z]))")
# Most flags follow from the name of the pass's class.
_IRREGULAR_FLAGS = {
    "Canonicalizer": "canonicalize",
    "Inliner": "inline",
    "SCFToStandard": "convert-scf-to-std",
}
_WORD_START = re.compile(r"(?<=[a-z\d])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])")


class When(Enum):
    BEFORE = auto()
    AFTER = auto()
    FAILED = auto()
    # What the compiler printed as its result, without a header.
    AT_THE_END = auto()


class Header(NamedTuple):
    when: When
    flag: str
    # Set if the pass ran on this function, and yet the whole module is shown.
    function: str = ""
    # The outermost op is shown, whichever the pass ran on.
    shows_all: bool = False


class NumberedFile(NamedTuple):
    counters: tuple[int, ...]
    header: Header


def split_at_headers(path: str, blocks: Iterable[str], keep_unheaded: bool) -> Iterator[tuple[str, int, str]]:
    """Each header with the number of the next line, and the text from there to the next header."""
    header, first, body = "", 1, list[str]()
    line, size = 1, 0
    for block in blocks:
        plain = block.replace("\r\n", "\n").replace("\r", "\n") if "\r" in block else block
        for index, part in enumerate(HEADER.split(_COLOUR.sub("", plain))):
            if index % 2:
                if header:
                    yield header, first, "".join(body)
                line += 1
                header, first, body, size = part, line, [], 0
            else:
                line += part.count("\n")
                if header or keep_unheaded:
                    body.append(part)
                    size += len(part)
        if size > MAX_DUMP_SIZE:
            raise MemlintError(
                f"{path}:{first}: this dump is larger than the limit of {MAX_DUMP_SIZE >> 20} MiB"
            )
    if body:
        yield header, first, "".join(body)


def read_header(text: str) -> Header | None:
    if not (found := _PASS.match(text[:_LONGEST_TITLE])):
        return None
    when, title, failed, new_flag, old_flag = found.groups()
    flag = (new_flag if new_flag != "unknown" else "") or old_flag or _flag_of_class(title)
    scope = _SCOPE.search(text[-_LONGEST_TITLE:])
    function = scope[2].strip('"') if scope and scope[2] and is_function_name(scope[1]) else ""
    return Header(When.FAILED if failed else When[when.upper()], flag, function, bool(scope))


def read_file_name(stem: str) -> NumberedFile | None:
    if not (found := _NUMBERED.fullmatch(stem)):
        return None
    if found["dotted"]:
        return NumberedFile((int(found["dotted"]),), Header(When.AFTER, found["phase"]))
    title, when = found["title"] or stem, When.AFTER
    if prefix := _WHEN.match(title):
        title, when = title[prefix.end() :], When[prefix[1].upper()]
    # The class of a function pass is followed by the function's name.
    flag = _flag_of_class(title.partition("_")[0]) if title.lower() != title else title
    return NumberedFile(tuple(map(int, found["counters"].split("_"))), Header(when, flag))


def _flag_of_class(name: str) -> str:
    name = name.rpartition("::")[2].removesuffix("Pass")
    return _IRREGULAR_FLAGS.get(name) or _WORD_START.sub("-", name).lower()
