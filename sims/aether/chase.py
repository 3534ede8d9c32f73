"""A chase: contested piloting checks move the ships between bands."""

from dataclasses import dataclass
from functools import cached_property
from types import MappingProxyType

import numpy as np

from sims.aether.check import Check
from sims.aether.route import speed_of
from sims.aether.rules import AetherRules, ChaseRules
from sims.aether.terms import ROLLS, SPEEDS
from sims.arrays import Bools, Ints
from sims.dice.die import Die
from sims.engine.mechanic import Mechanic
from sims.engine.state import Changes, State
from sims.values import bare, find, titled

CAUGHT = -1


def chase_speed(rules: AetherRules, ship: str, short_crew: bool) -> str:
    return speed_of(rules, ship, short_crew and rules.chase.short_crew_is_slow)


def speed_modifier(rules: ChaseRules, own: str, other: str) -> int:
    faster = SPEEDS.index(own) > SPEEDS.index(other)
    outclassed = (own, other) == ("slow", "fast") and rules.stack_speed
    return rules.faster_bonus * faster - rules.slow_penalty * outclassed


@dataclass(frozen=True)
class Chase(Mechanic):
    """`band` counts from 0 at the nearest. Below that is capture, and past the last is escape."""

    rules: ChaseRules
    runner: Check
    chaser: Check
    runner_bonus: int
    chaser_bonus: int
    first_band: int
    round_limit: int | None = None
    round_seconds: int = 0

    tallies = ("rounds", "rounds_in_gun_range", "minutes")
    divisors = MappingProxyType({"minutes": 60})

    @property
    def start(self) -> dict[str, int]:
        return {"band": self.first_band}

    @property
    def dice(self) -> dict[str, Die]:
        return self.runner.dice | self.chaser.dice

    @property
    def limit(self) -> int | None:
        return self.round_limit

    def next_band(
        self, band: Ints, roll: State, skill: Ints | int = 0, level: Ints | int = 0
    ) -> Ints:
        """One round. `skill` and `level` are for a runner whose pilot differs between trials."""
        rules = self.rules
        lead = self.runner.total(roll, self.runner_bonus + skill, level)
        lead = lead - self.chaser.total(roll, self.chaser_bonus)
        closes = -lead >= rules.close_margin
        moved: Ints = band + (lead >= rules.open_margin) - closes
        if rules.capture == "never":
            return np.maximum(moved, 0)
        if rules.capture == "reach_close":
            return np.where(closes & (moved <= 0), CAUGHT, moved)
        return moved

    def step(self, state: State, roll: State) -> Changes:
        return {
            "band": self.next_band(state.band, roll),
            "rounds": 1,
            "rounds_in_gun_range": self._under_guns[state.band],
            "minutes": self.round_seconds,
        }

    def is_over(self, state: State) -> Bools:
        return (state.band <= CAUGHT) | (state.band >= len(self.rules.bands))

    def results(self, end: State) -> Changes:
        return {"escaped": end.band == len(self.rules.bands), "caught": end.band == CAUGHT}

    def tell(self, before: State, roll: State, after: State) -> str:
        return f"Round {after.rounds}, {self.tell_round(before, roll, after)}"

    def tell_round(
        self, before: State, roll: State, after: State, skill: Ints | int = 0, level: Ints | int = 0
    ) -> str:
        rules, was, now = self.rules, int(before.band), int(after.band)
        if now == CAUGHT:
            outcome = "The chaser wins and boards: caught."
        elif now == len(rules.bands):
            outcome = f"The runner wins by {rules.open_margin} or more and escapes."
        elif now == was:
            outcome = "The distance holds."
        elif now > was:
            outcome = (
                f"The runner wins by {rules.open_margin} or more: it opens to {self._name(now)}."
            )
        else:
            outcome = f"The chaser wins: it closes to {self._name(now)}."
        runner = self.runner.tell(roll, self.runner_bonus + skill, level)
        chaser = self.chaser.tell(roll, self.chaser_bonus)
        feet = dict(rules.band_feet)
        known = find(rules.bands[was], feet)
        within = f" (within {feet[known]:,} feet)" if known else ""
        return f"at {self._name(was)}{within}: runner {runner}; chaser {chaser}. {outcome}"

    def _name(self, band: int) -> str:
        return titled(self.rules.bands[band])

    @cached_property
    def _under_guns(self) -> Bools:
        reached = set(map(bare, self.rules.gun_bands))
        return np.array([bare(band) in reached for band in self.rules.bands])


def set_up(
    rules: AetherRules,
    *,
    runner: str,
    chaser: str,
    runner_bonus: int,
    chaser_bonus: int,
    runner_roll: str,
    chaser_roll: str,
    start: str,
    round_limit: int | None,
    runner_short_crew: bool,
    chaser_short_crew: bool,
    long_chase: bool,
) -> Chase:
    chase = rules.chase
    running = chase_speed(rules, runner, runner_short_crew)
    chasing = chase_speed(rules, chaser, chaser_short_crew)
    return Chase(
        chase,
        Check("runner", chase.dice, ROLLS[runner_roll]),
        Check("chaser", chase.dice, ROLLS[chaser_roll]),
        runner_bonus + speed_modifier(chase, running, chasing),
        chaser_bonus + speed_modifier(chase, chasing, running),
        chase.bands.index(start),
        round_limit,
        chase.long_round_minutes * 60 if long_chase else chase.round_seconds,
    )
