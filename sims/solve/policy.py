"""Best play of a process: what to do at each choice, and what comes of it."""

from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache, partial

import numpy as np

from sims.arrays import Bools, Floats, Ints, spread
from sims.explore.budget import SHARE_FOR_RECORDS, Budget, TooLarge
from sims.explore.index import RowIndex
from sims.explore.table import Location, TransitionTable
from sims.explore.transitions import Transitions
from sims.program.linear import tallies_read
from sims.program.liveness import Analysis
from sims.program.nodes import Choose, Pick
from sims.program.process import Process, program_of
from sims.program.records import records_in
from sims.program.state import State, take
from sims.program.variables import Status
from sims.solve.absorption import Absorption
from sims.solve.actions import Strategies
from sims.solve.decisions import DecisionProcess, Unbounded
from sims.solve.optimum import optimum
from sims.solve.stages import Stage, StagedChain, at_the_start, solve_stages, stage_of
from sims.values import Unplayable

SAME_MIX = 1e-6


@dataclass(frozen=True)
class _Mixes:
    """The actions that best play may take in each state of a location, `counts` of each."""

    counts: Ints
    values: dict[str, Ints]
    chance: Floats


class Policy:
    """It is found on one table of the whole program, without the records."""

    def __init__(self, analysis: Analysis, stage: Stage) -> None:
        self.analysis, self.stage, self.table = analysis, stage, stage.table
        self.decisions = DecisionProcess(stage.table)
        self.best = optimum(analysis, stage, self.decisions)
        self._locations = {at.choice.number: at for at in self.table.locations if at.choice}
        self._mixes: dict[int, _Mixes] = {}
        self._indexes: dict[int, tuple[RowIndex, Ints]] = {}

    @cached_property
    def chain(self) -> StagedChain:
        """Under best play. The states that it reaches are searched again if that table lacks any
        variable that is needed: a record, or what a trial that never ends is left with.
        """
        old, chain = self.analysis, self.chain_under(self.best.strategies)
        may_not_end = bool(chain.chance_of(Status.ENDLESS))
        again = partial(
            Analysis,
            old.process,
            old.program,
            kept=old.kept,
            strategy=self,
            may_not_end=may_not_end,
        )
        if old.dropped:
            with suppress(TooLarge):
                return solve_stages(again(), Budget(SHARE_FOR_RECORDS))
        return solve_stages(again(dropped=old.dropped), Budget()) if may_not_end else chain

    def chain_under(self, strategies: Strategies) -> StagedChain:
        stage = replace(self.stage, table=self._table_under(strategies).reached().with_endless())
        return solve_stages(self.analysis, Budget(), stage)

    @cached_property
    def visits(self) -> Floats:
        """The mean times that best play comes to each state."""
        return self.visits_under(self.best.strategies)

    def visits_under(self, strategies: Strategies) -> Floats:
        start = np.zeros((self.table.size, 1))
        start[self.table.starts.target] = 1
        return Absorption(self._table_under(strategies).with_endless()).of(start).visits

    @property
    def meets_ties(self) -> bool:
        """Whether best play ever comes to a choice that the goal cannot decide."""
        choices, best = self.decisions.choices, self.best
        differs = sum(
            actions.total(abs(ours - other))
            for actions, ours, other in zip(
                choices.sides, best.strategies, best.others, strict=True
            )
        )
        tied = choices.states[np.greater(differs, SAME_MIX)]
        return bool(len(tied) and self._reached[tied].any())

    def locations_of(self, name: str) -> list[tuple[Location, Pick]]:
        located = ((at, at.choice.picks) for at in self._locations.values() if at.choice)
        return [(at, pick) for at, picks in located for pick in picks if pick.name == name]

    def reads(self, choice: Choose) -> tuple[str, ...]:
        return at.names if (at := self._locations.get(choice.number)) else ()

    def number_of(self, choice: Choose, state: State, rows: int) -> Ints:
        """Which of the table's choices each row is at, or -1 if the search never came there."""
        found = self._find(choice, state, rows)
        if (found < 0).all():
            return found
        states = self._locations[choice.number].states[found]
        return np.where(found < 0, -1, self.decisions.number[states])

    def mix(self, choice: Choose, state: State, rows: int) -> tuple[Ints, dict[str, Ints], Floats]:
        """How many actions each row may take, then what each of those sets, and its chance.

        In a state too unlikely to have been searched, each side takes its first action.
        """
        found = self._find(choice, state, rows)
        counts, values, chance = np.ones(rows, np.int64), {}, np.ones(rows)
        if (found >= 0).any():
            mixes = self._mixes_at(choice)
            counts[found >= 0] = mixes.counts[found[found >= 0]]
            actions, _ = spread((mixes.counts.cumsum() - mixes.counts)[found], counts)
            values, chance = take(mixes.values, actions), mixes.chance[actions]
        if (is_lost := (found < 0).repeat(counts)).any():
            chance[is_lost] = 1
            for pick in choice.picks:
                first = pick.span(state, rows)[0].repeat(counts)
                values[pick.variable] = np.where(is_lost, first, values.get(pick.variable, 0))
        return counts, values, chance

    def _find(self, choice: Choose, state: State, rows: int) -> Ints:
        if (at := self._locations.get(choice.number)) is None:
            return np.full(rows, -1)
        block = np.array([state[name] for name in at.names], np.int64)
        if choice.number not in self._indexes:
            index = RowIndex(len(at.names))
            self._indexes[choice.number] = index, np.append(index.add(at.block).argsort(), -1)
        index, rows_by_number = self._indexes[choice.number]
        return rows_by_number[index.find(block.reshape(len(at.names), rows))]

    def _mixes_at(self, choice: Choose) -> _Mixes:
        if choice.number not in self._mixes:
            at, transitions = self._locations[choice.number], self._played
            values, counts = choice.actions(State(at.columns), len(at.states))
            cell, state = spread(0 * counts, counts)
            is_solved = self.table.choosing[at.states][state]
            own = transitions.firsts[at.states][state] + cell * is_solved
            chance = np.where(is_solved, transitions.chance[own], cell == 0)
            used = chance.nonzero()[0]
            self._mixes[choice.number] = _Mixes(
                np.bincount(state[used]), take(values, used), chance[used]
            )
        return self._mixes[choice.number]

    @cached_property
    def _reached(self) -> Bools:
        return self._played.reached_from(self.table.starts.target)

    @cached_property
    def _played(self) -> Transitions:
        return self.decisions.under(self.best.strategies)

    def _table_under(self, strategies: Strategies) -> TransitionTable:
        return replace(self.table, transitions=self.decisions.under(strategies))


def too_large(refusal: TooLarge) -> Unplayable:
    return Unplayable(
        f"best play cannot be worked out: {refusal}. You can also fix every "
        "choice with a play of random, always:NAME or never:NAME."
    )


@lru_cache(maxsize=2)
def policy_of(process: Process) -> Policy:
    program = program_of(process)
    # A tally that the goal may bend is something that the player must know.
    read, is_linear = tallies_read(process)
    kept = () if is_linear else read
    analysis = Analysis(process, program, kept=kept, dropped=records_in(process, program))
    try:
        stage = stage_of(analysis, analysis.regions[0], at_the_start(analysis), Budget())
        return Policy(analysis, stage)
    except TooLarge as refusal:
        raise too_large(refusal) from None
    except Unbounded:
        raise Unplayable(
            "goal: it has no bound, since a loop can earn for ever. Give it an end or a cost."
        ) from None
