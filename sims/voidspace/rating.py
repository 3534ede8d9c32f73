"""Ship Rating, and the speeds that follow from it."""

from fractions import Fraction

from sims.values import InputError, as_typed
from sims.voidspace.rules import VoidspaceRules


def ship_rating(rules: VoidspaceRules, navigator_level: int, helm: str) -> int:
    if navigator_level not in rules.ship_rating:
        levels = ", ".join(map(str, sorted(rules.ship_rating)))
        raise InputError(
            f"{as_typed('navigator_level')}: the Ship Rating table has levels {levels}, "
            f"not {navigator_level}. A variant can add one under [ship_rating.{navigator_level}]."
        )
    rating: int = getattr(rules.ship_rating[navigator_level], helm)
    return rating


def tactical_speed(
    rules: VoidspaceRules, rating: int, maneuverability: int, rigging_breaks: int
) -> int:
    """The speed before any push. Broken rigging may take it under 0."""
    speed = rating + maneuverability // rules.tactical.maneuverability_divisor
    return speed - rigging_breaks * rules.tactical.rigging_penalty


def void_days(rules: VoidspaceRules, rating: int, parsecs: Fraction | int) -> Fraction:
    return Fraction(parsecs, rating * rules.void.parsecs_per_rating)
