"""One roll of any dice against a DC, which may be dice too. It belongs to no game."""

from dataclasses import dataclass

from sims.arrays import Bools
from sims.dice.die import Die
from sims.dice.reading import read_dice
from sims.dice.recounts import counts_in, note_on_recount
from sims.program.mechanic import Mechanic
from sims.program.state import Changes, State


@dataclass(frozen=True)
class RollAgainstDC(Mechanic):
    rolled: int | str
    dc: int | str

    has_rounds = False

    @property
    def start(self) -> dict[str, int]:
        return {"done": 0, "total": 0, "success": 0, "tie": 0}

    @property
    def dice(self) -> dict[str, Die]:
        sides = {"total": self.rolled, "dc": self.dc}
        return {name: Die.parse(side) for name, side in sides.items() if isinstance(side, str)}

    @property
    def note(self) -> str:
        sides = (read_dice(side) for side in (self.rolled, self.dc) if isinstance(side, str))
        return " ".join(filter(None, (note_on_recount(counts_in(side)) for side in sides)))

    def step(self, state: State, roll: State) -> Changes:
        total = roll.total if isinstance(self.rolled, str) else self.rolled
        dc = roll.dc if isinstance(self.dc, str) else self.dc
        return {"done": 1, "total": total, "success": total >= dc, "tie": total == dc}

    def is_over(self, state: State) -> Bools:
        return state.done > 0

    def results(self, end: State) -> Changes:
        return {"total": end.total, "success": end.success > 0, "tie": end.tie > 0}

    def tell(self, before: State, roll: State, after: State) -> str:
        def told(name: str, side: int | str) -> str:
            if isinstance(side, int):
                return str(side)
            return f"{roll[name]} on {side} ({', '.join(map(str, roll[f'{name}:dice']))})"

        return f"Rolled {told('total', self.rolled)} against {told('dc', self.dc)}."


def set_up(rules: object, *, dice: int | str, dc: int | str) -> RollAgainstDC:
    return RollAgainstDC(dice, dc)
