"""Best play of a process: what to do at each choice, and what comes of it."""

from contextlib import suppress
from dataclasses import replace
from functools import cached_property, lru_cache, partial

import numpy as np

from sims.arrays import Floats, Ints
from sims.explore.budget import SHARE_FOR_RECORDS, Budget, TooLarge
from sims.explore.table import Location, TransitionTable
from sims.program.linear import tallies_read
from sims.program.liveness import Analysis
from sims.program.nodes import Apply, Choose
from sims.program.process import Process, program_of
from sims.program.records import records_in
from sims.program.state import State
from sims.program.variables import Status
from sims.solve.absorption import Absorption
from sims.solve.decisions import DecisionProcess, Unbounded
from sims.solve.optimum import optimum
from sims.solve.stages import Stage, StagedChain, at_the_start, solve_stages, stage_of
from sims.values import Unplayable


class Policy:
    """It is found on one table of the whole program, without the records."""

    def __init__(self, analysis: Analysis, stage: Stage) -> None:
        self.analysis, self.stage, self.table = analysis, stage, stage.table
        self.decisions = DecisionProcess(stage.table)
        self.best = optimum(analysis, stage, self.decisions)
        self._choices = {at.choice.number: at for at in self.table.locations if at.choice}
        self._first = np.full(self.table.size, -1)
        self._first[self.table.choosing] = self.decisions.actions.firsts

    @cached_property
    def chain(self) -> StagedChain:
        """Under best play. The states that it reaches are searched again if that table lacks any
        variable that is needed: a record, or what a trial that never ends is left with.
        """
        old, chain = self.analysis, self.chain_under(self.best.chance)
        may_not_end = bool(chain.chance_of(Status.ENDLESS))
        again = partial(
            Analysis,
            old.process,
            old.program,
            kept=old.kept,
            settle=self.settle,
            may_not_end=may_not_end,
        )
        if old.dropped:
            with suppress(TooLarge):
                return solve_stages(again(), Budget(SHARE_FOR_RECORDS))
        return solve_stages(again(dropped=old.dropped), Budget()) if may_not_end else chain

    def chain_under(self, chance: Floats) -> StagedChain:
        """If each action has this chance."""
        stage = replace(self.stage, table=self._table_under(chance))
        return solve_stages(self.analysis, Budget(), stage)

    @cached_property
    def visits(self) -> Floats:
        """The mean times that best play comes to each state."""
        start = np.zeros((self.table.size, 1))
        start[self.table.starts.target] = 1
        return Absorption(self._table_under(self.best.chance)).of(start).visits

    @property
    def meets_ties(self) -> bool:
        """Whether best play ever comes to a choice that the goal cannot decide."""
        actions = self.decisions.actions
        is_tied = actions.total(self.best.regret == 0)[actions.firsts] > 1
        return bool(self.visits[self.table.choosing][is_tied].any())

    def settle(self, choice: Choose) -> Apply:
        """The step that makes this choice as best play does."""

        def step(state: State, roll: State) -> dict[str, Ints]:
            low, first = np.asarray(choice.bounds(state)[0]), self.first_action(choice, state)
            return {choice.variable: low + self._picks.take(first)}

        return Apply(step)

    def first_action(self, choice: Choose, state: State) -> Ints:
        """For each row, where the choice's actions begin, or -1 if that state was not searched."""
        if (location := self._choices.get(choice.number)) is None:
            return np.array(-1)
        block = np.array([state[name] for name in location.names], np.int64)
        found = location.index.find(block if location.names else block.reshape(0, 1))
        first = np.where(found < 0, -1, self._first.take(location.states.take(found)))
        return first if location.names else first.reshape(())

    def locations_of(self, name: str) -> list[Location]:
        return [at for at in self._choices.values() if at.choice and at.choice.name == name]

    @cached_property
    def _picks(self) -> Ints:
        """At each choice's first action, how many further on the picked one is. The last is 0."""
        firsts, picks = self.decisions.actions.firsts, np.zeros(len(self.best.chance) + 1, np.int64)
        picks[firsts] = self.best.chance.nonzero()[0] - firsts
        return picks

    def _table_under(self, chance: Floats) -> TransitionTable:
        return replace(self.table, transitions=self.decisions.under(chance)).with_endless()


def too_large(refusal: TooLarge) -> Unplayable:
    return Unplayable(
        f"best play cannot be worked out: {refusal}. Make the question smaller, or fix every "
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
