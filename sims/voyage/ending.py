"""The ways in which a voyage can end."""

from dataclasses import dataclass

from sims.arrays import Bools
from sims.engine.crowd import Crowd
from sims.engine.state import State


@dataclass(frozen=True)
class Ending:
    """Each has a column of its own, so adding one needs only a name, which is also its metric."""

    name: str

    @property
    def column(self) -> str:
        return f"#ending {self.name}"

    def befall(self, ships: Crowd, words: str = "") -> None:
        """End the voyage in this way. A replay says the `words`."""
        ships.assign({self.column: 1}, lambda *_: words)
        ships.stop()

    def befell(self, end: State) -> Bools:
        return end[self.column] > 0


ARRIVED, WRECKED = Ending("arrived"), Ending("wrecked")
