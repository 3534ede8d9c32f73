"""What a designer's mechanics and house rules have in common."""

import re
from abc import ABC, abstractmethod
from collections.abc import Collection
from itertools import product

from sims.language.endings import check_endings, endings_in
from sims.language.goals import parse_goal
from sims.language.lines import lines_of
from sims.language.misuses import called
from sims.language.moments import RULE
from sims.language.names import Given, Offered, check_names, values_of, variables
from sims.language.parsing import parse_rule
from sims.language.symbols import Symbols, tables_in
from sims.language.tree import Block
from sims.language.usage import choices_in
from sims.tables.table import Table
from sims.values import InputError, about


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

    def _parsed(self, text: str, part: str = RULE) -> Block:
        """The parser knows no tables, so it takes `weather(2d6)` for an unknown function."""
        try:
            return parse_rule(text, part)
        except InputError as refusal:
            for (_, line), table in product(lines_of(text, part), self.tables):
                call = re.search(rf"(?i)\b{table.name}\s*\(((?:[^()]|\([^()]*\))*)\)", line.text)
                if call and str(refusal).startswith(f"{line}: "):
                    raise line.mistake(called(table, call[1])) from None
            raise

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
