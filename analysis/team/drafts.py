"""A `%%rule` cell: a rule or a table of a variant, tried out before it is saved."""

import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import ipywidgets

from analysis.catalogue.declaration import OUTCOME_OPTIONS, PLAY, Study
from analysis.catalogue.quoting import typed_words
from analysis.catalogue.register import studies, study_named
from analysis.design.choosing import choices
from analysis.display.showing import show
from analysis.inputs.sweeps import expand
from analysis.running.question import Question
from analysis.team.before_after import side_by_side
from analysis.team.explorer import Explorer
from analysis.team.keeping import Keeper
from analysis.team.live import Live
from analysis.team.notes import paragraphs
from analysis.team.variant import Variant
from analysis.team.vetting import mentions, questions_on, users_of, voyage_for
from sims import InputError, Rules, load_rules
from sims.config.files import parse_toml
from sims.config.tables import TABLES
from sims.config.written import HEADINGS, MECHANICS, HouseRuleTable, RuleTable
from sims.rules import changes, choices_of, pairs, values_of, written_rules
from sims.values import about, find

_STUDY_CONTROLS, _CELL_CONTROLS = 4, 16
_NOT_ADVISED = [each.name for each in (PLAY, *OUTCOME_OPTIONS)]
_NO_ODDS = (
    "{} is a table to look things up in, and no rule uses it yet, so there are no odds to show. "
    "Add a rule that does to this cell, or save the table for later."
)
_ONE_RULE = (
    "a %%rule cell holds one rule, under [mechanics.NAME] or [house_rules.NAME], and any tables, "
    "each under [tables.NAME]."
)


@dataclass(frozen=True)
class RuleDraft:
    """`parts` are the cell's, by heading and name: the rule first, if it has one, then its tables.

    `study` and `given` are from the first line: `%%rule STUDY NAME=VALUE ...`.
    """

    text: str
    parts: dict[tuple[str, str], Any]
    study: str | None
    given: dict[str, Any]

    @staticmethod
    def read(line: str, cell: str) -> "RuleDraft":
        if not re.search(r"(?m)^\s*\[", cell):
            raise InputError(_ONE_RULE)
        with about("this cell"):
            tables = parse_toml(f"\n{cell}")  # So that its lines are counted as the cell's are.
        parts = {
            (find(heading, HEADINGS) or "", name.strip()): table
            for heading, inner in tables.items()
            for name, table in (inner.items() if isinstance(inner, dict) else [("", None)])
        }
        is_odd = any(not heading or not name or "." in name for heading, name in parts)
        if is_odd or not parts or sum(heading != TABLES for heading, _ in parts) > 1:
            raise InputError(_ONE_RULE)
        with about("%%rule"):
            words = typed_words(line)
        study = words.pop(0) if words and "=" not in words[0] else None
        if study and any(heading == MECHANICS for heading, _ in parts):
            raise InputError(f"%%rule: for a mechanic, write NAME=VALUE, not {study}.")
        parts = dict(sorted(parts.items(), key=lambda part: part[0][0] == TABLES))
        return RuleDraft(cell, parts, study, pairs(words, "%%rule"))

    @property
    def names(self) -> list[str]:
        return [name for _, name in self.parts]

    @property
    def edit(self) -> dict[str, object]:
        return {".".join(home): table for home, table in self.parts.items()}

    def unsaved_tables(self, others: Iterable["RuleDraft"], saved: Rules) -> list[str]:
        """The tables that this cell names, and that other cells have but the variant does not."""
        drafted = {home: table for each in others for home, table in each.parts.items()}
        found = []
        for (heading, name), table in drafted.items():
            if heading == TABLES and mentions(self.text, name) and not find(name, self.names):
                with suppress(InputError):  # Its own cell has said what is wrong with it.
                    if changes(load_rules(saved, {f"{TABLES}.{name}": table}), saved):
                        found.append(name)
        return found

    def explore(self, variant: Variant) -> Live:
        """An explorer of the draft, with a button that saves it into the variant."""
        tried = replace(variant.trying(self.edit), typed=self.text)
        verb = partial(self._verb, variant)
        if study := self.study or self._usual_study(tried.load()):
            explorer = self._explorer(tried, study)
            explorer.put_under_answer(Keeper(tried, verb, partial(self._as_shown, tried, explorer)))
            return explorer
        if self.given:
            raise InputError(f"%%rule: {_NO_ODDS.format(self.names[0])}")
        words = ipywidgets.HTML(paragraphs(_NO_ODDS.format(self.names[0])))
        return Live([words, Keeper(tried, verb)])

    def _usual_study(self, rules: Rules) -> str | None:
        """A table that is only looked up is shown through the first rule that uses it, if any."""
        name, rule = self.names[0], self._rule_in(rules)
        if isinstance(rule, RuleTable):
            return questions_on(name, rule)[0].study
        users = (questions_on(*user)[0].study for user in users_of([name], rules).items())
        return find(name, studies(rules)) or next(users, None)

    def _explorer(self, tried: Variant, study: str) -> Explorer:
        rules, given = tried.load(), dict(self.given)
        metric, own = given.pop("metric", None), self._settings(rules)
        given["set"], given["vary"] = {}, {}
        for typed in self.given:
            key = next(filter(None, (find(f"{it}.{typed}", own) for it in self.names)), typed)
            if "." in key:
                value = given.pop(typed)
                given["vary" if find(key, own) and expand(value)[1:] else "set"][key] = value
        switch, viewing = "", partial(show)
        if isinstance(rule := self._rule_in(rules), HouseRuleTable):
            switch = f"{self.names[0]}.enabled"
            if study_named(study, rules).takes_voyage:
                given.setdefault("file", voyage_for(rule.moments()[0]))
            given["vary"] = {switch: "no,yes", **given["vary"]}
            viewing = partial(side_by_side, switch)
        question, source = tried.ask(study, given)
        named = [*question.given["set"], *question.given["vary"]]
        controls = [*_few(own, named, rules), *self._inputs(rules, question.study_in(rules))]
        advice = partial(_advice, switch)
        return Explorer(question, source, controls, metric, viewing, advice, title=self.names[0])

    def _rule_in(self, rules: Rules) -> object:
        """What these rules have under the name of the cell's first part, if anything."""
        tables = written_rules(rules).items()
        return next((table for (_, name), table in tables if find(self.names[0], [name])), None)

    def _settings(self, rules: Rules) -> list[str]:
        """The keys of the rule's numbers, and of the tables' cells."""
        keys = (key for key in values_of(rules) if find(key[0], self.names))
        return [".".join(key) for key in keys if key[1:] != ("enabled",)]

    def _inputs(self, rules: Rules, study: Study) -> list[str]:
        """The inputs that get controls: a mechanic's own, or else those named or the first few."""
        inputs = [] if study.takes_voyage else [each.name for each in study.inputs]
        if study.name in rules.mechanics:
            return [*inputs, PLAY.name] if rules.mechanics[study.name].choices else inputs
        named = [name for name in self.given if find(name, inputs)] or inputs[:_STUDY_CONTROLS]
        may_choose = choices_of(rules) and study.name not in rules.tables
        return [*named, PLAY.name] if may_choose else named

    def _verb(self, variant: Variant) -> str:
        what = "table" if next(iter(self.parts))[0] == TABLES else "rule"
        return f"Replace the {what} in" if self._rule_in(variant.load()) else f"Add the {what} to"

    def _as_shown(self, tried: Variant, explorer: Explorer) -> Variant:
        """With its own numbers as the controls have them, and off if the file has it off."""
        with about("not saved"):
            asked, own = explorer.answered().given, self._settings(tried.load())
            if swept := [key for key in asked["vary"] if find(key, own)]:
                raise InputError(f"{swept[0]} is a range. Choose one value for it first.")
        edits = {key: value for key, value in asked["set"].items() if find(key, own)}
        stored, typed = self._rule_in(load_rules(tried.path)), next(iter(self.parts.values()))
        if isinstance(stored, HouseRuleTable) and not find("enabled", typed):
            edits[f"{self.names[0]}.enabled"] = stored.enabled
        return replace(tried.trying(edits), typed=self.text)


def _few(own: list[str], named: Iterable[str], rules: Rules) -> list[str]:
    """The settings that get controls. Of a large table's cells, only those that are named."""
    cells = [key for key in own if key.partition(".")[0] in rules.tables]
    hidden = cells if len(cells) > _CELL_CONTROLS else []
    return [key for key in own if key not in hidden or find(key, named)]


def _advice(switch: str, question: Question, rules: Rules) -> str:
    """The verdict on each choice, in HTML. The `switch` of a house rule is on for this."""
    edits = {**question.given["set"], **({switch: True} if switch else {})}
    varied = {key: values for key, values in question.given["vary"].items() if key != switch}
    inputs = {name: value for name, value in question.inputs.items() if name not in _NOT_ADVISED}
    asked = replace(question, given={**inputs, "set": edits, "vary": varied})
    scenarios = asked.scenarios(rules)
    if not any(each.choices for each in scenarios):
        return ""
    try:
        view = show(choices(question.study, rules=rules, workers=1, **asked.given))
    except InputError as refusal:
        return paragraphs(f"There is no advice: {refusal}")
    told = {note for each in scenarios for note in (each.briefing, *each.notes)}  # With the odds.
    notes = [note for note in view.notes if note not in told]
    return replace(view, caption="", notes=notes)._repr_html_()
