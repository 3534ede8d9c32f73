"""What a designer's mechanics and house rules have in common."""

from abc import ABC, abstractmethod
from collections.abc import Collection

from sims.language.endings import check_endings, endings_in
from sims.language.goals import parse_goal
from sims.language.names import Given, Offered, check_names, values_of, variables
from sims.language.symbols import Symbols, tables_in
from sims.language.tree import Block
from sims.language.usage import choices_in
from sims.tables.table import Table
from sims.values import about


class WrittenRule(ABC):
    """`metrics` pairs each name that the designer listed with its unit."""

    name: str
    numbers: Given
    metrics: tuple[tuple[str, str], ...]
    goal: str | None
    tables: tuple[Table, ...]

    @property
    @abstractmethod
    def block(self) -> Block:
        """All of its statements."""

    @property
    def choices(self) -> tuple[str, ...]:
        return choices_in(self.block)

    @property
    def endings(self) -> tuple[str, ...]:
        return endings_in(self.block)

    @property
    def tables_used(self) -> tuple[Table, ...]:
        return tables_in(self.block, {table.name: table for table in self.tables})

    def _reported_variables(self, offered: Offered) -> dict[str, str]:
        """An ending, or what a house rule adds to, is reported whether it is listed or not."""
        others = (*self.endings, *offered.adds)
        return {name: unit for name, unit in self.metrics if name.casefold() not in others}

    def _check(self, given: Given, offered: Offered, known_endings: Collection[str] = ()) -> None:
        variables("metrics", dict(self.metrics))
        metrics, values = variables("metrics", self._reported_variables(offered)), values_of(given)
        names = Symbols(self.block, self.tables, values).names
        check_endings(self.block, values, dict(self.metrics), known_endings, names)
        check_names(self.block, values, metrics, offered, self.tables)
        if self.goal is not None:
            with about("goal"):
                parse_goal(self.goal)
