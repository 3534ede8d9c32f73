"""Which readings and which printed numbers matter most."""

import math
from collections.abc import Collection, Mapping
from concurrent.futures import Executor
from typing import Any

import pandas as pd

from analysis.catalogue import limits
from analysis.catalogue.wording import change, figure, mid_sentence
from analysis.design.checking import value_of
from analysis.design.knobs import printed_numbers, voyage_numbers
from analysis.design.moves import Movement, moves_of_each, notes_on
from analysis.design.questions import games_named, questions_about
from analysis.design.refusals import refusal_in_words
from analysis.design.shifts import COLUMNS, Shift
from analysis.display.settings import in_words
from analysis.inputs.rule_keys import rules_with
from analysis.running.results import frame
from analysis.running.sampling import Sampling
from analysis.running.ties import both_ways
from analysis.running.workers import Workers
from sims import InputError, Rules, load_rules
from sims.config.files import FilePath
from sims.config.settings import declared
from sims.config.voyages import VoyageFile
from sims.rules import Pairs, as_text, settings_of, values_of
from sims.values import plain


def rulings(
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
    seed: int = limits.SEED,
    workers: int | None = None,
    executor: Executor | None = None,
) -> pd.DataFrame:
    """A row for each other reading of each ruling, ranked by the answer that it moves most.

    The questions are the headlines, or are chosen as for `compare`.
    """
    base, playing = rules_with(rules, set), {"play": play, "goal": goal}
    run = Sampling.of(trials, None, seed), Workers.of(workers, executor)
    questions = questions_about([base], study, inputs, voyage, metric, playing, games)
    rows: list[dict[str, Any]] = [
        {"key": ".".join(key), "game": setting.game, "current": current, "reading": reading}
        | {"meaning": words, "rules": base.label}
        for key, setting in declared().items()
        if setting.game in games_named(games)
        for reading, words in setting.readings.items()
        if reading != (current := as_text(values_of(base)[key]))
    ]
    found, variants = {}, {}
    for place, row in enumerate(rows):
        try:
            variants[place] = load_rules(base, {row["key"]: row["reading"]})
        except InputError as refusal:
            found[place] = Movement(refusal=refusal)
    found |= zip(variants, moves_of_each(questions, base, [*variants.values()], *run), strict=True)
    rows = sorted(
        (row | _largest(found[place], base) for place, row in enumerate(rows)), key=_weight
    )
    keys = list(dict.fromkeys(row["key"] for row in rows))
    ranked = [
        row | {"rank": n} for n, key in enumerate(keys, 1) for row in rows if row["key"] == key
    ]
    named = ["rank", "key", "game", "current", "reading", "meaning", "answers_moved"]
    table = frame(ranked, [*named, *COLUMNS, "rules"])
    table.attrs["names"] = _names(base, keys)
    table.attrs["notes"] = notes_on(Movement(skipped=each.skipped) for each in found.values())
    return table


def _names(rules: Rules, keys: Collection[str]) -> dict[str, str]:
    """The rulebook's words for each of these keys, leaving out a designer's own keys."""
    return {
        dotted: in_words(key, setting)
        for key, setting in settings_of(rules).items()
        if setting.game and (dotted := ".".join(key)) in keys
    }


def _largest(found: Movement, rules: Rules) -> dict[str, object]:
    if found.refusal:
        sentence = f"It cannot be played with these rules. {refusal_in_words(found.refusal, rules)}"
    elif found.shifts:
        return found.shifts[0].cells() | {"answers_moved": len(found.shifts)}
    elif found.skipped:
        sentence = f"Not known, since {figure(len(found.skipped), 'questions')} had no answer."
    else:
        sentence = "It changes none of these answers."
    return {"answers_moved": 0, "effect": 0.0, "sentence": sentence}


def _weight(row: Mapping[str, Any]) -> tuple[float, int]:
    return -round(row["effect"], 9), -row["answers_moved"]


def sensitivity(
    study: str | None = None,
    *,
    inputs: Pairs = None,
    voyage: FilePath | None = None,
    metric: str | None = None,
    play: object = None,
    goal: str | None = None,
    rules: Rules | FilePath | None = None,
    set: Pairs = None,
    trials: float | str | None = None,
    seed: int = limits.SEED,
    workers: int | None = None,
    executor: Executor | None = None,
) -> pd.DataFrame:
    """Move each printed number one step down and up, and rank them by what that does to a result.

    The result is one `metric` (the first, if left out) of one `study` with its `inputs`, or of a
    `voyage`, whose own numbers are moved too. Numbers that cannot affect it are left out.
    """
    base, playing = rules_with(rules, set), {"play": play, "goal": goal}
    run = Sampling.of(trials, None, seed), Workers.of(workers, executor)
    question, *others = questions_about([base], study, inputs, voyage, metric, playing)
    if study is voyage is None or any(each.inputs != question.inputs for each in others):
        raise InputError(
            "this is about one result: name a study or voyage, with one value an input."
        )
    scenario = question.scenario(base)
    result = scenario.metric(question.metric)
    numbers = list(printed_numbers(base))
    if isinstance(file := scenario.inputs.get("file"), VoyageFile):
        numbers += voyage_numbers(base, file)
    nudged = {(it, steps): each for it in numbers for steps, each in it.nudged(base).items()}
    found = moves_of_each([question], base, list(nudged.values()), *run)
    rows: list[dict[str, Any]] = [
        shift.cells()
        | {"key": number.key, "value": as_text(number.value), "step": step, "rules": base.label}
        | {"sentence": _told(number.key, step, result.help, shift)}
        for (number, steps), each in zip(nudged, found, strict=True)
        for step in [plain(steps * number.step)]
        for shift in each.shifts
    ]
    reach = {row["key"]: row["effect"] for row in sorted(rows, key=lambda row: row["effect"])}
    rows.sort(key=lambda row: -round(reach[row["key"]], 9))
    table = frame(rows, ["key", "value", "step", *COLUMNS, "rules"])
    table.attrs["names"] = _names(base, reach)
    table.attrs["label"], table.attrs["rules"] = result.help, base.label
    if rows and rows[0]["trials"]:
        table.attrs["result"] = question.answer(figure(rows[0]["before"], result.unit))
    else:
        now = value_of(scenario.process, result, *run)
        table.attrs["result"] = question.answer(
            both_ways(now.estimate, now.exact_if_taken, now.unit)
        )
    notes = notes_on(Movement(skipped=each.skipped) for each in found)
    table.attrs["notes"] = list(filter(None, [scenario.briefing, *notes]))
    return table


def _told(key: str, step: Any, label: str, shift: Shift) -> str:
    now, size = figure(shift.after, shift.unit), change(shift.difference, shift.unit)
    verb = "rises" if shift.difference > 0 else "falls"
    moves = f"{verb} {size}, to {now}" if math.isfinite(shift.difference) else f"becomes {now}"
    return shift.qualified(f"With {step:+g} to {key}, {mid_sentence(label)} {moves}.")
