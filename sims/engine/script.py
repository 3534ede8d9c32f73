"""What a process does, as a tree that can be played, told or tabulated."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import TypeAlias

from numpy.typing import ArrayLike

from sims.arrays import Ints
from sims.dice.die import Die
from sims.engine.state import Condition, State, Step, Tell

MAX_PLAYED_STEPS = 10_000

Block: TypeAlias = tuple["Node", ...]
Sights = Mapping[str, Callable[[State], ArrayLike]]


@dataclass(frozen=True)
class Varied:
    """A die that depends on the state: `die_for` is called with the values of the `columns`."""

    columns: tuple[str, ...]
    die_for: Callable[..., Die]


Dice = Mapping[str, Die | Varied]


@dataclass(frozen=True)
class Apply:
    """No two dice of a script have the same address, so none repeats another's roll."""

    step: Step
    dice: Dice
    addresses: Mapping[str, str]
    tell: Tell | None = None
    depth: int = 0


@dataclass(frozen=True)
class When:
    condition: Condition
    body: Block
    otherwise: Block = ()


@dataclass(frozen=True)
class Repeat:
    going: Condition
    body: Block
    most: int | None
    is_brief: bool
    patience: int


@dataclass(frozen=True)
class May:
    """The `number` tells it from other choices of the same name.

    Its `site` is where a designer wrote it, such as "line 4", which several may share.
    """

    name: str
    site: str
    number: int
    body: Block
    otherwise: Block
    depth: int


@dataclass(frozen=True)
class Scope:
    body: Block


@dataclass(frozen=True)
class Stop:
    pass


@dataclass(frozen=True)
class Halt:
    """A trial is refused with this `fault`, or if there is none, given up as unresolved."""

    fault: str = ""


@dataclass(frozen=True)
class Pause:
    """Between two stages."""


Node: TypeAlias = Apply | When | Repeat | May | Scope | Stop | Halt | Pause


@dataclass(frozen=True)
class Script:
    """`horizon` is how many steps with dice a trial may take, if no column has to count them.

    The steps of an opaque script may read any column.
    """

    body: Block
    start: Mapping[str, int]
    tallies: tuple[str, ...]
    horizon: int | None
    is_opaque: bool
    sights: Sights
    other_starts: Mapping[str, Ints]
    logs: Mapping[str, str]

    @property
    def choices(self) -> tuple[str, ...]:
        return tuple({node.name: None for node in walk(self.body) if isinstance(node, May)})

    @property
    def has_dice(self) -> bool:
        return any(isinstance(node, Apply) and node.dice for node in walk(self.body))


def walk(block: Block) -> Iterator[Node]:
    for node in block:
        yield node
        if isinstance(node, When | May):
            yield from walk(node.body + node.otherwise)
        elif isinstance(node, Repeat | Scope):
            yield from walk(node.body)
