"""The verbs with which a game writes its program."""

from collections.abc import Callable, Mapping

from sims.program.habits import Habit
from sims.program.nodes import (
    BEFORE_THE_DICE,
    YES_OR_NO,
    Apply,
    Block,
    Branch,
    Choose,
    Halt,
    Labelled,
    Leave,
    Loop,
    NewRound,
    NewStage,
    Node,
    Pick,
    Rolls,
    Side,
    Sights,
)
from sims.program.state import Condition, Step, Tell
from sims.program.variables import hidden

Body = Callable[["Builder"], None]
_TAKEN = hidden("taken")


class Builder:
    """Collects nodes, which nodes.py explains. A body is a function that adds more of them.

    The engine learns what a step or a condition reads and writes by calling it on empty columns,
    so each must use the same variables whatever their values.
    """

    def __init__(self) -> None:
        self.is_opaque = self.counts_rounds = False
        self.sights: Sights = {}
        self.habits: tuple[Habit, ...] = ()
        self._nodes: list[Node] = []

    def add(self, *nodes: Node) -> None:
        self._nodes += nodes

    def apply(self, step: Step, dice: Rolls, tell: Tell | None = None) -> None:
        self.add(Apply(step, dice, tell))

    def assign(self, values: Mapping[str, int], tell: Tell | None = None) -> None:
        self.apply(lambda state, roll: values, {}, tell)

    def when(self, condition: Condition, body: Body, otherwise: Body | None = None) -> None:
        self.add(Branch(condition, self.block(body), self.block(otherwise)))

    def repeat(
        self, going: Condition, body: Body, most: int | None = None, *, patience: int = 0
    ) -> None:
        self.add(Loop(going, self.block(body), most, patience))

    def rounds(self, going: Condition, body: Body, most: int | None = None) -> None:
        """The same, where each turn is one of the rounds that pacing follows."""
        self.add(Loop(going, (NewRound(), *self.block(body)), most))

    def new_round(self) -> None:
        self.add(NewRound())

    def may(self, name: str, body: Body, otherwise: Body | None = None) -> None:
        self.add(*yes_or_no(name, self.block(body), self.block(otherwise)))

    def stop(self) -> None:
        self.add(Leave())

    def refuse(self, condition: Condition, message: str) -> None:
        """The question is refused if a trial meets the condition, or is not too unlikely to."""
        self.add(Branch(condition, (Halt(message),)))

    def give_up(self, condition: Condition) -> None:
        self.add(Branch(condition, (Halt(),)))

    def stage(self, body: Body, label: str) -> None:
        self.add(NewStage(), Labelled(self.block(body), label))

    def aside(self, body: Body) -> None:
        self.add(Labelled(self.block(body), indent=1))

    def block(self, body: Body | None) -> Block:
        """The nodes that `body` adds."""
        outer, self._nodes = self._nodes, []
        if body:
            body(self)
        block, self._nodes = tuple(self._nodes), outer
        return block


def yes_or_no(
    name: str,
    body: Block,
    otherwise: Block,
    side: Side = Side.PLAYER,
    site: str = "",
    when: str = BEFORE_THE_DICE,
) -> Block:
    """A choice of two actions: 0 declines the body, and 1 takes it."""
    choice = Choose((Pick(name, _TAKEN, lambda state: (0, 1), side, YES_OR_NO, site, when=when),))
    return choice, Branch(lambda state: state[_TAKEN] == 1, body, otherwise)
