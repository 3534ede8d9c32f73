"""Fitting an Aether voyage's plan to a rule set."""

from sims.aether.chase import Chase
from sims.aether.contest import chase_speed, piloting
from sims.aether.fuel import Tank
from sims.aether.hazard import Hazard
from sims.aether.moments import CHASE
from sims.aether.navigation import DAY, in_days, plan_passage
from sims.aether.patrol import Patrol
from sims.aether.roller import Roller
from sims.aether.route import lane_days, near_dark_rim, speed_of
from sims.aether.rules import AetherRules
from sims.aether.terms import MAX_PLANNED_DAYS, SPEEDS
from sims.aether.voyage.bunker import Bunker
from sims.aether.voyage.crew import post_of, rota_of
from sims.aether.voyage.day import SailingDay
from sims.aether.voyage.leg import AetherLeg
from sims.aether.voyage.patrols import Patrols
from sims.aether.voyage.plan import BEST, AetherLegPlan, AetherPlan
from sims.aether.voyage.remarks import remarks
from sims.aether.voyage.vessel import SEIZED, STRANDED, AetherVessel
from sims.language.house import House
from sims.language.moments import RULE
from sims.program.process import Process
from sims.values import InputError, about, choose, titled
from sims.voyage.ending import WRECKED
from sims.voyage.moments import DAY_START
from sims.voyage.vessel import fit_out
from sims.voyage.voyage import Voyage

Ends = tuple[str, str]  # A leg's origin and destination.


def set_up(rules: AetherRules, *, plan: AetherPlan) -> Process:
    with about("ship.type"):
        ship = choose(plan.ship.type, rules.ships, "ship")
    house, hull = fit_out(rules, plan.ship, *plan.moments)
    rota = rota_of(rules, plan, house)
    bunker = None if rota else Bunker(Tank.of(rules, ship, plan.ship.crystals))
    wages, fines_cost = float(sum(hand.wage for hand in plan.crew)), rules.patrol.fine > 0
    vessel = AetherVessel(house, hull, DAY, rota, plan.ship.rest_when, bunker, wages, fines_cost)
    legs = tuple(
        _leg(rules, plan, ship, vessel, number, ends)
        for number, ends in enumerate(_joined_ends(rules, plan), 1)
    )
    if sum(leg.planned for leg in legs) > MAX_PLANNED_DAYS * DAY:
        raise InputError(
            f"legs: the voyage is past the limit of {MAX_PLANNED_DAYS:,} planned days."
        )
    if _may_be_chased_twice(legs, house):
        for rule in house.on(CHASE):
            rule.check_lasting(CHASE)
    notes = (*remarks(plan), *(hazard.note for leg in legs for hazard in leg.hazards))
    return house.around(Voyage(vessel, legs, plan.goal, notes, (STRANDED, WRECKED, SEIZED)))


def _may_be_chased_twice(legs: tuple[AetherLeg, ...], house: House) -> bool:
    chased = [leg for leg in legs if leg.day.patrols and leg.day.patrols.chase]
    is_delayed = "extra_days" in house.changes(DAY_START, RULE)
    is_long = (leg.planned > DAY or leg.day.passage.check or is_delayed for leg in chased)
    return len(chased) > 1 or any(is_long)


def _joined_ends(rules: AetherRules, plan: AetherPlan) -> list[Ends]:
    ends: list[Ends] = []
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
    rules: AetherRules, plan: AetherPlan, ship: str, vessel: AetherVessel, number: int, ends: Ends
) -> AetherLeg:
    leg, pilot = plan.legs[number - 1], post_of("pilot", plan, vessel.rota)
    with about(f"legs[{number}]"):
        passage = plan_passage(
            rules.navigation,
            vessel.house,
            post_of("navigator", plan, vessel.rota),
            lane_days(rules, *ends, speed_of(rules, ship, plan.ship.short_crew)),
            off_lane=leg.off_lane,
            charts=leg.charts,
            dark_rim=near_dark_rim(rules, *ends) if leg.dark_rim is None else leg.dark_rim,
            weak_current=leg.weak_current,
        )
    with about(f"legs[{number}].patrol_ship"):
        patrols = _patrols(rules, plan, leg, ship, vessel)
    with about(f"legs[{number}].hazards"):
        names = [choose(name, rules.hazard.names, "hazard") for name in leg.hazards]
    hazards = tuple(Hazard.of(rules, name, vessel.house, pilot, "normal") for name in names)
    lanes = "off the lanes" if leg.off_lane else "on the lanes"
    title = f"{' to '.join(map(titled, ends))}: {in_days(passage.planned)} planned, {lanes}"
    shared = vessel, number, title, passage.planned, leg.repair
    day = SailingDay(vessel, number, passage, patrols)
    return AetherLeg(*shared, day, hazards, leg.refuel, leg.rest_days)


def _patrols(
    rules: AetherRules, plan: AetherPlan, leg: AetherLegPlan, ship: str, vessel: AetherVessel
) -> Patrols | None:
    chasing = speed_of(rules, choose(leg.patrol_ship, [*rules.ships, *SPEEDS], "ship"))
    if not leg.patrol_chance:
        return None
    house, running = vessel.house, chase_speed(rules, ship, plan.ship.short_crew)
    ours, theirs = post_of("pilot", plan, vessel.rota), Roller((leg.patrol_bonus,))
    runner = piloting(rules.chase, house, "runner", ours, "normal", running, chasing)
    chaser = piloting(rules.chase, house, "chaser", theirs, "normal", chasing, running)
    chase = Chase(rules.chase, house, runner, chaser, rules.chase.start_band, numbers_rounds=False)
    patrol = Patrol(rules.patrol, house, plan.ship.licence, post_of("talker", plan, vessel.rota))
    runs = plan.ship.runs_from_patrols
    return Patrols(float(leg.patrol_chance), patrol, chase if runs else None, runs == BEST)
