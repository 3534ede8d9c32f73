"""The kinds of variable. A game's own are plain strings, such as "band"."""

from enum import Enum, auto
from functools import lru_cache
from typing import Self


class VariableKind(Enum):
    WRITTEN = auto()  # Named by a designer, in a mechanic or a house rule.
    MOMENT = auto()  # Offered to house rules at a moment, as `total` is at a check.
    COUNTER = auto()  # The turns that a counted loop has left.
    CARDS = auto()  # How many cards are left in a deck, of one kind or of all.
    HIDDEN = auto()  # Working that no player sees and no table reports.


class Variable(str):
    """A name with a kind. Its `label` is what a designer calls it, in the house rule `owner`.

    As a string it is unique, so a house rule's `day` is not the game's, nor another rule's.
    If its values stand for names, such as the rows of a table, `names` has the name of each.
    """

    kind: VariableKind
    label: str
    owner: str
    names: tuple[str, ...]

    def __new__(
        cls, kind: VariableKind, label: str, owner: str = "", names: tuple[str, ...] = ()
    ) -> Self:
        scope = owner if kind is VariableKind.WRITTEN else f"{owner} {kind.name.lower()}".strip()
        variable = super().__new__(cls, f"{label} ({scope})" if scope else label)
        variable.kind, variable.label, variable.owner = kind, label, owner
        variable.names = names
        return variable

    def __reduce__(self) -> tuple[object, ...]:
        return Variable, (self.kind, self.label, self.owner, self.names)


def in_words(variable: str, value: int) -> str:
    return (
        variable.names[value] if isinstance(variable, Variable) and variable.names else str(value)
    )


@lru_cache(maxsize=4_096)
def hidden(label: str, owner: str = "") -> Variable:
    return Variable(VariableKind.HIDDEN, label, owner)


@lru_cache(maxsize=4_096)
def offered(label: str) -> Variable:
    return Variable(VariableKind.MOMENT, label)


def is_reported(tally: str) -> bool:
    """Whether a tally is a metric under its own name."""
    return not isinstance(tally, Variable) or (
        tally.kind is VariableKind.WRITTEN and not tally.owner
    )


STATUS = hidden("status")
ROUNDS_BEGUN = hidden("rounds begun")  # A tally, in a program that is linked for pacing.


class Status:
    """The values of the variable STATUS. NumPy compares an enum ten times as slowly.

    An ENDLESS trial can never finish. A CUT one might have, but was followed no further.
    """

    FINISHED, RUNNING, ENDLESS, CUT = ALL = range(4)
