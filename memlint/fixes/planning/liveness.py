"""Where each base of an alias class is live, and the points at which it dies."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from memlint.dialects.effects import Passes
from memlint.fixes.planning.control_flow import CHOOSERS, SourceFlow
from memlint.fixes.planning.escapes import AliasClass, Base
from memlint.fixes.rewrites import Point
from memlint.graphs.search import postorder
from memlint.ir import Block, Operation, Value


class _Use(NamedTuple):
    point: Point
    # The op at the point takes the value on, so that it need not last beyond.
    moves: bool = False


class _Range(NamedTuple):
    value: Value
    first: int
    last: int


class Liveness:
    """A buffer moves with the value that it is passed to, and branches that do not pass it let go of it.

    If it `lends` instead, a value lives as long as any that it is passed to, as far as its scope reaches.
    """

    def __init__(self, flow: SourceFlow, aliases: AliasClass, lends: bool = False) -> None:
        self.flow = flow
        self.aliases = aliases
        self.lends = lends
        self.deaths: dict[Point, list[Value]] = defaultdict(list)
        self._ranges: dict[Block, list[_Range]] = defaultdict(list)
        for value, base in aliases.bases.items():
            self._trace(value, flow.definition(value), [*self._uses(base), *self._lent(base)])

    def _uses(self, base: Base) -> Iterator[_Use]:
        flow = self.flow
        for user in base.users:
            point = flow.before(user)
            if user.regions:
                effects = flow.effects(user)
                takes = (
                    effects.passes in (Passes.ALL, Passes.RESULTS) and effects.yields and not effects.token
                )
            else:
                takes = user is user.block.operations[-1] and point == flow.end(user.block)
            yield _Use(point, takes and not base.views.isdisjoint(user.operands))
        if base.lives_to_end:
            ends = map(flow.end, flow.definition(base.value).block.region.blocks)
            yield from (_Use(end) for end in ends if flow.is_in_scope(base.value, end))

    def _lent(self, lender: Base) -> Iterator[_Use]:
        bases = self.aliases.bases
        for value in postorder(lender.flows_to if self.lends else (), lambda it: bases[it].flows_to):
            born = self.flow.definition(value)
            if value.owner is not lender.value.owner and self.flow.is_in_scope(lender.value, born):
                yield _Use(Point(born.block, born.position - 1))
                yield from (_Use(use.point) for use in self._uses(bases[value]))

    def _trace(self, value: Value, born: Point, uses: list[_Use]) -> None:
        flow = self.flow
        # For each block, its last op that uses the value, and the uses by and within that op.
        last: dict[Block, tuple[int, list[_Use]]] = {born.block: (born.position - 1, [])}
        for use in uses:
            if point := flow.within(born.block.region, use.point):
                if point.block not in last or last[point.block][0] < point.position:
                    last[point.block] = (point.position, [])
                if last[point.block][0] == point.position:
                    last[point.block][1].append(use)
        for block in (live := flow.leading_to(last, born.block)):
            position, final = last.get(block, (-1, []))
            end = flow.end(block)
            if not self._dies_on_edges(value, end, born.block, live):
                end = self._dies_in_block(value, Point(block, position), final, end)
            self._ranges[block].append(
                _Range(value, born.position if block is born.block else 0, end.position)
            )

    def _dies_on_edges(self, value: Value, end: Point, home: Block, live: dict[Block, None]) -> bool:
        """Unless it dies on all of them, and so may as well before the branch."""
        if not (end.op and end.op.successors):
            return False
        views, edges = self.aliases.bases[value].views, self.flow.outgoing(end.op)
        dying = [
            it for it in edges if (it.target is home or it.target not in live) and views.isdisjoint(it.values)
        ]
        if len(dying) == len(edges):
            return False
        for source, _, block in dying:
            if isinstance(block, Block) and len(self.flow.incoming(block)) == 1:
                self._ranges[block].append(_Range(value, 0, 0))
                self.deaths[Point(block, 0)].append(value)
            else:
                self.deaths[source].append(value)
        return True

    def _dies_in_block(self, value: Value, point: Point, final: list[_Use], end: Point) -> Point:
        """The last point that needs the value, given the last op that does."""
        moves = [use.moves for use in final if use.point == point]
        if any(moves) and (point == end or (all(moves) and len(moves) == len(final))):
            return point
        if final and not moves and (op := point.op) and self._dies_inside(op):
            for source, _, target in self.flow.outgoing(op):
                if isinstance(target, Block):
                    self._trace(value, Point(target, 0), final)
                else:
                    self.deaths[source].append(value)
            return point
        last = end if point == end else point.after
        self.deaths[last].append(value)
        return last

    def _dies_inside(self, op: Operation) -> bool:
        return not self.lends and self.flow.effects(op).control in CHOOSERS and op in self._eventful

    @cached_property
    def _eventful(self) -> dict[Operation, None]:
        """The class's events, and the ops around them and around its bases."""
        flow, events = self.flow, self.aliases.events
        blocks = [
            *(op.block for op in events),
            *(flow.definition(value).block for value in self.aliases.bases),
        ]
        return dict.fromkeys([*events, *(op for block in blocks for op in flow.enclosing(block))])

    @cached_property
    def _live(self) -> dict[Block, dict[int, list[Value]]]:
        """At each point that matters, the bases that its own block needs."""
        inner = [block for op in self._eventful for region in op.regions for block in region.blocks]
        marks = {block: {0, self.flow.end(block).position} for block in (*self._ranges, *inner)}
        for block, position, _ in map(self.flow.before, self._eventful):
            marks.setdefault(block, set()).update((position, position + 1))
        for block, position, _ in self.deaths:
            marks[block].add(position)
        live: dict[Block, dict[int, list[Value]]] = {}
        for block, marked in marks.items():
            positions = sorted(marked)
            live[block] = {position: [] for position in positions}
            for value, first, last in self._ranges.get(block, ()):
                for position in positions[bisect_left(positions, first) : bisect_right(positions, last)]:
                    live[block][position].append(value)
        return live

    def points(self) -> Iterator[Point]:
        """Where it may have to be known what the bases own."""
        return (Point(block, position) for block, live in self._live.items() for position in live)

    def live_at(self, point: Point) -> list[Value]:
        """Those that die there too."""
        if point.way is not None and point.op:
            return [*self._live_on_way(point, point.op), *self.deaths.get(point, ())]
        live = list(self._live[point.block][point.position])
        for block, position, _ in map(self.flow.before, self.flow.enclosing(point.block)):
            later = set(self._live[block][position + 1])
            live += (value for value in self._live[block][position] if value in later)
        return live

    def _live_on_way(self, point: Point, op: Operation) -> list[Value]:
        [(_, passed, target)] = (edge for edge in self.flow.outgoing(op) if edge.source == point)
        beyond = Point(target, 0) if isinstance(target, Block) else point.after
        kept = {self.aliases.base_of.get(value) for value in passed if value}
        if beyond.block in self._live:
            kept.update(value for value in self.live_at(beyond) if value.owner is not target)
        own = set(self._live[point.block][point.position])
        return [value for value in self.live_at(point.before) if value in kept or value not in own]
