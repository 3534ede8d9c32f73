"""What a report is asked to cover."""

import os
from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from pathlib import Path

from analysis.catalogue.register import STUDIES
from analysis.catalogue.wording import figure
from analysis.design.questions import check_voyage_keys, games_named
from analysis.design.targets import Target, default_targets, read_targets
from analysis.inputs.rule_keys import rules_with
from analysis.inputs.scenarios import scenarios_of
from analysis.running.sampling import Sampling
from sims import Rules, load_rules
from sims.config.files import FilePath
from sims.config.voyages import VoyageFile, open_voyage
from sims.games import GAMES
from sims.rules import Pairs, changes


@dataclass(frozen=True)
class Brief:
    """The rules, targets and team's `voyages` to report on. `source` is the variant's file.

    `title` names the rules in the report's heading, and `rules_name` after "Rules:" in a caption.
    """

    title: str
    rules_name: str
    rules: Rules
    source: FilePath | None
    games: list[str]
    targets: list[Target]
    has_default_targets: bool
    voyages: list[VoyageFile]
    sampling: Sampling

    @staticmethod
    def of(
        rules: Rules | FilePath | None,
        set: Pairs,
        targets: FilePath | None,
        voyages: FilePath | Iterable[FilePath] | None,
        games: Collection[str] | str | None,
        sampling: Sampling,
    ) -> "Brief":
        """Everything is read and checked here, before any work."""
        named = load_rules(rules)
        variant, covered = rules_with(named, set), list(dict.fromkeys(games_named(games or None)))
        check_voyage_keys([variant], "For the report, change it in that voyage's file.")
        goals = default_targets(covered) if targets is None else read_targets(targets)
        for goal in goals if targets is not None else ():
            goal.cases(variant)
        paths = [voyages] if isinstance(voyages, str | os.PathLike) else voyages or ()
        files = [*map(open_voyage, paths), *(file for goal in goals for file in goal.voyages)]
        distinct = {os.path.realpath(file.path): file for file in files}
        for file in distinct.values():
            scenarios_of(STUDIES["voyage"], {"file": file}, variant)
        return Brief(
            *_names(named, variant),
            variant,
            None if isinstance(rules, Rules) else rules,
            covered,
            goals,
            targets is None,
            _told_apart(list(distinct.values())),
            sampling,
        )

    @property
    def has_choices(self) -> bool:
        """Whether a house rule brings a choice into the games' own questions."""
        return any(rule.choices for rule in self.rules.house_rules)

    @property
    def only_games(self) -> dict[str, list[str]]:
        """The option that leaves the other games out of a question, if there are others."""
        return {"games": self.games} if len(self.games) < len(GAMES) else {}


def _told_apart(voyages: list[VoyageFile]) -> list[VoyageFile]:
    """The voyages, with a number added to the name of any that share one."""
    names, seen, named = Counter(map(str, voyages)), Counter[str](), []
    for each in voyages:
        seen[str(each)] += 1
        numbered = f"{each} {seen[str(each)]} ({Path(each.path).name})"
        named.append(each.edited({"name": numbered}) if names[str(each)] > 1 else each)
    return named


def _names(named: Rules, variant: Rules) -> tuple[str, str]:
    """The variant's name, with a count of any changes that were made on top of it."""
    usual = load_rules()
    if named.name != usual.name:
        count = len(changes(variant, named))
        more = f", with {figure(count, 'more changes')}" if count else ""
        return named.name + more, f"“{named.name}”{more}"
    if count := len(changes(variant)):
        edited = f"with {figure(count, 'changes')}"
        return f"rules {edited}", f"{usual.name}, {edited}"
    return f"{usual.name} rules", usual.name
