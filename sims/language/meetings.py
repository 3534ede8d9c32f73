"""How house rules take their turns at a moment: before the dice, after them, and at the outcome."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property, partial
from operator import itemgetter
from typing import TYPE_CHECKING, Any, Protocol

import numpy as np
from numpy.typing import ArrayLike

from sims.arrays import Bools
from sims.language.moments import AFTER, BEFORE, RULE, Moment, prepared
from sims.program.builder import Body, Builder
from sims.program.ending import Ending
from sims.program.nodes import Rolls
from sims.program.state import GOES_ON, Changes, State, Watched
from sims.program.variables import hidden, offered

if TYPE_CHECKING:  # The parser is slow to import, and most questions have no house rule.
    from sims.language.house_rules import HouseRule

Names = dict[str, Any]
Facts = Mapping[str, Callable[[State], ArrayLike]]
# 0, or the place among a meeting's `ends` of the one that a rule has reached, counted from 1.
ENDED = hidden("ended")


class Toll(Protocol):
    """What follows when a house rule adds to one of a moment's names."""

    @property
    def name(self) -> str: ...

    def take(self, builder: Builder, column: str) -> None: ...


def nothing(builder: Builder) -> None:
    """A body with no steps."""


@dataclass(frozen=True)
class Occasion:
    """One kind of roll at a moment.

    `rolled` gives the moment's names from the dice, `outcome` reads its changes from them, and
    `then` is what follows from those. The two tellings make one line.

    The other fields matter only to house rules. `ready`, `facts` and `known` give the names that
    `before`, `rule` and `after` are offered beyond those rolled. `cut_short` stands in for an
    outcome that an `end` leaves unread. After the outcome, an `end` overrides it with the changes
    in `undone`. In a contest it always makes those of its verdict.
    """

    moment: Moment
    dice: Rolls
    rolled: Callable[[State, State], Names]
    outcome: Callable[[State], Changes]
    tell_roll: Callable[[State, State], str]
    tell_outcome: Callable[[State, State], str]
    then: Body = nothing
    ready: Facts = field(default_factory=dict)
    facts: Facts = field(default_factory=dict)
    known: Facts = field(default_factory=dict)
    undone: Mapping[str, int] = field(default_factory=dict)
    verdicts: Mapping[str, Mapping[str, int]] = field(default_factory=dict)
    cut_short: Body = nothing

    def outcome_reads(self) -> set[str]:
        """Found as liveness finds a step's: by calling it on empty columns, and watching."""
        now = Watched(defaultdict(lambda: np.zeros(0, np.int64)))
        self.outcome(now)
        return now.read

    def without_rules(self, builder: Builder) -> None:
        """The moment's names are never stored: rolling and reading the outcome are one step."""

        def tell(before: State, roll: State, after: State) -> str:
            now = before | self.rolled(before, roll)
            return self.tell_roll(now, roll) + self.tell_outcome(now, after)

        builder.apply(
            lambda state, roll: self.outcome(state | self.rolled(state, roll)), self.dice, tell
        )
        self.then(builder)


@dataclass(frozen=True)
class Meeting:
    """The house rules of one moment."""

    moment: Moment
    rules: tuple[HouseRule, ...]
    toll: Toll | None

    def around(self, builder: Builder, at: Occasion) -> None:
        """Every rule's `before`, the dice, every `rule`, the outcome, and every `after`."""
        if self.ends:
            builder.assign({ENDED: 0})
        if self._having(BEFORE):
            _state(builder, at.ready, prepared)
            self._take_turns(builder, BEFORE, self._having(BEFORE), partial(self._prepare, at))
        self._unless_ended(builder, BEFORE, at, partial(self._roll, at))
        if self.moment.verdicts:
            builder.apply(self._note_ending, {})

    def without_dice(self, builder: Builder, facts: Facts) -> None:
        if self.ends:
            builder.assign({ENDED: 0})
        _state(builder, facts)
        self._take_turns(builder, RULE, self.rules, lambda rule, body: rule.run(body))
        self._end_trial(builder, {})

    @cached_property
    def ends(self) -> list[tuple[str, str]]:
        """Each ending of these rules, with the verdict that it counts as in a contest."""
        return list(dict.fromkeys(end for rule in self.rules for end in rule.ends))

    def _having(self, part: str) -> list[HouseRule]:
        return [rule for rule in self.rules if part in rule.parts.written]

    def _can_end(self, part: str) -> bool:
        return any(rule.can_end(part) for rule in self.rules)

    def _prepare(self, at: Occasion, rule: HouseRule, builder: Builder) -> None:
        switches = self.moment.offer(BEFORE).switches

        def keep(name: str, state: State) -> ArrayLike:
            value = state[offered(name)]
            return (value != 0) | (state[prepared(name)] != 0) if name in switches else value

        _state(builder, {name: itemgetter(prepared(name)) for name in at.ready})
        rule.run(builder, BEFORE)
        _state(builder, {name: partial(keep, name) for name in rule.changes_in(BEFORE)}, prepared)

    def _roll(self, at: Occasion, builder: Builder) -> None:
        # If no rule can alter the outcome, it is read at once, which merges most of the rolls.
        changed = {offered(name) for rule in self.rules for name in rule.changes_in(RULE)}
        is_settled = changed.isdisjoint(at.outcome_reads()) and not self._can_end(RULE)

        def rolled(state: State, roll: State) -> Changes:
            names = at.rolled(state, roll)
            return {**names, **at.outcome(state | names)} if is_settled else names

        def read_outcome(body: Builder) -> None:
            if not is_settled:
                body.apply(lambda state, roll: at.outcome(state), {})
            body.assign({}, lambda before, roll, after: _going_on(at.tell_outcome(before, after)))
            at.then(body)
            self._look_back(body, at, self._having(AFTER))

        builder.apply(
            rolled,
            at.dice,
            lambda before, roll, after: at.tell_roll(before | at.rolled(before, roll), roll),
        )
        _state(builder, at.facts)
        self._take_turns(builder, RULE, self._having(RULE), lambda rule, body: rule.run(body))
        self._unless_ended(builder, RULE, at, read_outcome)

    def _look_back(self, builder: Builder, at: Occasion, rules: list[HouseRule]) -> None:
        def turn(rule: HouseRule, body: Builder) -> None:
            self._give_verdict(body, at)
            _state(body, at.known)
            rule.run(body, AFTER)

        self._take_turns(builder, AFTER, rules, turn)
        if self.moment.verdicts:
            self._give_verdict(builder, at)
        elif self._can_end(AFTER):
            self._end_trial(builder, at.undone)

    def _take_turns(
        self,
        builder: Builder,
        part: str,
        rules: Iterable[HouseRule],
        turn: Callable[[HouseRule, Builder], None],
    ) -> None:
        """One text of each rule, in the file's order, and then what they have added."""
        added = [x for x in self.moment.adds if any(x in each.changed(part) for each in self.rules)]
        if added:
            builder.assign({offered(name): 0 for name in added})
        may_have_ended = False
        for rule in rules:
            own_turn = partial(Builder.aside, body=partial(turn, rule))
            if may_have_ended:
                builder.when(lambda state: state[ENDED] == 0, own_turn)
            else:
                own_turn(builder)
            if rule.can_end(part):
                builder.apply(partial(self._hear_end, rule), {})
                # How a contest has ended is its outcome, so every `after` still runs.
                may_have_ended = not (part == AFTER and self.moment.verdicts)
        if added:
            builder.apply(
                lambda state, roll: {hidden(name, "added"): state[offered(name)] for name in added},
                {},
            )
        if self.toll and self.toll.name in added:
            builder.aside(partial(self.toll.take, column=offered(self.toll.name)))

    def _hear_end(self, rule: HouseRule, state: State, roll: State) -> Changes:
        places = np.array([0, *(self.ends.index(end) + 1 for end in rule.ends)])
        own = places[state[rule.ending_column]]
        return {ENDED: np.where(own > 0, own, state[ENDED]), rule.ending_column: 0}

    def _unless_ended(self, builder: Builder, part: str, at: Occasion, rest: Body) -> None:
        def cut_short(body: Builder) -> None:
            at.cut_short(body)
            rules = self._having(AFTER)
            if part == BEFORE:  # No dice were rolled, so there are none for `after` to read.
                unknown = set(self.moment.offer(AFTER).names) - at.known.keys() - at.ready.keys()
                rules = [rule for rule in rules if unknown.isdisjoint(rule.read(AFTER))]
                _state(body, {name: itemgetter(prepared(name)) for name in at.ready})
            self._look_back(body, at, rules)

        if not self._can_end(part):
            rest(builder)
        elif self.moment.verdicts:
            builder.when(lambda state: state[ENDED] > 0, cut_short, otherwise=rest)
        else:
            builder.when(lambda state: state[ENDED] > 0, at.cut_short)
            self._end_trial(builder, {})
            rest(builder)

    def _end_trial(self, builder: Builder, undone: Mapping[str, int]) -> None:
        def end(name: str, body: Builder) -> None:
            body.assign(undone)
            Ending(name).befall(body)

        for place, (name, _) in enumerate(self.ends, 1):
            builder.when(partial(_has_ended, place), partial(end, name))

    def _give_verdict(self, builder: Builder, at: Occasion) -> None:
        for place, (_, verdict) in enumerate(self.ends if self.moment.verdicts else (), 1):
            changes = at.verdicts[verdict]
            builder.when(partial(_has_ended, place), partial(Builder.assign, values=changes))

    def _note_ending(self, state: State, roll: State) -> Changes:
        """A voyage may have many contests, and reports whether any of them ended in this way."""
        noted: dict[str, Bools] = {}
        for place, (name, verdict) in enumerate(self.ends, 1):
            if name != verdict:
                column = Ending(name).column
                noted[column] = noted.get(column, state[column] > 0) | _has_ended(place, state)
        return noted


def _state(builder: Builder, facts: Facts, column_of: Callable[[str], str] = offered) -> None:
    """A step for each fact, so that one that no rule reads keeps no column alive."""
    for name, fact in facts.items():
        builder.apply(partial(_state_fact, column_of(name), fact), {})


def _state_fact(
    column: str, fact: Callable[[State], ArrayLike], state: State, roll: State
) -> Changes:
    return {column: fact(state)}


def _has_ended(place: int, state: State) -> Bools:
    return np.equal(state[ENDED], place)


def _going_on(words: str) -> str:
    return words and GOES_ON + words
