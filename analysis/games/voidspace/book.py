"""The tables and derived values of Voidspace's chapter, whose words are in its book.toml."""

from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction

import numpy as np

from analysis.catalogue.wording import figure
from analysis.rulebook.filling import printed
from sims import Rules
from sims.dice.die import Die
from sims.values import titled
from sims.voidspace.grades import GRADES, PERCENTILE, grade
from sims.voidspace.rating import void_days
from sims.voidspace.rules import D100

_Rows = Iterator[Sequence[str]]


def derived(rules: Rules) -> dict[str, object]:
    duration = Die.parse(rules.fold.duration)
    average = float(np.maximum(duration.faces, 0) @ duration.chances)
    return {
        "d100.fumble_base": D100 // rules.d100.fumble_divisor + 1,
        "fold.average_days": Fraction(f"{average:.1f}"),
    }


def grades(rules: Rules) -> _Rows:
    yield "Skill", *map(titled, GRADES)
    for skill in range(10, D100 + 1, 10):
        found = grade(rules.d100, skill, PERCENTILE.faces)
        yield (
            str(skill),
            *(_span(PERCENTILE.faces[found == n].tolist()) for n in range(len(GRADES))),
        )


def _span(faces: Sequence[int]) -> str:
    """With "to", since a spreadsheet reads 1-3 as a date."""
    return " to ".join(map(str, sorted({*faces[:1], *faces[-1:]}))) or "none"


def ship_ratings(rules: Rules) -> _Rows:
    yield "Navigator level", "Minor helm", "Major helm"
    for level, helms in sorted(rules.ship_rating.items()):
        yield str(level), str(helms.minor), str(helms.major)


def push_effects(rules: Rules) -> _Rows:
    yield "Grade", "Tactical Speed", "Free Turns"
    for (name, speed), (_, turns) in zip(rules.push.speed, rules.push.turns, strict=True):
        yield titled(name), *(printed(it, "+") if it else "0" for it in (speed, turns))


def aid(rules: Rules) -> _Rows:
    yield "Helpers' grade", "Leader's skill"
    for name, shift in rules.push.aid:
        yield titled(name), printed(shift, "+")


def void_speeds(rules: Rules, more_ratings: Iterable[int] = ()) -> _Rows:
    yield "SR", "Parsecs a day", "One fold", "Across the galaxy"
    for rating in sorted({*rules.void.table_ratings, *more_ratings}):
        one_fold = void_days(rules, rating, rules.fold.parsecs)
        years = one_fold * rules.fold.galaxy_folds / rules.void.days_per_year
        speed = str(rating * rules.void.parsecs_per_rating)
        times = figure(float(one_fold), "days", finer=-1), figure(float(years), "years", finer=-1)
        yield str(rating), speed, *times


def complications(rules: Rules) -> _Rows:
    yield "d100", "What goes wrong"
    challenge = rules.challenge
    troubles = (
        "The ship meets something or someone.",
        f"Debris strikes, for {challenge.debris_damage} damage to the hull.",
        "The sails tear. Batteries charge slowly until they are mended.",
        "The rigging breaks.",
        "A major mishap.",
    )
    tops = [*challenge.table.tops, D100]
    for below, top, trouble in zip([0, *tops], tops, troubles, strict=False):
        if top > below:
            yield _span([below + 1, top]), trouble
