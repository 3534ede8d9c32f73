"""Searching for the smallest edit to the rules that meets a designer's targets."""

import warnings
from collections.abc import Sequence
from concurrent.futures import Executor
from contextlib import suppress
from dataclasses import replace
from os import PathLike
from typing import Any

import pandas as pd

from analysis.catalogue import limits
from analysis.catalogue.wording import figure, joined
from analysis.design.candidates import is_playable
from analysis.design.checking import (
    Judgement,
    Verdict,
    judge,
    notes_on_targets,
    notes_on_values,
    worst_cases,
)
from analysis.design.errata import errata_for
from analysis.design.knobs import Knob, knob
from analysis.design.mend_words import (
    neighbours_in_words,
    notes_on_failures,
    notes_on_voyage_keys,
    rest_in_words,
)
from analysis.design.mending import Mending, mend
from analysis.design.moves import notes_on
from analysis.design.neighbours import neighbours, other_answers
from analysis.design.searching import Attempt, EditSearch, combinations_of
from analysis.design.side_effects import most_telling, side_effects
from analysis.design.targets import Target, Targets, targets_for
from analysis.design.variants import Revision, VariantFile, refuse_voyage_keys
from analysis.design.voyage_edits import Edits, edits_for, voyages_for
from analysis.inputs.rule_keys import rules_with
from analysis.inputs.scenarios import rule_cell, varied_values
from analysis.rulebook.errata import as_lines
from analysis.running.results import frame
from analysis.running.sampling import Sampling
from analysis.running.workers import Workers
from sims import InputError, Rules, load_rules
from sims.config.files import FilePath
from sims.rules import Pairs, as_text, changes, is_voyage_key, key_of, values_of
from sims.values import about


def tune(
    targets: Targets = None,
    *,
    vary: Pairs = None,
    out: FilePath | None = None,
    play: object = None,
    goal: str | None = None,
    rules: Rules | FilePath | None = None,
    set: Pairs = None,
    trials: float | str | None = None,
    seed: int = limits.SEED,
    workers: int | None = None,
    executor: Executor | None = None,
) -> pd.DataFrame:
    """Try every combination of the values in `vary`, and rank them. The first row is the proposal.

    Those that meet every target come first, by fewest rules changed and then by least `distance`;
    the rest follow by how far they `miss`. If the first passes, it is written to `out`. With no
    `vary`, the values are those that mend each failing target on its own. `attrs["proposal"]` has
    the first row's edits, and `attrs["errata"]` the passages of the book that they change.
    """
    source = rules if isinstance(rules, str | PathLike) else None
    file = None if out is None else VariantFile.read(out, source)
    base = rules_with(rules, set)
    run = Sampling.of(trials, None, seed), Workers.of(workers, executor)
    goals = targets_for(base, targets, {"play": play, "goal": goal})
    notes = notes_on_targets(goals, base)
    if vary:
        varied, goals = varied_values(base, vary), [replace(each, vary={}) for each in goals]
    else:
        mending = mend(goals, base, *run)
        varied, goals = _mending_values(mending), _with_own_voyage_keys(goals, mending, base)
        notes += notes_on_failures(mending.failures, base)
        notes += notes_on_voyage_keys(varied, goals, base)
    knobs = [
        knob(base, key, values, voyages_for(base, key, goals)) for key, values in varied.items()
    ]
    stored = file.stored if file else None
    if file:
        with about("out"):
            refuse_voyage_keys(base, keys := [each.key for each in knobs])
            file.check_fits(base, keys)
    untried = [each for each in combinations_of(knobs) if vary or is_playable(each, goals, base)]
    # Voyages are slow, so they are sailed only for the edits that could still make the shortlist.
    screened = EditSearch(base, [each for each in goals if not each.voyages], *run).tried(untried)
    search = EditSearch(base, goals, *run)
    attempts = search.ranked(screened, limits.SHORTLIST)
    if not attempts:
        judge(goals, base, *run)  # The rules as they are were refused too, and this says why.
    if refused := len(untried) - len(attempts):
        message = f"Left out {figure(refused, 'rule sets')} whose values cannot go together."
        warnings.warn(message, stacklevel=2)
    rows = [_row(rank, each, knobs, base, stored) for rank, each in enumerate(attempts, 1)]
    shortlist = [load_rules(base, each.edits) for each in attempts[: limits.SHORTLIST]]
    moved = side_effects(search, shortlist)
    failures = _failures_now(search)
    for row, attempt, tuned, each in zip(rows, attempts, shortlist, moved, strict=False):
        sentences = [
            sentence for case in failures for sentence in _around(case, attempt.edits, search)
        ]
        sentences += [shift.sentence for shift in each.shifts]
        if each.refusal:
            sentences.append(f"A headline question is refused: {each.refusal}")
        row["side_effects"] = "\n".join(sentences)
        row["errata"] = as_lines(errata_for(goals, base, tuned))
    if file and attempts[0].verdict is Verdict.PASS:
        try:
            notes += _save(file.revision(shortlist[0]), search)
        except InputError as fault:  # The search was long, so its answer is not thrown away.
            raise InputError(f"{fault} The proposal was: {rows[0]['edit']}") from None
        notes += _overwritten(file, shortlist[0])
    elif stored is not None:
        message = f"Nothing passes, so {out} was left as it was: it is not from this search."
        warnings.warn(message, stacklevel=2)
    named = ["rank", "verdict", "edit", *(each.key for each in knobs), "edits", "distance", "miss"]
    table = frame(rows, [*named, "results", "side_effects", "rules", "errata"])
    table.attrs["proposal"] = attempts[0].edits
    table.attrs["errata"] = [each.text() for each in errata_for(goals, base, shortlist[0])]
    notes += notes_on_values(attempts[0].worst.values()) + notes_on(moved[:1])
    table.attrs["notes"] = list(dict.fromkeys(notes))
    return table


def _failures_now(search: EditSearch) -> list[Judgement]:
    """The worst case of each target that fails before any edit."""
    cases = []
    for each in search.targets:
        with suppress(InputError):
            cases += judge([each], search.base, search.sampling, search.workers)
    return [case for case in worst_cases(cases).values() if case.verdict is Verdict.FAIL]


def _around(case: Judgement, edits: Edits, search: EditSearch) -> list[str]:
    """What the edits do to the cases next to this one, and to the rest of its voyage."""
    if case.target.voyages:
        edits = edits_for(search.base, edits, search.targets, case.question.given["file"])
    after = load_rules(search.base, edits)
    nearby = [". ".join(neighbours_in_words(each)) for each in neighbours(case, search, after)]
    told, rest = most_telling(other_answers(case, search, after))
    return nearby + [each.sentence for each in told] + ([f"{rest_in_words(rest)}."] if rest else [])


def _mending_values(mending: Mending) -> dict[str, list[object]]:
    """Those of each target's first mend or nearest miss, and of the combined edits."""
    varied: dict[str, list[object]] = {}
    for edits in *(each.best_edits for each in mending.failures), mending.edits:
        for key, value in edits.items():
            varied.setdefault(key, []).append(value)
    return varied


def _with_own_voyage_keys(goals: Sequence[Target], mending: Mending, base: Rules) -> list[Target]:
    """Each target lists only the voyage's keys that it needs, so that it gets no other's."""
    needed = {each.target.name: each.best_edits for each in mending.failures}

    def is_kept(key: str, goal: Target) -> bool:
        is_needed = ".".join(key_of(base, key)) in needed.get(goal.name, ())
        return is_needed or not is_voyage_key(base, key)

    return [replace(it, vary={k: v for k, v in it.vary.items() if is_kept(k, it)}) for it in goals]


def _save(revision: Revision, search: EditSearch) -> list[str]:
    """Save the proposal. If the file was edited meanwhile, the targets must still pass first."""
    if not revision.kept:
        revision.save()
        return []
    edited = f"{joined(revision.kept)} changed there during the search"
    outcomes = judge(search.targets, revision.rules, search.sampling, search.workers)
    if any(each.verdict is not Verdict.PASS for each in outcomes):
        raise InputError(
            f"{revision.path}: was not saved: {edited}, and with that not every target is met."
        )
    revision.save()
    return [f"{revision.path} keeps your edit: {edited}, and every target is still met."]


def _row(
    rank: int, attempt: Attempt, knobs: Sequence[Knob], base: Rules, stored: Rules | None
) -> dict[str, Any]:
    results = [f"{name}: {each.shown}" for name, each in attempt.worst.items()]
    reset = [
        f"{key} back to {rule_cell(base, key)}"
        for key in (map(".".join, changes(stored).keys() & changes(stored, base)) if stored else ())
        if key not in attempt.edits
    ]
    return {
        **{each.key: each.values[0] for each in knobs},
        **attempt.edits,
        "rank": rank,
        "verdict": attempt.verdict.value,
        "edit": ", ".join(filter(None, [attempt.told, *sorted(reset)])) or "no change",
        "edits": len(attempt.edits),
        "distance": attempt.distance,
        "miss": attempt.miss,
        "results": "\n".join(
            [*results, "Voyages: not sailed"] if attempt.is_unfinished else results
        ),
        "side_effects": "",
        "errata": "",
        "rules": base.label,
    }


def _overwritten(file: VariantFile, tuned: Rules) -> list[str]:
    """A note on the settings in the file that the proposal replaced."""
    if (stored := file.stored) is None:
        return []
    replaced = [
        f"{'.'.join(key)} from {as_text(value)} to {as_text(values_of(tuned)[key])}"
        for key, value in changes(stored, tuned).items()
        if key in changes(stored)
    ]
    return [f"In {file.path}, this changed {joined(replaced)}."] if replaced else []
