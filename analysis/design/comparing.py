"""What a change to the rules moves."""

import math
from collections.abc import Collection
from concurrent.futures import Executor

import pandas as pd

from analysis.catalogue import limits
from analysis.catalogue.wording import figure
from analysis.design.moves import moves, notes_on
from analysis.design.questions import played, questions_about, reusable
from analysis.design.reach import further_questions, moves_beyond
from analysis.design.shifts import COLUMNS
from analysis.inputs.rule_keys import rules_with
from analysis.rulebook.errata import errata
from analysis.running.results import frame
from analysis.running.sampling import Sampling
from analysis.running.workers import Workers
from sims import InputError, Rules, load_rules
from sims.config.files import FilePath
from sims.repeats import without_repeats
from sims.rules import Pairs
from sims.values import about


@without_repeats()
def compare(
    before: Rules | FilePath | None = None,
    after: Rules | FilePath | None = None,
    *,
    rules: Rules | FilePath | None = None,
    set: Pairs = None,
    study: str | None = None,
    inputs: Pairs = None,
    voyage: FilePath | None = None,
    metric: str | None = None,
    play: object = None,
    goal: str | None = None,
    games: Collection[str] | None = None,
    trials: float | str | None = None,
    precision: float | str | None = None,
    seed: int = limits.SEED,
    workers: int | None = None,
    executor: Executor | None = None,
) -> pd.DataFrame:
    """A row for each answer that differs between two rule sets, largest change first.

    One variant alone is compared with `rules`, the default rules if left out. `set` changes the
    after side. The questions are the headlines of all `games` and whatever else the change reaches,
    or those of one `study` with its `inputs`, or of one `voyage` file; `metric` narrows these to
    one. `attrs["errata"]` has the passages that change, and `attrs["notes"]` what was left out.
    """
    if after is None:
        before, after = None, before
    if after is None and not set:
        raise InputError("there is nothing to compare: give a variant file, or a rule to set.")
    if before is not None and rules is not None:
        raise InputError("rules: with two variants to compare, there is no place for a third.")
    old = load_rules(rules if before is None else before)
    new = rules_with(old if after is None else after, set)
    run = Sampling.of(trials, precision, seed), Workers.of(workers, executor)
    sides, playing = [old, new], reusable({"play": play, "goal": goal})
    questions = questions_about(sides, study, inputs, voyage, metric, playing, games)
    for side, name in (new, "After"), (old, "Before"):
        with about(f"the {name} rules cannot answer this"):
            for question in questions:
                question.scenario_if_any(side)
    further = []
    if study is voyage is None:
        further = played(further_questions(sides, games), sides, playing)
        found = moves_beyond(questions, further, old, new, *run)
    else:
        found = moves(questions, old, new, *run)
    labels = {"seed": run[0].seed, "rules_before": old.label, "rules_after": new.label}
    # A figure that is new has not moved by any amount, so it comes after those that have.
    shifts = sorted(found.shifts, key=lambda shift: math.isnan(shift.before))
    table = frame([shift.cells() | labels for shift in shifts], [*COLUMNS, *labels])
    passages = [each.text() for each in errata(old, new)]
    table.attrs = labels | {"notes": notes_on([found]), "errata": passages}
    if table.empty:
        answered = len(questions) + len(further) - len(found.skipped)
        still = f"Nothing moved in the {figure(answered, 'questions')} asked."
        table.attrs["stillness"] = still if answered else "No question could be compared."
    return table
