"""One leg of a voyage, through the void or by Folding Space."""

from dataclasses import dataclass
from functools import partial, reduce

import numpy as np

from sims.arrays import Bools
from sims.engine.crowd import Crowd
from sims.engine.script import MAX_PLAYED_STEPS
from sims.engine.state import Changes, State
from sims.language.house import Facts, House
from sims.voidspace.challenge import Challenges
from sims.voidspace.fold import Fold
from sims.voyaging.hull import Hull
from sims.voyaging.moments import DAY_START, PORT

CLOCK = "#clock"


@dataclass(frozen=True)
class Vessel:
    """What goes from leg to leg. Time is counted in ticks, so many to a `day`."""

    house: House
    hull: Hull
    challenges: Challenges
    day: int


@dataclass(frozen=True)
class Leg:
    """By `fold`, or else for a `planned` time with a challenge as each `interval` ends.

    Its state is the time `left`, and the time until the next challenge and the next dawn.
    """

    number: int
    title: str
    vessel: Vessel
    fold: Fold | None
    planned: int
    interval: int
    repair: int | str

    @property
    def start(self) -> dict[str, int]:
        """A fold's `days` is a plain column here, from which the clock takes them."""
        return {
            "left": self.planned,
            "to_challenge": self.interval,
            "to_dawn": 0,
            "days": 0,
            "rolled": 0,
        }

    def travel(self, ships: Crowd) -> None:
        planned = "" if self.fold else f": {self.planned / self.vessel.day:g} days planned"
        heading = f"Leg {self.number}, {self.title}{planned}."
        ships.assign({**self.start, "leg": self.number}, lambda *_: heading)
        if fold := self.fold:
            one_fold = partial(Crowd.aside, body=partial(self._fold, fold))
            ships.repeat(lambda state: ~fold.is_over(state), one_fold)
        else:
            ships.aside(self._pass_time)
        ships.aside(self._make_port)

    def _fold(self, fold: Fold, ships: Crowd) -> None:
        ships.apply(fold.step, fold.dice, lambda _, roll, now: f"{fold.tell_roll(roll, now)}.")
        ships.apply(lambda state, roll: {"left": state.days * self.vessel.day}, {})
        if self.vessel.house.has(DAY_START):
            self._pass_time(ships)
        else:
            ships.apply(lambda state, roll: {CLOCK: state.left}, {})

    def _pass_time(self, ships: Crowd) -> None:
        patience = MAX_PLAYED_STEPS + 20 * self.planned // self.vessel.day
        ships.repeat(lambda state: state.left > 0, self._stretch, patience=patience)

    def _stretch(self, ships: Crowd) -> None:
        """On to the next thing that happens: a dawn, the end of an interval, or arrival."""
        has_dawns = self.vessel.house.has(DAY_START)
        if has_dawns:
            ships.when(lambda state: state.to_dawn == 0, self._dawn)
        timers = ["left", *["to_challenge"] * (not self.fold), *["to_dawn"] * has_dawns]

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
        has_started = state.to_challenge < self.interval
        return np.equal(state.to_challenge, 0) | (has_started & np.equal(state.left, 0))

    def _challenge(self, ships: Crowd) -> None:
        ships.assign({"to_challenge": self.interval})
        self.vessel.challenges.face(ships)

    def _dawn(self, ships: Crowd) -> None:
        day = self.vessel.day

        def add_days(state: State, roll: State) -> Changes:
            return {"left": np.maximum(state.left + state["@extra_days"] * day, 0)}

        ships.assign({"to_dawn": day}, lambda _, roll, now: f"Day {now[CLOCK] // day + 1}.")
        self.vessel.house.step_in(ships, DAY_START, {**self._facts, "extra_days": lambda state: 0})
        ships.apply(add_days, {})

    def _make_port(self, ships: Crowd) -> None:
        day = self.vessel.day
        ships.assign({}, lambda _, roll, now: f"In port after {now[CLOCK] / day:g} days out.")
        self.vessel.hull.mend(ships, self.repair)
        if self.vessel.house.has(PORT):
            self.vessel.house.step_in(ships, PORT, self._facts)

    @property
    def _facts(self) -> Facts:
        """Voidspace has no lanes to leave, and nobody tires."""
        return {"leg": lambda state: self.number, "off_lane": _never, "exhaustion": _never}


def _never(state: State) -> int:
    return 0
