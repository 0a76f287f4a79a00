"""Which part of which Fortran variable an op touches, or passes to a procedure. Only races need to know."""

from collections.abc import Sequence
from zlib import crc32

from memlint.core.accesses import Operand
from memlint.core.graph import Kind, Term
from memlint.core.threads import End, Enter, Pass, Pick, Runs, Stretch, Touch
from memlint.dialects import subscripts
from memlint.dialects.effects import Effects, ViewKind
from memlint.dialects.indexing import Moves
from memlint.ir import Block, Operation, Value
from memlint.ir.types import Box, Pointer, Struct
from memlint.lower.array_bounds import ArrayBounds, Triplet, array_in
from memlint.lower.builder import Builder
from memlint.lower.records import object_type


def privatizes(effects: Effects) -> bool:
    """The arguments of its region are its own copies of variables."""
    return bool(effects.team or Runs.ONE_THREAD in effects.concurrency.runs)


class VariableParts:
    def __init__(self, build: Builder) -> None:
        self.build = build
        self.terms = build.terms
        self.program = build.program

    def touch(self, op: Operation, value: Value, writes: bool, is_atomic: bool = False) -> None:
        """All of the value."""
        root, picks = self._traced(value)
        type_, bounds, lanes = self.program.type_of(value), self._bounds(op), list[Term]()
        is_descriptor = isinstance(type_, Pointer) and isinstance(type_.pointee, Box)
        if is_descriptor and self.program.effects(op).assigns:
            # Which elements it leads to is not followed.
            picks = None
        elif not is_descriptor and (array := array_in(type_)):
            lanes = [
                self.build.term(Kind.LANE, bounds.extent(value, at)) for at in range(len(array.shape or ()))
            ]
            picks = None if picks is None else [*picks, [Stretch(it, self.build.flow.false) for it in lanes]]
        if not is_descriptor and isinstance(object_type(type_), Struct):
            picks = None
        self.build.emit(Touch(op, Operand(root, value, None), writes, is_atomic, picks, lanes))

    def access(self, op: Operation, effects: Effects) -> None:
        if effects.indexing.access is Moves.LOAD and op.operands:
            self.touch(op, op.operands[0], writes=False)
        elif effects.indexing.access is Moves.STORE and op.operands[1:]:
            if effects.assigns and isinstance(self.program.type_of(op.operands[0]), Pointer | Box):
                self.touch(op, op.operands[0], writes=False)
            self.touch(op, op.operands[1], writes=True)

    def read_whole(self, op: Operation, operands: Sequence[Value]) -> None:
        """For an intrinsic such as SUM."""
        for value in operands:
            if isinstance(self.program.type_of(value), Pointer | Box):
                self.touch(op, value, writes=False)

    def hand_over(self, op: Operation) -> None:
        """A variable that WHERE or FORALL assigns to, or from. A mask may leave out any element."""
        value, block = op.operands[0], op.block
        if op.parent and isinstance(self.program.type_of(value), Pointer | Box):
            is_source = block.region is op.parent.regions[0] and not block.arguments
            self.build.emit(Enter(op, Runs.SOME))
            self.touch(op, value, writes=not is_source)
            self.build.emit(End(op))

    def pass_on(self, call: Operation) -> None:
        for value in call.operands:
            if isinstance(type_ := self.program.type_of(value), Box) or (
                isinstance(type_, Pointer) and type_.pointee
            ):
                root, picks = self._traced(value)
                if picks != [] and (term := self.terms.of(value)) is not root:
                    self.build.emit(Pass(call, term, root, picks))

    def _bounds(self, op: Operation) -> ArrayBounds:
        return ArrayBounds(self.terms, op, self.build.node)

    def _traced(self, value: Value) -> tuple[Term, list[Pick] | None]:
        """The variable, and what has been picked from it in turn."""
        picks: list[Pick] | None = []
        while isinstance(op := value.owner, Operation) and op.operands:
            effects = self.program.effects(op)
            if not (effects.aliases or self._is_private_array(op, effects)):
                break
            own = self._picks(op, effects) if effects.aliases else []
            value, picks = op.operands[0], None if own is None or picks is None else [*own, *picks]
        return self.terms.of(value), picks

    def _is_private_array(self, load: Operation, effects: Effects) -> bool:
        """A thread's own descriptor leads to elements of its own, unless it is a pointer's."""
        declared, type_ = load.operands[0].owner, self.program.type_of(load.operands[0])
        is_own = isinstance(type_, Pointer) and isinstance(type_.pointee, Box) and "fir.ptr" not in type_.text
        if not (effects.loads and is_own and isinstance(declared, Operation) and declared.operands):
            return False
        block = declared.operands[0].owner
        owner = block.region.owner if isinstance(block, Block) else None
        return bool(owner and privatizes(self.program.effects(owner)))

    def _is_common(self, storage: Value) -> bool:
        """It is a global of plain bytes, in which variables lie one after the other."""
        array, owner = array_in(self.program.type_of(storage)), storage.owner
        is_global = isinstance(owner, Operation) and not owner.operands and self.program.global_(owner)
        return bool(is_global and array and array.element.text == "i8")

    def _picks(self, op: Operation, effects: Effects) -> list[Pick] | None:
        if effects.view not in (ViewKind.COMPONENT, ViewKind.WITHIN):
            return []
        array, type_of = op.operands[0], self.program.type_of
        path = subscripts.component_path(op) if effects.view is ViewKind.COMPONENT else []
        fields: list[Pick] = [crc32(it.encode()) for it in path if isinstance(it, str)]
        if effects.indexing.access is not Moves.SUBSCRIPT:
            match [self.terms.of(it) for it in path if isinstance(it, Value)]:
                case [Term(kind=Kind.CONSTANT, data=int(offset))] if self._is_common(array):
                    # Those that are cast to pointers are in an EQUIVALENCE, and may overlap.
                    casts = (type_of(it) for user in op.results[0].users for it in user.results)
                    return None if any(it and "fir.ptr" in it.text for it in casts) else [offset]
            return fields if len(fields) == len(path) else None
        indices, bounds = self._bounds(op).subscripts()
        is_substring = effects.view is ViewKind.COMPONENT and subscripts.designator(op).is_substring
        if is_substring or not (indices or fields) or len(bounds) != len(indices):
            return None
        ranges = [
            Stretch(self.terms.of(it.first), lower, self.terms.of(it.step))
            if isinstance(it, Triplet)
            else Stretch(self.terms.of(it), lower)
            for it, (lower, _) in zip(indices, bounds, strict=True)
        ]
        return [*fields, ranges] if ranges else fields
