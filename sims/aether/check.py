"""The d20 roll behind every check and save: the kept die and a bonus, against a DC."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

from sims.aether.advantage import KeptDie
from sims.aether.moments import LEANS
from sims.aether.roller import Roller, bonus_die
from sims.aether.terms import ROLLS
from sims.arrays import Ints
from sims.dice.die import Die
from sims.language.house import House
from sims.language.meetings import Facts, Names, Occasion, nothing
from sims.language.moments import BEFORE, Moment, prepared
from sims.program.builder import Body
from sims.program.nodes import Rolls
from sims.program.state import GOES_ON, Changes, State
from sims.program.variables import offered

_DIE = offered("die")
_BONUS = offered("bonus")
_EXHAUSTION = offered("exhaustion")
_TOTAL = offered("total")
_DC = offered("dc")


@dataclass(frozen=True)
class Check:
    """A check or save with the `usual` die. `edge` is added to whatever bonus the roller has.

    `roll` is a study's input: normal, advantage, disadvantage, or dice to roll instead. `adjusted`
    are the names that house rules change before the roll, which they write with the `prefix`.
    """

    name: str
    usual: str
    roller: Roller
    roll: str = "normal"
    edge: int = 0
    has_advantage: bool = False  # From the rules themselves, whatever the `roll`.
    is_save: bool = False
    adjusted: frozenset[str] = frozenset()
    prefix: str = ""

    def under(self, house: House, moment: Moment, prefix: str = "") -> "Check":
        """This check as the house rules' `before` texts leave it."""
        if any(isinstance(bonus, str) for bonus in self.roller.bonuses):
            why = "this bonus has dice, which are not rolled yet, so it cannot be read or set."
            for rule in house.on(moment):
                rule.only_adds_to(f"{prefix}bonus", BEFORE, why)
        changed = (name for name in house.changes(moment, BEFORE) if name.startswith(prefix))
        adjusted = frozenset(name.removeprefix(prefix) for name in changed)
        return replace(self, adjusted=adjusted, prefix=prefix)

    @cached_property
    def kept(self) -> KeptDie:
        asked, tires_at = ROLLS.get(self.roll, 0), self.roller.tires_at(self.is_save)
        notation = self.usual if self.roll in ROLLS else self.roll
        leans = self.has_advantage or asked > 0, asked < 0
        swayed = LEANS if self.adjusted.intersection(LEANS) else ()
        columns = tuple(prepared(self.prefix + name) for name in swayed)
        return KeptDie(self.name, notation, self.roller, *leans, tires_at, columns)

    @cached_property
    def dice(self) -> Rolls:
        bonuses = (bonus for bonus in self.roller.bonuses if isinstance(bonus, str))
        return {**self.kept.dice, **{bonus_die(self.name, x): Die.parse(x) for x in bonuses}}

    @property
    def ready(self) -> Facts:
        """What is known of it before the roll."""
        return {
            f"{self.prefix}bonus": lambda state: self.roller.fixed_bonus(state) + self.edge,
            f"{self.prefix}advantage": lambda state: self.kept.advantage,
            f"{self.prefix}disadvantage": self.kept.has_disadvantage,
        }

    def rolled(self, state: State, roll: State) -> tuple[Ints, Ints | int, Ints | int]:
        """The kept die, all that is added to it, and the roller's level of Exhaustion."""
        roller, level = self.roller, self.roller.level(state)
        added = self.edge - roller.penalty(level)
        if "bonus" in self.adjusted:
            usual = roller.fixed_bonus(state) + self.edge
            added = added + state[prepared(f"{self.prefix}bonus")] - usual
        bonus = roller.rolled_bonus(self.name, state, roll) + added
        return self.kept.face(state, roll), bonus, level


def against_dc(
    check: Check,
    house: House,
    moment: Moment,
    dc: int | Callable[[State], Ints],
    outcome: Callable[[State], Changes],
    title: str,
    tell_outcome: Callable[[State, State], str],
    then: Body = nothing,
) -> Occasion:
    """A check against a DC, at a moment where house rules may step in before `outcome`.

    A replay tells it under its `title`, on the line already begun.
    """
    check, usual_dc = check.under(house, moment), dc if callable(dc) else lambda state: dc

    def rolled(state: State, roll: State) -> Names:
        die, bonus, level = check.rolled(state, roll)
        names: Names = {offered(name): 0 for name in moment.changes}
        names |= {_DIE: die, _BONUS: bonus, _EXHAUSTION: level, _TOTAL: die + bonus}
        return names | {_DC: state[prepared("dc")] if "dc" in check.adjusted else usual_dc(state)}

    def tell(now: State, roll: State) -> str:
        return f"{GOES_ON} {title} {tell_roll(check, now, roll)} against DC {now[_DC]}"

    return Occasion(
        *(moment, check.dice, rolled, outcome, tell),
        _tell_bare_outcome if house.replaces(moment) else tell_outcome,
        then,
        ready={**check.ready, "dc": usual_dc, "exhaustion": check.roller.level},
        known={"failed": lambda now: shortfall(now) > 0, "exhaustion": check.roller.level},
    )


def shortfall(now: State) -> Ints:
    """How far a check's total is under its DC. It succeeds at 0 or less."""
    return now[_DC] - now[_TOTAL]


def _tell_bare_outcome(now: State, after: State) -> str:
    return ": failure." if shortfall(now) > 0 else ": success."


def tell_roll(check: Check, state: State, roll: State) -> str:
    """Such as "14 on 1d20 +5 -2 Exhaustion = 17"."""
    die, bonus, level = check.rolled(state, roll)
    lean, faces = int(check.kept.lean(state)), list(roll[f"{check.name}:dice"])
    if lean and check.kept.rolls_twice:
        faces += list(roll[f"{check.name} again:dice"])
    words = f"{die} on {check.kept.notation}"
    words += {1: " with Advantage", 0: "", -1: " with Disadvantage"}[lean]
    words += f" ({', '.join(map(str, faces))})" if len(faces) > 1 else ""
    words += f" {int(bonus + check.roller.penalty(level)):+}"
    if isinstance(own := check.roller.bonuses[int(check.roller.who(state))], str):
        words += f" ({check.roller.rolled_bonus(check.name, state, roll)} on {own})"
    words += f" -{penalty} Exhaustion" if (penalty := check.roller.penalty(level)) else ""
    return f"{words} = {die + bonus}"
