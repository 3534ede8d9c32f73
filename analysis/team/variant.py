"""The variant that a workbench asks under, with any change that is being tried on it."""

import itertools
import os
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import pandas as pd

from analysis.catalogue.register import study_named
from analysis.design.variants import Revision, VariantFile
from analysis.inputs.examples import is_example
from analysis.running.functions import StudyFunction
from analysis.running.question import Question
from analysis.team import places
from analysis.team.asking import RuleSource, question_of
from sims import InputError, Rules, load_rules
from sims.config.files import FilePath
from sims.rules import written_rules
from sims.values import find

_FIRST_NAME = "Our rules"


@dataclass(frozen=True)
class Proposal:
    """The verdict of `tune`, the label of the rules it `searched`, and where its edits went."""

    verdict: str
    searched: str
    base: "Variant"


@dataclass(frozen=True)
class Variant:
    """A variant's file and unsaved edits. The file is read again for each question.

    The edits may be a `proposal` of tune, or come from a cell that was `typed`.
    """

    chosen: FilePath | None = None
    unsaved: Mapping[str, object] = field(default_factory=dict)
    proposal: Proposal | None = None
    typed: str = ""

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
        other = Variant(self.chosen, {**self.unsaved, **edits})
        other.load()
        return other

    def proposing(self, table: pd.DataFrame) -> "Variant":
        """With the edits of the first row of a table from `tune`."""
        if "proposal" not in table.attrs or not {"rank", "verdict", "rules"} <= {*table.columns}:
            raise InputError("the only table that can be tried is a whole one from tune.")
        if list(table["rank"][:1]) != [1]:
            raise InputError(
                "only the row of rank 1 can be tried as a table. For another, give its values, as "
                'in trying("GROUP.KEY=3").'
            )
        proposal = Proposal(table["verdict"].iloc[0], table["rules"].iloc[0], self)
        return replace(self.trying(table.attrs["proposal"]), proposal=proposal)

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

    def revision(self) -> Revision | None:
        """What saving the edits would make of the file, or None if they change nothing."""
        file = VariantFile.read(self.destination, self.path)
        stored, rules = load_rules(self.path), self.load()
        earlier = written_rules(stored)
        whole = [home for home, table in written_rules(rules).items() if earlier.get(home) != table]
        revision = file.revision(rules, _FIRST_NAME, whole, self.typed)
        return None if revision.after == file.revision(stored, _FIRST_NAME).after else revision
