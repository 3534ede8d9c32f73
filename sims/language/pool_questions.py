"""A rule's rolls of pools, and its questions about them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from sims.dice.arithmetic import Operator
from sims.dice.expression import Chain, Dice, Expression, Group, Name, Operation, operands_of
from sims.dice.hands import Handful
from sims.dice.reading import read_dice
from sims.dice.statistics import FaceCount, LargestSet, LongestRun, RankTotal, Statistic
from sims.language.formulas import NO_DICE, Applied, Column, Formula, truth
from sims.language.tree import Assign, Block, Call, Index, Rolling, statements_in
from sims.program.state import State

FUNCTIONS_OF_A_POOL = "sum", "count", "highest", "lowest", "matches", "straight"
NTH = "nth"
_FACE = "face"


def pool_dice(rolling: Rolling, given: Mapping[str, int | str]) -> Handful[Expression]:
    subject = spelled_out(rolling.operands[0], given)
    entries = subject.entries if isinstance(subject, Group) else (subject,)
    found = (spelled_out(entry, given) for entry in entries)
    kinds = tuple(dice.pool for dice in found if isinstance(dice, Dice))
    return Handful(kinds, subject.keeping if isinstance(subject, Group) else ())


def spelled_out(value: Expression, given: Mapping[str, int | str]) -> Expression:
    """With an input or a number that is dice replaced by those dice."""
    text = given.get(value.name) if isinstance(value, Name) else None
    return read_dice(text) if isinstance(text, str) else value


def rolls_in(block: Block) -> list[tuple[Assign, Rolling]]:
    """The lines that roll a pool, in a rule whose tables are resolved."""
    changes = (each for each in statements_in(block) if isinstance(each, Assign))
    return [(each, each.value) for each in changes if isinstance(each.value, Rolling)]


def is_question(value: Expression) -> bool:
    return isinstance(value, Index) or (
        isinstance(value, Call) and value.function in FUNCTIONS_OF_A_POOL
    )


def bare_names(value: Expression) -> list[Name]:
    """The names that it reads as numbers, which leaves out those inside a question."""
    if isinstance(value, Name):
        return [value]
    inner = () if is_question(value) else operands_of(value)
    return [name for operand in inner for name in bare_names(operand)]


@dataclass(frozen=True)
class PoolQuestion:
    """`count(hand >= dc + 1)` has the one argument `dc + 1`, and a `test` of a face against it."""

    pool: str
    function: str
    arguments: tuple[Expression, ...] = ()
    test: Formula | None = None
    typed: str = field(default="", compare=False)

    def statistic(self, values: Sequence[Any]) -> Statistic:
        """For these values of the arguments: a number each, or a column with one for each trial."""
        if self.test is not None:
            return FaceCount(_FaceTest(self.test, tuple(values)))
        if self.function == NTH:
            return RankTotal(1, skipped=values[0] - 1)
        if self.function in ("highest", "lowest"):
            return RankTotal(values[0] if values else 1, from_lowest=self.function == "lowest")
        plain: dict[str, Statistic] = {"matches": LargestSet(), "straight": LongestRun()}
        return plain.get(self.function, RankTotal())


@dataclass(frozen=True)
class _FaceTest:
    formula: Formula
    values: tuple[Any, ...]

    def __call__(self, faces: Any) -> Any:
        columns = {str(at): np.asarray(value) for at, value in enumerate(self.values)}
        return truth(self.formula.of(State(columns | {_FACE: faces}), NO_DICE))


def question_of(value: Expression, pools: frozenset[str]) -> PoolQuestion:
    """For a question that has been checked."""
    first, *others = operands_of(value)
    pool = next(name.name for name in bare_names(first) if name.name in pools)
    function = value.function if isinstance(value, Call) else NTH
    if function != "count":
        return PoolQuestion(pool, function, tuple(others), typed=value.inner)
    arguments: list[Expression] = []

    def formula(part: Expression) -> Formula:
        if Name(pool) not in bare_names(part):
            arguments.append(part)
            return Column(str(len(arguments) - 1))
        if isinstance(part, Operation):
            return Applied(part.operator, tuple(map(formula, part.operands)))
        if not isinstance(part, Chain):
            return Column(_FACE)
        sides = list(map(formula, part.operands))
        links = (Applied(sign, tuple(sides[at : at + 2])) for at, sign in enumerate(part.operators))
        return Applied(Operator.MIN, tuple(links))

    test = formula(first)
    return PoolQuestion(pool, function, tuple(arguments), test, value.inner)
