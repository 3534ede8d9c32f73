"""Checking a StoryGuide's own table of complications, as the variant loads."""

import re
from collections.abc import Collection

from sims.config.settings import Key
from sims.dice.die import Die
from sims.program.metrics import UNRESOLVED
from sims.tables.table import Table, TableKind, rule_name
from sims.values import InputError, about, nearest, titled
from sims.voidspace.complications import EXTRA_DAYS, KNOWN_COLUMNS, ROLLS, own_complications
from sims.voidspace.rules import VoidspaceRules
from sims.voyage.moments import HULL_DAMAGE

MOST = {ROLLS: 10, EXTRA_DAYS: 1_000}
MAX_NAMES = 200

# A heading is a near miss if, but for `_FILLERS`, it has only the words of one column.
_WORDS = {
    HULL_DAMAGE: {"hull", "damage", "dmg", "hp"},
    "encounters": {"encounter"},
    "sail_breaks": {"sail", "damage"},
    "rigging_breaks": {"rigging", "damage"},
    EXTRA_DAYS: {"day", "delay", "delayed", "late", "time"},
    ROLLS: {"roll", "reroll", "re", "twice"},
}
_FILLERS = {
    *("a", "added", "additional", "again", "break", "broken", "extra", "further", "in", "loss"),
    *("lost", "more", "of", "point", "random", "s", "ship", "taken", "the", "to", "torn"),
}
_METRICS = (
    *KNOWN_COLUMNS,
    *("complication", "crew_failed", "days", "days_out", "untroubled", "arrived", "wrecked"),
    *(UNRESOLVED, "goal", "given"),
)


def check(rules: VoidspaceRules, changed: Collection[Key]) -> None:
    """`changed` are the settings that differ from the book's."""
    if (table := own_complications(rules)) is None:
        return
    with about(f"tables.{table.name}"):
        if table.kind is TableKind.LOOKUP:
            raise InputError(
                "it takes the place of the book's table, so its first heading must be the dice to "
                "roll, such as d100."
            )
        _check_headings(table)
        _check_names(table)
        _check_cells(table)
    idle = {"table": "its ranges", "debris_damage": "its column Hull damage"}
    for key in (key for key in changed if key[0] == "challenge"):
        if key[1] in idle or (key[1] == "roll_twice" and ROLLS not in table.columns):
            instead = f"Change {idle[key[1]]}" if key[1] in idle else "Give it a column Rolls"
            raise InputError(
                f"{'.'.join(key)} no longer applies, since [tables.{table.name}] takes the place "
                f"of the book's table. {instead}, or leave this setting as it was."
            )


def _check_headings(table: Table) -> None:
    for heading, column in zip(table.headings, table.columns, strict=True):
        if column not in KNOWN_COLUMNS and (meant := _near(column)):
            raise InputError(
                f"the column '{heading}' would be a new metric, with no effect on the ship. If you "
                f"mean {titled(meant)}, call it that. If not, give it a name less like it, such as "
                f"'Crew {heading.lower()}'."
            )
    for at, heading in enumerate(table.notes):
        # The first column of words names the rows, and may well be called Encounter.
        if (meant := _near(rule_name(heading))) and (at or meant != "encounters"):
            raise InputError(
                f"the column '{heading}' holds words, so it would have no effect. Call it "
                f"{titled(meant)} and give it only numbers or dice, or call it Notes."
            )


def _near(column: str) -> str | None:
    """The known column that this one is, or may have been meant for."""
    words = {word.removesuffix("s") or word for word in column.split("_")} - _FILLERS
    alike = (known for known, own in _WORDS.items() if words and words <= own)
    return next(alike, None) or nearest(column, KNOWN_COLUMNS, 0.85)


def _check_names(table: Table) -> None:
    if len(table.names) > MAX_NAMES:
        raise InputError(
            f"its rows have {len(table.names):,} different names, and each is a metric. The limit "
            f"is {MAX_NAMES}, so give rows that are alike the same name."
        )
    own = [name for name in table.columns if name not in KNOWN_COLUMNS]
    for kind, names, taken in ("column", own, _METRICS), ("row", table.names, (*_METRICS, *own)):
        for name in names:
            if not name or name in taken or re.fullmatch(r"wrecked_on_leg_\d+", name):
                raise InputError(
                    f"each {kind}'s name becomes a metric, and "
                    + (f"there is already one called {name}." if name else "one has no letters.")
                    + f" Give the {kind} another name."
                )


def _check_cells(table: Table) -> None:
    for row in table.rows:
        for heading, column, cell in zip(table.headings, table.columns, row.cells, strict=True):
            if column in KNOWN_COLUMNS and cell:
                highest = cell if isinstance(cell, int) else Die.parse(cell).faces[-1]
                where = f"the row {row.title or row.key} has {cell} under {heading}"
                if highest < 0:
                    raise InputError(
                        f"{where}, which cannot be negative. To count what is gained, add a column "
                        "of your own, such as Windfall."
                    )
                if highest > MOST.get(column, highest):
                    raise InputError(f"{where}, which is past the limit of {MOST[column]:,}.")
