"""Best play of a choice among options, boiled down to a few lines that a player could follow.

The lines are a decision list (Rivest, 1987): the first whose tests hold says what to pick. It grows
from its last line, each time by the line that most lowers a loss. For an open choice the loss is
the regret of each pick. For a secret one it is the squared distance from the best mix, since any
option of a mix is as good as another until the other side catches on.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from analysis.catalogue.wording import joined, spaced
from analysis.design.cues import Cue, Cutoff, Margin, Relation, all_of, best_tests, known
from sims.arrays import Bools, Floats, Ints
from sims.solve.offers import Offers

_MAX_LINES = 6
_MAX_ROWS_OF_A_TABLE = 8
_MAX_MOVES = 24
_MAX_OFFERS = 5_000  # The search looks at those that come up most. Costs are of them all.
_MOSTLY = 2 / 3
_EARNS_ITS_PLACE = 0.8  # A further line must cut the cost to this share.


@dataclass(frozen=True)
class Move:
    """A percentage for each option, or else the amount of a cue that it `follows`, `plus` some."""

    percents: tuple[int, ...] = ()
    follows: Cue | None = None
    plus: int = 0

    @staticmethod
    def mixing(weights: Floats) -> "Move":
        """In whole percentages, by largest remainder."""
        exact = 100 * weights / weights.sum()
        whole = np.floor(exact + 1e-9).astype(int)
        whole[np.argsort((whole - exact).round(9), kind="stable")[: 100 - whole.sum()]] += 1
        return Move(tuple(whole.tolist()))


@dataclass(frozen=True)
class Entry:
    tests: tuple[Cutoff, ...]
    move: Move


@dataclass(frozen=True)
class Guidance:
    """Advice in `words` that go by some `cues`, with the exact `cost` of following it."""

    words: str
    cues: tuple[Cue, ...]
    cost: float


class Coach:
    """`cost_of` gives the exact cost of a chance for each action. `visits` are never quite 0."""

    def __init__(
        self,
        offers: Offers,
        cues: Sequence[Cue],
        visits: Floats,
        cost_of: Callable[[Floats], float],
    ) -> None:
        self._offers, self._visits, self._cost_of = offers, visits, cost_of
        sites, site = np.unique(offers.sites, return_inverse=True)
        where = Cue("the choice", site.astype(float), [f"on {it}" for it in sites])
        self._cues = known([*cues, where])
        self._often = np.sort(np.argsort(-visits, kind="stable")[:_MAX_OFFERS])
        self._size = len(offers.options)
        self._mixes = bool(((offers.chance > 0) & (offers.chance < 1)).any())
        self._losses: dict[Move, Floats] = {}

    def advise(self, habit: str, enough: float) -> Guidance:
        """The shortest that costs little `enough`. The `habit` is the best option to keep to.

        Mixes are given state by state if they fit.
        """
        table = self._table() if self._mixes else None
        if table and table.cost <= enough:
            return table
        always = Move.mixing(np.equal(self._offers.options, habit) * 1.0)
        entries = self._refitted([Entry((), always)])
        best = min(map(self._guidance, [[Entry((), always)], entries]), key=lambda it: it.cost)
        for _ in range(_MAX_LINES - 1):
            if best.cost <= enough:
                break
            self._learn_from(entries)
            if not (longer := self._longer(entries)):
                break
            found = self._guidance(entries := longer)
            best = found if found.cost < _EARNS_ITS_PLACE * best.cost else best
        return table if table and table.cost <= best.cost else best

    def _learn_from(self, entries: list[Entry]) -> None:
        """Advice leads to states that best play avoids, and it must be right in those too."""
        if not self._mixes:
            self._visits = self._visits + self._offers.visits_with(self._chance_under(entries))
            self._losses.clear()

    def _table(self) -> Guidance | None:
        """A mix for each value of the one cue that tells them apart best."""
        tables = [
            self._refitted(
                [Entry((Cutoff(cue, Relation.EXACTLY, it),), Move()) for it in cue.distinct]
            )
            for cue in self._cues
            if len(cue.distinct) <= _MAX_ROWS_OF_A_TABLE
        ]
        if not tables:
            return None
        entries = min(tables, key=lambda each: self._loss_under(each).sum())
        moves = list(dict.fromkeys(entry.move for entry in entries))
        cue, told = entries[0].tests[0].cue, []
        if not moves[1:] and not cue.is_place:
            return self._guidance([Entry((), moves[0])])
        for move in moves:
            values = [cue.spelt(it.tests[0].value) for it in entries if it.move == move]
            told.append(_line(cue.being(joined(values, " or ")), self._move_in_words(move)))
        return self._priced(entries, told)

    def _longer(self, entries: list[Entry]) -> list[Entry] | None:
        """With the best new first line, of one test or two, none of which has been said yet."""
        originals = {cue.among(self._often): cue for cue in self._cues}
        said = {str(test) for entry in entries for test in entry.tests}
        now, found = self._loss_under(entries), dict[Entry, float]()

        def fresh(stakes: Floats, among: Bools) -> Iterator[tuple[Cutoff, Bools]]:
            for test in best_tests([*originals], stakes, among):
                if str(whole := replace(test, cue=originals[test.cue])) not in said:
                    yield whole, test.holds & among

        for move in self._moves:
            stakes = now - self._loss(move)
            for first, holds in fresh(stakes, np.ones(len(now), bool)):
                found[Entry((first,), move)] = stakes[holds].sum()
                for second, both in fresh(stakes, holds):
                    found[Entry((first, second), move)] = _EARNS_ITS_PLACE * stakes[both].sum()
        if not found or found[best := max(found, key=found.__getitem__)] <= 0:
            return None
        return self._refitted([best, *entries])

    def _refitted(self, entries: list[Entry]) -> list[Entry]:
        """With the best move for the offers that each line is left with, if it has any."""
        offers, fitted = self._offers, []
        for entry, own in zip(entries, self._shares(entries), strict=True):
            if not own.any():
                continue
            if self._mixes:
                weights = (self._visits * own)[offers.offer] * offers.chance
                move = Move.mixing(np.bincount(offers.option, weights, self._size).astype(float))
            else:
                moves = entry.move, *self._moves
                losses = {it: self._loss(it)[own[self._often]].sum() for it in moves}
                move = min(losses, key=losses.__getitem__)
            fitted.append(replace(entry, move=move))
        while fitted[1:] and not fitted[-1].tests and fitted[-2].move == fitted[-1].move:
            del fitted[-2]
        return fitted

    def _shares(self, entries: list[Entry]) -> Iterator[Bools]:
        """The offers that each line decides."""
        left = np.ones(len(self._visits), bool)
        for entry in entries:
            own = np.logical_and.reduce([left, *(test.holds for test in entry.tests)])
            left = left & ~own
            yield own

    @cached_property
    def _moves(self) -> list[Move]:
        """What a line may say: the mixes that best play uses most, or the amount of a cue."""
        offers, weights = self._offers, dict[Move, float]()
        best = np.zeros((len(self._often), self._size))
        seen = np.isin(offers.offer, self._often)
        rows = self._often.searchsorted(offers.offer[seen])
        best[rows, offers.option[seen]] = offers.chance[seen]
        for mix, visits in zip(best, self._visits[self._often], strict=True):
            move = Move.mixing(mix)
            weights[move] = weights.get(move, 0) + visits
        moves = sorted(weights, key=lambda move: -weights[move])[:_MAX_MOVES]
        if self._mixes or not offers.is_an_amount:
            return moves
        return moves + [it for cue in self._cues if not cue.names for it in self._following(cue)]

    def _following(self, cue: Cue) -> Iterator[Move]:
        """The cue's own amount, and with what best play adds to it, if that is mostly the same."""
        yield Move(follows=cue)
        picked = self._offers.amount[self._offers.chance > 0]
        gaps, groups = np.unique(picked - cue.values, return_inverse=True)
        shares = np.bincount(groups, self._visits) / self._visits.sum()
        if shares.max() > _MOSTLY and not isinstance(cue, Margin):
            yield Move(follows=cue, plus=int(gaps[shares.argmax()]))

    def _loss(self, move: Move) -> Floats:
        if move not in self._losses:
            offers, chance = self._offers, self._chance(move)
            each = (chance - offers.chance) ** 2 if self._mixes else chance * offers.regret
            self._losses[move] = (np.bincount(offers.offer, each) * self._visits)[self._often]
        return self._losses[move]

    def _loss_under(self, entries: list[Entry]) -> Floats:
        shares = zip(entries, self._shares(entries), strict=True)
        loss: Floats = np.sum([self._loss(it.move) * own[self._often] for it, own in shares], 0)
        return loss

    def _wanted(self, move: Move) -> Iterator[tuple[Ints, float]]:
        """The option that it asks for at each offer, with its chance."""
        if move.follows:
            yield np.unique(self._offers.amount).searchsorted(move.follows.values + move.plus), 1
        for option in np.flatnonzero(move.percents):
            yield np.full(len(self._visits), option), move.percents[option] / 100

    def _chance(self, move: Move) -> Floats:
        chance = np.zeros(len(self._offers.offer))
        for option, share in self._wanted(move):
            chance[self._offers.nearest(option)] += share
        return chance

    def _chance_under(self, entries: list[Entry]) -> Floats:
        shares, offer = zip(entries, self._shares(entries), strict=True), self._offers.offer
        chance: Floats = np.sum([self._chance(it.move) * own[offer] for it, own in shares], 0)
        return chance

    def _guidance(self, entries: list[Entry]) -> Guidance:
        told = []
        for place, entry in enumerate(entries):
            what = self._move_in_words(entry.move)
            if place < len(entries) - 1:
                line = _line(all_of(entry.tests), what)
                told.append(f"Otherwise, {line[0].lower()}{line[1:]}" if place else line)
            elif place:
                told.append(f"Otherwise, {what}")
            else:
                told.append(f"C{what[1:]}" if what.startswith("choose") else f"Mix {what}")
        return self._priced(entries, told)

    def _priced(self, entries: list[Entry], told: list[str]) -> Guidance:
        offers, chance, falls_short = self._offers, self._chance_under(entries), False
        for entry, own in zip(entries, self._shares(entries), strict=True):
            for option, _ in self._wanted(entry.move):
                falls_short |= bool((offers.option[offers.nearest(option)] != option)[own].any())
            if entry.move.follows:
                picked = offers.amount[self._chance(entry.move) > 0]
                wanted = entry.move.follows.values + entry.move.plus
                falls_short |= bool((picked != wanted)[own].any())
        if falls_short:
            instead = "nearest" if offers.is_an_amount else "first"
            told = [*told, f"If that is not offered, take the {instead} that is"]
        cues = [test.cue for entry in entries for test in entry.tests]
        cues += [entry.move.follows for entry in entries if entry.move.follows]
        # Rounding to whole percentages is not a simplification.
        is_best = (abs(chance - offers.chance) < 0.01).all()
        cost = 0 if is_best else self._cost_of(chance)
        return Guidance(". ".join(told), tuple(dict.fromkeys(cues)), cost)

    def _move_in_words(self, move: Move) -> str:
        offers, choice = self._offers, spaced(self._offers.choice)
        if isinstance(move.follows, Margin):
            return f"choose just enough {choice} to change the result"
        if move.follows:
            more = f" {'plus' if move.plus > 0 else 'minus'} {abs(move.plus)}" if move.plus else ""
            return f"choose {choice} equal to {move.follows.label}{more}"
        shares = {
            spaced(offers.options[n]): move.percents[n] for n in np.flatnonzero(move.percents)
        }
        if len(shares) == 1:
            (only,) = shares
            return f"choose {choice} {only}" if offers.is_an_amount else f"choose {only}"
        if offers.is_an_amount:
            return f"{choice} " + ", ".join(f"{it} ({share}%)" for it, share in shares.items())
        return ", ".join(f"{option} {share}%" for option, share in shares.items())


def _line(test: str, what: str) -> str:
    return f"At {test[3:]}, {what}" if test.startswith("at ") else f"When {test}, {what}"
