"""A crowd of trials that moves through the rules together."""

from collections.abc import Callable, Mapping
from typing import Protocol

from sims.dice.die import Die
from sims.engine.state import Condition, Step, Tell

Body = Callable[["Crowd"], None]


class Crowd(Protocol):
    """A process drives a crowd with these three verbs. The kind of crowd decides what a roll is:
    one result for each trial when playing, or every result at once when solving.
    """

    def apply(self, step: Step, dice: Mapping[str, Die], tell: Tell | None = None) -> None:
        """Roll the dice for every trial and make the step's changes."""

    def when(self, condition: Condition, body: Body, label: str = "") -> None:
        """Run `body` on the trials that meet the condition. A label gives it dice of its own."""

    def repeat(self, going: Condition, body: Body, most: int) -> None:
        """Run `body` on each trial for as long as it is `going`, but at most `most` times."""
