"""Compiling an expression: the steps that must come first, and a formula for its value.

Dice are left unrolled for as long as possible, so that the step which rolls them writes the
smallest thing: for `1d20 + bonus >= dc`, only a yes or a no.
"""

import math
from bisect import bisect_right
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import partial

from sims.dice.arithmetic import Operator
from sims.dice.die import Die, die_of, pool_die, pools_in
from sims.dice.expression import (
    Chain,
    Dice,
    Expression,
    Group,
    Name,
    Number,
    Operation,
    has_dice,
    names_in,
    parts_of,
    spelled,
)
from sims.dice.odds import MAX_WORK, TOO_MUCH, work_of
from sims.dice.pool import LIMITS, MAX_DICE, MAX_TOTAL, Action, Pool
from sims.language.bounds import ANY_ROLL, YES_OR_NO, Bounds, bounds_after
from sims.language.changes import Change, Outcome, Roll, VariedCell, VariedPool, fault_in
from sims.language.formulas import Column, Constant, Formula, Plain, Rolled, applied, stepped
from sims.language.lookups import Lookup, Missing
from sims.language.steps import Holds, Together
from sims.language.sums import with_one_die
from sims.language.tree import Line
from sims.program.nodes import Branch, Halt, Node
from sims.program.state import Condition
from sims.program.variables import hidden
from sims.values import MAX_VALUE, InputError, about

# Dice share a step while they can fall in at most this many ways, as two d20s do.
MOST_WAYS = 400
OVERFLOW = f"a value goes past the limit of ±{MAX_VALUE:,}. Cap it with min() or max()."
NEGATIVE_DICE = "a negative number of dice is impossible. Use max(0, ...)."


@dataclass(frozen=True)
class Value:
    """A formula, and the dice that are still to be rolled for it."""

    formula: Formula
    bounds: Bounds
    rolls: tuple[Roll, ...] = ()


def constant(number: int) -> Value:
    return Value(Constant(number), Bounds(number, number))


def ways(rolls: Sequence[Roll]) -> int:
    return math.prod(len(r.die.faces) if isinstance(r.die, Die) else MOST_WAYS for r in rolls)


class ExpressionCompiler:
    """Compiles the expressions of one line at a time, adding to `steps`.

    `names` gives each name's value, or its dice as text. `speaker` is a house rule's name.
    """

    def __init__(self, names: Mapping[str, Value | str], place: str, speaker: str = "") -> None:
        self.steps: list[Node] = []
        self.scratch: dict[str, int] = {}
        self._names, self._place, self._speaker = names, place, speaker
        self._line = Line(0, "")
        self._held = self._rolled = 0
        self._work: dict[Pool[int], int] = {}
        self._deciding: Expression | None = None
        self._is_checked = True

    def begin(self, line: Line) -> None:
        """No line reads what an earlier one held, so they can all use the same few columns."""
        self._line, self._held, self._deciding = line, 0, None

    @contextmanager
    def apart(self) -> Iterator[list[Node]]:
        """Gather the steps of the block in a list of their own."""
        outer, self.steps = self.steps, []
        yield self.steps
        self.steps = outer

    def column(self, name: str) -> str:
        """A variable for the compiler's own use."""
        self.scratch[column := hidden(name, self._speaker)] = 0
        return column

    def temporary(self) -> str:
        """A column that lasts for this line."""
        self._held += 1
        return self.column(str(self._held))

    def next_roll(self) -> str:
        """A name that gives a die random numbers of its own."""
        self._rolled += 1
        return f"{self._speaker} roll {self._rolled}".strip()

    def set(
        self, column: str, value: Value, outcome: Outcome = Outcome.NOTHING, variable: str = ""
    ) -> None:
        change = Change(self._line, column, value.formula, value.rolls, outcome, variable)
        self.steps.append(Together(self._speaker, (change,)).node)

    def refuse(self, test: Formula, cause: str) -> None:
        if test != Constant(0):
            self.refuse_if(Holds(test), cause)

    def refuse_negative(self, value: Value, cause: str) -> None:
        if value.bounds.low < 0:
            self.refuse(applied(Operator.LESS, value.formula, Constant(0)), cause)

    def refuse_if(self, condition: Condition, cause: str) -> None:
        if self._is_checked:
            place = f"{self._place}: {self._line}: " if self._place else ""
            self.steps.append(Branch(condition, (Halt(place + cause),)))

    @contextmanager
    def unchecked(self) -> Iterator[None]:
        """Refuse nothing in the block, whose values may never be used."""
        self._is_checked = False
        yield
        self._is_checked = True

    def rolls(self, expression: Expression) -> bool:
        return any(
            isinstance(part, Dice)
            or (isinstance(part, Lookup) and part.has_dice)
            or (isinstance(part, Name) and isinstance(self._names[part.name], str))
            for part in parts_of(expression)
        )

    def test(self, expression: Expression) -> Formula:
        """The test of an `if` or a `while`, with any dice rolled."""
        self._deciding = expression
        value = self.value(expression)
        return (
            self._hold(self._yes_or_no(value), Outcome.VERDICT) if value.rolls else value
        ).formula

    def value(self, expression: Expression) -> Value:
        match expression:
            case Number(number):
                return constant(number)
            case Name(name):
                given = self._names[name]
                return self._roll(Die.parse(given), given) if isinstance(given, str) else given
            case Dice(pool):
                return self._dice(pool.map(self._amount))
            case Group():
                return self._group(expression)
            case Lookup():
                return self.looked_up(self.value(expression.key), expression)
            case Chain():
                return self._chain(expression)
            case Operation(Operator.AND | Operator.OR as operator, (left, right)):
                is_last = expression is self._deciding
                return self._lazily(operator, self.value(left), lambda: self.value(right), is_last)
            case Operation(operator, operands):
                return self.combine(operator, *map(self.value, operands))
        cause = f"`{expression.typed}` needs a table or a pool."
        raise InputError(f"{self._place}: {self._line}: {cause}")

    def looked_up(self, key: Value, lookup: Lookup) -> Value:
        first, last = (bisect_right(lookup.starts, end) for end in key.bounds)
        lookup = replace(
            lookup, starts=lookup.starts[first:last], entries=lookup.entries[first : last + 1]
        )
        for entry in dict.fromkeys(lookup.entries):
            if isinstance(entry, Missing):
                key = self.settled(key)
                is_missing = [int(each == entry) for each in lookup.entries]
                self.refuse(stepped(key.formula, lookup.starts, is_missing), entry.cause)
        if not lookup.has_dice:
            usual = next(iter(lookup.found), 0)
            numbers = [usual if isinstance(x, Missing) else x for x in lookup.entries]
            formula = stepped(key.formula, lookup.starts, numbers)
            key = self.settled(key) if isinstance(formula, Constant) else key
            return Value(formula, Bounds(*lookup.ends), key.rolls)
        cells = {cell: place for place, cell in enumerate(lookup.found)}
        places = stepped(key.formula, lookup.starts, [cells.get(x, 0) for x in lookup.entries])
        which = self._hold(Value(places, Bounds(0, len(cells) - 1), key.rolls)).formula
        assert isinstance(which, Column)
        rolled = self._roll(VariedCell(which.name, tuple(cells)), "")
        return replace(rolled, bounds=Bounds(*lookup.ends))

    def settled(self, value: Value) -> Value:
        """The value with its dice rolled, so that it can be read more than once."""
        return self._hold(value) if value.rolls else value

    def combine(self, operator: Operator, *operands: Value) -> Value:
        if operator is Operator.IN and any(option.rolls for option in operands[1:]):
            sought = self.settled(operands[0])
            found = [self.combine(Operator.EQUAL, sought, option) for option in operands[1:]]
            return self.combine(Operator.MAX, *found)
        divides = operator in (Operator.DIVIDE, Operator.REMAINDER)
        if divides and operands[1].bounds.low <= 0 <= operands[1].bounds.high:
            operands = operands[0], self.settled(operands[1])
            self.refuse(
                applied(Operator.EQUAL, operands[1].formula, Constant(0)),
                "it divides by zero. Test the divisor with `if` first.",
            )
        whole = _joined(operator, operands)
        is_too_many = whole.rolls[1:] and ways(whole.rolls) > MOST_WAYS
        if is_too_many and (one := with_one_die(whole.formula, whole.rolls)):
            return self._within_limit(Value(one[0], whole.bounds, one[1:]))
        gathered: list[Value] = []
        for operand in operands:
            rolls = [roll for each in gathered for roll in each.rolls]
            if rolls and operand.rolls and ways([*rolls, *operand.rolls]) > MOST_WAYS:
                # Only min and max have more than two operands with dice, and they can go in parts.
                gathered = [
                    self._hold(_joined(operator, gathered) if gathered[1:] else gathered[0])
                ]
            gathered.append(operand)
        return self._within_limit(_joined(operator, gathered))

    def _within_limit(self, value: Value) -> Value:
        if value.bounds.fits:
            return value
        value = self.settled(value)
        size = applied(Operator.ABS, value.formula)
        self.refuse(applied(Operator.MORE, size, Constant(MAX_VALUE)), OVERFLOW)
        if isinstance(value.formula, Constant):
            return constant(value.bounds.clipped().low)
        return replace(value, bounds=value.bounds.clipped())

    def _hold(self, value: Value, outcome: Outcome = Outcome.NOTHING) -> Value:
        self.set(column := self.temporary(), value, outcome)
        return Value(Column(column), value.bounds)

    def _yes_or_no(self, value: Value) -> Value:
        if value.bounds.low >= 0 and value.bounds.high <= 1:
            return value
        return _joined(Operator.UNEQUAL, [value, constant(0)])

    def _lazily(
        self, operator: Operator, left: Value, later: Callable[[], Value], is_last: bool = False
    ) -> Value:
        """`and` or `or`, whose right side is reached only if the left does not settle it."""
        with self.apart() as steps:
            right = later()
        rolls_more = not set(right.rolls) <= set(left.rolls)
        if not rolls_more and not steps:
            return _joined(operator, [left, right])
        if not rolls_more and not left.rolls and all(isinstance(each, Branch) for each in steps):
            self.steps.append(Branch(Holds(_undecided(operator, left)), tuple(steps)))
            return _joined(operator, [left, right])
        answer = self._hold(self._yes_or_no(left))
        assert isinstance(answer.formula, Column)
        with self.apart() as last:
            outcome = Outcome.VERDICT if is_last else Outcome.NOTHING
            self.set(answer.formula.name, self._yes_or_no(right), outcome)
        self.steps.append(Branch(Holds(_undecided(operator, answer)), (*steps, *last)))
        return Value(answer.formula, YES_OR_NO)

    def _chain(self, chain: Chain) -> Value:
        """`a < b < c` is `a < b and b < c`, with b rolled once."""
        first, middle = map(self.value, chain.operands[:2])
        if first.rolls or not all(map(self._is_fixed, chain.operands[2:])):
            middle = self.settled(middle)
        answer = self.combine(chain.operators[0], first, middle)

        def link(operator: Operator, operand: Expression, is_middle: bool) -> Value:
            nonlocal middle
            left, right = middle, self.value(operand)
            middle = self.settled(right) if is_middle else right
            return self.combine(operator, left, middle)

        for at, operator in enumerate(chain.operators[1:], 2):
            later = partial(link, operator, chain.operands[at], at < len(chain.operators))
            answer = self._lazily(Operator.AND, answer, later)
        return answer

    def _is_fixed(self, expression: Expression) -> bool:
        """Whether it is plain that the expression needs no step and no dice."""
        return isinstance(expression, Number | Name) and not self.rolls(expression)

    def plain(self, expression: Expression) -> Plain:
        """Its value as a number, or in a column."""
        return _plain(self._amount(expression))

    def _amount(self, expression: Expression) -> Value:
        value = self.value(expression)
        return value if isinstance(value.formula, Constant | Column) else self._hold(value)

    def _dice(self, pool: Pool[Value]) -> Value:
        varied = VariedPool(pool.map(_plain))
        if not varied.columns:
            fixed = varied.given()
            if fault := fault_in(fixed):
                self.refuse(Constant(1), fault)
                return constant(0)
            self._allow_for(fixed)
            with about(f"{self._place}: {self._line}"):
                return self._roll(pool_die(fixed), str(fixed))
        count, sides = pool.count, pool.sides
        self.refuse_negative(count, NEGATIVE_DICE)
        if sides.bounds.low < 1:
            test = applied(Operator.LESS, sides.formula, Constant(1))
            test = applied(Operator.AND, count.formula, test)
            self.refuse(test, "a die with less than 1 side is impossible. Use max(1, ...).")
        if count.bounds.high > MAX_DICE or count.bounds.high * sides.bounds.high > MAX_TOTAL:
            many = applied(Operator.MORE, count.formula, Constant(MAX_DICE))
            total = applied(Operator.MULTIPLY, count.formula, sides.formula)
            test = applied(Operator.OR, many, applied(Operator.MORE, total, Constant(MAX_TOTAL)))
            self.refuse(test, f"it goes past the limit on dice: {LIMITS}.")
        if pool.each or pool.keeping or pool.faces or varied.columns[1:]:
            self.refuse_if(
                varied.is_impossible,
                "its dice would roll for ever, keep a negative number of dice, or go past a limit "
                f"on dice, such as {TOO_MUCH}.",
            )
        return self._roll(varied, "")

    def _group(self, group: Group) -> Value:
        if has_dice(group) and not names_in(group):
            with suppress(InputError):  # As one die it costs no states, if it fits in one.
                for pool in pools_in(group):
                    self._allow_for(pool)
                return self._roll(die_of(group), spelled(group))
        entries = [self.settled(self.value(entry)) for entry in group.entries]
        start, stop = constant(0), constant(len(entries))
        for keep in group.keeping:
            amount = self.settled(self.value(keep.amount))
            self.refuse_negative(amount, "a number of rolls to keep or drop cannot be negative.")
            rest = _joined(Operator.SUBTRACT, [constant(len(entries)), amount])
            start, stop = {
                Action.KEEP_HIGHEST: (rest, stop),
                Action.KEEP_LOWEST: (start, amount),
                Action.DROP_HIGHEST: (start, rest),
                Action.DROP_LOWEST: (amount, stop),
            }[keep.action]
        return self.combine(Operator.KEPT, start, stop, *entries)

    def _allow_for(self, pool: Pool[int]) -> None:
        self._work[pool] = work_of(pool)
        if sum(self._work.values()) > MAX_WORK:
            cause = f"the rule goes past the limit on dice: {TOO_MUCH}."
            raise InputError(f"{self._place}: {self._line}: {cause}")

    def _roll(self, die: Die | VariedPool | VariedCell, words: str) -> Value:
        roll = Roll(self.next_roll(), die, words)
        bounds = bounds_of_die(die) if isinstance(die, Die) else ANY_ROLL
        return Value(Rolled(roll.name), bounds, (roll,))


def bounds_of_die(die: Die) -> Bounds:
    return Bounds(int(die.faces[0]), int(die.faces[-1]))


def _plain(value: Value) -> Plain:
    assert isinstance(value.formula, Constant | Column)
    return value.formula


def _joined(operator: Operator, operands: Sequence[Value]) -> Value:
    formula = applied(operator, *(operand.formula for operand in operands))
    if isinstance(formula, Constant):
        return constant(formula.value)
    rolls = tuple(dict.fromkeys(roll for operand in operands for roll in operand.rolls))
    return Value(formula, bounds_after(operator, [operand.bounds for operand in operands]), rolls)


def _undecided(operator: Operator, left: Value) -> Formula:
    return left.formula if operator is Operator.AND else applied(Operator.NOT, left.formula)
