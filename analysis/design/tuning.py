"""Searching for the smallest edit to the rules that meets a designer's targets."""

import math
import warnings
from collections.abc import Mapping, Sequence
from concurrent.futures import Executor
from functools import partial
from itertools import chain
from typing import Any

import pandas as pd

from analysis.catalogue import limits
from analysis.catalogue.limits import SHORTLIST
from analysis.catalogue.register import study_named
from analysis.catalogue.wording import cell_text, figure
from analysis.design.checking import PASS, UNDECIDED, VERDICTS, judge, overall
from analysis.design.questions import HEADLINES, Question
from analysis.design.shifts import shifts
from analysis.design.targets import Target, read_targets
from analysis.design.variants import check_replaceable, write_variant
from analysis.inputs import sweeps
from analysis.inputs.scenarios import combinations, rule_cell, varied_values
from analysis.running.results import frame
from analysis.running.sampling import Sampling
from analysis.running.workers import Workers
from sims import InputError, Rules, load_rules
from sims.config.files import FilePath
from sims.values import fraction

_CANDIDATES_IN_A_JOB = 16
Edits = dict[str, Any]
Row = dict[str, Any]


def tune(
    targets: FilePath,
    *,
    vary: Mapping[str, object],
    out: FilePath | None = None,
    rules: Rules | FilePath | None = None,
    set: Mapping[str, object] | None = None,
    trials: float | str | None = None,
    seed: int = limits.SEED,
    workers: int | None = None,
    executor: Executor | None = None,
) -> pd.DataFrame:
    """Try every combination of the values in `vary`, and rank them. The first row is the proposal.

    Those that meet every target come first, by fewest rules changed and then by least `distance`;
    the rest follow by how far they `miss`. If the first passes, it is written to `out`.
    """
    base, sampling = load_rules(rules, set), Sampling.of(trials, None, seed)
    goals, cores = read_targets(targets), Workers.of(workers, executor)
    axes = _axes(base, vary)
    if out is not None:
        check_replaceable(out, base, axes)
    for goal in goals:
        goal.cases(base)
    rows = _search(base, goals, axes, sampling, cores)
    if refused := math.prod(map(len, axes.values())) - len(rows):
        message = f"Left out {figure(refused, 'rule sets')} whose values cannot go together."
        warnings.warn(message, stacklevel=2)
    for rank, row in enumerate(rows, 1):
        row |= {"rank": rank, "side_effects": "", "rules": base.label}
    others = [question for question in HEADLINES if not _is_targeted(question, goals, base)]
    for row in rows[:SHORTLIST]:
        tuned = load_rules(base, {key: row[key] for key in axes})
        moved = shifts(others, base, tuned, sampling, cores)
        row["side_effects"] = "\n".join(shift.sentence for shift in moved)
    if out is not None and rows[0]["verdict"] == PASS:
        proposal = load_rules(base, {key: rows[0][key] for key in axes})
        write_variant(out, proposal, None if isinstance(rules, Rules) else rules)
    named = ["rank", "verdict", "edit", *axes, "edits", "distance", "miss", "results"]
    return frame(rows, [*named, "side_effects", "rules"])


def _axes(base: Rules, vary: Mapping[str, object]) -> dict[str, list[Any]]:
    """The values to try for each key, its present one first: leaving a rule alone is a choice."""
    if not vary:
        raise InputError("vary: name at least one rule to try values for, as KEY=VALUES.")
    axes = {}
    for key, values in varied_values(base, vary).items():
        tidy = [rule_cell(load_rules(base, {key: value}), key) for value in values]
        try:
            axes[key] = list(dict.fromkeys([rule_cell(base, key), *tidy]))
        except KeyError:
            raise InputError(f"{key} is not in the rules yet. Add it to a variant first.") from None
    sweeps.check_size(axes.values(), limits.MAX_RULE_SETS, "rule sets")
    return axes


def _search(
    base: Rules, goals: list[Target], axes: dict[str, list[Any]], sampling: Sampling, cores: Workers
) -> list[Row]:
    """Voyages are slow, so they are sailed only for rule sets that could make the shortlist.

    More targets can only lower a rule set's merit, so this finds the same shortlist as sailing all.
    """

    def tried(targets: list[Target], candidates: list[Edits], per_job: int) -> list[Row]:
        jobs = [candidates[n : n + per_job] for n in range(0, len(candidates), per_job)]
        return list(
            chain.from_iterable(cores.share_out(partial(_try, base, targets, axes, sampling), jobs))
        )

    quick = [goal for goal in goals if study_named(goal.study).name != "voyage"]
    waiting = sorted(tried(quick, list(combinations(axes)), _CANDIDATES_IN_A_JOB), key=_merit)
    if len(quick) == len(goals):
        return waiting
    settled: list[Row] = []
    while waiting and not (
        settled[SHORTLIST - 1 :] and _merit(settled[SHORTLIST - 1]) <= _merit(waiting[0])
    ):
        size = max(SHORTLIST, len(settled) // 2)
        batch, waiting = [{key: row[key] for key in axes} for row in waiting[:size]], waiting[size:]
        settled = sorted(settled + tried(goals, batch, 1), key=_merit)
    for row in waiting:
        row["verdict"] = overall([row["verdict"], UNDECIDED])
        row["results"] = f"{row['results']}\nVoyages: not sailed".strip()
    return settled[:SHORTLIST] + sorted(settled[SHORTLIST:] + waiting, key=_merit)


def _try(
    base: Rules,
    goals: Sequence[Target],
    axes: dict[str, list[Any]],
    sampling: Sampling,
    workers: Workers,
    candidates: list[Edits],
) -> list[Row]:
    rows = []
    for values in candidates:
        edits = {key: value for key, value in values.items() if value != axes[key][0]}
        try:
            findings = judge(goals, load_rules(base, edits), sampling, workers)
        except InputError:  # Values that are each allowed may not go together.
            continue
        worst = {each.target.name: each for each in sorted(findings, key=lambda each: each.miss)}
        told = (
            f"{key} {cell_text(axes[key][0])} -> {cell_text(new)}" for key, new in edits.items()
        )
        rows.append(
            {
                **values,
                "verdict": overall(each.verdict for each in findings),
                "edit": ", ".join(told) or "no change",
                "edits": len(edits),
                "distance": sum(_distance(axes[key], value) for key, value in edits.items()),
                "miss": sum(each.miss for each in worst.values()),
                "results": "\n".join(f"{goal.name}: {worst[goal.name].shown}" for goal in goals),
            }
        )
    return rows


def _distance(axis: list[Any], value: object) -> float:
    """How far a value is from the present one, as a share of the span searched. A reading is 1."""
    numbers = [number for each in axis if (number := fraction(each)) is not None]
    if len(numbers) < len(axis):
        return 1.0
    return float(abs(numbers[axis.index(value)] - numbers[0]) / (max(numbers) - min(numbers)))


def _merit(row: Mapping[str, Any]) -> tuple[int, float, int, float]:
    return (
        VERDICTS.index(row["verdict"]),
        round(row["miss"], 9),
        row["edits"],
        round(row["distance"], 9),
    )


def _is_targeted(question: Question, goals: Sequence[Target], rules: Rules) -> bool:
    return any(
        metric.name == question.metric and scenario.process == question.scenario(rules).process
        for goal in goals
        for _, scenario, metric in goal.cases(rules)
    )
