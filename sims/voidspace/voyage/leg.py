"""One leg of a Voidspace voyage, through the void or by Folding Space."""

from dataclasses import dataclass
from functools import partial, reduce

import numpy as np

from sims.arrays import Bools
from sims.program.builder import Builder
from sims.program.state import Changes, State
from sims.voidspace.challenge import Challenges
from sims.voidspace.fold import Fold, tell_duration
from sims.voidspace.voyage.dawns import Dawns
from sims.voyage.leg import Leg
from sims.voyage.vessel import CLOCK, Vessel


@dataclass(frozen=True)
class VoidspaceVessel(Vessel):
    challenges: Challenges

    @property
    def tallies(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys((*super().tallies, *self.challenges.roll.effects.tallies)))

    @property
    def extra_units(self) -> dict[str, str]:
        return self.challenges.extra_units

    @property
    def start(self) -> dict[str, int]:
        return super().start | self.challenges.start | {"crew_failed": 0, "complication": 0}

    def results(self, end: State) -> Changes:
        return self.challenges.results(end)


@dataclass(frozen=True)
class VoidspaceLeg(Leg[VoidspaceVessel]):
    """It goes by `fold`, or else through the void with a challenge as each `interval` ends.

    Beside the time `left`, it counts down to the next challenge and the next dawn.
    """

    fold: Fold | None
    interval: int

    @property
    def start(self) -> dict[str, int]:
        """A fold's `days` is a plain column here, from which the clock takes them."""
        return super().start | {"to_challenge": self.interval, "to_dawn": 0, "days": 0, "rolled": 0}

    def sail(self, ships: Builder) -> None:
        if fold := self.fold:
            ships.repeat(lambda state: state.rolled < fold.rolls, partial(self._fold, fold))
        else:
            self.while_under_way(ships, self._stretch)

    def _fold(self, fold: Fold, ships: Builder) -> None:
        fold.roll(ships, partial(_tell_fold, fold))
        ships.apply(lambda state, roll: {"left": state.days * self.vessel.day}, {})
        if Dawns(self).matter(ships):
            self.while_under_way(ships, self._stretch)
        else:
            ships.apply(lambda state, roll: {CLOCK: state.left}, {})

    def _stretch(self, ships: Builder) -> None:
        """On to the next thing that happens: a dawn, the end of an interval, or arrival."""
        timers = ["left"] if self.fold else ["left", "to_challenge"]
        if has_dawns := Dawns(self).matter(ships):
            Dawns(self).greet(ships)
            timers.append("to_dawn")

        def advance(state: State, roll: State) -> Changes:
            ticks = reduce(np.minimum, (state[name] for name in timers))
            return {name: state[name] - ticks for name in timers} | {CLOCK: ticks}

        ships.apply(advance, {})
        if self.fold:
            return
        if has_dawns:
            ships.when(self._is_challenged, self._challenge)
        else:
            self._challenge(ships)

    def _is_challenged(self, state: State) -> Bools:
        """An interval has ended, or the ship has arrived partway through one."""
        has_started = state.to_challenge < self.interval
        return np.equal(state.to_challenge, 0) | (has_started & np.equal(state.left, 0))

    def _challenge(self, ships: Builder) -> None:
        ships.assign({"to_challenge": self.interval})
        self.vessel.challenges.face(ships, Dawns(self).wait)


def _tell_fold(fold: Fold, before: State, roll: State, after: State) -> str:
    return f"{tell_duration(fold, roll, after)}."
