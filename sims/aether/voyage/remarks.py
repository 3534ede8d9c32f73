"""What can be sailed in a voyage plan, but may not be what its author meant."""

from collections.abc import Iterator

from sims.aether.moments import CHASE, HAZARD, NAVIGATION, PATROL
from sims.aether.voyage.plan import BONUS_OF, NEVER, AetherPlan

_ROLE_AT = {NAVIGATION: "navigator", CHASE: "pilot", HAZARD: "pilot", PATROL: "talker"}


def remarks(plan: AetherPlan) -> tuple[str, str]:
    idle = _idle(plan) | dict.fromkeys(_idle_hands(plan), True)
    return _unfilled(plan), plan.without_effect(idle)


def _unfilled(plan: AetherPlan) -> str:
    needed = dict.fromkeys(role for moment, role in _ROLE_AT.items() if moment in plan.moments)
    filled = {role for hand in plan.crew for role in hand.roles}
    roles = " or ".join(role for role in needed if role not in filled)
    return f"The crew has no {roles}, so those checks are made at +0." if roles else ""


def _idle(plan: AetherPlan) -> dict[str, object]:
    ship, lanes = plan.ship, [leg for leg in plan.legs if not leg.off_lane]
    patrolled = any(leg.patrol_chance for leg in plan.legs)
    return {
        "crystals, with a mage helm": ship.helm == "mage" and ship.crystals is not None,
        "rest_every, with a rune helm": ship.helm == "rune" and ship.rest_every,
        "rest_when, with a rune helm": ship.helm == "rune" and ship.rest_when != NEVER,
        "refuel, without a rune helm and a number of crystals": any(leg.refuel for leg in plan.legs)
        and (ship.helm == "mage" or ship.crystals is None),
        "charts, on the lanes": any(leg.charts != "none" for leg in lanes),
        "dark_rim, on the lanes": any(leg.dark_rim for leg in lanes),
        "runs_from_patrols, with no patrol_chance": ship.runs_from_patrols and not patrolled,
        "patrol_ship and patrol_bonus, unless the ship runs from that leg's patrols": any(
            leg.model_fields_set & {"patrol_ship", "patrol_bonus"}
            for leg in plan.legs
            if not (leg.patrol_chance and ship.runs_from_patrols)
        ),
    }


def _idle_hands(plan: AetherPlan) -> Iterator[str]:
    """Only mages at a mage helm can die, so nobody stands in for anyone else."""
    held: set[str] = set()
    for number, hand in enumerate(plan.crew, 1):
        for role, bonus in BONUS_OF.items():
            if role not in hand.roles and getattr(hand, bonus):
                yield f"crew[{number}].{bonus}, without the role of {role}"
            elif role in hand.roles and role in held:
                yield f"crew[{number}] as {role}, since the first one listed makes the checks"
        if not (plan.ship.helm == "mage" and "mage" in hand.roles):
            held |= set(hand.roles) - {"mage"}
