"""Best play of a process: what to do at each choice, and what comes of it."""

from contextlib import suppress
from dataclasses import replace
from functools import cached_property, lru_cache, partial

import numpy as np

from sims.arrays import Floats, Ints
from sims.explore.budget import SHARE_FOR_RECORDS, Budget, TooLarge
from sims.explore.table import Location, TransitionTable
from sims.explore.transitions import Transitions
from sims.program.linear import tallies_read
from sims.program.liveness import Analysis
from sims.program.nodes import Choose, Pick
from sims.program.playing import Playing
from sims.program.process import Process, program_of
from sims.program.records import records_in
from sims.program.state import State
from sims.program.variables import Status
from sims.solve.absorption import Absorption
from sims.solve.actions import Strategies
from sims.solve.decisions import DecisionProcess, Unbounded
from sims.solve.optimum import Optimum, optimum
from sims.solve.playbook import Mixes, Playbook
from sims.solve.stages import Stage, StagedChain, at_the_start, solve_stages, stage_of
from sims.values import Unplayable

SAME_MIX = 1e-6


class Policy:
    """It is found on one table of the whole program, without the records."""

    def __init__(
        self, analysis: Analysis, stage: Stage, decisions: DecisionProcess, best: Optimum
    ) -> None:
        self.analysis, self.stage, self.table = analysis, stage, stage.table
        self.decisions, self.best = decisions, best
        self._locations = {at.choice.number: at for at in self.table.locations if at.choice}

    @staticmethod
    def of(analysis: Analysis, stage: Stage) -> "Policy":
        decisions = DecisionProcess(stage.table)
        return Policy(analysis, stage, decisions, optimum(analysis, stage, decisions))

    def taking_ties(self) -> "Policy":
        """Best play with ties broken the other way. A game is solved again, so as to prove it."""
        best = replace(self.best, strategies=self.best.others, others=self.best.strategies)
        if (self.decisions.choices.widths > 1).any():
            best = optimum(self.analysis, self.stage, self.decisions, takes_ties=True)
        return Policy(self.analysis, self.stage, self.decisions, best)

    @cached_property
    def chain(self) -> StagedChain:
        """Under best play. The states that it reaches are searched again if that table lacks any
        variable that is needed: a record, or what a trial that never ends is left with.
        """
        old, chain = self.analysis, self.chain_under(self.best.strategies)
        may_not_end = bool(chain.chance_of(Status.ENDLESS))
        if not (old.dropped or may_not_end):
            return chain
        again = partial(
            Analysis,
            old.process,
            old.program,
            kept=old.kept,
            strategy=self.playbook,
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

    @cached_property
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
        return bool(len(tied) and self._played.reached_from(self.table.starts.target)[tied].any())

    def locations_of(self, name: str) -> list[tuple[Location, Pick]]:
        located = ((at, at.choice.picks) for at in self._locations.values() if at.choice)
        return [(at, pick) for at, picks in located for pick in picks if pick.name == name]

    @cached_property
    def playbook(self) -> Playbook:
        choosing, played = self.table.choosing, self._played
        return Playbook({n: Mixes.at(at, choosing, played) for n, at in self._locations.items()})

    def number_of(self, choice: Choose, state: State, rows: int) -> Ints:
        """Which of the table's choices each row is at, or -1 if the search never came there."""
        if choice.number not in self._locations:
            return np.full(rows, -1)
        found = self.playbook.choices[choice.number].find(state, rows)
        states = self._locations[choice.number].states[found]
        return np.where(found < 0, -1, self.decisions.number[states])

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
    try:
        if isinstance(process, Playing) and process.play.takes_ties:
            declining = replace(process, play=replace(process.play, takes_ties=False))
            return policy_of(declining).taking_ties()
        program = program_of(process)
        # A tally that the goal may bend is something that the player must know.
        read, is_linear = tallies_read(process)
        kept = () if is_linear else read
        analysis = Analysis(process, program, kept=kept, dropped=records_in(process, program))
        stage = stage_of(analysis, analysis.regions[0], at_the_start(analysis), Budget())
        return Policy.of(analysis, stage)
    except TooLarge as refusal:
        raise too_large(refusal) from None
    except Unbounded:
        raise Unplayable(
            "goal: it has no bound, since a loop can earn for ever. Give it an end or a cost."
        ) from None
