"""
Two threads can touch one element at once, and one of them writes it.

That covers parallel loops, GPU kernels, OpenMP, asynchronous work that nothing waits for, and barriers that
only some threads reach. Passes that parallelize, fuse, inline or hoist are the usual causes.
[Races](races.md) says when it is only a warning.

```diff
 func.func @total(%values: memref<8xf32>, %sum: memref<f32>) {
   affine.parallel (%i) = (0) to (8) {
     %value = affine.load %values[%i] : memref<8xf32>
-    %old = affine.load %sum[] : memref<f32>
-    %new = arith.addf %old, %value : f32
-    affine.store %new, %sum[] : memref<f32>
+    %old = memref.atomic_rmw addf %value, %sum[] : (f32, memref<f32>) -> f32
   }
   return
 }
```
"""

from collections.abc import Iterator
from dataclasses import replace

from memlint.checks.races.faults import Party, Race, RaceKind, Starts
from memlint.findings import Finding, Label, Level, Subject, listed
from memlint.rule import Rule
from memlint.unit import Unit

_ADVICE = {
    RaceKind.DIVERGENT_BARRIER: "Move the barrier to where every thread passes it equally often.",
    RaceKind.SAME_VALUE: "Both store the same value. Let one of them do it, or make the store atomic.",
    RaceKind.SAME_BYTE: "Narrow elements may be packed. Give each of the two whole bytes.",
}


def check(unit: Unit) -> Iterator[Finding]:
    for race in unit.accesses.races:
        is_barrier = race.kind is RaceKind.DIVERGENT_BARRIER
        message = _of_barrier(unit, race) if is_barrier else _of_accesses(unit, race)
        finding = unit.finding_at(
            RULE,
            race.op,
            message,
            _trace(unit, race),
            _ADVICE.get(race.kind) or _cure(unit, race),
            [f"{name} is {str(value).lower()}" for name, value in race.inputs]
            + ["the data lets both get there"] * (race.kind is RaceKind.BY_DATA),
        )
        finding = replace(
            finding,
            level=RULE.level if race.is_certain else Level.WARNING,
            subject=Subject("DATA_RACE", race.buffer, race.allocation.start if race.allocation else -1),
        )
        yield unit.excused(finding, "has races", by_deallocation=False)


def _number(party: Party) -> str:
    return str(party.number[0] if len(party.number) == 1 else party.number)


def _region(unit: Unit, race: Race) -> str:
    kind = unit.op_name(race.region) if not race.unit else race.starts
    return f"the {kind} at line {unit.source.line_of(race.region.start)}"


def _verb(party: Party) -> str:
    return "write" if party.writes else "read"


def _element(race: Race) -> str:
    if race.is_variable and race.element:
        return f"{race.buffer}({', '.join(map(str, race.element))})"
    if race.is_variable and race.buffer[0] != "%":
        race = race._replace(buffer=f"'{race.buffer}'")
    if race.element is None or race.kind is RaceKind.SAME_BYTE:
        return f"one {'element' if race.element is None else 'byte'} of {race.buffer}"
    if race.is_in_bytes:
        return f"byte {race.element[0]} of {race.buffer}"
    return f"element {list(race.element)} of {race.buffer}" if race.element else race.buffer


def _of_barrier(unit: Unit, race: Race) -> str:
    one, other = _number(race.first), _number(race.second)
    return f"{race.unit} {one} of {_region(unit, race)} waits at a barrier that {race.unit} {other} passes by"


def _of_accesses(unit: Unit, race: Race) -> str:
    first, second, what, region = race.first, race.second, _element(race), _region(unit, race)
    one, other = _number(first), _number(second)
    if not race.unit:
        name = unit.op_name(second.op)
        return f"{name} {_verb(second)}s {what} while {region} may still {_verb(first)} it"
    if second.writes:
        return f"{race.unit}s {one} and {other} of {region} both write {what}"
    return f"{race.unit} {one} of {region} writes {what} while {race.unit} {other} reads it"


def _trace(unit: Unit, race: Race) -> Iterator[Label]:
    if race.allocation and race.allocation is not race.region:
        yield unit.label(race.allocation, f"{race.buffer} comes from here")
    if race.region not in (race.first.op, race.second.op):
        yield unit.label(race.region, f"its {race.unit}s run at once" if race.unit else "starts here")
    for call in dict.fromkeys((*race.first.calls, *race.second.calls)):
        if call is not race.region:
            yield unit.label(call, "reached through this call")
    if race.kind is RaceKind.DIVERGENT_BARRIER:
        yield unit.label(race.op, f"{race.unit} {_number(race.first)} waits here")
        return
    words: dict[Party, str] = {}
    for party, name in ((race.first, "the task"), (race.second, "this")):
        words[party] = f"{f'{race.unit} {_number(party)}' if race.unit else name} {_verb(party)}s it"
    for op in sorted({it.op for it in words}, key=lambda it: it.start):
        yield unit.label(op, listed([text for party, text in words.items() if party.op is op]))


def _cure(unit: Unit, race: Race) -> str:
    lines = sorted({unit.source.line_of(it.op.start) for it in (race.first, race.second)})
    if not race.unit:
        return "Wait for it before this op, or give it a buffer of its own."
    if race.starts is Starts.COMMANDS:
        return "Give them bytes of their own, or run one after the other."
    cures = [
        f"give each {race.unit} its own elements or a private buffer",
        "combine the values with a reduction or an atomic op",
    ]
    if race.unit == "thread" and lines[1:]:
        cures.insert(0, f"put a barrier between lines {lines[0]} and {lines[1]}")
    if race.starts is Starts.LOOP:
        cures.append("make the loop sequential")
    if race.unit == "block":
        cures.append("split the kernel, since no barrier orders two blocks")
    return f"{', '.join(cures[:-1]).capitalize()}, or {cures[-1]}."


RULE = Rule("data-race", Level.ERROR, __doc__, check, cwe=362)
