"""Finding a table's rows and cells, as look-ups."""

from collections.abc import Collection, Mapping

from sims.dice.arithmetic import Operator
from sims.dice.expression import Expression, Number, operation
from sims.dice.reading import read_dice
from sims.language import misuses
from sims.language.lookups import Lookup, Missing
from sims.language.symbols import Symbol, rows_of
from sims.tables.table import Amount, Table, TableKind
from sims.values import InputError


def rolled_on(table: Table) -> Lookup:
    if table.kind is TableKind.LOOKUP:
        raise InputError(misuses.wrong_kind(table, "roll"))
    rolled = table.as_rolled()
    return found_in(rolled, read_dice(rolled.dice))


def found_in(table: Table, key: Expression) -> Lookup:
    """The row for a number, or for a look-up of symbols."""
    rows = rows_of(table)
    if not (named := _names_in(key)):
        totals = {row.totals: at for row, at in zip(table.rows, rows, strict=True) if row.totals}
        if not totals:
            raise InputError(misuses.needs_a_name(table, "row", table.names))
        return Lookup.ranged(key, totals, Missing(misuses.past_the_ends(table.name, "row", totals)))
    lacking = _lacking(named, table, "row", table.names)

    def row_called(symbol: Symbol) -> Symbol | Missing:
        if symbol.table == table.name:
            return symbol
        if not (positions := table.names.get(symbol.name)):
            return lacking
        if len({table.rows[position].cells for position in positions}) > 1:
            return Missing(misuses.several_rows(table.name, symbol.name))
        return rows[positions[0]]

    return named.then(row_called)


def cell_of(rows: Lookup, column: str, typed: str, tables: Mapping[str, Table]) -> Lookup:
    """`today.miles`, where `typed` is `today`."""
    homes = [tables[name] for name in dict.fromkeys(row.table for row in rows.found) if name]
    if not any(column in table.columns for table in homes):
        raise InputError(misuses.no_column(typed, column, homes))

    def cell(row: Symbol) -> Amount | Missing:
        if not row.table or column not in (table := tables[row.table]).columns:
            home = f"a row of {row.table}" if row.table else "an option"
            return Missing(f"`{typed}` may be {home}, which has no column '{column}'.")
        return table.rows[row.position].cells[table.columns.index(column)]

    return rows.then(cell)


def cell_at(table: Table, rows: Lookup, key: Expression) -> Lookup:
    """`edge[move, answer]`: a look-up of the cell's place, counted along the rows."""
    if named := _names_in(key):
        lacking = _lacking(named, table, "column", table.columns)
        places = {name: place for place, name in enumerate(table.columns)}
        columns = named.then(lambda symbol: places.get(symbol.name, lacking))
    elif totals := {totals: place for place, totals in enumerate(table.heading_totals)}:
        gap = Missing(misuses.past_the_ends(table.name, "column", totals))
        columns = Lookup.ranged(key, totals, gap)
    else:
        raise InputError(misuses.needs_a_name(table, "column", table.columns))
    if isinstance(columns.key, Number) and not columns.starts:
        return rows.then(lambda row: table.rows[row.position].cells[columns.entries[0]])
    starts = rows.then(lambda row: row.position * len(table.columns))
    cells = (cell for row in table.rows for cell in row.cells)
    return Lookup.listed(operation(Operator.ADD, starts, columns), cells)


def _names_in(key: Expression) -> Lookup | None:
    is_named = isinstance(key, Lookup) and any(isinstance(entry, Symbol) for entry in key.entries)
    return key if is_named and isinstance(key, Lookup) else None


def _lacking(named: Lookup, table: Table, what: str, names: Collection[str]) -> Missing:
    """The refusal for the names that the table lacks. It is raised now if it lacks them all."""
    absent = [
        x for x in named.found if x.name not in names and (x.table, what) != (table.name, "row")
    ]
    cause = misuses.lacks(table.name, what, [x.name or x.words for x in absent], names)
    if len(absent) == len(named.found):
        raise InputError(cause)
    return Missing(cause)
