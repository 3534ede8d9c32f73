"""Whether each decision in a game is a real one."""

from concurrent.futures import Executor
from functools import partial

import pandas as pd

from analysis.catalogue.register import study_named
from analysis.catalogue.wording import joined, spaced
from analysis.design.cues import Pair
from analysis.design.findings import Finding, findings
from analysis.display.goal_terms import GoalTerms
from analysis.inputs.cases import Scenario
from analysis.inputs.outcomes import refuse_outcomes
from analysis.inputs.rule_keys import rules_with
from analysis.inputs.scenarios import scenarios_of
from analysis.running.results import frame
from analysis.running.ties import WITH_TIES, notes_on_mixes
from analysis.running.workers import Workers
from sims import InputError, Rules
from sims.config.files import FilePath
from sims.language.usage import compared_in
from sims.program.playing import GOAL, Playing
from sims.rules import Pairs

COLUMNS = (
    *("choice", "side", "option", "best", "always", "never", "worth", "taken", "verdict", "advice"),
)
_LAPSES = (
    "Where its option is not offered, Always plays best. So thinking about {} earns more than "
    "Worth shows."
)
_TIES = (
    "Where the goal cannot tell options apart, best play may pick any. Of two figures for how "
    "often one is taken, the first declines or leans to earlier options, and the second does the "
    "opposite."
)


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
    """A row for each choice, or each option of one: the goal under `best` play, and with it fixed.

    `worth` is what thinking about it earns, and `advice` is best play as a rule of thumb, with what
    that costs. Every figure is exact. Inputs sweep as they do in the study.
    """
    variant = rules_with(rules, set)
    declared = study_named(study, variant)
    if inputs.get("play") is not None:
        raise InputError("play: choices compares best play with always and never by itself.")
    given = inputs | {"goal": goal} | ({} if file is None else {"file": file})
    refuse_outcomes(declared, given, "choices")
    scenarios = scenarios_of(declared, given, variant, vary)
    if not (asked := [each for each in scenarios if each.choices]):
        raise InputError(
            f"no choice comes up in {declared.name}. A rule makes one with `may` or `choose`, "
            'and a voyage with a key that is set to "best".'
        )
    found = Workers.of(workers, executor).map(partial(_findings, _compared(variant)), asked)
    pairs = [(each, finding) for each, own in zip(asked, found, strict=True) for finding in own]
    names = [name for name in {n: None for each in asked for n in each.cells} if name != "play"]
    # A mechanic may have an input called `side`.
    headings = {name: f"input_{name}" if name in COLUMNS else name for name in names}
    rows = [
        {"study": declared.name, **finding.cells, "rules": each.rules}
        | {heading: each.cells.get(name) for name, heading in headings.items()}
        for each, finding in pairs
    ]
    table = frame(rows, ["study", *headings.values(), *COLUMNS, WITH_TIES, "rules"])
    table.attrs["policies"] = {n: each.policy for n, (_, each) in enumerate(pairs) if each.policy}
    table.attrs["terms"] = {each.cells[GOAL]: GoalTerms.of(each) for each in asked}
    table.attrs["notes"] = _notes(scenarios, asked)
    underrated = [*{str(each.cells["choice"]): None for _, each in pairs if each.is_underrated}]
    table.attrs["underrated"] = underrated
    if underrated:
        table.attrs["notes"].append(_LAPSES.format(joined([*map(spaced, underrated)])))
    if table[WITH_TIES].isna().all():
        del table[WITH_TIES]
    else:
        table.attrs["notes"].append(_TIES)
    return table


def _notes(scenarios: list[Scenario], asked: list[Scenario]) -> list[str]:
    notes = [GoalTerms.of(each).note(each.cells[GOAL]) for each in asked]
    notes += [note for each in asked for note in (each.briefing, *each.notes)]
    notes += [note for each in asked for note in notes_on_mixes(each.process)]
    if left_out := len(scenarios) - len(asked):
        notes.append(f"No choice comes up in {left_out:,} of the {len(scenarios):,} scenarios.")
    return list(dict.fromkeys(notes))


def _compared(rules: Rules) -> list[Pair]:
    written = (*rules.mechanics.values(), *rules.house_rules)
    return [pair for rule in written if rule.choices for pair in compared_in(rule.block)]


def _findings(compared: list[Pair], scenario: Scenario) -> list[Finding]:
    assert isinstance(scenario.process, Playing)
    return findings(scenario.process, scenario.choices, GoalTerms.of(scenario), compared)
