"""The five grades of a d100 skill roll. Their ranges are borrowed from Basic Roleplaying."""

import numpy as np

from sims.arrays import Ints
from sims.dice.die import Die
from sims.voidspace.rules import D100, ByGrade, D100Rules

GRADES = tuple(ByGrade.model_fields)
CRITICAL, SPECIAL, SUCCESS, FAILURE, FUMBLE = range(len(GRADES))
PERCENTILE = Die.parse(f"1d{D100}")


def grade(rules: D100Rules, skill: Ints | int, roll: Ints) -> Ints:
    """The grade of a roll, from CRITICAL up to FUMBLE."""
    chance = np.maximum(skill, rules.always_succeeds)
    if rules.rounding == "up":
        critical = -(-chance // rules.critical_divisor)
        special = -(-chance // rules.special_divisor)
        fumbles = D100 // rules.fumble_divisor + 1 + -chance // rules.fumble_divisor
    else:
        critical = _nearest(chance, rules.critical_divisor)
        special = _nearest(chance, rules.special_divisor)
        fumbles = _nearest(D100 - chance, rules.fumble_divisor)
    succeeds = (roll <= chance) & (roll < rules.always_fails)
    success = np.where(roll <= critical, CRITICAL, np.where(roll <= special, SPECIAL, SUCCESS))
    failure = np.where(roll > D100 - np.maximum(fumbles, 1), FUMBLE, FAILURE)
    return np.where(succeeds, success, failure)


def by_grade(table: ByGrade) -> Ints:
    return np.array([value for _, value in table])


def _nearest(faces: Ints, divisor: int) -> Ints:
    """Halves go up, where `round` would take them to even, and a range has at least one face."""
    return np.maximum((2 * faces + divisor) // (2 * divisor), 1)
