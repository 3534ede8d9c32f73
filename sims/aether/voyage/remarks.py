"""What can be sailed in a voyage plan, but may not be what its author meant."""

from collections.abc import Iterator

from sims.aether.voyage.plan import BONUS_OF, NEVER, Plan


def remarks(plan: Plan) -> tuple[str, ...]:
    found = []
    if roles := _unfilled(plan):
        found.append(f"The crew has no {' or '.join(roles)}, so those checks are made at +0.")
    if idle := [*_idle(plan), *_idle_hands(plan)]:
        found.append(f"No effect on this voyage: {'; '.join(idle)}.")
    return tuple(found)


def _unfilled(plan: Plan) -> list[str]:
    patrolled = any(leg.patrol_chance for leg in plan.legs)
    needed = {
        "navigator": any(leg.off_lane for leg in plan.legs),
        "pilot": any(leg.hazards for leg in plan.legs)
        or (patrolled and plan.ship.runs_from_patrols),
        "talker": patrolled and plan.ship.licence == "fake",
    }
    filled = {role for hand in plan.crew for role in hand.roles}
    return [role for role, is_needed in needed.items() if is_needed and role not in filled]


def _idle(plan: Plan) -> list[str]:
    ship, lanes = plan.ship, [leg for leg in plan.legs if not leg.off_lane]
    patrolled = any(leg.patrol_chance for leg in plan.legs)
    idle = {
        "crystals, with a mage helm": ship.helm == "mage" and ship.crystals is not None,
        "rest_every, with a rune helm": ship.helm == "rune" and ship.rest_every,
        "rest_when, with a rune helm": ship.helm == "rune" and ship.rest_when != NEVER,
        "refuel, without a rune helm and a number of crystals": any(leg.refuel for leg in plan.legs)
        and (ship.helm == "mage" or ship.crystals is None),
        "repair, with no hull": ship.hull is None and any(leg.repair for leg in plan.legs),
        "charts, on the lanes": any(leg.charts != "none" for leg in lanes),
        "dark_rim, on the lanes": any(leg.dark_rim for leg in lanes),
        "runs_from_patrols, with no patrol_chance": ship.runs_from_patrols and not patrolled,
        "patrol_ship and patrol_bonus, unless the ship runs from that leg's patrols": any(
            leg.model_fields_set & {"patrol_ship", "patrol_bonus"}
            for leg in plan.legs
            if not (leg.patrol_chance and ship.runs_from_patrols)
        ),
    }
    return [words for words, is_idle in idle.items() if is_idle]


def _idle_hands(plan: Plan) -> Iterator[str]:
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
