"""The variant that a workbench asks under, with any change that is being tried on it."""

import itertools
import os
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from analysis.catalogue.register import study_named
from analysis.design.variants import VariantFile
from analysis.inputs.examples import is_example
from analysis.running.functions import StudyFunction
from analysis.running.question import Question
from analysis.team import places
from analysis.team.asking import RuleSource, question_of
from sims import Rules, load_rules
from sims.config.files import FilePath
from sims.rules import changes, voyage_edits
from sims.values import find


@dataclass(frozen=True)
class Variant:
    """A variant's file and unsaved edits. The file is read again for each question."""

    chosen: FilePath | None = None
    unsaved: Mapping[str, object] = field(default_factory=dict)

    @property
    def path(self) -> Path | None:
        """The variant's file, or None for the books' rules."""
        if self.chosen is None:
            return places.teams(places.VARIANT)
        if find(self.chosen, [load_rules().name]):
            return None
        path = Path(self.chosen)
        return path if path.exists() else places.teams(path) or path

    @property
    def destination(self) -> Path:
        """Where edits are saved: the team's own variant, or else a new file."""
        if self.path and not is_example(self.path):
            return self.path
        numbered = (f"{Path(places.VARIANT).stem}-{number}.toml" for number in itertools.count(2))
        paths = map(places.at_home, itertools.chain([places.VARIANT], numbered))
        return next(path for path in paths if not os.path.lexists(path))

    def load(self) -> Rules:
        return load_rules(self.path, self.unsaved)

    def trying(self, edits: Mapping[str, object]) -> "Variant":
        other = replace(self, unsaved={**self.unsaved, **edits})
        other.load()
        return other

    def ask(
        self, study: str | StudyFunction, given: Mapping[str, Any]
    ) -> tuple[Question, RuleSource]:
        """An explorer's question and its rules. A voyage is the team's unless another is given."""
        keywords = dict(given)
        source = RuleSource(keywords.pop("rules", self.path), self.unsaved, self.destination)
        declared = study_named(study, source.load())
        question = question_of(declared, keywords)
        if declared.takes_voyage and not question.given.keys() & {"file", "scenarios"}:
            question = question.with_(file=[places.voyage_file()])
        return question, source

    def save(self) -> str:
        """Write what is being tried, and say so."""
        file, rules = VariantFile.read(path := self.destination, self.path), self.load()
        if not changes(rules, load_rules(self.path)) and not voyage_edits(rules):
            return "Nothing was saved: those are the rules already."
        file.revision(rules, "Our rules").save()
        if path != self.path:
            return f'Saved in {path.name}. To use it, start with workbench("{path.name}").'
        return f"Saved in {path.name}. Run the notebook again for answers under the new rules."
