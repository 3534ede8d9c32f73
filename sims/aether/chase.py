"""A chase: contested piloting checks move the ships between bands."""

from dataclasses import dataclass, replace
from functools import partial
from types import MappingProxyType

from sims.aether.bands import CAUGHT, Bands
from sims.aether.check import Check
from sims.aether.contest import SHIFT, chase_speed, contest, piloting, runners_lead
from sims.aether.moments import CHASE
from sims.aether.roller import Bonus, Roller
from sims.aether.rules import AetherRules, ChaseRules
from sims.arrays import Bools
from sims.language.house import House
from sims.program.builder import Builder
from sims.program.process import Process
from sims.program.state import GOES_ON, Changes, State
from sims.program.variables import hidden
from sims.values import find, titled

_MOVE = hidden("move")


@dataclass(frozen=True)
class Chase(Process):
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
    def bands(self) -> Bands:
        return Bands(self.rules)

    @property
    def start(self) -> dict[str, int]:
        return {"band": self.first_band, _MOVE: 0, SHIFT: 0}

    def run(self, builder: Builder) -> None:
        builder.sights = {**builder.sights, "band": self.bands.place}
        repeat = builder.rounds if self.numbers_rounds else builder.repeat
        repeat(lambda state: ~self.is_over(state), self._round, self.limit)

    def is_over(self, state: State) -> Bools:
        return self.bands.has_escaped(state) | self.bands.is_caught(state)

    def results(self, end: State) -> Changes:
        return {"escaped": self.bands.has_escaped(end), "caught": self.bands.is_caught(end)}

    def _round(self, builder: Builder) -> None:
        builder.assign({}, partial(_tell_round, self))
        move = partial(Builder.apply, step=self._move, dice={}, tell=partial(_tell_move, self))
        count = partial(Builder.apply, step=self._count, dice={})
        at = contest(self.runner, self.chaser, self._winner, then=move)
        self.house.meet(builder, replace(self.bands.offered_at(at), cut_short=count))

    def _winner(self, now: State) -> Changes:
        """Any chaser's win closes a band; the runner needs a clear win to open one."""
        if self.house.replaces(CHASE):
            return {_MOVE: 0}
        rules, lead = self.rules, runners_lead(now)
        return {_MOVE: (lead >= rules.open_margin).astype(int) - (-lead >= rules.close_margin)}

    def _move(self, state: State, roll: State) -> Changes:
        band = self.bands.moved(state.band, state[_MOVE] + state[SHIFT])
        return {"band": band, **self._count(state, roll)}

    def _count(self, state: State, roll: State) -> Changes:
        in_range = self.bands.in_gun_range(state)
        return {"rounds": 1, "rounds_in_gun_range": in_range, "minutes": self.round_seconds}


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


def _tell_move(chase: Chase, before: State, roll: State, after: State) -> str:
    rules, was, now = chase.rules, int(before.band), int(after.band)
    if now == was:
        return "" if chase.house.replaces(CHASE) else f"{GOES_ON} The distance holds."
    side = "runner" if now > was else "chaser"
    wins = f"wins by {rules.open_margin} or more" if now > was else "wins"
    is_shifted = before[SHIFT] != 0  # Then a house rule moved the ships, whoever won.
    if ending := {CAUGHT: "boards: caught", len(rules.bands): "escapes"}.get(now):
        how = f"The {side}" if is_shifted else f"The {side} {wins} and"
        return f"{GOES_ON} {how} {ending}."
    how = "It" if is_shifted else f"The {side} {wins}: it"
    return f"{GOES_ON} {how} {'opens' if now > was else 'closes'} to {titled(rules.bands[now])}."
