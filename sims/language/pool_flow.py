"""What is known of each question about a pool at the time that the pool is rolled.

A forward data-flow analysis. At each line it has the rolls that a pool may have come from, the
names that may have changed since, and the few values that some names can have. A loop, or a house
rule's next run, is taken to have done already whatever it could do.
"""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import reduce
from itertools import groupby, product

from sims.dice.arithmetic import Operator
from sims.dice.die import die_of
from sims.dice.expression import (
    Dice,
    Expression,
    Group,
    Name,
    Number,
    Operation,
    operation,
    parts_of,
)
from sims.language.bounds import Bounds, bounds_of
from sims.language.formulas import Constant, applied
from sims.language.pool_questions import (
    PoolQuestion,
    is_question,
    question_of,
    rolls_in,
    spelled_out,
)
from sims.language.source import Source
from sims.language.tree import (
    Add,
    Assign,
    Block,
    If,
    May,
    Picking,
    Repeat,
    Rolling,
    Secretly,
    Statement,
    While,
)
from sims.language.usage import usage_in
from sims.values import MAX_VALUE, InputError

FEW = 12
# A few numbers, or None for too many to list.
Possible = frozenset[int] | None


@dataclass(frozen=True)
class Asked:
    """A question, wherever it stands: the `rolls` that it may be about, the names that may have
    `changed` since, and the values that each of its arguments may have.
    """

    rolls: frozenset[Rolling]
    changed: frozenset[str]
    values: tuple[Possible, ...]

    def __or__(self, other: "Asked") -> "Asked":
        values = tuple(map(_either, self.values, other.values))
        return Asked(self.rolls | other.rolls, self.changed | other.changed, values)


@dataclass(frozen=True)
class _Facts:
    rolls: Mapping[str, frozenset[Rolling]]
    changed: Mapping[str, frozenset[str]]
    values: Mapping[str, Possible] = field(default_factory=dict)

    def __or__(self, other: "_Facts") -> "_Facts":
        return _Facts(
            {pool: rolls | other.rolls[pool] for pool, rolls in self.rolls.items()},
            {pool: names | other.changed[pool] for pool, names in self.changed.items()},
            {name: _either(each, other.values.get(name)) for name, each in self.values.items()},
        )

    def after(self, values: Mapping[str, Possible]) -> "_Facts":
        changed = {pool: names.union(values) for pool, names in self.changed.items()}
        return _Facts(self.rolls, changed, {**self.values, **values})

    def after_any_of(self, block: Block) -> "_Facts":
        rolls = dict(self.rolls)
        for line, rolling in rolls_in(block):
            rolls[line.name] |= {rolling}
        return replace(self, rolls=rolls).after(dict.fromkeys(usage_in(block).changed))


def _either(one: Possible, other: Possible) -> Possible:
    return None if one is None or other is None else _if_few(one | other)


def questions_in(
    block: Block, source: Source, bounds: Mapping[str, Bounds]
) -> dict[PoolQuestion, Asked]:
    if not (pools := frozenset(line.name for line, _ in rolls_in(block))):
        return {}
    numbers = dict.fromkeys(usage_in(block).changed, 0) | dict(source.given)
    start = {name: frozenset([n]) for name, n in numbers.items() if not isinstance(n, str)}
    facts = _Facts(dict.fromkeys(pools, frozenset()), dict.fromkeys(pools, frozenset()), start)
    if source.speaker:
        facts = facts.after_any_of(block).after(dict.fromkeys(source.offered.names))
    follower = _Follower(pools, source.given, bounds)
    for _, text in groupby(block, lambda statement: statement.line.part):
        follower.block(tuple(text), facts)
    return follower.found


@dataclass(frozen=True)
class _Follower:
    pools: frozenset[str]
    given: Mapping[str, int | str]
    bounds: Mapping[str, Bounds]
    found: dict[PoolQuestion, Asked] = field(default_factory=dict)

    def block(self, block: Block, facts: _Facts) -> _Facts:
        for statement in block:
            facts = self._statement(statement, facts)
        return facts

    def _statement(self, statement: Statement, facts: _Facts) -> _Facts:
        match statement:
            case Assign(_, name, Rolling() as rolling):
                facts = self._note(rolling, facts).after({name: None})
                rolls = {**facts.rolls, name: frozenset([rolling])}
                return _Facts(rolls, {**facts.changed, name: frozenset([name])}, facts.values)
            case Assign(_, name, value) | Add(_, name, value):
                if isinstance(statement, Add):
                    value = operation(Operator.ADD, Name(name), value)
                return self._note(value, facts).after({name: self._possible(value, facts)})
            case If():
                arms = statement, *statement.others
                ways = [self.block(arm.body, self._note(arm.value, facts)) for arm in arms]
                return reduce(_Facts.__or__, ways, self.block(statement.otherwise, facts))
            case May(_, _, body, otherwise):
                return self.block(body, facts) | self.block(otherwise, facts)
            case Secretly(_, body):
                return self.block(body, facts)
            case While(_, value, body) | Repeat(_, value, body):
                again = facts.after_any_of(body)
                self._note(value, again if isinstance(statement, While) else facts)
                return facts | self.block(body, again)
        return facts

    def _note(self, value: Expression, facts: _Facts) -> _Facts:
        for part in filter(is_question, parts_of(value)):
            question = question_of(part, self.pools)
            values = tuple(self._possible(each, facts) for each in question.arguments)
            asked = Asked(facts.rolls[question.pool], facts.changed[question.pool], values)
            self.found[question] = self.found.get(question, asked) | asked
        return facts

    def _possible(self, value: Expression, facts: _Facts) -> Possible:
        if (listed := self._listed(spelled_out(value, self.given), facts)) is not None:
            return listed
        return _from_to(*bounds_of(value, self.bounds))

    def _listed(self, value: Expression, facts: _Facts) -> Possible:
        match value:
            case Number(number):
                return frozenset([number])
            case Name(name):
                return facts.values.get(name)
            case Dice() | Group():
                with suppress(InputError):  # It reads a variable.
                    return _if_few(die_of(value).faces.tolist())
            case Picking(ends):
                low, high = (self._possible(end, facts) for end in ends)
                return _from_to(min(low), max(high)) if low and high else None
            case Operation(operator, operands) if len(operands) <= 2:
                each = [self._possible(operand, facts) for operand in operands]
                if all(each):
                    cases = product(*filter(None, each))
                    results = (applied(operator, *map(Constant, case)) for case in cases)
                    numbers = (x.value for x in results if isinstance(x, Constant))
                    return _if_few(n for n in numbers if abs(n) <= MAX_VALUE)
        return None


def _if_few(numbers: Iterable[int]) -> Possible:
    return found if len(found := frozenset(numbers)) <= FEW else None


def _from_to(low: int, high: int) -> Possible:
    return frozenset(range(low, high + 1)) if high - low < FEW else None
