"""A chase: contested piloting checks move the ships between bands."""

from dataclasses import dataclass, replace
from functools import cached_property
from types import MappingProxyType

import numpy as np

from sims.aether.check import Bonus, Check, Roller
from sims.aether.moments import CHASE
from sims.aether.route import speed_of
from sims.aether.rules import AetherRules, ChaseRules
from sims.aether.terms import SPEEDS
from sims.arrays import Bools, Ints
from sims.engine.crowd import Crowd
from sims.engine.mechanic import Process
from sims.engine.state import GOES_ON, Changes, State
from sims.language.house import House, Names, Occasion
from sims.values import bare, find, titled

CAUGHT = -1


def chase_speed(rules: AetherRules, ship: str, short_crew: bool) -> str:
    return speed_of(rules, ship, short_crew and rules.chase.short_crew_is_slow)


def speed_modifier(rules: ChaseRules, own: str, other: str) -> int:
    faster = SPEEDS.index(own) > SPEEDS.index(other)
    outclassed = (own, other) == ("slow", "fast") and rules.stack_speed
    return rules.faster_bonus * faster - rules.slow_penalty * outclassed


@dataclass(frozen=True)
class Pilot:
    speed: str
    roller: Roller
    roll: str = "normal"


@dataclass(frozen=True)
class Chase(Process):
    """`band` counts from 0 at the nearest. Below that is capture, and past the last is escape.

    A brief chase is one that a voyage plays within a day.
    """

    rules: ChaseRules
    house: House
    runner: Pilot
    chaser: Pilot
    first_band: int
    round_limit: int | None = None
    round_seconds: int = 0
    is_brief: bool = False

    tallies = ("rounds", "rounds_in_gun_range", "minutes")
    divisors = MappingProxyType({"minutes": 60})

    @property
    def start(self) -> dict[str, int]:
        return {"band": self.first_band, "#move": 0}

    @property
    def limit(self) -> int | None:
        return self.round_limit

    @property
    def archetype(self) -> "Chase | None":
        return replace(self, first_band=0) if self._is_plain else None

    def run(self, crowd: Crowd) -> None:
        if self._is_plain:
            crowd.other_starts = {"band": np.arange(len(self.rules.bands))}
        crowd.repeat(
            lambda state: ~self.is_over(state), self._round, self.limit, is_brief=self.is_brief
        )

    def is_over(self, state: State) -> Bools:
        return (state.band <= CAUGHT) | (state.band >= len(self.rules.bands))

    def results(self, end: State) -> Changes:
        return {"escaped": end.band == len(self.rules.bands), "caught": end.band == CAUGHT}

    def _round(self, crowd: Crowd) -> None:
        runner, chaser = self._checks
        contest = Occasion(
            CHASE,
            runner.dice | chaser.dice,
            self._contest,
            self._winner,
            self._tell_contest,
            lambda now, after: ".",
            {"band": lambda state: state.band, "in_gun_range": self._in_gun_range},
            later=("shift",),
        )
        self.house.meet(crowd, contest)
        crowd.apply(self._move, {}, self._tell_move)

    def _contest(self, state: State, roll: State) -> Names:
        names: Names = {"@shift": 0}
        for check in self._checks:
            die, bonus, _ = check.rolled(state, roll)
            side = f"@{check.name}"
            names |= {f"{side}_die": die, f"{side}_bonus": bonus, f"{side}_total": die + bonus}
        return names

    def _winner(self, now: State) -> Changes:
        """Any chaser's win closes a band; the runner needs a clear win to open one."""
        rules, lead = self.rules, now["@runner_total"] - now["@chaser_total"]
        return {"#move": (lead >= rules.open_margin) * 1 - (-lead >= rules.close_margin)}

    def _move(self, state: State, roll: State) -> Changes:
        rules = self.rules
        move = state["#move"] + state["@shift"] if self.house.has(CHASE) else state["#move"]
        nearest = 0 if rules.capture == "never" else CAUGHT
        band = np.minimum(np.maximum(state.band + move, nearest), len(rules.bands))
        if rules.capture == "reach_close":
            band = np.where((move < 0) & (band <= 0), CAUGHT, band)
        return {
            "band": band,
            "rounds": 1,
            "rounds_in_gun_range": self._in_gun_range(state),
            "minutes": self.round_seconds,
        }

    def _in_gun_range(self, state: State) -> Ints:
        return self._under_guns.take(state.band)

    def _tell_contest(self, now: State, roll: State) -> str:
        band, feet = self.rules.bands[int(now.band)], dict(self.rules.band_feet)
        within = f" (within {feet[known]:,} feet)" if (known := find(band, feet)) else ""
        heading = "Chase" if self.is_brief else f"Round {now.rounds + 1},"
        runner, chaser = (check.tell(now, roll) for check in self._checks)
        return f"{heading} at {titled(band)}{within}: runner {runner}; chaser {chaser}"

    def _tell_move(self, before: State, roll: State, after: State) -> str:
        rules, was, now = self.rules, int(before.band), int(after.band)
        # A house rule may have moved the ships, whoever won.
        is_plain = not (self.house.has(CHASE) and before["@shift"])
        if now == was:
            words = "The distance holds."
        elif now == CAUGHT:
            words = f"The chaser {'wins and ' * is_plain}boards: caught."
        elif now == len(rules.bands):
            words = f"The runner {f'wins by {rules.open_margin} or more and ' * is_plain}escapes."
        elif now > was:
            how = f"The runner wins by {rules.open_margin} or more: it" if is_plain else "It"
            words = f"{how} opens to {titled(rules.bands[now])}."
        else:
            how = "The chaser wins: it" if is_plain else "It"
            words = f"{how} closes to {titled(rules.bands[now])}."
        return f"{GOES_ON} {words}"

    @property
    def _is_plain(self) -> bool:
        return not (self.is_brief or self.house.rules)

    @cached_property
    def _checks(self) -> list[Check]:
        rules, sides = self.rules, {"runner": self.runner, "chaser": self.chaser}
        return [
            Check.asked(name, rules.dice, own.roller, own.roll, edge=edge)
            for (name, own), other in zip(sides.items(), reversed(sides.values()), strict=True)
            for edge in [speed_modifier(rules, own.speed, other.speed)]
        ]

    @cached_property
    def _under_guns(self) -> Ints:
        reached = set(map(bare, self.rules.gun_bands))
        return np.array([bare(band) in reached for band in self.rules.bands], np.int64)


def set_up(
    rules: AetherRules,
    *,
    runner: str,
    chaser: str,
    runner_bonus: Bonus,
    chaser_bonus: Bonus,
    runner_roll: str,
    chaser_roll: str,
    start: str,
    round_limit: int | None,
    runner_short_crew: bool,
    chaser_short_crew: bool,
    long_chase: bool,
) -> Process:
    chase, house = rules.chase, House.of(rules.house_rules, CHASE)
    running = chase_speed(rules, runner, runner_short_crew)
    chasing = chase_speed(rules, chaser, chaser_short_crew)
    return house.around(
        Chase(
            chase,
            house,
            Pilot(running, Roller((runner_bonus,)), runner_roll),
            Pilot(chasing, Roller((chaser_bonus,)), chaser_roll),
            chase.bands.index(start),
            round_limit,
            chase.long_round_minutes * 60 if long_chase else chase.round_seconds,
        )
    )
