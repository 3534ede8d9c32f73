"""How a scenario's choices are played, and for what goal."""

import math
from collections.abc import Collection, Hashable, Iterator, Sequence
from dataclasses import replace

from analysis.catalogue.declaration import GOAL, PLAY, Inputs, Metric, Study
from analysis.catalogue.wording import joined, spaced
from analysis.catalogue.written import WrittenStudy
from analysis.inputs.cases import Case, Cell, Scenario, Score, about_row
from analysis.inputs.goals import goal_of, worst_of
from sims import Rules
from sims.config.written import HOUSE_RULES
from sims.program.habits import fitted, refuse_bare_option
from sims.program.nodes import YES_OR_NO, Choose, Pick, Side, walk
from sims.program.playing import Play, Playing, picks_of
from sims.program.process import Process, program_of
from sims.rules import written_rules
from sims.values import InputError, about, find, nearest


def may_choose(study: Study, rules: Rules) -> bool:
    """False if surely no scenario has a choice or a goal, which spares us looking at each."""
    has_house_rules = any(heading == HOUSE_RULES for heading, _ in written_rules(rules))
    return study.takes_voyage or isinstance(study, WrittenStudy) or has_house_rules


def played(cases: list[Case], others: Collection[str] | None, is_asked_how: bool) -> list[Case]:
    """With their play and goal. A play may also fix the `others`, or any choice if that is None."""
    distinct = {id(case.scenario): case.scenario for case in cases}
    picks = {key: picks_of(each.process) for key, each in distinct.items()}
    offered = [pick.name for own in picks.values() for pick in own]
    known = None if others is None else list(dict.fromkeys([*offered, *others]))
    goals = (goal_of(each.process, each.metrics, None, ())[1] for each in distinct.values())
    if not (offered or any(goals)):
        if not is_asked_how:
            return _with_how_carried(cases)
        if known == [] and not any(case.how.get(GOAL.name) for case in cases):
            raise InputError(
                "play: there is no choice to make here. Choices come from `may` or `choose` in a "
                'rule, or from "best" in a voyage.'
            )
    done: dict[Hashable, Scenario] = {}
    found = []
    for scenario, how, row in cases:
        if (key := (id(scenario), *how.values())) not in done:
            with about_row(row, how):
                done[key] = _with_play(scenario, how, picks[id(scenario)], known)
        found.append(Case(done[key], how, row))
    return found


def _with_play(
    scenario: Scenario, how: Inputs, picks: Sequence[Pick], known: Collection[str] | None
) -> Scenario:
    typed = how.get(PLAY.name) or PLAY.unset
    choices = tuple(dict.fromkeys(pick.name for pick in picks))
    play, absent = _play_of(typed, picks, known)
    fixed = {habit.choice for habit in play.habits if not habit.is_a_ban}
    open_choices = {pick.name for pick in picks if pick.side is Side.PLAYER} - fixed
    goal, text = goal_of(scenario.process, scenario.metrics, how.get(GOAL.name), open_choices)
    if isinstance(goal, str) and (written := [pick for pick in picks if pick.site]):
        sites = {f"{pick.name} ({pick.site})": None for pick in written}
        goal += f" This concerns the choice of {joined([*sites])}."
    cells: dict[str, Cell] = {PLAY.name: str(play) if choices and not absent else typed}
    cells = {name: (cells | {GOAL.name: text})[name] for name in how}
    notes = list(_never_offered(play, picks))
    if absent or (not choices and typed != PLAY.unset):
        which = f"choice called {joined(absent)}" if choices else "choice"
        notes.append(f"No {which} comes up here, so that play has no effect.")
    playing = Playing(scenario.process, goal, play, worst := worst_of(goal, scenario.metrics))
    row = (Score if math.isfinite(worst) else Metric)("goal", "Goal", "")
    return replace(
        scenario,
        process=playing if choices or text else scenario.process,
        metrics=(*scenario.metrics, row) if text else scenario.metrics,
        asked=scenario.asked | cells,
        cells=scenario.asked | cells | scenario.cells | cells,
        inputs=scenario.inputs | {name: value for name, value in how.items() if value},
        notes=(*scenario.notes, *notes),
        choices=choices,
        briefing=_briefing(scenario.process, text) if choices else "",
    )


def _never_offered(play: Play, picks: Sequence[Pick]) -> Iterator[str]:
    for habit in play.habits:
        extents = [p.extent for p in picks if p.name == habit.choice and p.extent and not p.options]
        if habit.option and extents and not any(a <= int(habit.option) <= b for a, b in extents):
            yield f"{habit.choice} is never {habit.option} here, so {habit} has no effect."


def _briefing(process: Process, goal: str | None) -> str:
    """Who makes each choice, and what they have seen by then."""
    program = program_of(process)
    names: dict[tuple[Side, str, str], dict[str, None]] = {}
    for choice in (node for node in walk(program.body) if isinstance(node, Choose)):
        for pick in choice.picks:
            is_yes_or_no = pick.options == YES_OR_NO
            verb = "decides" if is_yes_or_no else "chooses"
            what = f"whether to {spaced(pick.name)}" if is_yes_or_no else spaced(pick.name)
            how = " in secret" if choice.picks[1:] else ""
            how += f", {pick.when}" if program.has_dice else ""
            names.setdefault((pick.side, verb, how), {})[what] = None
    told = [f"The {side} {verb} {joined([*it])}{how}." for (side, verb, how), it in names.items()]
    if goal and any(side is Side.OPPONENT for side, _, _ in names):
        told.append(f"The player wants the most of {goal}, and the opponent the least.")
    return " ".join(told)


def _with_how_carried(cases: list[Case]) -> list[Case]:
    """Where nothing is chosen, a sheet's columns called play and goal are its own."""
    names = [name for name in cases[0].how if any(name in case.row.inputs for case in cases)]
    if not names:
        return cases
    return [
        Case(one, how, replace(row, carried=row.carried | {n: how[n] or "" for n in names}))
        for one, how, row in cases
    ]


def _play_of(
    text: str, picks: Sequence[Pick], elsewhere: Collection[str] | None
) -> tuple[Play, list[str]]:
    """The play, and the choices that it fixes but that do not come up here.

    Those must be among the choices `elsewhere` in the question, unless that is None.
    """
    choices = tuple(dict.fromkeys(pick.name for pick in picks))
    named = [part.partition(":")[2].partition("=")[0].strip() for part in text.split("/")]
    if elsewhere is None:  # Any name may be some other question's, unless it is a slip for ours.
        elsewhere = [name for name in named if name and not nearest(name, choices, 0.7)]
    with about("play"):
        for name in (name for name in named if not find(name, elsewhere)):
            refuse_bare_option(picks, name)
        play = Play.parse(text, tuple(dict.fromkeys([*choices, *elsewhere])))
    absent = [name for _, name, _ in play.habits if name not in choices and find(name, named)]
    habits = fitted(tuple(each for each in play.habits if each.choice in choices), picks)
    return replace(play, habits=tuple(habits)), absent
