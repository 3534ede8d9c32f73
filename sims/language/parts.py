"""What each text of a house rule may use, and what to tell one that uses something else."""

import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass

from sims.dice.expression import literal
from sims.language.endings import ends_in
from sims.language.moments import AFTER, BEFORE, PARTS, RULE, Moment, Offer
from sims.language.names import Offered
from sims.language.tree import Assign, Block, End, Line, statements_in
from sims.language.usage import Usage, usage_in


@dataclass(frozen=True)
class Parts:
    """A house rule's statements, and the moments that they are written for."""

    block: Block
    moments: tuple[Moment, ...]

    def text(self, part: str) -> Block:
        return tuple(statement for statement in self.block if statement.line.part == part)

    @property
    def written(self) -> list[str]:
        return [part for part in PARTS if self.text(part)]

    @property
    def verdicts(self) -> tuple[str, ...]:
        return _shared(moment.verdicts for moment in self.moments)

    @property
    def _has_a_dc(self) -> bool:
        return {"total", "dc"} <= set(self.offer(RULE).names)

    def offer(self, part: str) -> Offer:
        """What all of the moments offer to this text."""
        offers = [moment.offer(part) for moment in self.moments]
        changes = _shared(offer.changes for offer in offers)
        reads = tuple(name for name in _shared(o.names for o in offers) if name not in changes)
        return Offer(reads, changes, _shared(offer.switches for offer in offers))

    def offered(self, listed: Collection[str]) -> Offered:
        """What is offered to any of the texts.

        A name that is new in `before` or `after` stays the rule's own if it is `listed` among its
        numbers or metrics, or set in another text, unless the text that it is offered to uses it.
        """
        own, old = {*listed, *usage_in(self.block).changed}, self.offer(RULE).names
        names, changes, anywhere = list(old), list[str](), list[str]()
        for part in dict.fromkeys((RULE, *self.written)):
            used = _used(usage_in(self.text(part)))
            names += [name for name in self.offer(part).names if name in used or name not in own]
            changes += self.offer(part).changes if part in self.written else ()
            seen = (name for moment in self.moments for name in moment.offer(part).names)
            anywhere += [name for name in seen if part == RULE or name in used]
        return Offered(
            tuple(moment.name for moment in self.moments),
            tuple(name for name in dict.fromkeys(names) if name not in changes),
            tuple(name for name in dict.fromkeys(changes) if name in names),
            _shared(moment.adds for moment in self.moments),
            tuple(name for name in anywhere if name not in names),
        )

    def check(self, listed: Collection[str]) -> None:
        """Refuse a moment's name in a text that may not use it, and an `end` out of place."""
        offered, whole = self.offered(listed), usage_in(self.block)
        for part in self.written:
            usage, offer = usage_in(self.text(part)), self.offer(part)
            for name, line in _used(usage).items():
                is_own = name in listed or (name in whole.read and name in whole.changed)
                if name not in offer.names and (name in offered.names or not is_own):
                    self._refuse_if_offered_elsewhere(name, line, is_set=name in usage.changed)
            for name, line in usage.changed.items():
                if name in offer.reads:
                    raise line.mistake(self._cannot_change(name, line))
        self._check_switches()
        for end in ends_in(self.block):
            self._check_end(end)

    def note_on_outcome(self, place: str) -> str:
        """`caught = true` sets a variable of the rule's own, which may seem to be the outcome."""
        outcomes = _shared(moment.after for moment in self.moments)
        for each in statements_in(self.block):
            if isinstance(each, Assign) and each.name in outcomes and literal(each.value) == 1:
                changes = ", ".join(self.offer(RULE).changes)
                way = (
                    f"write `end {each.name}`" if self.verdicts else f"`rule` may change {changes}"
                )
                return (
                    f"In {place}, {each.line} sets a variable of the rule's own, and leaves the "
                    f"outcome as it was. To decide the outcome, {way}."
                )
        return ""

    def _refuse_if_offered_elsewhere(self, name: str, line: Line, *, is_set: bool) -> None:
        homes = [part for part in PARTS if name in self.offer(part).names]
        if not homes:
            return
        if is_set:
            raise line.mistake(self._cannot_change(name, line))
        if PARTS.index(homes[0]) > PARTS.index(line.part):
            wait = "the dice are rolled" if homes[0] == RULE else "the outcome is read"
            cause = f"'{name}' is not known until {wait}."
            if line.part == RULE and self._has_a_dc:
                cause += " Here, a check is failing if `total < dc`."
            cause += self._move(line, homes[0])
        else:
            cause = f"'{name}' can be read only in `{homes[0]}`."
        raise line.mistake(
            f"{cause} To remember it for `{line.part}`, add `last_{name} = {name}` to "
            f"`{homes[0]}`, and read last_{name} here."
        )

    def _move(self, line: Line, home: str) -> str:
        """Advice to move the line, unless it changes something that cannot be changed there."""
        fixed = set(self.offer(line.part).changes) - set(self.offer(home).changes)
        if not (stuck := [name for name in self._usage_around(line).changed if name in fixed]):
            return f" Move this line to `{home}`."
        if (total := _total_of(stuck[0])) in self.offer(home).changes:
            return f" Move this line to `{home}`, and there change {total} in place of {stuck[0]}."
        return f" By then it is too late to change {stuck[0]}."

    def _usage_around(self, line: Line) -> Usage:
        """Of the unindented statement that has this line in it."""
        around = (x for x in self.block if any(y.line == line for y in statements_in((x,))))
        return usage_in(tuple(around))

    def _cannot_change(self, name: str, line: Line) -> str:
        part = line.part
        if name in self.verdicts:
            return f"'{name}' cannot be set. To end the {self.moments[0].name}, write `end {name}`."
        homes = [each for each in PARTS if name in self.offer(each).changes]
        changes = ", ".join((*self.offer(part).changes, *self.offered(()).adds))
        moments = " and ".join(moment.name for moment in self.moments)
        allowed = (
            f" On {moments}, {'a rule' if part == RULE else f'`{part}`'} may change: {changes}."
        )
        if not homes:
            return f"'{name}' can be read but not changed.{allowed}"
        if part == AFTER and RULE in homes and self._has_a_dc:
            allowed = f" There, a check has failed if `total < dc`.{allowed}"
        unknown = set(self.offer(RULE).names) - set(self.offer(BEFORE).names)
        late = [each for each in self._usage_around(line).read if each in unknown and each != name]
        if homes == [BEFORE] and late:
            if (total := _total_of(name)) in self.offer(RULE).changes:
                allowed = f" In `rule`, change {total} instead."
            return f"'{name}' can be changed only in `before`, ahead of {late[0]}.{allowed}"
        return f"'{name}' cannot be changed in `{part}`. Move this line to `{homes[-1]}`.{allowed}"

    def _check_switches(self) -> None:
        settings = [each for each in statements_in(self.text(BEFORE)) if isinstance(each, Assign)]
        for name in self.offer(BEFORE).switches:
            own = [each for each in settings if each.name == name]
            if own and all(literal(each.value) == 0 for each in own):
                others = ", ".join(x for x in self.offer(BEFORE).switches if x != name)
                raise own[0].line.mistake(
                    f"a rule can give {name}, but cannot take it away. To cancel it, test it with "
                    f"`if {name}:` and set its opposite, which is among: {others}."
                )

    def _check_end(self, end: End) -> None:
        contest = next((moment for moment in self.moments if moment.verdicts), None)
        if contest is None:
            if end.counts_as:
                raise end.line.mistake(
                    f"here `end` ends the whole study or voyage, so it takes no `as`. Write "
                    f"`end {end.name}`, or `end {end.counts_as}`."
                )
            return
        if not self.verdicts:
            raise end.line.mistake(
                f"on {contest.name}, `end` ends only that {contest.name}, but at the other moments "
                "it ends the whole voyage. Write a rule for each."
            )
        if end.name in self.verdicts and end.counts_as:
            raise end.line.mistake(f"'{end.name}' takes no `as`. Write `end {end.name}`.")
        if end.name not in self.verdicts and end.counts_as not in self.verdicts:
            ways = " or ".join(f"`end {end.name} as {verdict}`" for verdict in self.verdicts)
            raise end.line.mistake(f"say how the {contest.name} counts when it ends so: {ways}.")
        first = next(each for each in ends_in(self.block) if each.name == end.name)
        if first.counts_as != end.counts_as:
            raise end.line.mistake(
                f"'{end.name}' counts as {first.counts_as} in {first.line.place}. Give this ending "
                "a name of its own."
            )


def _total_of(name: str) -> str:
    """The total of the roll that a bonus or an advantage is for."""
    return re.sub("bonus|(dis)?advantage", "total", name)


def _used(usage: Usage) -> dict[str, Line]:
    return usage.read | usage.changed


def _shared(lists: Iterable[tuple[str, ...]]) -> tuple[str, ...]:
    first, *others = lists
    return tuple(name for name in first if all(name in each for each in others))
