"""A valid file has the same ops and the same findings however it is spelled."""

import random
from pathlib import Path

import pytest
from checking import check

from memlint.ir import walk
from memlint.syntax.parser import parse
from memlint.syntax.scanner import chunks
from memlint.syntax.tokens import tokenize

TESTS = Path(__file__).parent.parent
FILES = [
    *sorted(TESTS.glob("cases/ownership/*.mlir")),
    *(TESTS / f"cases/syntax/{name}.mlir" for name in ("generic_form", "old_spellings")),
    *sorted(TESTS.glob("syntax/*.mlir")),
]
GAPS = [" ", "  ", "\t", "\n", "\r\n", "\n\n    ", ' // a "note on %a and ^b {\n']
DICTIONARIES = [
    "{}",
    "{acme.yield}",
    "{\n acme.note\n}",
    "{at = #acme.url<a://b>, by = !acme.part<50%, x^2>}",
]
TAKE_A_DICTIONARY = ("memref.alloc", "memref.dealloc", "memref.load", "memref.store", "call", "func.call")


class Respelling:
    def __init__(self, seed):
        self.chance = random.Random(seed)
        self.aliases = {}
        # Printers' own layout, everything on one line, or anything.
        self.gaps = self.chance.choice([[" "] * 20 + GAPS, [" "], GAPS])

    def sometimes(self):
        return self.chance.random() < 0.3

    def token(self, token):
        if token.startswith("memref<") and "#" not in token and "!" not in token and self.sometimes():
            return self.aliases.setdefault(token, f"!a-type{len(self.aliases)}")
        if token.startswith("memref<") and self.sometimes():
            return token.replace("<", self.chance.choice(GAPS) + "< ", 1)
        if token[0] in '@"' and token[1].isalpha() and "::" not in token and self.sometimes():
            return f'{token[0].strip(chr(34))}"\\{ord(token[1]):02X}{token[2:].removesuffix(chr(34))}"'
        return token

    def with_attributes(self, tokens):
        is_in_op = False
        for previous, token in zip(["", *tokens], tokens, strict=False):
            is_in_op = token in TAKE_A_DICTIONARY or (is_in_op and previous != ":")
            if is_in_op and token == ":" and previous[-1] != "}" and self.sometimes():
                yield self.chance.choice(DICTIONARIES)
            yield token

    def chunk(self, text):
        tokens = [self.token(token) for token in self.with_attributes(tokenize(text))]
        definitions = [part for meaning, name in self.aliases.items() for part in (name, "=", meaning)]
        return "".join(token + self.chance.choice(self.gaps) for token in definitions + tokens)


def outline(text):
    [module] = parse(text)
    return [
        (op.name, [value.name for value in (*op.results, *op.operands)], len(op.regions), len(op.successors))
        for op in walk([module.body])
    ]


def verdicts(text):
    return sorted((finding.rule, finding.level, finding.function) for finding in check(text))


@pytest.mark.parametrize("path", FILES, ids=lambda path: path.stem)
def test_respelling(path):
    text = path.read_text()
    for start, end in chunks(text):
        original = text[start:end]
        expected = outline(original)
        for seed in range(6):
            respelled = Respelling(seed).chunk(original)
            assert outline(respelled) == expected, f"seed {seed}"
        assert verdicts(respelled) == verdicts(original)


@pytest.mark.parametrize("attributes", ["", *(f"attributes{it}" for it in DICTIONARIES)])
@pytest.mark.parametrize("body", ["acme.trap", "\n acme.trap\n", "return", "%a = acme.make return"])
def test_the_body_of_a_function_is_never_taken_for_attributes(attributes, body):
    [module] = parse(f"func.func @f() {attributes} {{{body}}}")
    [function] = module.functions
    [region] = function.regions
    assert region.blocks[0].operations[-1].name == body.split()[-1]


def test_a_line_that_was_seen_before_may_go_on_in_the_next():
    known = "acme.use %a\nacme.end %a\n"
    assert outline("%a = acme.make\n" + known * 2 + "acme.use %a\n  , %a\n" + known)[5][1] == ["%a", "%a"]


def test_a_line_that_was_seen_before_may_have_other_names():
    lines = "%a-1 = acme.make\n%0 = acme.make\nacme.use [%0-1]\nacme.use [%a-1]\nacme.use [%0-1]\nacme.end\n"
    assert [names for _, names, _, _ in outline(lines)[2:5]] == [["%0"], ["%a-1"], ["%0"]]
