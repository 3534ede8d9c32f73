"""One trial of a study, told roll by roll."""

import math
from collections.abc import Mapping
from html import escape

from analysis.catalogue import limits
from analysis.catalogue.declaration import Metric, Percentile
from analysis.catalogue.register import study_named
from analysis.catalogue.wording import captioned, figure, listing, mid_sentence, spaced
from analysis.display.goal_terms import GoalTerms
from analysis.display.naming import rules_in_words
from analysis.display.views import in_notebook
from analysis.inputs.cases import Scenario
from analysis.inputs.outcomes import refuse_outcomes
from analysis.inputs.rule_keys import rules_with
from analysis.inputs.scenarios import scenarios_of
from analysis.running.functions import StudyFunction
from analysis.running.picking import is_cut, pick
from analysis.running.sampling import Sampling
from sims import InputError, Rules
from sims.config.files import FilePath
from sims.simulate.replay import retell

_LINES_OF_NO_END = 100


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
    highest: str | None = None,
    lowest: str | None = None,
    trials: float | str | None = None,
    rules: Rules | FilePath | None = None,
    set: Mapping[str, object] | None = None,
    seed: int = limits.SEED,
    **inputs: object,
) -> str:
    """Tell one trial of a study, or of the voyage in `file`. The same seed tells the same story.

    `ending` names one of the study's chances, to get a trial where it happens. `highest` or
    `lowest` names a metric, to get the most extreme of so many `trials`.
    """
    variant, seed = rules_with(rules, set), Sampling.of(None, None, seed).seed
    declared = study_named(study, variant)
    given = {name: value for name, value in {"file": file, **inputs}.items() if value is not None}
    refuse_outcomes(declared, given, "a replay")
    scenario, *others = scenarios_of(declared, given, variant)
    if others:
        raise InputError("a replay tells one trial, so give each input one value, not several.")
    trial, picked_as = pick(scenario, seed, ending, highest, lowest, trials)
    terms = GoalTerms.of(scenario)
    lines, values = retell(scenario.process, seed, trial, terms.value if terms.metric else None)
    asked = listing({name: scenario.cells[declared.input(name).name] for name in given})
    heading = f"{captioned(declared.name)}{f' ({asked})' if asked else ''}"
    heading += f", seed {seed}, rules: {rules_in_words([scenario.rules], asked=[declared.name])}"
    closing = _result(scenario, values)
    if is_cut(scenario.process, values):
        if more := len(lines[_LINES_OF_NO_END:]):
            lines[_LINES_OF_NO_END:] = [f"... and so on, for {more:,} more lines."]
        closing = "Result: unresolved. It had not ended when helmsim stopped following it."
    story = [
        heading,
        scenario.briefing,
        picked_as,
        *lines,
        closing,
        *scenario.notes,
        scenario.process.note,
    ]
    return Story("\n".join(filter(None, story)))


def _result(scenario: Scenario, values: dict[str, float]) -> str:
    known = [metric for metric in scenario.metrics if not math.isnan(values[metric.name])]
    chances = [metric.name for metric in known if metric.unit == "chance"]
    happened = [spaced(name) for name in dict.fromkeys(["unresolved", *chances]) if values[name]]
    amounts = [
        _amount(metric, values[metric.name])
        for metric in known
        if metric.unit != "chance" and not isinstance(metric, Percentile)
    ]
    ending = happened or [f"not {spaced(name)}" for name in chances[:1]]
    return f"Result: {'; '.join([*ending, *amounts])}."


def _amount(metric: Metric, value: float) -> str:
    is_said = metric.unit.lower() in metric.help.lower().split()[:2]
    return f"{mid_sentence(metric.help)}: {figure(value, '' if is_said else metric.unit)}"
