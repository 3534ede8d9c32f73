"""Tables ready to paste into a rulebook, computed from the rules."""

import pandas as pd

from analysis.catalogue.wording import amount, percent
from analysis.display.views import best
from analysis.reporting.lookup import value, where
from sims import Rules
from sims.aether.terms import SPEEDS
from sims.values import titled
from sims.voidspace.grades import GRADES, PERCENTILE, grade
from sims.voidspace.rating import void_days

TITLES = {
    "table_escape": "Chance to escape an equal ship, by the running pilot's edge",
    "table_travel": "Lane days from the Forge Arm",
    "table_fuel_on_lanes": "Crystals for a trip on the lanes",
    "table_fuel_off_lanes": "Crystals off the lanes, for a +5 navigator to arrive 95% of the time",
    "table_ship_rating": "Ship Rating",
    "table_void_speed": "Void Speed",
    "table_d100": "The grades of a d100 roll (borrowed from Basic Roleplaying)",
}


def tables(rules: Rules, runs: dict[str, pd.DataFrame]) -> dict[str, pd.DataFrame]:
    found = (
        _escape(runs["escape_odds"]),
        _travel(runs["routes"]),
        _fuel(where(runs["fuel"], {"off_lane": "no"})),
        _fuel(where(runs["fuel"], {"off_lane": "yes"})),
        ship_ratings(rules),
        void_speeds(rules),
        _grades(rules),
    )
    return dict(zip(TITLES, found, strict=True))


def ship_ratings(rules: Rules) -> pd.DataFrame:
    rows = [(level, helms.minor, helms.major) for level, helms in sorted(rules.ship_rating.items())]
    return pd.DataFrame(rows, columns=["Navigator level", "Minor helm", "Major helm"])


def void_speeds(rules: Rules) -> pd.DataFrame:
    """For the book's own rows, and for any other rating that a helm gives."""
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


def helm_ratings(rules: Rules) -> set[int]:
    return {rating for helms in rules.ship_rating.values() for _, rating in helms}


def _escape(odds: pd.DataFrame) -> pd.DataFrame:
    equal = where(odds, {"runner": "normal", "chaser": "normal"})
    columns = {"Edge": [f"{edge:+}" for edge in equal["runner_bonus"].unique()]}
    for start, part in equal.groupby("start", sort=False):
        columns[f"From {titled(str(start))}"] = [percent(chance, 0) for chance in best(part)]
    return pd.DataFrame(columns)


def _travel(routes: pd.DataFrame) -> pd.DataFrame:
    speeds = SPEEDS[::-1]
    rows = [
        [
            titled(end),
            *(value(routes, "days", origin="forge_arm", destination=end, ship=s) for s in speeds),
        ]
        for end in routes["destination"].unique()
    ]
    return pd.DataFrame(rows, columns=["To", *map(titled, speeds)])


def _fuel(fuel: pd.DataFrame) -> pd.DataFrame:
    columns = {"Lane days": list(fuel["lane_days"].unique())}
    for ship, part in where(fuel, {"metric": "crystals_to_carry"}).groupby("ship", sort=False):
        columns[titled(str(ship))] = list(best(part))
    return pd.DataFrame(columns)


def _grades(rules: Rules) -> pd.DataFrame:
    rows = []
    for skill in range(10, 101, 10):
        grades = grade(rules.d100, skill, PERCENTILE.faces)
        spans = [PERCENTILE.faces[grades == number] for number in range(len(GRADES))]
        rows.append([skill, *(_span(faces.tolist()) for faces in spans)])
    return pd.DataFrame(rows, columns=["Skill", *map(titled, GRADES)])


def _span(faces: list[int]) -> str:
    """With "to", since a spreadsheet reads 1-3 as a date."""
    return " to ".join(map(str, sorted({*faces[:1], *faces[-1:]}))) or "none"
