"""The questions that rule sets are compared on: the headlines, or those of one study."""

import warnings
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace

from analysis.catalogue.declaration import Metric, Study
from analysis.catalogue.register import GAMES, STUDIES, parts, studies, study_named
from analysis.catalogue.wording import listing, mid_sentence
from analysis.catalogue.written import WrittenStudy
from analysis.inputs import sweeps
from analysis.inputs.scenarios import Scenario, scenarios_of
from sims import InputError, Rules
from sims.config.files import FilePath
from sims.rules import Pairs, pairs, voyage_edits
from sims.values import Unplayable, about, choose, find, option


@dataclass(frozen=True)
class Question:
    """One metric of one scenario. `phrase` is its answer as a sentence, with {} for the figure.

    `declared` is the study itself if it was made in Python, where it may share a built-in's name.
    """

    study: str
    inputs: tuple[tuple[str, object], ...]
    metric: str
    phrase: str
    declared: Study | None = field(default=None, compare=False)

    def scenario(self, rules: Rules) -> Scenario:
        study = study_named(self.declared or self.study, rules)
        return scenarios_of(study, dict(self.inputs), rules, strict=False)[0]

    def scenario_if_any(self, rules: Rules) -> Scenario | None:
        """None if it is about a mechanic that these rules do not have."""
        return self.scenario(rules) if self.declared or self.study in studies(rules) else None

    def answer(self, figure: str) -> str:
        start, _, end = self.phrase.rpartition("{}")
        return f"{start}{figure}{end}"


def ask(study: str, metric: str, phrase: str, **inputs: object) -> Question:
    return Question(study, tuple(inputs.items()), metric, phrase)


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
    """The headlines, what house rules add to them, and the defaults of the designer's studies."""
    questions = headlines(games)
    first_of_study = {question.study: question for question in reversed(questions)}
    for rules in sides:
        for question in reversed(first_of_study.values()) if rules.house_rules else ():
            questions += _added_by_house_rules(question, rules)
        for name, study in studies(rules).items():
            if study is not STUDIES.get(name):
                with suppress(InputError):  # It may have an input with no default.
                    questions += _of_study(study, {}, rules, None, name)
    return list(dict.fromkeys(questions))


def _added_by_house_rules(question: Question, rules: Rules) -> Iterator[Question]:
    own = {metric.name for metric in study_named(question.study, rules).metrics} | {"goal"}
    where = ", ".join(filter(None, [question.study, listing(dict(question.inputs))]))
    for metric in question.scenario(rules).metrics:
        if metric.name not in own:
            yield replace(question, metric=metric.name, phrase=_phrase(metric, where))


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
    """The inputs that are given, fit to be read once for each side, which a generator is not."""
    return {
        name: sweeps.expand(value) if isinstance(value, Iterator) else value
        for name, value in pairs(given, "inputs").items()
        if value is not None
    }


def check_voyage_keys(sides: Sequence[Rules], advice: str) -> None:
    """For when no voyage is asked about."""
    if keys := [key for rules in sides for key in voyage_edits(rules)]:
        raise InputError(f"{'.'.join(keys[0])} belongs to a voyage. {advice}")


def _on_any_side(
    study: object, given: Mapping[str, object], sides: Sequence[Rules], metric: str | None
) -> list[Question]:
    """A mechanic, a metric or a choice may be on one side only."""
    questions, refusals = dict[object, Question](), []
    for rules in reversed(sides):
        try:
            for each in _of_study(study_named(study, rules), given, rules, metric):
                questions.setdefault((each.inputs, each.metric), each)
        except InputError as refusal:
            refusals.append(refusal)
    if not questions:
        raise refusals[0]
    return list(questions.values())


def _of_study(
    study: Study, given: Mapping[str, object], rules: Rules, metric: str | None, title: str = ""
) -> list[Question]:
    names, questions = [study.input(name).name for name in given], []
    for scenario in scenarios_of(study, given, rules):
        inputs = inputs_of(scenario, names)
        cells = {name: scenario.asked.get(name) for name in inputs}
        place = [title, str(cells.pop("file", "")), listing(cells)]
        with about("metric"):
            metrics = scenario.metrics if metric is None else [scenario.metric(metric)]
        where = ", ".join(filter(None, place))
        questions += [
            Question(study.name, (*inputs.items(),), each.name, _phrase(each, where), if_own(study))
            for each in metrics
        ]
    return questions


def inputs_of(scenario: Scenario, names: Sequence[str]) -> dict[str, object]:
    """The values of these inputs that would ask the scenario again."""
    return {name: scenario.inputs.get(name, scenario.asked.get(name)) for name in names}


def if_own(study: Study) -> Study | None:
    """The study if it was made in Python, since a name may not find it again."""
    return None if isinstance(study, WrittenStudy) or study is STUDIES.get(study.name) else study


def _phrase(metric: Metric, where: str) -> str:
    return f"{metric.help} ({where}) is {{}}" if where else f"{metric.help} is {{}}"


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
        study, given = question.declared or question.study, dict(question.inputs) | dict(playing)
        try:
            ways = _on_any_side(study, given, sides, question.metric)
        except Unplayable:
            warnings.warn(
                f"That goal does not fit {question.study}, so it is left out.", stacklevel=2
            )
            continue
        for each in ways:
            how = listing({name: value for name, value in each.inputs if name in playing})
            found.append(replace(each, phrase=f"With {how}, {mid_sentence(question.phrase)}"))
    return found
