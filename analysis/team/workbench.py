"""A notebook's workbench: every question, asked about the team's files."""

from __future__ import annotations

import inspect
import json
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import wraps
from pathlib import Path
from typing import Any

import pandas as pd

import analysis
from analysis.catalogue.general import VOYAGE
from analysis.catalogue.wording import captioned, joined, spaced
from analysis.display.naming import rules_used
from analysis.display.views import View
from analysis.inputs.examples import example, is_example
from analysis.running.functions import StudyFunction
from analysis.team import cells, places
from analysis.team.answers import Metrics
from analysis.team.drafts import RuleDraft
from analysis.team.explorer import Explorer
from analysis.team.keeping import Keeper
from analysis.team.live import Live
from analysis.team.notes import noting
from analysis.team.readable import readable
from analysis.team.variant import Variant
from sims import InputError, Rules, load_rules
from sims.config.files import FilePath
from sims.config.voyages import open_voyage
from sims.games import GAMES
from sims.rules import Pairs, as_text, key_of, pairs, settings_of, values_of
from sims.values import choose


def workbench(variant: FilePath | None = None) -> Workbench:
    """The team's variant, targets and voyage if the notebook is in a team's folder, else examples.

    `variant` names another file to use, or "default" for the books' rules. The workbench has every
    function of `analysis`, asked under that variant. It also makes `%%rule` cells work.
    """
    bench = Workbench(Variant(variant))
    load_rules(bench.variant)  # A file that is wrong is refused here, not in each later cell.
    if shell := cells.running_shell():
        cells.prepare(shell, bench._rule_cell)
    return bench


@dataclass(frozen=True, repr=False)
class Workbench:
    """Every function of `analysis`, asked under one variant. `workbench` makes one."""

    _variant: Variant
    _baseline: Variant = field(default_factory=lambda: Variant(load_rules().name))  # For `compare`.
    _drafts: dict[str, RuleDraft] = field(default_factory=dict)

    @property
    def variant(self) -> Path | None:
        return self._variant.path

    @property
    def ruleset(self) -> Rules:
        return self._variant.load()

    @property
    def targets(self) -> Path:
        return places.teams(places.TARGETS) or example(places.TARGETS)

    voyage_file = staticmethod(places.voyage_file)

    def for_voyage(self, file: FilePath, *keys: str) -> list[str]:
        """These keys, without the settings of any game but that voyage's."""
        rules, game = self.ruleset, open_voyage(file).game
        known = settings_of(rules)
        games = {key: getattr(known.get(key_of(rules, key)), "game", game) for key in keys}
        return [key for key in keys if games[key] == game or games[key] not in GAMES]

    def settings(self, *keys: str) -> View:
        """How these settings stand under the variant, what that means, and their lines in it."""
        rules, rows = self.ruleset, []
        known, values, usual = settings_of(rules), values_of(rules), values_of(load_rules())
        for dotted in keys:
            if (key := key_of(rules, dotted)) not in known:
                raise InputError(f"{dotted} is a key of a voyage, not a setting.")
            setting, text = known[key], as_text(values[key])
            kind = spaced(setting.kind) if usual.get(key) == values[key] else "changed"
            words = setting.readings.get(text, text)
            line = f"{'.'.join(key)} = {json.dumps(values[key], ensure_ascii=False)}"
            rows.append([setting.meaning, words, captioned(kind), line])
        return View(
            ["Rule", "As it stands", "Kind", "In a variant"], rows, rules_used([rules.label])
        )

    def explore(
        self, study: str | StudyFunction, *controls: str, metric: Metrics = None, **given: Any
    ) -> Explorer:
        """`analysis.explore`, under the variant."""
        return Explorer(*self._variant.ask(study, given), controls, metric)

    def compare(self, *variants: Rules | FilePath, **options: Any) -> pd.DataFrame:
        """`analysis.compare`, from the variant. With nothing named, what the variant itself moves.

        For a workbench from `trying`, that is what the change would do to the variant.
        """
        if not variants and not options.get("set"):
            variants = self._baseline.load(), self.ruleset
        elif len(variants) < 2:
            options = {"rules": self.ruleset, **options}
        table: pd.DataFrame = _with_notes(analysis.compare, *variants, **options)
        return table

    def trying(self, change: Pairs | pd.DataFrame) -> Workbench:
        """Another workbench, with a change that is not saved yet.

        That is the name of a rule from a `%%rule` cell, a table from `tune`, or rules to set.
        """
        if isinstance(change, str) and "=" not in change:
            if not self._drafts:
                raise InputError(f"run the %%rule cell that holds {change} first.")
            change = self._drafts[choose(change, self._drafts, "rule")].edit
        if isinstance(change, pd.DataFrame):
            tried = self._variant.proposing(change)
        else:
            tried = self._variant.trying(pairs(change, "trying"))
        return replace(self, _variant=tried, _baseline=Variant(tried.chosen))

    def keep(self) -> Keeper:
        """A button that saves what is being tried into the variant, after showing the change."""
        return Keeper(self._variant)

    def __getattr__(self, name: str) -> Any:
        """A function of `analysis`, which takes the team's files unless it is given others."""
        if name not in analysis.__all__:
            raise AttributeError(f"the workbench has no {name!r}", name=name, obj=self)
        function = getattr(analysis, name)
        if inspect.isclass(function):
            return function
        takes = inspect.signature(function).parameters
        takes_any = any(each.kind is each.VAR_KEYWORD for each in takes.values())

        @wraps(function)
        def ask(*arguments: Any, **keywords: Any) -> Any:
            left, teams = list(takes)[len(arguments) :], dict[str, object]()
            if "rules" in takes or takes_any:
                # As a path where it can be, so that `tune` keeps the file's comments.
                teams["rules"] = self.ruleset if self._variant.unsaved else self.variant
            if "targets" in left:
                teams["targets"] = self.targets
            is_voyage = VOYAGE.name in [name, *map(str, arguments[:1])]
            if is_voyage and "file" in left and "scenarios" not in keywords:
                teams["file"] = self.voyage_file()
            return _with_notes(function, *arguments, **teams | keywords)

        return ask

    def __dir__(self) -> list[str]:
        return sorted({*super().__dir__(), *analysis.__all__})

    def __repr__(self) -> str:
        files = {"Variant": self.variant, "Targets": self.targets, "Voyage": self.voyage_file()}
        sources = " ".join(f"{what}: {_called(path)}." for what, path in files.items())
        return f"{sources}\n{rules_used([self.ruleset.label])}"

    def _rule_cell(self, line: str, cell: str) -> Live:
        """Try a [mechanics.NAME], [house_rules.NAME] or [tables.NAME], as a variant would hold it.

        The first line may say where controls start, and the study to show a house rule in:
        %%rule STUDY NAME=VALUE
        """
        draft = RuleDraft.read(line, cell)
        if elsewhere := draft.unsaved_tables(self._drafts.values(), self.ruleset):
            print(
                f"Note: this cell does not see {joined(elsewhere)} as another cell has it. Save "
                "that table into the variant first, or move it into this cell."
            )
        self._drafts.update(dict.fromkeys(draft.names, draft))
        return draft.explore(self._variant)


def _with_notes(function: Callable[..., Any], /, *arguments: Any, **keywords: Any) -> Any:
    with noting() as notes:
        found = function(*arguments, **keywords)
    for note in notes:
        print(f"Note: {note}")
    return readable(found) if isinstance(found, pd.DataFrame) else found


def _called(path: Path | None) -> str:
    if path is None:
        return "none, so the books"
    return f"the example {path.stem}" if is_example(path) else f"your {path.name}"
