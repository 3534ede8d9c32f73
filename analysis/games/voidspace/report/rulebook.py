"""Tables ready to paste into Voidspace's rulebook, computed from the rules."""

from collections.abc import Iterator

import pandas as pd

from analysis.catalogue.wording import amount
from analysis.reporting.desk import Desk
from analysis.reporting.exhibits import Dataset, Exhibit
from analysis.running.question import call
from sims import Rules
from sims.values import titled
from sims.voidspace.grades import GRADES, PERCENTILE, grade
from sims.voidspace.rating import void_days


def rulebook(desk: Desk) -> Iterator[Exhibit]:
    for csv, table, caption in (
        ("table_ship_rating", _ship_ratings, "Ship Rating."),
        ("table_void_speed", _void_speeds, "Void Speed."),
        ("table_d100", _grades, "The grades of a d100 roll (borrowed from Basic Roleplaying)."),
    ):
        yield Dataset(csv, table(desk.rules), (call("rules"),)).as_it_is(caption)


def helm_ratings(rules: Rules) -> set[int]:
    return {rating for helms in rules.ship_rating.values() for _, rating in helms}


def _ship_ratings(rules: Rules) -> pd.DataFrame:
    rows = [(level, helms.minor, helms.major) for level, helms in sorted(rules.ship_rating.items())]
    return pd.DataFrame(rows, columns=["Navigator level", "Minor helm", "Major helm"])


def _void_speeds(rules: Rules) -> pd.DataFrame:
    """Void speeds for each ship rating in the book, and any other rating that a helm gives."""
    rows = []
    for rating in sorted({*rules.void.table_ratings, *helm_ratings(rules)}):
        one_fold = void_days(rules, rating, rules.fold.parsecs)
        years = one_fold * rules.fold.galaxy_folds / rules.void.days_per_year
        speed = rating * rules.void.parsecs_per_rating
        rows.append(
            (
                rating,
                speed,
                f"{amount(float(one_fold), 2)} days",
                f"{amount(float(years), 2)} years",
            )
        )
    return pd.DataFrame(rows, columns=["SR", "Parsecs a day", "One fold", "Across the galaxy"])


def _grades(rules: Rules) -> pd.DataFrame:
    rows = []
    for skill in range(10, 101, 10):
        grades = grade(rules.d100, skill, PERCENTILE.faces)
        spans = [PERCENTILE.faces[grades == number] for number in range(len(GRADES))]
        rows.append([skill, *(_span(faces.tolist()) for faces in spans)])
    return pd.DataFrame(rows, columns=["Skill", *map(titled, GRADES)])


def _span(faces: list[int]) -> str:
    """A range as "1 to 3", since a spreadsheet reads 1-3 as a date."""
    return " to ".join(map(str, sorted({*faces[:1], *faces[-1:]}))) or "none"
