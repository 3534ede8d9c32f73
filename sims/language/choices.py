"""`choose` and `secretly`: what they may be, and the picks that they are compiled to."""

from dataclasses import dataclass

from sims.dice.expression import Expression, names_in
from sims.dice.grammar import Span, shallow
from sims.language.formulas import NO_DICE, Formula, Values
from sims.language.tree import Assign, Picking, Secretly, Statement
from sims.program.nodes import Side
from sims.program.state import State
from sims.values import InputError

EMPTY_RANGE = (
    "there is nothing to choose from, since the range ends below its start. Test for that with "
    "`if` first, or widen the range with max()."
)


@dataclass(frozen=True)
class AmountRange:
    """The least and the most that may be picked."""

    low: Formula
    high: Formula

    def __call__(self, state: State) -> tuple[Values, Values]:
        return self.low.of(state, NO_DICE) + 0, self.high.of(state, NO_DICE) + 0


def picking(side: Side, offered: Span | tuple[Expression, ...]) -> Picking:
    if isinstance(offered, Span):
        return Picking((shallow(offered.first), shallow(offered.last)), side)
    raise InputError("amounts are a range, as in `choose effort from 0..3`.")


def is_pick(statement: Statement) -> bool:
    return isinstance(statement, Assign) and isinstance(statement.value, Picking)


def secret_picks(secret: Secretly) -> list[tuple[Assign, Picking]]:
    """The player's pick and then the opponent's. Anything else in the block is refused."""
    picks: dict[Side, tuple[Assign, Picking]] = {}
    for line in secret.body:
        if not isinstance(line, Assign) or not isinstance(line.value, Picking):
            raise line.line.mistake(
                "`secretly` holds only a `choose` line and an `opponent chooses` line. Put what "
                "follows from them after its block. For yes or no, write `choose dare from 0..1`."
            )
        if line.value.side in picks:
            raise line.line.mistake(
                f"the {line.value.side} already has a choice in this `secretly`. Each side has "
                "one: a `choose` line and an `opponent chooses` line."
            )
        picks[line.value.side] = line, line.value
    if len(picks) < len(Side):
        raise secret.line.mistake(
            "it needs a choice for each side: a `choose` line and an `opponent chooses` line."
        )
    ours, theirs = (picks[side] for side in Side)
    for (one, offered), (other, _) in (ours, theirs), (theirs, ours):
        if other.name in names_in(offered):
            raise one.line.mistake(
                f"it reads '{other.name}', which is picked in secret at the same time. To let one "
                "side see the other's pick, take both lines out of `secretly`."
            )
    return [ours, theirs]
