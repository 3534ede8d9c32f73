"""What a change to the rules moves."""

from collections.abc import Mapping
from concurrent.futures import Executor
from contextlib import suppress

import pandas as pd

from analysis.catalogue import limits
from analysis.catalogue.wording import joined
from analysis.design.questions import HEADLINES, questions_about
from analysis.design.shifts import COLUMNS, shifts
from analysis.running.results import frame
from analysis.running.sampling import Sampling
from analysis.running.workers import Workers
from sims import InputError, Rules, load_rules
from sims.config.files import FilePath
from sims.rules import values_of
from sims.values import about

_MAX_KEYS_TRIED = 30


def compare(
    before: Rules | FilePath | None = None,
    after: Rules | FilePath | None = None,
    *,
    rules: Rules | FilePath | None = None,
    set: Mapping[str, object] | None = None,
    study: str | None = None,
    inputs: Mapping[str, object] | None = None,
    voyage: FilePath | None = None,
    metric: str | None = None,
    trials: float | str | None = None,
    precision: float | str | None = None,
    seed: int = limits.SEED,
    workers: int | None = None,
    executor: Executor | None = None,
) -> pd.DataFrame:
    """A row for each answer that differs between two rule sets, largest change first.

    One variant alone is compared with `rules`, the default rules if left out. `set` changes the
    after side. The questions are the report's headlines, or those of one `study` with its
    `inputs`, or of one `voyage` file; `metric` narrows these to one.
    """
    if after is None:
        before, after = None, before
    if after is None and not set:
        raise InputError("there is nothing to compare: give a variant file, or a rule to set.")
    if before is not None and rules is not None:
        raise InputError("rules: with two variants to compare, there is no place for a third.")
    old = load_rules(rules if before is None else before)
    new = load_rules(old if after is None else after, set)
    sampling = Sampling.of(trials, precision, seed)
    cores = Workers.of(workers, executor)
    questions = questions_about(new, study, inputs, voyage, metric)
    with about("the Before rules cannot answer this"):
        questions_about(old, study, inputs, voyage, metric)
    found = shifts(questions, old, new, sampling, cores)
    run = {"seed": sampling.seed, "rules_before": old.label, "rules_after": new.label}
    table = frame([shift.cells() | run for shift in found], [*COLUMNS, *run])
    if study is voyage is None and (idle := _unfelt(old, new, sampling, cores)):
        table.attrs["notes"] = [
            f"No headline question moves with {joined(idle)} alone, but other answers may. "
            "Compare on a study or a voyage to see."
        ]
    return table


def _unfelt(old: Rules, new: Rules, sampling: Sampling, cores: Workers) -> list[str]:
    """The changed keys that the headlines are blind to, so that silence is not taken for safety."""
    was = values_of(old)
    edits = [(key, value) for key, value in values_of(new).items() if was.get(key) != value]
    idle = []
    for key, value in edits[:_MAX_KEYS_TRIED]:
        name = ".".join(key)
        with suppress(InputError):  # Some changes cannot stand alone.
            if not (
                key in was
                and shifts(HEADLINES, old, load_rules(old, {name: value}), sampling, cores)
            ):
                idle.append(name)
    return idle
