"""A ship's hull on a voyage of any game: the damage that it carries, and mending it."""

from dataclasses import dataclass

import numpy as np

from sims.dice.die import Die
from sims.engine.crowd import Crowd
from sims.engine.state import GOES_ON, Changes, State

UNREPAIRED = "unrepaired"


@dataclass(frozen=True)
class Hull:
    """When the damage reaches its `points`, the voyage stops with `ending` set to `sunk`.

    `name` is what house rules call that damage. With no points, nothing can sink the ship.
    """

    name: str
    points: int | None
    sunk: int

    def take(self, crowd: Crowd, column: str) -> None:
        """Suffer the damage in this column."""
        if (points := self.points) is None:
            return

        def suffer(state: State, roll: State) -> Changes:
            return {UNREPAIRED: np.clip(state[UNREPAIRED] + state[column], 0, points)}

        def tell(before: State, roll: State, after: State) -> str:
            total = max(before[UNREPAIRED] + before[column], 0)
            return f"{GOES_ON} Damage so far: {total} of {points} hull." if before[column] else ""

        crowd.apply(suffer, {}, tell)
        crowd.when(lambda state: state[UNREPAIRED] >= points, self._sink)

    def mend(self, crowd: Crowd, amount: int | str) -> None:
        if self.points is None or not amount:
            return
        dice = {"mended": Die.parse(amount)} if isinstance(amount, str) else {}

        def mend(state: State, roll: State) -> Changes:
            mended = np.maximum(roll.mended if dice else int(amount), 0)
            return {UNREPAIRED: np.maximum(state[UNREPAIRED] - mended, 0)}

        def tell(before: State, roll: State, after: State) -> str:
            rolled = f" ({roll.mended} on {amount})" if dice else ""
            mended, left = before[UNREPAIRED] - after[UNREPAIRED], after[UNREPAIRED]
            return f"Repairs{rolled} mend {mended} hull, leaving {left} damage."

        crowd.apply(mend, dice, tell)

    def _sink(self, crowd: Crowd) -> None:
        crowd.assign({"ending": self.sunk}, lambda *_: f"{GOES_ON} The ship is wrecked.")
        crowd.stop()
