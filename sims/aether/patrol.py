"""Being stopped by a patrol and asked for a helm licence."""

from dataclasses import dataclass, replace
from functools import partial

from sims.aether.check import Check, against_dc, shortfall
from sims.aether.moments import PATROL
from sims.aether.roller import Bonus, Roller
from sims.aether.rules import AetherRules, PatrolRules
from sims.arrays import Bools
from sims.dice.die import Die
from sims.language.house import House
from sims.program.builder import Builder
from sims.program.process import Process
from sims.program.state import GOES_ON, Changes, State
from sims.program.variables import hidden

FOUND_OUT = hidden("found out")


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
    ending_names = ("seized",)

    @property
    def start(self) -> dict[str, int]:
        return {"stopped": 0, "fined": 0, "seized": 0, FOUND_OUT: 0}

    def run(self, builder: Builder) -> None:
        builder.repeat(lambda state: ~self.is_over(state), self._stop)

    def inspect(self, builder: Builder) -> None:
        """One showing of the licence. A replay tells it on the line already begun."""
        if self.licence == "fake":
            self._bluff(builder)
            return
        builder.assign({}, partial(_tell_licence, self.licence))
        if self.licence == "none":
            self._punish(builder)

    def is_over(self, state: State) -> Bools:
        return (state.seized > 0) | (state.stopped >= self.stops)

    def results(self, end: State) -> Changes:
        return {"fined": end.fined, "seized": end.seized}

    def _stop(self, builder: Builder) -> None:
        builder.apply(lambda state, roll: {"stopped": state.stopped + 1}, {}, _tell_stop)
        self.inspect(builder)

    def _bluff(self, builder: Builder) -> None:
        def punish(body: Builder) -> None:
            if not self.house.replaces(PATROL):
                body.when(lambda state: state[FOUND_OUT] == 1, self._punish)

        check = Check("deception", self.rules.dice, self.talker, self.roll)
        dc, title = self.rules.fake_dc, "A fake licence, Deception"
        at = against_dc(check, self.house, PATROL, dc, _found_out, title, _tell_bluff, punish)
        self.house.meet(builder, replace(at, undone={"seized": 0}))

    def _punish(self, builder: Builder) -> None:
        chance, fine = self.rules.seizure_chance, self.rules.fine
        dice = {"seizure": Die.coin(float(chance))} if 0 < chance < 1 else {}

        def punish(state: State, roll: State) -> Changes:
            seized = roll.seizure if dice else int(chance)
            return {"seized": seized, "crowns": (1 - seized) * fine}

        builder.apply(punish, dice, partial(_tell_penalty, fine))
        builder.apply(lambda state, roll: {"fined": state.fined | (1 - state.seized)}, {})


def _found_out(now: State) -> Changes:
    return {FOUND_OUT: shortfall(now) > 0}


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


def _tell_stop(before: State, roll: State, after: State) -> str:
    return f"Stop {after.stopped}:"


def _tell_licence(licence: str, before: State, roll: State, after: State) -> str:
    words = "The licence is real: waved on." if licence == "real" else "There is no licence"
    return f"{GOES_ON} {words}"


def _tell_bluff(now: State, after: State) -> str:
    return "" if after[FOUND_OUT] else ": waved on."


def _tell_penalty(fine: int, before: State, roll: State, after: State) -> str:
    penalty = "the ship is seized" if after.seized else f"fined {fine:,} Crowns"
    return f"{GOES_ON}: {penalty}."
