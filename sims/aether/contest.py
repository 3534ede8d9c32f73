"""The two pilots' checks in a round of a chase, and what their ships' speeds add."""

from collections.abc import Callable
from dataclasses import replace

from sims.aether.check import Check, tell_roll
from sims.aether.moments import CHASE
from sims.aether.roller import Roller
from sims.aether.route import speed_of
from sims.aether.rules import AetherRules, ChaseRules
from sims.aether.terms import SPEEDS
from sims.arrays import Ints
from sims.language.house import House
from sims.language.meetings import Names, Occasion
from sims.program.builder import Body
from sims.program.state import GOES_ON, Changes, State
from sims.program.variables import offered

SHIFT = offered("shift")  # The bands by which a house rule moves the ships, whoever wins.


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


def contest(
    runner: Check, chaser: Check, outcome: Callable[[State], Changes], then: Body
) -> Occasion:
    """One check against the other, where house rules may step in before `outcome`."""

    def rolled(state: State, roll: State) -> Names:
        names: Names = {SHIFT: 0}
        for check in runner, chaser:
            die, bonus, _ = check.rolled(state, roll)
            parts = {"die": die, "bonus": bonus, "total": die + bonus}
            names |= {offered(f"{check.name}_{part}"): value for part, value in parts.items()}
        return names

    def tell(now: State, roll: State) -> str:
        running, chasing = tell_roll(runner, now, roll), tell_roll(chaser, now, roll)
        return f"{GOES_ON} runner {running}; chaser {chasing}"

    dice, ready = {**runner.dice, **chaser.dice}, {**runner.ready, **chaser.ready}
    return Occasion(CHASE, dice, rolled, outcome, tell, lambda now, after: ".", then, ready)


def runners_lead(now: State) -> Ints:
    return now[offered("runner_total")] - now[offered("chaser_total")]
