"""The keys that every voyage file has. A game subclasses these tables to add its own."""

from collections.abc import Mapping
from typing import Annotated, Generic, TypeVar

from pydantic import AfterValidator, Field

from sims.config.readers import between, dice_or_between
from sims.config.schema import Section, Text
from sims.language.goals import parse_goal

MAX_HULL = 1_000_000
MAX_LEGS = 200


def _goal(text: str) -> str:
    parse_goal(text)
    return text


class ShipPlan(Section):
    hull: Annotated[int, between(1, MAX_HULL)] | None = None


class LegPlan(Section):
    repair: Annotated[int | str, dice_or_between(0, MAX_HULL)] = 0


ShipT = TypeVar("ShipT", bound=ShipPlan)
LegT = TypeVar("LegT", bound=LegPlan)


class Plan(Section, Generic[ShipT, LegT]):
    name: Text | None = None
    goal: Annotated[Text, AfterValidator(_goal)] | None = None
    ship: ShipT
    legs: Annotated[tuple[LegT, ...], Field(min_length=1, max_length=MAX_LEGS)]

    def without_effect(self, idle: Mapping[str, object]) -> str:
        """A note naming the keys that do nothing. `idle` says whether each of the game's does."""
        no_hull = self.ship.hull is None and any(leg.repair for leg in self.legs)
        idle = {**idle, "repair, with no hull": no_hull}
        found = [words for words, holds in idle.items() if holds]
        return f"No effect on this voyage: {'; '.join(found)}." if found else ""
