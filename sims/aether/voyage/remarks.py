"""What can be sailed in a voyage plan, but may not be what its author meant."""

from sims.aether.voyage.plan import Plan


def remarks(plan: Plan) -> tuple[str, ...]:
    found = []
    if roles := _unfilled(plan):
        found.append(f"The crew has no {' or '.join(roles)}, so those checks are made at +0.")
    if idle := _idle(plan):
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
    idle = {
        "crystals, with a mage helm": ship.helm == "mage" and ship.crystals is not None,
        "rest_every, with a rune helm": ship.helm == "rune" and ship.rest_every,
        "charts, on the lanes": any(leg.charts != "none" for leg in lanes),
        "dark_rim, on the lanes": any(leg.dark_rim for leg in lanes),
    }
    return [words for words, is_idle in idle.items() if is_idle]
