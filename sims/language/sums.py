"""The dice of one sum as a single die, whose odds are the convolution of theirs.

`1d8! + 1d6!` can fall in some 15,000 ways, but has only a few hundred totals.
"""

from collections.abc import Iterator, Sequence

from sims.dice.arithmetic import Operator
from sims.dice.die import Die, summed
from sims.language.changes import Roll
from sims.language.formulas import Applied, Constant, Formula, Rolled, applied

# Of the product of the dice's ranges, so that no rule is slow to compile.
_MOST_WORK = 1_000_000


def with_one_die(total: Formula, rolls: Sequence[Roll]) -> tuple[Formula, Roll] | None:
    """The same total and its one roll, if it only adds or subtracts each of these."""
    signs = dict(_signs(total))
    dice = [roll.die for roll in rolls if isinstance(roll.die, Die) and roll.name in signs]
    if len(dice) < len(rolls) or _work(dice) > _MOST_WORK:
        return None
    first, *others = rolls
    words = first.words if signs[first.name] > 0 else _taken_away(first.words)
    for roll in others:
        words += f"+{roll.words}" if signs[roll.name] > 0 else _taken_away(roll.words)
    die = summed(tuple(signs[roll.name] for roll in rolls), tuple(dice))
    rest = _without_dice(total)
    return applied(Operator.ADD, Rolled(first.name), rest), Roll(first.name, die, words)


def _work(dice: Sequence[Die]) -> int:
    *others, widest = sorted(int(die.faces[-1] - die.faces[0]) + 1 for die in dice)
    return sum(others) * widest


def _taken_away(words: str) -> str:
    return f"-({words})" if "+" in words or "-" in words else f"-{words}"


def _signs(total: Formula, sign: int = 1) -> Iterator[tuple[str, int]]:
    match total:
        case Rolled(name):
            yield name, sign
        case Applied(Operator.ADD | Operator.SUBTRACT as operator, (left, right)):
            yield from _signs(left, sign)
            yield from _signs(right, sign if operator is Operator.ADD else -sign)


def _without_dice(total: Formula) -> Formula:
    match total:
        case Rolled():
            return Constant(0)
        case Applied(Operator.ADD | Operator.SUBTRACT as operator, operands):
            return applied(operator, *map(_without_dice, operands))
    return total
