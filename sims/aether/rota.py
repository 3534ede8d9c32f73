"""Who sits at a mage helm each day, and what it costs them."""

from dataclasses import dataclass
from functools import cached_property, partial, reduce

import numpy as np

from sims.aether.check import Bonus, Check, Roller, picked, shortfall
from sims.aether.moments import FATIGUE
from sims.aether.rules import ExhaustionRules, FatigueRules
from sims.arrays import Bools, Ints
from sims.language.house import House
from sims.language.moments import RULE
from sims.program.builder import Builder
from sims.program.state import GOES_ON, Changes, State, Step
from sims.program.variables import hidden, offered

_FAILED = hidden("failed")


@dataclass(frozen=True)
class Rota:
    """The mages of one ship, taking turns.

    Its state is the `seat` (which mage has the helm), that mage's `streak` of days in a row, each
    mage's level of Exhaustion, and the `peak` of those. Only the seated mage has a streak, because
    a day off ends it.
    """

    rules: FatigueRules
    exhaustion: ExhaustionRules
    house: House
    names: tuple[str, ...]
    con_saves: tuple[Bonus, ...]
    rest_every: int | None
    roll: str = "normal"

    @cached_property
    def levels(self) -> tuple[str, ...]:
        return tuple(f"level {mage}" for mage in range(len(self.names)))

    @property
    def start(self) -> dict[str, int]:
        return dict.fromkeys(("seat", "streak", "peak", _FAILED, *self.levels), 0)

    def is_alive(self, level: Ints) -> Bools:
        return level < self.exhaustion.death_level

    def living(self, state: State) -> Ints:
        return reduce(np.add, (self.is_alive(state[level]).astype(int) for level in self.levels))

    def worst(self, state: State) -> Ints:
        return reduce(np.maximum, (state[level] for level in self.levels))

    def seated(self, state: State) -> Ints:
        """The Exhaustion of the mage who has the helm."""
        return np.asarray(self._save.roller.level(state))

    def hand_over(self, state: State) -> dict[str, Ints]:
        """Each morning, the next living mage takes over if the turn is up."""
        if (mages := len(self.levels)) == 1:
            return {}
        seat, turn = state.seat, self.rest_every or max(1, self.rules.free_days)
        relieved = (state.streak >= turn) | ~self.is_alive(self.seated(state))
        for places in reversed(range(1, mages)):
            other = (state.seat + places) % mages
            level = np.asarray(picked(other, [state[level] for level in self.levels]))
            seat = np.where(relieved & self.is_alive(level), other, seat)
        return {"seat": seat, "streak": state.streak * (seat == state.seat)}

    def must_rest(self, state: State) -> Bools:
        """Whether the ship must stand still today: the turn is up and nobody has taken over."""
        if self.rest_every is None:
            return np.zeros(np.shape(state.streak), bool)
        return state.streak >= self.rest_every

    def rest(self, state: State, days: Bools | int) -> dict[str, Ints]:
        """Whole days with everyone off the helm."""
        healed = {level: self._healed(state[level], days) for level in self.levels}
        return healed | {"streak": np.where(days, 0, state.streak)}

    def sit(self, state: State) -> dict[str, Ints]:
        """A helm day begins, after whatever the night has done for the seated mage."""
        changes = {"streak": state.streak + 1}
        if self.rules.nightly_rest != "none":
            for mage, level in enumerate(self.levels):
                changes[level] = self._healed(state[level], state.seat == mage)
        return changes

    def end_day(self, builder: Builder, opening: str = "", log: Step | None = None) -> None:
        """The seated mage saves if a save is due, and the others have had a day of rest.

        A replay starts its line with `opening`. `log` notes what the day has done.
        """

        def wear(body: Builder) -> None:
            body.apply(self._wear, {}, partial(_tell_rest, self))
            body.apply(lambda state, roll: {"peak": np.maximum(state.peak, self.worst(state))}, {})
            if log:
                body.apply(log, {})

        builder.assign({_FAILED: 0}, partial(_tell_day, self, opening))
        tell = partial(_tell_save, self)
        title = "Constitution save"
        save = self._save.at(self.house, FATIGUE, self._dc, self._saved, title, tell, wear)
        builder.when(self.is_due, partial(self.house.meet, at=save), otherwise=wear)

    @cached_property
    def _save(self) -> Check:
        seated = Roller(self.con_saves, self.levels, self.exhaustion, "seat")
        return Check("helm save", self.rules.dice, seated, self.roll, is_save=True)

    def is_due(self, state: State) -> Bools:
        return self._days_over(state) > 0

    def _days_over(self, state: State) -> Ints:
        resets = self.rules.nightly_rest == "resets"
        return (np.minimum(state.streak, 1) if resets else state.streak) - self.rules.free_days

    def _dc(self, state: State) -> Ints:
        return self.rules.base_dc + self.rules.dc_step * self._days_over(state)

    def _saved(self, now: State) -> Changes:
        """Whether the save costs a level, on top of any that a house rule has given or taken."""
        failed = (shortfall(now) > 0) & (not self.house.replaces(FATIGUE))
        if "exhaustion" not in self.house.changes(FATIGUE, RULE):
            return {_FAILED: failed}
        level = np.clip(now[offered("exhaustion")], 0, self.exhaustion.death_level)
        seats = enumerate(self.levels)
        levels = {each: np.where(now.seat == mage, level, now[each]) for mage, each in seats}
        return {**levels, _FAILED: failed & self.is_alive(level)}

    def _wear(self, state: State, roll: State) -> Changes:
        levels = {level: state[level] + state[_FAILED] for level in self.levels}
        if len(levels) > 1:
            for mage, level in enumerate(self.levels):
                rested = self._healed(state[level], 1)
                levels[level] = np.where(state.seat == mage, levels[level], rested)
        return levels

    def _healed(self, level: Ints, rests: Bools | int) -> Ints:
        healing = self.exhaustion.healed_by_rest * rests * self.is_alive(level)
        return np.maximum(level - healing, 0)


def _tell_day(rota: Rota, opening: str, before: State, roll: State, after: State) -> str:
    name, hours = rota.names[int(after.seat)], rota.rules.helm_hours
    sat = f"{opening}{name} sits {hours} hours at the helm, day {after.streak} in a row."
    return sat if rota.is_due(after) else f"{sat} No save is due."


def _tell_save(rota: Rota, now: State, after: State) -> str:
    level = rota.seated(after) + after[_FAILED]
    dies = "" if rota.is_alive(level) else f" {rota.names[int(now.seat)]} dies."
    if shortfall(now) <= 0:
        return f": success.{dies}"
    return f": failure, Exhaustion {level}.{dies}"


def _tell_rest(rota: Rota, before: State, roll: State, after: State) -> str:
    healed = "".join(
        f" {name} rests, down to Exhaustion {after[level]}."
        for name, level in zip(rota.names, rota.levels, strict=True)
        if after[level] < before[level]
    )
    return GOES_ON + healed if healed else ""
