"""A voyage's plan fitted to a rule set, and what is counted at its end."""

import math
from dataclasses import dataclass
from enum import IntEnum
from fractions import Fraction

import numpy as np

from sims.engine.crowd import Crowd
from sims.engine.mechanic import Process
from sims.engine.state import FATE, Changes, Fate, State
from sims.language.house import House
from sims.values import InputError, about
from sims.voidspace import fold
from sims.voidspace.challenge import Challenges
from sims.voidspace.crew import crew_of
from sims.voidspace.moments import CHALLENGE
from sims.voidspace.rating import ship_rating, void_days
from sims.voidspace.rules import VoidspaceRules
from sims.voidspace.terms import CHECKS, MAX_CHALLENGES, MAX_FOLDS, SKILL
from sims.voidspace.voyage.leg import CLOCK, Leg, Vessel
from sims.voidspace.voyage.plan import FOLD, VOID, LegPlan, Plan
from sims.voyaging.hull import UNREPAIRED, Hull
from sims.voyaging.moments import DAY_START, HULL_DAMAGE, PORT

_MAX_TICKS_A_DAY = 10**10
_MAX_DAYS_WITH_DAWNS = 4_000


class Ending(IntEnum):
    ARRIVED = 0
    WRECKED = 1


@dataclass(frozen=True)
class Voyage(Process):
    vessel: Vessel
    legs: tuple[Leg, ...]
    goal: str | None
    remarks: tuple[str, ...]

    tallies = (CLOCK, "hull_damage", "encounters", "sail_breaks", "rigging_breaks")
    results_are_linear = True

    @property
    def start(self) -> dict[str, int]:
        log = dict.fromkeys(("ending", "leg", "crew_failed", "complication", UNREPAIRED), 0)
        return log | self.vessel.challenges.start | self.legs[0].start

    @property
    def note(self) -> str:
        return " ".join(filter(None, [*self.remarks, self.vessel.challenges.note]))

    @property
    def stated_goals(self) -> tuple[tuple[str, str], ...]:
        return (("the voyage", self.goal),) if self.goal else ()

    def run(self, crowd: Crowd) -> None:
        crowd.sights = {
            "days_left": lambda state: -(-state.left // self.vessel.day),
            "leg": lambda state: state.leg,
            **({"damage": lambda state: state[UNREPAIRED]} if self.vessel.hull.points else {}),
        }
        for leg in self.legs:
            crowd.stage(leg.travel, f"leg {leg.number}")
        crowd.assign({}, lambda *_: "Arrived.")

    def results(self, end: State) -> Changes:
        wrecked, days_out = end.ending == Ending.WRECKED, end[CLOCK] / self.vessel.day
        arrived = ~wrecked & (end[FATE] == Fate.FINISHED)
        return {
            "arrived": arrived,
            "wrecked": wrecked,
            "days": np.where(arrived, days_out, np.nan),
            "days_out": days_out,
            **{
                f"wrecked_on_leg_{n}": wrecked & (end.leg == n)
                for n in range(1, len(self.legs) + 1)
            },
        }


def set_up(rules: VoidspaceRules, *, plan: Plan) -> Process:
    ship, voids = plan.ship, [leg for leg in plan.legs if leg.by == VOID]
    hull = Hull(HULL_DAMAGE, ship.hull, Ending.WRECKED)
    house = House.of(rules.house_rules, DAY_START, PORT, *[CHALLENGE] * bool(voids), toll=hull)
    with about("ship"):
        rating = ship_rating(rules, ship.navigator_level, ship.helm) if voids else 1
    times = {leg: void_days(rules, rating, leg.parsecs) for leg in voids}
    count = sum(math.ceil(times[leg] / leg.challenge_every) for leg in voids)
    day = math.lcm(*(t.denominator for leg in voids for t in (times[leg], leg.challenge_every)))
    _check_size(count, day, sum(times[leg] for leg in voids) * house.has(DAY_START))
    with about("ship.crew"):
        skill = SKILL if ship.skill is None and ship.crew is None else ship.skill
        heroes = crew_of(rules, skill, ship.checks or CHECKS, ship.crew)
    challenges = Challenges(rules.d100, rules.challenge, house, heroes, count, hull)
    vessel, legs = Vessel(house, hull, challenges, day), []
    for number, leg in enumerate(plan.legs, 1):
        with about(f"legs[{number}]"):
            folding = _folding(rules, plan, leg) if leg.by == FOLD else None
        way = "by Folding Space" if folding else "at Void Speed"
        planned, interval = int(times.get(leg, 0) * day), int(leg.challenge_every * day)
        title = f"{float(leg.parsecs):,.10g} parsecs {way}"
        legs.append(Leg(number, title, vessel, folding, planned, interval, leg.repair))
    if sum(leg.fold.folds for leg in legs if leg.fold) > MAX_FOLDS:
        raise InputError(f"legs: the voyage is past the limit of {MAX_FOLDS:,} folds.")
    return house.around(Voyage(vessel, tuple(legs), plan.goal, _remarks(plan)))


def _folding(rules: VoidspaceRules, plan: Plan, leg: LegPlan) -> fold.Fold:
    folds, level = math.ceil(leg.parsecs / rules.fold.parsecs), plan.ship.navigator_level
    if obstacle := fold.out_of_reach(rules.fold, level, folds):
        raise InputError(f"the ship cannot fold: {obstacle}. Split the leg, or go by void.")
    return fold.Fold.of(rules.fold, level, folds)


def _check_size(challenges: int, day: int, dawns: Fraction | int) -> None:
    if challenges > MAX_CHALLENGES:
        raise InputError(
            f"legs: {challenges:,} challenges on one voyage is past the limit of "
            f"{MAX_CHALLENGES:,}. Make them rarer, or the voyage shorter."
        )
    if dawns > _MAX_DAYS_WITH_DAWNS:
        raise InputError(
            f"legs: with a house rule for each day, the limit is {_MAX_DAYS_WITH_DAWNS:,} days."
        )
    if day > _MAX_TICKS_A_DAY:
        raise InputError("legs: write parsecs and challenge_every as decimals, not as ratios.")


def _remarks(plan: Plan) -> tuple[str, ...]:
    ship, has_void = plan.ship, any(leg.by == VOID for leg in plan.legs)
    idle = {
        "challenge_every, on a leg by fold": any(
            leg.by == FOLD and "challenge_every" in leg.model_fields_set for leg in plan.legs
        ),
        "repair, with no hull": ship.hull is None and any(leg.repair for leg in plan.legs),
        "the crew, with no leg by void": not has_void and (ship.crew or ship.skill or ship.checks),
    }
    found = [words for words, is_idle in idle.items() if is_idle]
    remarks = [f"No effect on this voyage: {'; '.join(found)}."] * bool(found)
    if has_void and ship.crew is None and None in (ship.skill, ship.checks):
        skill = SKILL if ship.skill is None else ship.skill
        remarks.append(f"The crew is taken to be {ship.checks or CHECKS} heroes at skill {skill}.")
    return tuple(remarks)
