"""The voyage file: a ship and legs."""

from fractions import Fraction
from typing import Annotated, Self

from pydantic import BeforeValidator, Field, model_validator

from sims.config.schema import Section, Text, between, one_of, ranging
from sims.values import InputError, whole
from sims.voidspace.terms import CHALLENGE_EVERY, HELMS, MAX_CHECKS, MAX_PARSECS, MAX_SKILL
from sims.voyaging.keys import MAX_LEGS, Goal, Points, Repair

VOID, FOLD = "void", "fold"


def _skill(value: object) -> int:
    return whole(str(value).strip().removesuffix("%"), 0, MAX_SKILL)


def _crew(value: object) -> object:
    """A list or a table of heroes is as good as the slashes of the command line."""
    if isinstance(value, dict):
        value = [f"{skill}={rating}" for skill, rating in value.items()]
    return "/".join(map(str, value)) if isinstance(value, list) else value


class ShipPlan(Section):
    helm: Annotated[str, one_of("helm", *HELMS)] = HELMS[0]
    navigator_level: Annotated[int, between(1, 1_000)] = 1
    hull: Points | None = None
    crew: Annotated[str, BeforeValidator(_crew)] | None = None
    skill: Annotated[int, BeforeValidator(_skill)] | None = None
    checks: Annotated[int, between(1, MAX_CHECKS)] | None = None

    @model_validator(mode="after")
    def _has_one_crew(self) -> Self:
        if self.crew is not None and (self.skill, self.checks) != (None, None):
            raise InputError("give either a crew, or a skill and a number of checks, not both.")
        return self


class LegPlan(Section):
    parsecs: Annotated[Fraction, ranging(0, MAX_PARSECS)]
    by: Annotated[str, one_of("way to travel", VOID, FOLD)] = VOID
    challenge_every: Annotated[Fraction, ranging(0.01, 10_000)] = Fraction(CHALLENGE_EVERY)
    repair: Repair = 0


class Plan(Section):
    name: Text | None = None
    goal: Goal | None = None
    ship: ShipPlan
    legs: Annotated[tuple[LegPlan, ...], Field(min_length=1, max_length=MAX_LEGS)]
