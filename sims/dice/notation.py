"""Dice as text: reading it, and its one canonical spelling."""

import re
from functools import lru_cache

from sims.dice.odds import check_pool
from sims.dice.pool import LIMITS, MAX_DICE, MAX_TOTAL, Pool, Terms
from sims.values import InputError, quoted

_MAX_LENGTH = 1_000
_PLAIN = re.compile(r"(\d{0,9})d(\d{1,9})(?:([+-])(\d{1,9}))?")
_TYPOGRAPHY = str.maketrans(
    dict.fromkeys("\u2212\u2010\u2011\u2012\u2013\u2014", "-")
    | dict.fromkeys("\u200b\u2060\ufeff", " ")
    | {"≤": "<=", "≥": ">=", "≠": " !=", "×": "*", "÷": "/"}
    | {chr(0xFF01 + offset): chr(0x21 + offset) for offset in range(94)}  # Full-width forms.
)


def plain_signs(text: str) -> str:
    """Text with a word processor's signs put back to a keyboard's."""
    return text.translate(_TYPOGRAPHY)


@lru_cache(maxsize=1_024)
def read_dice(text: str) -> Terms:
    """The terms of a sum of dice and numbers, all of which can be rolled."""
    if len(text) > _MAX_LENGTH:
        raise InputError(f"{quoted(text)} is past the limit on dice: {_MAX_LENGTH:,} characters.")
    terms = _parsed(plain_signs(text).strip())
    pools = [term for _, term in terms if isinstance(term, Pool)]
    added = sum(sign * term for sign, term in terms if isinstance(term, int))
    if (
        not all(pool.count for pool in pools)
        or sum(pool.count for pool in pools) > MAX_DICE
        or sum(pool.count * pool.sides for pool in pools) > MAX_TOTAL
        or abs(added) > MAX_TOTAL + (not pools)  # A plain number is a one-sided die and a modifier.
    ):
        raise InputError(
            f"{quoted(text)} is past the limit on dice: at least 1 and {LIMITS}, and a modifier "
            f"of at most {MAX_TOTAL:,}."
        )
    for pool in pools:
        check_pool(pool)
    return terms


def tidy(text: str) -> str:
    """The canonical spelling: `2 + D4 [bless]` is `2+1d4`. The terms keep their order."""
    spelled = "".join(f"{'-' if sign < 0 else '+'}{term}" for sign, term in read_dice(text))
    return spelled.removeprefix("+")


def _parsed(text: str) -> Terms:
    # The default rules hold only plain dice, so most commands never import Lark or build a parser.
    if text.isdecimal():
        return ((1, int(text)),)
    if plain := _PLAIN.fullmatch(text):
        count, sides, sign, added = plain.groups()
        pool = (1, Pool(int(count or 1), int(sides)))
        return (pool, (int(f"{sign}1"), int(added))) if added else (pool,)
    from sims.dice.grammar import parse_terms

    # Between letters a space means nothing here, though in a rule it would part two names.
    return parse_terms(re.sub(r"(?<=[a-zA-Z<>!])\s+(?=[a-zA-Z<>=!])", "", text))
