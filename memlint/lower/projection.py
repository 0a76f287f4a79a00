"""Asks a question of a term that is a choice among others, such as "are you null?", by asking each of those.

The answer is a choice among their answers. At a join, that is one more parameter of the same node.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence

from memlint.core.flow import Flow
from memlint.core.graph import Edge, Kind, Node, Term

# What an edge passes for a parameter that the program itself does not have.
Derivation = Callable[[Edge], Term]


def are_equal(first: Term, second: Term) -> bool:
    return first is second or (first.kind is second.kind is Kind.CONSTANT and first.data == second.data)


def select(flag: Term, if_true: Term, if_false: Term, home: Node) -> Term:
    if flag.kind is Kind.CONSTANT or are_equal(if_true, if_false):
        return if_false if flag.is_constant(False) else if_true
    return Term(Kind.SELECT, home, (flag, if_true, if_false))


class Projections:
    def __init__(self, flow: Flow) -> None:
        self.flow = flow
        self._answers: dict[tuple[Term, Hashable], Term] = {}
        self._derivations: dict[Node, dict[int, Derivation]] = defaultdict(dict)
        # Names for the parameters of loops' headers, which are the same each time a function is lowered.
        self.names: dict[Term, Hashable] = {}
        self._pending = Term(Kind.NOTHING, flow.entry)

    def join(self, node: Node, args: Sequence[Term]) -> Term:
        """The term that is each of `args` after the edge at the same position."""
        if all(are_equal(arg, args[0]) for arg in args):
            return args[0]
        for edge, arg in zip(node.incoming, args, strict=True):
            edge.args.append(arg)
        return node.add_param()

    def carry(self, header: Node, name: Hashable, derive: Derivation) -> Term:
        """A new parameter of a loop's header. `complete` must follow for each edge, later ones too."""
        param = header.add_param()
        self.names[param], self._derivations[header][param.data] = name, derive
        for edge in header.incoming:
            edge.args.append(self._pending)
        return param

    def complete(self, edge: Edge) -> None:
        edge.args += [self._pending] * (len(edge.target.params) - len(edge.args))
        for position in range(len(edge.args)):
            self._arg(edge, position)

    def _arg(self, edge: Edge, position: int) -> Term:
        if edge.args[position] is self._pending:
            edge.args[position] = self._derivations[edge.target][position](edge)
        return edge.args[position]

    def ask(self, term: Term, question: Hashable, answer: Callable[[Term], Term]) -> Term:
        """`answer` is only given terms that are no choice."""
        if known := self._answers.get((term, question)):
            return known
        node = term.home
        if term.kind is Kind.SELECT:
            flag, if_true, if_false = term.args
            known = select(
                flag, self.ask(if_true, question, answer), self.ask(if_false, question, answer), node
            )
        elif term.kind is not Kind.PHI:
            known = answer(term)
        elif node.is_header:
            known = self._answers[term, question] = self.carry(
                node,
                (self.names.get(term), question),
                lambda edge: self.ask(self._arg(edge, term.data), question, answer),
            )
            for edge in node.incoming:
                self._arg(edge, known.data)
        else:
            known = self.join(node, [self.ask(arg, question, answer) for arg in term.inputs()])
        return self._answers.setdefault((term, question), known)

    def alternatives(self, choice: Term, most: int) -> list[tuple[Term, Term]]:
        """Each term that the choice may be, after the flag that it is; none if they are many or a loop's."""
        seen, leaves = [choice], []
        for term in seen:
            if term.kind not in (Kind.PHI, Kind.SELECT):
                leaves.append(term)
            elif term.home.is_header or len(seen) > 3 * most:
                return []
            else:
                seen += [option for option in term.options() if option not in seen]

        def flag(leaf: Term) -> Term:
            return self.ask(choice, leaf, lambda term: self.flow.true if term is leaf else self.flow.false)

        return [(flag(leaf), leaf) for leaf in leaves] if len(leaves) <= most else []
