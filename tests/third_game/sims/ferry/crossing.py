from dataclasses import dataclass

from sims import Die, Mechanic


@dataclass(frozen=True)
class Crossing(Mechanic):
    current: int
    oars: int

    start = {"rowed": 0, "swept": 0}
    dice = {"rowing": Die.parse("1d6")}

    def step(self, state, roll):
        return {"rowed": 1, "swept": roll.rowing + self.oars < self.current}

    def is_over(self, state):
        return state.rowed > 0

    def results(self, end):
        return {"across": end.swept == 0}


def set_up(rules, *, oars):
    return Crossing(rules.river.current, oars)
