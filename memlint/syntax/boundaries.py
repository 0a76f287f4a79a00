"""Finds where a statement ends.

A statement is an alias definition, a block label, an op up to the brace that opens its first region, or what
follows a region's closing brace. MLIR has no separator, and an op in custom form may span lines or share one,
so a statement ends where something that can only begin another one follows.
"""

import re

from memlint.syntax.scanner import GAP, NAME, STRING, TOKEN, end_of_brackets, end_of_token, many
from memlint.syntax.tokens import is_function_name, takes_no_region, without_comments
from memlint.syntax.types import looks_like_type

# Ops that are written without their dialect, and that may have no result to give them away.
BARE_OPS = {
    *("return", "call", "call_indirect", "func", "module", "yield", "br", "cond_br", "switch", "assert"),
    *("store", "dealloc", "tensor_store", "dma_start", "dma_wait", "prefetch", "global_memref"),
    *("assume_alignment", "await", "await_all", "unrealized_conversion_cast"),
    *("call_opaque", "assign", "verbatim"),
}
# These are keywords too, anywhere but at the start of a line and before a value.
_BARE_CONTROL = ("if", "for")

_RESULTS = rf"%{NAME}{many(rf'{GAP}(?:,{GAP}%{NAME}|:{GAP}[0-9]++)')}{GAP}={GAP}"
_DOTTED = r"[A-Za-z_]\w*+\.\w"
_BARE_OP = rf"(?:{'|'.join(sorted(BARE_OPS))})(?![\w<(])"
_ALIAS = rf"[#!]{NAME}{GAP}=(?!=)"
_GENERIC = rf'"[^"\s%]*+"{GAP}\('
_NO_BOUND = r"(?!max\b|affine_map)"
_RESOURCES = r"\{-#[^#]*+" + many(r"#(?!-\})[^#]*+") + r"#-\}"
# What can only begin a statement if it begins a line.
STARTS_LINE = (
    rf"{_RESULTS}{_NO_BOUND}[^%\d#-]|{_DOTTED}|{_GENERIC}|{_ALIAS}|{_BARE_OP}|(?:{'|'.join(_BARE_CONTROL)}) %"
)

_gap = re.compile(GAP + many(_RESOURCES + GAP)).match
_starts_line = re.compile(STARTS_LINE).match
# Those in group 1 may also be part of an op that is not complete.
_starts_mid_line = re.compile(
    rf'{_RESULTS}(?:{_DOTTED}|"|{_BARE_OP})|{_DOTTED}|return\b'
    rf"|({_GENERIC}|{_BARE_OP}{GAP}(?:[@%^]|private\b)|module{GAP}(?:\{{|attributes\b)"
    rf"|{_RESULTS}{_NO_BOUND}[a-z]|{_ALIAS})"
).match
# What follows the brace is no attribute: a label, an op, the end of the text, or an op with a mistake in it.
_opens_region = re.compile(
    rf"\{{{GAP}(?!(?:ro|wo|rw) %)"
    rf'(?:\^|{_RESULTS}[A-Za-z_"]|{STRING}{GAP}\(|[A-Za-z_][\w$.]*+{GAP}[^=,:}}]|{_DOTTED}[\w.]*+{GAP}:'
    rf"|\Z|%{NAME}(?!{GAP}[,:}}])[^\n}}]*+\n)|\{{[ \t]*+(?=[\r\n]|//){GAP}\w++{GAP}:"
).match
# `{}` and `{ a.b }` are both regions and dictionaries.
_ambiguous = re.compile(rf"\{{({GAP})([A-Za-z_][\w$.]*+)?{GAP}\}}{GAP}(else\b|[:>\d]|(?!{_RESULTS})%)?").match
_TERMINATORS = ("return", "yield", "terminator", "reduce")
_NEED_REGIONS = ("for", "forall", "parallel", "if")
_PUNCTUATION = frozenset('()[]{},:="')
_next_token = TOKEN.match


def skip_gap(text: str, position: int, limit: int) -> int:
    """Past spaces, comments and sections of resources."""
    return _gap(text, position, limit).end()  # type: ignore[union-attr]


def is_complete(text: str, end: int, limit: int, opens: bool) -> bool:
    """What could be a statement, and ends its line, surely goes no further."""
    if opens:
        return bool(_opens_region(text, end - 1, limit))
    following = skip_gap(text, end, limit)
    return text.startswith("}", following) or bool(_starts_line(text, following, limit))


def scan(text: str, start: int, limit: int) -> tuple[list[str], int]:
    """The tokens of the statement that begins here, and its end."""
    tokens: list[str] = []
    # Of the brackets that are tokens.
    depth = braces = 0
    end = start
    previous = ","
    has_types = False
    while found := _next_token(text, end, limit):
        gap, token, brackets = found.groups()
        stop = found.end()
        if brackets is not None:
            at = end + len(gap)
            if not token and text[at] == "{":
                if text.startswith("{-#", at):
                    break
                if _is_region(text, at, limit, tokens, depth):
                    return [*tokens, "{"], at + 1
            stop = end_of_token(text, found, limit)
            token = without_comments(text[at:stop])
        if token in _PUNCTUATION:
            if token in "([{":
                depth += 1
                braces += token == "{"
            elif token == "}" and tokens and not braces:
                break
            elif token in ")]}" and depth:
                depth -= 1
                braces -= token == "}"
            elif token == '"' or (token == ":" and not depth and tokens and tokens[0][0] == "^"):
                # A string that is not closed, or a label's colon.
                return [*tokens, token], stop
            elif token == ":" and tokens and not has_types:
                has_types = bool(_name_in(tokens))
        elif (
            not depth
            # A printer may leave a comma after the last type.
            and (
                previous not in ",="
                or (previous == "," and has_types and "\n" in gap and token[0] not in "!#^")
            )
            and (token[0] in '%^"#!' or "." in token or token in BARE_OPS or token in _BARE_CONTROL)
            and _starts_statement(text, gap, end + len(gap), limit, tokens, has_types)
        ):
            break
        tokens.append(previous := token)
        end = stop
    return tokens, end


def end_of_damage(text: str, start: int, limit: int) -> int:
    """Where a statement that does not parse ends, judged without trusting its brackets."""
    piece = re.compile(rf"({GAP})(\{{[^{{}}\n]*+\}}?|[^\s{{}}/]++|\S)")
    end = start + 1
    while found := piece.match(text, end, limit):
        gap, at = found[1], found.start(2)
        if text[at] == "}" or (gap.strip(" \t") and (text[at] == "^" or _starts_line(text, at, limit))):
            break
        if _opens_region(text, at, limit) or (text[at] == "{" and not found[2][1:].strip()):
            return at + 1
        end = found.end()
    return end


def _name_in(tokens: list[str]) -> str:
    """Of the op, if the tokens go that far."""
    at = 0 if tokens[0][0] != "%" else tokens.index("=") + 1 if "=" in tokens else len(tokens)
    return tokens[at] if at < len(tokens) else ""


def _starts_statement(text: str, gap: str, at: int, limit: int, tokens: list[str], has_types: bool) -> bool:
    starts_line = "\n" in gap or "\r" in gap
    if text[at] == "^":
        return _is_label(text, at, limit, starts_line, has_types)
    if starts_line:
        return bool(_starts_line(text, at, limit)) and not (tokens[-1] in (":", "->") and text[at] in "#!")
    if not (found := _starts_mid_line(text, at, limit)) or not found[1]:
        return bool(found)
    if tokens[-1] == "}" or tokens[0][0] in "#!":
        return True
    has_types = has_types or is_function_name(tokens[0])
    if text[at] != '"':
        return has_types and text[at] not in "#!"
    # Not after a keyword, as in `emitc.call_opaque "a.b"(` and `with "name"(`.
    previous = tokens[-1]
    is_keyword = previous.replace(".", "").isidentifier() and previous not in ("true", "false")
    return (has_types or "." in found[1]) and (not is_keyword or looks_like_type([previous]))


def _is_label(text: str, at: int, limit: int, starts_line: bool, has_types: bool) -> bool:
    """A label has a colon after it. So may a successor, but then a type follows."""
    name = TOKEN.match(text, at, limit)
    end = name.end() if name else at
    after = skip_gap(text, end, limit)
    if text.startswith("(", after):
        end = end_of_brackets(text, after, limit, has_values=True) or after
        after = skip_gap(text, end, limit)
    if not text.startswith(":", after):
        return starts_line and has_types
    return starts_line or after == end or is_complete(text, after + 1, limit, opens=False)


def _is_region(text: str, at: int, limit: int, tokens: list[str], depth: int) -> bool:
    previous = tokens[-1] if tokens else "}"
    if previous == "attributes":
        return False
    if depth > (previous == "("):
        return bool(
            _opens_region(text, at, limit) and _starts_line(text, skip_gap(text, at + 1, limit), limit)
        )
    if not (tokens and (braces := _ambiguous(text, at, limit))):
        return bool(_opens_region(text, at, limit))
    gap, word, following = braces.groups()
    name = _name_in(tokens)
    if previous in ("(", ",") or is_function_name(name) or following == "else":
        return True
    if following or takes_no_region(name) or name.endswith(("return", "yield")):
        return False
    if word and previous != "}" and name.rpartition(".")[2] in _NEED_REGIONS:
        return True
    if word and word.rpartition(".")[2] in _TERMINATORS:
        return True
    may_be_op = word and ("." in word or word in BARE_OPS) and ("\n" in gap or "\r" in gap)
    return previous != "}" and bool(not word or may_be_op)
