"""A sentence that a designer adds to one of a game's own mechanics."""

from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, lru_cache

from numpy.typing import ArrayLike

from sims.dice.doubt import Ambiguous
from sims.language.carrying import carried
from sims.language.compiler import CompiledRule, compile_rule
from sims.language.decks import line_using, name_in_messages
from sims.language.endings import ending_column, ends_in
from sims.language.moments import AFTER, BEFORE, PARTS, RULE, WHOLE_VOYAGE, Moment
from sims.language.names import Given, Offered, values_of, variables
from sims.language.parts import Parts
from sims.language.source import Source
from sims.language.symbols import drawn_in
from sims.language.tree import Block
from sims.language.usage import usage_in, uses_beyond_adding
from sims.language.written import WrittenRule
from sims.program.builder import Builder
from sims.program.state import State
from sims.program.variables import Variable
from sims.tables.table import Table
from sims.values import InputError, about


@dataclass(frozen=True)
class HouseRule(WrittenRule):
    """A `[house_rules.NAME]` table. Its texts share its variables, so they are compiled as one.

    It `lasts` for the whole voyage, or for each contest at the moment of that name.
    """

    name: str
    rule: str | None
    moments: tuple[Moment, ...]
    numbers: Given = ()
    metrics: tuple[tuple[str, str], ...] = ()
    goal: str | None = None
    before: str | None = None
    after: str | None = None
    replaces: bool = False
    lasts: str | None = None
    tables: tuple[Table, ...] = ()

    def __post_init__(self) -> None:
        with about(self.place):
            self._check_moments()
            numbers = variables("numbers", dict(self.numbers))
            for name in (*numbers, *variables("metrics", self.units)):
                if name in (*self._offered.names, *self._offered.unshared):
                    raise InputError(
                        f"'{name}' belongs to the moment, so it cannot be in `numbers` or "
                        "`metrics`. Use a name of your own."
                    )
            self.parts.check(self._listed)
            self._check(self.numbers, self._offered, self.parts.verdicts)
        with suppress(Ambiguous):
            _compiled(self)

    def _check_moments(self) -> None:
        keys = {BEFORE: self.before, AFTER: self.after, "replaces": self.replaces}
        for moment in (each for each in self.moments if each.before is None):
            if key := next((key for key, value in keys.items() if value), None):
                raise InputError(
                    f"{key}: the book rolls no dice on {moment.name}, so a house rule there has "
                    "only a `rule`."
                )

    @property
    def place(self) -> str:
        return f"house_rules.{self.name}"

    @cached_property
    def block(self) -> Block:
        texts = zip(PARTS, (self.before, self.rule, self.after), strict=True)
        parsed = (self._parsed(text, part) for part, text in texts if text is not None)
        return tuple(statement for block in parsed for statement in block)

    @cached_property
    def parts(self) -> Parts:
        return Parts(self.block, self.moments)

    @property
    def units(self) -> dict[str, str]:
        return self._reported_variables(self._offered)

    @cached_property
    def adds(self) -> tuple[str, ...]:
        return tuple(name for name in self._offered.adds if name in usage_in(self.block).changed)

    def read(self, part: str) -> Collection[str]:
        return usage_in(self.parts.text(part)).read

    def changed(self, part: str) -> Collection[str]:
        return usage_in(self.parts.text(part)).changed

    def changes_in(self, part: str) -> list[str]:
        """The moment's names that this text changes."""
        changed = self.changed(part)
        return [name for name in self.parts.offer(part).changes if name in changed]

    def only_adds_to(self, name: str, part: str, why: str) -> None:
        """Refuse the question if this text reads or sets the name."""
        if line := uses_beyond_adding(self.parts.text(part)).get(name):
            raise InputError(f"{self.place}: {line}: {why} Add to it, as in `{name} += 2`.")

    @cached_property
    def ends(self) -> tuple[tuple[str, str], ...]:
        """Each ending, with the verdict that it counts as in a contest."""
        verdicts = {name: name for name in self.parts.verdicts}
        ends = ends_in(self.block)
        return tuple({end.name: verdicts.get(end.name, end.counts_as) for end in ends}.items())

    def can_end(self, part: str) -> bool:
        return any(ends_in(self.parts.text(part)))

    @property
    def ending_column(self) -> str:
        return ending_column(self.name)

    @property
    def start(self) -> Mapping[str, int]:
        return _compiled(self).start

    @property
    def afresh(self) -> dict[str, int]:
        """The variables that start again with each contest. Totals are always kept."""
        if self.lasts in (None, WHOLE_VOYAGE):
            return {}
        return {column: value for column, value in self.start.items() if not self._is_total(column)}

    def check_lasting(self, contest: Moment) -> None:
        """For a voyage that may have several of these contests."""
        each, ever = f'lasts = "{contest.name}"', f'lasts = "{WHOLE_VOYAGE}"'
        for metric, column in _compiled(self).metrics.items():
            if column in self.afresh:
                raise InputError(
                    f"{self.place}: the metric {metric} would be wiped as each {contest.name} "
                    f"starts, since it has {each}. To count over the voyage, report a total that "
                    f"the rule only adds to and never reads, as in `{metric}_count += 1`. To keep "
                    f"every variable, write {ever}."
                )
        kept = [] if self.lasts else carried(_compiled(self), self._offered.names)
        own = (x for x in kept if isinstance(x, Variable) and not self._is_total(x))
        if names := [*map(name_in_messages, own)]:
            raise InputError(
                f"{self.place}: this voyage could carry {', '.join(dict.fromkeys(names))} from one "
                f"{contest.name} into the next. Add {each} to start the rule's variables afresh "
                f"for each {contest.name}, or {ever} to keep them."
            )

    def check_shares_no_deck(self, other: "HouseRule") -> None:
        """Each rule would have a deck of its own, where a designer would mean one between them."""
        for deck in drawn_in(self.block):
            if line := line_using(other.block, deck):
                raise InputError(
                    f"{other.place}: {line}: the house rule {self.name} draws from {deck}, and two "
                    "house rules may not share a deck. Join them in one rule, or give this one a "
                    "copy of the table under another name."
                )

    def _is_total(self, column: str) -> bool:
        totals = usage_in(self.block).changed.keys() - uses_beyond_adding(self.block).keys()
        return isinstance(column, Variable) and column.label in totals

    @property
    def tallies(self) -> tuple[str, ...]:
        return _compiled(self).tallies

    @property
    def overflows(self) -> Mapping[str, str]:
        return _compiled(self).overflows

    @property
    def note(self) -> str:
        notes = _compiled(self).note, self.parts.note_on_outcome(self.place)
        return " ".join(filter(None, notes))

    def run(self, builder: Builder, part: str = RULE) -> None:
        builder.add(*_compiled(self).parts[part])

    def results(self, end: State) -> Mapping[str, ArrayLike]:
        program = _compiled(self)
        return program.results(end) | {
            metric: end[column]
            for metric, column in program.metrics.items()
            if column in program.tallies
        }

    @property
    def _listed(self) -> list[str]:
        return [name.casefold() for name, _ in (*self.numbers, *self.metrics)]

    @cached_property
    def _offered(self) -> Offered:
        return self.parts.offered(self._listed)


@lru_cache(maxsize=256)
def _compiled(rule: HouseRule) -> CompiledRule:
    given = values_of(rule.numbers)
    return compile_rule(
        Source(rule.place, rule.block, given, rule.units, rule.name, rule._offered, rule.tables)
    )
