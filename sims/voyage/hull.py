"""A ship's hull: the damage that it carries, and mending it."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from sims.dice.die import Die
from sims.program.builder import Builder
from sims.program.state import GOES_ON, Changes, State
from sims.voyage.ending import WRECKED
from sims.voyage.moments import HULL_DAMAGE


@dataclass(frozen=True)
class Hull:
    """The ship is wrecked when its `unrepaired` damage reaches the `points`, if it has any."""

    points: int | None

    name = HULL_DAMAGE  # What house rules call the damage.

    def take(self, ships: Builder, column: str) -> None:
        """Suffer the damage in this column."""
        if (points := self.points) is None:
            return

        def suffer(state: State, roll: State) -> Changes:
            return {"unrepaired": np.clip(state.unrepaired + state[column], 0, points)}

        ships.apply(suffer, {}, partial(_tell_damage, column, points))
        sink = partial(WRECKED.befall, words=f"{GOES_ON} The ship is wrecked.")
        ships.when(lambda state: state.unrepaired >= points, sink)

    def mend(self, ships: Builder, amount: int | str) -> None:
        """Repair so many points, or as many as these dice give."""
        if self.points is None or not amount:
            return
        dice = {"mended": Die.parse(amount)} if isinstance(amount, str) else {}

        def mend(state: State, roll: State) -> Changes:
            mended = np.maximum(roll.mended if dice else int(amount), 0)
            return {"unrepaired": np.maximum(state.unrepaired - mended, 0)}

        ships.apply(mend, dice, partial(_tell_repairs, amount))


def note_on_damage(*dice: str) -> str:
    """What a reader should know if any of these dice can roll negative damage."""
    is_clamped = any(Die.parse(each).faces[0] < 0 for each in dice)
    return "Damage that is rolled under 0 counts as 0." if is_clamped else ""


def _tell_damage(column: str, points: int, before: State, roll: State, after: State) -> str:
    total = max(before.unrepaired + before[column], 0)
    return f"{GOES_ON} Damage so far: {total} of {points} hull." if before[column] else ""


def _tell_repairs(amount: int | str, before: State, roll: State, after: State) -> str:
    rolled = f" ({roll.mended} on {amount})" if isinstance(amount, str) else ""
    mended = before.unrepaired - after.unrepaired
    return f"Repairs{rolled} mend {mended} hull, leaving {after.unrepaired} damage."
