"""Following a change into the answers that the headlines leave out."""

import math
from collections import defaultdict
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import replace

from analysis.catalogue.register import parts
from analysis.catalogue.wording import figure, joined
from analysis.design.moves import Movement, moves, moves_of_each
from analysis.design.phrasing import occasion_of
from analysis.design.questions import games_named
from analysis.design.shifts import Shift, largest_first
from analysis.running.question import Question
from analysis.running.sampling import Sampling
from analysis.running.workers import Workers
from sims import InputError, Rules, load_rules
from sims.config.tables import TABLES
from sims.rules import changes

_MAX_KEYS_TRIED = 30
_MAX_OF_A_KIND = 6
_TRIALS_FOR_A_LOOK = 2**16


def further_questions(sides: Sequence[Rules], games: Collection[str] | None) -> list[Question]:
    """Those of each game's further questions that every side can answer."""
    modules, questions = parts("headlines"), []
    for game in games_named(games):
        if further := getattr(modules.get(game), "further", None):
            questions += further(sides[-1])
    return [question for question in questions if _is_askable(question, sides)]


def moves_beyond(
    headlines: Sequence[Question],
    further: Sequence[Question],
    before: Rules,
    after: Rules,
    sampling: Sampling,
    workers: Workers,
) -> Movement:
    """What moves among the headlines, and the largest further changes that they do not show.

    A further answer is added if no headline on its metric moves the same way, or if it moves with
    a changed key that moves no headline.
    """
    found = moves(headlines, before, after, sampling, workers)
    sampling = replace(sampling, trials=min(sampling.trials, _TRIALS_FOR_A_LOOK))
    more = moves(further, before, after, sampling, workers)
    alone = _each_change_alone(before, after)
    felt = moves_of_each(headlines, before, list(alone.values()), sampling, workers)
    unfelt = [key for key, each in zip(alone, felt, strict=True) if _is_still(each)]
    by_key = moves_of_each(further, before, [alone[key] for key in unfelt], sampling, workers)
    told = {_trend(shift) for shift in found.shifts}
    untold = [shift for shift in more.shifts if _trend(shift) not in told]
    untold = [shift for shift in untold if not any(_is_rescaled(shift, it) for it in found.shifts)]
    lists = [untold, *(each.shifts for each in by_key)]
    shown = {shift.question for shifts in lists for shift in _largest(shifts)}
    extra = [shift for shift in more.shifts if shift.question in shown]
    remarks = [*found.remarks, *more.remarks]
    idle = [key for key, each in zip(unfelt, by_key, strict=True) if _is_still(each)]
    if reached := [key for key in unfelt if key not in idle]:
        remarks.append(
            f"No headline question moves with {joined(reached)} alone, so further ones are shown."
        )
    if idle:
        remarks.append(
            f"No headline question moves with {joined(idle)} alone, nor do {len(further):,} "
            "further ones, but other answers may. Compare on a study or a voyage to see."
        )
    if hidden := [shift.question.study for shift in more.shifts if shift.question not in shown]:
        where = joined([*map(occasion_of, dict.fromkeys(hidden))])
        remarks.append(f"This leaves out {figure(len(hidden), 'similar changes')}, {where}.")
    return Movement(largest_first(found.shifts + extra), found.skipped | more.skipped, remarks)


def _trend(shift: Shift) -> tuple[str, str, bool]:
    return shift.question.study, shift.question.metric, shift.after > shift.before


def _is_rescaled(shift: Shift, other: Shift) -> bool:
    """Whether it is the same change in another unit, as minutes are to rounds."""
    is_in_step = math.isclose(shift.after * other.before, shift.before * other.after)
    return (
        shift.question.study == other.question.study
        and is_in_step
        and shift.before * shift.after > 0
    )


def _is_askable(question: Question, sides: Sequence[Rules]) -> bool:
    try:
        return all(question.scenario(rules) for rules in sides)
    except InputError:
        return False


def _each_change_alone(before: Rules, after: Rules) -> dict[str, Rules]:
    """A new table that a rule reads does nothing without that rule, so it is not tried."""
    alone, written = {}, (*after.mechanics.values(), *after.house_rules)
    read = {table.name for rule in written for table in rule.tables_used} - before.tables.keys()
    for key, value in list(changes(after, before).items())[:_MAX_KEYS_TRIED]:
        if key[0] == TABLES and key[1] in read:
            continue
        with suppress(InputError):  # Some changes cannot stand alone.
            alone[".".join(key)] = load_rules(before, {".".join(key): value})
    return alone


def _is_still(found: Movement) -> bool:
    return not (found.shifts or found.skipped or found.refusal)


def _largest(shifts: Sequence[Shift]) -> list[Shift]:
    """The first few shifts of each study, leaving out any that repeat another's figures."""
    by_study = defaultdict[str, dict[tuple[object, ...], Shift]](dict)
    for shift in shifts:
        figures = shift.question.metric, shift.before, shift.after
        by_study[shift.question.study].setdefault(figures, shift)
    return [shift for kind in by_study.values() for shift in list(kind.values())[:_MAX_OF_A_KIND]]
