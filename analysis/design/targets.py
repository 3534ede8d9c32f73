"""The targets file: design goals as bounds on metrics."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import Field, PlainValidator, model_validator

from analysis.catalogue.declaration import Metric
from analysis.catalogue.limits import MAX_TARGETS
from analysis.catalogue.register import study_named
from analysis.catalogue.wording import listing
from analysis.inputs.scenarios import Scenario, scenarios_of
from sims import InputError, Rules
from sims.aether.voyage.plan import VoyageFile, read_voyage
from sims.config.files import FilePath, read_toml
from sims.config.schema import Section, Text
from sims.values import about, find, number, share


class _Percentage(float):
    """A bound written with a percent sign, which only a chance can have."""


def _bound(value: object) -> float:
    if str(value).strip().endswith("%"):
        return _Percentage(share(value))
    return float(number(value, -(10**15), 10**15))


Bound = Annotated[float, PlainValidator(_bound)]


class _Entry(Section):
    name: Text | None = None
    study: Text | None = None
    voyage: str | None = None
    inputs: dict[str, Any] = Field(default_factory=dict)
    metric: Text
    min: Bound | None = None
    max: Bound | None = None

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        if self.study is None and self.voyage is None:
            raise InputError('needs a study, or voyage = "file.toml".')
        if self.voyage is not None and not find(self.study or "voyage", ["voyage"]):
            raise InputError("takes either a study or a voyage, not both.")
        if self.min is None and self.max is None:
            raise InputError("needs a min, a max or both.")
        if self.min is not None and self.max is not None and self.min > self.max:
            raise InputError(f"min ({self.min:g}) is above max ({self.max:g}).")
        return self


class _File(Section):
    name: Text | None = None
    targets: Annotated[tuple[_Entry, ...], Field(min_length=1, max_length=MAX_TARGETS)]


@dataclass(frozen=True)
class Target:
    name: str
    place: str
    study: str
    inputs: dict[str, Any]
    metric: str
    min: float | None
    max: float | None

    def cases(self, rules: Rules) -> list[tuple[str, Scenario, Metric]]:
        """Each scenario that must hold, with its inputs in words."""
        with about(self.place):
            study = study_named(self.study)
            names = [study.input(name).name for name in self.inputs]
            cases = [
                (
                    listing({name: each.cells[name] for name in names}),
                    each,
                    each.metric(self.metric),
                )
                for each in scenarios_of(study, self.inputs, rules)
            ]
            bounds = [bound for bound in (self.min, self.max) if bound is not None]
            unit = cases[0][2].unit
            if unit == "chance" and not all(0 <= bound <= 1 for bound in bounds):
                raise InputError('a chance has bounds from 0 to 1: write 0.48 or "48%", not 48.')
            if unit != "chance" and any(isinstance(bound, _Percentage) for bound in bounds):
                raise InputError(f"{self.metric} is in {unit}, so its bounds are not percentages.")
        return cases


def read_targets(path: FilePath) -> list[Target]:
    with about(path):
        entries = _File.read(read_toml(path)).targets
    targets: list[Target] = []
    for position, entry in enumerate(entries, 1):
        inputs = dict(entry.inputs)
        place, study = f"{path}: targets[{position}]", entry.study or "voyage"
        voyage = inputs.pop(find("file", inputs) or "file", entry.voyage)
        if voyage is not None:
            files = voyage if isinstance(voyage, list) else [voyage]
            with about(place):
                inputs["file"] = [_voyage(Path(path).parent, str(file)) for file in files]
        name = entry.name or f"Target {position}"
        name += f" ({position})" if any(name == target.name for target in targets) else ""
        targets.append(Target(name, place, study, inputs, entry.metric, entry.min, entry.max))
    return targets


def _voyage(folder: Path, name: str) -> VoyageFile:
    """Read here and now, since a worker may be in another folder or on another machine."""
    path = folder / name.replace("\\", "/")
    with about(path):
        return read_voyage(str(path))
