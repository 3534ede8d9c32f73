"""Replacing a rule's tables, and its names that are not numbers, by look-ups of whole numbers.

This is also the rule's type check: a name allows only `==`, `!=`, `in` and look-ups.
"""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, replace

from sims.dice.advice import dice_advice
from sims.dice.arithmetic import Operator
from sims.dice.expression import Expression, Name, Number, Operation, operation, with_operands
from sims.language import misuses
from sims.language.lookups import Lookup, Missing, folded
from sims.language.rows import cell_at, cell_of, found_in, rolled_on
from sims.language.symbols import Symbol, Symbols, rows_of
from sims.language.tree import (
    Add,
    Among,
    Assign,
    Block,
    Call,
    Cell,
    Deck,
    Drawing,
    Index,
    Rolling,
    Shuffle,
    Statement,
    with_expressions,
)
from sims.language.usage import usage_in
from sims.tables.table import Table, TableKind
from sims.values import InputError, about


def resolve(
    block: Block,
    tables: Iterable[Table],
    numbers: Collection[str],
    offered: Collection[str],
    fixed: Mapping[str, int],
) -> tuple[Block, Symbols]:
    """Each name that is not a number becomes its code. Each statement stays in its place.

    `numbers` are the rule's inputs, numbers and metrics, and `offered` the names of its moment.
    Those that are `fixed` may be worked into the look-ups.
    """
    usage = usage_in(block)
    variables = {*numbers, *usage.changed, *(name for name in offered if name in usage.read)}
    symbols = Symbols(block, tables, variables)
    misuses.check_variables(symbols, usage, {*numbers, *offered})
    return with_expressions(block, _Resolver(symbols, fixed).value), symbols


@dataclass(frozen=True)
class _Resolver:
    symbols: Symbols
    fixed: Mapping[str, int]

    def value(self, statement: Statement, value: Expression) -> Expression:
        with about(statement.line):
            if isinstance(statement, Shuffle):
                return self._deck(value, "shuffle")
            variable = statement.name if isinstance(statement, Assign | Add) else ""
            if variable not in self.symbols.held:
                return self._number(value)
            if isinstance(statement, Add):
                raise InputError(misuses.as_number(Name(variable, typed=variable), self.symbols))
            return self._code(variable, value)

    def _code(self, variable: str, value: Expression) -> Expression:
        """What is given to a variable that holds names."""
        codes = self.symbols.codes
        match value:
            case Among((position,), names):
                listed = (codes[Symbol(name)] for name in names)
                return Lookup.listed(self._number(position), listed)
            case Name(name) if name in self.symbols.held:
                return value
            case Name(name) if self.symbols.is_plain_name(value):
                first, *others = self.symbols.meant(name, variable)
                if any(self.symbols.row(x).cells != self.symbols.row(first).cells for x in others):
                    raise InputError(misuses.several_rows(first.table, name))
                return Number(codes[first])
        if (named := self._named(value)) is None:
            raise InputError(misuses.given_a_number(variable, value, self.symbols))
        return named.then(codes.__getitem__)

    def _named(self, value: Expression) -> Lookup | None:
        """A look-up whose entries are symbols, if the value is a name and not a number."""
        table = self.symbols.table_of(value)
        match value:
            case Name(name) if name in self.symbols.held:
                held = self.symbols.held[name]
                unset = Missing(f"'{name}' is read before it is set. Set it on an earlier line.")
                entries = (symbol if symbol in held else unset for symbol in self.symbols.codes)
                return Lookup.listed(value, (unset, *entries))
            case Name(name) if self.symbols.is_plain_name(value):
                return Lookup.of(self.symbols.names[name])
            case Drawing((deck,)):
                return self._drawn(self._deck(deck, "draw"), puts_back=False)
            case Rolling((deck,)) if table and table.name in self.symbols.drawn:
                return self._drawn(self._deck(deck, "draw"), puts_back=True)
            case Rolling() if table:
                return rolled_on(table)
            case Index((_, key)) if table:
                return self._row(table, key)
            case Cell((Name(name),), row) if self._is_table(name):
                if row not in (table := self.symbols.tables[name]).names:
                    raise InputError(misuses.not_a_row(table, row))
                return found_in(table, Lookup.of(Symbol(row)))
        return None

    def _deck(self, typed: Expression, use: str) -> Deck:
        table = self.symbols.tables.get(typed.name) if isinstance(typed, Name) else None
        if table is None:
            raise InputError(misuses.no_deck(typed, use, self.symbols))
        if table.kind is not TableKind.DECK:
            raise InputError(misuses.wrong_kind(table, use))
        return Deck((), table)

    def _drawn(self, deck: Deck, *, puts_back: bool) -> Lookup:
        return Lookup.listed(Drawing((deck,), puts_back), rows_of(deck.table))

    def _is_table(self, name: str) -> bool:
        return name in self.symbols.tables and name not in self.symbols.variables

    def _row(self, table: Table, key: Expression) -> Lookup:
        return found_in(table, self._key(key, table.names, f"row of {table.name}"))

    def _key(self, key: Expression, names: Collection[str], what: str) -> Expression:
        """A number, or a look-up of symbols."""
        if isinstance(key, Name) and key.name not in self.symbols.variables and names:
            if key.name not in names:
                raise InputError(misuses.unknown(key.name, what, names, self.symbols.variables))
            return Lookup.of(Symbol(key.name))
        return self._named(key) or self._number(key)

    def _number(self, value: Expression) -> Expression:
        if self._named(value) or (isinstance(value, Name) and self._is_table(value.name)):
            raise InputError(misuses.as_number(value, self.symbols))
        match value:
            case Operation(Operator.EQUAL | Operator.UNEQUAL | Operator.IN, operands) if any(
                map(self._named, operands)
            ):
                return self._compared(value)
            case Call((deck, *others), "left"):
                if others:
                    raise InputError(misuses.left_of_a_kind(deck))
                return replace(self._deck(deck, "left"), typed=value.typed)
            case Cell((subject,), column):
                if (rows := self._named(subject)) is None:
                    self._number(subject)
                    raise InputError(misuses.has_no_columns(subject, column, self.symbols))
                return cell_of(rows, column, subject.typed, self.symbols.tables)
            case Index((_, row, *others)) if table := self.symbols.table_of(value):
                if others[1:]:
                    raise InputError("a look-up takes a row, or a row and a column, and no more.")
                names = () if table.heading_totals else table.columns
                key = self._key(others[0], names, f"column of {table.name}")
                return cell_at(table, self._row(table, row), key)
            case Rolling((Operation(_, (Name(name), *_)) as total,)) if self._is_table(name):
                raise InputError(misuses.modified(self.symbols.tables[name], total.inner))
            case Rolling((Name(name),)) | Index((Name(name), *_)) if (
                name not in self.symbols.variables
            ):
                raise InputError(dice_advice(value.typed) or misuses.no_table(name, self.symbols))
        return folded(with_operands(value, self._number), self.fixed)

    def _compared(self, test: Operation) -> Expression:
        for name in (each for each in test.operands if isinstance(each, Name)):
            if self._is_table(name.name) and not self._named(name):
                raise InputError(misuses.compared(self.symbols.tables[name.name], test.inner))
        sides = [self._named(side) for side in test.operands]
        for typed, side in zip(test.operands, sides, strict=True):
            if side is None and isinstance(typed, Cell):
                self._number(typed)  # It may be a column of words, which has advice of its own.
        at = next(
            at for at, side in enumerate(sides) if (side and side.starts) or at == len(sides) - 1
        )
        known = sides[at] or next(filter(None, sides))
        names = {symbol.name: None for symbol in known.found if symbol.name}
        named = []
        for typed, side in zip(test.operands, sides, strict=True):
            if side is None or not {_identity(x) for x in side.found} & set(
                map(_identity, known.found)
            ):
                raise InputError(misuses.never_equal(test.operands[at], typed, names, self.symbols))
            named.append(side)
        first, *others = named
        if test.operator is not Operator.IN and not first.starts:
            first, others = others[0], [first]
        if not any(other.starts for other in others):
            sought = {_identity(other.entries[0]) for other in others}
            wanted = test.operator is not Operator.UNEQUAL
            return first.then(lambda symbol: int((_identity(symbol) in sought) == wanted))
        numbers = {_identity(symbol): code for symbol, code in self.symbols.codes.items()}
        coded = (side.then(lambda symbol: numbers[_identity(symbol)]) for side in named)
        return operation(test.operator, *coded)


def _identity(symbol: Symbol) -> object:
    """Names are equal whatever they are from. A row with no name equals only itself."""
    return symbol.name or symbol
