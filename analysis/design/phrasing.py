"""A question as a sentence: "At the door with a +2 thief, the chance of opening it is 45%".

A game's `phrases` module has the words for its studies in `OCCASIONS`, and for their inputs in
`INPUTS`. A team's own mechanics, inputs and metrics have only their names to go by, which are
quoted, since nothing says what part of speech they are.
"""

import re
from collections.abc import Iterator, Mapping

from analysis.catalogue.declaration import GIVEN, GOAL, PLAY, Metric, Study
from analysis.catalogue.register import STUDIES, parts
from analysis.catalogue.wording import (
    capitalised,
    captioned,
    formula_in_words,
    in_words,
    joined,
    mid_sentence,
)
from analysis.inputs.cases import Taken
from analysis.rulebook.filling import filled, printed
from sims.config.written import every_moment

# The words for an input, in which {it} is its value. Some values may have words of their own, and
# the rest then come under "". Phrases that open with "with" are joined into one.
Phrase = str | Mapping[str, str]

_OCCASIONS = {"roll": "on a roll", "voyage": "on a voyage"}
_INPUTS: Mapping[str, Phrase] = {"dice": "of {it}", "dc": "against DC {it}"}
_HABITS = {"always": "always chosen", "never": "never chosen", "random": "chosen at random"}
_WITH = "with "


def result_phrase(metric: Metric, study: Study, given: Mapping[str, object]) -> str:
    """A sentence with {} for the figure, and no full stop."""
    return f"{capitalised(case_in_words(study, given))}, {metric_phrase(metric)}"


def metric_phrase(metric: Metric) -> str:
    """Such as "the chance of arriving is {}"."""
    name = metric_in_words(metric)
    if metric.name == GOAL.name or (metric.unit != "chance" and name.endswith("”")):
        return f"{name} {'comes up' if metric.unit == 'times' else 'averages'} {{}}"
    subject = re.split(r" (?:of|in|at|on|for|from|after|until|to|that) ", name)[0]
    return f"{name} {'come to' if re.search(r'[^su]s( |$)', subject) else 'is'} {{}}"


def metric_in_words(metric: Metric) -> str:
    if isinstance(metric, Taken):
        return f"the chance of choosing “{in_words(metric.option or metric.choice)}”"
    if metric.name == GOAL.name:
        return "the goal"
    if metric.help != captioned(metric.name) or _is_built_in(metric):
        return f"the {mid_sentence(metric.help).removeprefix('the ')}"
    name = f"“{in_words(metric.name)}”"
    return f"the chance of {name}" if metric.unit == "chance" else name


def _is_built_in(metric: Metric) -> bool:
    is_added_to = any(metric.name in moment.adds for moment in every_moment().values())
    return is_added_to or any(metric in study.metrics for study in STUDIES.values())


def occasion_of(study: str) -> str:
    """Such as "on a voyage". Its first word is a preposition."""
    known = [_OCCASIONS, *(module.OCCASIONS for module in parts("phrases").values())]
    return next((each[study] for each in known if study in each), f"in “{captioned(study)}”")


def case_in_words(study: Study, given: Mapping[str, object]) -> str:
    """The study's occasion, and then each input that is given."""
    cells = {study.input(name).name: it for name, it in given.items() if it is not None}
    own = {each.name: cells.pop(each.name) for each in study.inputs if each.name in cells}
    told = [f"on “{own.pop('file')}”" if study.takes_voyage else occasion_of(study.name)]
    told += [_input_in_words(study, name, value) for name, value in own.items()]
    told += _ways_to_play(cells.get(PLAY.name), cells.get(GOAL.name))
    test = cells.get(GIVEN.name)
    condition = f", if {formula_in_words(str(test))} holds" if test else ""
    return _as_one(told) + condition


def playing_in_words(playing: Mapping[str, object]) -> str:
    """Such as: with “rest” never chosen."""
    return _as_one(list(_ways_to_play(playing.get(PLAY.name), playing.get(GOAL.name))))


def _as_one(phrases: list[str]) -> str:
    withs = joined([each.removeprefix(_WITH) for each in phrases if each.startswith(_WITH)])
    others = [each for each in phrases if not each.startswith(_WITH)]
    return " ".join([*others, _WITH + withs] if withs else others)


def _input_in_words(study: Study, name: str, value: object) -> str:
    module = parts("phrases").get(study.game)
    known = module.INPUTS if module else _INPUTS if study is STUDIES["roll"] else {}
    phrase, value = known.get(name, ""), printed(value) if isinstance(value, bool) else value
    words = phrase if isinstance(phrase, str) else phrase.get(str(value), phrase.get("", ""))
    if words:
        return filled(words, {"it": value})
    shown = f"set to {value}" if value in ("yes", "no") else f"at {printed(value)}"
    return f"with “{in_words(name)}” {shown}"


def _ways_to_play(play: object, goal: object) -> Iterator[str]:
    for habit in filter(None, map(str.strip, str(play or "").split("/"))):
        way, _, choice = (each.strip() for each in habit.partition(":"))
        name, _, option = map(in_words, choice.partition("="))
        if choice:
            what = f"“{option}” for “{name}”" if option else f"“{name}”"
            yield f"with {what} {_HABITS.get(way.lower(), way)}"
        else:
            yield "with choices made at random" if way.lower() == "random" else "with best play"
    if goal:
        yield f"with {formula_in_words(str(goal))} as the goal"
