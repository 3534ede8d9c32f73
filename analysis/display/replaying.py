"""One trial of a study, told roll by roll."""

import math
from collections.abc import Mapping
from html import escape

import numpy as np

from analysis.catalogue import limits
from analysis.catalogue.declaration import Percentile
from analysis.catalogue.register import study_named
from analysis.catalogue.wording import figure, listing, mid_sentence, spaced
from analysis.display.views import in_notebook
from analysis.inputs.scenarios import Scenario, scenarios_of
from analysis.running.functions import StudyFunction
from analysis.running.sampling import Sampling
from sims import InputError, Rules, load_rules
from sims.config.files import FilePath
from sims.engine.model import Model
from sims.engine.play import BLOCK, play_each
from sims.engine.replay import retell
from sims.values import about, choose

_MAX_SEARCHED = 2**21


class Story(str):
    """Text that a notebook shows line by line."""

    def __repr__(self) -> str:
        return str(self)

    def _repr_html_(self) -> str:
        """Plain output would break long lines in the middle of a number."""
        lines = (
            f'<div style="padding-left:{2 + line.index(line.strip()) * 0.7:g}em;text-indent:-2em">'
            f"{escape(line.strip())}</div>\n"
            for line in self.splitlines()
        )
        return in_notebook("".join(lines))


def replay(
    study: str | StudyFunction,
    file: FilePath | None = None,
    *,
    ending: str | None = None,
    rules: Rules | FilePath | None = None,
    set: Mapping[str, object] | None = None,
    seed: int = limits.SEED,
    **inputs: object,
) -> str:
    """Tell one trial of a study, or of the voyage in `file`. The same seed tells the same story.

    `ending` names one of the study's chances, such as "dead", to get a trial where it happens.
    """
    declared, seed = study_named(study), Sampling.of(None, None, seed).seed
    given = {name: value for name, value in {"file": file, **inputs}.items() if value is not None}
    scenario, *others = scenarios_of(declared, given, load_rules(rules, set))
    if others:
        raise InputError("a replay tells one trial, so give each input one value, not several.")
    with about("ending"):
        trial = 0 if ending is None else _first_with(scenario, ending, seed)
    lines, values = retell(scenario.process, seed, trial)
    asked = listing({name: scenario.cells[declared.input(name).name] for name in given})
    heading = f"{declared.name.title()}{f' ({asked})' if asked else ''}"
    heading += f", seed {seed}, rules: {scenario.rules}"
    closing = _result(scenario, values)
    return Story("\n".join(filter(None, [heading, *lines, closing, scenario.process.note])))


def _result(scenario: Scenario, values: dict[str, float]) -> str:
    known = [metric for metric in scenario.metrics if not math.isnan(values[metric.name])]
    chances = [metric.name for metric in known if metric.unit == "chance"]
    happened = [spaced(name) for name in dict.fromkeys(["unresolved", *chances]) if values[name]]
    amounts = [
        f"{mid_sentence(metric.help)}: {figure(values[metric.name], metric.unit)}"
        for metric in known
        if metric.unit != "chance" and not isinstance(metric, Percentile)
    ]
    ending = happened or [f"not {spaced(name)}" for name in chances[:1]]
    return f"Result: {'; '.join([*ending, *amounts])}."


def _first_with(scenario: Scenario, ending: str, seed: int) -> int:
    chances = [metric.name for metric in scenario.metrics if metric.unit == "chance"]
    if not chances:
        raise InputError("this study has only one way to end.")
    name = choose(ending, chances, "ending")
    if Model(scenario.process).solve().means.get(name) == 0:
        raise InputError(f"no trial can end '{name}' with these inputs and rules.")
    trials = range(64)
    while trials.start < _MAX_SEARCHED:
        played = play_each(scenario.process, seed, trials)
        if len(hits := np.flatnonzero(played[name] == 1)):
            return trials[int(hits[0])]
        if scenario.process.limit is None and played["unresolved"].mean() > 0.1:
            break  # Trials that run to the work budget are too slow to search through.
        trials = range(trials.stop, trials.stop + min(4 * len(trials), BLOCK))
    raise InputError(f"none of {trials.stop:,} trials ended '{name}'. It is too rare to show.")
