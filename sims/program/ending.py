"""A named way for a trial to end."""

from dataclasses import dataclass

from sims.arrays import Bools
from sims.program.builder import Builder
from sims.program.state import State
from sims.program.variables import hidden


@dataclass(frozen=True)
class Ending:
    """Each has a column of its own, so adding one needs only a name, which is also its metric."""

    name: str

    @property
    def column(self) -> str:
        return hidden(f"ending {self.name}")

    def befall(self, builder: Builder, words: str = "") -> None:
        """End the trial in this way. A replay says the `words`."""
        builder.assign({self.column: 1}, lambda *_: words)
        builder.stop()

    def befell(self, end: State) -> Bools:
        return end[self.column] > 0
