"""Being stopped by a patrol and asked for a helm licence."""

from dataclasses import dataclass
from functools import partial

from sims.aether.check import Bonus, Check, Roller, shortfall
from sims.aether.moments import PATROL
from sims.aether.rules import AetherRules, PatrolRules
from sims.arrays import Bools
from sims.dice.die import Die
from sims.engine.crowd import Crowd
from sims.engine.mechanic import Process
from sims.engine.state import GOES_ON, Changes, State
from sims.language.house import House, Occasion


@dataclass(frozen=True)
class Patrol(Process):
    """A ship that is seized meets no more patrols."""

    rules: PatrolRules
    house: House
    licence: str
    talker: Roller
    roll: str = "normal"
    stops: int = 1

    tallies = ("crowns",)

    @property
    def start(self) -> dict[str, int]:
        return {"stopped": 0, "fined": 0, "seized": 0, "#found out": 0}

    def run(self, crowd: Crowd) -> None:
        crowd.repeat(lambda state: ~self.is_over(state), self._stop)

    def inspect(self, crowd: Crowd) -> None:
        """One showing of the licence. Its telling carries on the caller's line."""
        if self.licence == "real":
            crowd.assign({}, lambda *_: f"{GOES_ON} The licence is real: waved on.")
        elif self.licence == "none":
            crowd.assign({}, lambda *_: f"{GOES_ON} There is no licence")
            self._punish(crowd)
        else:
            self.house.meet(crowd, self._deception)
            crowd.when(lambda state: state["#found out"] == 1, self._punish)

    def is_over(self, state: State) -> Bools:
        return (state.seized > 0) | (state.stopped >= self.stops)

    def results(self, end: State) -> Changes:
        return {"fined": end.fined, "seized": end.seized}

    def _stop(self, crowd: Crowd) -> None:
        crowd.apply(
            lambda state, roll: {"stopped": state.stopped + 1},
            {},
            lambda before, roll, after: f"Stop {after.stopped}:",
        )
        self.inspect(crowd)

    @property
    def _deception(self) -> Occasion:
        check = Check.asked("deception", self.rules.dice, self.talker, self.roll)
        return Occasion(
            PATROL,
            check.dice,
            partial(check.against, self.rules.fake_dc),
            lambda now: {"#found out": shortfall(now) > 0},
            lambda now, roll: (
                f"{GOES_ON} A fake licence, Deception {check.tell_against(now, roll)}"
            ),
            lambda now, after: "" if after["#found out"] else ": waved on.",
        )

    def _punish(self, crowd: Crowd) -> None:
        chance, fine = self.rules.seizure_chance, self.rules.fine
        dice = {"seizure": Die.coin(float(chance))} if 0 < chance < 1 else {}

        def punish(state: State, roll: State) -> Changes:
            seized = roll.seizure if dice else int(chance)
            return {"seized": seized, "crowns": (1 - seized) * fine}

        def tell(before: State, roll: State, after: State) -> str:
            return (
                f"{GOES_ON}: {'the ship is seized' if after.seized else f'fined {fine:,} Crowns'}."
            )

        crowd.apply(punish, dice, tell)
        crowd.apply(lambda state, roll: {"fined": state.fined | (1 - state.seized)}, {})


def set_up(
    rules: AetherRules,
    *,
    licence: str,
    deception_bonus: Bonus,
    stops: int,
    deception_roll: str = "normal",
) -> Process:
    house, talker = House.of(rules.house_rules, PATROL), Roller((deception_bonus,))
    return house.around(Patrol(rules.patrol, house, licence, talker, deception_roll, stops))
