"""The verbs in which a process says what happens to a crowd of trials."""

from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import replace

from sims.arrays import Ints
from sims.dice.die import Die
from sims.engine.script import (
    MAX_PLAYED_STEPS,
    Apply,
    Block,
    Dice,
    Halt,
    May,
    Node,
    Pause,
    Repeat,
    Scope,
    Script,
    Sights,
    Stop,
    When,
    walk,
)
from sims.engine.state import Condition, Step, Tell

Body = Callable[["Crowd"], None]


class Crowd:
    """Writes down what it is told as a script.

    The engine learns what a step or a condition reads and writes by calling it on empty columns,
    so each must use the same names whatever the values.
    """

    def __init__(self, counts_turns: bool = False) -> None:
        self.is_opaque = False
        self.sights: Sights = {}  # What a player knows at a choice, beside their own variables.
        self.habits: Mapping[str, float] = {}  # The chance of taking each choice that is fixed.
        # States that the process is likely to pass through. Searching from them all at once, as if
        # they too were starts, is quicker than finding them a step at a time.
        self.other_starts: Mapping[str, Ints] = {}
        # Columns that steer nothing, each with the one metric that reads it. They multiply the
        # states, so best play is found without them, and a table that is too large drops them.
        self.logs: Mapping[str, str] = {}
        self._nodes: list[Node] = []
        self._columns: dict[str, int] = {}
        self._counts_turns = counts_turns
        self._used: Counter[str] = Counter()
        self._place, self._depth = "", 0

    def apply(self, step: Step, dice: Dice, tell: Tell | None = None) -> None:
        """Roll the dice for every trial and make the step's changes."""
        addresses = {name: self._unique(f"{self._place}/{name}") for name in dice}
        self._nodes.append(Apply(step, dice, addresses, tell, self._depth))

    def assign(self, values: Mapping[str, int], tell: Tell | None = None) -> None:
        self.apply(lambda state, roll: values, {}, tell)

    def when(
        self, condition: Condition, body: Body, label: str = "", otherwise: Body | None = None
    ) -> None:
        """Run `body` on the trials that meet the condition. A label gives it dice of its own."""
        self._nodes.append(When(condition, self._block(body, label), self._block(otherwise, label)))

    def repeat(
        self,
        going: Condition,
        body: Body,
        most: int | None = None,
        *,
        is_brief: bool = False,
        patience: int = MAX_PLAYED_STEPS,
    ) -> None:
        """Run `body` on each trial for as long as it is `going`, but at most `most` times.

        A brief loop is over within one step of the loop around it. Play gives up on a trial after
        `patience` turns.
        """
        if most is None or not self._counts_turns:
            self._nodes.append(Repeat(going, self._block(body), most, is_brief, patience))
            return
        turns = self._new_column("#turns")

        def counted(crowd: Crowd) -> None:
            body(crowd)
            crowd.apply(lambda state, roll: {turns: state[turns] + 1}, {})

        self.assign({turns: 0})
        self.repeat(
            lambda state: going(state) & (state[turns] < most),
            counted,
            is_brief=is_brief,
            patience=max(patience, most),
        )

    def may(self, name: str, body: Body, otherwise: Body | None = None, site: str = "") -> None:
        """A choice: the player takes `body` or declines it, knowing the state."""
        habit = self.habits.get(name)
        if habit is None:
            self._used["?"] += 1
            number, branches = self._used["?"], (self._block(body), self._block(otherwise))
            self._nodes.append(May(name, site, number, *branches, self._depth))
            return
        taken, is_coin = self._new_column("#taken"), 0 < habit < 1
        how = "on a coin's toss" if is_coin else "as always"
        self.apply(
            lambda state, roll: {taken: roll[name] if is_coin else int(habit)},
            {name: Die.coin(habit)} if is_coin else {},
            lambda before, roll, after: f"{chosen(name, bool(after[taken]))}, {how}.",
        )
        self.when(lambda state: state[taken] == 1, body, otherwise=otherwise)

    def scope(self, body: Body) -> None:
        self._nodes.append(Scope(self._block(body)))

    def stop(self) -> None:
        """Leave the innermost scope, or if there is none, end the trial."""
        self._nodes.append(Stop())

    def refuse(self, condition: Condition, message: str) -> None:
        """The question is refused if a trial meets the condition, or is not too unlikely to."""
        self._nodes.append(When(condition, (Halt(message),)))

    def give_up(self, condition: Condition) -> None:
        """Follow these trials no further. They are unresolved."""
        self._nodes.append(When(condition, (Halt(),)))

    def stage(self, body: Body, label: str) -> None:
        """A part of the whole process that is tabulated apart, over only the columns it uses."""
        self._nodes += [Pause(), *self._block(body, label)]

    def aside(self, body: Body) -> None:
        """Run `body`, whose lines a replay indents."""
        self._depth += 1
        body(self)
        self._depth -= 1

    def _block(self, body: Body | None, label: str = "") -> Block:
        outer, place = self._nodes, self._place
        self._nodes, self._place = [], f"{place}/{label}" if label else place
        if body:
            body(self)
        block, self._nodes, self._place = tuple(self._nodes), outer, place
        return block

    def _unique(self, name: str) -> str:
        self._used[name] += 1
        return f"{name} {self._used[name]}"

    def _new_column(self, name: str) -> str:
        self._columns[column := self._unique(name)] = 0
        return column


def chosen(name: str, is_taken: bool) -> str:
    return f"Choice {name}: {'taken' if is_taken else 'declined'}"


def record(run: Body, start: Mapping[str, int], tallies: tuple[str, ...]) -> Script:
    script = _recorded(Crowd(), run, start, tallies)
    if not any(isinstance(node, Repeat) and node.most is not None for node in walk(script.body)):
        return script
    match script.body:
        # Where every turn is alike, the limit need not cost a state for each turn.
        case (Repeat(body=(Apply() as first, *rest), most=int(most)), *after) if (
            (first.dice or not rest)
            and all(isinstance(node, Apply) for node in rest)
            and all(isinstance(node, When | Halt) for node in walk(tuple(after)))
        ):
            rolls = 1 + sum(isinstance(node, Apply) and bool(node.dice) for node in rest)
            return replace(script, horizon=most * rolls)
    return _recorded(Crowd(counts_turns=True), run, start, tallies)


def _recorded(
    crowd: Crowd, run: Body, start: Mapping[str, int], tallies: tuple[str, ...]
) -> Script:
    body = crowd._block(run)
    hints = crowd.sights, crowd.other_starts, crowd.logs
    return Script(body, {**start, **crowd._columns}, tallies, None, crowd.is_opaque, *hints)
