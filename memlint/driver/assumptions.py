"""Puts the analysis's doubts into words, each with the entry of an op table that would settle it."""

from typing import NamedTuple

from memlint.core.graph import Doubt
from memlint.dialects.effects import Control
from memlint.findings import Assumes, Assumption, Place
from memlint.graphs.functions import Program


class _Words(NamedTuple):
    # What is assumed of `{subject}`.
    clause: str
    # Why a buffer is not followed.
    gap: str
    # The keys that state the assumption about operand or result `{position}`, and how to deny it.
    keys: str = ""


_ONLY_READS = 'reads = "all"  # if it takes the buffer over, add frees = {position} or keeps = {position}'
_WORDS = {
    Assumes.RESULT: _Words(
        "{subject} returns a new buffer",
        "returned by an unseen function",
        'reads = "all"\nallocates = {position}  # if the caller need not free it, add storage = "borrowed"',
    ),
    Assumes.BORROWS: _Words(
        "{subject} neither frees nor keeps the buffer", "given to a function without a body", _ONLY_READS
    ),
    Assumes.INDIRECT_CALL: _Words(
        "the callee of {subject} neither frees nor keeps the buffer", "in a call through a value"
    ),
    Assumes.RAW_POINTER: _Words(
        "{subject} neither frees nor keeps the pointer", "given away as a raw pointer", _ONLY_READS
    ),
    Assumes.UNKNOWN_OP: _Words(
        "{subject} neither frees nor keeps the buffer", "given to an unknown op", _ONLY_READS
    ),
    Assumes.UNKNOWN_WRITE: _Words(
        "{subject} does not write the buffer",
        "open to unknown writes",
        'reads = "all"  # if it writes the buffer, add writes = {position}',
    ),
    Assumes.UNKNOWN_REGION: _Words(
        "{subject} runs its region as the trace shows",
        "in the region of an unknown op",
        'reads = "all"\nregions = "once"  # or "maybe", "either" or "loop"',
    ),
    Assumes.MEMORY: _Words(
        "the memory behind {subject} does not change the buffer's fate", "in memory that is not followed"
    ),
    Assumes.DANGLING: _Words("the address that {subject} leaves in memory is used later", "left in memory"),
    Assumes.UNANALYSED: _Words(
        "{subject}, which was not analysed, only uses the buffer", "in reach of code that was not analysed"
    ),
    Assumes.JUMP: _Words(
        "{subject} does not skip the buffer's free", "where a jump or an exception may leave"
    ),
    Assumes.NOT_EMPTIED: _Words("{subject} is not given size 0", "reallocated to a size that may be 0"),
    Assumes.COARSE: _Words(
        "{subject}, which was checked coarsely, can go this way", "in a function that was checked coarsely"
    ),
    Assumes.CONDITIONS: _Words("its conditions can hold together", "under conditions that were not settled"),
}
_RETURNED = _Words("the caller neither frees nor keeps the pointer", "given away as a raw pointer")
_PASSED_ON = _Words("{subject} does not pass the buffer on", "given to an op that may pass it on")


def assumption(program: Program, doubt: Doubt, place: Place) -> Assumption:
    words = _words(program, doubt)
    setting = words.keys and table_entry(doubt.subject, words.keys.format(position=doubt.position))
    return Assumption(doubt.kind, doubt.subject, place, words.clause.format(subject=doubt.subject), setting)


def gap_text(program: Program, doubt: Doubt) -> str:
    return _words(program, doubt).gap


def _words(program: Program, doubt: Doubt) -> _Words:
    if doubt.subject != doubt.op.name or program.effects(doubt.op).unknown:
        return _WORDS[doubt.kind]
    if doubt.kind is Assumes.RAW_POINTER and program.effects(doubt.op).control is Control.YIELD:
        return _RETURNED
    # A table describes the op already, and another entry would change it everywhere.
    return _PASSED_ON if doubt.kind is Assumes.UNKNOWN_OP else _WORDS[doubt.kind]._replace(keys="")


def table_entry(subject: str, keys: str) -> str:
    """For an op, or a function written as "@name"."""
    import json

    kind = "function" if subject.startswith("@") else "op"
    return f"[[{kind}]]\nname = {json.dumps(subject.removeprefix('@'), ensure_ascii=False)}\n{keys}"
