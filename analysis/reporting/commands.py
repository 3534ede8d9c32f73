"""Queries as command lines that work in the report's folder, and the files that those read."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from pathlib import Path

import tomlkit

from analysis.catalogue import limits
from analysis.catalogue.declaration import flag
from analysis.catalogue.quoting import command_line
from analysis.catalogue.wording import cell_text
from analysis.design.targets import Target, default_targets, default_targets_text
from analysis.design.variants import variant_text
from analysis.reporting.brief import Brief
from analysis.reporting.queries import Query
from sims import Rules
from sims.config.voyages import VoyageFile
from sims.rules import as_text, changes
from sims.values import bare

RULES, TARGETS = "inputs/rules.toml", "inputs/targets.toml"
_SINGULAR = {"inputs": "input", "games": "game"}


class Commands:
    """`files` gains a copy of each file that a command names, so that it runs on any machine."""

    def __init__(self, brief: Brief) -> None:
        self.brief = brief
        self.files: dict[str, str] = {}
        self._paths: dict[str, str] = {}
        if changes(brief.rules):
            self.files[RULES] = variant_text(brief.rules, brief.source, brief.rules.name)
        self.files[TARGETS] = self._targets_text(brief.targets)

    def lines(self, queries: Iterable[Query]) -> dict[str, list[str]]:
        """Each distinct command, with the metrics of its table that count."""
        lines: dict[str, list[str]] = {}
        for query in queries:
            metrics = lines.setdefault(self._line(query), [])
            metrics += [name for name in query.metrics if name not in metrics]
        return lines

    def _line(self, query: Query) -> str:
        sampling, options = self.brief.sampling, dict(query.options)
        if query.command == "ask" and query.study not in self.brief.rules.mechanics:
            # A study that was made in Python has no command.
            options |= {"rules": RULES} if RULES in self.files else {}
            keywords = "".join(f", {name}={value!r}" for name, value in options.items())
            return f"analysis.ask({query.study!r}{keywords})"
        voyages = _each(options.pop("file", ()))
        if query.takes_rules and RULES in self.files:
            options["rules"] = RULES
        if query.takes_trials and sampling.trials != limits.TRIALS:
            options.setdefault("trials", sampling.trials)
        if query.takes_trials and sampling.seed != limits.SEED:
            options["seed"] = sampling.seed
        words = [query.command, *map(self._argument, [*query.arguments, *voyages])]
        for name, value in options.items():
            for text in _texts(name, value):
                words += [f"--{flag(_SINGULAR.get(name, name))}", text]
        return command_line(["helmsim", *words])

    def _argument(self, argument: object) -> str:
        if isinstance(argument, VoyageFile):
            return self._voyage(argument)
        if isinstance(argument, Rules):
            return self._rules(argument)
        return argument if isinstance(argument, str) else TARGETS

    def _rules(self, rules: Rules) -> str:
        """The report's own rules, or those with a few more changes, which name their file."""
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
        inputs = dict(target.inputs)
        if "file" in inputs:
            inputs["file"] = [Path(self._voyage(each)).name for each in inputs["file"]]
        listed = [key if it is None else f"{key}={it}" for key, it in target.vary.items()]
        vary = listed if None in target.vary.values() else target.vary
        entry = {"name": target.name, "study": target.study, "metric": target.metric}
        more = {"inputs": inputs, "min": target.min, "max": target.max, "vary": vary}
        return entry | {key: value for key, value in more.items() if value not in (None, {})}


def unused_name(name: str, taken: Collection[str], joint: str = "_") -> str:
    """A designer's name as one that is safe for a file, a link and a shell."""
    stem = re.sub("[^a-z0-9]+", joint, name.lower()).strip(joint)[:40] or "unnamed"
    spellings = (stem if n == 1 else f"{stem}{joint}{n}" for n in range(1, len(taken) + 2))
    return next(each for each in spellings if each not in taken)


def _texts(name: str, value: object) -> Iterator[str]:
    """What follows an option's flag, each time that the flag is given."""
    if isinstance(value, Mapping):
        spell = as_text if name == "set" else _values
        yield from (f"{key}={spell(inner)}" for key, inner in value.items())
    elif name == "games":
        yield from map(str, _each(value))
    elif value is not None:
        yield _values(value)


def _values(value: object) -> str:
    if isinstance(value, range) and len(value) > 2:
        return f"{value[0]}..{value[-1]}{f':{value.step}' * (value.step != 1)}"
    return ",".join(map(_value, _each(value)))


def _value(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return "none" if value is None else cell_text(value)


def _each(value: object) -> list[object]:
    return list(value) if isinstance(value, list | tuple | range) else [value]
