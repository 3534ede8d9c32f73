"""A `%%rule` cell: one table of a variant, tried out before it is saved."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

from analysis.catalogue.declaration import PLAY, Study
from analysis.catalogue.general import VOYAGE
from analysis.catalogue.quoting import typed_words
from analysis.catalogue.register import STUDIES, study_named
from analysis.catalogue.wording import listing
from analysis.display.showing import show
from analysis.team.before_after import side_by_side
from analysis.team.explorer import Explorer
from analysis.team.places import voyage_file
from analysis.team.variant import Variant
from sims import InputError, Rules
from sims.config.files import parse_toml
from sims.config.written import HEADINGS, HOUSE_RULES
from sims.games import parts
from sims.rules import changes, choices_of, homes_of, pairs, tables_of
from sims.values import about, find

_STUDY_CONTROLS = 4
_ONE_TABLE = (
    "a %%rule cell holds one table, under a heading such as [mechanics.NAME] or [house_rules.NAME]."
)


@dataclass(frozen=True)
class RuleDraft:
    """`study` and `given` are from the first line: `%%rule STUDY NAME=VALUE ...`."""

    heading: str
    name: str
    table: object
    study: str | None
    given: dict[str, Any]

    @staticmethod
    def read(line: str, cell: str) -> "RuleDraft":
        if not re.search(r"(?m)^\s*\[", cell):
            raise InputError(_ONE_TABLE)
        with about("this cell"):
            tables = parse_toml(f"\n{cell}")  # So that its lines are counted as the cell's are.
        found = [
            (find(heading, HEADINGS), name, table)
            for heading, inner in tables.items()
            for name, table in (inner.items() if isinstance(inner, dict) else [("", None)])
        ]
        if len(found) != 1 or not (heading := found[0][0]) or "." in found[0][1]:
            raise InputError(_ONE_TABLE)
        with about("%%rule"):
            words = typed_words(line)
        study = words.pop(0) if words and "=" not in words[0] else None
        if study and heading != HOUSE_RULES:
            raise InputError(f"%%rule: for a mechanic, write NAME=VALUE, not {study}.")
        return RuleDraft(heading, found[0][1].strip(), found[0][2], study, pairs(words, "%%rule"))

    @property
    def edit(self) -> dict[str, object]:
        return {f"{self.heading}.{self.name}": self.table}

    def explore(self, variant: Variant) -> Explorer:
        """An explorer of the drafted rule, with a button that saves it into the variant."""
        tried = variant.trying(self.edit)
        rules, given = tried.load(), dict(self.given)
        metric = given.pop("metric", None)
        numbers = [f"{self.name}.{number}" for number in self._checked(rules).get("numbers", ())]
        keys = {name: find(f"{self.name}.{name}", numbers) or name for name in given}
        given["set"] = {key: given.pop(name) for name, key in keys.items() if "." in key}
        study, viewing = self.name, partial(show)
        if self.heading == HOUSE_RULES:
            moment, game = self._first_moment(rules)
            study = self.study or (moment if moment in STUDIES else VOYAGE.name)
            if study_named(study, rules).takes_voyage:
                given.setdefault("file", voyage_file(game))
            switch = f"{self.name}.enabled"
            given["vary"], viewing = {switch: "no,yes"}, partial(side_by_side, switch)
        question, source = tried.ask(study, given)
        controls = [*numbers, *self._inputs(rules, question.study_in(rules))]
        explorer = Explorer(question, source, controls, metric, viewing)
        is_there = find(self.name, [name for _, name in homes_of(variant.load())])
        verb = "Replace the rule in" if is_there else "Add the rule to"
        save = partial(_save, tried, explorer, numbers)
        explorer.buttons.add(f"{verb} {variant.destination.name}", save)
        return explorer

    def _first_moment(self, rules: Rules) -> tuple[str, str]:
        """The first moment that this house rule applies to, and that moment's game."""
        return next(
            (moment.name, game)
            for typed in self._checked(rules)["on"]
            for game, module in parts("moments").items()
            for moment in module.MOMENTS
            if find(typed, [moment.name])
        )

    def _inputs(self, rules: Rules, study: Study) -> list[str]:
        """The inputs that get controls: a mechanic's own, or else those named or the first few."""
        inputs = [] if study.takes_voyage else [each.name for each in study.inputs]
        if self.heading != HOUSE_RULES:
            return [*inputs, PLAY.name] if rules.mechanics[study.name].choices else inputs
        named = [name for name in self.given if find(name, inputs)] or inputs[:_STUDY_CONTROLS]
        return [*named, PLAY.name] if choices_of(rules) else named

    def _checked(self, rules: Rules) -> Mapping[str, Any]:
        tables = tables_of(rules).items()
        return next(table for (_, name), table in tables if find(self.name, [name]))


def _save(tried: Variant, explorer: Explorer, numbers: list[str]) -> str:
    """The rule, with its own numbers as the controls have them."""
    asked = explorer.panel.asked().given
    if swept := asked["vary"].keys() & numbers:
        raise InputError(f"{min(swept)}: choose one value before saving the rule.")
    shown = tried.trying({key: value for key, value in asked["set"].items() if find(key, numbers)})
    moved = {".".join(key): value for key, value in changes(shown.load(), tried.load()).items()}
    return shown.save() + (f" It has the controls' {listing(moved)}." if moved else "")
