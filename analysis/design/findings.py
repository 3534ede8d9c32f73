"""What is found about one choice: the goal with it fixed, its verdicts, and advice."""

import math
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, replace
from enum import StrEnum

import numpy as np

from analysis.catalogue.wording import capitalised, captioned, joined, spaced
from analysis.design.coaching import Coach
from analysis.design.cues import Pair, cues_of
from analysis.design.instructions import Adviser
from analysis.design.policy_map import PolicyMap, options_map, policy_map
from analysis.display.goal_terms import GoalTerms
from analysis.running.exact import rounded, solved
from analysis.running.progress import counted
from analysis.running.shares import shares_of
from analysis.running.ties import WITH_TIES, if_different, taking_ties
from sims import InputError
from sims.arrays import Bools, Floats
from sims.program.habits import Habit, Way
from sims.program.nodes import Side
from sims.program.playing import GOAL, Play, Playing
from sims.solve.offers import Offers, yes_or_no
from sims.solve.policy import policy_of

MAX_OPTIONS = 120
_TIE = 1e-9
# A rule of thumb is good enough if it gives up no more than this share of what thinking earns.
_ENOUGH = 0.02
# States that best play never meets still count a little, so that advice holds after a slip too.
_UNMET = 1e-12
_NOTHING_SIMPLE = "No simple rule keeps most of what this choice is worth. The best that was found"


class Decision(StrEnum):
    """Which habit is as good as best play: always taking a choice, never, both or neither."""

    ALWAYS = "always"
    NEVER = "never"
    NO_DIFFERENCE = "no difference"
    DEPENDS = "depends"


@dataclass(frozen=True)
class Finding:
    """A row of the table. The first of a choice's rows has its picture.

    A choice `is_underrated` if thinking about it earns more than its `worth`.
    """

    cells: dict[str, object]
    policy: PolicyMap | None
    is_underrated: bool


def findings(
    playing: Playing, choices: Collection[str], terms: GoalTerms, compared: Collection[Pair]
) -> list[Finding]:
    if (best := _goal_of(playing)) == -math.inf:
        raise InputError("even under best play some trials never end, so the goal has no average.")
    policy = policy_of(playing)
    every = [Offers(policy, choice) for choice in choices]
    for offers in every:
        if len(offers.options) > MAX_OPTIONS:
            raise InputError(
                f"{offers.choice} has {len(offers.options):,} options, and choices gives rows for "
                f"{MAX_OPTIONS} at most. Narrow its range, or ask the study itself, which can "
                f"price one with a play of always:{offers.choice}={offers.options[-1]}."
            )
    taking = taking_ties(playing)
    shares = shares_of(playing), shares_of(taking) if taking else {}
    return [
        finding
        for offers in every
        for finding in _Inquiry(playing, offers, best, terms, compared).findings(*shares)
    ]


def _goal_of(playing: Playing) -> float:
    solution = solved(playing)
    if GOAL not in solution.means:
        raise InputError(f"with play {playing.play} there is no exact answer: {solution.why_not}.")
    return rounded(solution.means[GOAL])


class _Inquiry:
    """A yes-or-no choice has the one option ""."""

    def __init__(
        self,
        playing: Playing,
        offers: Offers,
        best: float,
        terms: GoalTerms,
        compared: Collection[Pair],
    ) -> None:
        self._offers, self._terms, self._choice = offers, terms, spaced(offers.choice)
        self._options = ("",) if offers.is_yes_or_no else offers.options
        self._sign = 1 if offers.side is Side.PLAYER else -1
        self._cues, self._visits = cues_of(offers, compared), offers.visits + _UNMET
        self._always, self._never = dict[str, float](), dict[str, float]()
        for option in counted("Trying each option", self._options, len(self._options)):
            for way, fixed in (Way.ALWAYS, self._always), (Way.NEVER, self._never):
                habit = Habit(way, offers.choice, option)
                fixed[option] = _goal_of(replace(playing, play=Play((habit,))))
        # An even game is worth 0 only as nearly as its mixes are known.
        goals = [best, *self._always.values(), *self._never.values()]
        self._noise = _TIE * max(map(abs, goals)) if offers.is_in_a_game else 0
        self._best = self._tidy(best)
        habits = [*self._always.values(), *(self._never.values() if offers.is_yes_or_no else ())]
        self._worth = self._stakes = min(map(self._shortfall, habits), default=0)

    def findings(
        self, shares: Mapping[Pair, float], with_ties: Mapping[Pair, float]
    ) -> Iterator[Finding]:
        offers = self._offers
        taken = {it: shares.get((offers.choice, it), math.nan) for it in self._options}
        verdicts = {option: self._verdict(option) for option in self._options}
        advice: Mapping[str, str]
        if not offers.visits.any():
            words = f"Under best play, the choice {'to' if offers.is_yes_or_no else 'of'} "
            advice = dict.fromkeys(self._options, f"{words}{self._choice} does not come up.")
            picture = self._on_yes_or_no(verdicts[""])[1] if offers.is_yes_or_no else None
        elif offers.is_yes_or_no:
            words, picture = self._on_yes_or_no(verdicts[""])
            advice = {"": words}
        else:
            habit, self._stakes = self._best_habit(taken)
            advice, picture = self._on_options(verdicts, taken, habit)
        is_underrated = self._stakes > self._worth * (1 + _ENOUGH)
        for option in self._options:
            cells: dict[str, object] = {
                "choice": offers.choice,
                "side": offers.side.value,
                "option": option or None,
                "best": self._best,
                "always": self._tidy(self._always[option]),
                "never": self._tidy(self._never[option]),
                "worth": self._worth,
                "taken": taken[option],
                "verdict": verdicts[option].value,
                "advice": advice[option],
                WITH_TIES: if_different(with_ties.get((offers.choice, option)), taken[option]),
            }
            yield Finding(cells, picture if option == self._options[0] else None, is_underrated)

    def _tidy(self, goal: float) -> float:
        return 0.0 if abs(goal) < _TIE * 1e5 * self._noise else goal

    def _shortfall(self, goal: float) -> float:
        """What this side loses if the goal comes to that."""
        if math.isclose(goal, self._best, rel_tol=_TIE, abs_tol=self._noise):
            return 0.0
        return math.inf if math.isnan(goal) else self._sign * (self._best - goal)

    def _verdict(self, option: str) -> Decision:
        always, never = (not self._shortfall(it[option]) for it in (self._always, self._never))
        if always:
            return Decision.NO_DIFFERENCE if never else Decision.ALWAYS
        return Decision.NEVER if never else Decision.DEPENDS

    @property
    def _enough(self) -> float:
        return _ENOUGH * self._stakes if self._stakes < math.inf else 0

    def _cost_of(self, chance: Floats) -> float:
        """With the other choices played anew, which may make up for it or take advantage of it."""
        offers = self._offers
        goal_with = offers.goal_with if offers.is_alone else offers.best_goal_with
        return self._shortfall(goal_with(chance))

    def _on_yes_or_no(self, verdict: Decision) -> tuple[str, PolicyMap | None]:
        offers, stakes = self._offers, self._offers.gain * self._visits
        if verdict is not Decision.DEPENDS:
            words = f"{captioned(verdict)} {self._choice}."
            if verdict is Decision.NO_DIFFERENCE:
                who = f"you {self._choice}" if self._sign > 0 else f"they {self._choice}"
                words = f"It makes no difference whether {who}."
            return words, policy_map(self._cues, (), stakes, self._visits)

        def rough_cost_of(takes: Bools) -> float:
            return self._shortfall(offers.goal_with(yes_or_no(takes)))

        adviser = Adviser(offers.sites, self._cues, stakes, rough_cost_of, self._enough)
        found = adviser.advise(offers.takes)
        words, named, cost = found.words(offers.choice), found.cues, found.cost
        if not offers.is_alone and (found.takes != offers.takes).any():
            cost = self._cost_of(yes_or_no(found.takes))
        if not cost < self._worth:
            is_always = self._shortfall(self._always[""]) < self._shortfall(self._never[""])
            words = f"{'Always' if is_always else 'Never'} {self._choice}"
            named, cost = [], self._worth
        return self._priced(words, cost), policy_map(self._cues, named, stakes, self._visits)

    def _best_habit(self, taken: Mapping[str, float]) -> tuple[str, float]:
        """An option to keep to without any thought, and what that costs.

        `always` plays best where its option is not offered, so it flatters one that seldom is.
        """
        offers = self._offers
        best = min(self._options, key=lambda it: self._shortfall(self._always[it]))
        if offers.are_always_offered([best]):
            return best, self._worth
        costs = {}
        for option in dict.fromkeys([max(taken, key=taken.__getitem__), best]):
            chance = np.zeros(len(offers.offer))
            chance[offers.nearest(np.full(len(offers.visits), offers.options.index(option)))] = 1
            costs[option] = self._cost_of(chance)
        return min(costs.items(), key=lambda each: each[1])

    def _on_options(
        self, verdicts: Mapping[str, Decision], taken: Mapping[str, float], habit: str
    ) -> tuple[dict[str, str], PolicyMap]:
        """An option that is picked has how to play the choice, after any verdict on itself."""
        offers = self._offers
        # Where any mix would do, as once the goal is lost, the one that is played says nothing.
        visits = self._visits * np.maximum(1 - offers.leeway, _UNMET)
        found = Coach(offers, self._cues, visits, self._cost_of).advise(habit, self._enough)
        how = self._priced(found.words, found.cost)
        kinds = {option: (verdicts[option], taken[option] > 0) for option in self._options}
        equals = [it for it in self._options if verdicts[it] is Decision.NO_DIFFERENCE]
        advice = {}
        for option, kind in kinds.items():
            alike = [each for each in self._options if kinds[each] == kind]
            said = self._said_of(equals if option in equals else alike, *kind)
            advice[option] = " ".join(filter(None, [said, how if kind[1] else ""])) or how
        return advice, options_map(self._cues, found.cues, offers, visits)

    def _said_of(self, options: list[str], verdict: Decision, is_picked: bool) -> str:
        listed, several = capitalised(self._listed(options)), len(options) > 1
        verb = "are" if several else "is"
        is_everywhere = self._offers.are_always_offered(options)
        if verdict is Decision.ALWAYS:
            where = "" if is_everywhere else " wherever offered"
            return f"{listed} {'crowd' if several else 'crowds'} out the rest{where}."
        if verdict is Decision.NO_DIFFERENCE and not self._options[1:]:
            return f"{listed} is all that is ever offered."
        if verdict is Decision.NO_DIFFERENCE and several and is_everywhere:
            return f"{listed} do equally well, and nothing does better."
        if verdict is Decision.NO_DIFFERENCE:
            each = "each " if several else ""
            return f"{listed} could {each}be banned, or picked whenever offered, at no cost."
        if verdict is Decision.NEVER and is_picked:
            return f"{listed} could {'each ' if several else ''}be cut, as others are as good."
        return f"{listed} {verb} never worth picking." if verdict is Decision.NEVER else ""

    def _listed(self, options: list[str]) -> str:
        if not self._offers.is_an_amount:
            return joined([*map(spaced, options)])
        amounts = np.array(options, int)
        runs = np.split(amounts, np.flatnonzero(np.diff(amounts) > 1) + 1)
        parts = ([f"{run[0]} to {run[-1]}"] if len(run) > 2 else map(str, run) for run in runs)
        return f"{self._choice} {joined([each for part in parts for each in part])}"

    def _priced(self, words: str, cost: float) -> str:
        if not cost:
            return f"{words}."
        joint = ". This" if ". " in words and not self._offers.is_yes_or_no else "; this"
        priced = f"{words}{joint} simplifies best play, and costs {self._terms.cost(cost)}."
        if cost > self._stakes / 2:
            return f"{_NOTHING_SIMPLE}: {priced[0].lower()}{priced[1:]}"
        return priced
