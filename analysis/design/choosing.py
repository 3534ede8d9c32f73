"""Whether each decision in a game is a real one."""

import math
from collections.abc import Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import partial

import numpy as np
import pandas as pd

from analysis.catalogue.declaration import Metric
from analysis.catalogue.register import study_named
from analysis.catalogue.wording import amount, captioned, change, mid_sentence, spaced
from analysis.design.instructions import Adviser
from analysis.design.policy_map import PolicyMap, policy_map
from analysis.inputs.outcomes import refuse_outcomes
from analysis.inputs.scenarios import Scenario, scenarios_of
from analysis.running.exact import rounded, solved
from analysis.running.results import frame
from analysis.running.ties import WITH_TIES, if_different, taking_ties
from analysis.running.workers import Workers
from sims import InputError, Rules, load_rules
from sims.arrays import Bools, Floats
from sims.config.files import FilePath
from sims.language.usage import compared_in
from sims.program.playing import GOAL, Play, Playing
from sims.rules import Pairs
from sims.solve.offers import Offers, yes_or_no
from sims.solve.policy import policy_of

COLUMNS = ("choice", "best", "always", "never", "worth", "taken", "verdict", "advice")
_TIE = 1e-9
# A rule of thumb is good enough if it gives up no more than this share of what thinking earns.
_ENOUGH = 0.02
# States that best play never meets still count a little, so that advice holds after a slip too.
_UNMET = 1e-12
_TIES = (
    "Where the goal cannot tell taking a choice from declining it, best play may do either. Of two "
    "figures for how often it is taken, the first declines there and the second takes it."
)
_Pair = tuple[str, str]


class Decision(StrEnum):
    """Which habit is as good as best play: always taking a choice, never, both or neither."""

    ALWAYS = "always"
    NEVER = "never"
    NO_DIFFERENCE = "no difference"
    DEPENDS = "depends"


@dataclass(frozen=True)
class _Finding:
    cells: dict[str, object]
    policy: PolicyMap | None


def choices(
    study: object,
    /,
    file: FilePath | None = None,
    *,
    goal: str | None = None,
    rules: Rules | FilePath | None = None,
    set: Pairs = None,
    vary: Pairs = None,
    workers: int | None = None,
    executor: Executor | None = None,
    **inputs: object,
) -> pd.DataFrame:
    """A row for each choice of a study or a voyage: the goal under `best` play, and with it fixed.

    `worth` is what thinking about it earns, and `advice` is best play as a rule of thumb, with what
    that costs. Every figure is exact. Inputs sweep as they do in the study.
    """
    variant = load_rules(rules, set)
    declared = study_named(study, variant)
    if inputs.get("play") is not None:
        raise InputError("play: choices compares best play with always and never by itself.")
    given = inputs | {"goal": goal} | ({} if file is None else {"file": file})
    refuse_outcomes(declared, given, "choices")
    scenarios = scenarios_of(declared, given, variant, vary)
    if not (asked := [each for each in scenarios if each.choices]):
        raise InputError(
            f"no choice comes up in {declared.name}. A rule makes one with `may`, and a voyage "
            'with a key that is set to "best".'
        )
    found = Workers.of(workers, executor).map(partial(_findings, _compared(variant)), asked)
    pairs = [(each, finding) for each, own in zip(asked, found, strict=True) for finding in own]
    names = [name for name in {n: None for each in asked for n in each.cells} if name != "play"]
    rows = [
        {"study": declared.name} | each.cells | finding.cells | {"rules": each.rules}
        for each, finding in pairs
    ]
    table = frame(rows, ["study", *names, *COLUMNS, WITH_TIES, "rules"])
    table.attrs["policies"] = {n: each.policy for n, (_, each) in enumerate(pairs) if each.policy}
    table.attrs["notes"] = _notes(scenarios, asked)
    if table[WITH_TIES].isna().all():
        del table[WITH_TIES]
    else:
        table.attrs["notes"].append(_TIES)
    return table


def _notes(scenarios: list[Scenario], asked: list[Scenario]) -> list[str]:
    notes = [f"The figures are averages of the goal: {each.cells[GOAL]}." for each in asked]
    notes += [note for each in asked for note in each.notes]
    if left_out := len(scenarios) - len(asked):
        notes.append(f"No choice comes up in {left_out:,} of the {len(scenarios):,} scenarios.")
    return list(dict.fromkeys(notes))


def _compared(rules: Rules) -> list[_Pair]:
    written = (*rules.mechanics.values(), *rules.house_rules)
    return [pair for rule in written if rule.choices for pair in compared_in(rule.block)]


def _findings(compared: list[_Pair], scenario: Scenario) -> list[_Finding]:
    playing = scenario.process
    assert isinstance(playing, Playing)
    if (best := _goal_of(scenario, playing)) == -math.inf:
        raise InputError("even under best play some trials never end, so the goal has no average.")
    habits = {
        choice: [
            _goal_of(scenario, replace(playing, play=Play.parse(f"{way}:{choice}", (choice,))))
            for way in (Decision.ALWAYS, Decision.NEVER)
        ]
        for choice in scenario.choices
    }
    return [
        _finding(scenario, playing, compared, choice, (best, *fixed))
        for choice, fixed in habits.items()
    ]


def _goal_of(scenario: Scenario, playing: Playing) -> float:
    solution = solved(playing)
    if GOAL not in solution.means:
        raise InputError(f"with play {playing.play} there is no exact answer: {solution.why_not}.")
    return rounded(solution.means[GOAL])


def _weights(scenario: Scenario, playing: Playing) -> dict[Metric, float]:
    terms = () if isinstance(playing.goal, str) else playing.goal
    return {scenario.metric(name): weight for name, weight in terms if name and weight}


def _finding(
    scenario: Scenario, playing: Playing, compared: list[_Pair], choice: str, goals: Sequence[float]
) -> _Finding:
    (best, always, never), policy = goals, policy_of(playing)
    offers = Offers(policy, choice)
    decision = _decision(best, always, never)
    worth = best - max(always, never) if decision is Decision.DEPENDS else 0.0
    taken, taking = _share_taken(offers), taking_ties(playing)
    with_ties = _share_taken(Offers(policy_of(taking), choice)) if taking else None
    sees, stakes = _telling(offers, compared), _stakes(offers)

    def shortfall(goal: float) -> float:
        return math.inf if math.isnan(goal) else 0 if _ties(goal, best) else best - goal

    def cost_of(takes: Bools) -> float:
        return shortfall(offers.goal_with(yes_or_no(takes)))

    if decision is not Decision.DEPENDS:
        advice = _habit(choice, decision, not math.isnan(taken))
    else:
        enough = _ENOUGH * worth if worth < math.inf else 0
        found = Adviser(offers.sites, sees, stakes, cost_of, enough).advise(offers.takes)
        words, cost = found.words(choice), found.cost
        if cost and len(scenario.choices) > 1:  # The other choices may make up for some of it.
            cost = shortfall(offers.best_goal_with(yes_or_no(found.takes)))
        if not cost < worth:
            words, cost = f"{'Always' if always > never else 'Never'} {spaced(choice)}", worth
        advice = f"{words}{_price(cost, scenario, playing)}."
    figures = choice, best, always, never, worth, taken, decision.value, advice
    picture = policy_map(sees, stakes, offers.visits + _UNMET)
    cells = dict(zip(COLUMNS, figures, strict=True)) | {WITH_TIES: if_different(with_ties, taken)}
    return _Finding(cells, picture)


def _share_taken(offers: Offers) -> float:
    offered = offers.visits.sum()
    return float(offers.visits[offers.takes].sum() / offered) if offered else math.nan


def _decision(best: float, always: float, never: float) -> Decision:
    if _ties(always, best):
        return Decision.NO_DIFFERENCE if _ties(never, best) else Decision.ALWAYS
    return Decision.NEVER if _ties(never, best) else Decision.DEPENDS


def _ties(goal: float, best: float) -> bool:
    return math.isclose(goal, best, rel_tol=_TIE)


def _telling(offers: Offers, compared: list[_Pair]) -> dict[str, Floats]:
    """What advice may test: the visible variables that vary, and the gaps between compared ones."""
    sees = _changing({name: np.asarray(column, float) for name, column in offers.sees.items()})
    pairs = [pair for pair in compared if sees.keys() >= set(pair)]
    return sees | _changing({f"{a} minus {b}": sees[a] - sees[b] for a, b in pairs})


def _changing(columns: dict[str, Floats]) -> dict[str, Floats]:
    return {name: it for name, it in columns.items() if len(np.unique(it[~np.isnan(it)])) > 1}


def _stakes(offers: Offers) -> Floats:
    return offers.gain * (offers.visits + _UNMET)


def _habit(choice: str, decision: Decision, is_offered: bool) -> str:
    if not is_offered:
        return f"Under best play, the choice to {spaced(choice)} does not come up."
    if decision is Decision.NO_DIFFERENCE:
        return f"It makes no difference whether you {spaced(choice)}."
    return f"{captioned(decision)} {spaced(choice)}."


def _price(cost: float, scenario: Scenario, playing: Playing) -> str:
    """What following the advice costs, in words. A goal of one metric lends its unit."""
    if not cost:
        return ""
    if len(weights := _weights(scenario, playing)) == 1:
        ((metric, weight),) = weights.items()
        size = change(cost / abs(weight), metric.unit)
        size += f" on {mid_sentence(metric.help)}" if metric.unit == "chance" else ""
    else:
        size = f"{amount(cost)} of the goal"
    return f"; this simplifies best play, and costs {size}"
