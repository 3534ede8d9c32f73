"""The patrols of one leg."""

from dataclasses import dataclass
from functools import partial

from sims.aether.bands import CAUGHT
from sims.aether.chase import Chase
from sims.aether.moments import CHASE
from sims.aether.patrol import FOUND_OUT, Patrol
from sims.aether.voyage.vessel import SEIZED
from sims.arrays import Bools
from sims.dice.die import Die
from sims.program.builder import Builder
from sims.program.state import GOES_ON, State
from sims.program.variables import hidden

_STOPPING = hidden("stopping")


@dataclass(frozen=True)
class Patrols:
    """Each day a patrol may appear. With a `chase` the ship runs, by choice if it `may_run`."""

    chance: float
    patrol: Patrol
    chase: Chase | None
    may_run: bool

    @property
    def start(self) -> dict[str, int]:
        """A voyage does not count a chase's rounds, so here its tallies are plain columns."""
        chase = {**self.chase.start, **dict.fromkeys(self.chase.tallies, 0)} if self.chase else {}
        return {_STOPPING: 0, FOUND_OUT: 0, "seized": 0, **chase}

    def meet(self, ships: Builder) -> None:
        dice = {"patrol": Die.coin(self.chance)}
        ships.apply(lambda state, roll: {_STOPPING: roll.patrol}, dice, _tell_sighting)
        ships.when(_is_stopping, self._encounter)

    def _encounter(self, ships: Builder) -> None:
        ships.assign({}, partial(_tell_answer, self))
        if self.may_run:
            ships.may("run", self._run)
        elif self.chase:
            self._run(ships)
        ships.when(_is_stopping, self._stop)

    def _run(self, ships: Builder) -> None:
        assert self.chase
        ships.assign(self.chase.start | self.chase.house.afresh(CHASE))
        ships.aside(self.chase.run)
        ships.apply(lambda state, roll: {_STOPPING: state.band == CAUGHT}, {})

    def _stop(self, ships: Builder) -> None:
        ships.assign({"seized": 0}, _tell_stop)
        self.patrol.inspect(ships)
        ships.when(lambda state: state.seized == 1, SEIZED.befall)


def _is_stopping(state: State) -> Bools:
    return state[_STOPPING] > 0


def _tell_sighting(before: State, roll: State, after: State) -> str:
    return "A patrol appears" if roll.patrol else ""


def _tell_answer(patrols: Patrols, before: State, roll: State, after: State) -> str:
    return GOES_ON + (", and the ship runs." if patrols.chase and not patrols.may_run else ".")


def _tell_stop(before: State, roll: State, after: State) -> str:
    return "Stopped."
