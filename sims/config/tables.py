"""The `[tables.NAME]` tables of a variant. Each cell of a named row is a setting."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from typing import TYPE_CHECKING, Annotated, Any

from pydantic import Field

from sims.config.readers import dice_or_between, lines_of
from sims.config.schema import Section
from sims.config.settings import Key, Kind, Setting, flatten
from sims.values import MAX_VALUE, InputError, about, choose, whole

if TYPE_CHECKING:
    from sims.tables.table import Amount, Table

TABLES = "tables"


class PastedTable(Section):
    """`cells` are those that have been set since the `rows` were pasted, by row and column."""

    rows: Annotated[str, lines_of("table")]
    cells: dict[str, dict[str, Annotated[int | str, dice_or_between(-MAX_VALUE, MAX_VALUE)]]] = (
        Field(default_factory=dict)
    )

    def table(self, name: str) -> Table:
        return _table(name, self.rows, tuple(flatten(self.cells)))

    def settings(self, name: str) -> Iterator[tuple[Key, Setting]]:
        for key, value in self.table(name).settings.items():
            yield (name, *key), Setting("", value, Kind.PRINTED, f"A cell of the table {name}.")

    def as_written(self) -> dict[str, Any]:
        return self.model_dump(mode="json", exclude_defaults=True)

    def as_saved(self) -> dict[str, Any]:
        """As a file should hold it: each cell that was set is written into its row."""
        from sims.tables.layout import with_cells

        table, changes = self.table(""), dict[tuple[int, int], str]()
        for (row, column), value in flatten(self.cells):
            place = table.places[table.columns.index(column)] if column in table.columns else 0
            changes |= {(position, place): str(value) for position in table.names[row]}
        return {"rows": with_cells(self.rows, changes) if changes else self.rows}

    def definition(self) -> Table:
        """What makes it a different table: not its layout, nor the cells that are settings."""
        table = self.table("")
        return table.with_settings(dict.fromkeys(table.settings, 0))

    def pasted(self, name: str) -> dict[Key, Amount]:
        """Its settings as the rows have them."""
        return {(name, *key): value for key, value in _table(name, self.rows, ()).settings.items()}


@lru_cache(maxsize=256)
def _table(name: str, rows: str, cells: tuple[tuple[Key, Amount], ...]) -> Table:
    from sims.tables.reading import MAX_CARDS, check_cards, read_table
    from sims.tables.table import TableKind, rule_name

    table = replace(read_table(rows), name=rule_name(name))
    for key, value in cells:
        if key not in table.settings:
            choose(".".join(key), map(".".join, table.settings), "cell")
            raise InputError(f"cells: write {'.'.join(map(rule_name, key))} in small letters.")
        if key[1] not in table.columns:
            with about(".".join(key)):
                whole(value, 0, MAX_CARDS)
    table = table.with_settings({(key[0], key[1]): value for key, value in cells})
    if table.kind is TableKind.DECK:
        check_cards(table.cards)
    return table
