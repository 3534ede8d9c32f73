"""A whole rule, compiled."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import groupby

from sims.arrays import Ints
from sims.dice.die import Die
from sims.language.ambiguity import refuse_ambiguous
from sims.language.bounds import Bounds, variable_bounds
from sims.language.endings import note_on_unreached
from sims.language.expressions import OVERFLOW, Value, bounds_of_die, constant
from sims.language.extremes import extremes_after
from sims.language.formulas import Column
from sims.language.kinds import Kinds
from sims.language.recounts import note_on_recounts
from sims.language.resolving import resolve
from sims.language.source import Source, opened_by_adding, tallies_in
from sims.language.statements import StatementCompiler
from sims.language.usage import usage_in
from sims.program.nodes import Block
from sims.program.state import State
from sims.values import about

# A moment's dice, bonuses and DCs are far smaller than this.
_A_MOMENTS_VALUE = Bounds(-1_000_000, 1_000_000)


@dataclass(frozen=True)
class CompiledRule:
    """`metrics` gives the column of each, and `overflows` a refusal for each tally
    whose total might overflow, which no step can see. `extremes` are how far each metric could go.
    """

    parts: Mapping[str, Block]
    start: Mapping[str, int]
    tallies: tuple[str, ...]
    metrics: Mapping[str, str]
    overflows: Mapping[str, str]
    extremes: Mapping[str, Bounds]
    note: str

    def results(self, end: State) -> dict[str, Ints]:
        """The metrics that are not tallies."""
        return {m: end[column] for m, column in self.metrics.items() if column not in self.tallies}


def compile_rule(source: Source) -> CompiledRule:
    with about(source.place):
        refuse_ambiguous(source)
        source, kinds = _resolved(source)
    block, given = opened_by_adding(source), source.given
    changed = usage_in(block).changed
    reported = [metric.casefold() for metric in source.units]
    own = [
        name for name in dict.fromkeys([*changed, *reported]) if name not in source.offered.names
    ]
    first = (
        dict.fromkeys(own, Bounds(0, 0))
        | dict.fromkeys(source.offered.names, _A_MOMENTS_VALUE)
        | {name: _bounds_of(value) for name, value in given.items()}
    )
    bounds, extremes = variable_bounds(block, first), extremes_after(block, first)
    names: dict[str, Value | str] = {
        name: Value(Column(source.column(name)), bounds[name].clipped()) for name in bounds
    }
    for name, value in given.items():
        if name not in changed:
            names[name] = value if isinstance(value, str) else constant(value)
    tallies = tallies_in(source, block)
    compiler = StatementCompiler(replace(source, block=block), names, bounds, tallies, kinds)
    texts = groupby(compiler.pools.block, lambda statement: statement.line.part)
    steps = {part: compiler.rule(tuple(statements)) for part, statements in texts}
    start = {source.column(name): int(given.get(name, 0)) for name in own if name not in tallies}
    notes = note_on_recounts(block, source.place), note_on_unreached(block, source.place)
    return CompiledRule(
        steps,
        start | compiler.scratch,
        tuple(map(source.column, tallies)),
        {metric: source.column(metric.casefold()) for metric in source.units},
        {
            source.column(name): f"{source.place}: {changed[name]}: {OVERFLOW}"
            for name in tallies
            if not bounds[name].fits
        },
        {metric: extremes[metric.casefold()] for metric in source.units},
        " ".join(filter(None, notes)),
    )


def _resolved(source: Source) -> tuple[Source, Kinds]:
    changed = usage_in(source.block).changed
    fixed = {n: v for n, v in source.given.items() if n not in changed and not isinstance(v, str)}
    numbers = [*source.given, *(metric.casefold() for metric in source.units)]
    block, symbols = resolve(source.block, source.tables, numbers, source.offered.names, fixed)
    kinds = Kinds.of(block, symbols)
    return replace(source, block=block, names=dict.fromkeys(symbols.held, kinds.kind_names)), kinds


def _bounds_of(given: int | str) -> Bounds:
    return bounds_of_die(Die.parse(given)) if isinstance(given, str) else Bounds(given, given)
