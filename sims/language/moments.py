"""The moments of a game at which a house rule may step in."""

from dataclasses import dataclass, field

from sims.program.variables import hidden

# The texts of a house rule, in the order in which they run. A mechanic has only a rule.
BEFORE, RULE, AFTER = PARTS = "before", "rule", "after"
# What a house rule's variables may last for, besides one contest.
WHOLE_VOYAGE = "voyage"


@dataclass(frozen=True)
class Offer:
    """What one text of a house rule may read, and may also change.

    `switches` are those changes that a rule can turn on but not off.
    """

    reads: tuple[str, ...] = ()
    changes: tuple[str, ...] = ()
    switches: tuple[str, ...] = ()

    @property
    def names(self) -> tuple[str, ...]:
        return (*self.reads, *self.changes)


@dataclass(frozen=True)
class Moment:
    """The names that a `rule` may read, may also change, and may only add to, in these `units`.

    A moment with dice has an offer for `before` them, and further names for `after` its outcome.
    If it is a round of a contest, `end` gives that contest one of its `verdicts`. At any other
    moment, `end` ends the trial. Its `occasion` is what a book would call it.

    Its `die` is rolled on the setting `NAME.dice`, or else on `dice`. If a variant has a table of
    the name `table`, it is rolled on that. Each of `positions` pairs a name with the list
    `NAME.SETTING` in which it counts from 0.
    """

    name: str
    reads: tuple[str, ...]
    changes: tuple[str, ...]
    adds: tuple[str, ...] = ()
    units: tuple[str, ...] = ()
    before: Offer | None = None
    after: tuple[str, ...] = ()
    verdicts: tuple[str, ...] = ()
    occasion: str = field(default="", kw_only=True)
    dice: str = field(default="", kw_only=True)
    table: str = field(default="", kw_only=True)
    positions: tuple[tuple[str, str], ...] = field(default=(), kw_only=True)

    def offer(self, part: str) -> Offer:
        if part == RULE:
            return Offer(self.reads, self.changes)
        if self.before is None:
            return Offer()
        return self.before if part == BEFORE else Offer((*self.reads, *self.changes, *self.after))


def is_a_die(name: str) -> bool:
    """Whether a moment's name holds what its dice showed, as `die` and `runner_die` do."""
    return name.split("_")[-1] == "die"


def prepared(name: str) -> str:
    """The column in which the house rules' `before` texts leave one of their names."""
    return hidden(name, "prepared")
