"""The steps and conditions that a rule is compiled to. They tell a replay in the rule's words."""

from dataclasses import dataclass

from sims.arrays import Bools
from sims.dice.die import Die
from sims.language.changes import Change, told
from sims.language.formulas import NO_DICE, Formula, truth
from sims.program.nodes import Apply, Varied
from sims.program.state import Changes, State


@dataclass(frozen=True)
class Holds:
    """A formula as a condition."""

    formula: Formula

    def __call__(self, state: State) -> Bools:
        met: Bools = truth(self.formula.of(state, NO_DICE))
        return met


@dataclass(frozen=True)
class Together:
    """Changes that are made in one step, so none may read what another writes."""

    speaker: str
    changes: tuple[Change, ...]

    def __call__(self, state: State, roll: State) -> Changes:
        return {change.column: change.formula.of(state, roll) for change in self.changes}

    @property
    def node(self) -> Apply:
        dice = {
            roll.name: die if isinstance(die := roll.die, Die) else Varied(die.columns, die.die_for)
            for change in self.changes
            for roll in change.rolls
        }
        return Apply(self, dice, self._tell)

    def _tell(self, before: State, roll: State, after: State) -> str:
        return "\n".join(
            told(self.speaker, change.line, words)
            for change in self.changes
            if (words := change.words(before, roll, after))
            # A house rule speaks only when it steps in.
            and (not self.speaker or change.rolls or before[change.column] != after[change.column])
        )


def saying(words: str) -> Apply:
    """A line of the replay that changes nothing."""
    return Apply(lambda state, roll: {}, {}, lambda before, roll, after: words)
