"""A chase: contested piloting checks move the ships between bands."""

from dataclasses import dataclass, replace
from functools import partial
from types import MappingProxyType

import numpy as np

from sims.aether.check import Bonus, Check, Roller, tell_roll
from sims.aether.moments import CHASE
from sims.aether.route import speed_of
from sims.aether.rules import AetherRules, ChaseRules
from sims.aether.terms import SPEEDS
from sims.arrays import Bools, Ints
from sims.language.house import House
from sims.language.meetings import Names, Occasion
from sims.program.builder import Builder
from sims.program.nodes import Place
from sims.program.process import Process
from sims.program.state import GOES_ON, Changes, State
from sims.program.variables import hidden, offered
from sims.values import bare, find, titled

_MOVE = hidden("move")
_SHIFT = offered("shift")
_RUNNER_TOTAL = offered("runner_total")
_CHASER_TOTAL = offered("chaser_total")
CAUGHT = -1


def chase_speed(rules: AetherRules, ship: str, short_crew: bool) -> str:
    return speed_of(rules, ship, short_crew and rules.chase.short_crew_is_slow)


def speed_modifier(rules: ChaseRules, own: str, other: str) -> int:
    faster = SPEEDS.index(own) > SPEEDS.index(other)
    outclassed = (own, other) == ("slow", "fast") and rules.stack_speed
    return rules.faster_bonus * faster - rules.slow_penalty * outclassed


def piloting(
    rules: ChaseRules, house: House, side: str, pilot: Roller, roll: str, *speeds: str
) -> Check:
    """The runner's or chaser's check. The `speeds` are its own ship's, then the other's."""
    edge, (bonus, *others) = speed_modifier(rules, *speeds), pilot.bonuses
    if isinstance(bonus, int) and not others:
        # As one number, so that chases with the same totals are equal and are worked out once.
        pilot, edge = replace(pilot, bonuses=(bonus + edge,)), 0
    return Check(side, rules.dice, pilot, roll, edge).under(house, CHASE, f"{side}_")


@dataclass(frozen=True)
class Chase(Process):
    """`band` counts from 0 at the nearest. Below that is capture, and past the last is escape."""

    rules: ChaseRules
    house: House
    runner: Check
    chaser: Check
    first_band: int
    limit: int | None = None
    round_seconds: int = 0
    numbers_rounds: bool = True  # Not in a voyage, whose replay and pacing go by its days.

    tallies = ("rounds", "rounds_in_gun_range", "minutes")
    divisors = MappingProxyType({"minutes": 60})
    ending_names = CHASE.verdicts

    @property
    def start(self) -> dict[str, int]:
        return {"band": self.first_band, _MOVE: 0, _SHIFT: 0}

    def run(self, builder: Builder) -> None:
        repeat = builder.rounds if self.numbers_rounds else builder.repeat
        repeat(lambda state: ~self.is_over(state), self.round, self.limit)

    def is_over(self, state: State) -> Bools:
        return (state.band <= CAUGHT) | (state.band >= len(self.rules.bands))

    def results(self, end: State) -> Changes:
        return {"escaped": end.band == len(self.rules.bands), "caught": end.band == CAUGHT}

    def round(self, builder: Builder) -> None:
        at_band = {"band": lambda state: state.band, "in_gun_range": self._in_gun_range}
        contest = Occasion(
            CHASE,
            {**self.runner.dice, **self.chaser.dice},
            self._rolled,
            self._winner,
            partial(_tell_contest, self),
            lambda now, after: ".",
            then=lambda body: body.apply(self._move, {}, partial(_tell_move, self)),
            ready={**at_band, **self.runner.ready, **self.chaser.ready},
            facts=at_band,
            known=at_band
            | {
                "escaped": lambda state: state.band == len(self.rules.bands),
                "caught": lambda state: state.band == CAUGHT,
            },
            later=("shift",),
            verdicts={"escaped": {"band": len(self.rules.bands)}, "caught": {"band": CAUGHT}},
            cut_short=lambda body: body.apply(self._count, {}),
        )
        builder.sights = {
            **builder.sights,
            "band": Place("band", (*map(titled, self.rules.bands),)),
        }
        builder.assign({}, partial(_tell_round, self))
        self.house.meet(builder, contest)

    def _rolled(self, state: State, roll: State) -> Names:
        names: Names = {_SHIFT: 0}
        for check in self.runner, self.chaser:
            die, bonus, _ = check.rolled(state, roll)
            side = check.name
            names |= {
                offered(f"{side}_die"): die,
                offered(f"{side}_bonus"): bonus,
                offered(f"{side}_total"): die + bonus,
            }
        return names

    def _winner(self, now: State) -> Changes:
        """Any chaser's win closes a band; the runner needs a clear win to open one."""
        if self.house.replaces(CHASE):
            return {_MOVE: 0}
        rules, lead = self.rules, now[_RUNNER_TOTAL] - now[_CHASER_TOTAL]
        return {_MOVE: (lead >= rules.open_margin).astype(int) - (-lead >= rules.close_margin)}

    def _move(self, state: State, roll: State) -> Changes:
        """The ships move by the contest, and by any `shift` that a house rule adds."""
        rules, move = self.rules, state[_MOVE] + state[_SHIFT]
        nearest = 0 if rules.capture == "never" else CAUGHT
        band = np.minimum(np.maximum(state.band + move, nearest), len(rules.bands))
        if rules.capture == "reach_close":
            band = np.where((move < 0) & (band <= 0), CAUGHT, band)
        return {"band": band, **self._count(state, roll)}

    def _count(self, state: State, roll: State) -> Changes:
        return {
            "rounds": 1,
            "rounds_in_gun_range": self._in_gun_range(state),
            "minutes": self.round_seconds,
        }

    def _in_gun_range(self, state: State) -> Ints:
        reached = set(map(bare, self.rules.gun_bands))
        # The last entry serves a chase that is over, whichever way it went.
        return np.array([*(bare(band) in reached for band in self.rules.bands), 0])[state.band]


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
    checks = (
        piloting(chase, house, "runner", Roller((runner_bonus,)), runner_roll, running, chasing),
        piloting(chase, house, "chaser", Roller((chaser_bonus,)), chaser_roll, chasing, running),
    )
    seconds = chase.long_round_minutes * 60 if long_chase else chase.round_seconds
    band = chase.bands.index(start)
    return house.around(Chase(chase, house, *checks, band, round_limit, seconds))


def _tell_round(chase: Chase, now: State, roll: State, after: State) -> str:
    band, feet = chase.rules.bands[int(now.band)], dict(chase.rules.band_feet)
    within = f" (within {feet[known]:,} feet)" if (known := find(band, feet)) else ""
    heading = f"Round {now.rounds + 1}," if chase.numbers_rounds else "Chase"
    return f"{heading} at {titled(band)}{within}:"


def _tell_contest(chase: Chase, now: State, roll: State) -> str:
    runner, chaser = tell_roll(chase.runner, now, roll), tell_roll(chase.chaser, now, roll)
    return f"{GOES_ON} runner {runner}; chaser {chaser}"


def _tell_move(chase: Chase, before: State, roll: State, after: State) -> str:
    rules, was, now = chase.rules, int(before.band), int(after.band)
    if now == was:
        return "" if chase.house.replaces(CHASE) else f"{GOES_ON} The distance holds."
    side = "runner" if now > was else "chaser"
    wins = f"wins by {rules.open_margin} or more" if now > was else "wins"
    is_shifted = before[_SHIFT] != 0  # Then a house rule moved the ships, whoever won.
    if ending := {CAUGHT: "boards: caught", len(rules.bands): "escapes"}.get(now):
        how = f"The {side}" if is_shifted else f"The {side} {wins} and"
        return f"{GOES_ON} {how} {ending}."
    how = "It" if is_shifted else f"The {side} {wins}: it"
    return f"{GOES_ON} {how} {'opens' if now > was else 'closes'} to {titled(rules.bands[now])}."
