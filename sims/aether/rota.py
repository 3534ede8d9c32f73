"""Who sits at a mage helm each day, and who rests."""

from dataclasses import dataclass

import numpy as np

from sims.aether.helm import FAILED, Helm
from sims.aether.mages import Mages
from sims.aether.roller import picked
from sims.arrays import Bools, Ints
from sims.program.state import State


@dataclass(frozen=True)
class Rota:
    """The mages of one ship, taking turns.

    Its state is the `seat` (which mage has the helm), that mage's `streak` of days in a row, each
    mage's level of Exhaustion, and the `peak` of those. Only the seated mage has a streak, because
    a day off ends it.
    """

    helm: Helm
    rest_every: int | None

    @property
    def mages(self) -> Mages:
        return self.helm.mages

    @property
    def start(self) -> dict[str, int]:
        return dict.fromkeys(("seat", "streak", "peak", FAILED, *self.mages.levels), 0)

    def hand_over(self, state: State) -> dict[str, Ints]:
        """Each morning, the next living mage takes over if the turn is up."""
        mages, count = self.mages, len(self.mages.levels)
        if count == 1:
            return {}
        seat, turn = state.seat, self.rest_every or max(1, self.helm.rules.free_days)
        relieved = (state.streak >= turn) | ~mages.is_alive(mages.seated(state))
        for places in reversed(range(1, count)):
            other = (state.seat + places) % count
            level = np.asarray(picked(other, [state[level] for level in mages.levels]))
            seat = np.where(relieved & mages.is_alive(level), other, seat)
        return {"seat": seat, "streak": state.streak * (seat == state.seat)}

    def must_rest(self, state: State) -> Bools:
        """Whether the ship must stand still today: the turn is up and nobody has taken over."""
        if self.rest_every is None:
            return np.zeros(np.shape(state.streak), bool)
        return state.streak >= self.rest_every

    def rest(self, state: State, days: Bools | int) -> dict[str, Ints]:
        """Whole days with everyone off the helm."""
        return self.mages.rested(state, days) | {"streak": np.where(days, 0, state.streak)}

    def sit(self, state: State) -> dict[str, Ints]:
        """A helm day begins, after whatever the night has done for the seated mage."""
        changes = {"streak": state.streak + 1}
        if self.helm.rules.nightly_rest != "none":
            for mage, level in enumerate(self.mages.levels):
                changes[level] = self.mages.healed(state[level], state.seat == mage)
        return changes
