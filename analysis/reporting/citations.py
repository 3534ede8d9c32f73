"""The commands that the report cites for its results, and the files that those read."""

import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from pathlib import Path

import tomlkit

from analysis.catalogue import limits
from analysis.design.targets import Target, default_targets, default_targets_text
from analysis.design.variants import variant_text
from analysis.display.commands import command, python_call
from analysis.inputs.cases import TAKEN
from analysis.reporting.brief import Brief
from analysis.running.question import Question
from sims import Rules
from sims.config.voyages import VoyageFile
from sims.rules import as_text, changes
from sims.values import bare

RULES, TARGETS = "inputs/rules.toml", "inputs/targets.toml"


class Citations:
    """Prints the report's commands, and collects in `files` a copy of each file that they read."""

    def __init__(self, brief: Brief) -> None:
        self.brief = brief
        self.files: dict[str, str] = {}
        self._paths: dict[str, str] = {}
        if changes(brief.rules):
            self.files[RULES] = variant_text(brief.rules, brief.source, brief.rules.name)
        self.files[TARGETS] = self._targets_text(brief.targets)

    def lines(self, questions: Iterable[Question]) -> dict[str, list[str]]:
        """Each distinct command, with the metrics of its table that count."""
        lines: dict[str, list[str]] = {}
        for question in questions:
            metrics = lines.setdefault(self._line(question), [])
            metrics += [name for name in question.metrics if name not in metrics]
        return lines

    def _line(self, question: Question) -> str:
        if RULES in self.files:
            question = question.with_defaults(rules=RULES)
        for name, usual in ("trials", limits.TRIALS), ("seed", limits.SEED):
            if (value := getattr(self.brief.sampling, name)) != usual:
                question = question.with_defaults(**{name: value})
        # A study that was made in Python has no command, and a reader can only ask it by name.
        return command(question, self._path) or python_call(replace(question, declared=None))

    def _path(self, file: object) -> str:
        if isinstance(file, VoyageFile):
            return self._voyage(file)
        return self._rules(file) if isinstance(file, Rules) else TARGETS

    def _rules(self, rules: Rules) -> str:
        """The file of the report's rules, or a copy with more changes that is named after them."""
        if not (edits := changes(rules, self.brief.rules)):
            return RULES
        name = " ".join(f"{'.'.join(key)} {as_text(value)}" for key, value in edits.items())
        return self._copy(name, variant_text(rules, self.brief.source, rules.name))

    def _voyage(self, voyage: VoyageFile) -> str:
        tables = {"name": str(voyage)} | {
            k: v for k, v in voyage.tables.items() if bare(k) != "name"
        }
        return self._copy(Path(voyage.path).stem, tomlkit.dumps(tables))

    def _copy(self, name: str, text: str) -> str:
        if text not in self._paths:
            taken = {Path(path).stem for path in (RULES, TARGETS, *self.files)}
            self._paths[text] = f"inputs/{unused_name(name, taken, '-')}.toml"
            self.files[self._paths[text]] = text
        return self._paths[text]

    def _targets_text(self, targets: Sequence[Target]) -> str:
        games = self.brief.games
        if self.brief.has_default_targets and len(targets) == len(default_targets(games)):
            return default_targets_text(games)
        return tomlkit.dumps({"targets": [self._entry(target) for target in targets]})

    def _entry(self, target: Target) -> dict[str, object]:
        inputs = target.question.inputs
        if "file" in inputs:
            inputs["file"] = [Path(self._voyage(each)).name for each in inputs["file"]]
        listed = [key if it is None else f"{key}={it}" for key, it in target.vary.items()]
        vary = listed if None in target.vary.values() else target.vary
        entry: dict[str, object] = {
            "name": target.name,
            "study": target.question.study,
            "metric": target.question.metric,
        }
        if target.shares:
            entry |= {"metric": TAKEN, "option": [it.partition(":")[2] for it in target.shares]}
        more = {"inputs": inputs, "min": target.min, "max": target.max, "vary": vary}
        return entry | {key: value for key, value in more.items() if value not in (None, {})}


def unused_name(name: str, taken: Collection[str], joint: str = "_") -> str:
    """A designer's name as one that is safe for a file, a link and a shell."""
    stem = re.sub("[^a-z0-9]+", joint, name.lower()).strip(joint)[:40] or "unnamed"
    spellings = (stem if n == 1 else f"{stem}{joint}{n}" for n in range(1, len(taken) + 2))
    return next(each for each in spellings if each not in taken)
