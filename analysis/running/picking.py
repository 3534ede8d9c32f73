"""Picking the trial that a replay tells: the first to end some way, or the most extreme."""

from collections.abc import Iterator, Mapping

import numpy as np
from numpy.typing import ArrayLike

from analysis.catalogue.wording import spaced
from analysis.inputs.cases import UNRESOLVED, Scenario
from analysis.running.progress import stage
from analysis.running.sampling import Sampling
from sims.arrays import Bools
from sims.program.metrics import Values
from sims.program.process import Process
from sims.simulate.interpreter import BLOCK, play_each
from sims.simulate.model import Model
from sims.values import InputError, about, choose, find

_SEARCHED_FOR_AN_ENDING = 2**21


def pick(
    scenario: Scenario,
    seed: int,
    ending: str | None,
    highest: str | None,
    lowest: str | None,
    trials: object,
) -> tuple[int, str]:
    """The trial's number, and a sentence on how it was picked if the story would not show that."""
    process = scenario.process
    if highest is not None and lowest is not None:
        raise InputError("give either highest or lowest, not both.")
    with about("ending"):
        ending = None if ending is None else _possible_ending(scenario, ending)
    if highest is None and lowest is None:
        if trials is not None:
            raise InputError("trials: a replay tells one, unless it seeks the highest or lowest.")
        with about("ending"):
            return 0 if ending is None else _first_with(process, seed, ending), ""
    most = Sampling.of(trials, None, seed).trials
    end, name, sign = ("highest", highest, 1) if lowest is None else ("lowest", lowest, -1)
    with about(end):
        name = scenario.metric(name).name
        trial, among, tried = _most_extreme(process, seed, most, name, sign, ending)
    which = f"ended '{spaced(ending)}'" if ending else "have a value for it"
    some = f", {among:,} {which}. Of those" if among < tried else ""
    early = " The search stopped early, since many trials do not end." if tried < most else ""
    return trial, f"Of {tried:,} trials{some}, this has the {end} {spaced(name)}.{early}"


def is_cut(process: Process, metrics: Mapping[str, ArrayLike]) -> Bools:
    """Which trials helmsim gave up on, where the rules themselves would have gone on."""
    return np.logical_and(metrics[UNRESOLVED.name], process.limit is None)


def _possible_ending(scenario: Scenario, ending: str) -> str:
    chances = [metric.name for metric in scenario.metrics if metric.unit == "chance"]
    if find(ending, [UNRESOLVED.name]):
        chances.append(UNRESOLVED.name)
    if not chances:
        raise InputError("this study has only one way to end.")
    name = choose(ending, chances, "ending")
    with stage("Working out the odds"):
        if Model(scenario.process).solve().means.get(name) == 0:
            raise InputError(f"no trial can end '{name}' with these inputs and rules.")
    return name


def _first_with(process: Process, seed: int, ending: str) -> int:
    for trials, played in _search(process, seed, _SEARCHED_FOR_AN_ENDING):
        if len(hits := np.flatnonzero(played[ending] == 1)):
            return trials[int(hits[0])]
    raise InputError(f"none of {trials.stop:,} trials ended '{ending}'. It is too rare to show.")


def _most_extreme(
    process: Process, seed: int, most: int, metric: str, sign: int, ending: str | None
) -> tuple[int, int, int]:
    """The first trial with the largest `sign * metric`, how many counted, and of how many."""
    best, record, among = None, -np.inf, 0
    for trials, played in _search(process, seed, most):
        values = sign * played[metric].astype(float)
        counts = ~np.isnan(values) & ~is_cut(process, played)
        if ending:
            counts &= played[ending] == 1
        among += int(counts.sum())
        scores = np.where(counts, values, -np.inf)
        if scores.max() > record:
            best, record = trials[int(scores.argmax())], scores.max()
    if best is None:
        ended = f"ended '{ending}'" if ending else "ended"
        raise InputError(f"none of {trials.stop:,} trials {ended} with a value for {metric}.")
    return best, among, trials.stop


def _search(process: Process, seed: int, most: int) -> Iterator[tuple[range, dict[str, Values]]]:
    """Ever larger blocks of trials, each with its metrics."""
    trials = range(min(64, most))
    with stage("Searching", most) as searching:
        while trials:
            yield trials, (played := play_each(process, seed, trials))
            if is_cut(process, played).mean() > 0.1:
                return  # Trials that run to the work budget are too slow to search through.
            searching.done = trials.stop
            trials = range(trials.stop, min(trials.stop + min(4 * len(trials), BLOCK), most))
