"""Compiling pools. A roll keeps only what later lines can ask, in the cheapest of three ways.

1. If a question's arguments are known when the pool is rolled, its answer is kept.
2. If they can have only a few values, the answer for each is kept.
3. Otherwise every die is kept, in order, and the question is answered when it is reached.

Each is a variable like any other, so it stops costing states after the last line that reads it.
"""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np

from sims.dice.arithmetic import Operator
from sims.dice.expression import Expression, Number, names_in, parts_of
from sims.dice.pool import LIMITS, MAX_DICE
from sims.dice.statistics import SortedDice
from sims.language.bounds import Bounds, bounds_of
from sims.language.expressions import NEGATIVE_DICE, ExpressionCompiler, Value
from sims.language.formulas import NO_DICE, Column, Constant, Formula, Plain, Provided, applied
from sims.language.pool_flow import FEW, questions_in
from sims.language.pool_order import reordered
from sims.language.pool_questions import NTH, PoolQuestion, pool_dice, question_of, rolls_in
from sims.language.pool_steps import KeptAnswer, PoolRoll, VariedHand
from sims.language.source import Source
from sims.language.tree import Assign, Deck, Rolling
from sims.program.nodes import Apply
from sims.program.state import Changes, State

# Up to this many sorted rolls, keeping every die is cheap, and a replay keeps the lines' order.
_SMALL = 500


class PoolCompiler:
    """Adds the steps for pools to those of a `compiler`. Its `block` is the rule to compile."""

    def __init__(
        self, compiler: ExpressionCompiler, source: Source, bounds: Mapping[str, Bounds]
    ) -> None:
        block = source.block
        self._compiler, self._source, self._bounds = compiler, source, bounds
        self._pools = frozenset(line.name for line, _ in rolls_in(block))
        self._asked = questions_in(block, source, bounds)
        self._labels: dict[PoolQuestion, str] = {
            question: question.typed for question in self._asked
        }
        self.block = block
        if awaited := self._awaited():
            self.block = reordered(block, awaited)
            self._asked = questions_in(self.block, source, bounds)

    def roll(self, line: Assign, rolling: Rolling) -> None:
        compiler = self._compiler
        hand = VariedHand(pool_dice(rolling, self._source.given).map(compiler.plain))
        if hand.columns:
            compiler.refuse_if(
                hand.is_impossible,
                "its dice are impossible, as a negative number of them is, or past the limit: "
                f"{LIMITS}. Keep the numbers in range with max() and min().",
            )
        elif fault := hand.fault():
            compiler.refuse(Constant(1), fault)
            return
        answers = {
            answer.column: answer
            for question, asked in self._asked.items()
            if question.pool == line.name and rolling in asked.rolls
            for answer in self._kept(question)
        }
        name, size, speaker = compiler.next_roll(), self._size(line.name), self._source.speaker
        step = PoolRoll(name, hand, size, tuple(answers.values()), speaker, line.line)
        compiler.steps.append(step.node)

    def answer(self, value: Expression) -> Value:
        question, compiler = question_of(value, self._pools), self._compiler
        arguments = [compiler.settled(compiler.value(each)) for each in question.arguments]
        self._check(question, arguments)
        formulas = [each.formula for each in arguments]
        if self._is_known(question):
            formula: Formula = Column(self._column(self._labels[question]))
        elif cases := self._cases(question):
            formula = Constant(0)
            for case in cases:
                sides = zip(formulas, map(Constant, case), strict=True)
                is_it = applied(Operator.MIN, *(applied(Operator.EQUAL, *each) for each in sides))
                formula = Provided(is_it, Column(self._column_for(question, case)), formula)
        else:
            dice = tuple(each.column for each in self._every_die(question))
            formula = Column(compiler.temporary())
            step = _FromEveryDie(
                formula.name, question, (*formulas,), dice, self._size(question.pool)
            )
            compiler.steps.append(Apply(step))
        return Value(formula, bounds_of(value, self._bounds))

    def _check(self, question: PoolQuestion, arguments: Sequence[Value]) -> None:
        pool, refuse = question.pool, self._compiler.refuse
        if not self._asked[question].rolls:
            refuse(Constant(1), f"{pool} has not been rolled yet. Roll it on an earlier line.")
        if question.function == NTH:
            place = arguments[0].formula
            refuse(
                applied(Operator.LESS, place, Constant(1)),
                f"it asks for a die before the first. The highest die is `{pool}[1]`.",
            )
            refuse(
                applied(Operator.MORE, place, Column(self._size(pool))),
                f"it asks for a die that {pool} does not have. Test the number of dice with `if` "
                f"first, or write `highest({pool}, n)`, the total of up to n dice.",
            )
        elif arguments and question.test is None:
            self._compiler.refuse_negative(arguments[0], NEGATIVE_DICE)

    def _kept(self, question: PoolQuestion) -> Iterator[KeptAnswer]:
        if self._is_known(question):
            arguments = tuple(map(self._ahead_of_time, question.arguments))
            yield KeptAnswer(self._column(self._labels[question]), question, arguments)
        elif cases := self._cases(question):
            for case in cases:
                yield KeptAnswer(
                    self._column_for(question, case), question, (*map(Constant, case),)
                )
        else:
            yield from self._every_die(question)

    def _is_known(self, question: PoolQuestion) -> bool:
        """Whether its arguments are the same when the pool is rolled as when it is asked."""
        return all(
            self._asked[question].changed.isdisjoint(names_in(each))
            and not self._compiler.rolls(each)
            and not any(isinstance(part, Deck) for part in parts_of(each))
            for each in question.arguments
        )

    def _ahead_of_time(self, argument: Expression) -> Plain:
        """Whatever is wrong with it is refused only if the question is reached."""
        with self._compiler.unchecked():
            return self._compiler.plain(argument)

    def _cases(self, question: PoolQuestion) -> list[tuple[int, ...]]:
        """Every set of values that its arguments can have, or none if those are many."""
        values = [sorted(each or ()) for each in self._asked[question].values]
        return list(product(*values)) if math.prod(map(len, values)) <= FEW else []

    def _every_die(self, question: PoolQuestion) -> list[KeptAnswer]:
        pool, most = question.pool, max([1, *map(self._most_dice, self._asked[question].rolls)])
        return [
            KeptAnswer(self._column(f"{pool}[{n}]"), PoolQuestion(pool, NTH), (Constant(n),))
            for n in range(1, most + 1)
        ]

    def _most_dice(self, rolling: Rolling) -> int:
        kinds = pool_dice(rolling, self._source.given).kinds
        return min(sum(self._most(kind.count) for kind in kinds), MAX_DICE)

    def _most(self, amount: Expression) -> int:
        return max(bounds_of(amount, self._bounds).high, 0)

    def _awaited(self) -> dict[str, set[str]]:
        """For each large pool, the names that its questions would wait for."""
        awaited: dict[str, set[str]] = {}
        for question, asked in self._asked.items():
            if not self._is_known(question) and not all(map(self._is_small, asked.rolls)):
                names = (name for each in question.arguments for name in names_in(each))
                awaited.setdefault(question.pool, set()).update(names)
        return awaited

    def _is_small(self, rolling: Rolling) -> bool:
        kinds = pool_dice(rolling, self._source.given).kinds
        sizes = ((min(self._most(x.count), MAX_DICE), self._most(x.sides)) for x in kinds)
        rolls = math.prod(math.comb(count + max(sides, 1) - 1, count) for count, sides in sizes)
        return rolls <= _SMALL and not any(kind.explodes for kind in kinds)

    def _size(self, pool: str) -> str:
        return self._column(f"dice in {pool}")

    def _column_for(self, question: PoolQuestion, case: Sequence[int]) -> str:
        pairs = zip(question.arguments, case, strict=True)
        given = (f"{each.inner} = {n}" for each, n in pairs if not isinstance(each, Number))
        return self._column(f"{self._labels[question]} with {' and '.join(given)}")

    def _column(self, label: str) -> str:
        """It is named as the designer wrote it, for advice about a choice."""
        self._compiler.scratch[column := self._source.column(label)] = 0
        return column


@dataclass(frozen=True)
class _FromEveryDie:
    column: str
    question: PoolQuestion
    arguments: tuple[Formula, ...]
    dice: tuple[str, ...]
    size: str

    def __call__(self, state: State, roll: State) -> Changes:
        shown = SortedDice(np.array([state[name] for name in self.dice]), state[self.size])
        values = [each.of(state, NO_DICE) + 0 for each in self.arguments]
        return {self.column: self.question.statistic(values).of(shown)}
