"""Tables ready to paste into Voidspace's rulebook, taken from its chapter."""

from collections.abc import Iterator

import pandas as pd

from analysis.games.voidspace import book
from analysis.reporting.desk import Desk
from analysis.reporting.exhibits import Dataset, Exhibit
from analysis.running.question import call
from sims import Rules


def rulebook(desk: Desk) -> Iterator[Exhibit]:
    rules = desk.rules
    for csv, (header, *body), caption in (
        ("table_ship_rating", book.ship_ratings(rules), "Ship Rating."),
        ("table_void_speed", book.void_speeds(rules, helm_ratings(rules)), "Void Speed."),
        (
            "table_d100",
            book.grades(rules),
            "The grades of a d100 roll (borrowed from Basic Roleplaying).",
        ),
    ):
        source = Dataset(csv, pd.DataFrame(body, columns=[*header]), (call("rules"),))
        yield source.showing(caption, header, body)


def helm_ratings(rules: Rules) -> set[int]:
    return {rating for helms in rules.ship_rating.values() for _, rating in helms}
