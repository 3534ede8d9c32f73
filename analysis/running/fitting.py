"""How well one rule set accounts for a log of plays."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cache

import numpy as np

from analysis.catalogue.declaration import PLAY, Metric
from analysis.catalogue.wording import amount, first_few, in_words, joined, mid_sentence
from analysis.inputs.cases import Scenario
from analysis.inputs.logs import Log, LoggedPlay
from analysis.running.joint import DECIMALS, Cells, Joint, PlayOdds
from analysis.running.sampling import Sampling
from analysis.running.sums import Total, total_of
from sims.explore.budget import NEGLIGIBLE
from sims.solve.histogram import Histogram
from sims.values import option

_MAX_NAMED = 3


@dataclass(frozen=True)
class MetricFit:
    """`total` is None if the rules never give some play a value. `trials` is 0 if all is exact.

    `span` is the least and the most that one play can show.
    """

    metric: Metric
    plays: int
    seen: float
    expected: float = math.nan
    total: Total | None = None
    p_value: float = math.nan
    trials: int = 0
    span: tuple[float, float] = (-math.inf, math.inf)
    impossible: str = ""
    notes: tuple[str, ...] = ()


@dataclass(frozen=True)
class Fit:
    """`error` is the standard error that sampling leaves in the `log_likelihood`."""

    metrics: list[MetricFit]
    log_likelihood: float = math.nan
    error: float = math.nan
    notes: tuple[str, ...] = ()


@dataclass
class _AlikePlays:
    """Plays of one scenario that showed the same cells. `clash` names those that cannot be."""

    odds: PlayOdds
    cells: Cells
    plays: list[LoggedPlay] = field(default_factory=list)
    clash: Sequence[str] = ()


def fit(log: Log, sampling: Sampling, with_likelihood: bool, scenarios: Sequence[Scenario]) -> Fit:
    """There is a scenario for each play. Equal ones are the same object."""
    by_scenario: dict[int, list[LoggedPlay]] = defaultdict(list)
    for scenario, play in zip(scenarios, log.plays, strict=True):
        by_scenario[id(scenario)].append(play)
    groups, notes = list[_AlikePlays](), list[str]()
    for key, scenario in {id(each): each for each in scenarios}.items():
        odds = PlayOdds(scenario.process, log.metrics, sampling)
        groups += _grouped(odds, by_scenario[key])
        notes += [*scenario.notes, scenario.process.note, scenario.briefing]
    found = [_metric_fit(metric, groups, log, sampling.seed) for metric in log.metrics]
    likelihood, error = math.nan, math.nan
    if with_likelihood:
        likelihood, error, said = _log_likelihood(groups)
        notes += said
    if any(each.clash for each in groups) and any(each.choices for each in scenarios):
        notes.append(f"If the table made other choices, say how with {option(PLAY.name)}.")
    if any(each.odds.cut for each in groups):
        notes.append("The work budget cut some trials short, so the longest plays are left out.")
    return Fit(found, likelihood, error, tuple(filter(None, dict.fromkeys(notes))))


def _grouped(odds: PlayOdds, plays: Sequence[LoggedPlay]) -> list[_AlikePlays]:
    @cache
    def values_of(name: str) -> Histogram:
        return odds.of([name]).marginal(name)

    groups: dict[tuple[tuple[str, float], ...], _AlikePlays] = {}
    for play in plays:
        cells = {name: _unrounded(it, values_of(name)) for name, it in play.seen.items()}
        groups.setdefault(tuple(cells.items()), _AlikePlays(odds, cells)).plays.append(play)
    return [replace(each, clash=_clash(odds, each.cells)) for each in groups.values()]


def _unrounded(written: float, possible: Histogram) -> float:
    """The value that a decimal stands for: nobody writes all of 2.333..."""
    value = float(np.round(written, DECIMALS))
    decimals = len(f"{value:.{DECIMALS}f}".rstrip("0").partition(".")[2])
    if not decimals or not len(possible.values):
        return value
    nearest = float(possible.values[np.abs(possible.values - value).argmin()])
    return nearest if abs(nearest - value) <= 0.5 * 10**-decimals + 10**-DECIMALS else value


def _clash(odds: PlayOdds, cells: Cells) -> list[str]:
    """The cells that the rules cannot give, with none to spare. Trials can never show that."""
    cheap = [name for name in cells if odds.is_cheap(name)]
    if alone := [n for n in cells if (it := odds.exact([n])) and it.rules_out({n: cells[n]})]:
        return alone
    for names in *([*cheap, name] for name in cells), list(cells):
        some = {name: cells[name] for name in cells if name in names}
        if (joint := odds.exact(names)) and joint.rules_out(some):
            for name in list(some):
                fewer = {other: it for other, it in some.items() if other != name}
                some = fewer if joint.rules_out(fewer) else some
            return list(some)
    return []


def _metric_fit(metric: Metric, groups: Sequence[_AlikePlays], log: Log, seed: int) -> MetricFit:
    name = metric.name
    groups = [each for each in groups if name in each.cells]
    seen: dict[PlayOdds, list[float]] = defaultdict(list)
    for each in groups:
        seen[each.odds] += [each.cells[name]] * len(each.plays)
    joints = {odds: odds.of([name]) for odds in seen}
    parts = [(joints[odds].marginal(name), len(values)) for odds, values in seen.items()]
    found = MetricFit(
        metric,
        plays=sum(times for _, times in parts),
        seen=math.fsum(value for values in seen.values() for value in values),
        trials=max(joint.trials for joint in joints.values()),
        impossible=_impossible([each for each in groups if name in each.clash], log),
        notes=tuple(filter(None, _remarks(metric, groups))),
    )
    if not all(each.total for each, _ in parts):
        return found
    total = tested = total_of(parts, seed)
    if found.trials:
        tested = total_of([(_pooled(joints[o], name, it), len(it)) for o, it in seen.items()], seed)
    return replace(
        found,
        expected=sum(odds.mean(name) * len(values) for odds, values in seen.items()),
        total=total,
        p_value=tested.p_value(found.seen),
        trials=found.trials or total.draws,
        span=(min(it.values[0] for it, _ in parts), max(it.values[-1] for it, _ in parts)),
    )


def _pooled(joint: Joint, name: str, seen: list[float]) -> Histogram:
    """If the rules are right, the plays are trials too. So none is taken to have no chance."""
    found = joint.marginal(name)
    if not joint.trials:
        return found
    return found + Histogram.of(np.array(seen), np.full(len(seen), 1 / joint.trials))


def _remarks(metric: Metric, groups: Sequence[_AlikePlays]) -> list[str]:
    name, words, said = metric.name, in_words(metric.name), []
    clashing = (each for each in groups if name in each.clash and each.clash[1:])
    if any(each.odds.of([name]).may_lack(name) for each in clashing):
        said.append(f"Not every play has {words} ({mid_sentence(metric.help)}).")
    if any(name in each.odds.absent for each in groups):
        said.append(f"Where the rules have no metric called {words}, it is taken as 0.")
    moved = (
        f"For {words}, {amount(play.seen[name], 9)} is read as {amount(each.cells[name], 9)}."
        for each in groups
        for play in each.plays
        if abs(play.seen[name] - each.cells[name]) > 1e-8
    )
    said += list(dict.fromkeys(moved))[:_MAX_NAMED]
    unmet = [
        each
        for each in groups
        if not each.clash and not each.odds.of([name]).chance_of({name: each.cells[name]})
    ]
    if beyond := [each for each in unmet if each.odds.exact([name])]:
        said.append(f"Too rare to work out, if possible at all: {words} in {_named(beyond)}.")
    elif unmet:
        said.append(f"No trial matched {words} in {_named(unmet)}, which may yet be possible.")
    return said


def _named(groups: Sequence[_AlikePlays]) -> str:
    return joined(first_few([play.name for each in groups for play in each.plays], _MAX_NAMED))


def _impossible(groups: Sequence[_AlikePlays], log: Log) -> str:
    chances = {each.name for each in log.metrics if each.unit == "chance"}

    def cell(name: str, value: float) -> str:
        shown = ("yes" if value else "no") if name in chances else amount(value, 9)
        return f"{in_words(name)} = {shown}"

    clashes = {
        id(play): joined([cell(name, each.cells[name]) for name in each.clash])
        for each in groups
        for play in each.plays
    }
    told = [f"{clashes[id(play)]} in {play.name}" for play in log.plays if id(play) in clashes]
    return f"The rules cannot give {', nor '.join(first_few(told, _MAX_NAMED))}." if told else ""


def _log_likelihood(groups: Sequence[_AlikePlays]) -> tuple[float, float, list[str]]:
    """The sum of each play's log chance, its standard error, and what a reader must know."""
    if any(each.clash for each in groups):
        return -math.inf, 0.0, []
    total, variance, unmet, trials = 0.0, 0.0, [], 0
    for each in groups:
        joint, times = each.odds.of(list(each.cells)), len(each.plays)
        if not (chance := joint.chance_of(each.cells)):
            unmet.append(each)
        if joint.trials:
            matches, trials = chance * joint.trials + 1, joint.trials
            chance = matches / (joint.trials + 1)
            variance += times**2 * max(1 - chance, 0) / matches
        total += times * math.log((chance or NEGLIGIBLE) / _chance_of_values(joint, each.cells))
    notes = [f"The likelihood is from {trials:,} trials."] if trials else []
    if unmet:
        notes.append(
            f"The likelihood may be too high: {_named(unmet)} had too small a chance to work out."
        )
    return total, math.sqrt(variance), notes


def _chance_of_values(joint: Joint, cells: Cells) -> float:
    """That a play has a value for each metric recorded, given the cells that every play could show.

    A log of only the trips that arrived says how long they took, and nothing of how many arrive.
    """
    if not (lacking := [name for name in cells if joint.may_lack(name)]):
        return 1
    rest = {name: value for name, value in cells.items() if name not in lacking}
    having = joint.chance_of(rest, lacking)
    return having / joint.chance_of(rest) if having else 1
