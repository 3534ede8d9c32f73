"""A notebook's workbench: the team's files, and every question asked under the team's rules."""

from __future__ import annotations

import inspect
import itertools
import os
import sys
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import partial, wraps
from pathlib import Path
from typing import Any

import pandas as pd

import analysis
from analysis.catalogue.register import study_named
from analysis.catalogue.wording import captioned, listing, spaced
from analysis.design.variants import variant_text
from analysis.display.naming import rules_used
from analysis.display.saving import write
from analysis.display.views import View
from analysis.running.functions import StudyFunction
from analysis.team.answers import Metrics, answer, noting
from analysis.team.buttons import Buttons
from analysis.team.calls import Call, call_of
from analysis.team.drafts import Draft, without_and_with
from analysis.team.widgets import TRIALS, Explorer
from analysis.team.workspace import (
    FIRST_VOYAGE,
    TARGETS,
    VARIANT,
    VOYAGE,
    bundled,
    example,
    home,
    is_example,
)
from sims import InputError, Rules, load_rules
from sims.config.files import FilePath
from sims.config.voyages import read_voyage
from sims.games import GAMES
from sims.rules import Pairs, as_text, changes, homes_of, key_of, pairs, settings_of, values_of
from sims.values import about, choose, find


def workbench(variant: FilePath | None = None) -> Workbench:
    """The team's variant, targets and voyage if the notebook is in a team's folder, else examples.

    `variant` names another file to use, or "default" for the books' rules. The workbench has every
    function of `analysis`, asked under that variant. It also makes `%%rule` cells work.
    """
    bench = Workbench(variant)
    load_rules(bench.variant)
    if shell := "IPython" in sys.modules and sys.modules["IPython"].get_ipython():
        from IPython.core.magic import no_var_expand

        shell.register_magic_function(no_var_expand(partial(bench._rule_cell)), "cell", "rule")
    return bench


@dataclass(frozen=True, repr=False)
class Workbench:
    """Files are read again for each question, so an edit counts as soon as it is saved."""

    _chosen: FilePath | None
    _unsaved: Mapping[str, object] = field(default_factory=dict)
    _drafts: dict[str, Mapping[str, object]] = field(default_factory=dict)

    @property
    def variant(self) -> Path | None:
        if self._chosen is None:
            return _ours(VARIANT)
        if self._chosen == load_rules().name:
            return None
        path = Path(self._chosen)
        return path if path.exists() else _ours(path) or path

    @property
    def ruleset(self) -> Rules:
        return load_rules(self.variant, self._unsaved)

    @property
    def targets(self) -> Path:
        return _ours(TARGETS) or example(TARGETS)

    def voyage_file(self, game: str | None = None) -> Path:
        """The team's voyage; or an example, if it has none or none of this game."""
        ours = [*filter(None, [_ours(VOYAGE)]), example(FIRST_VOYAGE)]
        if game is None:
            return ours[0]
        game = choose(game, GAMES, "game")
        for path in ours:
            with about(path):
                if read_voyage(path).game == game:
                    return path
        return next(path for path in _example_voyages() if read_voyage(path).game == game)

    def settings(self, *keys: str) -> View:
        """How these settings stand under the variant, and what that means."""
        rules, rows = self.ruleset, []
        known, values, usual = settings_of(rules), values_of(rules), values_of(load_rules())
        for dotted in keys:
            if (key := key_of(rules, dotted)) not in known:
                raise InputError(f"{dotted} is a key of a voyage, not a setting.")
            setting, text = known[key], as_text(values[key])
            kind = spaced(setting.kind) if usual.get(key) == values[key] else "changed"
            words = setting.readings.get(text, text)
            rows.append([setting.meaning, words, captioned(kind), f"{'.'.join(key)} = {text}"])
        return View(
            ["Rule", "As it stands", "Kind", "To change it"], rows, rules_used([rules.label])
        )

    def explore(
        self, study: str | StudyFunction, *controls: str, metric: Metrics = None, **given: Any
    ) -> Explorer:
        """`analysis.explore`, under the variant."""
        return Explorer(self._call(study, given), controls, metric)

    def compare(self, *variants: Rules | FilePath, **options: Any) -> pd.DataFrame:
        """`analysis.compare`, from the variant. With nothing named, what the variant itself moves.

        For a workbench from `trying`, that is what the change would do to the variant.
        """
        if not variants and not options.get("set"):
            variants = load_rules(self.variant if self._unsaved else None), self.ruleset
        elif len(variants) < 2:
            options = {"rules": self.ruleset, **options}
        table: pd.DataFrame = _with_notes(partial(analysis.compare, *variants, **options))
        return table

    def trying(self, change: Pairs | pd.DataFrame) -> Workbench:
        """Another workbench, with a change that is not saved yet.

        That is the name of a rule from a `%%rule` cell, a table from `tune`, or rules to set.
        """
        if isinstance(change, pd.DataFrame):
            if "proposal" not in change.attrs:
                raise InputError("the only table that can be tried is one from tune.")
            change = change.attrs["proposal"]
        elif isinstance(change, str) and "=" not in change:
            if not self._drafts:
                raise InputError(f"run the %%rule cell that holds {change} first.")
            change = self._drafts[choose(change, self._drafts, "rule")]
        other = replace(self, _unsaved={**self._unsaved, **pairs(change, "trying")})
        load_rules(other.variant, other._unsaved)
        return other

    def keep(self) -> Buttons:
        """A button that saves what is being tried into the variant."""
        buttons = Buttons()
        buttons.add(f"Save into {self._destination().name}", self._save)
        return buttons

    def __getattr__(self, name: str) -> Any:
        if name not in analysis.__all__:
            raise AttributeError(f"the workbench has no {name!r}")
        function = getattr(analysis, name)
        if inspect.isclass(function):
            return function
        takes = inspect.signature(function).parameters
        takes_any = any(each.kind is each.VAR_KEYWORD for each in takes.values())

        @wraps(function)
        def ask(*arguments: Any, **keywords: Any) -> Any:
            if "rules" in takes or takes_any:
                # As a path where it can be, so that `tune` keeps the file's comments.
                keywords.setdefault("rules", self.ruleset if self._unsaved else self.variant)
            if "targets" in list(takes)[len(arguments) :]:
                keywords.setdefault("targets", self.targets)
            return _with_notes(partial(function, *arguments, **keywords))

        return ask

    def __dir__(self) -> list[str]:
        return sorted({*super().__dir__(), *analysis.__all__})

    def __repr__(self) -> str:
        files = {"Variant": self.variant, "Targets": self.targets, "Voyage": self.voyage_file()}
        sources = " ".join(f"{what}: {_called(path)}." for what, path in files.items())
        return f"{sources}\n{rules_used([self.ruleset.label])}"

    def _rule_cell(self, line: str, cell: str) -> Explorer:
        """Try a [mechanics.NAME] or [house_rules.NAME] table, as a variant would hold it.

        The first line may say where controls start, and the study to show a house rule in:
        %%rule STUDY NAME=VALUE
        """
        draft = Draft.read(line, cell)
        bench = self.trying(draft.edit)
        self._drafts[draft.name] = draft.edit
        rules, given = bench.ruleset, dict(draft.given)
        (study, game), metric = draft.shown_in(rules), given.pop("metric", None)
        if study_named(study, rules).takes_voyage:
            given.setdefault("file", self.voyage_file(game))
        if draft.is_house_rule:
            given["vary"] = {f"{draft.name}.enabled": "no,yes"}
        answering = without_and_with if draft.is_house_rule else answer
        call, controls = bench._call(study, given), draft.controls(rules, study)
        explorer = Explorer(call, controls, metric, answering)
        is_there = find(draft.name, [name for _, name in homes_of(self.ruleset)])
        verb = "Replace the rule in" if is_there else "Add the rule to"

        def save() -> str:
            shown = bench.trying(explorer.asked().given["set"])
            moved = {".".join(key): value for key, value in changes(shown.ruleset, rules).items()}
            return shown._save() + f" It has the controls' {listing(moved)}." * bool(moved)

        explorer.buttons.add(f"{verb} {self._destination().name}", save)
        return explorer

    def _call(self, study: str | StudyFunction, given: Mapping[str, Any]) -> Call:
        keywords = {"trials": None if given.get("precision") else TRIALS, **given}
        call = call_of(study, keywords.pop("rules", self.variant), keywords, self._unsaved)
        return replace(call, kept_in=self._destination())

    def _destination(self) -> Path:
        """The variant, if it is the team's to change. Otherwise a file that is not there yet."""
        if self.variant and not is_example(self.variant):
            return self.variant
        numbered = (f"{Path(VARIANT).stem}-{number}.toml" for number in itertools.count(2))
        paths = (_nearby(home() / name) for name in itertools.chain([VARIANT], numbered))
        return next(path for path in paths if not os.path.lexists(path))

    def _save(self) -> str:
        path, name = self._destination(), None if self.variant else "Our rules"
        with about(f"{path}: was not saved"):
            text = variant_text(self.ruleset, self.variant, name)
        write(path, text.encode())
        if path != self.variant:
            return f'Saved in {path.name}. To use it, start with workbench("{path.name}").'
        return f"Saved in {path.name}. Run the notebook again for answers under the new rules."


def _with_notes(call: partial[Any]) -> Any:
    with noting() as notes:
        found = call()
    for note in dict.fromkeys(notes):
        print(f"Note: {note}")
    return found


def _ours(name: FilePath) -> Path | None:
    path = home() / name
    return _nearby(path) if path.is_file() else None


def _nearby(path: Path) -> Path:
    """Relative, so that messages are short and a saved notebook is the same on any machine."""
    return Path(os.path.relpath(path))


def _called(path: Path | None) -> str:
    if path is None:
        return "none, so the books"
    return f"the example {path.stem}" if is_example(path) else f"your {path.name}"


def _example_voyages() -> list[Path]:
    examples = sorted(bundled("examples").glob("*.toml"))
    return [path for path in examples if "[[legs]]" in path.read_text("utf-8")]
