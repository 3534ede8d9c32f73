"""A variant's own mechanics, house rules and tables, in the words of a book."""

from collections.abc import Mapping

from analysis.catalogue.wording import figure, in_words, joined
from analysis.rulebook.filling import printed
from sims.config.tables import PastedTable
from sims.config.written import HouseRuleTable, MechanicTable
from sims.tables.layout import cut
from sims.tables.table import Table, TableKind

Cells = tuple[tuple[str, ...], ...]


def kind_of(rule: MechanicTable | HouseRuleTable) -> str:
    """Such as "A house rule for each day of a voyage"."""
    if isinstance(rule, MechanicTable):
        return "A mechanic"
    said = [f"A house rule for {joined([it.occasion or it.name for it in rule.moments()])}"]
    if rule.replaces:
        said.append("in place of the usual outcome")
    if rule.lasts:
        said.append(f"which keeps count for one {rule.lasts.lower()}")
    return ", ".join(said)


def values_in_words(values: Mapping[str, object]) -> str:
    """Such as: “to hit” is 15 and “damage” is 2d10."""
    return joined([f"“{in_words(name)}” is {printed(it)}" for name, it in values.items()])


def how_to_use(table: Table) -> str:
    if table.kind is TableKind.ROLLED:
        return f"Roll {table.dice} on this table."
    if table.kind is TableKind.DECK:
        return f"The counts add up to {figure(table.cards, '')}."
    return "Look the result up in this table."


def cells_of(table: PastedTable) -> Cells:
    """Its headings and rows as they were pasted, notes and all, with its cells as they are set."""
    lines = cut(table.as_saved()["rows"])
    width = len(lines[0].cells)
    return tuple((*line.cells, *[""] * (width - len(line.cells))) for line in lines)
