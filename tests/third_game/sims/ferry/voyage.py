"""Several rivers in a row, one on each leg."""

from dataclasses import dataclass

from sims.ferry.crossing import Crossing

from sims.config.schema import Count
from sims.program.ending import Ending
from sims.voyage.leg import Leg
from sims.voyage.plan import LegPlan, Plan, ShipPlan
from sims.voyage.vessel import Vessel, fit_out
from sims.voyage.voyage import Voyage

SWEPT = Ending("swept")


class Boat(ShipPlan):
    oars: Count = 0


PLAN = Plan[Boat, LegPlan]


@dataclass(frozen=True)
class River(Leg):
    crossing: Crossing

    start = Crossing.start

    def sail(self, ships):
        ships.apply(self.crossing.step, self.crossing.dice)
        ships.when(lambda state: state.swept > 0, SWEPT.befall)


def set_up(rules, *, plan):
    boat = Vessel(*fit_out(rules, plan.ship), day=1)
    crossing = Crossing(rules.river.current, plan.ship.oars)
    numbered = enumerate(plan.legs, 1)
    legs = tuple(River(boat, n, "a river", 0, leg.repair, crossing) for n, leg in numbered)
    return boat.house.around(Voyage(boat, legs, plan.goal, endings=(SWEPT,)))
