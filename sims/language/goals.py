"""A goal: the weighted sum of metrics that a player wants as much of as possible."""

from fractions import Fraction
from functools import cache, lru_cache
from pathlib import Path
from typing import cast

from lark import Lark, Token, Transformer, UnexpectedInput, v_args

from sims.dice.grammar import plain_signs
from sims.values import MAX_VALUE, InputError, quoted

Goal = tuple[tuple[str, float], ...]
_Weights = dict[str, Fraction]
_MAX_LENGTH = 1_000
_CONSTANT = ""
_FORM = 'must be a weighted sum of metrics, such as "won" or "100 * won - turns"'


@lru_cache(maxsize=256)
def parse_goal(text: str) -> Goal:
    """Each metric with its weight, sorted by name. A constant term has the name ""."""
    if len(text) > _MAX_LENGTH:
        raise InputError(f"is past the limit of {_MAX_LENGTH:,} characters.")
    try:
        weights = cast(_Weights, _parser().parse(plain_signs(text)))
    except (UnexpectedInput, _NotLinear, ZeroDivisionError):
        raise InputError(f"{_FORM}, not {quoted(text)}.") from None
    if weights.keys() == {_CONSTANT}:
        raise InputError(f"{_FORM}, but {quoted(text)} names no metric.")
    if any(abs(weight) > MAX_VALUE for weight in weights.values()):
        raise InputError(f"{quoted(text)} has a weight past the limit of ±{MAX_VALUE:,}.")
    return tuple((name, float(w)) for name, w in sorted(weights.items()) if name or w)


class _NotLinear(Exception):
    pass


def _scaled(weights: _Weights, factor: Fraction) -> _Weights:
    return {name: weight * factor for name, weight in weights.items()}


def _number_in(weights: _Weights) -> Fraction:
    if weights.keys() != {_CONSTANT}:
        raise _NotLinear
    return weights[_CONSTANT]


@v_args(inline=True)
class _Builder(Transformer[Token, _Weights]):
    def number(self, digits: Token) -> _Weights:
        return {_CONSTANT: Fraction(digits)}

    def metric(self, name: Token) -> _Weights:
        return {str(name): Fraction(1)}

    def negate(self, weights: _Weights) -> _Weights:
        return _scaled(weights, Fraction(-1))

    def add(self, left: _Weights, right: _Weights) -> _Weights:
        return left | {name: left.get(name, 0) + weight for name, weight in right.items()}

    def subtract(self, left: _Weights, right: _Weights) -> _Weights:
        return self.add(left, self.negate(right))

    def multiply(self, left: _Weights, right: _Weights) -> _Weights:
        if left.keys() == {_CONSTANT}:
            return _scaled(right, left[_CONSTANT])
        return _scaled(left, _number_in(right))

    def divide(self, left: _Weights, right: _Weights) -> _Weights:
        return _scaled(left, 1 / _number_in(right))


@cache
def _parser() -> Lark:
    grammar = Path(__file__).with_name("goal.lark").read_text(encoding="utf-8")
    return Lark(grammar, start="sum", parser="lalr", transformer=_Builder())
