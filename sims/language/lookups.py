"""The look-up, to which every use of a table or of a name that is not a number is reduced.

A look-up is a step function of one whole number. Look-ups of the same variable are joined, so that
`card.rank >= 11` is one question with two answers. That shows which rows a rule can tell apart.
"""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from sims.dice.arithmetic import FUNCTIONS, LOGIC, Operator
from sims.dice.die import Die
from sims.dice.expression import Chain, Compound, Expression, Name, Number, Operation, literal
from sims.tables.table import Totals
from sims.values import MAX_VALUE


@dataclass(frozen=True)
class Missing:
    """An entry that is refused with this cause, if a trial ever reaches it."""

    cause: str


@dataclass(frozen=True)
class Lookup(Compound):
    """Gives `entries[i]`, where i is how many of the `starts` its one operand has reached.

    An entry is a whole number, dice as text, or `Missing`. While names are being resolved it may
    also be a `Symbol`.
    """

    starts: tuple[int, ...]
    entries: tuple[Any, ...]

    @staticmethod
    def of(entry: object) -> "Lookup":
        return Lookup((Number(0),), (), (entry,))

    @staticmethod
    def listed(key: Expression, entries: Iterable[object]) -> "Lookup":
        """For a key that counts from 0."""
        listed = tuple(entries)
        return Lookup((key,), tuple(range(1, len(listed))), listed)

    @staticmethod
    def ranged(key: Expression, entries: Mapping[Totals, object], gap: Missing) -> "Lookup":
        """For ranges that do not overlap."""
        starts, found = list[int](), list[object]([gap])
        for totals in sorted(entries):
            if starts[-1:] == [totals.low]:
                del starts[-1], found[-1]
            starts += [totals.low, totals.high + 1]
            found += [entries[totals], gap]
        return Lookup((key,), tuple(starts), tuple(found))

    @property
    def key(self) -> Expression:
        return self.operands[0]

    @property
    def found(self) -> list[Any]:
        """The distinct entries that are not missing."""
        return [entry for entry in dict.fromkeys(self.entries) if not isinstance(entry, Missing)]

    @property
    def has_dice(self) -> bool:
        return any(isinstance(entry, str) for entry in self.entries)

    @property
    def ends(self) -> tuple[int, int]:
        """The least and the most that it can give."""
        faces = (Die.parse(x).faces[[0, -1]] if isinstance(x, str) else [x] for x in self.found)
        ends = [int(end) for each in faces for end in each]
        return min(ends, default=0), max(ends, default=0)

    def then(self, change: Callable[[Any], object]) -> "Lookup":
        changed = {entry: change(entry) for entry in self.found}
        return replace(self, entries=tuple(changed.get(entry, entry) for entry in self.entries))


def folded(expression: Expression, fixed: Mapping[str, int]) -> Expression:
    """Arithmetic on numbers and on look-ups of one variable, as a single look-up."""
    if not isinstance(expression, Operation | Chain):
        return expression
    lookups = [part for part in expression.operands if isinstance(part, Lookup)]
    if not lookups or not isinstance(lookups[0].key, Name):
        return expression
    first, columns = lookups[0], list[tuple[Any, ...]]()
    for part in expression.operands:
        if isinstance(part, Lookup):
            if (part.key, part.starts) != (first.key, first.starts) or part.has_dice:
                return expression
            columns.append(part.entries)
        elif (number := fixed.get(part.name) if isinstance(part, Name) else literal(part)) is None:
            return expression
        else:
            columns.append((number,) * len(first.entries))
    cases = list(zip(*columns, strict=True))
    results = {case: _worked_out(expression, case) for case in set(cases)}
    if None in results.values():
        return expression
    return replace(first, entries=tuple(results[case] for case in cases), typed=expression.typed)


def _worked_out(expression: Operation | Chain, values: tuple[Any, ...]) -> int | Missing | None:
    """None where the compiler must see the arithmetic itself, to refuse it."""
    operators = expression.operators if isinstance(expression, Chain) else (expression.operator,)
    if (operators[0], bool(values[0])) in ((Operator.AND, False), (Operator.OR, True)):
        return values[0] if isinstance(values[0], Missing) else int(bool(values[0]))
    if missing := next((value for value in values if isinstance(value, Missing)), None):
        return missing
    if isinstance(expression, Chain):
        links = zip(operators, values, values[1:], strict=False)
        return int(all(FUNCTIONS[sign](left, right) for sign, left, right in links))
    if operators[0] in (Operator.DIVIDE, Operator.REMAINDER) and not values[1]:
        return None
    result = int(FUNCTIONS[operators[0]](*map(np.bool_ if operators[0] in LOGIC else int, values)))
    return result if abs(result) <= MAX_VALUE else None
