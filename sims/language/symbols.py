"""Names that are not numbers: the rows of tables, and the options of a choice.

Each has a code, counted from 1 within one rule, and a variable holds the code. It holds 0 until it
is set. A choice declares its options by assigning an `Among`.
"""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field

from sims.dice.expression import Expression, Name, names_in, parts_of
from sims.language.tree import (
    Among,
    Assign,
    Block,
    Drawing,
    Index,
    Rolling,
    expressions_in,
    statements_in,
)
from sims.language.usage import usage_in
from sims.tables.table import Row, Table


@dataclass(frozen=True)
class Symbol:
    """An option, or the row at this `position` of a table. A row may have no name."""

    name: str
    table: str = ""
    position: int = 0
    words: str = field(default="", compare=False)


def rows_of(table: Table) -> list[Symbol]:
    return [
        Symbol(row.name, table.name, position, row.title or f"the row {row.key}")
        for position, row in enumerate(table.rows)
    ]


class Symbols:
    """What each variable of a rule may hold, if not numbers.

    `variables` are all that the rule has, and `tables` those of the variant's that it mentions.
    """

    def __init__(self, block: Block, tables: Iterable[Table], variables: Collection[str]) -> None:
        self.every_table = {table.name: table for table in tables}
        self.tables = {table.name: table for table in tables_in(block, self.every_table)}
        self.variables = variables
        self.drawn = drawn_in(block)
        self._assignments = [each for each in statements_in(block) if isinstance(each, Assign)]
        values = (assignment.value for assignment in self._assignments)
        options = [name for value in values if isinstance(value, Among) for name in value.names]
        rows = [row for table in self.tables.values() for row in rows_of(table)]
        every = dict.fromkeys([*(Symbol(name, words=name) for name in options), *rows])
        self.codes = {symbol: code for code, symbol in enumerate(every, 1)}
        self.names = {symbol.name: symbol for symbol in reversed(every) if symbol.name}
        self.held: dict[str, dict[Symbol, None]] = {}
        # Plain names go last, since `today = fair` means the row of the table that `today` is from.
        for with_plain_names in (False, True):
            while self._spread(with_plain_names):
                pass

    def row(self, symbol: Symbol) -> Row:
        return self.tables[symbol.table].rows[symbol.position]

    def is_plain_name(self, value: Expression) -> bool:
        return (
            isinstance(value, Name)
            and value.name in self.names
            and value.name not in self.variables
        )

    def meant(self, name: str, variable: str) -> list[Symbol]:
        """What a plain name may stand for, when it is given to this variable."""
        held = self.held.get(variable, {})
        homes = {symbol.table for symbol in held}
        alike = [symbol for symbol in self.codes if symbol.name == name]
        found = [symbol for symbol in alike if symbol.table in homes] or alike
        return [symbol for symbol in found if symbol.table == found[0].table]

    def table_of(self, value: Expression) -> Table | None:
        """The table that is rolled, drawn from or looked up."""
        match value:
            case Rolling((Name(name),)) | Drawing((Name(name),)) | Index((Name(name), *_)):
                return self.tables.get(name)
        return None

    def _spread(self, with_plain_names: bool) -> bool:
        """Pass what each value may be on to its variable. Says whether any was new."""
        before = sum(map(len, self.held.values()))
        for assignment in self._assignments:
            variable, value = assignment.name, assignment.value
            found: Iterable[Symbol] = ()
            if isinstance(value, Among):
                found = [Symbol(name, words=name) for name in value.names]
            elif (table := self.table_of(value)) and not _is_a_cell(value):
                found = rows_of(table)
            elif isinstance(value, Name) and value.name in self.held:
                found = list(self.held[value.name])
            elif isinstance(value, Name) and with_plain_names and self.is_plain_name(value):
                found = self.meant(value.name, variable)[:1]
            if found:
                self.held.setdefault(variable, {}).update(dict.fromkeys(found))
        return sum(map(len, self.held.values())) > before


def _is_a_cell(value: Expression) -> bool:
    return isinstance(value, Index) and len(value.operands) > 2


def drawn_in(block: Block) -> list[str]:
    """The decks that a rule draws from."""
    draws = (value for value in expressions_in(block) if isinstance(value, Drawing))
    return list(dict.fromkeys(name for draw in draws for name in names_in(draw)))


def tables_in(block: Block, tables: Mapping[str, Table]) -> tuple[Table, ...]:
    """The tables that a rule mentions. A variable may have the same name as one."""
    own = usage_in(block).changed
    names = []
    for part in (part for value in expressions_in(block) for part in parts_of(value)):
        match part:
            case Rolling((Name(name),)) | Drawing((Name(name),)) | Index((Name(name), *_)):
                names.append(name)
            case Name(name) if name not in own:
                names.append(name)
    return tuple(tables[name] for name in dict.fromkeys(names) if name in tables)
