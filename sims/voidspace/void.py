"""Travel at Void Speed, with a challenge for each started interval."""

import math
from dataclasses import dataclass
from fractions import Fraction

from sims.language.house import House
from sims.program.process import Process
from sims.program.state import Changes, State
from sims.values import InputError
from sims.voidspace.challenge import Challenges
from sims.voidspace.crew import crew_of
from sims.voidspace.moments import CHALLENGE
from sims.voidspace.rating import ship_rating, void_days
from sims.voidspace.rules import VoidspaceRules
from sims.voidspace.terms import MAX_CHALLENGES


@dataclass(frozen=True)
class Void(Challenges):
    days: float

    def results(self, end: State) -> Changes:
        return {"days": self.days, "untroubled": end.troubled == 0}


def set_up(
    rules: VoidspaceRules,
    *,
    navigator_level: int,
    helm: str,
    parsecs: Fraction,
    challenge_every: Fraction,
    skill: int | None,
    checks: int,
    crew: str | None,
) -> Process:
    days = void_days(rules, ship_rating(rules, navigator_level, helm), parsecs)
    count = math.ceil(days / challenge_every)
    if count > MAX_CHALLENGES:
        raise InputError(
            f"challenge-every: {count:,} challenges on one trip is past the limit of "
            f"{MAX_CHALLENGES:,}. Make them rarer, or the trip shorter."
        )
    house, heroes = House.of(rules.house_rules, CHALLENGE), crew_of(rules, skill, checks, crew)
    return house.around(Void(rules.d100, rules.challenge, house, heroes, count, None, float(days)))
