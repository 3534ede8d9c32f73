"""The step that rolls a pool. It keeps the answers to the rule's questions, and not the dice."""

from dataclasses import dataclass
from functools import cached_property, lru_cache, partial

import numpy as np
from numpy.typing import ArrayLike

from sims.arrays import Bools, Floats, Ints, distinct_rows
from sims.dice.die import Die
from sims.dice.hands import Handful, joint_odds
from sims.dice.odds import MAX_KINDS, one_die
from sims.dice.statistics import FaceCount, Statistic
from sims.explore.budget import TooLarge
from sims.language.changes import told
from sims.language.formulas import NO_DICE, Plain, columns_among, state_of
from sims.language.pool_questions import PoolQuestion
from sims.language.tree import Line
from sims.program.nodes import Apply, Varied
from sims.program.state import Changes, State
from sims.values import InputError


class AnswersDie(Die):
    """A die whose every face is a record: a whole number for each statistic of a hand.

    Its odds are worked out only when a table asks for them, since real dice do not need them.
    """

    def __init__(self, hand: Handful[int], statistics: tuple[Statistic, ...]) -> None:
        dice: list[Die] = []
        for kind in hand.kinds:
            dice += [Die(*one_die(kind))] * kind.count if kind.count else []
        self.hand, self.statistics = hand, statistics
        # With no dice, one that is never looked at still says how many trials there are.
        object.__setattr__(self, "_parts", tuple(dice) or (Die.coin(0),))
        object.__setattr__(self, "_rule", self._answers)

    @cached_property
    def _value(self) -> tuple[object, ...]:
        return self.hand, self.statistics

    @cached_property
    def _odds(self) -> tuple[Ints, Floats] | None:
        odds = joint_odds(self.hand, self.statistics)
        return odds and (_as_records(odds[0]), odds[1])

    @property
    def faces(self) -> Ints:
        return self._known_odds()[0]

    @property
    def chances(self) -> Floats:
        return self._known_odds()[1]

    def _known_odds(self) -> tuple[Ints, Floats]:
        if self._odds is None:
            raise TooLarge(f"the rule's questions about the pool {self.hand} have too many answers")
        return self._odds

    def _answers(self, *dice: Ints) -> Ints:
        shown = self.hand.shown(np.array(dice))
        return _as_records(np.column_stack([each.of(shown) for each in self.statistics]))


def _as_records(rows: Ints) -> Ints:
    return np.ascontiguousarray(rows).view(f"V{rows[:1].nbytes}").ravel()


_answers_die = lru_cache(maxsize=128)(AnswersDie)


@dataclass(frozen=True)
class KeptAnswer:
    """A column that holds the answer to a question, for these values of its arguments."""

    column: str
    question: PoolQuestion
    arguments: tuple[Plain, ...] = ()


@dataclass(frozen=True)
class VariedHand:
    """A pool's dice, any number in which may differ from trial to trial."""

    hand: Handful[Plain]

    @property
    def columns(self) -> tuple[str, ...]:
        amounts = [amount for kind in self.hand.kinds for amount in kind.amounts()]
        return columns_among([*amounts, *(keep.amount for keep in self.hand.keeping)])

    def given(self, state: State) -> Handful[int]:
        return self.hand.map(lambda amount: int(amount.of(state, NO_DICE)))

    def fault(self, *values: ArrayLike) -> str:
        try:
            self.given(state_of(self.columns, values)).check()
        except InputError as fault:
            return str(fault)
        return ""

    def is_impossible(self, state: State) -> Bools:
        columns = [state[name] for name in self.columns]
        firsts, which = distinct_rows(columns, len(columns[0]))
        if len(firsts) > MAX_KINDS:
            return np.ones(len(which), bool)
        faults = [self.fault(*(column[first] for column in columns)) for first in firsts]
        return np.array(list(map(bool, faults)), bool)[which]


@dataclass(frozen=True)
class PoolRoll:
    """Rolls a pool, and writes its `size` and each of the `answers`. The `name` is its die's."""

    name: str
    dice: VariedHand
    size: str
    answers: tuple[KeptAnswer, ...]
    speaker: str
    line: Line

    def __call__(self, state: State, roll: State) -> Changes:
        columns = self.size, *(answer.column for answer in self.answers)
        rows = np.ascontiguousarray(roll[self.name]).view(np.int64).reshape(-1, len(columns))
        return dict(zip(columns, rows.T, strict=True))

    @property
    def node(self) -> Apply:
        die = Varied(self._columns, self._die_for) if self._columns else self._die_for()
        return Apply(self, {self.name: die}, self._tell)

    @cached_property
    def _columns(self) -> tuple[str, ...]:
        arguments = [each for answer in self.answers for each in answer.arguments]
        return tuple(dict.fromkeys([*self.dice.columns, *columns_among(arguments)]))

    def _die_for(self, *values: int) -> Die:
        state = state_of(self._columns, values)
        statistics = (
            answer.question.statistic([int(each.of(state, NO_DICE)) for each in answer.arguments])
            for answer in self.answers
        )
        return _answers_die(self.dice.given(state), (_SIZE, *statistics))

    def _tell(self, before: State, roll: State, after: State) -> str:
        hand, dice = self.dice.given(before), roll[f"{self.name}:dice"]
        counts = [kind.count for kind in hand.kinds]
        rolled = [
            f"{_listed(faces)} on {kind}"
            for kind, faces in zip(hand.kinds, np.split(dice, np.cumsum(counts)), strict=False)
            if kind.count
        ]
        words = f"Rolled {'; '.join(rolled) or 'no dice'}."
        if hand.size < sum(counts):
            words += f" Kept {_listed(hand.shown(dice[:, None]).dice[:, 0]) or 'none'}."
        return told(self.speaker, self.line, [words])


_SIZE = FaceCount(partial(np.ones_like, dtype=bool))


def _listed(faces: Ints) -> str:
    return ", ".join(map(str, sorted(faces, reverse=True)))
