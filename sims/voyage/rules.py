"""What a game's mechanics may ask of the rules, beside their own settings."""

from __future__ import annotations

from typing import TYPE_CHECKING

from sims.config.schema import Section

if TYPE_CHECKING:
    from sims.language.house_rules import HouseRule


class GameRules(Section):
    @property
    def house_rules(self) -> tuple[HouseRule, ...]:
        """Those in force. A loaded rule set has its variant's."""
        return ()
