"""A program: the tree of what happens to a trial."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from sims.arrays import Ints, spread
from sims.dice.die import Die
from sims.program.state import Condition, State, Step, Tell, take

Block: TypeAlias = tuple["Node", ...]
Sights = Mapping[str, Callable[[State], ArrayLike]]


@dataclass(frozen=True)
class Place:
    """A sight of where a trial is. Its `column` counts along the `names`."""

    column: str
    names: tuple[str, ...]

    def __call__(self, state: State) -> Ints:
        return state[self.column]


@dataclass(frozen=True)
class Varied:
    """A die that depends on the state: `die_for` is called with the values of the `columns`."""

    columns: tuple[str, ...]
    die_for: Callable[..., Die]


Rolls = Mapping[str, Die | Varied]


@dataclass(frozen=True)
class Apply:
    """Roll the dice and make the step's changes.

    Linking gives each die an address for its random numbers, and the `depth` that a replay indents.
    """

    step: Step
    dice: Rolls = field(default_factory=dict)
    tell: Tell | None = None
    addresses: Mapping[str, str] = field(default_factory=dict)
    depth: int = 0


@dataclass(frozen=True)
class Branch:
    condition: Condition
    body: Block
    otherwise: Block = ()


@dataclass(frozen=True)
class Loop:
    """Run the body while a trial is `going`, at `most` so many times: a number or a variable.

    Real dice give up on a loop after a usual number of turns, and `patience` more. The `counter` is
    what a player would call the turns to come.
    """

    going: Condition
    body: Block
    most: int | str | None = None
    patience: int = 0
    counter: str = "rounds left"
    sure_turns: float = 0  # How many every trial is sure to make, as far as linking can tell.


class Side(StrEnum):
    """The player wants the most of the goal, and the opponent the least."""

    PLAYER = "player"
    OPPONENT = "opponent"


YES_OR_NO = "declined", "taken"
BEFORE_THE_DICE = "before the dice that follow are rolled"


@dataclass(frozen=True)
class Pick:
    """A side sets the `variable` to one of its actions: a whole number within `bounds`.

    Actions that are not amounts count from 0, and `options` names them. A habit may allow `only`
    one action, or have `banned` some, wherever that leaves any. The `site` is where it is written,
    and `when` says which dice have been seen. Amounts never go beyond their `extent`.
    """

    name: str
    variable: str
    bounds: Callable[[State], tuple[ArrayLike, ArrayLike]]
    side: Side = Side.PLAYER
    options: tuple[str, ...] = ()
    site: str = ""
    only: int | None = None
    banned: tuple[int, ...] = ()
    when: str = BEFORE_THE_DICE
    extent: tuple[int, int] | None = None

    def span(self, state: State, rows: int) -> tuple[Ints, Ints]:
        """Each row's least action, and how many it has before any habit."""
        low, high = (np.broadcast_to(end, rows).astype(np.int64) for end in self.bounds(state))
        return low, high - low + 1

    def actions(self, state: State, rows: int) -> tuple[Ints, Ints]:
        """Every action of each row in turn, and how many each row has."""
        low, counts = self.span(state, rows)
        actions, row = spread(low, counts)
        if self.only is None and not self.banned:
            return actions, counts
        allowed = ~np.isin(actions, self.banned) if self.only is None else actions == self.only
        allowed |= np.bincount(row, allowed)[row] == 0
        return actions[allowed], np.bincount(row[allowed])

    def label(self, action: int) -> str:
        return self.options[action] if self.options else str(action)


@dataclass(frozen=True)
class Choose:
    """One side's pick, or the player's and then the opponent's, which are made in secret.

    Linking gives each choice a `number` of its own.
    """

    picks: tuple[Pick, ...]
    number: int = 0
    depth: int = 0

    def actions(self, state: State, rows: int) -> tuple[dict[str, Ints], Ints]:
        """Each row's actions in turn, and how many. Two picks make a matrix, given row by row."""
        values: dict[str, Ints] = {}
        row = np.arange(rows)
        for pick in self.picks:
            own, counts = pick.actions(state, rows)
            action, before = spread((counts.cumsum() - counts)[row], counts[row])
            values, row = take(values, before) | {pick.variable: own[action]}, row[before]
        return values, np.bincount(row, minlength=rows)


@dataclass(frozen=True)
class Scope:
    body: Block


@dataclass(frozen=True)
class Leave:
    """Leave the innermost scope, or if there is none, finish the trial."""


@dataclass(frozen=True)
class Halt:
    """Refuse the question with this `fault`, or if there is none, leave the trial unresolved."""

    fault: str = ""


@dataclass(frozen=True)
class NewStage:
    """What follows is tabulated apart, over only the variables that it uses."""


@dataclass(frozen=True)
class NewRound:
    """A round starts here. Linking drops it, unless the builder `counts_rounds`."""


@dataclass(frozen=True)
class Labelled:
    """A body whose dice have a `label` of their own, or that a replay indents. Linking opens it."""

    body: Block
    label: str = ""
    indent: int = 0


Node: TypeAlias = (
    Apply | Branch | Loop | Choose | Scope | Leave | Halt | NewStage | NewRound | Labelled
)


@dataclass(frozen=True)
class Program:
    """Linked nodes, with each variable's starting value, and the totals that are only added to.

    `sights` are what a player knows of a game at a choice. The steps of an opaque program may read
    any variable.
    """

    body: Block
    start: Mapping[str, int]
    tallies: tuple[str, ...]
    sights: Sights
    is_opaque: bool

    @property
    def choices(self) -> tuple[str, ...]:
        return tuple({pick.name: None for pick in picks_in(self.body)})

    @property
    def has_dice(self) -> bool:
        return any(isinstance(node, Apply) and node.dice for node in walk(self.body))


def walk(block: Block) -> Iterator[Node]:
    for node in block:
        yield node
        if isinstance(node, Branch):
            yield from walk(node.body + node.otherwise)
        elif isinstance(node, Loop | Scope | Labelled):
            yield from walk(node.body)


def picks_in(block: Block) -> list[Pick]:
    return [pick for node in walk(block) if isinstance(node, Choose) for pick in node.picks]
