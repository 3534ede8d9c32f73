"""For each target that fails, the smallest edit that mends it; and all of those edits together."""

from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace

from analysis.catalogue.wording import figure, joined
from analysis.design.checking import Judgement, Verdict, judge, worst_cases
from analysis.design.errata import errata_for
from analysis.design.knobs import STEPS, Knob, knob, knob_nearby, printed_numbers
from analysis.design.moves import notes_on
from analysis.design.questions import games_named
from analysis.design.searching import Attempt, EditSearch, combinations_of, unmet
from analysis.design.shifts import Shift
from analysis.design.side_effects import side_effects
from analysis.design.targets import Target
from analysis.inputs import sweeps
from analysis.inputs.scenarios import Cell
from analysis.rulebook.errata import Erratum, errata, rulings_of
from analysis.running.sampling import Sampling
from analysis.running.workers import Workers
from sims import InputError, Rules, load_rules
from sims.rules import is_voyage_key
from sims.values import Unplayable, about


@dataclass(frozen=True)
class Mend:
    """A failing target's worst case, and its worst case `after` the edit, if one was found.

    `breaks` names the targets that pass now and would not. `tried` says what was searched,
    and `nearest` is the edit that came closest if none would do.
    """

    before: Judgement
    tried: str
    after: Judgement | None = None
    edits: dict[str, Cell] = field(default_factory=dict)
    edit: str = ""
    errata: list[Erratum] = field(default_factory=list)
    side_effects: list[Shift] = field(default_factory=list)
    breaks: list[str] = field(default_factory=list)
    nearest: dict[str, Cell] = field(default_factory=dict)

    @property
    def target(self) -> Target:
        return self.before.target


@dataclass(frozen=True)
class Mending:
    """The mends, worst failure first, and the `rules` that have them all.

    A mend to a voyage is left out of those rules, since a variant cannot hold it. `passing` and
    `failing` name the targets as judged again under those rules.
    """

    mends: list[Mend]
    rules: Rules
    edits: dict[str, Cell]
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
            notes.append(f"Skipped {refusal}")
    judged = [each.target for each in now.values()]
    guards = [each.target for each in now.values() if each.verdict is Verdict.PASS]
    failures = [each for each in now.values() if each.verdict is Verdict.FAIL]
    mends = []
    for before in sorted(failures, key=lambda each: -round(each.miss, 9)):
        found, searched = _best(EditSearch(rules, [before.target], sampling, workers, guards))
        if found.verdict is not Verdict.PASS:
            mends.append(Mend(before, searched, nearest=found.edits))
            continue
        mended = load_rules(rules, found.edits)
        (moved,) = side_effects([before.target], rules, [mended], sampling, workers, games)
        notes += notes_on([moved])
        after = found.worst[before.target.name]
        told = found.edits, found.told, errata_for([before.target], rules, mended)
        mends.append(Mend(before, searched, after, *told, moved.shifts, found.breaks))
    edits = _together(mends, EditSearch(rules, [], sampling, workers, guards))
    whole = load_rules(rules, edits)
    failing = unmet(judged, whole, sampling, workers)
    passing = [target.name for target in judged if target.name not in failing]
    notes = list(dict.fromkeys(notes))
    complete = errata(rules, whole, rulings_of(games_named(games)))
    return Mending(mends, whole, edits, complete, passing, failing, notes)


def _best(search: EditSearch) -> tuple[Attempt, str]:
    """The best edit for the search's one target, or its nearest miss, and what was searched."""
    (target,), rules = search.targets, search.base
    if target.vary:
        with about(f"{target.place}: vary"):
            knobs = [
                knob_nearby(rules, key, target.voyages)
                if values is None
                else knob(rules, key, sweeps.expand(values), target.voyages)
                for key, values in target.vary.items()
            ]
            attempts = combinations_of(knobs)
        searched = f"{figure(len(attempts) - 1, 'changes')} to {joined([it.key for it in knobs])}"
    else:
        knobs = _knobs_that_move(replace(search, guards=()))
        attempts = [Attempt({}), *(it for each in knobs for it in combinations_of([each])[1:])]
        where = f"the {figure(len(knobs), 'printed numbers')} that it depends on"
        where = where if knobs else "each printed number, none of which moves it"
        searched = f"up to {STEPS} steps each way on {where}"
    return search.ranked(attempts, 1)[0], searched


def _knobs_that_move(search: EditSearch) -> list[Knob]:
    """A knob for each printed number that moves the search's one target."""
    (target,), rules = search.targets, search.base
    processes = [case.scenario.process for case in target.cases(rules)]

    def is_felt(edited: Rules) -> bool:
        with suppress(InputError):
            return [case.scenario.process for case in target.cases(edited)] != processes
        return False

    felt = [it for it in printed_numbers(rules) if any(map(is_felt, it.nudged(rules, 1).values()))]
    (unmoved,), moving = search.tried([Attempt({})]), set[str]()
    for steps in 1, STEPS:  # A chance of 0% or 100% may take several steps to move.
        still = [number for number in felt if number.key not in moving]
        probes = [Attempt({it.key: it.moved(n)}) for it in still for n in (-steps, steps)]
        for probe in search.tried(probes):
            if probe.worst[target.name].room != unmoved.worst[target.name].room:
                moving.update(probe.edits)
    return [
        replace(knob_nearby(rules, it.key, ()), step=it.step) for it in felt if it.key in moving
    ]


def _together(mends: Sequence[Mend], search: EditSearch) -> dict[str, Cell]:
    """All the mends in one edit. One that clashes with an earlier one is searched for again."""
    edits, kept, guards = dict[str, Cell](), list[Target](), search.guards
    for each in (each for each in mends if each.edits):
        guards = [guard for guard in guards if guard.name not in each.breaks]
        rules, wanted = load_rules(search.base, edits), [each.target, *kept]
        so_far = replace(search, base=rules, targets=wanted, guards=guards)
        found = _passing(so_far, each.edits)
        if found is None or found.breaks:
            again, _ = _best(replace(so_far, targets=[each.target], guards=[*kept, *guards]))
            found = _passing(so_far, again.edits) or found
        if found:
            edits |= found.edits
            kept.append(each.target)
    return edits


def _passing(search: EditSearch, edits: dict[str, Cell]) -> Attempt | None:
    """The edit as tried, if it meets the search's targets and a variant can hold it."""
    if any(is_voyage_key(search.base, key) for key in edits):
        return None
    return next((it for it in search.tried([Attempt(edits)]) if it.verdict is Verdict.PASS), None)
