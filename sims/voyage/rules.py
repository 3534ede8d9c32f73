"""What a game's mechanics may ask of the rules, beside their own settings."""

from __future__ import annotations

from typing import TYPE_CHECKING

from sims.config.schema import Section

if TYPE_CHECKING:
    from sims.language.house_rules import HouseRule
    from sims.tables.table import Table


class GameRules(Section):
    @property
    def house_rules(self) -> tuple[HouseRule, ...]:
        """Those in force. A loaded rule set has its variant's."""
        return ()

    @property
    def tables(self) -> dict[str, Table]:
        """The variant's own, by name. A game checks any that it reads in its own_tables.py."""
        return {}
