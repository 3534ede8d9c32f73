"""What an explorer asks, and the Python call and the command that ask the same."""

import json
import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import pandas as pd

from analysis.catalogue.declaration import Study, flag
from analysis.catalogue.quoting import command_line
from analysis.catalogue.register import STUDIES, study_named
from analysis.catalogue.written import WrittenStudy
from analysis.inputs import sweeps
from analysis.running.functions import OPTIONS, StudyFunction, as_function
from analysis.team.places import home, is_example
from sims import InputError, Rules, load_rules
from sims.config.files import FilePath
from sims.rules import as_text, changes, pairs, voyage_edits
from sims.values import about, fraction, plain

TRIALS = 100_000


@dataclass(frozen=True)
class Call:
    """`given` are the study's keywords. `unsaved` are edits of `rules`, to be `kept_in` a file.

    A variant is held as its path and read for each answer, as the command would read it.
    """

    study: Study
    rules: Rules | Path | None
    given: Mapping[str, Any]
    unsaved: Mapping[str, object] = field(default_factory=dict)
    kept_in: Path | None = None

    def with_(self, **more: Any) -> "Call":
        return replace(self, given={**self.given, **more})

    def load(self) -> Rules:
        return load_rules(self.rules, self.unsaved)

    def run(self) -> pd.DataFrame:
        rules = self.load()
        study = study_named(self.study, rules)
        return as_function(study)(**{"workers": 1, **self.given}, rules=rules)

    def python(self) -> str:
        name = self.study.name
        function = f"analysis.{name}" if self._is_built_in else name
        first = []
        if isinstance(self.study, WrittenStudy):
            function, first = "analysis.ask", [_literal(name)]
        keywords = [f"{key}={_literal(value)}" for key, value in self._arguments().items()]
        return f"{function}({', '.join([*first, *keywords])})"

    def command(self) -> str | None:
        """To be run in the team's folder. None if part of the question exists only in Python."""
        arguments = self._arguments()
        if not (self._is_built_in or isinstance(self.study, WrittenStudy)):
            return None
        words = ["helmsim", *["ask"] * (not self._is_built_in), self.study.name]
        words += map(_from_home, arguments.pop("file", []))
        for name, value in arguments.items():
            if name in ("set", "vary"):
                if any(isinstance(each, Mapping) for each in value.values()):
                    return None
                spell = as_setting if name == "set" else typed
                words += [w for k, v in value.items() for w in (f"--{name}", f"{k}={spell(v)}")]
            elif isinstance(value, pd.DataFrame):
                return None
            else:
                text = _from_home(value) if isinstance(value, Path) else typed(value)
                words += [f"--{flag(name)}", text]
        return command_line(words)

    @property
    def _is_built_in(self) -> bool:
        ours = STUDIES.get(self.study.name)
        return ours is not None and ours.mechanic == self.study.mechanic

    def _arguments(self) -> dict[str, Any]:
        """Only what differs from the defaults, and what makes a difference to the answer."""
        defaults = {each.name: typed(each.default) for each in self.study.inputs}
        found = {
            name: value
            for name, value in self.given.items()
            if name not in ("workers", "executor", "set", "vary")
            and (name not in defaults or typed(value) != defaults[name])
        }
        edits = dict(self.given.get("set", {}))
        if isinstance(self.rules, Rules):
            own = {**changes(self.rules), **voyage_edits(self.rules)}
            edits = {".".join(key): value for key, value in own.items()} | edits
        elif variant := self.kept_in if self.unsaved else self.rules:
            found["rules"] = variant
        keyed = {"set": edits, "vary": self.given.get("vary")}
        return found | {name: value for name, value in keyed.items() if value}


def call_of(
    study: str | StudyFunction,
    rules: Rules | FilePath | None,
    keywords: Mapping[str, Any],
    unsaved: Mapping[str, object] | None = None,
) -> Call:
    """With each name spelled properly, and values that can be used more than once."""
    loaded = load_rules(rules, unsaved)
    declared = study_named(study, loaded)
    given: dict[str, Any] = {}
    for name, value in keywords.items():
        name = name if name in OPTIONS else declared.input(name).name
        if name in given:
            raise InputError(f"{name} is given twice.")
        with about(name):
            if name in ("set", "vary"):
                value = {key: _kept(each) for key, each in pairs(value, name).items()}
            elif name == "file" and declared.takes_voyage:
                value = [Path(str(getattr(each, "path", each))) for each in sweeps.paths(value)]
            elif name == "scenarios":
                value = Path(value) if isinstance(value, str) else value
            else:
                value = _kept(value)
        if value is not None:
            given[name] = value
    if "precision" not in given:
        given.setdefault("trials", TRIALS)
    source = rules if isinstance(rules, Rules | None) else Path(rules)
    return Call(declared, source, given, unsaved or {})


def typed(value: object) -> str:
    """A value, or a list of them, as it would be typed after a flag."""
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, Iterable) and not isinstance(value, str | Mapping):
        return ",".join(as_text(v) if isinstance(v, list) else typed(v) for v in value)
    return "" if value is None else str(plain(value))


def as_setting(value: object) -> str:
    """As it would be typed after `--set`, where a list is one value."""
    return as_text(value) if isinstance(value, list | tuple) else typed(value)


def _kept(value: object) -> object:
    is_list = isinstance(value, Iterable) and not isinstance(value, str | Mapping | list)
    return sweeps.expand(value) if is_list else value


def _from_home(path: Path) -> str:
    full = path.resolve()
    return (full.relative_to(home()) if full.is_relative_to(home()) else full).as_posix()


def _literal(value: object) -> str:
    if isinstance(value, pd.DataFrame):
        return "sheet"
    if isinstance(value, os.PathLike):
        path = Path(value)
        if is_example(path):
            return f"analysis.example({_literal(path.stem)})"
        return json.dumps(path.as_posix(), ensure_ascii=False)
    if isinstance(value, Mapping):
        return f"{{{', '.join(f'{_literal(k)}: {_literal(v)}' for k, v in value.items())}}}"
    if isinstance(value, list | tuple):
        is_one_path = len(value) == 1 and isinstance(value[0], Path)
        return _literal(value[0]) if is_one_path else f"[{', '.join(map(_literal, value))}]"
    if isinstance(value, bool | None):
        return repr(value)
    text = typed(value)
    return (
        text
        if str(fraction(text)) == text and "/" not in text
        else json.dumps(text, ensure_ascii=False)
    )
