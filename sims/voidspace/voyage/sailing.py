"""Fitting a Voidspace voyage's plan to a rule set."""

import math
from fractions import Fraction

from sims.program.process import Process
from sims.values import InputError, about
from sims.voidspace import fold
from sims.voidspace.challenge import Challenges
from sims.voidspace.complication_roll import complication_roll
from sims.voidspace.crew import crew_of
from sims.voidspace.moments import CHALLENGE
from sims.voidspace.rating import ship_rating, void_days
from sims.voidspace.rules import VoidspaceRules
from sims.voidspace.terms import CHECKS, MAX_CHALLENGES, MAX_FOLDS, SKILL
from sims.voidspace.voyage.leg import VoidspaceLeg, VoidspaceVessel
from sims.voidspace.voyage.plan import FOLD, VOID, VoidspacePlan
from sims.voyage.moments import DAY_START
from sims.voyage.vessel import fit_out
from sims.voyage.voyage import Voyage

_MAX_TICKS_A_DAY = 10**10
_MAX_DAYS_WITH_DAWNS = 4_000


def set_up(rules: VoidspaceRules, *, plan: VoidspacePlan) -> Process:
    ship, voids = plan.ship, [leg for leg in plan.legs if leg.by == VOID]
    house, hull = fit_out(rules, ship, CHALLENGE) if voids else fit_out(rules, ship)
    with about("ship"):
        rating = ship_rating(rules, ship.navigator_level, ship.helm) if voids else 1
    times = {leg: void_days(rules, rating, leg.parsecs) for leg in voids}
    count = sum(math.ceil(times[leg] / leg.challenge_every) for leg in voids)
    day = math.lcm(*(t.denominator for leg in voids for t in (times[leg], leg.challenge_every)))
    _check_size(count, day, sum(times[leg] for leg in voids) if house.has(DAY_START) else 0)
    with about("ship.crew"):
        skill = SKILL if ship.skill is None and ship.crew is None else ship.skill
        heroes = crew_of(rules, skill, ship.checks or CHECKS, ship.crew)
    roll = complication_roll(rules, house, hull)
    challenges = Challenges(rules.d100, rules.challenge, heroes, count, roll)
    vessel, legs = VoidspaceVessel(house, hull, day, challenges), []
    for number, leg in enumerate(plan.legs, 1):
        with about(f"legs[{number}]"):
            folding = _folding(rules, ship.navigator_level, leg.parsecs) if leg.by == FOLD else None
        planned, interval = int(times.get(leg, 0) * day), int(leg.challenge_every * day)
        way = "by Folding Space" if folding else f"at Void Speed: {planned / day:g} days planned"
        title = f"{float(leg.parsecs):,.10g} parsecs {way}"
        legs.append(VoidspaceLeg(vessel, number, title, planned, leg.repair, folding, interval))
    if sum(leg.fold.folds for leg in legs if leg.fold) > MAX_FOLDS:
        raise InputError(f"legs: the voyage is past the limit of {MAX_FOLDS:,} folds.")
    return house.around(Voyage(vessel, tuple(legs), plan.goal, (*_remarks(plan), challenges.note)))


def _folding(rules: VoidspaceRules, level: int, parsecs: Fraction) -> fold.Fold:
    folds = math.ceil(parsecs / rules.fold.parsecs)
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


def _remarks(plan: VoidspacePlan) -> list[str]:
    ship, has_void = plan.ship, any(leg.by == VOID for leg in plan.legs)
    idle = {
        "challenge_every, on a leg by fold": any(
            leg.by == FOLD and "challenge_every" in leg.model_fields_set for leg in plan.legs
        ),
        "the crew, with no leg by void": not has_void and (ship.crew or ship.skill or ship.checks),
    }
    remarks = [plan.without_effect(idle)]
    if has_void and ship.crew is None and None in (ship.skill, ship.checks):
        skill = SKILL if ship.skill is None else ship.skill
        remarks.append(f"The crew is taken to be {ship.checks or CHECKS} heroes at skill {skill}.")
    return remarks
