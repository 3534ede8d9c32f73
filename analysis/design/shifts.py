"""An answer that moved between two rule sets."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace

from analysis.catalogue.wording import figure, give_or_take, in_words, listing, told_apart
from analysis.running.exact import rounded
from analysis.running.question import Question

COLUMNS = (
    "study",
    "inputs",
    "metric",
    "unit",
    "before",
    "after",
    "difference",
    "ci_low",
    "ci_high",
    "method",
    "trials",
    "effect",
    "sentence",
)


@dataclass(frozen=True)
class Shift:
    """An answer that moved. It is exact if it took no trials.

    If it depends on choices that the goal cannot decide, it says whether it `takes_ties`, and has
    the answers from playing them the `other_way`.
    """

    question: Question
    unit: str
    before: float
    after: float
    half_width: float = 0
    trials: int = 0
    takes_ties: bool = False
    other_way: tuple[float, float] | None = None
    early_endings: tuple[str, ...] = ()

    def with_ties_taken(self, before: float, after: float) -> "Shift":
        """Given those answers, or NaN where they are the same. It leads with a way that moved."""
        if math.isnan(before) and math.isnan(after):
            return self
        before = self.before if math.isnan(before) else before
        after = self.after if math.isnan(after) else after
        if self.is_a_change:
            return replace(self, other_way=(before, after))
        declined = self.before, self.after
        return replace(self, before=before, after=after, takes_ties=True, other_way=declined)

    @property
    def difference(self) -> float:
        return rounded(self.after - self.before)

    @property
    def is_a_change(self) -> bool:
        if math.isnan(self.before) and math.isnan(self.after):
            return False
        return not math.isclose(self.before, self.after, rel_tol=1e-9, abs_tol=1e-12)

    @property
    def is_clear(self) -> bool:
        """Whether it is more than sampling noise."""
        return not (self.trials and abs(self.difference) <= self.half_width)

    @property
    def effect(self) -> float:
        return effect(self.before, self.after, self.unit)

    @property
    def sentence(self) -> str:
        return self.qualified(self._movement)

    def qualified(self, sentence: str) -> str:
        """A sentence on this shift, followed by the other way if ties decide it."""
        if self.other_way is None:
            return sentence
        this, that = ("taken", "declined") if self.takes_ties else ("declined", "taken")
        before, after = self.other_way
        now, was = told_apart(after, before, self.unit)
        if math.isnan(before) or math.isnan(after):
            other = was if math.isnan(after) else now
        elif Shift(self.question, self.unit, before, after).is_a_change:
            other = f"{now}, from {was}"
        else:
            other = f"{figure(after, self.unit)}, as before"
        return (
            f"{sentence.removesuffix('.')}, if tied choices are {this}. If they are {that}: "
            f"{other}. The goal cannot tell the two apart."
        )

    @property
    def _movement(self) -> str:
        now, was = told_apart(self.after, self.before, self.unit)
        if math.isnan(self.after):
            return f"{self.question.answer(was)} before the change, with no such figure after it."
        if math.isnan(self.before):
            return f"{self.question.answer(f'about {now}' if self.trials else now)} (a new figure)."
        answer = (
            f"{self.question.answer(now)}, {'up' if self.difference > 0 else 'down'} from {was}"
        )
        if self.early_endings and self.unit != "chance" and "given" not in self.question.given:
            endings = " or ".join(f"“{in_words(each)}”" for each in self.early_endings)
            answer += f", counting those that end early as {endings}"
        if not self.trials:
            return f"{answer}."
        noise = "" if self.is_clear else "; this may be sampling noise"
        return f"{answer} ({give_or_take(self.half_width, self.unit)}{noise})."

    def cells(self) -> dict[str, object]:
        question = self.question
        derived = {
            "study": question.study,
            "inputs": listing(question.inputs),
            "metric": question.metric,
            "ci_low": self.difference - self.half_width,
            "ci_high": self.difference + self.half_width,
            "method": "same dice" if self.trials else "exact",
        }
        return {name: derived[name] if name in derived else getattr(self, name) for name in COLUMNS}


def effect(before: float, after: float, unit: str) -> float:
    """The size of a change, from 0 to 1. An average's is relative to the larger of its values."""
    if not math.isfinite(after - before):
        return 1.0
    return abs(after - before) / (1 if unit == "chance" else max(abs(before), abs(after), 1))


def largest_first(shifts: Iterable[Shift]) -> list[Shift]:
    return sorted(shifts, key=lambda shift: -round(shift.effect, 9))
