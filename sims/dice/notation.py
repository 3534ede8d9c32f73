"""Dice as the value of a setting or an input, in their one tidy spelling."""

import re

from sims.dice.die import Die
from sims.dice.expression import has_dice, spelled
from sims.dice.reading import is_ambiguous, read_dice

_LIKE_DICE = re.compile(
    r"d\s*[\d%f({\[]|\d\s*(?:[-+*×/−–\[]|d\b|to\b|\.\.)|[({].*\d", re.IGNORECASE
)


def looks_like_dice(text: str) -> bool:
    """Whether a refusal should speak of dice, and not only of the numbers that are allowed."""
    return bool(_LIKE_DICE.search(text))


def tidy(text: str) -> str:
    """`2 + D4 [bless]` is `2+1d4`, and `3*2` is `6`.

    Text with two meanings is kept as it is, so that a stored file opens. `Die.parse` refuses it.
    """
    if is_ambiguous(text):
        return text.strip()
    expression, die = read_dice(text), Die.parse(text)
    return spelled(expression) if has_dice(expression) else str(die.faces[0])
