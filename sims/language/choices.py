"""`choose` and `secretly`: what they may be, and the picks that they are compiled to."""

from dataclasses import dataclass

from sims.dice.expression import Expression, Name, Number, names_in, parts_of
from sims.dice.grammar import Span, shallow
from sims.language.formulas import NO_DICE, Formula, Values
from sims.language.tree import Among, Assign, Picking, Secretly, Statement
from sims.program.nodes import Side
from sims.program.state import State
from sims.values import InputError

AFTER_SOME_DICE = "after seeing the dice above it in the rule, and before any below"
WHEN_IN_A_HOUSE_RULE = {
    "before": "before the dice are rolled",
    "rule": "after seeing the dice",
    "after": "after seeing the dice and their outcome",
}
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


def picking(side: Side, offered: Span | tuple[Expression, ...]) -> Picking | Among:
    if isinstance(offered, Span):
        return Picking((shallow(offered.first), shallow(offered.last)), side)
    names = tuple(each.name for each in offered if isinstance(each, Name))
    if len(names) < max(len(offered), 2):
        raise InputError(
            "after `from` comes a range of amounts, as in `0..points`, or two or more names, as "
            "in `sprint, jink`. To give each name a number, look it up in a table."
        )
    if twice := next((name for name in names if names.count(name) > 1), None):
        raise InputError(f"the option '{twice}' is given twice.")
    return Among((Picking((Number(0), Number(len(names) - 1)), side, names),), names)


def pick_in(statement: Statement) -> Picking | None:
    """What a `choose` line offers. Any other line has None."""
    parts = parts_of(statement.value) if isinstance(statement, Assign) else ()
    return next((part for part in parts if isinstance(part, Picking)), None)


def secret_picks(secret: Secretly) -> list[tuple[Assign, Picking]]:
    """The player's pick and then the opponent's. Anything else in the block is refused."""
    picks: dict[Side, tuple[Assign, Picking]] = {}
    for line in secret.body:
        if not isinstance(line, Assign) or not (offered := pick_in(line)):
            raise line.line.mistake(
                "`secretly` holds only a `choose` line and an `opponent chooses` line. Put what "
                "follows from them after its block. For yes or no, write `choose dare from 0..1`."
            )
        if offered.side in picks:
            raise line.line.mistake(
                f"the {offered.side} already has a choice in this `secretly`. Each side has "
                "one: a `choose` line and an `opponent chooses` line."
            )
        picks[offered.side] = line, offered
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
