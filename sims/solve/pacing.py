"""How the odds of one outcome move from round to round.

The odds p(s) are the chance of the outcome from the state s, and solve p = P p, with 0 or 1 at each
end. With v the mean visits to each state r in which a round starts, and K the chances of going from
there to the start of the next round or to an end:

    foregone_rounds = Σ v(r) [p(r) is near 0 or 1]
    idle_rounds     = Σ v(r) K(r, t) [p(t) = p(r)]
    swing           = Σ v(r) K(r, t) |p(t) - p(r)|

A comeback is found by first passage: the chance of reaching a round with long odds, times the
chance from there that the long shot comes true.
"""

from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from sims.arrays import Bools, Floats, Ints
from sims.explore.budget import MAX_PACING_WORK, MAX_TOTALS_WORK, NEGLIGIBLE, Budget, TooLarge
from sims.explore.table import TransitionTable
from sims.explore.transitions import Transitions
from sims.program.measured import Measured
from sims.program.metrics import measure
from sims.program.variables import ROUNDS_BEGUN, Status
from sims.solve.chain import MarkovChain
from sims.solve.histogram import Histogram
from sims.solve.narrowing import narrowed
from sims.solve.stages import at_the_start, stage_of
from sims.values import InputError

COMEBACK, IDLE, FOREGONE, SWING = PACING_ROWS = (
    "comeback",
    "idle_rounds",
    "foregone_rounds",
    "swing",
)
LONG_ODDS, FOREGONE_ODDS, SAME_ODDS = 0.25, 0.05, 1e-9
_NOTHING = NEGLIGIBLE * 1e-7
_COST_OF_A_STEP = 10_000
_TOO_MANY_WAYS = "a round can go too many ways"


def is_long_shot(odds: Floats) -> Bools:
    return odds <= LONG_ODDS + SAME_ODDS


def is_foregone(odds: Floats) -> Bools:
    return np.minimum(odds, 1 - odds) <= FOREGONE_ODDS + SAME_ODDS


@dataclass(frozen=True)
class Pace:
    """A chain with the `odds` in each state, of which some `begin` a round and some are `ends`.

    If it goes `by_rounds`, each transition covers a whole round. Otherwise that was too large to
    work out, and two of the `means` are lacking.
    """

    transitions: Transitions
    start: int
    odds: Floats
    begins: Bools
    ends: Bools
    means: dict[str, float]
    by_rounds: bool = False

    @property
    def why_not(self) -> str:
        return "" if self.by_rounds else _TOO_MANY_WAYS

    def distribution(self, name: str) -> Histogram | None:
        """Of a row that counts rounds, by carrying each count forward a round at a time."""
        if name == COMEBACK:
            return Histogram.of(np.arange(2), np.array([1 - self.means[name], self.means[name]]))
        if name == SWING or not self.by_rounds:
            return None
        each, source = self.transitions, self.transitions.source
        counts = self.begins[source] & (
            is_foregone(self.odds[source]) if name == FOREGONE else self.moves <= SAME_ODDS
        )
        same, more = (each.graph(each.chance * it).T for it in (~counts, counts))
        front, ended, work = np.eye(len(self.odds), 1, -self.start), np.zeros(1), 0
        while front.sum() > _NOTHING:
            if (work := work + len(counts) * len(ended) + _COST_OF_A_STEP) > MAX_PACING_WORK:
                raise TooLarge(_TOO_MANY_WAYS)
            front = np.pad(same @ front, [(0, 0), (0, 1)]) + np.pad(more @ front, [(0, 0), (1, 0)])
            ended = np.append(ended, 0) + front[self.ends].sum(axis=0)
            front[self.ends] = 0
        return Histogram.of(np.arange(len(ended)), ended)

    @property
    def moves(self) -> Floats:
        """How far each transition takes the odds."""
        return np.abs(self.odds[self.transitions.target] - self.odds[self.transitions.source])


@lru_cache(maxsize=2)
def pace_of(process: Measured) -> Pace:
    try:
        return _pace_of(process)
    except TooLarge as refusal:
        raise InputError(
            f"pacing: it needs the exact odds in every state, but {refusal}."
        ) from None


def _pace_of(process: Measured) -> Pace:
    assert process.pacing
    analysis = narrowed(process, [process.pacing], counts_rounds=True)
    stage = stage_of(analysis, analysis.regions[0], at_the_start(analysis), Budget())
    table, each = stage.table, stage.table.transitions
    start, chain = int(table.starts.target[0]), MarkovChain(each, table.absorbing)
    visits = _visits(chain, start)
    _check_that_it_ends(table, visits)
    ends = np.flatnonzero(table.status == Status.FINISHED)
    end = stage.ends_at(ends, np.zeros_like(ends), analysis.starts_at_the_end)
    final = np.zeros(table.size)
    final[ends] = measure(analysis.process, end)[process.pacing]
    if not np.isin(final, (0, 1)).all():
        raise InputError(
            f"pacing: {process.pacing} must end as yes or no in every trial, and it does not."
        )
    odds = _values(chain, final).clip(0, 1)
    begins = each.rewards[analysis.tallies.index(ROUNDS_BEGUN), each.firsts] > 0
    comeback = 0.0
    for chance in odds, 1 - odds:
        if (long := begins & is_long_shot(chance)).any():
            first = _visits(MarkovChain(each.absorbing(long), table.absorbing | long), start)
            comeback += float((first * chance)[long].sum())
    means = {COMEBACK: comeback, FOREGONE: float(visits[begins & is_foregone(odds)].sum())}
    plain = replace(each, rewards=each.rewards[:0])
    pace = Pace(plain, start, odds, begins, table.absorbing, means)
    with suppress(TooLarge):
        return _by_rounds(pace, visits)
    return pace


def _check_that_it_ends(table: TransitionTable, visits: Floats) -> None:
    for at in table.locations:
        if at.halt and at.halt.fault and visits[at.states].sum() > NEGLIGIBLE:
            raise InputError(at.halt.fault)
    endless, cut = (visits[table.status == fate].sum() for fate in (Status.ENDLESS, Status.CUT))
    if endless or cut > NEGLIGIBLE:
        raise InputError(
            "pacing: some trials may never end, so they have no outcome to follow. Give the rule "
            "a limit, such as a last round."
        )


def _visits(chain: MarkovChain, start: int) -> Floats:
    return chain.visits(np.eye(len(chain.absorbing), 1, -start))[:, 0]


def _values(chain: MarkovChain, final: Floats) -> Floats:
    """The mean `final` value from each state, solved from the ends backward."""
    values = final.copy()
    for block in chain.blocks():
        known = final[block.states] + block.mean(block.chance, values[block.target] * block.leaves)
        values[block.states] = block.factors(block.chance).solve(known)
    return values


def _by_rounds(pace: Pace, visits: Floats) -> Pace:
    """With only the ends and the starts of rounds, and one more state for a trial's own start."""
    kept = np.flatnonzero(pace.begins | pace.ends)
    rounds = _first_passages(pace.transitions, np.append(kept, pace.start), kept)
    odds = np.append(pace.odds[kept], pace.odds[pace.start])
    begins, ends = (np.append(it[kept], False) for it in (pace.begins, pace.ends))
    pace = Pace(rounds, len(kept), odds, begins, ends, pace.means, by_rounds=True)
    uses = (np.append(visits[kept], 0) * begins)[rounds.source] * rounds.chance
    is_idle = pace.moves <= SAME_ODDS
    idle, swing = uses[is_idle].sum(), (uses * pace.moves)[~is_idle].sum()
    return replace(pace, means=pace.means | {IDLE: float(idle), SWING: float(swing)})


def _first_passages(each: Transitions, sources: Ints, stops: Ints) -> Transitions:
    """Which of the `stops` comes next after each source. The last source may stop where it is."""
    from scipy.sparse import csr_array, vstack

    matrix, size = each.graph(each.chance), len(each.counts)
    inner = np.setdiff1d(np.arange(size), stops)
    onward = matrix[inner]
    front = vstack([matrix[sources[:-1]], csr_array(np.eye(1, size, sources[-1]))], "csr")
    found, work = csr_array((len(sources), len(stops))), 0
    while front.nnz:
        found, front = found + front[:, stops], front[:, inner]
        front.data[front.data < _NOTHING] = 0
        front.eliminate_zeros()
        ways = int(each.counts[inner][front.indices].sum())
        work += ways + found.nnz + size + _COST_OF_A_STEP
        if work > MAX_PACING_WORK or max(ways, found.nnz) > MAX_TOTALS_WORK:
            raise TooLarge(_TOO_MANY_WAYS)
        front = front @ onward
    found.sort_indices()
    counts, target = np.diff(found.indptr).astype(np.int64), found.indices.astype(np.int64)
    return Transitions(counts, target, np.zeros((0, len(target)), np.int64), found.data)
