"""A change to the rules as the passages that it touches, as they were and as they now read."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, replace

from analysis.catalogue.wording import joined
from analysis.display.documents import Block, Paragraph, PlainText, Tabular
from analysis.rulebook.marking import blocks_of
from analysis.rulebook.passages import Excerpt, Passages, as_printed, passages
from analysis.rulebook.written import Cells
from sims import Rules
from sims.config.settings import Key, declared
from sims.rules import as_text, values_of, voyage_edits

_RULING = "a ruling that is in force, but not yet in the book"


@dataclass(frozen=True)
class Erratum:
    """`was` is None for a new passage, and `now` for one that is gone."""

    was: Excerpt | None
    now: Excerpt | None
    aside: str = ""
    verb: str = "Add:"
    also_in: tuple[Excerpt, ...] = ()

    @property
    def passage(self) -> Excerpt:
        either = self.now or self.was
        assert either
        return either

    def blocks(self) -> list[Block]:
        """Of a table that keeps its shape, only the rows that differ are given."""
        was, now, passage = self.was, self.now, self.passage
        sections = joined([*dict.fromkeys(each.section for each in (passage, *self.also_in))])
        place = ": ".join(filter(None, [sections, passage.title]))
        found: list[Block] = [Paragraph(lead=place, aside=self.aside)]
        if was is None or now is None:
            lead = self.verb if now else "Remove:"
            return [*found, *blocks_of(passage, lead, None, now.hint if now else "")]
        rows: list[Block] = []
        if _keeps_its_shape(was.table, now.table):
            rows += [_changed_rows(was.table, now.table)] if was.table != now.table else []
            was, now = replace(was, table=()), replace(now, table=())
        if was.code == now.code:  # Only its numbers changed, so once is enough.
            was = replace(was, code="")
        if was.content != now.content:
            found += [*blocks_of(was, "Was:", now, ""), *blocks_of(now, "Now:", was, now.hint)]
        return found + rows

    def text(self) -> PlainText:
        return PlainText.of(self.blocks())


def errata(before: Rules, after: Rules, rulings: Collection[Key] = ()) -> list[Erratum]:
    """The passages that differ, and then the rulings that they rest on.

    Those are the rulings in the same sections that depart from the book as written, and any such
    ruling among `rulings`.
    """
    old, new, departing = passages(before), passages(after), departures(after)
    changed = list(_between(old, new))
    sections = {(it.game, it.section) for each in changed for it in (each.passage, *each.also_in)}
    told = {each.passage.key for each in changed}
    behind = [
        Erratum(as_printed().get(place), now, _RULING)
        for place, now in new.items()
        if changed
        and now.ruling in departing
        and now.key not in told
        and (now.ruling in rulings or (now.game, now.section) in sections)
    ]
    return [*changed, *behind, *_of_voyages(before, after)]


def complete_errata(rules: Rules, games: Collection[str]) -> list[Erratum]:
    """Everything that the printed books would need in order to give these rules."""
    old, new = (
        {place: each for place, each in side.items() if each.game in ("", *games)}
        for side in (as_printed(), passages(rules))
    )
    return list(_between(old, new))


def departures(rules: Rules) -> dict[Key, str]:
    """Each ruling that is not read as the book is written, with the reading that would be."""
    written = {k: it.as_written or as_text(it.value) for k, it in declared().items() if it.readings}
    return {key: it for key, it in written.items() if as_text(values_of(rules)[key]) != it}


def rulings_of(games: Collection[str]) -> list[Key]:
    return [
        key for key, setting in declared().items() if setting.readings and setting.game in games
    ]


def as_lines(entries: Iterable[Erratum]) -> str:
    return "\n\n".join(each.text() for each in entries)


def _between(old: Passages, new: Passages) -> Iterator[Erratum]:
    """A house rule that changes alike in several sections is one erratum, which names them."""
    alike = defaultdict[object, list[Erratum]](list)
    for place in in_order(old, new):
        if each := _erratum(old.get(place), new.get(place)):
            alike[each.passage.key, each.was is None, each.now is None].append(each)
    for first, *others in alike.values():
        yield replace(first, also_in=tuple(each.passage for each in others))


def in_order(old: Passages, new: Passages) -> list[tuple[str, Key]]:
    """The new places, with each that is gone after the one that it used to follow."""
    places, next_at = list(new), 0
    for place in old:
        if place not in new:
            places.insert(next_at, place)
        next_at = places.index(place) + 1
    return places


def _erratum(was: Excerpt | None, now: Excerpt | None) -> Erratum | None:
    if was and now and was.content == now.content and was.rule.content != now.rule.content:
        return Erratum(was.rule, now.rule, "your own wording does not show this change")
    was, now = (each if each and any(each.content) else None for each in (was, now))
    return None if (was and was.content) == (now and now.content) else Erratum(was, now)


def _of_voyages(before: Rules, after: Rules) -> Iterator[Erratum]:
    for key, value in voyage_edits(after).items():
        if voyage_edits(before).get(key) != value:
            line = f"{'.'.join(key)} = {as_text(value)}"
            yield Erratum(
                None, Excerpt("", key, "", "In the voyage's file", "", code=line), verb="Set:"
            )


def _keeps_its_shape(old: Cells, new: Cells) -> bool:
    """Whether its rows were only edited in place or added at the end, so their order is plain."""
    pairs = zip(old, new, strict=False)
    in_place = all(was[0] == now[0] or was[1:] == now[1:] != () for was, now in pairs)
    moved = any(row in old and old.index(row) != place for place, row in enumerate(new))
    return 0 < len(old) <= len(new) and old[0] == new[0] and in_place and not moved


def _changed_rows(old: Cells, new: Cells) -> Tabular:
    cells, marked = [("", *new[0])], set[tuple[int, int]]()
    for was, now in zip(old, new, strict=False):
        if was != now:
            differing = [n for n, cell in enumerate(now, 1) if cell != was[n - 1]]
            marked |= {(len(cells) + line, n) for line in (0, 1) for n in differing}
            cells += [("Was:", *was), ("Now:", *now)]
    return Tabular([*cells, *(("Add:", *row) for row in new[len(old) :])], frozenset(marked))
