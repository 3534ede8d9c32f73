"""Who makes each check on a voyage, and how tired they are."""

from dataclasses import dataclass

import numpy as np

from sims.aether.fatigue import Rota
from sims.aether.rules import AetherRules, ExhaustionRules
from sims.aether.voyage.plan import BONUS_OF, Plan
from sims.arrays import Ints
from sims.engine.state import State
from sims.values import InputError


@dataclass(frozen=True)
class Post:
    """A role. The first living crew member who has it fills it; failing that, a hand at +0.

    `mages` holds the bonus and Exhaustion column of each mage in line before the `fallback`.
    """

    rota: Rota | None
    mages: tuple[tuple[int, str], ...]
    fallback: int

    @property
    def exhaustion(self) -> ExhaustionRules | None:
        return self.rota.exhaustion if self.rota and self.mages else None

    def holder(self, state: State) -> tuple[Ints | int, Ints | int]:
        """The bonus and level of Exhaustion of whoever fills the post."""
        bonus: Ints | int = self.fallback
        level: Ints | int = 0
        for own_bonus, column in reversed(self.mages):
            assert self.rota
            alive = self.rota.is_alive(state[column])
            if alive.all():
                bonus, level = own_bonus, state[column]
            else:
                bonus, level = (
                    np.where(alive, own_bonus, bonus),
                    np.where(alive, state[column], level),
                )
        return bonus, level


def rota_of(rules: AetherRules, plan: Plan) -> Rota | None:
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
    return Rota(rules.fatigue, rules.exhaustion, names, saves, plan.ship.rest_every)


def post_of(role: str, plan: Plan, rota: Rota | None) -> Post:
    columns = iter(rota.levels if rota else ())
    mages: list[tuple[int, str]] = []
    for hand in plan.crew:
        column = next(columns, None) if "mage" in hand.roles else None
        if role in hand.roles:
            bonus = getattr(hand, BONUS_OF[role])
            if column is None:
                return Post(rota, tuple(mages), bonus)
            mages.append((bonus, column))
    return Post(rota, tuple(mages), 0)
