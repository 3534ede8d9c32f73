"""The keys that every game's voyage files have."""

from functools import partial
from typing import Annotated

from pydantic import AfterValidator, BeforeValidator

from sims.config.schema import Text, between, number_or_dice
from sims.language.goals import parse_goal

MAX_HULL = 1_000_000
MAX_LEGS = 200


def _goal(text: str) -> str:
    parse_goal(text)
    return text


Goal = Annotated[Text, AfterValidator(_goal)]
Points = Annotated[int, between(1, MAX_HULL)]
Repair = Annotated[int | str, BeforeValidator(partial(number_or_dice, low=0, high=MAX_HULL))]
