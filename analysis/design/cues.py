"""What a side can go by when it makes a choice, and tests of it in a player's words."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from enum import Enum
from functools import cached_property

import numpy as np

from analysis.catalogue.wording import amount, joined, spaced
from sims.arrays import Bools, Floats, Ints
from sims.solve.offers import Offers

Pair = tuple[str, str]


class Relation(Enum):
    AT_LEAST = "{} or more"
    AT_MOST = "{} or less"
    EXACTLY = "{}"


@dataclass(frozen=True, eq=False)
class Cue:
    """A value at each offer of a choice, or NaN where it has ceased to matter.

    Values that are not amounts have `names`. One that `is_place` is told as "at Near".
    """

    label: str
    values: Floats
    names: Sequence[str] = ()
    is_place: bool = False

    def among(self, offers: Bools | Ints) -> "Cue":
        return replace(self, values=self.values[offers])

    @cached_property
    def distinct(self) -> Floats:
        return np.unique(self.values[~np.isnan(self.values)])

    def spelt(self, value: float) -> str:
        return spaced(self.names[int(value)]) if self.names else amount(value, 6)

    def being(self, words: str) -> str:
        return f"at {words}" if self.is_place else f"{self.label} is {words}"

    def words(self, test: "Cutoff") -> str:
        met = self.distinct[test.of(self.distinct)]
        if self.names or len(met) == 1:
            return self.being(joined([*map(self.spelt, met)], " or "))
        return self.being(test.relation.value.format(self.spelt(test.value)))


@dataclass(frozen=True, eq=False)
class Margin(Cue):
    """The least that must be added to a `variable`, or with a `sign` of -1 taken from it."""

    variable: str = ""
    sign: int = 1

    def words(self, test: "Cutoff") -> str:
        def nudge(size: float) -> str:
            return f"{self.sign * size:+g} to {self.variable}"

        if test.relation is Relation.AT_MOST:
            return f"{nudge(test.value)} changes the result"
        if test.relation is Relation.AT_LEAST:
            return (
                f"{nudge(self.distinct[self.distinct < test.value][-1])} leaves the result as it is"
            )
        return f"it takes just {nudge(test.value)} to change the result"


@dataclass(frozen=True, eq=False)
class Countdown(Cue):
    """How many of a loop's `turns` come after this one. `whose` says which loop, if need be."""

    turns: str = ""
    whose: str = ""

    def being(self, words: str) -> str:
        turn = self.turns.removesuffix("s") + self.whose
        if words == "0":
            return f"this is the last {turn}"
        counted = f"{turn} is" if words == "1" else f"{self.turns}{self.whose} are"
        return f"{words.replace('less', 'fewer')} {counted} still to come"


@dataclass(frozen=True)
class Cutoff:
    cue: Cue
    relation: Relation
    value: float

    def of(self, values: Floats) -> Bools:
        if self.relation is Relation.EXACTLY:
            return np.equal(values, self.value)
        return values >= self.value if self.relation is Relation.AT_LEAST else values <= self.value

    @property
    def holds(self) -> Bools:
        return self.of(self.cue.values)

    def __str__(self) -> str:
        return self.cue.words(self)


def all_of(tests: Sequence[Cutoff]) -> str:
    """With two bounds on one amount told as a range."""
    words: dict[str, None] = {}
    for test in tests:
        cue, same = test.cue, [each for each in tests if each.cue is test.cue]
        if isinstance(cue, Margin) or not same[1:]:
            words[str(test)] = None
            continue
        met = cue.distinct[np.all([each.of(cue.distinct) for each in same], axis=0)]
        ends = dict.fromkeys(map(cue.spelt, met if cue.names else [*met[:1], *met[-1:]]))
        words[cue.being(joined([*ends], " or ") if cue.names else " to ".join(ends))] = None
    return " and ".join(words)


def cues_of(offers: Offers, compared: Collection[Pair]) -> list[Cue]:
    """The visible variables that vary, the gaps between `compared` ones, and the margins."""
    sees = {name: np.asarray(column, float) for name, column in offers.sees.items()}
    plain = {
        name: _countdown(name, values, offers.counters)
        if name in offers.counters
        else Cue(spaced(name), values, offers.names.get(name, ()), name in offers.places)
        for name, values in sees.items()
    }
    plain = {name: cue for name, cue in plain.items() if len(cue.distinct) > 1}
    gaps = [
        Cue(f"{plain[one].label} minus {plain[other].label}", sees[one] - sees[other])
        for one, other in dict.fromkeys(compared)
        if one in plain and other in plain
    ]
    margins = [
        Margin(_margin_label(spaced(name), sign), values, variable=spaced(name), sign=sign)
        for (name, sign), values in offers.margins.items()
    ]
    return [cue for cue in (*plain.values(), *gaps, *margins) if len(cue.distinct) > 1]


def known(cues: Sequence[Cue]) -> list[Cue]:
    """Where a variable no longer matters the solver forgets it, but a player would still read it.

    Advice that tested it there would be followed in ways that were never priced.
    """
    return [cue for cue in cues if len(cue.distinct) > 1 and not np.isnan(cue.values).any()]


def best_tests(cues: Sequence[Cue], stakes: Floats, among: Bools) -> Iterator[Cutoff]:
    """For each cue and relation, the test that picks out the most stakes from these offers."""
    for cue in cues:
        values, groups = np.unique(cue.values[among], return_inverse=True)
        if len(values) < 2:
            continue
        gains = np.bincount(groups, stakes[among])
        yield Cutoff(cue, Relation.AT_LEAST, values[1 + np.cumsum(gains[::-1])[::-1][1:].argmax()])
        yield Cutoff(cue, Relation.AT_MOST, values[np.cumsum(gains)[:-1].argmax()])
        if 0 < (single := gains.argmax()) < len(values) - 1:
            yield Cutoff(cue, Relation.EXACTLY, values[single])


def _countdown(name: str, values: Floats, counters: Collection[str]) -> Countdown:
    """From a name such as "turns left of line 2". The line is told only among several loops."""
    turns, _, whose = name.partition(" left")
    if sum(each.startswith(turns) for each in counters) == 1:
        whose = ""
    return Countdown(f"{turns}{whose} still to come", values, turns=turns, whose=whose)


def _margin_label(variable: str, sign: int) -> str:
    return f"the {'rise' if sign > 0 else 'fall'} in {variable} that changes the result"
