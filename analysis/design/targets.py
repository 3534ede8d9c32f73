"""The targets file: design goals as bounds on metrics."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import product
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import Field, PlainValidator, model_validator

from analysis.catalogue.declaration import Metric
from analysis.catalogue.limits import MAX_TARGETS
from analysis.catalogue.register import parts, studies, study_named
from analysis.catalogue.wording import listing
from analysis.design.questions import check_voyage_keys, games_named, reusable
from analysis.inputs.cases import TAKEN, Scenario, Taken
from analysis.running.question import Question, ask
from sims import InputError, Rules
from sims.config.files import FilePath, read_toml
from sims.config.schema import Section, Text
from sims.config.settings import flatten
from sims.config.voyages import VoyageFile, open_voyage
from sims.values import Unplayable, about, find, number, quoted, share


class _Percentage(float):
    """A bound written with a percent sign, which only a chance can have."""


def _bound(value: object) -> float:
    if str(value).strip().endswith("%"):
        return _Percentage(share(value))
    return float(number(value, -(10**15), 10**15))


def _to_vary(given: object) -> dict[str, object]:
    """Keys with their values to try, which are None where the key stands alone."""
    if isinstance(given, dict):
        return {".".join(key): values for key, values in flatten(given)}
    texts = given if isinstance(given, list) else [given]
    if not all(isinstance(text, str) and text.strip() for text in texts):
        raise InputError(
            f'must be a list of keys, each as "KEY" or "KEY=1..8", not {quoted(given)}.'
        )
    parted = (str(text).partition("=") for text in texts)
    return {key.strip(): values if equals else None for key, equals, values in parted}


def _options(given: object) -> tuple[str, ...]:
    texts = given if isinstance(given, list) else [given]
    if not texts or not all(isinstance(text, str) and text.strip() for text in texts):
        raise InputError(f'must be "CHOICE=OPTION", or a list of those, not {quoted(given)}.')
    return tuple(dict.fromkeys(map(str, texts)))


Bound = Annotated[float, PlainValidator(_bound)]


class _Entry(Section):
    name: Text | None = None
    study: Text | None = None
    voyage: str | list[str] | None = None
    inputs: dict[str, Any] = Field(default_factory=dict)
    metric: Text
    option: Annotated[tuple[str, ...], PlainValidator(_options)] = ()
    min: Bound | None = None
    max: Bound | None = None
    play: Any = None
    goal: Text | None = None
    measure: str | list[str] | dict[str, str] | None = None
    given: Text | None = None
    pacing: Text | None = None
    vary: Annotated[dict[str, object], PlainValidator(_to_vary)] = Field(default_factory=dict)

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        if self.study is None and self.voyage is None:
            raise InputError('needs a study, or voyage = "file.toml".')
        if self.voyage is not None and not find(self.study or "voyage", ["voyage"]):
            raise InputError("takes either a study or a voyage, not both.")
        if self.option and not find(self.metric, [TAKEN]):
            raise InputError(f'option goes with metric = "{TAKEN}", not {quoted(self.metric)}.')
        if self.min is None and self.max is None:
            raise InputError("needs a min, a max or both.")
        if self.min is not None and self.max is not None and self.min > self.max:
            raise InputError(f"min ({self.min:g}) is above max ({self.max:g}).")
        return self


class _File(Section):
    name: Text | None = None
    targets: Annotated[tuple[_Entry, ...], Field(min_length=1, max_length=MAX_TARGETS)]


@dataclass(frozen=True)
class TargetCase:
    """One scenario that must hold. `inputs` tells it in words, and `question` asks it alone."""

    inputs: str
    question: Question
    scenario: Scenario
    metric: Metric


@dataclass(frozen=True)
class Target:
    """Bounds that every scenario of a question must meet. `place` says where it was written."""

    name: str
    place: str
    question: Question
    min: float | None
    max: float | None
    vary: dict[str, object] = field(default_factory=dict)
    shares: tuple[str, ...] = ()  # Metrics such as `taken:move=jink`, each a case of its own.
    is_default: bool = False

    @property
    def voyages(self) -> list[VoyageFile]:
        return [
            file for file in self.question.given.get("file", ()) if isinstance(file, VoyageFile)
        ]

    def cases(self, rules: Rules) -> list[TargetCase]:
        with about(self.place):
            cases = []
            measured = self.shares or [self.question.metric]
            for (question, scenario), wanted in product(self.question.split(rules), measured):
                metric = scenario.metric(wanted)
                cells = {name: scenario.cells.get(name) for name in question.given}
                option = metric.name.partition(":")[2] if self.shares else ""
                inputs = ", ".join(filter(None, [listing(cells), option]))
                if isinstance(metric, Taken) and not find("play", question.given):
                    question = replace(question, command="choices")  # That is what shows it.
                cases.append(TargetCase(inputs, question.measuring(metric.name), scenario, metric))
            bounds = [bound for bound in (self.min, self.max) if bound is not None]
            unit = cases[0].metric.unit
            if unit == "chance" and not all(0 <= bound <= 1 for bound in bounds):
                raise InputError('a chance has bounds from 0 to 1: write 0.48 or "48%", not 48.')
            if unit != "chance" and any(isinstance(bound, _Percentage) for bound in bounds):
                raise InputError(f"{metric.name} is in {unit}, so its bounds are not percentages.")
        return cases


Targets = FilePath | Sequence[Target] | None


def targets_for(rules: Rules, given: Targets, playing: Mapping[str, object]) -> list[Target]:
    """The targets of a file, or the default ones. `playing` applies where a target names none."""
    if isinstance(given, list | tuple):
        targets = list(given)
    else:
        targets = default_targets() if given is None else read_targets(str(given))
    if not targets:
        raise InputError("there are no targets. Name a file of them.")
    if not any(target.voyages for target in targets):
        check_voyage_keys([rules], "No target is about one.")
    playing = reusable(playing)
    if "play" not in playing:
        return [_played(target, rules, playing) for target in targets]
    # If none has a choice, each is given the play, and says that it has no effect.
    chooses = [any(case.scenario.choices for case in each.cases(rules)) for each in targets]
    goal = {name: how for name, how in playing.items() if name != "play"}
    return [
        _played(target, rules, playing if has_choice or not any(chooses) else goal)
        for target, has_choice in zip(targets, chooses, strict=True)
    ]


def _played(target: Target, rules: Rules, playing: Mapping[str, object]) -> Target:
    """The target with this play and goal. It may ignore a goal if it has no choice to make."""
    question = target.question
    if not (more := {name: how for name, how in playing.items() if not find(name, question.given)}):
        return target
    played = replace(target, question=question.with_(**more))
    try:
        played.cases(rules)
    except Unplayable:
        if any(case.scenario.choices for case in target.cases(rules)):
            raise
        return target
    return played


def default_targets(games: Collection[str] | None = None) -> list[Target]:
    """What each game is assumed to aim at, for a team that has not said."""
    return [
        replace(target, place=f"the default target {quoted(target.name)}", is_default=True)
        for path in _default_files(games)
        for target in read_targets(path)
    ]


def default_targets_text(games: Collection[str] | None = None) -> str:
    return "\n".join(path.read_text("utf-8") for path in _default_files(games))


def _default_files(games: Collection[str] | None) -> list[Path]:
    modules = parts("studies")
    paths = (
        Path(str(modules[game].__file__)).with_name("targets.toml") for game in games_named(games)
    )
    return [path for path in paths if path.is_file()]


def read_targets(path: FilePath) -> list[Target]:
    with about(path):
        entries = _File.read(read_toml(path)).targets
    targets: list[Target] = []
    for position, entry in enumerate(entries, 1):
        place, study = f"{path}: targets[{position}]", entry.study or "voyage"
        with about(place):
            inputs = _inputs(entry, Path(path).parent)
        name = entry.name or f"Target {position}"
        name += f" ({position})" if any(name == target.name for target in targets) else ""
        shares = tuple(f"{TAKEN}:{option}" for option in entry.option)
        metric = shares[0] if shares else entry.metric
        question = ask(study, metric, **inputs)
        if find(study, studies()):  # A worker would not know a study made in Python by its name.
            question = Question.of(study_named(study), inputs).measuring(metric)
        targets.append(Target(name, place, question, entry.min, entry.max, entry.vary, shares))
    return targets


def _inputs(entry: _Entry, folder: Path) -> dict[str, Any]:
    inputs = dict(entry.inputs)
    keys = {name: getattr(entry, name) for name in ("play", "goal", "measure", "given", "pacing")}
    for name, value in reusable(keys).items():
        if find(name, inputs):
            raise InputError(f"{name} is given twice.")
        inputs[name] = value
    if (voyage := inputs.pop(find("file", inputs) or "file", entry.voyage)) is not None:
        files = voyage if isinstance(voyage, list) else [voyage]
        # They are read now, since a worker may not be able to reach the files.
        inputs["file"] = [open_voyage(folder / str(file).replace("\\", "/")) for file in files]
    return inputs
