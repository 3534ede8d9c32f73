"""For each target that fails, the smallest edit that mends it; and all of those edits together."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from fractions import Fraction

from analysis.catalogue.wording import figure, joined
from analysis.design.checking import Judgement, Verdict, judge, worst_cases
from analysis.design.errata import errata
from analysis.design.knobs import STEPS, Number, knob, knob_nearby, printed_numbers
from analysis.design.moves import notes_on
from analysis.design.searching import Attempt, by_merit, combinations_of, tried
from analysis.design.shifts import Shift
from analysis.design.side_effects import side_effects
from analysis.design.targets import Target
from analysis.inputs import sweeps
from analysis.inputs.scenarios import Cell
from analysis.running.sampling import Sampling
from analysis.running.workers import Workers
from sims import InputError, Rules, load_rules
from sims.rules import is_voyage_key
from sims.values import Unplayable, about

_FIRST_BATCH = 4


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
    errata: list[str] = field(default_factory=list)
    side_effects: list[Shift] = field(default_factory=list)
    breaks: list[str] = field(default_factory=list)
    nearest: dict[str, Cell] = field(default_factory=dict)

    @property
    def target(self) -> Target:
        return self.before.target


@dataclass(frozen=True)
class Mending:
    """The mends, worst failure first, and the `rules` that have them all.

    Those leave out any mend to a voyage, which a variant cannot hold. `passing` and `failing` name
    the targets as judged afresh under them.
    """

    mends: list[Mend]
    rules: Rules
    edits: dict[str, Cell]
    errata: list[str]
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
    mender, now, notes = _Mender(sampling, workers), dict[str, Judgement](), []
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
        found, searched = mender.best(before.target, guards, rules)
        if found.verdict is not Verdict.PASS:
            mends.append(Mend(before, searched, nearest=found.edits))
            continue
        mended = load_rules(rules, found.edits)
        (moved,) = side_effects([before.target], rules, [mended], sampling, workers, games)
        notes += notes_on([moved])
        after, breaks = found.worst[before.target.name], mender.unmet(guards, mended)
        told = found.edits, found.told, errata(rules, mended)
        mends.append(Mend(before, searched, after, *told, moved.shifts, breaks))
    edits = mender.together(mends, guards, rules)
    whole = load_rules(rules, edits)
    failing = mender.unmet(judged, whole)
    passing = [target.name for target in judged if target.name not in failing]
    notes = list(dict.fromkeys(notes))
    return Mending(mends, whole, edits, errata(rules, whole), passing, failing, notes)


@dataclass(frozen=True)
class _Mender:
    sampling: Sampling
    workers: Workers

    def best(self, target: Target, guards: Sequence[Target], rules: Rules) -> tuple[Attempt, str]:
        """The smallest edit that also keeps the `guards` passing, else the smallest of all, else
        the nearest miss. And what was searched."""
        attempts, searched = (self._listed if target.vary else self._one_number)(target, rules)
        others = []
        for attempt in self._in_turn(by_merit(attempts), target, rules):
            is_mend = attempt.verdict is Verdict.PASS
            if is_mend and not self.unmet(guards, load_rules(rules, attempt.edits)):
                return attempt, searched
            others.append(attempt)
        return by_merit(others)[0], searched

    def together(
        self, mends: Sequence[Mend], guards: Sequence[Target], base: Rules
    ) -> dict[str, Cell]:
        """A mend that clashes with a worse failure's is looked for again, on top of that one."""
        edits: dict[str, Cell] = {}
        kept: list[Target] = []

        def fits(more: dict[str, Cell], wanted: Sequence[Target]) -> bool:
            with suppress(InputError):
                is_saveable = not any(is_voyage_key(base, key) for key in more)
                return is_saveable and not self.unmet(wanted, load_rules(base, edits | more))
            return False

        for each in (each for each in mends if each.edits):
            guards = [guard for guard in guards if guard.name not in each.breaks]
            more = each.edits
            if not fits(more, [each.target, *kept, *guards]):
                again, _ = self.best(each.target, [*kept, *guards], load_rules(base, edits))
                if fits(again.edits, [each.target, *kept]):
                    more = again.edits
                elif not fits(more, [each.target, *kept]):
                    continue
            edits |= more
            kept.append(each.target)
        return edits

    def unmet(self, targets: Sequence[Target], rules: Rules) -> list[str]:
        """The names of the targets that do not pass, or cannot be asked."""
        return [target.name for target in targets if not self._passes(target, rules)]

    def _passes(self, target: Target, rules: Rules) -> bool:
        try:
            judgements = judge([target], rules, self.sampling, self.workers)
        except InputError:
            return False
        return all(each.verdict is Verdict.PASS for each in judgements)

    def _in_turn(self, attempts: list[Attempt], target: Target, rules: Rules) -> Iterator[Attempt]:
        """In growing batches, since an early one usually passes."""
        size = _FIRST_BATCH
        while attempts:
            yield from tried(attempts[:size], rules, [target], self.sampling, self.workers)
            attempts, size = attempts[size:], 2 * size

    def _listed(self, target: Target, rules: Rules) -> tuple[list[Attempt], str]:
        with about(f"{target.place}: vary"):
            knobs = [
                knob_nearby(rules, key, target.voyages)
                if values is None
                else knob(rules, key, sweeps.expand(values), target.voyages)
                for key, values in target.vary.items()
            ]
            attempts = combinations_of(knobs)
        keys = joined([each.key for each in knobs])
        return attempts, f"{figure(len(attempts) - 1, 'changes')} to {keys}"

    def _one_number(self, target: Target, rules: Rules) -> tuple[list[Attempt], str]:
        """Each printed number that moves the target, a few steps each way."""
        processes = [case.scenario.process for case in target.cases(rules)]

        def is_felt(attempt: Attempt) -> bool:
            with suppress(InputError):
                cases = target.cases(load_rules(rules, attempt.edits))
                return [case.scenario.process for case in cases] != processes
            return False

        (unmoved,) = tried([Attempt({}, "", 0)], rules, [target], self.sampling, self.workers)
        numbers = {number.key: number for number in printed_numbers(rules)}

        def moved_by(attempts: Iterable[Attempt]) -> set[str]:
            stepped = tried(list(attempts), rules, [target], self.sampling, self.workers)
            room = unmoved.worst[target.name].room
            return {key for it in stepped if it.worst[target.name].room != room for key in it.edits}

        near = [it for number in numbers.values() for it in _steps(number, 1) if is_felt(it)]
        moving = moved_by(near)
        # A chance of 0% or 100% may take several steps to stir.
        still = dict.fromkeys(key for it in near for key in it.edits if key not in moving)
        moving |= moved_by(it for key in still for it in _steps(numbers[key], STEPS))
        keys = [key for key in numbers if key in moving]
        attempts = [it for key in keys for n in range(STEPS) for it in _steps(numbers[key], n + 1)]
        where = f"the {figure(len(keys), 'printed numbers')} that it depends on"
        where = where if keys else "each printed number, none of which moves it"
        return [unmoved, *attempts], f"up to {STEPS} steps each way on {where}"


def _steps(number: Number, count: int) -> Iterator[Attempt]:
    """Of two edits of as many steps, the smaller is the smaller share of its number."""
    share = number.step / (abs(Fraction(str(number.value))) + number.step)
    for value in number.moved(-count), number.moved(count):
        told = f"{number.key} {number.value} -> {value}"
        yield Attempt({number.key: value}, told, count + float(share) / 2)
