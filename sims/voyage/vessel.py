"""What goes from leg to leg of a voyage."""

from dataclasses import dataclass

from sims.arrays import Floats
from sims.language.house import House
from sims.language.moments import Moment
from sims.program.nodes import Sights
from sims.program.state import Changes, State
from sims.program.variables import hidden
from sims.voyage.hull import Hull
from sims.voyage.moments import DAY_START, HULL_DAMAGE, PORT
from sims.voyage.plan import ShipPlan
from sims.voyage.rules import GameRules

CLOCK = hidden("clock")  # The tally of ticks that have passed.


@dataclass(frozen=True)
class Vessel:
    """A ship under its house rules. A game subclasses it to add its own parts and metrics.

    Time is counted in whole ticks, so many to a `day`.
    """

    house: House
    hull: Hull
    day: int

    @property
    def tallies(self) -> tuple[str, ...]:
        return CLOCK, HULL_DAMAGE

    @property
    def extra_units(self) -> dict[str, str]:
        """The units of any metrics that a variant adds to the game's."""
        return {}

    @property
    def start(self) -> dict[str, int]:
        """The columns that last for the whole voyage."""
        return {"leg": 0, "unrepaired": 0}

    @property
    def sights(self) -> Sights:
        """What the players know when they make a choice."""
        return {
            "days_left": lambda state: -(-state.left // self.day),
            "leg": lambda state: state.leg,
            **({"damage": lambda state: state.unrepaired} if self.hull.points else {}),
        }

    def days_out(self, state: State) -> Floats:
        return state[CLOCK] / self.day

    def results(self, end: State) -> Changes:
        """The game's own metrics for the whole voyage."""
        return {}


def fit_out(rules: GameRules, ship: ShipPlan, *moments: Moment) -> tuple[House, Hull]:
    """The house rules of a voyage that meets these moments, and the hull that they can damage."""
    hull = Hull(ship.hull)
    return House.of(rules.house_rules, DAY_START, PORT, *moments, toll=hull), hull
