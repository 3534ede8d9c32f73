"""Folding Space, and how it compares with Void Speed."""

import math
from dataclasses import dataclass
from fractions import Fraction
from functools import partial

import numpy as np

from sims.dice.die import Die
from sims.program.builder import Builder
from sims.program.mechanic import Fixed
from sims.program.process import Process
from sims.program.state import Changes, State, Tell
from sims.values import InputError
from sims.voidspace.rating import ship_rating, void_days
from sims.voidspace.rules import FoldRules, VoidspaceRules
from sims.voidspace.terms import MAX_FOLDS


@dataclass(frozen=True)
class Fold(Process):
    """The time spent in the In-Between, which is rolled for each fold or for each jump."""

    rules: FoldRules
    folds: int
    jumps: int
    void_days: float

    tallies = ("days",)

    @staticmethod
    def of(rules: FoldRules, level: int, folds: int, void_days: float = 0) -> "Fold":
        return Fold(rules, folds, math.ceil(folds / (level * rules.folds_per_level)), void_days)

    @property
    def start(self) -> dict[str, int]:
        return {"rolled": 0}

    @property
    def dice(self) -> dict[str, Die]:
        return {"duration": Die.parse(self.rules.duration)}

    @property
    def note(self) -> str:
        unrated = math.isnan(self.void_days)
        notes = {
            "The Ship Rating table lacks this level, so there is no Void Speed.": unrated,
            "A duration that is rolled under 0 counts as 0.": self.dice["duration"].faces[0] < 0,
        }
        return " ".join(note for note, applies in notes.items() if applies)

    @property
    def rolls(self) -> int:
        return self.folds if self.rules.time_per == "fold" else self.jumps

    def run(self, builder: Builder) -> None:
        roll = partial(self.roll, tell=partial(_tell_so_far, self))
        builder.repeat(lambda _: np.array(True), roll, self.rolls)

    def roll(self, builder: Builder, tell: Tell) -> None:
        builder.apply(lambda state, _: {"rolled": state.rolled + 1}, {})
        builder.apply(lambda _, roll: {"days": np.maximum(roll.duration, 0)}, self.dice, tell)

    def results(self, end: State) -> Changes:
        return {"jumps": self.jumps, "possible": True, "void_days": self.void_days}


def out_of_reach(rules: FoldRules, level: int, folds: int) -> str:
    """Why a Navigator of this level cannot go so far, if they cannot."""
    if rules.chain or folds <= level * rules.folds_per_level:
        return ""
    return f"Navigator level {level} is too low for {folds} folds in one jump"


def set_up(
    rules: VoidspaceRules,
    *,
    navigator_level: int,
    folds: Fraction,
    helm: str,
    bonded: bool,
    mana: bool,
    knows_rune: bool,
    waygate: bool,
    clearance: int | None,
    **distance: object,
) -> Process:
    """Any distance in parsecs has already been turned into `folds`."""
    fold, whole_folds = rules.fold, math.ceil(folds)
    if whole_folds > MAX_FOLDS:
        raise InputError(f"parsecs: the trip is past the limit of {MAX_FOLDS:,} folds.")
    too_far = out_of_reach(fold, navigator_level, whole_folds)
    by_void = math.nan
    if navigator_level in rules.ship_rating:
        rating = ship_rating(rules, navigator_level, helm)
        by_void = float(void_days(rules, rating, folds * fold.parsecs))
    conditions = {
        "the Navigator is not bonded to the ship": bonded,
        "the Navigator cannot channel mana": mana,
        "the Navigator does not know the Waygate's rune": knows_rune,
        too_far: not too_far,
        "there is no Waygate to aim at": waygate,
        f"there is less than {fold.clearance_yards:,} yards of clearance": (
            clearance is None or clearance >= fold.clearance_yards
        ),
    }
    if missing := [words for words, met in conditions.items() if not met]:
        why = f"The ship cannot fold: {'; '.join(missing)}."
        answers = {"possible": 0, "days": math.nan, "jumps": math.nan, "void_days": by_void}
        return Fixed(tuple(answers.items()), why, why)
    return Fold.of(fold, navigator_level, whole_folds, by_void)


def tell_duration(fold: Fold, roll: State, after: State) -> str:
    rolled = f"{roll.duration} on {fold.rules.duration}"
    return f"{fold.rules.time_per.title()} {after.rolled}: {rolled} for its days"


def _tell_so_far(fold: Fold, before: State, roll: State, after: State) -> str:
    return f"{tell_duration(fold, roll, after)}, {after.days} so far."
