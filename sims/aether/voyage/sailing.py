"""Fitting a voyage's plan to a rule set."""

from sims.aether import moments
from sims.aether.chase import Chase, Pilot, chase_speed
from sims.aether.check import Roller
from sims.aether.fuel import Tank
from sims.aether.hazard import Hazard
from sims.aether.navigation import DAY, Passage
from sims.aether.patrol import Patrol
from sims.aether.route import lane_days, near_dark_rim, speed_of
from sims.aether.rules import AetherRules
from sims.aether.terms import MAX_PLANNED_DAYS, SPEEDS
from sims.aether.voyage.bunker import Bunker
from sims.aether.voyage.crew import Resting, post_of, rota_of
from sims.aether.voyage.ending import Ending
from sims.aether.voyage.leg import Leg, Vessel
from sims.aether.voyage.patrols import Patrols
from sims.aether.voyage.plan import BEST, LegPlan, Plan
from sims.aether.voyage.remarks import remarks
from sims.aether.voyage.voyage import Voyage
from sims.engine.mechanic import Process
from sims.language.house import House
from sims.language.moments import Moment
from sims.values import InputError, about, choose, titled
from sims.voyaging.hull import Hull
from sims.voyaging.moments import DAY_START, HULL_DAMAGE, PORT


def set_up(rules: AetherRules, *, plan: Plan) -> Process:
    with about("ship.type"):
        ship = choose(plan.ship.type, rules.ships, "ship")
    hull = Hull(HULL_DAMAGE, plan.ship.hull, Ending.WRECKED)
    house = House.of(rules.house_rules, *_moments_of(plan), toll=hull)
    if rota := rota_of(rules, plan, house):
        vessel = Vessel(house, hull, Resting(rota, plan.ship.rest_when), None)
    else:
        vessel = Vessel(house, hull, None, Bunker(Tank.of(rules, ship, plan.ship.crystals)))
    legs = tuple(
        _leg(rules, plan, ship, vessel, number, *ends)
        for number, ends in enumerate(_joined_ends(rules, plan), 1)
    )
    if sum(leg.passage.planned for leg in legs) > MAX_PLANNED_DAYS * DAY:
        raise InputError(
            f"legs: the voyage is past the limit of {MAX_PLANNED_DAYS:,} planned days."
        )
    wages = float(sum(hand.wage for hand in plan.crew))
    return house.around(
        Voyage(vessel, legs, wages, rules.patrol.fine > 0, plan.goal, remarks(plan))
    )


def _moments_of(plan: Plan) -> list[Moment]:
    patrolled = any(leg.patrol_chance for leg in plan.legs)
    occurs = {
        moments.CHASE: patrolled and plan.ship.runs_from_patrols,
        moments.FATIGUE: plan.ship.helm == "mage",
        moments.NAVIGATION: any(leg.off_lane for leg in plan.legs),
        moments.HAZARD: any(leg.hazards for leg in plan.legs),
        moments.PATROL: patrolled and plan.ship.licence == "fake",
    }
    return [DAY_START, PORT, *(each for each in occurs if occurs[each])]


def _joined_ends(rules: AetherRules, plan: Plan) -> list[tuple[str, str]]:
    ends: list[tuple[str, str]] = []
    for number, leg in enumerate(plan.legs, 1):
        with about(f"legs[{number}].origin"):
            origin = choose(leg.origin, rules.regions, "region")
            if ends and origin != ends[-1][1]:
                raise InputError(
                    f"the legs do not join: leg {number - 1} ends in {titled(ends[-1][1])}, but "
                    f"leg {number} starts in {titled(origin)}."
                )
        with about(f"legs[{number}].destination"):
            ends.append((origin, choose(leg.destination, rules.regions, "region")))
    return ends


def _leg(
    rules: AetherRules, plan: Plan, ship: str, vessel: Vessel, number: int, origin: str, end: str
) -> Leg:
    leg, pilot = plan.legs[number - 1], post_of("pilot", plan, vessel.rota)
    with about(f"legs[{number}]"):
        passage = Passage.plan(
            rules.navigation,
            vessel.house,
            lane_days(rules, origin, end, speed_of(rules, ship, plan.ship.short_crew)),
            post_of("navigator", plan, vessel.rota),
            off_lane=leg.off_lane,
            charts=leg.charts,
            dark_rim=near_dark_rim(rules, origin, end) if leg.dark_rim is None else leg.dark_rim,
            weak_current=leg.weak_current,
        )
    with about(f"legs[{number}].patrol_ship"):
        patrols = _patrols(rules, plan, leg, ship, vessel)
    with about(f"legs[{number}].hazards"):
        names = [choose(name, rules.hazard.names, "hazard") for name in leg.hazards]
    hazards = tuple(Hazard.of(rules, name, vessel.house, pilot, "normal") for name in names)
    title = f"{titled(origin)} to {titled(end)}"
    return Leg(
        number, title, vessel, passage, patrols, hazards, leg.refuel, leg.repair, leg.rest_days
    )


def _patrols(
    rules: AetherRules, plan: Plan, leg: LegPlan, ship: str, vessel: Vessel
) -> Patrols | None:
    chasing = speed_of(rules, choose(leg.patrol_ship, [*rules.ships, *SPEEDS], "ship"))
    if not leg.patrol_chance:
        return None
    talker, pilot = (post_of(role, plan, vessel.rota) for role in ("talker", "pilot"))
    runner = Pilot(chase_speed(rules, ship, plan.ship.short_crew), pilot)
    chaser, runs = Pilot(chasing, Roller((leg.patrol_bonus,))), plan.ship.runs_from_patrols
    chase = Chase(rules.chase, vessel.house, runner, chaser, rules.chase.start_band, is_brief=True)
    patrol = Patrol(rules.patrol, vessel.house, plan.ship.licence, talker)
    return Patrols(float(leg.patrol_chance), patrol, chase if runs else None, runs == BEST)
