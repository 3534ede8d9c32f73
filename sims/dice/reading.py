"""Reading dice that stand alone, outside a rule."""

import re
from functools import lru_cache

from lark import UnexpectedInput

from sims.dice.advice import bracket_advice, dice_advice
from sims.dice.ambiguous_dice import dice_doubts
from sims.dice.ambiguous_numbers import number_doubts
from sims.dice.arithmetic import COMPARISONS, LOGIC, Operator
from sims.dice.doubt import Ambiguous, refuse_first
from sims.dice.expression import Chain, Expression, Name, Operation, parts_of
from sims.dice.grammar import ExpressionBuilder, parser, plain_signs, shallow
from sims.dice.labels import LABEL, refuse_false_labels
from sims.values import InputError, about, quoted

_MAX_LENGTH = 1_000
# Between letters a space means nothing here, though in a rule it would part two names.
_IDLE_SPACE = re.compile(r"(?<=[a-zA-Z<>])\s+(?=[a-zA-Z<>=!])|(?<=!)\s+(?=[a-zA-Z!])")


@lru_cache(maxsize=1_024)
def read_dice(text: str) -> Expression:
    """Dice and arithmetic that need no rule around them, and that have one meaning."""
    if len(text) > _MAX_LENGTH:
        raise InputError(f"{quoted(text)} is past the limit on dice: {_MAX_LENGTH:,} characters.")
    plain = plain_signs(text).strip()
    code = _IDLE_SPACE.sub("", LABEL.sub(" ", plain)).strip()
    try:
        expression = shallow(ExpressionBuilder().build(code, parser()))
    except UnexpectedInput:
        raise InputError(_advice(plain, code)) from None
    if not _needs_no_rule(expression):
        raise InputError(_advice(plain, code))
    with about(quoted(text)):
        refuse_false_labels(plain)
        refuse_first(number_doubts(expression, is_alone=True), code)
        refuse_first(dice_doubts(expression, {}), code)
    return expression


def is_ambiguous(text: str) -> bool:
    try:
        read_dice(text)
    except Ambiguous:
        return True
    return False


def _needs_no_rule(expression: Expression) -> bool:
    """A test counts as 1 or 0 only in brackets, since `1d20>=15` alone more likely means a DC."""
    return not any(
        isinstance(part, Name | Chain)
        or (isinstance(part, Operation) and part.operator in (*LOGIC, Operator.IN))
        or (isinstance(part, Operation) and part.operator in COMPARISONS and not part.is_bracketed)
        or part.typed.lower() in ("true", "false")
        for part in parts_of(expression)
    )


def _advice(text: str, code: str) -> str:
    if advice := bracket_advice(text) or dice_advice(text) or dice_advice(code):
        return advice
    usual = f"must be dice such as 1d20, 3d6+1 or 2d20kh1, not {quoted(text)}."
    if found := re.fullmatch(r"(-?\d+)\s*(?:\.\.|to)\s*(\d+)", code):
        return f"{usual} For any of those numbers, write `d{{{found[1]}..{found[2]}}}`."
    if found := re.fullmatch(r"([2-9]|\d\d+)(d\d+)\s*([<>])=?\s*(\d+)", code):
        count = "{}{}cs{}={}".format(*found.groups())
        return f"{usual} To count dice, write `{count}`. To test the total, give the DC by itself."
    if re.search(r"\d,\d{3}\b", code):
        return f"{usual} Write numbers without commas, as in 1000."
    if re.search(r"[<>]", code):
        return f"{usual} To test the total, give the DC by itself."
    if re.search(r"\d\.\d", code):
        return f"{usual} Numbers in dice are whole: for one and a half times, write `2d6*3/2`."
    return usual
