"""Where each holder of a family is still needed, and the points at which it stops being so."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator
from enum import Enum, auto
from functools import cached_property
from typing import NamedTuple

from memlint.dialects.effects import Passes
from memlint.fixes.families import Family, Holder
from memlint.fixes.wiring import CHOOSERS, Point, Wiring
from memlint.ir import Block, Operation, Value


class Style(Enum):
    # A buffer goes with the value that it is handed to, and branches that do not hand it on let go of it.
    MOVING = auto()
    # A value stays as long as any that it is handed to, as far as its scope reaches.
    LENDING = auto()


class _Use(NamedTuple):
    point: Point
    # The op at the point takes the value on, so that it need not last beyond.
    hands_on: bool = False


class _Span(NamedTuple):
    value: Value
    first: int
    last: int


class Lifetimes:
    def __init__(self, wiring: Wiring, family: Family, style: Style) -> None:
        self.wiring = wiring
        self.family = family
        self.style = style
        # The holders that each point is the last to need.
        self.deaths: dict[Point, list[Value]] = defaultdict(list)
        self._spans: dict[Block, list[_Span]] = defaultdict(list)
        for value, holder in family.holders.items():
            uses = list(self._uses(holder))
            if style is Style.LENDING:
                uses += self._lent(holder)
            self._trace(value, wiring.definition(value), uses)

    def _uses(self, holder: Holder) -> Iterator[_Use]:
        wiring = self.wiring
        for user in holder.users:
            point = wiring.before(user)
            takes = self._moves_operands(user) if user.regions else user is wiring.end(user.block).op
            yield _Use(point, takes and not holder.views.isdisjoint(user.operands))
        if holder.is_pinned:
            ends = map(wiring.end, wiring.definition(holder.value).block.region.blocks)
            yield from (_Use(end) for end in ends if wiring.is_in_scope(holder.value, end))

    def _moves_operands(self, op: Operation) -> bool:
        effects = self.wiring.effects(op)
        return effects.passes in (Passes.ALL, Passes.RESULTS) and effects.yields and not effects.token

    def _lent(self, lender: Holder) -> Iterator[_Use]:
        seen, pending = {lender.value}, list(lender.flows_to)
        while pending:
            if (value := pending.pop()) not in seen:
                seen.add(value)
                holder, born = self.family.holders[value], self.wiring.definition(value)
                pending += holder.flows_to
                if value.owner is not lender.value.owner and self.wiring.is_in_scope(lender.value, born):
                    yield _Use(Point(born.block, born.position - 1))
                    yield from (_Use(use.point) for use in self._uses(holder))

    def _trace(self, value: Value, born: Point, uses: list[_Use]) -> None:
        wiring = self.wiring
        # For each block, its last op that uses the value, and the uses by and within that op.
        last: dict[Block, tuple[int, list[_Use]]] = {born.block: (born.position - 1, [])}
        for use in uses:
            if point := wiring.within(born.block.region, use.point):
                if point.block not in last or last[point.block][0] < point.position:
                    last[point.block] = (point.position, [])
                if last[point.block][0] == point.position:
                    last[point.block][1].append(use)
        needed = dict.fromkeys(last)
        pending = [block for block in last if block is not born.block]
        while pending:
            for handover in wiring.incoming(pending.pop()):
                if (block := handover.source.block) not in needed and block.region is born.block.region:
                    needed[block] = None
                    pending.append(block)
        for block in needed:
            position, final = last.get(block, (-1, []))
            end = wiring.end(block)
            if not self._leaves_by_branch(value, end, born.block, needed):
                end = self._ends_in_block(value, Point(block, position), final, end)
            self._spans[block].append(_Span(value, born.position if block is born.block else 0, end.position))

    def _leaves_by_branch(self, value: Value, end: Point, home: Block, needed: dict[Block, None]) -> bool:
        if not (end.op and end.op.successors):
            return False
        views, handovers = self.family.holders[value].views, self.wiring.outgoing(end.op)
        dropping = [
            handover
            for handover in handovers
            if (handover.target is home or handover.target not in needed)
            and views.isdisjoint(handover.values)
        ]
        if len(dropping) == len(handovers):
            return False
        for source, _, block in dropping:
            if isinstance(block, Block) and len(self.wiring.incoming(block)) == 1:
                self._spans[block].append(_Span(value, 0, 0))
                self.deaths[Point(block, 0)].append(value)
            else:
                self.deaths[source].append(value)
        return True

    def _ends_in_block(self, value: Value, point: Point, final: list[_Use], end: Point) -> Point:
        """The last point that needs the value, given the last op that does."""
        own = [use for use in final if use.point == point]
        if point == end and any(use.hands_on for use in own):
            return point
        if final and point != end and all(use.hands_on and use.point == point for use in final):
            return point
        if final and not own and (op := point.op) and self._lets_go_inside(op):
            for source, _, target in self.wiring.outgoing(op):
                if isinstance(target, Block):
                    self._trace(value, Point(target, 0), final)
                else:
                    self.deaths[source].append(value)
            return point
        last = end if point == end else point.after
        self.deaths[last].append(value)
        return last

    def _lets_go_inside(self, op: Operation) -> bool:
        is_choice = self.style is Style.MOVING and self.wiring.effects(op).control in CHOOSERS
        return is_choice and not self.family.is_plain and op in self._eventful

    @cached_property
    def _eventful(self) -> dict[Operation, None]:
        """The family's events, and the ops around them and around its holders."""
        wiring, events = self.wiring, self.family.events
        blocks = [*(op.block for op in events), *(wiring.definition(v).block for v in self.family.holders)]
        return dict.fromkeys([*events, *(op for block in blocks for op in wiring.enclosing(block))])

    @cached_property
    def _live(self) -> dict[Block, dict[int, list[Value]]]:
        """At each point that matters, the holders that its own block needs."""
        wiring = self.wiring
        inner = [block for op in self._eventful for region in op.regions for block in region.blocks]
        marks = {block: {0, wiring.end(block).position} for block in (*self._spans, *inner)}
        for op in self._eventful:
            position = wiring.positions[op]
            marks.setdefault(op.block, set()).update((position, position + 1))
        for block, position, _ in self.deaths:
            marks[block].add(position)
        live: dict[Block, dict[int, list[Value]]] = {}
        for block, marked in marks.items():
            positions = sorted(marked)
            live[block] = {position: [] for position in positions}
            for value, first, last in self._spans.get(block, ()):
                for position in positions[bisect_left(positions, first) : bisect_right(positions, last)]:
                    live[block][position].append(value)
        return live

    def points(self) -> Iterator[Point]:
        """Where it may have to be known what the holders own."""
        return (Point(block, position) for block, live in self._live.items() for position in live)

    def live_at(self, point: Point) -> list[Value]:
        """Those that die there too."""
        if point.way is not None and point.op:
            return [*self._live_on_way(point, point.op), *self.deaths.get(point, ())]
        around = (self._live_across(self.wiring.before(op)) for op in self.wiring.enclosing(point.block))
        return [*self._live[point.block][point.position], *(value for live in around for value in live)]

    def _live_across(self, point: Point) -> list[Value]:
        live = self._live[point.block]
        later = set(live[point.position + 1])
        return [value for value in live[point.position] if value in later]

    def _live_on_way(self, point: Point, op: Operation) -> list[Value]:
        [handover] = (handover for handover in self.wiring.outgoing(op) if handover.source == point)
        target = handover.target
        beyond = Point(target, 0) if isinstance(target, Block) else point.after
        kept = {self.family.holder_of.get(value) for value in handover.values if value}
        if beyond.block in self._live:
            kept.update(value for value in self.live_at(beyond) if value.owner is not target)
        outer = set(self.live_at(point.before)).difference(self._live[point.block][point.position])
        return [value for value in self.live_at(point.before) if value in kept or value in outer]
