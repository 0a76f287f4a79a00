"""Finds the objects that a pointer may lead into, and reads and writes their cells."""

from collections import Counter
from collections.abc import Hashable
from functools import partial

from memlint.core.arithmetic import wrapped
from memlint.core.flow import Port, PortKind
from memlint.core.graph import Doubt, Kind, Node, Term, part_of, unfollowed, unknown
from memlint.core.steps import Storage
from memlint.dialects import spelling
from memlint.findings import Assumes
from memlint.ir import Operation, layout
from memlint.ir.types import Box, Integer, Type, is_flag, is_scalar
from memlint.lower.builder import Builder
from memlint.lower.memory.roots import Owner, Places, Root
from memlint.lower.projection import select
from memlint.syntax.tokens import bytes_of

# Loads from a parameter or a global to the last object that is followed.
MAX_DEPTH = 4
# Objects that one pointer may lead into.
MAX_PLACES = 16
# Cells of a caller's object beyond which no more numbers are followed in it, since each is a port.
_MAX_NUMBERS = 32
_MAX_PASSES = 8
_WIDEST_CELL = 128
_MAX_TABLE = 1024


def _merge(places: Places, more: Places) -> None:
    for root, offset in more.items():
        places[root] = offset if places.get(root, offset) == offset else None


class Cells:
    def __init__(self, build: Builder) -> None:
        self.build = build
        self.facts = build.facts
        self.flow = build.flow
        self.target = build.terms.target
        self.aggregates = build.terms.aggregates
        self._places: dict[Term, Places] = {}
        self._roots: dict[Term, Root] = {}
        self._made: Counter[Hashable] = Counter()
        # The parameters of loops, whose places were taken on trust.
        self._trusted: list[Term] = []
        self.trust_holds = True
        # Some op so far may have written any variable.
        self.is_meddled_with = False
        # How many of the places do not rest on that trust.
        self._checked = 0
        build.check_loops = self.check_loops
        for root in self.facts.roots.values():
            self._begin(root, self.flow.entry)
        # Stands for every object that is out of sight.
        self.unknown = self.root(None, Owner.FOREIGN, self.flow.entry)

    def root(self, key: Hashable, owner: Owner, home: Node, parent: tuple[Root, int] | None = None) -> Root:
        if key not in self.facts.roots:
            self._begin(self.facts.roots.setdefault(key, Root(owner, parent)), home)
        root = self.facts.roots[key]
        root.home = home
        return root

    def _begin(self, root: Root, home: Node) -> None:
        root.home, root.is_searched, root.used_at = home, False, -1
        root.initial = Term(Kind.INITIAL, self.flow.entry, data=partial(self._initial, root))

    def shadow(self, key: Hashable, home: Node) -> Root:
        """A variable that the program does not have, such as a count of references. It starts as nothing."""
        root = self.root(key, Owner.FUNCTION, home)
        root.is_shadow = True
        return root

    def is_followed(self, root: Root) -> bool:
        return not root.lost and root is not self.unknown

    def is_constant(self, root: Root) -> bool:
        """It is a function, or a global that nobody may write."""
        if not isinstance(root.source, Operation):
            return False
        global_ = self.build.program.global_(root.source)
        return spelling.is_constant(global_) if global_ else bool(self.build.program.declaration(root.source))

    def is_open_to_callbacks(self, root: Root) -> bool:
        """It is reached from a global that a callback names, which may run at any later time."""
        if root.parent:
            return self.is_open_to_callbacks(root.parent[0])
        source = root.source
        return isinstance(source, Operation) and spelling.symbol(source) in self.build.program.called_back

    def table(self, root: Root, element: Type | None) -> tuple[int, ...]:
        """The numbers or the characters of a constant global, if each has the size of this type."""
        global_ = self.build.program.global_(root.source) if isinstance(root.source, Operation) else None
        if not (global_ and spelling.is_constant(global_) and isinstance(element, Integer)):
            return ()
        target, literal = self.build.terms.target, spelling.literal(global_)
        if not isinstance(literal, str | tuple) or len(literal) > _MAX_TABLE:
            return ()
        numbers = bytes_of(literal) if isinstance(literal, str) else spelling.array_of(literal, int) or ()
        fits = len(numbers) * (target.size_of(element) or 0) == target.size_of(spelling.global_type(global_))
        return tuple(wrapped(it, element.width or 64) for it in numbers) if fits else ()

    # Where pointers lead

    def places(self, pointer: Term) -> Places:
        if (places := self._places.get(pointer)) is None:
            # In place first, since invalid IR may define a value by itself.
            self._places[pointer] = {}
            places = self._places[pointer] = self._find(pointer)
        return places

    def _find(self, pointer: Term) -> Places:
        if pointer.kind is Kind.SHIFT:
            constant, multiples, *_ = pointer.data
            before = self.places(pointer.args[0]).items()
            return {root: None if multiples or at is None else at + constant for root, at in before}
        if not (options := pointer.options()):
            root = self.root_of(pointer)
            return {root: 0} if root else {}
        places: Places = {}
        if pointer.kind is Kind.PHI and pointer.home.is_header:
            self._trusted.append(pointer)
            options = options[:1]
            places |= self.facts.carried_places.get(self.build.terms.projections.names[pointer], {})
        for option in options:
            _merge(places, self.places(option))
        if len(places) <= MAX_PLACES:
            return places
        self._lose_all(places, pointer.home)
        return {self.unknown: None}

    def root_of(self, term: Term) -> Root | None:
        if term.kind in (Kind.CONSTANT, Kind.NOTHING):
            return None
        if term not in self._roots:
            root = self._roots[term] = self._new_root(term)
            users = term.value.users if term.value and self.build.program.features.has_targets else ()
            if any(map(spelling.declares_target, users)):
                self.facts.targets[root] = None
            if root.owner in self.facts.unseen and self.is_followed(root) and not self.is_constant(root):
                self._lose_all({root: None}, self.flow.entry)
                self.flow.is_cut_short = True
        return self._roots[term]

    def _new_root(self, term: Term) -> Root:
        allocation = self.flow.allocations.get(term)
        if allocation and allocation.storage is Storage.GLOBAL:
            return self._outside(spelling.symbol(allocation.op) or allocation.op, allocation.op)
        if term.kind is Kind.PARAMETER:
            # A port that is no cell is a flag, and has another position in each round.
            is_port = term.data >= len(self.flow.parameters) - len(self.flow.interface.inputs)
            return self.unknown if is_port else self._outside(term.data, term.data)
        if not term.value or (term.doubt and term.doubt.kind is not Assumes.CONDITIONS):
            return self.unknown
        self._made[term.value] += 1
        is_fresh = allocation and allocation.storage is not Storage.BORROWED and not allocation.doubt
        owner = Owner.FUNCTION if is_fresh else Owner.FOREIGN
        root = self.root((term.value, self._made[term.value]), owner, term.home)
        # What the function has not written itself is an input only in an object that came from outside.
        if term.kind is not Kind.INPUT and not (allocation and allocation.doubt):
            op = allocation.op if allocation else None
            root.initial.doubt = unfollowed(op) if op else part_of(term, term.home).doubt
        return root

    def _outside(self, key: Hashable, source: int | Operation) -> Root:
        is_new = key not in self.facts.roots
        root = self.root(key, Owner.CALLER, self.flow.entry)
        root.source = source
        if isinstance(source, Operation):
            # What a global holds is no input: only the module's own code knows what it can be.
            root.initial.doubt = unfollowed(source)
            program = self.build.program
            is_variable = is_new and not self.is_constant(root)
            if is_variable and spelling.symbol(source) in program.features.aliased_globals:
                root.lost = root.initial.doubt
            elif is_variable and (global_ := program.global_(source)):
                is_open = not spelling.is_internal(global_) or self.is_open_to_callbacks(root)
                self.facts.open_globals += [root] * is_open
                is_late = self.is_meddled_with or (is_open and self.flow.interface.writes_globals)
                self.facts.news += [root] * is_late
        return root

    def points_into(self, pointer: Term, root: Root) -> Term:
        if list(self.places(pointer)) == [root]:
            return self.flow.true
        return self.leads_into(pointer, root)

    def leads_into(self, pointer: Term, root: Root) -> Term:
        """As `points_into`, of a pointer that may also be null."""

        def answer(term: Term) -> Term:
            if term.options():
                return self.leads_into(term.args[0], root)
            return self.flow.true if self.root_of(term) is root else self.flow.false

        return self.build.terms.projections.ask(pointer, root, answer)

    def check_loops(self) -> None:
        """Whether each pointer in a loop stays where it was trusted to. If not, the facts now say more."""
        # What one loop has learned bears on those around and after it, which need not take a round each.
        for _ in range(_MAX_PASSES):
            if self._check_trusted():
                break
            pointers, self._trusted = self._trusted, []
            while len(self._places) > self._checked:
                self._places.popitem()
            for pointer in pointers:
                self.places(pointer)
        else:
            self.trust_holds = False
        self._trusted, self._checked = [], len(self._places)

    def _check_trusted(self) -> bool:
        is_settled = True
        for pointer in self._trusted:
            trusted, header = self._places[pointer], pointer.home
            places, outermost = dict(trusted), header.loop and header.loop.and_outer()[-1]
            for option in pointer.options()[1:]:
                _merge(places, self.places(option))
            # These stand for one object after another: what a trip allocates, or the next link of a list.
            many = {
                root: None
                for root in places
                if root.home.order >= header.order or (root.parent and root.parent[0] in trusted)
            }
            many |= {root.parent[0]: None for root in many if root.parent}
            self._lose_all(dict.fromkeys(many), header)
            places = {root: at for root, at in places.items() if root not in many or root in trusted}
            places |= {self.unknown: None} if many else {}
            if places != trusted:
                self.facts.carried_places[self.build.terms.projections.names[pointer]] = places
                # What went through the pointer may have been meant for these, or been taken for them wrongly.
                missed = [*filter(self.is_followed, places)]
                self.facts.news += [it for it in missed if it not in trusted or it.is_used_in(outermost)]
                callers = {it for it in missed if it.owner is Owner.CALLER}
                self.trust_holds &= bool(trusted) and callers <= trusted.keys()
                is_settled = False
        return is_settled

    def _lose_all(self, places: Places, node: Node) -> None:
        op = node.op or self.build.function.body.blocks[0].operations[0]
        for root in places:
            self.facts.lose(root, unfollowed(op), node.loop or self.build.loop)

    # What cells hold

    def read(self, root: Root, offset: int, type_: Type | None) -> Term:
        return self.aggregates.member(self.content(root), offset, type_)

    def content(self, root: Root) -> Term:
        root.is_read, root.used_at = True, len(self.flow.nodes) - 1
        return self.build.content(root)

    def write(self, root: Root, offset: int, term: Term) -> None:
        build = self.build
        build.memory.write(
            root, self.aggregates.with_members(build.content(root), {offset: term}, build.node)
        )
        build.note_write(root, offset)
        root.used_at = len(self.flow.nodes) - 1

    def replace(self, root: Root, content: Term) -> None:
        self.build.memory.write(root, content)
        self.build.note_write(root, None)
        root.used_at = len(self.flow.nodes) - 1

    def claim(
        self, op: Operation, root: Root, offset: int, type_: Type | None, is_store: bool = True
    ) -> bool:
        """Whether the cell can be followed, which it cannot if it overlaps another or is one too many."""
        cells, size = root.cells, self.target.layout(type_).size or 0
        if offset in cells and self.target.layout(cells[offset]).size == size:
            cells[offset] = cells[offset] if is_scalar(type_) else type_
            return self.is_followed(root)
        near = (
            cells if len(cells) < _WIDEST_CELL else cells.keys() & range(offset - _WIDEST_CELL, offset + size)
        )
        overlapped = [at for at in near if -size < offset - at < (self.target.layout(cells[at]).size or 0)]
        # Anything may be read byte by byte, which should not stand in the way of what it holds.
        is_peek = size == 1 and not is_store and not is_flag(type_)
        is_port = root.owner is Owner.CALLER and is_scalar(type_) and not is_flag(type_)
        has_room = len(cells) < (_MAX_NUMBERS if is_port and not root.pointers else layout.MAX_CELLS)
        if not (overlapped or (is_peek and root.owner is Owner.FUNCTION)) and has_room:
            cells[offset] = type_
            self.facts.news += [root] * (offset in root.peeked)
            return self.is_followed(root)
        if is_peek:
            root.peeked.add(offset)
        are_numbers = is_scalar(type_) and not any(map(root.is_pointer, overlapped))
        if not (are_numbers or (is_peek and self.build.program.effects(op).loads)):
            self.build.lose(root, unfollowed(op))
        return False

    def note_free(self, pointer: Term, guard: Term) -> None:
        """What a freed object holds can no longer be reached through it."""
        for root in [root for root in self.places(pointer) if root.pointers]:
            here = self.build.term(Kind.AND, guard, self.leads_into(pointer, root))
            self.write(
                self.shadow((root, "freed"), root.home),
                0,
                self.build.term(Kind.OR, self._is_freed(root), here),
            )

    def _is_freed(self, root: Root) -> Term:
        return self.read(self.shadow((root, "freed"), root.home), 0, None)

    def unless_freed(self, root: Root, held: Term) -> Term:
        is_freed = self._is_freed(root) if (root, "freed") in self.facts.roots else self.flow.false
        return (
            held
            if is_freed.kind is Kind.NOTHING
            else select(is_freed, self.flow.nothing, held, self.build.node)
        )

    def note_pointer(self, root: Root, offset: int) -> None:
        if offset not in root.pointers:
            root.pointers[offset] = None
            if root.is_searched and self.build.loop:
                self.facts.news.append(root)

    def pointers_in(self, root: Root) -> list[Term]:
        """The buffers that the function has put there."""
        root.is_searched = True
        return [self.read(root, offset, root.cells.get(offset)) for offset in list(root.pointers)]

    def source(self, root: Root) -> int | Operation:
        """How the function's interface names an object of the caller's."""
        if not root.parent:
            return root.source
        position: int = self._initial(*root.parent, root.parent[0].cells.get(root.parent[1])).data
        return position

    def _initial(self, root: Root, offset: int, type_: Type | None) -> Term:
        if root.is_shadow:
            return self.flow.nothing
        at, rest = divmod(offset, self.build.terms.target.size_of(type_) or 1)
        if not rest and 0 <= at < len(table := self.table(root, type_)):
            return self.build.terms.constant(table[at])
        if start := self._start_of(root):
            return self.aggregates.member(start, offset, type_)
        if root.owner is not Owner.CALLER:
            return part_of(root.initial, root.home)
        source = self.source(root)
        term = self.flow.input(Port(PortKind.CELL, source, offset), type_)
        if term not in self._roots:
            inner = self.root((root, offset), Owner.CALLER, self.flow.entry, (root, offset))
            self._roots[term], function = inner, self.build.function
            # A recursion would reach one load further with each round.
            if function.op and (inner.depth > MAX_DEPTH or function.is_recursive):
                inner.lost = inner.lost or Doubt(Assumes.MEMORY, function.op, function.name)
            term.doubt = inner.initial.doubt = root.initial.doubt
            if isinstance(type_, Box) and not self.build.program.tables.type_facts(type_).owns:
                self.facts.targets[inner] = None
        return term

    def _start_of(self, root: Root) -> Term | None:
        """What a global was initialised with, if it still holds that when the function begins."""
        program, terms = self.build.program, self.build.terms
        global_ = program.global_(root.source) if isinstance(root.source, Operation) else None
        if not global_ or not (self.is_constant(root) or self.build.function.starts_process):
            return None
        last = [
            op for region in global_.regions[:1] for op in region.blocks[-1].operations[-1:] if op.operands
        ]
        if last:
            term, type_ = terms.of(last[0].operands[0]), program.type_of(last[0].operands[0])
            if layout.is_aggregate(type_) or term.is_constant(False):
                return term
        elif (number := spelling.constant(global_)) is not None:
            term = terms.constant(number)
        else:
            # The file says what it holds, so that is no input.
            return unknown(self.flow.entry, unfollowed(global_))
        return self.aggregates.with_members(unknown(self.flow.entry, global_), {0: term}, self.flow.entry)
