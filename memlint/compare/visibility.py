"""Tells the functions in which a pass has left the analysis less to see."""

import re
from functools import cached_property

from memlint.compare.versions import Sighting
from memlint.config.suppression import UNCHECKED
from memlint.findings import Outcome
from memlint.syntax.dumps import Key, Piece

# In these dialects a buffer is a bare pointer or a structure, and a flag a mere integer.
_LOW_LEVEL_OP = re.compile(r'[ "](?:llvm|spirv|emitc)\.\w')
_CONVERSION = "unrealized_conversion_cast"


class Visibility:
    def __init__(self, old: dict[Key, Piece], new: dict[Key, Piece], outcome: Outcome) -> None:
        self._texts = [(f"@{key.name}", old[key].text, new[key].text) for key in old.keys() & new.keys()]
        self._outcome = outcome

    def was_lowered(self, sighting: Sighting) -> bool:
        return not self._lowered.isdisjoint((sighting.function, sighting.profile.function))

    def was_obscured(self, sighting: Sighting) -> bool:
        """By lowering, by new ops of unknown effects, or because the function could not be checked."""
        return not self._obscured.isdisjoint((sighting.function, sighting.profile.function, ""))

    @cached_property
    def _lowered(self) -> set[str]:
        count = _LOW_LEVEL_OP.findall
        return {name for name, was, text in self._texts if len(count(text)) > len(count(was))}

    @cached_property
    def _obscured(self) -> set[str]:
        opaque = [_CONVERSION, *self._outcome.unknown_ops]
        return {
            *self._lowered,
            *(finding.function for finding in self._outcome.findings if finding.rule in UNCHECKED),
            *(
                name
                for name, was, text in self._texts
                if any(text.count(op) > was.count(op) for op in opaque)
            ),
        }
