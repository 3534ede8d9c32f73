"""How far apart the ships of a chase are."""

from dataclasses import dataclass, replace

import numpy as np

from sims.aether.rules import ChaseRules
from sims.arrays import Bools, Ints
from sims.language.meetings import Occasion
from sims.program.nodes import Place
from sims.program.state import State
from sims.values import bare, titled

CAUGHT = -1


@dataclass(frozen=True)
class Bands:
    """`band` counts from 0 at the nearest. Below that is capture, and past the last is escape."""

    rules: ChaseRules

    @property
    def place(self) -> Place:
        """The band by its name, for advice on a choice."""
        return Place("band", (*map(titled, self.rules.bands),))

    def has_escaped(self, state: State) -> Bools:
        return state.band >= len(self.rules.bands)

    def is_caught(self, state: State) -> Bools:
        return state.band <= CAUGHT

    def in_gun_range(self, state: State) -> Ints:
        reached = set(map(bare, self.rules.gun_bands))
        # The last entry serves a chase that is over, whichever way it went.
        return np.array([*(bare(band) in reached for band in self.rules.bands), 0])[state.band]

    def moved(self, band: Ints, move: Ints) -> Ints:
        """So many bands further apart, with capture as the ruling has it."""
        nearest = 0 if self.rules.capture == "never" else CAUGHT
        band = np.minimum(np.maximum(band + move, nearest), len(self.rules.bands))
        if self.rules.capture == "reach_close":
            band = np.where((move < 0) & (band <= 0), CAUGHT, band)
        return band

    def offered_at(self, at: Occasion) -> Occasion:
        """House rules may read the band, and may end the chase either way."""
        facts = {"band": lambda state: state.band, "in_gun_range": self.in_gun_range}
        return replace(
            at,
            ready={**facts, **at.ready},
            facts=facts,
            known={**facts, "escaped": self.has_escaped, "caught": self.is_caught},
            verdicts={"escaped": {"band": len(self.rules.bands)}, "caught": {"band": CAUGHT}},
        )
