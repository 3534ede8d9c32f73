"""Like dice that are counted twice. They are two rolls, though one may have been meant."""

from collections.abc import Iterable
from dataclasses import replace

from sims.dice.expression import Dice, Expression, parts_of, spelled
from sims.dice.pool import Pool


def counts_in(expression: Expression) -> list[Dice]:
    return [part for part in parts_of(expression) if isinstance(part, Dice) and part.pool.counting]


def note_on_recount(later: Iterable[Dice], earlier: Iterable[Dice] = ()) -> str:
    """About the first of the `later` counts that tests the dice of one before it in another way."""
    seen = {_uncounted(dice): dice for dice in earlier}
    for second in later:
        first = seen.setdefault(_uncounted(second), second)
        if first.pool.counting != second.pool.counting:
            dice = str(_uncounted(first).map(spelled))
            dice = dice if "!!" in dice else dice.replace("!", "!!")
            return (
                f"`{first.inner}` and `{second.inner}` are two rolls. To look twice at one roll, a "
                f"rule can keep it as a pool: `hand = roll {dice}`, and then `{_as_asked(first)}` "
                f"and `{_as_asked(second)}`."
            )
    return ""


def _uncounted(dice: Dice) -> Pool[Expression]:
    return replace(dice.pool, counting=())


def _as_asked(dice: Dice) -> str:
    (test,) = dice.pool.counting
    return f"count(hand {test.match or '=='} {spelled(test.amount)})"
