"""Cuts text into chunks, and chunks into statements.

A statement is an alias definition, a block label, an op up to the brace that opens its first region, or what
follows a region's closing brace. MLIR has no separator, and an op in custom form may span lines or share one,
so a statement ends where something that can only begin another one follows.
"""

import re
import sys
from collections.abc import Iterator
from functools import cache

# Patterns for deep brackets are slow to compile, so they are only made for a statement that needs them.
USUAL_DEPTH, MAX_DEPTH = 8, 120


def many(piece: str) -> str:
    """Any number of a pattern, never given back. `*+` needs no memory, but is faulty before 3.11.5."""
    return rf"(?:{piece})*+" if sys.version_info >= (3, 11, 5) else rf"(?>(?:{piece})*)"


STRING = r'"[^"\\\n]*+' + many(r'\\.[^"\\\n]*+') + '"'
NAME = r"[\w$.\-]++"
COMMENT = r"//[^\r\n]*+"
GAP = rf"[\s\0]*+(?>(?:{COMMENT}[\s\0]*+)*)"

# Ops that are written without their dialect, and that may have no result to give them away.
BARE_OPS = (
    *("return", "call", "call_indirect", "func", "module", "yield", "br", "cond_br", "switch", "assert"),
    *("store", "dealloc", "tensor_store", "dma_start", "dma_wait", "prefetch", "global_memref"),
    *("assume_alignment", "await", "await_all"),
)


def nested(opener: str, plain: str, closer: str, depth: int) -> str:
    """A pattern for balanced brackets around `plain` pieces. Python's patterns cannot recurse."""
    pattern = opener + many(plain) + closer
    for _ in range(depth - 1):
        pattern = opener + many(f"{plain}|{pattern}") + closer
    return pattern


_RESULTS = rf"%{NAME}(?>(?:\s*+(?:,\s*+%{NAME}|:\s*+\d++))*)\s*+={GAP}"
_DOTTED = r"[A-Za-z_]\w*+\.\w"
_RESOURCES = r"\{-#[^#]*+(?>(?:#(?!-\})[^#]*+)*)#-\}"

# A brace opens a region if a statement follows it. `{ a.b }` on one line is a unit attribute,
# unless a.b ends a block.
_REGION = (
    rf'(?<!<)\{{{GAP}(?:\^|{_RESULTS}[A-Za-z_"]|{STRING}\s*+\(|\}}(?!\s*+[:>])|\Z|%{NAME}[^\n}}]*+\n'
    rf"|[\w.]*?(?:return|yield|terminator|reduce){GAP}\}}|[A-Za-z_][\w$.]*+{GAP}[^=,:}}])"
    rf"|(?<!attributes )\{{[ \t]*+(?:[\r\n]|//){GAP}[\w.]++{GAP}(?:\}}|:)"
)
_STARTS_MID_LINE = (
    rf'{_RESULTS}(?:{_DOTTED}|"\w++\.)|{_DOTTED}|return\b|(?<=[>)\d] )"\w++\.[\w.]++"\('
    rf"|\^{NAME}(?:\([^()]*+\))?:"
)
_BARE_OP = rf"(?:{'|'.join(BARE_OPS)})(?![\w<(])"
_STARTS_LINE = rf"{_RESULTS}[^%\d]|{_DOTTED}|{STRING}\s*+\(|\^|[#!][\w$.]++\s*+=|\{{-#|{_BARE_OP}"
_LINE_BREAK = rf"(?=[ \t]*+(?:[\r\n]|//)){GAP}(?!\}}|\Z|{_STARTS_LINE})"
_SPACE = rf"[ \t]++(?![\r\n}}]|//|\Z|{_STARTS_MID_LINE})"


@cache
def statement_pattern(depth: int) -> re.Pattern[str]:
    """Group 1 is the next statement. If it is a label, which group 2 tells, it stops at its colon."""
    brackets = nested(r"[(\[{]", rf'[^][(){{}}"/]++|{STRING}|{COMMENT}|/', r"[])}]", depth)
    piece = (
        rf'[^][\s(){{}}"/,]++|{_SPACE}|,{GAP}|{STRING}|(?<=attributes )\{{\}}|{_LINE_BREAK}'
        rf"|(?!(?:\({GAP})?(?:{_REGION}))(?:{brackets}|\{{)|/(?!/)|[][()\"]"
    )
    return re.compile(
        rf"{GAP}(?>(?:{_RESOURCES}{GAP})*)((?=(\^)?)(?:\}}|{_RESULTS})?"
        rf"(?>(?:(?(2)(?!:))(?:{piece})(?(2)(?<!:)))*)(?(2)\s*+(?:\^{NAME})?:?|\{{?))"
    )


STATEMENT = statement_pattern(USUAL_DEPTH)


@cache
def _damaged_statement() -> re.Pattern[str]:
    piece = rf"(?!{_REGION})\{{[^{{}}\n]*+\}}?|[^\s{{}}/]++|/(?!/)|{_LINE_BREAK}|[ \t]++(?![\r\n]|//)"
    return re.compile(rf"(?s:.)(?>(?:{piece})*)\{{?")


def end_of_damage(text: str, start: int, end: int) -> int:
    """Where a statement that does not parse ends, judged without trusting its brackets."""
    found = _damaged_statement().match(text, start, end)
    return found.end() if found else end


def chunks(text: str) -> Iterator[tuple[int, int]]:
    """The stretches between `// -----` lines, each of which is a module of its own."""
    start = 0
    for separator in re.finditer(rf"// -----[ \t]*+(?:{COMMENT})?(?![^\r\n])", text):
        line_start = text.rfind("\n", start, separator.start()) + 1 or start
        if not text.count('"', line_start, separator.start()) % 2:
            yield start, separator.start()
            start = separator.end()
    yield start, len(text)
