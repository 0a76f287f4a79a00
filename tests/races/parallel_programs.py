"""Random parallel programs, as MLIR and as something that can be run thread by thread."""

from collections import defaultdict
from itertools import combinations, product
from typing import NamedTuple

SIZE = 12
TYPES = {
    "%a": f"memref<{SIZE}xindex>",
    "%b": f"memref<{SIZE}xindex>",
    "%tile": f"memref<{SIZE}xindex, #gpu.address_space<workgroup>>",
}
BLOCKS, THREADS = 2, 3


class Index(NamedTuple):
    factors: dict
    constant: int

    def value(self, numbers):
        return (sum(numbers[name] * factor for name, factor in self.factors.items()) + self.constant) % SIZE

    def text(self):
        terms = [f"d{at} * {factor}" for at, factor in enumerate(self.factors.values())]
        inputs = ", ".join(f"d{at}" for at in range(len(terms)))
        total = " + ".join([*terms, str(self.constant)])
        return f"affine.apply affine_map<({inputs}) -> (({total}) mod {SIZE})>({', '.join(self.factors)})"


class Statement(NamedTuple):
    # "load", "store", "atomic", "barrier", "if", "for", "parallel", or one of OpenMP's.
    kind: str
    buffer: str = ""
    index: Index | None = None
    counter: str = ""
    count: int = 0
    body: tuple = ()
    nowait: bool = False


class Generator:
    def __init__(self, random, style):
        self.random, self.style, self.names = random, style, 0

    def program(self):
        if self.style == "loops":
            return [self.loop("parallel", [], 2, False)]
        return self.block(["%block", "%thread"] if self.style == "kernel" else [], 2, True)

    def index(self, counters):
        """Mostly one element for each thread, so that many programs are free of races."""
        pick = self.random.choice
        if self.random.random() < 0.75:
            own = (
                {"%block": THREADS, "%thread": 1}
                if self.style == "kernel"
                else dict.fromkeys(counters[:1], 1)
            )
            return Index(own, pick([0, 0, 0, 1, 6]))
        return Index({it: pick([0, 1, 2, 3, 6]) for it in counters}, pick(range(4)))

    def loop(self, kind, counters, depth, may_sync):
        self.names += 1
        name = f"%i{self.names}"
        inner = [name, *counters] if kind == "wsloop" else [*counters, name]
        body = self.block(inner, depth - 1, may_sync and kind == "for")
        return Statement(kind, "", None, name, self.random.randint(1, 3), body, self.random.random() < 0.4)

    def block(self, counters, depth, may_sync):
        return tuple(
            self.statement(counters, depth, may_sync) for _ in range(self.random.randint(1, 3 + may_sync))
        )

    def statement(self, counters, depth, may_sync):
        is_team = self.style == "openmp" and may_sync
        kinds = ["load", "atomic"] if is_team else ["load", "load", "store", "store", "atomic"]
        kinds += ["barrier"] * 2 * may_sync + ["for", "if"] * (depth > 0)
        kinds += ["parallel"] * (self.style == "loops" and depth > 0) + [
            "wsloop",
            "wsloop",
            "single",
        ] * is_team
        match kind := self.random.choice(kinds):
            case "barrier":
                return Statement(kind)
            case "for" | "parallel" | "wsloop":
                return self.loop(kind, counters, depth, may_sync)
            case "single":
                return Statement(kind, body=self.block(counters, 0, False), nowait=self.random.random() < 0.4)
            case "if":
                # All threads of a team get to a barrier, or none.
                is_uniform = may_sync and self.random.random() < 0.5
                index = Index({it: 5 for it in counters if it != "%thread" or not is_uniform}, 1)
                return Statement(kind, index=index, body=self.block(counters, depth - 1, is_uniform))
        buffers = [*TYPES] if self.style == "kernel" else ["%a", "%b"]
        return Statement(kind, self.random.choice(buffers), self.index(counters))


class Printer:
    def __init__(self, style, program):
        self.lines = [f"func.func @entry(%a: {TYPES['%a']}, %b: {TYPES['%b']}) {{"]
        self.lines += [f"%c{it} = arith.constant {it} : index" for it in range(7)]
        if style == "kernel":
            self.lines.append(
                f"gpu.launch blocks(%block, %by, %bz) in (%gx = %c{BLOCKS}, %gy = %c1, %gz = %c1) "
                f"threads(%thread, %ty, %tz) in (%sx = %c{THREADS}, %sy = %c1, %sz = %c1) "
                f"workgroup(%tile : {TYPES['%tile']}) {{"
            )
        self.lines += ["omp.parallel {"] * (style == "openmp")
        self.dialect = "gpu" if style == "kernel" else "omp"
        # Of each statement, by its identity.
        self.line_of = {}
        self.block(program)
        self.lines += [f"{self.dialect}.terminator", "}"] * (style != "loops") + ["return", "}"]

    def block(self, statements):
        for it in statements:
            name = f"%v{len(self.lines)}"
            self.lines += [f"{name} = {it.index.text()}"] if it.index else []
            self.line_of[id(it)] = len(self.lines) + 1
            opening, closing = self.spelled(it, name)
            self.lines += opening
            self.block(it.body)
            self.lines += closing

    def spelled(self, it, name):
        element, type_, nowait = f"{it.buffer}[{name}]", TYPES.get(it.buffer), "nowait" * it.nowait
        bounds = f"(%c0) to (%c{it.count}) step (%c1)"
        return {
            "load": ([f"{name}_ = memref.load {element} : {type_}"], []),
            "store": ([f"memref.store {name}, {element} : {type_}"], []),
            "atomic": ([f"{name}_ = memref.atomic_rmw addi %c1, {element} : (index, {type_}) -> index"], []),
            "barrier": ([f"{self.dialect}.barrier"], []),
            "if": ([f"{name}_ = arith.cmpi slt, {name}, %c6 : index", f"scf.if {name}_ {{"], ["}"]),
            "for": ([f"scf.for {it.counter} = %c0 to %c{it.count} step %c1 {{"], ["}"]),
            "parallel": ([f"scf.parallel ({it.counter}) = {bounds} {{"], ["}"]),
            "wsloop": (
                [f"omp.wsloop {nowait} {{", f"omp.loop_nest ({it.counter}) : index = {bounds} {{"],
                ["omp.yield", "}", "}"],
            ),
            "single": ([f"omp.single {nowait} {{"], ["omp.terminator", "}"]),
        }[it.kind]


class Event(NamedTuple):
    statement: Statement
    block: int
    thread: int
    phase: int
    # The trip of each parallel loop around it, by the run of that loop.
    trips: dict
    # The piece of shared work that it is part of, which any one thread may take.
    work: tuple | None


class Thread:
    def __init__(self, events, block, thread):
        self.events, self.block, self.thread, self.phase = events, block, thread, 0

    def run(self, statements, numbers, trips, work):
        for it in statements:
            here = id(it), *(value for name, value in numbers.items() if name != "%thread")
            if it.buffer:
                place = it.buffer, it.index.value(numbers), self.block * (it.buffer == "%tile")
                self.events[place].append(Event(it, self.block, self.thread, self.phase, trips, work))
            elif it.kind == "if" and it.index.value(numbers) < 6:
                self.run(it.body, numbers, trips, work)
            elif it.kind == "single":
                self.run(it.body, numbers, trips, here)
            for count in range(it.count):
                its = trips | {here: count} if it.kind == "parallel" else trips
                self.run(
                    it.body,
                    numbers | {it.counter: count},
                    its,
                    (here, count) if it.kind == "wsloop" else work,
                )
            self.phase += it.kind == "barrier" or (it.kind in ("wsloop", "single") and not it.nowait)


def are_concurrent(a, b):
    if a.block != b.block or any(b.trips.get(loop, trip) != trip for loop, trip in a.trips.items()):
        return True
    return a.thread != b.thread and a.phase == b.phase and not (a.work and a.work == b.work)


def racing_writes(style, program):
    """The statements that write in some race."""
    events, found = defaultdict(list), []
    for block, thread in product(
        range(BLOCKS if style == "kernel" else 1), range(1 if style == "loops" else THREADS)
    ):
        Thread(events, block, thread).run(program, {"%block": block, "%thread": thread}, {}, None)
    for pair in (pair for its in events.values() for pair in combinations(its, 2)):
        kinds = {it.statement.kind for it in pair}
        if kinds not in ({"load"}, {"atomic"}) and are_concurrent(*pair):
            found.append([it.statement for it in pair if it.statement.kind != "load"])
    return found
