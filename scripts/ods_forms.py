"""Works out, from the assembly format and constraints in ODS, where the types of results are written."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from memlint.dialects.ods import OdsRecords, Record

_ELEMENT = re.compile(
    r"`[^`]*`|(?:custom<\w+>|functional-type|type)\((?:[^()]|\((?:[^()]|\([^()]*\))*\))*\)|\$\w+|[()]"
)
_BUILT = {
    r"getIndexType|IndexType::get": "index",
    r"get(?:I|IntegerType\()(\d+)(?:Type|\))": r"i\1",
    r"get(B?F\d+)Type": r"\1",
    r"gpu::AsyncTokenType": "!gpu.async.token",
    r"LLVMPointerType::get\(\$_builder.getContext\(\), 0\)": "!llvm.ptr",
}
_STEPS = {
    r"\$_self": "",
    r"[\w:<>]+\(\$_self\)\.getElementType\(\)": "element of ",
    r"[\w:]*getI1SameShape\(\$_self\)": "flags of ",
}


class _Written(NamedTuple):
    """A part of a format that prints types."""

    # Of the operand or the result. Empty if it is neither.
    name: str
    is_one_type: bool
    # It follows `->` or `to`.
    is_converted: bool


def forms(dump: OdsRecords) -> Iterator[tuple[str, Record]]:
    """The ops whose results' types are not just those after the arrow, each with its table entry."""
    for name, op in dump.definitions():
        results = dump.values(op["results"])
        format_ = op.get("assemblyFormat") or ""
        if not results or re.search(r"functional-type\([^)]*,\s*(results|\$\w+)\s*\)", format_):
            continue
        values = dump.values(op["arguments"]) + results
        written = _written(format_, values, results)
        if [part.name for part in written if part.is_converted] == [it["name"] for it in results]:
            continue
        related = list(_relations(dump, op, values))
        rules = []
        for result in results:
            rules.append(_rule(result["name"], values, written, related, set()) or "?")
            # After one that may be missing, positions say nothing.
            if result["optional"] and result is not results[-1]:
                rules = ["?"]
                break
        if set(rules) != {"?"} or any(part.is_converted for part in written):
            yield name, {"results": rules[0] if len(set(rules)) == 1 else rules}


def _written(format_: str, values: list[Record], results: list[Record]) -> list[_Written]:
    """The parts after the last colon outside brackets. An optional colon leaves it open which those are."""
    single = {value["name"] for value in values if not value["optional"]}
    parts: list[_Written] = []
    optional = brackets = 0
    is_converted = False
    for element in _ELEMENT.findall(re.sub(r"qualified\((type\([^)]*\))\)", r"\1", format_)):
        optional += (element == "(") - (element == ")")
        brackets += (element in ("`(`", "`[`", "`<`")) - (element in ("`)`", "`]`", "`>`"))
        if element == "`:`" and not brackets:
            parts, is_converted = [*parts, _Written("", False, False)] if optional else [], False
        elif element in ("`->`", "`to`", "`into`"):
            is_converted = True
        elif element.startswith("type("):
            name = element[5:-1].strip().removeprefix("$")
            for each in [result["name"] for result in results] if name == "results" else [name]:
                parts.append(_Written(each, each in single and not optional and not brackets, is_converted))
        elif "type(" in element or re.fullmatch(r"\$\w*[tT]ype\w*", element):
            parts.append(_Written("", False, is_converted))
    return parts


def _relations(dump: OdsRecords, op: Record, values: list[Record]) -> Iterator[tuple[str, str, str]]:
    """The type of the first value is that of the last, after the step between them."""
    for trait in dump.traits(op):
        is_all = trait.get("trait") == "SameOperandsAndResultType"
        same = [value["name"] for value in values] if is_all else []
        same += trait["values"] if "AllTypesMatch" in trait["!superclasses"] else []
        if "TypesMatchWith" in trait["!superclasses"]:
            for pattern, step in _STEPS.items():
                if re.fullmatch(pattern, trait["transformer"].strip()):
                    yield trait["rhs"], step, trait["lhs"]
                    same += [] if step else [trait["lhs"], trait["rhs"]]
        yield from ((one, "", other) for one in same for other in same)


def _rule(
    name: str,
    values: list[Record],
    written: list[_Written],
    related: list[tuple[str, str, str]],
    seen: set[str],
) -> str | None:
    seen.add(name)
    for index, part in enumerate(written):
        if part.name == name and part.is_one_type:
            from_start = all(it.is_one_type for it in written[:index])
            from_end = all(it.is_one_type for it in written[index:])
            # Counted from the far side, it finds nothing in an older form that has fewer types.
            if from_end and not (from_start and index):
                return f"type {index - len(written)}"
            if from_start:
                return f"type {index}"
    for value in values:
        if value["name"] == name and (built := _built(value["constraint"])):
            return built
    for one, step, other in related:
        if one == name and other not in seen and (rule := _rule(other, values, written, related, seen)):
            return step + rule if not step or " " in rule else None
    return None


def _built(constraint: Record) -> str | None:
    """The one type that a constraint allows."""
    call = constraint.get("builderCall") or ""
    if call and constraint.get("mnemonic") and "typeName" in constraint:
        return f"!{constraint['typeName']}"
    for pattern, text in _BUILT.items():
        if "Vector" not in call and "Tensor" not in call and (found := re.search(pattern, call)):
            return found.expand(text).lower()
    return None
