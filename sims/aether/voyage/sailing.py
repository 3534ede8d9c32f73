"""A voyage plan fitted to a rule set, ready to sail."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from sims.aether import hazard
from sims.aether.chase import Chase, chase_speed, speed_modifier
from sims.aether.check import Check
from sims.aether.fatigue import Rota
from sims.aether.fuel import Tank
from sims.aether.navigation import DAY, Passage
from sims.aether.patrol import Patrol
from sims.aether.route import lane_days, near_dark_rim, speed_of
from sims.aether.rules import AetherRules
from sims.aether.terms import MAX_PLANNED_DAYS, SPEEDS
from sims.aether.voyage.crew import post_of, rota_of
from sims.aether.voyage.encounters import SCRATCH, Danger, Patrols
from sims.aether.voyage.ending import ARRIVED, MISHAPS, SAILING, UNRESOLVED, is_sailing
from sims.aether.voyage.leg import Leg
from sims.aether.voyage.plan import LegPlan, Plan, VoyageFile
from sims.aether.voyage.remarks import remarks
from sims.arrays import Bools
from sims.engine.crowd import Crowd
from sims.engine.mechanic import Process
from sims.engine.state import Changes, State
from sims.values import InputError, about, choose, titled


@dataclass(frozen=True)
class Voyage(Process):
    legs: tuple[Leg, ...]
    rota: Rota | None
    tank: Tank | None
    daily_wages: float
    remarks: tuple[str, ...]

    @property
    def start(self) -> dict[str, int]:
        log = ("leg", "left", "checks", "clock", "under_way", "damage", "fines", "death_leg")
        helm = self.rota.start if self.rota else {}
        return {"ending": SAILING, **dict.fromkeys(log, 0), **SCRATCH, **helm}

    @property
    def has_dice(self) -> bool:
        risks = (leg.passage.check or leg.patrols or leg.dangers for leg in self.legs)
        return bool(self.rota or any(risks))

    @property
    def note(self) -> str:
        return " ".join(self.remarks)

    def run(self, crowd: Crowd) -> None:
        for leg in self.legs:
            crowd.when(is_sailing, leg.sail, f"leg {leg.number}")
        crowd.when(is_sailing, lambda ships: ships.apply(_arrive, {}, lambda *_: "Arrived."))

    def is_over(self, state: State) -> Bools:
        return np.not_equal(state.ending, UNRESOLVED)

    def results(self, end: State) -> Changes:
        rota, arrived = self.rota, end.ending == ARRIVED
        fuel = self.tank.crowns(end.under_way) if self.tank else 0
        lost = {name: end.ending == mishap for name, mishap in MISHAPS.items()}
        metrics: dict[str, ArrayLike] = {
            "arrived": arrived,
            **lost,
            "dead": end.death_leg > 0,
            "days": np.where(arrived, end.clock / DAY, np.nan),
            "exhaustion": rota.worst(end) if rota else 0,
            "crowns": fuel + end.fines + self.daily_wages * -(-end.clock // DAY),
            "hull_damage": end.damage,
            "fined": end.fines > 0,
        }
        for leg in self.legs:
            here = end.leg == leg.number
            metrics |= {f"{name}_on_leg_{leg.number}": here & lost[name] for name in MISHAPS}
            metrics[f"dead_on_leg_{leg.number}"] = end.death_leg == leg.number
        return metrics


def _arrive(state: State, roll: State) -> Changes:
    return {"ending": ARRIVED}


def set_up(rules: AetherRules, *, file: VoyageFile) -> Voyage:
    with about(file.path):
        return _fit(rules, file.plan)


def _fit(rules: AetherRules, plan: Plan) -> Voyage:
    with about("ship.type"):
        ship = choose(plan.ship.type, rules.ships, "ship")
    rota = rota_of(rules, plan)
    tank = None if rota else Tank.of(rules, ship, plan.ship.crystals)
    ends = _joined_ends(rules, plan)
    legs = []
    for number, (leg, (origin, destination)) in enumerate(zip(plan.legs, ends, strict=True), 1):
        with about(f"legs[{number}]"):
            navigator = post_of("navigator", plan, rota)
            dark = near_dark_rim(rules, origin, destination)
            passage = Passage.plan(
                rules.navigation,
                lane_days(rules, origin, destination, speed_of(rules, ship, plan.ship.short_crew)),
                off_lane=leg.off_lane,
                charts=leg.charts,
                dark_rim=dark if leg.dark_rim is None else leg.dark_rim,
                weak_current=leg.weak_current,
                exhaustion=navigator.exhaustion,
            )
        with about(f"legs[{number}].patrol_ship"):
            patrols = _patrols(rules, plan, leg, ship, rota)
        with about(f"legs[{number}].hazards"):
            dangers = tuple(_danger(rules, plan, name, rota) for name in leg.hazards)
        title = f"{titled(origin)} to {titled(destination)}"
        legs.append(
            Leg(number, title, passage, navigator, rota, tank, patrols, dangers, leg.rest_days)
        )
    if sum(leg.passage.planned for leg in legs) > MAX_PLANNED_DAYS * DAY:
        raise InputError(
            f"legs: the voyage is past the limit of {MAX_PLANNED_DAYS:,} planned days."
        )
    wages = float(sum(hand.wage for hand in plan.crew))
    return Voyage(tuple(legs), rota, tank, wages, remarks(plan))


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


def _patrols(
    rules: AetherRules, plan: Plan, leg: LegPlan, ship: str, rota: Rota | None
) -> Patrols | None:
    chasing = speed_of(rules, choose(leg.patrol_ship, [*rules.ships, *SPEEDS], "ship"))
    if not leg.patrol_chance:
        return None
    talker, pilot = post_of("talker", plan, rota), post_of("pilot", plan, rota)
    running = chase_speed(rules, ship, plan.ship.short_crew)
    chase = Chase(
        rules.chase,
        Check("runner", rules.chase.dice, exhaustion=pilot.exhaustion),
        Check("chaser", rules.chase.dice),
        speed_modifier(rules.chase, running, chasing),
        leg.patrol_bonus + speed_modifier(rules.chase, chasing, running),
        rules.chase.middle_band,
    )
    patrol = Patrol(rules.patrol, plan.ship.licence, 0, exhaustion=talker.exhaustion)
    runs = plan.ship.runs_from_patrols
    return Patrols(float(leg.patrol_chance), patrol, talker, chase if runs else None, pilot)


def _danger(rules: AetherRules, plan: Plan, name: str, rota: Rota | None) -> Danger:
    pilot, known = post_of("pilot", plan, rota), choose(name, rules.hazard.names, "hazard")
    met = hazard.set_up(rules, hazard=known, pilot_bonus=0, exhaustion=pilot.exhaustion)
    return Danger(met, pilot, plan.ship.hull)
