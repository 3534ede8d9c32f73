"""The questions that rule sets are compared on: the headlines, or those of one study."""

import warnings
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

from analysis.catalogue.declaration import Study
from analysis.catalogue.register import STUDIES, parts, studies, study_named
from analysis.catalogue.wording import capitalised, mid_sentence
from analysis.design.phrasing import playing_in_words, result_phrase
from analysis.inputs import sweeps
from analysis.running.question import Question
from sims import InputError, Rules
from sims.config.files import FilePath
from sims.games import GAMES
from sims.rules import Pairs, pairs, voyage_edits
from sims.values import Unplayable, about, choose, find, option


def games_named(games: Collection[str] | str | None) -> list[str]:
    if games is None:
        return list(GAMES)
    with about("games"):
        return [choose(game, GAMES, "game") for game in sweeps.expand(games)]


def headlines(games: Collection[str] | None = None) -> list[Question]:
    own = parts("headlines")
    return [each for game in games_named(games) if game in own for each in own[game].HEADLINES]


def standing_questions(
    sides: Sequence[Rules], games: Collection[str] | None = None
) -> list[Question]:
    """The headlines, the metrics that house rules add, and the designer's studies at defaults."""
    questions = headlines(games)
    first_of_study = {question.study: question for question in reversed(questions)}
    for rules in sides:
        for question in reversed(first_of_study.values()) if rules.house_rules else ():
            questions += _added_by_house_rules(question, rules)
        for name, study in studies(rules).items():
            if study is not STUDIES.get(name):
                with suppress(InputError):  # It may have an input with no default.
                    questions += questions_of(study, {}, rules, None)
    return list(dict.fromkeys(questions))


def _added_by_house_rules(question: Question, rules: Rules) -> Iterator[Question]:
    study = question.study_in(rules)
    own = {metric.name for metric in study.metrics} | {"goal"}
    for metric in question.scenario(rules).metrics:
        if metric.name not in own:
            yield question.measuring(metric.name, result_phrase(metric, study, question.inputs))


def questions_about(
    sides: Sequence[Rules],
    study: object = None,
    inputs: Pairs = None,
    voyage: FilePath | None = None,
    metric: str | None = None,
    playing: Mapping[str, object] | None = None,
    games: Collection[str] | None = None,
) -> list[Question]:
    """The standing questions, unless a study or a voyage is named. The last side is the newest.

    `playing` may hold a `play` and a `goal`.
    """
    given, playing = reusable(inputs), reusable(playing)
    if voyage is not None:
        if study is not None and not study_named(study, sides[-1]).takes_voyage:
            raise InputError("give either a study or a voyage, not both.")
        study, given["file"] = "voyage", voyage
    if study is None:
        if given or metric:
            raise InputError("inputs and a metric belong to a study, so name the study too.")
        check_voyage_keys(sides, f"Name one with {option('voyage')}.")
        standing = standing_questions(sides, games)
        if (questions := played(standing, sides, playing)) == standing and playing:
            raise InputError(f"{next(iter(playing))}: no headline question has a choice in it.")
        return questions
    if twice := [name for name in playing if find(name, given)]:
        raise InputError(f"{twice[0]} is given twice.")
    return _on_any_side(study, given | playing, sides, metric)


def reusable(given: Pairs) -> dict[str, object]:
    """The inputs that are not None. A generator becomes a list, so that each side can read it."""
    return {
        name: sweeps.expand(value) if isinstance(value, Iterator) else value
        for name, value in pairs(given, "inputs").items()
        if value is not None
    }


def check_voyage_keys(sides: Sequence[Rules], advice: str) -> None:
    """Refuse rules that set a voyage's key. Call it when no voyage is asked about."""
    if keys := [key for rules in sides for key in voyage_edits(rules)]:
        raise InputError(f"{'.'.join(keys[0])} belongs to a voyage. {advice}")


def _on_any_side(
    study: object, given: Mapping[str, object], sides: Sequence[Rules], metric: str | None
) -> list[Question]:
    """The questions that at least one side can answer, since only one may have the mechanic."""
    questions, refusals = dict[object, Question](), []
    for rules in reversed(sides):
        try:
            for each in questions_of(study_named(study, rules), given, rules, metric):
                questions.setdefault((*each.inputs.items(), each.metric), each)
        except InputError as refusal:
            refusals.append(refusal)
    if not questions:
        raise refusals[0]
    return list(questions.values())


def questions_of(
    study: Study, given: Mapping[str, object], rules: Rules, metric: str | None
) -> list[Question]:
    questions = []
    for question, scenario in Question.of(study, given).split(rules, strict=True):
        cells = {name: scenario.asked.get(name) for name in question.given}
        with about("metric"):
            metrics = scenario.metrics if metric is None else [scenario.metric(metric)]
        questions += [
            question.measuring(it.name, result_phrase(it, study, cells)) for it in metrics
        ]
    return questions


def played(
    questions: list[Question], sides: Sequence[Rules], playing: Mapping[str, object]
) -> list[Question]:
    """Each question in which a choice comes up is asked once for each way to play."""
    if not playing:
        return questions
    found = []
    for question in questions:
        scenarios = (question.scenario_if_any(rules) for rules in sides)
        if not any(scenario and scenario.choices for scenario in scenarios):
            found.append(question)
            continue
        study, given = question.declared or question.study, question.inputs | dict(playing)
        try:
            ways = _on_any_side(study, given, sides, question.metric)
        except Unplayable:
            warnings.warn(
                f"That goal does not fit {question.study}, so it is left out.", stacklevel=2
            )
            continue
        for each in ways:
            how = playing_in_words({name: each.inputs[name] for name in playing})
            phrase = f"{capitalised(how)}, {mid_sentence(question.phrase)}"
            found.append(replace(each, phrase=phrase))
    return found
