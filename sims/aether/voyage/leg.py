"""One leg of a voyage, day by day."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from sims.aether.fatigue import Rota
from sims.aether.fuel import Tank
from sims.aether.navigation import DAY, Passage, in_days, tell_sailing
from sims.aether.voyage.crew import Post
from sims.aether.voyage.encounters import Danger, Patrols
from sims.aether.voyage.ending import SAILING, STRANDED, UNRESOLVED, is_sailing
from sims.arrays import Bools, Ints
from sims.engine.crowd import Crowd
from sims.engine.state import Changes, State, Step

_DAYS_ALLOWED_PER_PLANNED_DAY = 20


@dataclass(frozen=True)
class Leg:
    """A ship has a `rota` for a mage helm or a `tank` for a rune helm."""

    number: int
    title: str
    passage: Passage
    navigator: Post
    rota: Rota | None
    tank: Tank | None
    patrols: Patrols | None
    dangers: tuple[Danger, ...]
    rest_days: int

    def sail(self, ships: Crowd) -> None:
        ships.apply(self._depart, {}, self._tell_departure)
        allowed = 500 + _DAYS_ALLOWED_PER_PLANNED_DAY * self.passage.planned // DAY
        ships.repeat(self._is_under_way, self._day, allowed)
        ships.when(self._is_under_way, lambda lost: lost.apply(_end_as(UNRESOLVED), {}))
        if self.rota:
            ships.apply(partial(self._log_death, self.rota), {})
        for number, danger in enumerate(self.dangers):
            ships.when(is_sailing, danger.meet, f"hazard {number}")
        if self.rest_days:
            ships.when(is_sailing, lambda docked: self._rest(docked, self.rest_days, "in port"))

    def _is_under_way(self, state: State) -> Bools:
        return is_sailing(state) & (state.left > 0)

    def _log_death(self, rota: Rota, state: State, roll: State) -> Changes:
        first = ~rota.is_alive(rota.worst(state)) & (state.death_leg == 0)
        return {"death_leg": state.death_leg + first * self.number}

    def _depart(self, state: State, roll: State) -> Changes:
        next_morning = -(-state.clock // DAY) * DAY
        return {**self.passage.start, "leg": self.number, "clock": next_morning}

    def _tell_departure(self, before: State, roll: State, after: State) -> str:
        lanes = "off the lanes" if self.passage.check else "on the lanes"
        return f"Leg {self.number}, {self.title}: {in_days(self.passage.planned)} planned, {lanes}."

    def _day(self, ships: Crowd) -> None:
        if rota := self.rota:
            ships.when(lambda state: rota.living(state) == 0, self._drift)
            if rota.rest_every:
                ships.when(
                    rota.must_rest, lambda tired: self._rest(tired, 1, "with the ship still")
                )
        ships.when(is_sailing, self._helm_day)

    def _drift(self, ships: Crowd) -> None:
        ships.apply(_end_as(STRANDED), {}, lambda *_: "  No mage is left alive: stranded.")

    def _rest(self, ships: Crowd, days: int, where: str) -> None:
        def rest(state: State, roll: State) -> Changes:
            rested = self.rota.rest(state, days) if self.rota else {}
            return rested | {"clock": state.clock + days * DAY}

        def tell(before: State, roll: State, after: State) -> str:
            level = f" Exhaustion is now {self.rota.worst(after)}." if self.rota else ""
            return f"  Rest for {in_days(days * DAY)} {where}.{level}"

        ships.apply(rest, {}, tell)

    def _helm_day(self, ships: Crowd) -> None:
        rota = self.rota
        if rota:
            ships.apply(lambda state, roll: rota.take_helm(state), {})
        ships.apply(self._make_way, self.passage.dice, self._tell_way)
        if self.patrols:
            self.patrols.meet(ships)
        if rota:
            ships.apply(partial(_helm_save, rota), rota.save.dice, partial(_tell_save, rota))

    def _make_way(self, state: State, roll: State) -> Changes:
        """Navigate, then sail and burn."""
        changes = self.passage.navigate(state, roll, *self.navigator.holder(state))
        checked = state | changes
        sailed = self.passage.days_sail(checked)
        if self.tank:
            dry = self.tank.runs_dry(state.under_way + sailed)
            sailed = np.minimum(sailed, self.tank.range - state.under_way)
            changes |= {"under_way": state.under_way + sailed, "ending": dry * STRANDED}
        return changes | {"left": checked.left - sailed, "clock": state.clock + sailed}

    def _tell_way(self, before: State, roll: State, after: State) -> str:
        words = [f"  Day {before.clock // DAY + 1}:"]
        if self.passage.check:
            words.append(self.passage.tell(before, roll, *self.navigator.holder(before)))
        words.append(tell_sailing(after.clock - before.clock, after.left))
        if self.tank:
            words.append(f"Crystals used: {self.tank.used(after.under_way):.4g}.")
        if after.ending != SAILING:
            words.append("The tank is empty: stranded.")
        return " ".join(words)


def _helm_save(rota: Rota, state: State, roll: State) -> dict[str, Ints]:
    """Only ships that a patrol has not taken reach the end of the day."""
    sailing, levels = is_sailing(state), rota.end_day(state, roll)
    return {name: state[name] + sailing * (level - state[name]) for name, level in levels.items()}


def _tell_save(rota: Rota, before: State, roll: State, after: State) -> str:
    return f"    {rota.tell(before, roll, after)}" if is_sailing(before) else ""


def _end_as(ending: int) -> Step:
    return lambda state, roll: {"ending": ending}
