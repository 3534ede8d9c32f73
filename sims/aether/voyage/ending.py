"""How a voyage ends, as kept in the `ending` of its state."""

from enum import IntEnum

from sims.engine.crowd import Crowd
from sims.engine.state import Tell


class Ending(IntEnum):
    """A voyage that stops for no other reason has arrived."""

    ARRIVED = 0
    STRANDED = 1
    WRECKED = 2
    SEIZED = 3

    def befall(self, ships: Crowd, tell: Tell | None = None) -> None:
        ships.assign({"ending": self}, tell)
        ships.stop()
