"""The chapters on what the team wrote: voyages, mechanics and house rules, and their choices."""

import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import takewhile

import pandas as pd

from analysis.catalogue.declaration import Metric, Study
from analysis.catalogue.register import study_named
from analysis.catalogue.wording import capitalised, captioned, in_words
from analysis.design.phrasing import metric_in_words, metric_phrase
from analysis.design.questions import headlines
from analysis.display.endings import has_endings, plot_endings
from analysis.display.views import View
from analysis.reporting import choices, what_ifs
from analysis.reporting.brief import Brief
from analysis.reporting.calculators import Calculator
from analysis.reporting.citations import unused_name
from analysis.reporting.desk import Desk
from analysis.reporting.exhibits import Chapter, Dataset, Exhibit, Listing
from analysis.reporting.facts import Claim, answers_in
from analysis.reporting.overview import movements
from analysis.reporting.voyages import voyage_exhibits
from analysis.rulebook.filling import filled
from analysis.rulebook.written import cells_of, how_to_use, kind_of, values_in_words
from analysis.running.exact import solved
from analysis.running.question import Question, ask, call
from sims import InputError, Rules, load_rules
from sims.config.tables import TABLES, PastedTable
from sims.config.voyages import VoyageFile
from sims.config.written import HOUSE_RULES, MECHANICS, HouseRuleTable, MechanicTable
from sims.rules import written_rules

_POINTS_EACH_WAY = 3


def runs(brief: Brief) -> dict[str, Question | list[Question]]:
    rules, asked = brief.rules, dict[str, Question | list[Question]]()
    if brief.voyages:
        asked["our_voyages"] = [ask("voyage", file=file) for file in brief.voyages]
    for name, csv in _csvs(rules, MECHANICS).items():
        asked[csv] = ask(name)
        if sweep := _sweep(study_named(name, rules), rules):
            asked[f"swept_{csv}"] = ask(name, **sweep)
    for name, csv in _csvs(rules, HOUSE_RULES).items():
        switch = f"{name}.enabled"
        if _obstacle(rules, name):
            continue
        sides = tuple(load_rules(rules, {switch: is_on}) for is_on in (False, True))
        asked[csv] = call("compare", *sides, **brief.only_games)
        if felt := [file for file in brief.voyages if _differs(file, sides)]:
            both = {switch: [False, True]}
            asked[f"voyages_{csv}"] = [ask("voyage", file=file, vary=both) for file in felt]
    asked |= {csv: ask(name) for name, csv in _rolled(rules).items()}
    if decisions := _decisions(brief):
        asked["choices"] = decisions
    return asked


def chapters(desk: Desk) -> Iterator[Chapter]:
    rules = desk.rules
    if desk.brief.voyages:
        captions = [f"How “{file}” ends." for file in desk.brief.voyages]
        yield Chapter("our-voyages", "Our voyages", voyage_exhibits(desk, "our_voyages", captions))
    for name, csv in _csvs(rules, MECHANICS).items():
        yield Chapter(csv, f"Our mechanic: {captioned(name)}", list(_mechanic(desk, name, csv)))
    for name, csv in _csvs(rules, HOUSE_RULES).items():
        yield Chapter(csv, f"House rule: {captioned(name)}", list(_house_rule(desk, name, csv)))
    for name, csv in _rolled(rules).items():
        yield Chapter(csv, f"Our table: {captioned(name)}", list(_table(desk, name, csv)))
    if "choices" in desk.pieces:
        pieces = choices.most_telling(desk.pieces["choices"])
        told = [
            e for it in pieces for e in (*choices.exhibits(it, rules), choices.policy(it, rules))
        ]
        yield Chapter("choices", "Which of our choices are real", told)


def calculators(brief: Brief) -> list[Calculator]:
    homes = ((heading, _csvs(brief.rules, heading)) for heading in (MECHANICS, HOUSE_RULES))
    anchors = {(heading, name): csv for heading, csvs in homes for name, csv in csvs.items()}
    return what_ifs.calculators(brief, anchors)


def _csvs(rules: Rules, heading: str) -> dict[str, str]:
    """The name of each written rule's CSV."""
    csvs: dict[str, str] = {}
    for name in (name for kind, name in written_rules(rules) if kind == heading):
        csvs[name] = unused_name(f"{heading.removesuffix('s')} {name}", csvs.values())
    return csvs


def _rolled(rules: Rules) -> dict[str, str]:
    """The same for the tables whose rows have chances."""
    return {
        name: csv for name, csv in _csvs(rules, TABLES).items() if rules.tables[name].has_chances
    }


def _obstacle(rules: Rules, house_rule: str) -> str:
    """Why it cannot be switched on beside the others, if it cannot."""
    try:
        load_rules(rules, {f"{house_rule}.enabled": True})
    except InputError as refusal:
        return str(refusal)
    return ""


def _differs(voyage: VoyageFile, sides: tuple[Rules, ...]) -> bool:
    with suppress(InputError):  # Then it is asked, and its table says why there is no answer.
        one, other = (ask("voyage", file=voyage).scenario(it) for it in sides)
        return one.process != other.process
    return True


def _sweep(study: Study, rules: Rules) -> dict[str, range]:
    """The first input that is a number, a few steps each way, as far as the rule has an answer.

    One above 0 stays above 0.
    """
    for each in study.inputs:
        if type(each.default) is int and each.usual:
            step = max(1, abs(each.default) // 10)
            ends = []
            for side in -step, step:
                outward = (each.default + side * n for n in range(1, _POINTS_EACH_WAY + 1))
                outward = (it for it in outward if it > 0 or each.default <= 0)
                playable = takewhile(partial(_has_an_answer, study, rules, each.name), outward)
                ends.append([each.default, *playable][-1])
            return {each.name: range(ends[0], ends[1] + 1, step)} if ends[0] < ends[1] else {}
    return {}


def _has_an_answer(study: Study, rules: Rules, swept: str, value: int) -> bool:
    with suppress(InputError):
        return bool(solved(Question.of(study, {swept: value}).scenario(rules).process))
    return False


def _decisions(brief: Brief) -> list[Question]:
    """A question for each place where a choice comes up: a mechanic, a headline or a voyage."""
    places = [ask(name) for name in brief.rules.mechanics]
    places += dict.fromkeys(ask(each.study, **each.inputs) for each in headlines(brief.games))
    places += [ask("voyage", file=file) for file in brief.voyages]
    questions = []
    for place in places:
        with suppress(InputError):  # Its own chapter says why.
            if place.scenario(brief.rules).choices:
                questions.append(replace(place, command="choices"))
    return questions


def _listing(opening: str, rule: MechanicTable | HouseRuleTable) -> Listing:
    sentences = [
        opening,
        rule.text and f"It reads: “{filled(rule.text, rule.values)}”",
        f"Here {values_in_words(rule.values)}." if rule.values else "",
    ]
    return Listing(" ".join(filter(None, sentences)), rule.code)


def _mechanic(desk: Desk, name: str, csv: str) -> Iterator[Exhibit | Listing | Claim]:
    study, answered = study_named(name, desk.rules), desk[csv]
    rule = written_rules(desk.rules)[MECHANICS, name]
    assert isinstance(rule, MechanicTable)
    yield _listing(rule.question or "", rule)
    how = " under best play" if desk.rules.mechanics[name].choices else ""
    yield answered.table(f"How it turns out{how}.")
    if not answered.refusals and has_endings(answered.rows):
        yield answered.unremarked().picture("The chance of each ending.", None, plot_endings)
    for piece in () if answered.refusals else desk.pieces.get(f"swept_{csv}", ()):
        yield from _curve(piece, study.metrics, *piece.questions[0].given)


def _curve(source: Dataset, metrics: Sequence[Metric], swept: str) -> Iterator[Exhibit]:
    """Of the first metric that the swept input moves, if any has figures to draw."""
    lines = [(each, answers_in(source.only(metric=each.name).rows)) for each in metrics]
    lines = [(each, [it for it in line if not math.isnan(it.value)]) for each, line in lines]
    metric, answers = max(lines, key=lambda line: min(len({*map(str, line[1])}), 2))
    along = f"“{in_words(swept)}”"
    caption = f"{capitalised(metric_in_words(metric))}, as {along} changes."
    if source.refusals:
        yield Exhibit(source, caption)
    elif answers[1:]:
        first, last = answers[0], answers[-1]
        told = capitalised(metric_phrase(metric)).replace("{}", str(first))
        ends = f"at {first.cells[swept]}, and {last} at {last.cells[swept]}"
        title = source.claim(f"{told} with {along} {ends}")
        yield source.curves(caption, title, metric.name, x=swept)


def _table(desk: Desk, name: str, csv: str) -> Iterator[Exhibit | Listing]:
    pasted = written_rules(desk.rules)[TABLES, name]
    assert isinstance(pasted, PastedTable)
    header, *rows = cells_of(pasted)
    yield Listing(how_to_use(desk.rules.tables[name]), view=View(header, rows))
    yield desk[csv].table("The chance of each row, and the average of each column.")


def _house_rule(desk: Desk, name: str, csv: str) -> Iterator[Exhibit | Listing | Claim | Dataset]:
    table, obstacle = written_rules(desk.rules)[HOUSE_RULES, name], _obstacle(desk.rules, name)
    assert isinstance(table, HouseRuleTable)
    state = "It is in force." if table.enabled else "It is switched off."
    yield _listing(f"{kind_of(table)}. {state}", table)
    if obstacle:
        refused = Dataset(csv, pd.DataFrame(), (), (obstacle,))
        yield Exhibit(refused, "It cannot be tried beside the rules in force.")
    else:
        yield from movements(desk[csv], "when this rule is added")
    for piece in desk.pieces.get(f"voyages_{csv}", ()):
        sides = {False: "without", True: "with"}
        sailed = piece.worded(f"{name}.enabled", "house rule", sides)
        yield sailed.table(f"“{piece.questions[0].given['file']}”, without the rule and with it.")
