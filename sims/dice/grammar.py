"""Reading dice with Lark, and what to say about the spellings that are refused."""

import re
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, Generic, cast

from lark import Lark, Token, Transformer, UnexpectedInput, v_args

from sims.dice.pool import Action, Amount, Match, Modifier, Pool, Terms
from sims.values import InputError, quoted

GRAMMAR = Path(__file__).with_name("notation.lark")
_MAX_DIGITS = 18
_MAX_MODIFIERS = 10
_KEEPING = Action.KEEP_HIGHEST, Action.KEEP_LOWEST, Action.DROP_HIGHEST, Action.DROP_LOWEST


@v_args(inline=True)
class PoolBuilder(Transformer[Token, Any], Generic[Amount]):
    """Builds the pools of notation.lark. `amount` makes one from a whole number."""

    def __init__(self, amount: Callable[[int], Amount]) -> None:
        super().__init__()
        self._amount = amount

    def _spelled(self, amount: Amount) -> str:
        return str(amount)

    def whole(self, digits: Token) -> Amount:
        if len(digits) > _MAX_DIGITS:
            raise InputError(f"{quoted(digits)} is past the limit on numbers.")
        return self._amount(int(digits))

    def percentile(self) -> Amount:
        return self._amount(100)

    def fate(self) -> None:
        return None

    def test(self, sign: Token | None, amount: Amount) -> tuple[Amount, Match]:
        return amount, Match(str(sign)) if sign in ("<=", ">=") else Match.EQUAL

    def tested(self, action: Token, test: tuple[Amount, Match]) -> Modifier[Amount]:
        return Modifier(Action(action.lower()), *test)

    def bounded(self, action: Token, amount: Amount) -> Modifier[Amount]:
        return Modifier(Action(action.lower()), amount)

    def kept(self, action: Token, amount: Amount | None) -> Modifier[Amount]:
        return Modifier(Action(action.lower()), self._amount(1) if amount is None else amount)

    def exploding(self, marks: Token) -> Modifier[Amount]:
        return Modifier(Action.EXPLODE, self._amount(len(marks)))

    def lone_die(self, sides: Amount | None, *modifiers: Modifier[Amount]) -> Any:
        return self.pool(self._amount(1), sides, *modifiers)

    def pool(self, count: Amount, sides: Amount | None, *modifiers: Modifier[Amount]) -> Any:
        keeping = tuple(one for one in modifiers if one.action in _KEEPING)
        counting = tuple(one for one in modifiers if one.action is Action.COUNT)
        each = tuple(one for one in modifiers if one.action not in (*_KEEPING, Action.COUNT))
        is_fate = sides is None
        pool = Pool(
            count, self._amount(3) if sides is None else sides, is_fate, each, keeping, counting
        )
        if len(modifiers) > _MAX_MODIFIERS:
            raise InputError(f"dice can have at most {_MAX_MODIFIERS} modifiers.")
        if len(counting) > 1:
            raise InputError("dice can be counted with cs only once.")
        if pool.explodes and len(each) > 1:
            raise InputError(
                "! cannot go with ro, rr, min, max or another !, because dice programs disagree "
                "on whether they act on the extra rolls. Write it as a rule, with a while loop."
            )
        if each == (Modifier(Action.EXPLODE, self._amount(1)),) and (keeping or counting):
            spelled = pool.map(self._spelled)
            raise InputError(
                "a single ! beside keep, drop or count adds a new die in some dice programs, and "
                f"adds to the same die in others. For the same die write !!, as in {spelled}. "
                "For a new die, write a rule with a while loop."
            )
        return pool


@v_args(inline=True)
class _SumBuilder(PoolBuilder[int]):
    def negative(self, amount: int) -> int:
        return -amount

    def dice(self, *parts: Any) -> Terms:
        signs = (-1 if sign == "-" else 1 for sign in parts[::2])
        return tuple(zip(signs, parts[1::2], strict=True))


@cache
def _parser() -> Lark:
    grammar = GRAMMAR.read_text(encoding="utf-8")
    return Lark(grammar, start="dice", parser="lalr", transformer=_SumBuilder(int))


def parse_terms(text: str) -> Terms:
    try:
        return cast(Terms, _parser().parse(text))
    except UnexpectedInput:
        usual = f"must be dice such as 1d20, 3d6+1 or 2d20kh1, not {quoted(text)}."
        usual += " Only a rule can multiply or divide them." * bool(re.search(r"d\d+.*[*/]", text))
        raise InputError(dice_advice(text) or usual) from None


_DICE = (
    r"(?P<dice>(?<![a-z_])(?:\d*|\([^()]*\))d\s*(?:\d+|%|f|\([^()]*\))"
    r"(?:ro|rr|min|max|[kd][hl]|[<>]?=|[\d\s!])*?)"
)
_STRICT = re.compile(_DICE + r"(?P<action>ro|rr|cs)\s*(?P<sign>[<>])\s*(?P<face>-?\d{1,9}|\w+)")
_BARE_REROLL = re.compile(_DICE + r"r\s*(?P<test>[<>]?=?\s*\d+|$)")
_BARE_KEEP = re.compile(_DICE + r"(?P<action>[kd])\s*(?P<count>\d+|$)")
_TESTED_EXPLOSION = re.compile(_DICE + r"!(?:[<>\d]|!=|==|=\d+$)")
_NO_TEST = re.compile(_DICE + r"(?P<action>ro|rr|cs)\s*(?:$|[+:)])")


def dice_advice(text: str) -> str:
    """What to write instead, if text that did not parse has dice in a spelling that we know of."""
    text = text.lower()
    if found := _STRICT.search(text):
        dice, action, sign, face = found.group("dice", "action", "sign", "face")
        step = 1 if sign == ">" else -1
        next_face = int(face) + step if re.fullmatch(r"-?\d+", face) else f"({face}{step:+})"
        return (
            f"{action}{sign}{face} includes {face} in some dice programs and not in others. Write "
            f"{dice}{action}{sign}={face} to include it, or {dice}{action}{sign}={next_face}."
        )
    if found := _BARE_REROLL.search(text):
        dice, test = found["dice"], found["test"] or "1"
        return (
            "a bare r rerolls once in some dice programs and for ever in others. Write "
            f"{dice}ro{test} to reroll once, or {dice}rr{test} to reroll until it does not match."
        )
    if found := _BARE_KEEP.search(text):
        start, count = found["dice"] + found["action"], found["count"]
        return (
            f"say which dice: {start}h{count} for the highest, or {start}l{count} for the lowest."
        )
    if found := _NO_TEST.search(text):
        start = found["dice"] + found["action"]
        return f"{found['action']} needs a test, as in {start}1, {start}<=2 or {start}>=5."
    if _TESTED_EXPLOSION.search(text):
        return (
            "! takes no test: only the top face explodes. To compare the total in a rule, leave "
            "a space after it, as in 1d6! >= 5."
        )
    return ""
