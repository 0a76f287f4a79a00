"""Loads, stores and copies, and what becomes of the buffers in memory that cannot be followed.

Such a buffer *escapes*: it counts as someone else's from then on, and as not followed.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterable

from memlint.core.flow import Exposure
from memlint.core.graph import Doubt, Kind, Loaded, Meddling, Node, Term, part_of, unfollowed
from memlint.core.steps import Keep, Use
from memlint.dialects import spelling
from memlint.findings import Assumes
from memlint.ir import Operation, Value, layout
from memlint.ir.types import Box, Integer, Type, is_flag, is_scalar, is_untyped
from memlint.lower.builder import Builder
from memlint.lower.memory.cells import Cells
from memlint.lower.memory.pointers import split, stripped
from memlint.lower.memory.roots import Owner, Root
from memlint.lower.projection import select
from memlint.lower.reloads import repeats

_FAR = 1 << 62
_MAX_CASES, _MAX_HELD = 8, 16


class Memory:
    def __init__(self, build: Builder) -> None:
        self.build = build
        self.flow = build.flow
        self.target = build.terms.target
        self.aggregates = build.terms.aggregates
        self.cells = Cells(build)
        # The addresses that are not constant, of each object that is accessed through one.
        self.indexed: dict[Root, list[Term]] = defaultdict(list)
        # Of each such object: the steps at which its buffers escape, and the pointers loaded from it.
        self.escapes: dict[Root, list[tuple[Node, Keep]]] = defaultdict(list)
        self.fetched: dict[Root, list[Term]] = defaultdict(list)
        # And the numbers that no cell holds.
        self.numbers: dict[Root, list[Term]] = defaultdict(list)
        self.exposed: dict[tuple[Root, Exposure], Doubt] = {}
        # The cells of the caller's that are given a pointer which is no part of a descriptor.
        self.bare_pointers: set[tuple[Root, int]] = set()
        # The arrays that an assignment may have moved, and those that a box which owns nothing points to.
        self.may_move: list[Keep] = []
        self.pointed_to: list[Term] = []
        self.flags_read: set[Root] = set()
        # The objects that the function has stored to since unseen code got hold of them, from the oldest.
        self._held: dict[Root, Doubt] = {}
        # The numbers that may be a piece of a pointer, each with its address.
        self._pieces: dict[Term, Term] = {}
        self._last_loads: dict[Hashable, Term] = {}

    def holds_buffer(self, term: Term, type_: Type | None) -> bool:
        if is_scalar(type_):
            return term.kind is Kind.ADDRESS or term in self.flow.allocations
        return term.kind not in (Kind.CONSTANT, Kind.NOTHING)

    def is_shared(self, root: Root) -> bool:
        """Code that is not seen has got hold of it."""
        return bool(root.lost) or (root, Exposure.LENDS) in self.exposed

    def temporary(self, value: Value) -> Term:
        """A new object of the function's own, which is no buffer."""
        term = Term(Kind.DEFINED, self.build.node, value=value)
        if root := self.cells.root_of(term):
            root.owner = Owner.FUNCTION
        return term

    # Loads

    def load(self, op: Operation, address: Term, type_: Type | None) -> Term:
        home, loaded = self.build.node, list[Term]()
        for is_it, case in self._cases(address):
            parts = [self._load(op, case, offset, leaf) for offset, leaf in self.target.leaves(type_)]
            loaded = [select(is_it, *pair, home) for pair in zip(parts, loaded or parts, strict=True)]
        return self.aggregates.whole(loaded, type_, home)

    def _cases(self, address: Term) -> list[tuple[Term, Term]]:
        """Each of the few addresses with constant offsets that it may be, after when it is that one."""
        build, true = self.build, self.flow.true
        base, (constant, multiples, *_) = split(address)
        choice = multiples[0][0] if multiples else base
        if len(multiples) > 1 or choice.kind not in (Kind.PHI, Kind.SELECT):
            return [(true, address)]
        if None not in self.cells.places(address).values():
            return [(true, address)]
        cases = []
        for is_it, option in build.terms.projections.alternatives(choice, _MAX_CASES):
            start, indices = (base, [(option, multiples[0][1])]) if multiples else (option, [])
            case = build.terms.pointers.moved(start, constant, indices, build.node)
            cases += [(build.term(Kind.AND, is_it, within), it) for within, it in self._cases(case)]
        are_constant = all(None not in self.cells.places(case).values() for _, case in cases)
        return cases if cases and are_constant else [(true, address)]

    def _load(self, op: Operation, address: Term, distance: int, type_: Type | None) -> Term:
        cells, home, loaded = self.cells, self.build.node, None
        for root, offset in list(cells.places(address).items()):
            if (
                offset is not None
                and cells.is_followed(root)
                and cells.claim(op, root, offset + distance, type_, is_store=False)
            ):
                term = cells.read(root, offset + distance, type_)
                if is_flag(type_):
                    self.flags_read.add(root)
                if not isinstance(type_, Integer):
                    term = stripped(term)
                    self.fetched[root].append(term)
                elif not is_scalar(root.cells[offset + distance]):
                    term = self.build.terms.address(term, home)
            else:
                term = self._fetch(op, root, address, distance, type_)
                if isinstance(type_, Integer) and self._is_untyped(op):
                    self._pieces[term] = address
            loaded = select(cells.points_into(address, root), term, loaded, home) if loaded else term
        if loaded and not loaded.value and term.kind is Kind.UNKNOWN and isinstance(type_, Integer):
            return self._as_before(op, address, type_, loaded)
        return loaded or self.build.unknown(op)

    def _fetch(self, op: Operation, root: Root, address: Term, distance: int, type_: Type | None) -> Term:
        """Whichever cell the address may be."""
        build, term = self.build, self.build.unknown(root.lost or unfollowed(op))
        self.indexed[root].append(address)
        if not self.cells.is_followed(root):
            return term
        holds_addresses = any(is_scalar(root.cells[offset]) for offset in root.pointers)
        if not is_scalar(type_) or (
            holds_addresses and self.target.layout(type_).size == self.target.pointer_size
        ):
            self._escape_all(op, root)
            self._expose(root, Exposure.LOSES, unfollowed(op), is_certain=not is_scalar(type_))
            self.fetched[root].append(term)
            return term
        self.flow.interface.prefers_context |= root.owner is Owner.CALLER and is_flag(type_)
        base, (constant, multiples, *_) = split(address)
        if base.options():
            return term
        # The same element of the same content is the same number.
        content, strides = self.cells.content(root), tuple(factor for _, factor in multiples)
        table = self.cells.table(root, type_) if base in self.flow.allocations else ()
        where = Loaded(constant + distance, strides, table, self.target.size_of(type_) or 1)
        number = build.term(Kind.PURE, content, *(it for it, _ in multiples), data=where)
        is_input = content.kind in (Kind.INITIAL, Kind.INPUT) and not (content.doubt or root.stored)
        is_input &= root.owner is not Owner.CALLER or build.terms.has_any_arguments
        self.numbers[root].append(number)
        number.doubt = None if is_input and (root.owner is Owner.CALLER or not is_flag(type_)) else term.doubt
        return number

    def doubt_overlaps(self) -> None:
        """A number that may share bytes with a cell is no input of its own."""
        for root, numbers in self.numbers.items():
            ends = [(at, at + (self.target.size_of(type_) or 1)) for at, type_ in root.cells.items()]
            for number in (it for it in numbers if ends and not it.doubt and it.value):
                offset, strides, _, each = number.data
                if any(offset < end and (strides or start < offset + each) for start, end in ends):
                    number.doubt = part_of(number, number.home).doubt

    def _as_before(self, op: Operation, address: Term, type_: Type | None, number: Term) -> Term:
        """Two loads of one place give one number, unless it is written, as `errno` is by any call."""
        place, terms = (*split(address), type_), self.build.terms
        earlier = self._last_loads.get(place, number)
        value, is_near = earlier.value, earlier.home.loop is self.build.loop and not place[0].doubt
        if value and is_near and terms.known.get(value) is earlier and repeats(terms.program, op, value):
            return earlier
        self._last_loads[place] = number
        return number

    # Stores

    def store(self, op: Operation, address: Term, term: Term, type_: Type | None) -> None:
        parts = self.aggregates.parts(term, type_)
        for is_it, case in self._cases(address):
            self._store(op, case, parts, type_, is_it)

    def _store(self, op: Operation, address: Term, parts: list[Term], type_: Type | None, when: Term) -> None:
        for root, offset in list(self.cells.places(address).items()):
            root.is_descriptor |= offset == 0 and layout.is_descriptor(type_)
            if root.owner is Owner.FOREIGN:
                self._lend_again(op, root)
            if doubt := self.exposed.get((root, Exposure.LENDS)):
                self._held[root] = doubt
            here = select(when, self.cells.points_into(address, root), self.flow.false, self.build.node)
            for (distance, leaf), part in zip(self.target.leaves(type_), parts, strict=True):
                if offset is not None and self.cells.claim(op, root, offset + distance, leaf):
                    self._put(op, root, offset + distance, part, here)
                    if leaf is type_:
                        self.bare_pointers.add((root, offset))
                else:
                    self._scatter(op, root, address, part, leaf)
                if part in self._pieces and (offset != 0 or root.owner is not Owner.FUNCTION):
                    self.take_apart(op, self._pieces[part])
                if offset is None and self._may_be_piece(op, address, leaf):
                    self.take_apart(op, address)
                if self.build.facts.targets and isinstance(leaf, Integer):
                    self._forget_aliases(op, root, leaf)

    def _is_untyped(self, op: Operation) -> bool:
        return any(is_untyped(self.build.program.type_of(it)) for it in op.operands)

    def _may_be_piece(self, op: Operation, address: Term, type_: Type | None) -> bool:
        """It is a byte, or a word that is no element of a member."""
        size, maker = self.target.size_of(type_), address.value and address.value.owner
        is_word = size == self.target.pointer_size and isinstance(type_, Integer)
        is_bare = is_word and isinstance(maker, Operation) and spelling.element_type(maker) is type_
        return (size == 1 or (is_bare and not self.build.program.features.is_lowered)) and self._is_untyped(
            op
        )

    def take_apart(self, op: Operation, address: Term) -> None:
        """What lies there, or further on, is moved piece by piece, as by a hand-written `memcpy`."""
        base, shift = split(address)
        for root, offset in self.cells.places(base).items():
            self._expose(root, Exposure.TAKES_APART, unfollowed(op))
            start = 0 if offset is None else offset + shift.constant
            if any(at + self.target.pointer_size > start and root.is_pointer(at) for at in root.cells):
                self.build.lose(root, unfollowed(op))

    def _forget_aliases(self, op: Operation, written: Root, type_: Type) -> None:
        targets = self.build.facts.targets
        is_given = written in targets and written.owner is Owner.CALLER
        for root in targets if is_given or written.owner is Owner.FOREIGN else ():
            is_apart = root is written or (is_given and root.owner is not Owner.CALLER)
            for offset in [at for at, its in root.cells.items() if its is type_ and not is_apart]:
                self.cells.write(root, offset, self.build.unknown(unfollowed(op)))

    def _put(self, op: Operation, root: Root, offset: int, term: Term, here: Term) -> None:
        cells, type_ = self.cells, root.cells[offset]
        root.stored[offset] = None
        if self.holds_buffer(term, type_):
            cells.note_pointer(root, offset)
            if isinstance(type_, Box) and not self.build.program.tables.type_facts(type_).owns:
                self.pointed_to.append(term)
            self.flow.interface.prefers_context |= root.owner is Owner.CALLER
            if root.owner is Owner.FOREIGN or self.cells.is_open_to_callbacks(root):
                self.escape(op, term, unfollowed(op))
        if not here.is_constant(True):
            term = select(here, term, cells.read(root, offset, type_), self.build.node)
        cells.write(root, offset, term)

    def _scatter(self, op: Operation, root: Root, address: Term, term: Term, type_: Type | None) -> None:
        """A store to whichever cell the address may be."""
        self.indexed[root].append(address)
        is_buffer = self.holds_buffer(term, type_)
        if is_buffer:
            self.escapes[root].append(self.escape(op, term, root.lost or unfollowed(op)))
        if not self.cells.is_followed(root):
            return
        if is_scalar(type_) and not is_buffer:
            self._overwrite_numbers(op, root)
        else:
            self._escape_all(op, root)
            self._expose(root, Exposure.LOSES, unfollowed(op), is_certain=True)
            self.cells.replace(root, self.build.unknown(unfollowed(op)))

    def overwrite(
        self, op: Operation, address: Term, with_buffers: bool = False, is_input: bool = False
    ) -> None:
        """The op writes any of the cells. What it writes is an input only if it comes from outside."""
        for root in filter(self.cells.is_followed, list(self.cells.places(address))):
            if with_buffers:
                self._scatter(op, root, address, self.flow.nothing, None)
            else:
                self._overwrite_numbers(op, root, is_input)

    def _overwrite_numbers(self, op: Operation, root: Root, is_input: bool = False) -> None:
        build = self.build
        self._expose(root, Exposure.OVERWRITES, unfollowed(op))
        content = build.term(Kind.INPUT, data=op) if is_input else build.unknown(unfollowed(op))
        if pointers := {offset for offset, type_ in root.cells.items() if not is_scalar(type_)}:
            content = self.aggregates.overlay(content, build.content(root), pointers, 0, build.node)
            build.memory.write(root, content)
            for offset in root.cells.keys() - pointers:
                build.note_write(root, offset)
        elif is_input:
            self.cells.replace(root, content)
        else:
            build.memory.write(root, content)
            build.blur(root)

    def fill(self, op: Operation, address: Term, value: Term, size: Term | None) -> None:
        """Each byte gets the value, or else each cell gets its member of an INITIAL one."""
        places = self.cells.places(address)
        if len(places) == 1 and (value.is_constant(False) or value.kind is Kind.INITIAL):
            [(root, offset)] = places.items()
            if offset is not None and self._is_exact(root, size):
                self._overlay(op, root, _span(offset, size), value, -offset)
                return
        self.overwrite(op, address, with_buffers=any(root.pointers for root in places))

    def _is_exact(self, target: Root, size: Term | None) -> bool:
        """A length that is not known may be taken for all, if no program could read what the target held."""
        is_unwritten = target.owner is Owner.FUNCTION and target not in self.build.memory.current
        return size is None or size.kind is Kind.CONSTANT or is_unwritten

    def copy(self, op: Operation, target: Term, source: Term, size: Term | None) -> None:
        """Without a size, all from the source on."""
        cells, targets = self.cells, self.cells.places(target)
        for root, offset in list(targets.items()):
            for other, start in list(cells.places(source).items()):
                is_exact = self._is_exact(root, size) and cells.is_followed(root) and cells.is_followed(other)
                if offset is None or start is None or not is_exact or len(targets) > 1:
                    self._escape_all(op, other)
                    self._expose(other, Exposure.LOSES, unfollowed(op))
                    other.copies.add(root)
                    self.overwrite(op, target, with_buffers=bool(other.pointers or root.pointers))
                    continue
                self._copy(
                    op, root, _span(offset, size), other, start - offset, cells.points_into(source, other)
                )

    def _copy(self, op: Operation, root: Root, span: range, other: Root, distance: int, here: Term) -> None:
        cells = self.cells
        if not span.start:
            root.is_descriptor |= other.is_descriptor
        other.is_searched, other.used_at = True, len(self.flow.nodes) - 1
        for offset, type_ in list(other.cells.items()):
            if offset - distance in span and cells.claim(op, root, offset - distance, type_):
                root.stored[offset - distance] = None
                if offset in other.pointers:
                    cells.note_pointer(root, offset - distance)
        if root.owner is Owner.FOREIGN or root.lost:
            self._escape_all(op, other)
        other.copies.add(root)
        content = self.build.content(other)
        if not here.is_constant(True):
            old = self.aggregates.overlay(
                content, self.build.content(root), range(-_FAR, _FAR), -distance, content.home
            )
            content = select(here, content, old, self.build.node)
        self._overlay(op, root, span, content, distance)

    def _overlay(self, op: Operation, root: Root, span: range, content: Term, distance: int) -> None:
        build = self.build
        self._expose(root, Exposure.OVERWRITES, unfollowed(op))
        self.cells.replace(
            root, self.aggregates.overlay(build.content(root), content, span, distance, build.node, op)
        )

    # What is out of sight

    def lend(self, operand: Value | None, pointer: Term, doubt: Doubt, seen: set[Root] | None = None) -> bool:
        """Unseen code may change what the pointer leads to. Says whether that is only a descriptor."""
        cells, places = self.cells, self.cells.places(pointer)
        seen = set() if seen is None else seen
        for root in [root for root in places if root not in seen and cells.is_followed(root)]:
            self._lend(operand, root, cells.points_into(pointer, root), doubt, seen)
        return bool(places) and all(root.is_descriptor for root in places)

    def _lend(self, operand: Value | None, root: Root, here: Term, doubt: Doubt, seen: set[Root]) -> None:
        build, cells = self.build, self.cells
        seen.add(root)
        is_memref = root.is_descriptor and root.owner is Owner.FUNCTION
        for term in [select(here, it, self.flow.nothing, build.node) for it in cells.pointers_in(root)]:
            if is_memref and operand:
                build.emit(Use(doubt.op, term, operand))
            else:
                build.emit(Keep(doubt.op, term, surely=True, doubt=doubt))
            self.lend(operand, term, doubt, seen)
        if not is_memref and not cells.is_constant(root):
            self._expose(root, Exposure.LENDS, doubt)
            changes, content = (build.unknown(doubt._replace(kind=Assumes.UNKNOWN_WRITE)) for _ in range(2))
            cells.replace(root, select(changes, content, build.content(root), build.node))

    def _lend_again(self, op: Operation, written: Root | None = None) -> None:
        """Whoever has kept an object's address may use it now, or have given it back."""
        for root, doubt in [*self._held.items()]:
            if len(self._held) > _MAX_HELD:
                self.build.lose(root, self._held.pop(root))
            elif root is not written and self.cells.is_followed(root):
                self._lend(None, root, self.flow.true, doubt._replace(op=op), set())

    def meddle(self, op: Operation, is_anywhere: bool = False) -> None:
        """Unseen code may write the globals that it can name or, if `is_anywhere`, any variable."""
        build, cells = self.build, self.cells
        self.flow.interface.writes_globals = True
        cells.is_meddled_with |= is_anywhere
        self._lend_again(op)
        for root in [*(build.facts.roots.values() if is_anywhere else build.facts.open_globals)]:
            is_open = not is_anywhere or isinstance(root.source, Operation) or root in build.memory.current
            if is_open and cells.is_followed(root) and not (root.is_shadow or cells.is_constant(root)):
                changes = build.term(Kind.OR, self.flow.false, data=Meddling(op))
                cells.replace(
                    root, select(changes, build.unknown(unfollowed(op)), build.content(root), build.node)
                )

    def escape(self, op: Operation, term: Term, doubt: Doubt) -> tuple[Node, Keep]:
        # An address alone does not hand a buffer over, but the analysis cannot tell what is done with it.
        self.build.emit(step := Keep(op, term, term.kind is not Kind.ADDRESS, doubt))
        self.lose([term], doubt)
        return self.build.node, step

    def lose(self, pointers: Iterable[Term], doubt: Doubt) -> None:
        """Their objects can be reached in ways that are not seen."""
        for pointer in pointers:
            for root in self.cells.places(pointer):
                if not self.cells.is_constant(root):
                    self.build.lose(root, doubt)

    def _escape_all(self, op: Operation, root: Root) -> None:
        for term in self.cells.pointers_in(root) if self.cells.is_followed(root) else ():
            self.escapes[root].append(self.escape(op, term, unfollowed(op)))

    def _expose(self, root: Root, how: Exposure, doubt: Doubt, is_certain: bool = False) -> None:
        """`is_certain` that the object holds buffers, and so is worth inlining the function for."""
        self.exposed.setdefault((root, how), doubt)
        self.flow.interface.prefers_context |= is_certain and root.owner is Owner.CALLER


def _span(offset: int, size: Term | None) -> range:
    return range(offset, offset + size.data if size and size.kind is Kind.CONSTANT else _FAR)
