"""What a scenario measures: its study's metrics, and those that house rules add."""

from dataclasses import replace

from analysis.catalogue.declaration import Inputs, Metric, Study
from analysis.catalogue.register import voyage_metrics
from analysis.catalogue.written import metric_called
from sims.program.metrics import metric_names
from sims.program.process import Process
from sims.values import InputError


def metrics_of(study: Study, inputs: Inputs, process: Process) -> tuple[Metric, ...]:
    declared = voyage_metrics(inputs["file"].game) if study.takes_voyage else study.metrics
    if not isinstance(study.mechanic, str) or any("{}" in each.name for each in declared):
        declared = _as_measured(declared, metric_names(process))
    names = {each.name for each in declared}
    units = process.extra_units
    return (*declared, *(metric_called(n, unit) for n, unit in units.items() if n not in names))


def _as_measured(declared: tuple[Metric, ...], given: list[str]) -> tuple[Metric, ...]:
    """A metric with {} in its name stands for a numbered series."""
    single = [metric for metric in declared if "{}" not in metric.name]
    numbered = [metric for metric in declared if "{}" in metric.name]
    for metric in single:
        if metric.name not in given:
            raise InputError(f"{metric.name!r} is not among the results or tallies: {given}.")
    series = [
        replace(metric, name=name, help=metric.help.format(number))
        for name in given
        for metric in numbered
        if metric.name.format(number := name.rpartition("_")[2]) == name
    ]
    return (*single, *series)
