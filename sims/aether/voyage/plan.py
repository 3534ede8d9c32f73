"""The voyage file: a ship, a crew and legs."""

from fractions import Fraction
from typing import Annotated, Self

from pydantic import BeforeValidator, Field, PlainValidator, model_validator

from sims.aether.moments import CHASE, FATIGUE, HAZARD, NAVIGATION, PATROL
from sims.aether.terms import CHARTS, LICENCES, MAX_CREW, MAX_CRYSTALS, MAX_DAYS, MAX_MAGES
from sims.config.readers import between, one_of
from sims.config.schema import Count, Crowns, DiceBonus, Names, Section, Share, Switch, Text, listed
from sims.language.conditions import Condition
from sims.language.moments import Moment
from sims.values import InputError, bare, fraction, quoted, switch, whole
from sims.voyage.plan import LegPlan, Plan, ShipPlan

BEST, NEVER, FULL = "best", "never", "full"
RESTING_NAMES = ("exhaustion", "streak", "days_left", "leg")
BONUS_OF = {
    "mage": "con_save",
    "navigator": "nav_bonus",
    "pilot": "pilot_bonus",
    "talker": "deception_bonus",
}
Role = Annotated[str, one_of("role", *BONUS_OF)]


def _rest_when(value: object) -> str:
    text = " ".join(str(value).split())
    if bare(text) in (NEVER, "no", "none", "false"):
        return NEVER
    if bare(text) == BEST:
        return BEST
    Condition(text, RESTING_NAMES)
    return text


def _runs(value: object) -> bool | str:
    try:
        return BEST if bare(value) == BEST else switch(value)
    except InputError:
        raise InputError(f'must be true, false or "{BEST}", not {quoted(value)}.') from None


def _refuel(value: object) -> int | str:
    if bare(value) == FULL:
        return FULL
    if fraction(value) is None:
        raise InputError(f'must be a number of crystals or "{FULL}", not {quoted(value)}.')
    return whole(value, 0, MAX_CRYSTALS)


class AetherShipPlan(ShipPlan):
    type: Text
    helm: Annotated[str, one_of("helm", "mage", "rune")]
    crystals: Annotated[int, between(0, MAX_CRYSTALS)] | None = None
    licence: Annotated[str, one_of("licence", *LICENCES)] = "real"
    short_crew: Switch = False
    rest_every: Annotated[int, between(1, MAX_DAYS)] | None = None
    rest_when: Annotated[str, BeforeValidator(_rest_when)] = NEVER
    runs_from_patrols: Annotated[bool | str, PlainValidator(_runs)] = False


class Hand(Section):
    name: Text | None = None
    roles: Annotated[tuple[Role, ...], BeforeValidator(listed)] = ()
    con_save: DiceBonus = 0
    nav_bonus: DiceBonus = 0
    pilot_bonus: DiceBonus = 0
    deception_bonus: DiceBonus = 0
    spell_level: Count | None = None
    wage: Crowns = Fraction(0)


class AetherLegPlan(LegPlan):
    origin: Text
    destination: Text
    off_lane: Switch = False
    charts: Annotated[str, one_of("charts", *CHARTS)] = "none"
    dark_rim: Switch | None = None
    weak_current: Switch = False
    hazards: Annotated[Names, Field(max_length=100)] = ()
    patrol_chance: Share = Fraction(0)
    patrol_ship: Text = "normal"
    patrol_bonus: DiceBonus = 0
    refuel: Annotated[int | str, PlainValidator(_refuel)] = 0
    rest_days: Annotated[int, between(0, MAX_DAYS)] = 0


class AetherPlan(Plan[AetherShipPlan, AetherLegPlan]):
    crew: Annotated[tuple[Hand, ...], Field(max_length=MAX_CREW)] = ()

    @property
    def moments(self) -> list[Moment]:
        """The checks that this voyage can meet."""
        patrolled = any(leg.patrol_chance for leg in self.legs)
        occurs = {
            CHASE: patrolled and self.ship.runs_from_patrols,
            FATIGUE: self.ship.helm == "mage",
            NAVIGATION: any(leg.off_lane for leg in self.legs),
            HAZARD: any(leg.hazards for leg in self.legs),
            PATROL: patrolled and self.ship.licence == "fake",
        }
        return [moment for moment in occurs if occurs[moment]]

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
