"""Helm fatigue: who sits at a mage helm each day, and what it costs them."""

from dataclasses import dataclass
from functools import cached_property, reduce

import numpy as np

from sims.aether.check import Check
from sims.aether.rules import AetherRules, ExhaustionRules, FatigueRules
from sims.arrays import Bools, Ints
from sims.dice.die import Die
from sims.engine.mechanic import Mechanic
from sims.engine.state import Changes, State


@dataclass(frozen=True)
class Rota:
    """The mages of one ship, taking turns.

    Its state is the `seat` (which mage has the helm), that mage's `streak` of days in a row, and
    each mage's level of Exhaustion. A day off clears a count, so the others have none.
    """

    rules: FatigueRules
    exhaustion: ExhaustionRules
    names: tuple[str, ...]
    con_saves: tuple[int, ...]
    rest_every: int | None

    @cached_property
    def levels(self) -> tuple[str, ...]:
        return tuple(f"level {mage}" for mage in range(len(self.names)))

    @property
    def start(self) -> dict[str, int]:
        return {"seat": 0, "streak": 0, **dict.fromkeys(self.levels, 0)}

    @cached_property
    def save(self) -> Check:
        return Check("helm save", self.rules.dice, exhaustion=self.exhaustion, is_save=True)

    def is_alive(self, level: Ints) -> Bools:
        return level < self.exhaustion.death_level

    def living(self, state: State) -> Ints:
        return reduce(np.add, (self.is_alive(state[level]).astype(int) for level in self.levels))

    def worst(self, state: State) -> Ints:
        return reduce(np.maximum, (state[level] for level in self.levels))

    def must_rest(self, state: State) -> Bools:
        """Whether the ship must stand still today: the turn is up and nobody can take over."""
        if self.rest_every is None:
            return np.zeros(np.shape(state.streak), bool)
        alone: Bools = (self.living(state) == 1) & self.is_alive(self._seated(state))
        return alone & (state.streak >= self.rest_every)

    def rest(self, state: State, days: Bools | int) -> dict[str, Ints]:
        """Whole days with everyone off the helm."""
        healed = {level: self._healed(state[level], days) for level in self.levels}
        return healed | {"streak": np.where(days, 0, state.streak)}

    def take_helm(self, state: State) -> dict[str, Ints]:
        """The morning of a helm day: the next living mage takes over if the turn is up."""
        seat, streak = state.seat, state.streak
        if (mages := len(self.levels)) > 1:
            turn = self.rest_every or max(1, self.rules.free_days)
            relieved = (streak >= turn) | ~self.is_alive(self._seated(state))
            for places in reversed(range(1, mages)):
                other = (state.seat + places) % mages
                seat = np.where(relieved & self.is_alive(self._level(state, other)), other, seat)
            streak = streak * (seat == state.seat)
        changes = {"seat": seat, "streak": streak + 1}
        if self.rules.nightly_rest != "none":
            for mage, level in enumerate(self.levels):
                changes[level] = self._healed(state[level], seat == mage)
        return changes

    def end_day(self, state: State, roll: State) -> dict[str, Ints]:
        """The seated mage saves if a save is due, and the others have had a day of rest."""
        due, dc = self._save_due(state)
        failed = due & (self.save.total(roll, self._con_save(state), self._seated(state)) < dc)
        if len(self.levels) == 1:
            return {self.levels[0]: self._seated(state) + failed}
        return {
            level: np.where(
                state.seat == mage, state[level] + failed, self._healed(state[level], 1)
            )
            for mage, level in enumerate(self.levels)
        }

    def tell(self, before: State, roll: State, after: State) -> str:
        """The end of a helm day."""
        healed = (
            f" {name} rests, down to Exhaustion {after[level]}."
            for name, level in zip(self.names, self.levels, strict=True)
            if after[level] < before[level]
        )
        return self._tell_save(before, roll, after) + "".join(healed)

    def _tell_save(self, before: State, roll: State, after: State) -> str:
        name, was = self.names[int(before.seat)], self._seated(before)
        sat = (
            f"{name} sits {self.rules.helm_hours} hours at the helm, day {before.streak} in a row."
        )
        due, dc = self._save_due(before)
        if not due:
            return f"{sat} No save is due."
        now = self._seated(after)
        outcome = "success" if now == was else f"failure, Exhaustion {now}"
        outcome += "" if self.is_alive(now) else f". {name} dies"
        rolled = self.save.tell(roll, self._con_save(before), was)
        return f"{sat} Constitution save {rolled} against DC {dc}: {outcome}."

    def _save_due(self, state: State) -> tuple[Bools, Ints]:
        rules = self.rules
        count = np.minimum(state.streak, 1) if rules.nightly_rest == "resets" else state.streak
        days_over = count - rules.free_days
        return days_over > 0, rules.base_dc + rules.dc_step * days_over

    def _healed(self, level: Ints, rests: Bools | int) -> Ints:
        healing = self.exhaustion.healed_by_rest * rests * self.is_alive(level)
        return np.maximum(level - healing, 0)

    def _level(self, state: State, mage: Ints) -> Ints:
        levels = [state[level] for level in self.levels]
        return np.choose(mage, levels) if len(levels) > 1 else levels[0]

    def _seated(self, state: State) -> Ints:
        return self._level(state, state.seat)

    def _con_save(self, state: State) -> Ints | int:
        saves = self.con_saves
        return np.take(saves, state.seat) if len(set(saves)) > 1 else saves[0]


@dataclass(frozen=True)
class Fatigue(Mechanic):
    """One step is a helm day, with the rest day before it if one is due."""

    rota: Rota
    days: int

    @property
    def start(self) -> dict[str, int]:
        return {"day": 0, **self.rota.start}

    @property
    def dice(self) -> dict[str, Die]:
        return self.rota.save.dice

    def step(self, state: State, roll: State) -> Changes:
        at_helm = self._morning(state)
        today = {name: at_helm[name] for name in self.rota.start}
        return today | self.rota.end_day(at_helm, roll) | {"day": state.day + 1}

    def is_over(self, state: State) -> Bools:
        return (state.day >= self.days) | ~self.rota.is_alive(self.rota.worst(state))

    def results(self, end: State) -> Changes:
        rota, worst = self.rota, self.rota.worst(end)
        alone = len(rota.names) == 1
        rest_days = max(0, self.days - 1) // rota.rest_every if rota.rest_every and alone else 0
        return {
            "exhaustion": worst,
            "exhausted": worst > 0,
            "dead": ~rota.is_alive(worst),
            "calendar_days": self.days + rest_days,
        }

    def tell(self, before: State, roll: State, after: State) -> str:
        at_helm = self._morning(before)
        lines = ["A rest day: the ship stands still."] if self.rota.must_rest(before) else []
        if any(at_helm[level] < before[level] for level in self.rota.levels):
            lines.append(f"Rest brings Exhaustion down to {self.rota.worst(at_helm)}.")
        return "\n".join([*lines, f"Helm day {after.day}: {self.rota.tell(at_helm, roll, after)}"])

    def _morning(self, state: State) -> State:
        if self.rota.rest_every:
            state = state | self.rota.rest(state, self.rota.must_rest(state))
        return state | self.rota.take_helm(state)


def set_up(
    rules: AetherRules, *, days: int, con_save: int, rest_every: int | None, mages: int
) -> Fatigue:
    names = ("The mage",) if mages == 1 else tuple(f"Mage {n + 1}" for n in range(mages))
    rota = Rota(rules.fatigue, rules.exhaustion, names, (con_save,) * mages, rest_every)
    return Fatigue(rota, days)
