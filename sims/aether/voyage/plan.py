"""The voyage file: a ship, a crew and legs."""

from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path
from typing import Annotated, Self

from pydantic import BeforeValidator, Field, model_validator

from sims.aether.terms import (
    CHARTS,
    LICENCES,
    MAX_CREW,
    MAX_CRYSTALS,
    MAX_DAYS,
    MAX_LEGS,
    MAX_MAGES,
)
from sims.config.files import read_toml
from sims.config.schema import (
    Bonus,
    Count,
    Crowns,
    Names,
    Section,
    Share,
    Switch,
    Text,
    between,
    listed,
    one_of,
)
from sims.values import InputError

BONUS_OF = {
    "mage": "con_save",
    "navigator": "nav_bonus",
    "pilot": "pilot_bonus",
    "talker": "deception_bonus",
}
Role = Annotated[str, one_of("role", *BONUS_OF)]


class ShipPlan(Section):
    type: Text
    helm: Annotated[str, one_of("helm", "mage", "rune")]
    crystals: Annotated[int, between(0, MAX_CRYSTALS)] | None = None
    hull: Annotated[int, between(1, 1_000_000)] | None = None
    licence: Annotated[str, one_of("licence", *LICENCES)] = "real"
    short_crew: Switch = False
    rest_every: Annotated[int, between(1, MAX_DAYS)] | None = None
    runs_from_patrols: Switch = False


class Hand(Section):
    name: Text | None = None
    roles: Annotated[tuple[Role, ...], BeforeValidator(listed)] = ()
    con_save: Bonus = 0
    nav_bonus: Bonus = 0
    pilot_bonus: Bonus = 0
    deception_bonus: Bonus = 0
    spell_level: Count | None = None
    wage: Crowns = Fraction(0)


class LegPlan(Section):
    origin: Text
    destination: Text
    off_lane: Switch = False
    charts: Annotated[str, one_of("charts", *CHARTS)] = "none"
    dark_rim: Switch | None = None
    weak_current: Switch = False
    hazards: Annotated[Names, Field(max_length=100)] = ()
    patrol_chance: Share = Fraction(0)
    patrol_ship: Text = "normal"
    patrol_bonus: Bonus = 0
    rest_days: Annotated[int, between(0, MAX_DAYS)] = 0


class Plan(Section):
    name: Text | None = None
    ship: ShipPlan
    crew: Annotated[tuple[Hand, ...], Field(max_length=MAX_CREW)] = ()
    legs: Annotated[tuple[LegPlan, ...], Field(min_length=1, max_length=MAX_LEGS)]

    @model_validator(mode="after")
    def _helm_can_be_run(self) -> Self:
        mages = sum("mage" in hand.roles for hand in self.crew)
        if self.ship.helm == "mage" and not mages:
            raise InputError(
                'ship.helm: a mage helm needs a mage. Give a [[crew]] member roles = ["mage"], '
                'or set helm = "rune".'
            )
        if mages > MAX_MAGES:
            raise InputError(f"crew: is past the limit of {MAX_MAGES} mages.")
        return self


@dataclass(frozen=True)
class VoyageFile:
    path: str
    plan: Plan

    def __str__(self) -> str:
        return self.plan.name or Path(self.path).stem


def read_voyage(path: str) -> VoyageFile:
    return VoyageFile(path, Plan.read(read_toml(path)))
