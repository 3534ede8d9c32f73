"""A checked rule with its values, and which of its variables are only tallies."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from sims.dice.expression import names_in
from sims.language.choices import pick_in
from sims.language.names import CHANCE, Offered
from sims.language.tree import Add, Assign, Block, amount_added, statements_in
from sims.language.usage import usage_in, uses_beyond_adding
from sims.program.variables import Variable, VariableKind, offered
from sims.tables.table import Table


@dataclass(frozen=True)
class Source:
    """A checked rule with its values. `place` names it in refusals.

    `speaker` is the name of a house rule, which runs many times in a trial among other rules.
    `names` says what the values of a variable are called, if they are not numbers.
    """

    place: str
    block: Block
    given: Mapping[str, int | str]
    units: Mapping[str, str]
    speaker: str = ""
    offered: Offered = field(default_factory=Offered)
    tables: tuple[Table, ...] = ()
    names: Mapping[str, tuple[str, ...]] = field(default_factory=dict)

    def column(self, name: str) -> str:
        if name in self.offered.names:
            return offered(name)
        # A mechanic's metric keeps its capitals, since a tally is reported under its own name.
        spelt = (metric for metric in self.units if metric.casefold() == name and not self.speaker)
        return Variable(
            VariableKind.WRITTEN, next(spelt, name), self.speaker, self.names.get(name, ())
        )


def tallies_in(source: Source, block: Block) -> list[str]:
    """The metrics that start at 0 and are only added to. A chance is checked, so it is not one."""
    changed, used = usage_in(block).changed, uses_beyond_adding(block)
    return [
        name
        for metric, unit in source.units.items()
        if (name := metric.casefold()) in changed
        and name not in used
        and unit != CHANCE
        and not source.given.get(name)
    ]


def opened_by_adding(source: Source) -> Block:
    """With a first `rounds = 0` read as `rounds += 0`, so that it does not spoil a tally."""
    if source.speaker:
        return source.block
    block, seen = list(source.block), set(source.given)
    changes = [each for each in statements_in(source.block) if isinstance(each, Assign | Add)]
    added_to = {change.name for change in changes if amount_added(change) is not None}
    for at, statement in enumerate(block):
        if isinstance(statement, Assign) and not pick_in(statement):
            unseen = added_to - seen - set(names_in(statement.value))
            if statement.name in unseen:
                block[at] = Add(statement.line, statement.name, statement.value)
        seen.update(usage_in((statement,)).changed)
    tallies = tallies_in(source, tuple(block))
    return tuple(
        new if isinstance(new, Add) and new.name in tallies else old
        for old, new in zip(source.block, block, strict=True)
    )
