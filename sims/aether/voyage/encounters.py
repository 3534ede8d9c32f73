"""What a ship meets on a leg: patrols and hazards."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from sims.aether.chase import CAUGHT, Chase
from sims.aether.hazard import HITS, UNTRIED, Hazard
from sims.aether.patrol import Patrol
from sims.aether.voyage.crew import Post
from sims.aether.voyage.ending import SAILING, SEIZED, UNRESOLVED, WRECKED, is_sailing
from sims.arrays import Bools
from sims.dice.die import Die
from sims.engine.crowd import Crowd
from sims.engine.state import Changes, State

MAX_CHASE_ROUNDS = 1_000
# Held only while an encounter lasts, and 0 between them.
SCRATCH = {"sighted": 0, "band": 0, "hit": UNTRIED}


@dataclass(frozen=True)
class Patrols:
    """Each day a patrol may appear. A ship that has a `chase` runs from it."""

    chance: float
    patrol: Patrol
    talker: Post
    chase: Chase | None
    pilot: Post

    def meet(self, ships: Crowd) -> None:
        ships.apply(self._look_out, {"patrol": Die.coin(self.chance)}, self._tell_sighting)
        ships.when(lambda state: state.sighted == 1, self._encounter)

    def _look_out(self, state: State, roll: State) -> Changes:
        return {"sighted": roll.patrol * is_sailing(state)}

    def _tell_sighting(self, before: State, roll: State, after: State) -> str:
        if not after.sighted:
            return ""
        return f"    A patrol appears{', and the ship runs' if self.chase else ''}."

    def _encounter(self, ships: Crowd) -> None:
        if self.chase:
            self._run(self.chase, ships)
        ships.when(lambda state: state.sighted == 1, self._stop)

    def _run(self, chase: Chase, ships: Crowd) -> None:
        def one_round(state: State, roll: State) -> Changes:
            return {"band": chase.next_band(state.band, roll, *self.pilot.holder(state))}

        def tell(before: State, roll: State, after: State) -> str:
            return (
                f"      Chase {chase.tell_round(before, roll, after, *self.pilot.holder(before))}"
            )

        def finish(state: State, roll: State) -> Changes:
            ending = np.where(chase.is_over(state), SAILING, UNRESOLVED)
            return {"sighted": state.band == CAUGHT, "band": 0, "ending": ending}

        ships.apply(lambda state, roll: chase.start, {})
        ships.repeat(
            lambda state: ~chase.is_over(state),
            lambda running: running.apply(one_round, chase.dice, tell),
            MAX_CHASE_ROUNDS,
        )
        ships.apply(finish, {})

    def _stop(self, ships: Crowd) -> None:
        def inspect(state: State, roll: State) -> Changes:
            fined, seized = self.patrol.inspect(roll, *self.talker.holder(state))
            fines = state.fines + fined * self.patrol.rules.fine
            return {"sighted": 0, "fines": fines, "ending": np.where(seized, SEIZED, SAILING)}

        def tell(before: State, roll: State, after: State) -> str:
            return f"    Stopped. {self.patrol.tell_inspection(roll, *self.talker.holder(before))}"

        ships.apply(inspect, self.patrol.dice, tell)


@dataclass(frozen=True)
class Danger:
    """A hazard, against the hull that the ship has left."""

    hazard: Hazard
    pilot: Post
    hull: int | None

    def meet(self, ships: Crowd) -> None:
        hazard, holder = self.hazard, self.pilot.holder
        ships.apply(
            lambda state, roll: {"hit": hazard.steer(roll, *holder(state))},
            hazard.check.dice,
            lambda before, roll, after: f"  {hazard.tell_steering(roll, *holder(before))}",
        )
        for hit in HITS:
            ships.when(partial(_took, hit), partial(self._strike, hit))
        ships.apply(lambda state, roll: hazard.start, {})

    def _strike(self, hit: int, ships: Crowd) -> None:
        def strike(state: State, roll: State) -> Changes:
            damage = state.damage + self.hazard.damage(hit, roll)
            wrecked = self.hull is not None and damage >= self.hull
            return {"damage": damage, "ending": np.where(wrecked, WRECKED, SAILING)}

        def tell(before: State, roll: State, after: State) -> str:
            total = f"{after.damage} of {self.hull} hull" if self.hull else after.damage
            wrecked = " The ship is wrecked." if after.ending == WRECKED else ""
            return f"    {self.hazard.tell_damage(hit, roll)} Damage so far: {total}.{wrecked}"

        ships.apply(strike, self.hazard.damage_dice(hit), tell)


def _took(hit: int, state: State) -> Bools:
    return np.equal(state.hit, hit)
