"""What values Voidspace's settings may take. The settings themselves are in rules.toml."""

from typing import Annotated, Self

from pydantic import model_validator

from sims.config.readers import Reader, between
from sims.config.schema import Bonus, Count, Dice, Names, Section, Share, Switch, listed
from sims.config.settings import ruling
from sims.values import InputError
from sims.voyage.rules import GameRules

D100 = 100

Face = Annotated[int, between(0, D100)]
Positive = Annotated[int, between(1, 1_000)]


class D100Rules(Section):
    always_succeeds: Face
    always_fails: Annotated[int, between(1, D100 + 1)]
    critical_divisor: Positive
    special_divisor: Positive
    fumble_divisor: Positive
    rounding: Annotated[str, ruling("d100.rounding")]


class Helms(Section):
    minor: Positive
    major: Positive


class TacticalRules(Section):
    maneuverability_divisor: Positive
    rigging_penalty: Count
    turn_degrees: Count


class ByGrade(Section):
    critical: Bonus
    special: Bonus
    success: Bonus
    failure: Bonus
    fumble: Bonus


class PushRules(Section):
    speed: ByGrade
    turns: ByGrade
    aid: ByGrade
    cooperation: Annotated[str, ruling("push.cooperation")]


class ComplicationTable(Section):
    encounter: Face
    debris: Face
    sails: Face
    rigging: Face

    @property
    def tops(self) -> list[int]:
        return [top for _, top in self]

    @model_validator(mode="after")
    def _rises(self) -> Self:
        if self.tops != sorted(self.tops) or not self.rigging:
            raise InputError(
                "encounter, debris, sails and rigging are each the top of a range, so they must "
                "not go down, and rigging must be at least 1."
            )
        return self


class ChallengeRules(Section):
    pass_share: Share
    table: ComplicationTable
    debris_damage: Dice
    skills: Names
    roll_twice: Annotated[str, ruling("challenge.roll_twice")]


class VoidRules(Section):
    parsecs_per_rating: Positive
    table_ratings: Annotated[tuple[Positive, ...], Reader(listed)]
    days_per_year: Positive


class FoldRules(Section):
    parsecs: Annotated[int, between(1, 1_000_000)]
    galaxy_folds: Positive
    clearance_yards: Annotated[int, between(0, 10**9)]
    folds_per_level: Positive
    duration: Dice
    chain: Switch
    time_per: Annotated[str, ruling("fold.time_per")]


class VoidspaceRules(GameRules):
    d100: D100Rules
    ship_rating: dict[Positive, Helms]
    tactical: TacticalRules
    push: PushRules
    challenge: ChallengeRules
    void: VoidRules
    fold: FoldRules
