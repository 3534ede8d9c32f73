"""The voyage file: a ship and legs."""

from fractions import Fraction
from typing import Annotated, Self

from pydantic import BeforeValidator, model_validator

from sims.config.readers import between, in_percent, one_of, ranging
from sims.values import InputError
from sims.voidspace.terms import CHALLENGE_EVERY, HELMS, MAX_CHECKS, MAX_PARSECS, MAX_SKILL
from sims.voyage.plan import LegPlan, Plan, ShipPlan

VOID, FOLD = "void", "fold"


def _crew(value: object) -> object:
    """Read a list or a table of heroes as the command line's `navigate=60/spot=45`."""
    if isinstance(value, dict):
        value = [f"{skill}={rating}" for skill, rating in value.items()]
    return "/".join(map(str, value)) if isinstance(value, list) else value


class VoidspaceShipPlan(ShipPlan):
    helm: Annotated[str, one_of("helm", *HELMS)] = HELMS[0]
    navigator_level: Annotated[int, between(1, 1_000)] = 1
    crew: Annotated[str, BeforeValidator(_crew)] | None = None
    skill: Annotated[int, in_percent(between(0, MAX_SKILL))] | None = None
    checks: Annotated[int, between(1, MAX_CHECKS)] | None = None

    @model_validator(mode="after")
    def _has_one_crew(self) -> Self:
        if self.crew is not None and (self.skill, self.checks) != (None, None):
            raise InputError("give either a crew, or a skill and a number of checks, not both.")
        return self


class VoidspaceLegPlan(LegPlan):
    parsecs: Annotated[Fraction, ranging(0, MAX_PARSECS)]
    by: Annotated[str, one_of("way to travel", VOID, FOLD)] = VOID
    challenge_every: Annotated[Fraction, ranging(0.01, 10_000)] = Fraction(CHALLENGE_EVERY)


class VoidspacePlan(Plan[VoidspaceShipPlan, VoidspaceLegPlan]):
    """A voyage file with `game = "voidspace"`."""
