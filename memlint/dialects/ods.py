"""Makes an op table from the output of `llvm-tblgen -dump-json`."""

import json
import re
import textwrap
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from memlint.dialects.schema import FORMAT_VERSION

Record = dict[str, Any]

_TRAITS = {
    "MemoryEffectOpInterface": "effects",
    "HasRecursiveMemoryEffects": "recursive-effects",
    "CallOpInterface": "call",
    "RegionBranchOpInterface": "region-branch",
    "RegionBranchTerminatorOpInterface": "region-terminator",
    "ReturnLike": "region-terminator",
    "BranchOpInterface": "branch",
    "IsTerminator": "terminator",
    "NoTerminator": "no-terminator",
    "ViewLikeOpInterface": "view-like",
    "BufferDeallocationOpInterface": "own-deallocation",
}
_OPTIONAL = {"Variadic", "Optional", "VariadicOfVariadic"}


class OdsRecords:
    def __init__(self, records: Record) -> None:
        self.records = records

    def definitions(self) -> Iterator[tuple[str, Record]]:
        for key in self.records["!instanceof"].get("Op", ()):
            op = self.records[key]
            yield f"{self.follow(op['opDialect'])['name']}.{op['opName']}", op

    def ops(self) -> Iterator[tuple[str, Record]]:
        """The name and the table entry of each op."""
        return ((name, self.entry(op)) for name, op in self.definitions())

    def follow(self, reference: Record) -> Record:
        record: Record = self.records[reference["def"]]
        return record

    def traits(self, holder: Record) -> Iterator[Record]:
        for trait in map(self.follow, holder.get("traits") or ()):
            yield trait
            yield from self.traits(trait)
            yield from map(self.follow, trait.get("baseInterfaces") or ())

    def values(self, dag: Record) -> list[Record]:
        """The operands or the results, without attributes."""
        values = []
        for reference, name in dag["args"]:
            record = self.follow(reference)
            constraint = self.follow(record["constraint"]) if "constraint" in record else record
            classes = set(constraint["!superclasses"])
            if "TypeConstraint" in classes:
                decorators = [self.follow(decorator) for decorator in record.get("decorators", ())]
                base = self.follow(constraint["baseType"]) if "baseType" in constraint else constraint
                optional = bool(classes & _OPTIONAL)
                values.append({"name": name, "optional": optional, "effects": decorators, "constraint": base})
        return values

    def entry(self, op: Record) -> Record:
        traits = list(self.traits(op))
        names = {trait.get("cppInterfaceName") or trait.get("trait") for trait in traits}
        operands, results = self.values(op["arguments"]), self.values(op["results"])
        on_values = [
            effect for value in operands + results for effect in value["effects"] if "effect" in effect
        ]
        on_op = [self.follow(effect) for trait in traits for effect in trait.get("effects") or ()]
        listed = any("effects" in trait for trait in traits)
        if on_values or listed:
            names.add("MemoryEffectOpInterface")
        entry: Record = {}
        if "MemoryEffectOpInterface" in names:
            kinds = {_kind(effect) for effect in on_values + on_op}
            # Effects that are written in C++ are taken to be accesses.
            if not on_values and not listed:
                kinds = {"Read", "Write"}
            entry |= {key: "all" for key, kind in (("reads", "Read"), ("writes", "Write")) if kind in kinds}
            entry |= self.lifetimes(op, operands, results, {_kind(effect) for effect in on_op})
            entry = entry or {"pure": True}
        if "ViewLikeOpInterface" in names and operands:
            entry["aliases"] = 0
        if "GPU_AsyncOpInterface" in {trait["!name"] for trait in traits}:
            entry = (entry or {"reads": "all", "writes": "all"}) | {"token": -1}
        if "FunctionOpInterface" in names:
            entry = {"control": "function"}
        if known := sorted({_TRAITS[name] for name in names if name in _TRAITS}):
            entry["traits"] = known
        return entry

    def lifetimes(self, op: Record, operands: list[Record], results: list[Record], on_op: set[str]) -> Record:
        entry: Record = {}
        if allocated := _positions(results, "Allocate") or ([0] if "Allocate" in on_op and results else []):
            entry["allocates"] = allocated
            resources = [effect.get("resource", "") for result in results for effect in result["effects"]]
            if any("AutomaticAllocationScope" in resource for resource in resources):
                entry["storage"] = "stack"
        if freed := _positions(operands, "Free") or ([0] if "Free" in on_op and len(operands) == 1 else []):
            entry["frees"] = freed
            written = re.findall(r"\$(\w+)", op.get("assemblyFormat") or "")
            if all(operand["name"] in written for operand in operands):
                in_text = _positions(
                    sorted(operands, key=lambda operand: written.index(operand["name"])), "Free"
                )
                if in_text and in_text != freed:
                    entry["custom"] = {"frees": in_text}
        return entry


def _kind(effect: Record) -> str:
    return str(effect.get("effect", "")).rpartition("::")[2]


def _positions(values: list[Record], kind: str) -> list[int | str]:
    positions: list[int | str] = []
    for index, value in enumerate(values):
        if kind in map(_kind, value["effects"]):
            after = len(values) - index - 1
            if value["optional"]:
                positions.append(f"{index}:{-after or ''}")
            else:
                positions.append(-after - 1 if any(v["optional"] for v in values[:index]) else index)
    return positions


def _toml(value: object) -> str:
    if isinstance(value, dict):
        return "{ " + ", ".join(f"{key} = {_toml(item)}" for key, item in value.items()) + " }"
    return json.dumps(value)


def write_table(entries: dict[str, Record], heading: str) -> str:
    """TOML in which ops that do the same share one entry. An op that declares nothing stays unknown."""
    groups = defaultdict(list)
    for name, entry in sorted(entries.items()):
        if entry:
            groups["".join(f"{key} = {_toml(value)}\n" for key, value in entry.items())].append(name)
    sections = [f"# {heading}\nversion = {FORMAT_VERSION}\n"]
    for keys, names in groups.items():
        listed = textwrap.fill(_toml(names), 110, subsequent_indent="    ", break_long_words=False)
        sections.append(f"[[op]]\nname = {listed}\n{keys}")
    return "\n".join(sections)
