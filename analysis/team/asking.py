"""The question that an explorer asks, and the rules that it asks under."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from analysis.catalogue.declaration import Study
from analysis.display.commands import typed
from analysis.inputs import sweeps
from analysis.running.functions import OPTIONS, grid_options
from analysis.running.question import Question
from sims import InputError, Rules, load_rules
from sims.config.files import FilePath
from sims.rules import changes, pairs, voyage_edits
from sims.values import about

TRIALS = 100_000


@dataclass(frozen=True)
class RuleSource:
    """An explorer's rules, read again for each answer. `unsaved` edits will be `kept_in` a file."""

    rules: Rules | FilePath | None
    unsaved: Mapping[str, object] = field(default_factory=dict)
    kept_in: Path | None = None

    def load(self) -> Rules:
        return load_rules(self.rules, self.unsaved)

    def spelled_out(self, question: Question) -> Question:
        """The question with these rules among its options, and without what makes no difference."""
        defaults = {
            each.name: typed(each.default) for each in question.study_in(self.load()).inputs
        }
        found = {
            name: value
            for name, value in question.given.items()
            if name not in ("workers", "executor", "set", "vary")
            and typed(value) != defaults.get(name)
        }
        edits = dict(question.given.get("set", {}))
        if isinstance(self.rules, Rules):
            own = {**changes(self.rules), **voyage_edits(self.rules)}
            edits = {".".join(key): value for key, value in own.items()} | edits
        elif variant := self.kept_in if self.unsaved else self.rules:
            found["rules"] = Path(variant)
        keyed = {"set": edits, "vary": question.given.get("vary")}
        return replace(question, given=found | {name: it for name, it in keyed.items() if it})


def question_of(study: Study, keywords: Mapping[str, Any]) -> Question:
    """The question, with each name spelled properly and each generator turned into a list."""
    given: dict[str, Any] = {}
    for name, value in keywords.items():
        if name in grid_options(study):
            raise InputError(
                f"an explorer takes no {name}. It shows a grid of its metric= when two inputs are "
                "ranges. For a rounded one, give grid= and nearest= to the study itself."
            )
        name = name if name in OPTIONS else study.input(name).name
        if name in given:
            raise InputError(f"{name} is given twice.")
        with about(name):
            if name in ("set", "vary"):
                value = {key: _kept(each) for key, each in pairs(value, name).items()}
            elif name == "file" and study.takes_voyage:
                value = [Path(str(getattr(each, "path", each))) for each in sweeps.paths(value)]
            elif name == "scenarios":
                value = Path(value) if isinstance(value, str) else value
            else:
                value = _kept(value)
        if value is not None:
            given[name] = value
    if "precision" not in given:
        given.setdefault("trials", TRIALS)
    return Question.of(study, given).with_defaults(workers=1)


def _kept(value: object) -> object:
    is_list = isinstance(value, Iterable) and not isinstance(value, str | Mapping | list)
    return sweeps.expand(value) if is_list else value
