"""Who makes each check on a voyage."""

from sims.aether.helm import Helm
from sims.aether.mages import Mages
from sims.aether.roller import Bonus, Roller
from sims.aether.rota import Rota
from sims.aether.rules import AetherRules
from sims.aether.voyage.plan import BONUS_OF, AetherPlan
from sims.language.house import House
from sims.values import InputError


def rota_of(rules: AetherRules, plan: AetherPlan, house: House) -> Rota | None:
    if plan.ship.helm != "mage":
        return None
    mages = {n: hand for n, hand in enumerate(plan.crew, 1) if "mage" in hand.roles}
    for number, mage in mages.items():
        if mage.spell_level is not None and mage.spell_level < rules.fatigue.spell_level:
            raise InputError(
                f"crew[{number}].spell_level: a mage helm needs spells of level "
                f"{rules.fatigue.spell_level} or higher."
            )
    names = tuple(mage.name or f"Crew member {number}" for number, mage in mages.items())
    saves = tuple(mage.con_save for mage in mages.values())
    helm = Helm(rules.fatigue, house, Mages(rules.exhaustion, names, saves))
    return Rota(helm, plan.ship.rest_every)


def post_of(role: str, plan: AetherPlan, rota: Rota | None) -> Roller:
    """The first living crew member who has the role fills it; failing that, a hand at +0."""
    columns = iter(rota.mages.levels if rota else ())
    mages: dict[str, Bonus] = {}
    fallback: Bonus = 0
    for hand in plan.crew:
        column = next(columns, None) if "mage" in hand.roles else None
        if role in hand.roles:
            if column is None:
                fallback = getattr(hand, BONUS_OF[role])
                break
            mages[column] = getattr(hand, BONUS_OF[role])
    exhaustion = rota.mages.exhaustion if rota and mages else None
    return Roller((*mages.values(), fallback), tuple(mages), exhaustion)
