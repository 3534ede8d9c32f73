"""For each target that fails, a few different edits that mend it; and one set of edits for all."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace

from analysis.design.candidates import candidates
from analysis.design.checking import Judgement, Verdict, judge, worst_cases
from analysis.design.combining import Departure, combined
from analysis.design.errata import errata_for
from analysis.design.moves import Movement, notes_on
from analysis.design.neighbours import Neighbours, neighbours, other_answers
from analysis.design.questions import games_named
from analysis.design.searching import Attempt, EditSearch
from analysis.design.shifts import largest_first
from analysis.design.side_effects import side_effects
from analysis.design.targets import Target
from analysis.design.voyage_edits import Edits
from analysis.rulebook.errata import Erratum, errata, rulings_of
from analysis.running.sampling import Sampling
from analysis.running.workers import Workers
from sims import InputError, Rules, load_rules
from sims.values import Unplayable


@dataclass(frozen=True)
class Mend:
    """An edit that mends a target, and the target's worst case `after` it.

    `breaks` names the targets that pass now and would not, and `failing` all that would not pass.
    """

    edits: Edits
    edit: str
    after: Judgement
    errata: list[Erratum]
    neighbours: list[Neighbours]
    side_effects: Movement
    breaks: list[str]
    failing: list[str]


@dataclass(frozen=True)
class Failure:
    """A failing target's worst case, and its mends, best first.

    With no mend, `misses` has every edit that was tried, nearest first.
    """

    before: Judgement
    mends: list[Mend]
    misses: list[Attempt]

    @property
    def target(self) -> Target:
        return self.before.target

    @property
    def nearest(self) -> Attempt | None:
        """The miss that came nearest, if any came nearer than the rules do now."""
        is_nearer = self.misses and round(self.misses[0].miss, 9) < round(self.before.miss, 9)
        return self.misses[0] if is_nearer else None

    @property
    def best_edits(self) -> Edits:
        """Those of the first mend, or else of the nearest miss."""
        best = self.mends[0] if self.mends else self.nearest
        return best.edits if best else {}


@dataclass(frozen=True)
class Mending:
    """The failures, worst first, and the `rules` that have the combined `edits`.

    `met` names the targets that pass now. `passing` and `failing` name the targets as judged again
    under those rules, and `departures` says how the edits differ from each failure's first mend.
    """

    failures: list[Failure]
    met: list[str]
    rules: Rules
    edits: Edits
    departures: list[Departure]
    errata: list[Erratum]
    passing: list[str]
    failing: list[str]
    notes: list[str]


def mend(
    targets: Sequence[Target],
    rules: Rules,
    sampling: Sampling,
    workers: Workers,
    games: Collection[str] | None = None,
) -> Mending:
    now, notes = dict[str, Judgement](), []
    for target in targets:
        try:
            now |= worst_cases(judge([target], rules, sampling, workers))
        except InputError as refusal:
            if not (target.is_default or isinstance(refusal, Unplayable)):
                raise
            why = str(refusal).removeprefix(f"{target.place}: ")
            notes.append(f"Skipped the target “{target.name}”: {why}")
    judged = [each.target for each in now.values()]
    guards = [each.target for each in now.values() if each.verdict is Verdict.PASS]
    failed = [each for each in now.values() if each.verdict is Verdict.FAIL]
    search, found, failures = EditSearch(rules, [], sampling, workers, guards), {}, []
    for before in sorted(failed, key=lambda each: -round(each.miss, 9)):
        alone = replace(search, targets=[before.target])
        own = found[before.target.name] = candidates(alone)
        mends = list(_mends(alone, before, own.passing, judged, games))
        notes += notes_on(each.side_effects for each in mends)
        failures.append(Failure(before, mends, [] if mends else own.misses))
    mendable = [each.target for each in failures if each.mends]
    together = combined(replace(search, targets=mendable), found, judged)
    whole = load_rules(rules, together.edits)
    return Mending(
        failures,
        [each.name for each in guards],
        whole,
        together.edits,
        together.departures,
        errata(rules, whole, rulings_of(games_named(games))),
        [each.name for each in judged if each.name not in together.failing],
        together.failing,
        list(dict.fromkeys(notes)),
    )


def _mends(
    search: EditSearch,
    before: Judgement,
    passing: Sequence[Attempt],
    every: Sequence[Target],
    games: Collection[str] | None,
) -> Iterator[Mend]:
    target, rules = before.target, search.base
    variants = [load_rules(rules, each.edits) for each in passing]
    movements = side_effects(search, variants, games) if variants else []
    known = {each.name for each in (target, *search.guards)}
    for attempt, mended, moved in zip(passing, variants, movements, strict=True):
        shifts = largest_first(moved.shifts + other_answers(before, search, mended))
        others = [each for each in every if each.name not in known]
        yield Mend(
            attempt.edits,
            attempt.told,
            attempt.worst[target.name],
            errata_for([target], rules, mended),
            neighbours(before, search, mended),
            replace(moved, shifts=shifts),
            attempt.breaks,
            attempt.breaks + search.unmet(attempt.edits, others),
        )
