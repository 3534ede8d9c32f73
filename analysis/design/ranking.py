"""Which readings and which printed numbers matter most."""

import math
from collections.abc import Mapping
from concurrent.futures import Executor
from fractions import Fraction
from typing import Any

import pandas as pd

from analysis.catalogue import limits
from analysis.catalogue.wording import change, figure, mid_sentence
from analysis.design.questions import questions_about
from analysis.design.shifts import COLUMNS, Shift, shifts
from analysis.running.results import frame
from analysis.running.sampling import Sampling
from analysis.running.workers import Workers
from sims import InputError, Rules, load_rules
from sims.config.files import FilePath
from sims.config.settings import declared, setting_of
from sims.rules import as_text, values_of
from sims.values import fraction


def rulings(
    *,
    rules: Rules | FilePath | None = None,
    set: Mapping[str, object] | None = None,
    study: str | None = None,
    inputs: Mapping[str, object] | None = None,
    voyage: FilePath | None = None,
    metric: str | None = None,
    trials: float | str | None = None,
    seed: int = limits.SEED,
    workers: int | None = None,
    executor: Executor | None = None,
) -> pd.DataFrame:
    """A row for each other reading of each ruling, ranked by the answer that it moves most.

    The questions are chosen as for `compare`.
    """
    base, sampling = load_rules(rules, set), Sampling.of(trials, None, seed)
    cores, questions = (
        Workers.of(workers, executor),
        questions_about(base, study, inputs, voyage, metric),
    )
    groups = []
    for path, setting in declared().items():
        key, rows = ".".join(path), []
        for reading, words in setting.readings.items():
            if reading == (current := as_text(values_of(base)[path])):
                continue
            try:
                moved = shifts(questions, base, load_rules(base, {key: reading}), sampling, cores)
                nothing = "It changes none of these answers."
            except InputError as refusal:
                moved, nothing = [], f"It cannot be played with these rules: {refusal}"
            rows.append(
                {"key": key, "game": setting.game, "current": current, "reading": reading}
                | {"meaning": words, "answers_moved": len(moved), "rules": base.label}
                | (moved[0].cells() if moved else {"effect": 0.0, "sentence": nothing})
            )
        if rows:
            groups.append(sorted(rows, key=_weight))
    groups.sort(key=lambda rows: _weight(rows[0]))
    ranked = [row | {"rank": rank} for rank, rows in enumerate(groups, 1) for row in rows]
    named = ["rank", "key", "game", "current", "reading", "meaning", "answers_moved"]
    return frame(ranked, [*named, *COLUMNS, "rules"])


def _weight(row: Mapping[str, Any]) -> tuple[float, int]:
    return -round(row["effect"], 9), -row["answers_moved"]


def sensitivity(
    study: str | None = None,
    *,
    inputs: Mapping[str, object] | None = None,
    voyage: FilePath | None = None,
    metric: str | None = None,
    rules: Rules | FilePath | None = None,
    set: Mapping[str, object] | None = None,
    trials: float | str | None = None,
    seed: int = limits.SEED,
    workers: int | None = None,
    executor: Executor | None = None,
) -> pd.DataFrame:
    """Move each printed number one step down and up, and rank them by what that does to a result.

    The result is one `metric` (the first, if left out) of one `study` with its `inputs`, or of a
    `voyage`. Numbers that cannot affect it are left out.
    """
    base, sampling = load_rules(rules, set), Sampling.of(trials, None, seed)
    cores, questions = (
        Workers.of(workers, executor),
        questions_about(base, study, inputs, voyage, metric),
    )
    if any(each.inputs != questions[0].inputs for each in questions):
        raise InputError(
            "this is about one result: name a study or voyage, with one value an input."
        )
    label = questions[0].scenario(base).metric(questions[0].metric).help
    rows: list[dict[str, Any]] = []
    for path, value in values_of(base).items():
        key, setting, number = ".".join(path), setting_of(path), fraction(value)
        if setting.kind != "printed" or number is None:
            continue
        for step in -setting.nudge, setting.nudge:
            try:
                nudged = load_rules(base, {key: str(number + Fraction(str(step)))})
                moved = shifts(questions[:1], base, nudged, sampling, cores)
            except InputError:  # The step leaves the range that the rule allows.
                continue
            rows += [
                shift.cells()
                | {"key": key, "value": as_text(value), "step": step, "rules": base.label}
                | {"sentence": _told(key, step, label, shift)}
                for shift in moved
            ]
    reach = {row["key"]: row["effect"] for row in sorted(rows, key=lambda row: row["effect"])}
    rows.sort(key=lambda row: -round(reach[row["key"]], 9))
    table = frame(rows, ["key", "value", "step", *COLUMNS, "rules"])
    table.attrs["label"] = label
    table.attrs["result"] = questions[0].answer(
        figure(rows[0]["before"], rows[0]["unit"]) if rows else ""
    )
    return table


def _told(key: str, step: float, label: str, shift: Shift) -> str:
    now, size = figure(shift.after, shift.unit), change(shift.difference, shift.unit)
    verb = "rises" if shift.difference > 0 else "falls"
    moves = f"{verb} {size}, to {now}" if math.isfinite(shift.difference) else f"becomes {now}"
    return f"With {step:+g} to {key}, {mid_sentence(label)} {moves}."
