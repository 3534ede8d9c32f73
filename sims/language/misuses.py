"""What to tell a designer who misuses a table, or a name that is not a number."""

import re
from collections.abc import Collection, Iterable, Sequence

from sims.dice.expression import Expression, Name, parts_of
from sims.language.symbols import Symbols
from sims.language.usage import Usage
from sims.tables.table import Table, TableKind, Totals, rule_name
from sims.values import MAX_VALUE, InputError, nearest

_MOST_LISTED = 12


def check_variables(symbols: Symbols, usage: Usage, numbers: Collection[str]) -> None:
    for name in sorted(symbols.names.keys() & set(symbols.variables)):
        home = symbols.names[name].table
        cause = (
            f"'{name}' is the name of {f'a row of {home}' if home else 'an option'}, so it cannot "
            f"also be a variable. Give the variable another name, such as `{name}_count` or "
            f"`is_{name}`."
        )
        line = usage.changed.get(name) or usage.read.get(name)
        raise line.mistake(cause) if line else InputError(cause)
    for name, held in symbols.held.items():
        if name in numbers:
            example = next((symbol.name for symbol in held if symbol.name), "")
            table = symbols.tables.get(next(iter(held)).table)
            ways = [f"picked.{column}" for column in (table.columns[:1] if table else ())]
            ways += [f"picked == {example}"] if example else []
            cause = (
                f"'{name}' holds {f'a row of {table.name}' if table else 'a name'}, which is not "
                "a number, so it cannot be an input, a number, a metric or a value of the game. "
                "Keep it in another variable, such as `picked`, and then write "
                f"{' or '.join(f'`{name} = {way}`' for way in ways)}."
            )
            raise usage.changed[name].mistake(cause) if name in usage.changed else InputError(cause)


def as_number(value: Expression, symbols: Symbols) -> str:
    typed, name = value.inner, value.name if isinstance(value, Name) else ""
    if name in symbols.tables and name not in symbols.variables:
        return f"'{name}' is a table, not a number. {_uses(symbols.tables[name])}"
    if symbols.is_plain_name(value):
        return (
            f"'{name}' is a name, not a number or a test. Compare a variable with it by `==`, or "
            f"with several names by `in ({name}, ...)`."
        )
    held = list(symbols.held.get(name, ()))
    table = symbols.table_of(value) or (symbols.tables.get(held[0].table) if held else None)
    names = [symbol.name for symbol in held if symbol.name] or list(table.names if table else ())
    ways = []
    if table and table.columns:
        ways.append(f"read a column, as in `{typed}.{table.columns[0]}`")
    if names:
        ways.append(
            f"test it, as in `{typed} == {names[0]}` or `{typed} in ({', '.join(names[:2])})`"
        )
    kind = f"a row of {table.name}" if table else "a name"
    return f"`{typed}` is {kind}, not a number. You can {', or '.join(ways) or 'only compare it'}."


def given_a_number(variable: str, value: Expression, symbols: Symbols) -> str:
    if isinstance(value, Name) and value.name not in symbols.variables:
        names = {symbol.name: None for symbol in symbols.held[variable] if symbol.name}
        return unknown(value.name, f"name that {variable} can hold", names, symbols.variables)
    return (
        f"'{variable}' holds a name on another line, so it cannot hold a number here. Take this "
        "line out, or use another variable."
    )


def never_equal(
    subject: Expression, other: Expression, names: Collection[str], symbols: Symbols
) -> str:
    if isinstance(other, Name) and other.name not in symbols.variables and other != subject:
        return unknown(
            other.name, f"name that `{subject.inner}` can have", names, symbols.variables
        )
    if isinstance(other, Name) and other.name in symbols.held:
        return f"`{subject.inner}` and `{other.inner}` can never have the same name."
    for side in (subject, other):
        if symbols.table_of(side) or (isinstance(side, Name) and side.name in symbols.held):
            return as_number(side, symbols)
    name = subject if symbols.is_plain_name(subject) else other
    return f"`{name.inner}` is a name, so it cannot be compared with a number."


def unknown(name: str, what: str, names: Collection[str], variables: Iterable[str] = ()) -> str:
    close = nearest(name, [*names, *sorted(variables)], 0.6)
    guess = f" Did you mean `{close}`?" if close else ""
    return f"'{name}' is not a {what}.{guess} {_those(names)}"


def not_a_row(table: Table, name: str) -> str:
    if name in ("left", "count", "size", "remaining") and table.kind is TableKind.DECK:
        return f"for the cards that remain, write `left({table.name})`."
    if name in table.columns:
        return f"say which row's {name} you mean. {_uses(table, name)}"
    return unknown(name, f"row of {table.name}", table.names)


def modified(table: Table, typed: str) -> str:
    """For `roll weather + 1`."""
    if table.kind is not TableKind.ROLLED:
        return f"`roll` takes only the table's name. {_uses(table)}"
    total = re.sub(rf"(?i)\b{table.name}\b", table.dice, typed)
    return f"to change the roll, look its total up: `{table.name}[{total}]`."


def called(table: Table, key: str) -> str:
    """For `weather(2d6)`."""
    cause = f"'{table.name}' is a table, not a function."
    if table.kind is TableKind.DECK or not key.strip():
        return f"{cause} {_uses(table)}"
    return f"{cause} Look a row up with square brackets: `{table.name}[{key}]`."


def compared(table: Table, test: str) -> str:
    """For `deck == ace`, alone or in `count()`."""
    row = re.sub(rf"(?i)\b{table.name}\b", "row", test)
    cause = f"'{table.name}' is a whole table, and only one row can be tested."
    if table.kind is TableKind.LOOKUP:
        return f"{cause} {_uses(table)}"
    verb = "draw" if table.kind is TableKind.DECK else "roll"
    return (
        f"{cause} Write `row = {verb} {table.name}` on a line of its own, and then test `{row}`. "
        f"To count how often that comes up, add `seen += {row}` after each {verb}."
    )


def no_table(name: str, symbols: Symbols) -> str:
    if close := nearest(name, symbols.every_table, 0.6):
        return f"there is no table or pool called '{name}'. Did you mean `{close}`?"
    if dice := re.fullmatch(r"(\w+?)_?(d\d+)", name):
        return f"a number of dice goes in brackets: `roll ({dice[1]}){dice[2]}`."
    return (
        f"there is no table or pool called '{name}'. A table goes in the variant, under the "
        "heading [tables.NAME]."
    )


def no_deck(typed: Expression, use: str, symbols: Symbols) -> str:
    for part in parts_of(typed):
        if isinstance(part, Name) and use == "left":
            held = (symbol.table for symbol in symbols.held.get(part.name, ()))
            home = symbols.names[part.name].table if part.name in symbols.names else part.name
            if (deck := next(held, home)) in symbols.drawn:
                return left_of_a_kind(Name(deck, typed=deck))
    decks = [name for name, table in symbols.every_table.items() if table.kind is TableKind.DECK]
    if decks:
        return unknown(typed.inner, "deck", decks)
    return (
        f"there is no deck called '{typed.inner}'. A deck goes in the variant, under the heading "
        "[tables.NAME], and its first column is its Count."
    )


def wrong_kind(table: Table, use: str) -> str:
    needs = "dice or Count" if use == "roll" else "Count"
    cause = f"`{use}` needs a table whose first heading is {needs}."
    if table.kind is not TableKind.LOOKUP:
        return f"{cause} {_uses(table)}"
    holds = "how many there are of each row, under Count"
    if use == "roll":
        holds = f"each row's totals, under dice such as 2d6, or {holds}"
    return (
        f"{cause} In the first column of {table.name}, put {holds}. As it stands, it is only for "
        f"looking things up. {_uses(table)}"
    )


def left_of_a_kind(deck: Expression) -> str:
    return (
        f"`left({deck.inner})` takes only the deck, and counts all its cards. To know how many of "
        "one kind remain, count them as they are drawn."
    )


def has_no_columns(subject: Expression, column: str, symbols: Symbols) -> str:
    if isinstance(subject, Name) and subject.name not in symbols.variables:
        return unknown(subject.name, "variable that holds a row", symbols.held)
    return (
        f"`{subject.inner}` has no .{column}. Only a row of a table has columns, as in "
        f"`NAME[{subject.inner}].{column}`. A pool goes in brackets, as in `sum({subject.inner})`."
    )


def no_column(typed: str, column: str, tables: Sequence[Table]) -> str:
    if not tables:
        return f"`{typed}` is an option. Look it up in a table, as in `NAME[{typed}].{column}`."
    if any(column == rule_name(note) for table in tables for note in table.notes):
        names = list(tables[0].names) or ["..."]
        return (
            f"'{column}' is a column of words. The first such column names the rows, as in "
            f"`{typed} == {names[0]}`, and any other is only notes. For a rule to read one, write "
            "it in numbers, such as 1 for yes."
        )
    columns = {name: None for table in tables for name in table.columns}
    return unknown(column, f"column of {' or '.join(table.name for table in tables)}", columns)


def needs_a_name(table: Table, what: str, names: Collection[str]) -> str:
    return f"a {what} of {table.name} is looked up by its name, not by a number. {_those(names)}"


def past_the_ends(table: str, what: str, ranges: Collection[Totals]) -> str:
    low, high = min(ranges).low, max(ranges).high
    if sum(each.high - each.low + 1 for each in ranges) <= high - low:
        return f"it finds no {what} of {table}. Some numbers between its {what}s have none."
    ends = [f"start at {low}"] if low >= -MAX_VALUE else []
    ends += [f"end at {high}"] if high <= MAX_VALUE else []
    opened = [f"`{low} or less`"] if low >= -MAX_VALUE else []
    opened += [f"`{high}+`"] if high <= MAX_VALUE else []
    return (
        f"it finds no {what} of {table}, whose {what}s {' and '.join(ends)}. Keep the number "
        f"within them by min() or max(), or write {' or '.join(opened)} in the table."
    )


def lacks(table: str, what: str, absent: Sequence[str], names: Collection[str]) -> str:
    return f"{table} has no {what} for {_listed(absent)}. {_those(names)}"


def several_rows(table: str, name: str) -> str:
    return f"{table} has several rows called '{name}', with different cells. Rename one."


def _uses(table: Table, column: str = "") -> str:
    cell = f".{column or table.columns[0]}" if table.columns else ""
    then = f", and then read `row{cell}`." if cell else "."
    if table.kind is TableKind.ROLLED:
        return f"Write `row = roll {table.name}` on a line of its own{then}"
    if table.kind is TableKind.DECK:
        back = f"For a die, or a card that goes back, write `row = roll {table.name}`."
        return f"Write `row = draw {table.name}` on a line of its own{then} {back}"
    first = table.rows[0]
    key = min(first.totals, key=abs) if first.totals else first.name
    return f"Look a row up, as in `{table.name}[{key}]{cell}`."


def _those(names: Collection[str]) -> str:
    return (
        f"There {'are' if len(names) > 1 else 'is'}: {_listed(names)}."
        if names
        else "There are none."
    )


def _listed(names: Collection[str]) -> str:
    shown = ", ".join(list(names)[:_MOST_LISTED])
    return f"{shown} and {len(names) - _MOST_LISTED} more" if len(names) > _MOST_LISTED else shown
