"""A slow, obviously right reading of the rule language, which shares no code with the real one.

It respells a rule as Python, lets Python parse it, and follows every way that the trial can go.
"""

import ast
import operator
import re
from collections import defaultdict
from dataclasses import dataclass
from fractions import Fraction
from functools import cache

from tests.sims.language.plain_tables import DECK, EDGE, NAMES, SKY, Row

LIMIT = 10**9
_OPERATORS = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.floordiv,
    ast.Mod: operator.mod,
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
    ast.In: lambda value, options: value in options,
    ast.NotIn: lambda value, options: value not in options,
}


class RefusedError(Exception):
    pass


class TooManyPathsError(Exception):
    pass


class _StopError(Exception):
    pass


class EndError(Exception):
    """An `end`, with its name and what it counts as."""


class _ForkError(Exception):
    """The trial needs one more roll or decision than it was given."""


@dataclass
class PlainEnding:
    """One way for a trial to go. Each decision is a choice's name, where it came up, and 0 or 1."""

    chance: Fraction
    decisions: list
    variables: dict


def as_python(text):
    text = re.sub(r"(draw|roll|shuffle) (deck|sky)", r"\1_\2()", text)
    text = re.sub(r"(?m)= roll \{?(\S*?\d)\}?(?:(k[hl])(\w))?$", _as_pool, text)
    text = re.sub(r"(\d+|\([^()]*\))d(\d+|\([^()]*\))", r"roll(\1, \2)", text)
    text = re.sub(r"repeat (.*):", r"for _ in \1:", text)
    text = re.sub(r"\bend (\w+)(?: as (\w+))?", r"end('\1', '\2')", text)
    return re.sub(r"may (\w+):", r"if may(\1):", text)


def _as_pool(found):
    dice, keep, kept = found.groups()
    kinds = re.sub(r"(\d+|\(\w\))d(\d+)", r"(\1, \2)", dice)
    return f"= pool([{kinds}], {keep!r}, {kept})"


def _longest_run(dice):
    runs = (range(low, high + 1) for low in dice for high in dice)
    return max((len(run) for run in runs if set(run) <= set(dice)), default=0)


def _first(dice, count=1):
    if count < 0:
        raise RefusedError
    return sum(dice[:count])


# A pool is a tuple of its dice, from the highest down.
_QUESTIONS = {
    "sum": sum,
    "highest": _first,
    "lowest": lambda dice, *count: _first(dice[::-1], *count),
    "matches": lambda dice: max(map(dice.count, dice), default=0),
    "straight": _longest_run,
}


class _Trial:
    def __init__(self, given, path):
        self.given, self.path = given, list(path)
        self.variables = defaultdict(int, {k: v for k, v in given.items() if isinstance(v, int)})
        self.chance, self.decisions = Fraction(1), []
        self.deck = list(DECK)

    def next_of(self, options):
        if not self.path:
            raise _ForkError(options)
        return self.path.pop(0)

    def roll(self, count, sides):
        return sum(self.faces(count, sides))

    def faces(self, count, sides):
        if count < 0 or (count and sides < 1) or count > 100 or count * sides > 2_000:
            raise RefusedError
        self.chance /= sides**count
        return [self.next_of(range(1, sides + 1)) for _ in range(count)]

    def pool(self, kinds, keep, kept):
        rolled = [die for kind in kinds.elts for die in self.faces(*map(self.value, kind.elts))]
        dice = sorted(rolled, reverse=keep.value != "kl")[: kept.value]
        return tuple(sorted(dice, reverse=True))

    def count(self, test):
        """The pool comes first in the test, and what it is held against is worked out once."""
        pool = next(x.id for x in ast.walk(test.left) if isinstance(x, ast.Name))
        (other,) = test.comparators
        is_list = isinstance(other, ast.Tuple)
        against = [*map(self.value, other.elts)] if is_list else self.value(other)
        holds = _OPERATORS[type(test.ops[0])]
        dice = (_Trial({pool: die}, ()).value(test.left) for die in self.variables[pool] or ())
        return sum(holds(die, against) for die in dice)

    def row(self, node):
        """The row or the name that this gives, or None if it gives a number."""
        match node:
            case ast.Name(name) if name in NAMES:
                return Row(name, 0, 0)
            case ast.Name("card" | "today" as name):
                if not self.variables[name]:
                    raise RefusedError
                return self.variables[name]
            case ast.Call(ast.Name("roll_sky")):
                return SKY[self.roll(1, 3) - 1]
            case ast.Subscript(ast.Name("sky"), total):
                if (total := self.value(total)) < 1:
                    raise RefusedError
                return SKY[min(total, 3) - 1]
            case ast.Call(ast.Name("draw_deck" | "roll_deck" as how)):
                card = self.deck[self.roll(1, len(self.deck)) - 1]
                if how == "draw_deck":
                    self.deck.remove(card)
                return card
        return None

    def cell(self, cell):
        return self.value(ast.parse(as_python(str(cell)), mode="eval").body)

    def value(self, node):
        try:
            found = int(self.unchecked(node))
        except ZeroDivisionError:
            raise RefusedError from None
        if abs(found) > LIMIT:
            raise RefusedError
        return found

    def unchecked(self, node):
        match node:
            case ast.Constant(number):
                return number
            case ast.Name(name) if isinstance(self.given.get(name), str):
                return self.value(ast.parse(as_python(self.given[name]), mode="eval").body)
            case ast.Name(name):
                return self.variables[name]
            case ast.UnaryOp(ast.Not(), operand):
                return not self.value(operand)
            case ast.UnaryOp(ast.USub(), operand):
                return -self.value(operand)
            case ast.BinOp(left, sign, right):
                return _OPERATORS[type(sign)](self.value(left), self.value(right))
            case ast.BoolOp(word, operands):
                return (all if isinstance(word, ast.And) else any)(map(self.value, operands))
            case ast.Attribute(row, column):
                return self.cell(getattr(self.row(row), column))
            case ast.Subscript(ast.Name("edge"), ast.Tuple(keys)):
                row, column = (self.row(key).name for key in keys)
                if row not in EDGE:
                    raise RefusedError
                return self.cell(EDGE[row][column])
            case ast.Call(ast.Name("left")):
                return len(self.deck)
            case ast.Compare(first, [sign], [other]) if row := self.row(first):
                names = [self.row(each).name for each in getattr(other, "elts", [other])]
                return (row.name in names) == isinstance(sign, ast.Eq | ast.In)
            case ast.Compare(first, signs, others):
                left = self.value(first)
                for sign, other in zip(signs, others, strict=True):
                    is_list = isinstance(other, ast.Tuple)
                    right = [*map(self.value, other.elts)] if is_list else self.value(other)
                    if not _OPERATORS[type(sign)](left, right):
                        return False
                    left = right
                return True
            case ast.Call(ast.Name("may"), [ast.Name(name)]):
                known = frozenset((k, v) for k, v in self.variables.items() if v)
                known = known, tuple(self.deck)
                self.decisions.append((name, (node.lineno, known), self.next_of((0, 1))))
                return self.decisions[-1][-1]
            case ast.Subscript(ast.Name(name), place):
                dice, place = self.variables[name] or (), self.value(place)
                if not 1 <= place <= len(dice):
                    raise RefusedError
                return dice[place - 1]
            case ast.Call(ast.Name("count"), [test]):
                return self.count(test)
            case ast.Call(ast.Name(question), [ast.Name(name), *values]) if question in _QUESTIONS:
                return _QUESTIONS[question](self.variables[name] or (), *map(self.value, values))
            case ast.Call(ast.Name(name), values):
                function = {"roll": self.roll, "min": min, "max": max, "abs": abs}[name]
                return function(*map(self.value, values))
        raise AssertionError(ast.dump(node))

    def run(self, block):
        for statement in block:
            match statement:
                case ast.Assign([ast.Name(name)], ast.Call(ast.Name("pool"), dice)):
                    self.variables[name] = self.pool(*dice)
                case ast.Assign([ast.Name(name)], value):
                    self.variables[name] = self.row(value) or self.value(value)
                case ast.Expr(ast.Call(ast.Name("shuffle_deck"))):
                    self.deck = list(DECK)
                case ast.AugAssign(ast.Name(name) as variable, sign, value):
                    self.variables[name] = self.value(ast.BinOp(variable, sign, value))
                case ast.If(test, body, otherwise):
                    self.run(body if self.value(test) else otherwise)
                case ast.While(test, body):
                    while self.value(test):
                        self.run(body)
                case ast.For(_, times, body):
                    for left in reversed(range(self.value(times))):
                        self.variables[f"turns left at line {statement.lineno}"] = left
                        self.run(body)
                case ast.Expr(ast.Name("stop")):
                    raise _StopError
                case ast.Expr(ast.Call(ast.Name("end"), names)):
                    raise EndError(*(name.value for name in names))
                case _:
                    raise AssertionError(ast.dump(statement))

    def play(self, text):
        """The name of the ending that this text reaches, and what that counts as, or None."""
        try:
            self.run(_parsed(text))
        except EndError as end:
            return end.args
        except _StopError:
            pass
        return None


@cache
def _parsed(text):
    return ast.parse(as_python(text)).body


def every_ending(text, given, most=300):
    """Raises RefusedError if any trial would be refused."""

    def mechanic(trial):
        if end := trial.play(text):
            trial.variables[end[0]] = 1

    return every_way(mechanic, given, most)


def every_way(play, given, most):
    """The same for a function that plays one trial."""
    paths, endings = [()], []
    while paths:
        trial = _Trial(given, path := paths.pop())
        try:
            play(trial)
        except _ForkError as fork:
            paths += [(*path, option) for option in fork.args[0]]
            if len(paths) + len(endings) > most:
                raise TooManyPathsError from None
            continue
        endings.append(PlainEnding(trial.chance, trial.decisions, trial.variables))
    return endings
