"""A `%%rule` cell: one table of a variant, tried out before it is saved."""

import math
import re
import shlex
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from analysis.catalogue.declaration import PLAY
from analysis.catalogue.general import VOYAGE
from analysis.catalogue.register import STUDIES, study_named
from analysis.catalogue.wording import captioned, change, figure, supported
from analysis.display.plots import picture_of
from analysis.display.showing import show
from analysis.display.views import View, records
from analysis.team.answers import Answer, Metrics, noting
from analysis.team.calls import Call
from sims import InputError, Rules
from sims.config.files import parse_toml
from sims.config.written import HEADINGS, HOUSE_RULES
from sims.games import parts
from sims.rules import pairs, tables_of
from sims.values import find

_STUDY_CONTROLS = 4
_ONE_TABLE = (
    "a %%rule cell holds one table, under a heading such as [mechanics.NAME] or [house_rules.NAME]."
)


@dataclass(frozen=True)
class Draft:
    """`study` and `given` are from the first line: `%%rule STUDY NAME=VALUE ...`."""

    heading: str
    name: str
    table: object
    study: str | None
    given: dict[str, Any]

    @staticmethod
    def read(line: str, cell: str) -> "Draft":
        if not re.search(r"(?m)^\s*\[", cell):
            raise InputError(_ONE_TABLE)
        tables = parse_toml(f"\n{cell}")  # So that its lines are counted as the cell's are.
        found = [
            (find(heading, HEADINGS), name, table)
            for heading, inner in tables.items()
            for name, table in (inner.items() if isinstance(inner, dict) else [("", None)])
        ]
        if len(found) != 1 or not (heading := found[0][0]) or "." in found[0][1]:
            raise InputError(_ONE_TABLE)
        try:
            words = shlex.split(re.sub(r"\s*=\s*", "=", line), comments=True)
        except ValueError:
            raise InputError("%%rule: a quotation mark on the first line is not closed.") from None
        study = words.pop(0) if words and "=" not in words[0] else None
        return Draft(heading, found[0][1].strip(), found[0][2], study, pairs(words, "%%rule"))

    @property
    def edit(self) -> dict[str, object]:
        return {f"{self.heading}.{self.name}": self.table}

    @property
    def is_house_rule(self) -> bool:
        return self.heading == HOUSE_RULES

    def shown_in(self, rules: Rules) -> tuple[str, str | None]:
        """The study to ask, and the game of a house rule's first moment."""
        if not self.is_house_rule:
            if self.study:
                raise InputError(f"%%rule: for a mechanic, write NAME=VALUE, not {self.study}.")
            return self.name, None
        moment, game = next(
            (moment.name, game)
            for typed in self._checked(rules)["on"]
            for game, module in parts("moments").items()
            for moment in module.MOMENTS
            if find(typed, [moment.name])
        )
        return self.study or (moment if moment in STUDIES else VOYAGE.name), game

    def controls(self, rules: Rules, study: str) -> list[str]:
        """Its numbers, then its inputs. A house rule has the study's: those named, or a few."""
        numbers = [f"{self.name}.{number}" for number in self._checked(rules).get("numbers", ())]
        declared = study_named(study, rules)
        inputs = [] if declared.takes_voyage else [each.name for each in declared.inputs]
        named = [name for name in self.given if find(name, inputs)]
        if not self.is_house_rule and rules.mechanics[declared.name].choices:
            inputs.append(PLAY.name)
        return [*numbers, *(named or inputs[:_STUDY_CONTROLS] if self.is_house_rule else inputs)]

    def _checked(self, rules: Rules) -> Mapping[str, Any]:
        tables = tables_of(rules).items()
        return next(table for (_, name), table in tables if find(self.name, [name]))


def without_and_with(call: Call, metric: Metrics) -> Answer:
    """The answer to a call that varies only whether a house rule is in force."""
    with noting() as notes:
        table = call.run()
        (switch,) = call.given["vary"]
        view = show(table)
        if not table.duplicated([switch, "metric"]).any():
            view = _side_by_side(table, switch, view)
        return Answer(table, view, picture_of(table, metric), None, notes)


def _side_by_side(table: pd.DataFrame, switch: str, plain: View) -> View:
    without, with_ = (
        {row["metric"]: row for row in records(side)}
        for _, side in table.groupby(switch, sort=False)
    )
    rows = []
    for name, after in with_.items():
        before, unit = without.get(name), after["unit"]
        was, now = _value(before), _value(after)
        if was == now == 0:
            continue
        difference = ""
        if before and not math.isnan(before["exact"] + after["exact"]):
            is_same = math.isclose(was, now, rel_tol=1e-9)
            way = "up" if now > was else "down"
            difference = "none" if is_same else f"{way} {change(now - was, unit)}"
        label = table.attrs["labels"].get(name, captioned(name))
        rows.append([label, _words(before), _words(after), difference])
    header = ["Metric", "Without the rule", "With it", "Change"]
    return replace(plain, header=header, rows=rows)


def _value(row: Mapping[str, Any] | None) -> float:
    if row is None:
        return 0
    return float(row["estimate"] if math.isnan(row["exact"]) else row["exact"])


def _words(row: Mapping[str, Any] | None) -> str:
    if row is None:
        return ""
    if math.isnan(row["exact"]) and math.isfinite(row["estimate"]):
        half = (row["ci_high"] - row["ci_low"]) / 2
        return f"about {supported(row['estimate'], half, row['unit'])}"
    return figure(_value(row), row["unit"])
