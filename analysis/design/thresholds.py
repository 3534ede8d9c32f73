"""Which of a designer's numbers are held against dice, and what those dice can show.

This is interval arithmetic, line by line. Each value also remembers whether it
was rolled, and which settings it was made from. In `die = 1d100` and `if die >= jams_from`, it
finds that `jams_from` leaves the test open only from 2 to 100.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import pairwise

from sims.config.settings import Key
from sims.dice.arithmetic import COMPARISONS, Operator
from sims.dice.expression import (
    Chain,
    Dice,
    Expression,
    Group,
    Name,
    Number,
    Operation,
    literal,
    names_in,
    operands_of,
    parts_of,
)
from sims.dice.pool import Action, Pool
from sims.dice.reading import read_dice
from sims.language.bounds import ANY, YES_OR_NO, Bounds, bounds_after, some_of, spanning
from sims.language.moments import is_a_die
from sims.language.tree import (
    Add,
    Assign,
    Block,
    Call,
    Cell,
    If,
    Index,
    May,
    Picking,
    Repeat,
    Rolling,
    Secretly,
    While,
    expressions_in,
    statements_in,
)
from sims.language.written import WrittenRule
from sims.rules import Rules, dice_of

# `roll >= n` cannot fail if n is the lowest roll, so 1 comes off that end of n's range. And so on.
_TRIM = {
    Operator.AT_LEAST: (1, 0),
    Operator.LESS: (1, 0),
    Operator.AT_MOST: (0, 1),
    Operator.MORE: (0, 1),
}
_LINEAR = Operator.ADD, Operator.SUBTRACT, Operator.MULTIPLY, Operator.MIN, Operator.MAX


@dataclass(frozen=True)
class Thresholds:
    """`alone` has the range of each number that is all of its side of a test, as in `1d20 >= dc`.

    `in_a_sum` has the highest roll for one that is only part of it, as in `1d100 <= skill + help`.
    `sides` are the numbers that give the size of a die.
    """

    alone: Mapping[Key, Bounds]
    in_a_sum: Mapping[Key, int]
    sides: frozenset[Key]


@dataclass(frozen=True)
class _Value:
    """Of a pool, `bounds` are those of one die, and `dice` says how many it has."""

    bounds: Bounds = ANY
    is_rolled: bool = False
    settings: frozenset[Key] = frozenset()
    is_alone: bool = False
    dice: Bounds = ANY


_Names = Mapping[str, _Value]


def thresholds(rules: Rules, study: str, cases: Sequence[Mapping[str, object]]) -> Thresholds:
    """In the house rules, and in `study` if it is the designer's, with the inputs of any case."""
    finder = _TestFinder(rules)
    for rule in rules.house_rules:
        for moment in rule.moments:
            offered = dict.fromkeys((*moment.reads, *moment.changes), _Value())
            dice = filter(is_a_die, offered)
            finder.read(rule, offered | dict.fromkeys(dice, finder.given(dice_of(moment, rules))))
    if mechanic := rules.mechanics.get(study):
        inputs = {
            name.casefold(): _either([finder.given(case.get(name, usual)) for case in ({}, *cases)])
            for name, usual in mechanic.inputs
        }
        finder.read(mechanic, inputs)
    alone, in_a_sum = dict[Key, Bounds](), dict[Key, int]()
    for number, bounds in finder.tests:
        for key in number.settings:
            if number.is_alone:
                alone[key] = spanning(*bounds, *alone.get(key, ()))
            else:
                in_a_sum[key] = max(bounds.high, in_a_sum.get(key, bounds.high))
    return Thresholds(alone, in_a_sum, frozenset(finder.sides))


@lru_cache(maxsize=256)
def series_in(rule: WrittenRule) -> list[set[str]]:
    """Groups of its numbers that are steps of one scale.

    They are tested against the same thing, or their names start or end alike, as `dc_easy` and
    `dc_hard` do.
    """
    numbers, groups = {name.casefold(): name for name, _ in rule.numbers}, defaultdict(set)
    parts = (part for value in expressions_in(rule.block) for part in parts_of(value))
    for pair in (
        pair for test in filter(_is_a_comparison, parts) for pair in pairwise(operands_of(test))
    ):
        for number, other in pair, pair[::-1]:
            if isinstance(number, Name) and number.name in numbers and literal(other) is None:
                groups[other].add(numbers[number.name])
    named = defaultdict(set)
    for spelled, name in numbers.items():
        words = spelled.split("_")
        for end in (0, -1) if words[1:] else ():
            named[end, words[end]].add(name)
    return [*groups.values(), *named.values()]


def _is_a_comparison(part: Expression) -> bool:
    return isinstance(part, Chain) or (isinstance(part, Operation) and part.operator in COMPARISONS)


class _TestFinder:
    """It notes in `tests` each value that is held against a roll, with the range that is open."""

    def __init__(self, rules: Rules) -> None:
        self.tests, self.sides = list[tuple[_Value, Bounds]](), set[Key]()
        self._cells = defaultdict[tuple[str, str], list[_Value]](list)
        self._tables = list[str]()
        for name, table in rules.tables.items():
            for row in table.rows:
                for column, cell in zip(table.columns, row.cells, strict=True):
                    value = self.given(cell, (name, row.name, column))
                    self._cells[table.name, column].append(value)

    def given(self, value: object, *key: Key) -> _Value:
        """A whole number or dice, which may be the setting `key`."""
        if isinstance(value, int):
            return _Value(spanning(value), False, frozenset(key), is_alone=True)
        return self._value(read_dice(value), {}) if isinstance(value, str) else _Value()

    def read(self, rule: WrittenRule, names: _Names) -> None:
        self._tables = [table.name for table in rule.tables_used]
        numbers = {name.casefold(): self.given(it, (rule.name, name)) for name, it in rule.numbers}
        self._follow(rule.block, {**names, **numbers})

    def _follow(self, block: Block, names: _Names) -> _Names:
        for each in block:
            match each:
                case Assign() | Add():
                    names = {**names, each.name: self._new_value(each, names)}
                case If():
                    arms = each, *each.others
                    for arm in arms:
                        self._value(arm.value, names)
                    ways = (*(arm.body for arm in arms), each.otherwise)
                    names = _joined([self._follow(way, names) for way in ways])
                case May():
                    names = _joined([self._follow(it, names) for it in (each.body, each.otherwise)])
                case Secretly():
                    names = self._follow(each.body, names)
                case While() | Repeat():
                    names = self._after_many_turns(each.body, names)
                    self._value(each.value, names)
                    names = _joined([names, self._follow(each.body, names)])
        return names

    def _after_many_turns(self, body: Block, names: _Names) -> _Names:
        """A variable that builds on its own value may get anywhere."""
        after, noted = dict(names), len(self.tests)
        for each in statements_in(body):
            if isinstance(each, Assign | Add):
                value = _either([self._new_value(each, after), after.get(each.name, self.given(0))])
                is_running = isinstance(each, Add) or each.name in names_in(each.value)
                after[each.name] = replace(value, bounds=ANY) if is_running else value
        del self.tests[noted:]
        return after

    def _new_value(self, change: Assign | Add, names: _Names) -> _Value:
        total = Operation(Operator.ADD, (Name(change.name), change.value))
        return self._value(total if isinstance(change, Add) else change.value, names)

    def _value(self, expression: Expression, names: _Names) -> _Value:
        inner = expression.operands[0] if isinstance(expression, Rolling) else expression
        parts = [self._value(each, names) for each in operands_of(inner)]
        is_rolled = any(each.is_rolled for each in parts)
        match expression:
            case Number(value):
                return self.given(value)
            case Name(name):
                return names.get(name, self.given(0))
            case Operation(operator) if operator in (*COMPARISONS, Operator.IN):
                for other in parts[1:]:
                    self._test(parts[0], operator, other)
            case Chain():
                for left, right in pairwise(parts):  # One end may be the die's own, as in 1..5.
                    self._test(left, Operator.EQUAL, right)
            case Operation(operator):
                made_of = (key for each in parts if operator in _LINEAR for key in each.settings)
                bounds = bounds_after(operator, [each.bounds for each in parts]).clipped()
                return _Value(bounds, is_rolled, frozenset(made_of))
            case Dice(pool):
                return _total(self._pool(pool, parts), bool(pool.counting))
            case Rolling((Dice(pool),)):
                return self._pool(pool, parts)
            case Group(entries):
                return _Value(some_of([each.bounds for each in parts[: len(entries)]]), is_rolled)
            case Call(_, "sum"):
                return _total(parts[0])
            case Call((_, _), "highest" | "lowest"):
                return _total(replace(parts[0], dice=parts[1].bounds))
            case Call(_, "highest" | "lowest"):
                return parts[0]
            case Call((test, *_), "count" | "matches" | "straight"):
                pools = [names[name] for name in names_in(test) if name in names]
                return _total(min(pools, key=lambda it: it.dice.high, default=_Value()), True)
            case Cell(_, column):
                return self._cell(self._tables, column)
            case Index((Name(table), *_)) if table in self._tables:
                return self._cell([table])
            case Index():
                return parts[0]
            case Picking():
                return replace(_either(parts), settings=frozenset())
            case _:
                return _Value()
        return _Value(YES_OR_NO)

    def _cell(self, tables: Sequence[str], column: str | None = None) -> _Value:
        places = (it for it in self._cells if it[0] in tables and column in (None, it[1]))
        return _either([cell for place in places for cell in self._cells[place]] or [_Value()])

    def _pool(self, pool: Pool[Expression], amounts: Sequence[_Value]) -> _Value:
        in_turn = iter(amounts)
        given = pool.map(lambda _: next(in_turn))
        self.sides |= given.sides.settings if given.sides.is_alone else set()
        faces = spanning(*pool.faces) if pool.faces else Bounds(1, given.sides.bounds.high)
        die = _Value(Bounds(faces.low, ANY.high) if pool.explodes else faces, is_rolled=True)
        for each in (*given.each, *given.counting):
            self._test(die, Operator(each.match or Operator.EQUAL), each.amount)
        count = given.count.bounds
        for keep in given.keeping:
            is_kept = keep.action in (Action.KEEP_HIGHEST, Action.KEEP_LOWEST)
            how = Operator.MIN if is_kept else Operator.SUBTRACT
            count = bounds_after(how, (count, keep.amount.bounds))
        return replace(die, dice=Bounds(max(count.low, 0), count.high))

    def _test(self, left: _Value, operator: Operator, right: _Value) -> None:
        if left.is_rolled == right.is_rolled:
            return
        roll, number = (left, right) if left.is_rolled else (right, left)
        trim = _TRIM.get(operator, (0, 0)) if number.is_alone else (0, 0)
        low, high = trim if left.is_rolled else trim[::-1]
        self.tests.append((number, Bounds(roll.bounds.low + low, roll.bounds.high - high)))


def _total(pool: _Value, is_a_count: bool = False) -> _Value:
    each = YES_OR_NO if is_a_count else pool.bounds
    return _Value(bounds_after(Operator.MULTIPLY, (pool.dice, each)).clipped(), is_rolled=True)


def _either(values: Sequence[_Value]) -> _Value:
    return _Value(
        spanning(*(end for each in values for end in each.bounds)),
        any(each.is_rolled for each in values),
        frozenset(key for each in values for key in each.settings),
        all(each.is_alone for each in values),
        spanning(*(end for each in values for end in each.dice)),
    )


def _joined(ways: Sequence[_Names]) -> _Names:
    every = dict.fromkeys(name for way in ways for name in way)
    return {name: _either([way[name] for way in ways if name in way]) for name in every}
