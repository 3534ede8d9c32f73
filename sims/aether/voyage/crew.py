"""Who makes each check on a voyage, and when they rest."""

from dataclasses import dataclass

import numpy as np

from sims.aether.check import Bonus, Roller
from sims.aether.navigation import DAY
from sims.aether.rota import Rota
from sims.aether.rules import AetherRules
from sims.aether.voyage.plan import BEST, BONUS_OF, NEVER, RESTING_NAMES, Plan
from sims.arrays import Bools
from sims.engine.crowd import Body, Crowd
from sims.engine.script import Sights
from sims.engine.state import State
from sims.language.conditions import Condition
from sims.language.house import House
from sims.values import InputError

REST = "rest"


@dataclass(frozen=True)
class Resting:
    """The mages' habit of rest, beyond what their rota demands: BEST, NEVER or an expression."""

    rota: Rota
    when: str

    @property
    def sights(self) -> Sights:
        return {"exhaustion": self.rota.seated, "streak": lambda state: state.streak, **UNDER_WAY}

    def decide(self, ships: Crowd, rest: Body, sail: Body) -> None:
        def by_habit(ships: Crowd) -> None:
            if self.when == BEST:
                ships.may(REST, rest, sail)
            elif self.when == NEVER:
                sail(ships)
            else:
                ships.when(holds, rest, otherwise=sail)

        def holds(state: State) -> Bools:
            condition = Condition(self.when, RESTING_NAMES)
            return condition(
                {name: np.asarray(self.sights[name](state)) for name in condition.reads}
            )

        if self.rota.rest_every:
            ships.when(self.rota.must_rest, rest, otherwise=by_habit)
        else:
            by_habit(ships)


UNDER_WAY: Sights = {
    "days_left": lambda state: -(-state.left // DAY),
    "leg": lambda state: state.leg,
}


def rota_of(rules: AetherRules, plan: Plan, house: House) -> Rota | None:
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
    return Rota(rules.fatigue, rules.exhaustion, house, names, saves, plan.ship.rest_every)


def post_of(role: str, plan: Plan, rota: Rota | None) -> Roller:
    """The first living crew member who has the role fills it; failing that, a hand at +0."""
    columns = iter(rota.levels if rota else ())
    mages: dict[str, Bonus] = {}
    fallback: Bonus = 0
    for hand in plan.crew:
        column = next(columns, None) if "mage" in hand.roles else None
        if role in hand.roles:
            if column is None:
                fallback = getattr(hand, BONUS_OF[role])
                break
            mages[column] = getattr(hand, BONUS_OF[role])
    exhaustion = rota.exhaustion if rota and mages else None
    return Roller((*mages.values(), fallback), tuple(mages), exhaustion)
