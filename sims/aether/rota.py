"""Who sits at a mage helm each day, and what it costs them."""

from dataclasses import dataclass, replace
from functools import cached_property, partial, reduce

import numpy as np

from sims.aether.check import Bonus, Check, Roller, picked, shortfall
from sims.aether.moments import FATIGUE
from sims.aether.rules import ExhaustionRules, FatigueRules
from sims.arrays import Bools, Ints
from sims.engine.crowd import Crowd
from sims.engine.state import GOES_ON, Changes, State
from sims.language.house import House, Names, Occasion


@dataclass(frozen=True)
class Rota:
    """The mages of one ship, taking turns.

    Its state is the `seat` (which mage has the helm), that mage's `streak` of days in a row, each
    mage's level of Exhaustion, and the `peak` of those. A day off clears a count, so the others
    have none.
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
        return dict.fromkeys(("seat", "streak", "peak", "#failed", *self.levels), 0)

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

    def end_day(self, crowd: Crowd, lead: str = "") -> None:
        """The seated mage saves if a save is due, and the others have had a day of rest.

        Its telling starts with `lead`.
        """
        tell_day = partial(self._tell_day, lead)
        save = Occasion(
            FATIGUE, self._save.dice, self._rolled, self._fails, tell_day, self._tell_save
        )
        if self.house.has(FATIGUE):
            crowd.when(
                lambda state: self._days_over(state) > 0,
                partial(self.house.meet, at=save),
                otherwise=lambda free: free.assign(
                    {"#failed": 0}, lambda before, roll, after: tell_day(before, roll)
                ),
            )
        else:
            self.house.meet(crowd, save)
        crowd.apply(self._wear, {}, self._tell_wear)
        crowd.apply(lambda state, roll: {"peak": np.maximum(state.peak, self.worst(state))}, {})

    @cached_property
    def _save(self) -> Check:
        seated = Roller(self.con_saves, self.levels, self.exhaustion, "seat")
        return replace(Check.asked("helm save", self.rules.dice, seated, self.roll), is_save=True)

    def _days_over(self, state: State) -> Ints:
        resets = self.rules.nightly_rest == "resets"
        return (np.minimum(state.streak, 1) if resets else state.streak) - self.rules.free_days

    def _rolled(self, state: State, roll: State) -> Names:
        dc = self.rules.base_dc + self.rules.dc_step * self._days_over(state)
        return self._save.against(dc, state, roll)

    def _fails(self, now: State) -> Changes:
        return {"#failed": (self._days_over(now) > 0) & (shortfall(now) > 0)}

    def _wear(self, state: State, roll: State) -> Changes:
        levels = {level: state[level] + state["#failed"] for level in self.levels}
        if len(levels) > 1:
            for mage, level in enumerate(self.levels):
                rested = self._healed(state[level], 1)
                levels[level] = np.where(state.seat == mage, levels[level], rested)
        return levels

    def _healed(self, level: Ints, rests: Bools | int) -> Ints:
        healing = self.exhaustion.healed_by_rest * rests * self.is_alive(level)
        return np.maximum(level - healing, 0)

    def _tell_day(self, lead: str, now: State, roll: State) -> str:
        name, hours = self.names[int(now.seat)], self.rules.helm_hours
        sat = f"{lead}{name} sits {hours} hours at the helm, day {now.streak} in a row."
        if self._days_over(now) <= 0:
            return f"{sat} No save is due."
        return f"{sat} Constitution save {self._save.tell_against(now, roll)}"

    def _tell_save(self, now: State, after: State) -> str:
        if self._days_over(now) <= 0:
            return ""
        if not after["#failed"]:
            return ": success."
        level = self.seated(now) + 1
        dies = "" if self.is_alive(level) else f" {self.names[int(now.seat)]} dies."
        return f": failure, Exhaustion {level}.{dies}"

    def _tell_wear(self, before: State, roll: State, after: State) -> str:
        healed = "".join(
            f" {name} rests, down to Exhaustion {after[level]}."
            for name, level in zip(self.names, self.levels, strict=True)
            if after[level] < before[level]
        )
        return healed and GOES_ON + healed
