"""The games' chapters under a variant, or their errata, as the blocks of one document."""

from collections.abc import Iterator
from itertools import groupby

from analysis.display.documents import Block, Heading, Paragraph
from analysis.rulebook.errata import complete_errata, in_order
from analysis.rulebook.marking import blocks_of
from analysis.rulebook.passages import FURTHER, Excerpt, as_printed, passages
from sims import Rules
from sims.config.passages import chapter_of

_LEGEND = (
    "A remark like this one follows each passage that differs from the book as printed: changed, "
    "reworded, removed, new, or added where the book is silent"
)


def _title(game: str) -> str:
    return chapter_of(game).title if game else FURTHER


def chapter_blocks(rules: Rules, games: list[str], is_marked: bool) -> Iterator[Block]:
    old, new = as_printed() if is_marked else {}, passages(rules)
    places = in_order(old, new)
    for game in *games, "":
        pairs = [(old.get(place), new.get(place)) for place in places if place[0] == game]
        if pairs:
            yield Heading(1, _title(game))
        if pairs and is_marked and game == games[0]:
            yield Paragraph(aside=_LEGEND)
        section = ""
        for was, now in pairs:
            if now and game and now.section != section:
                yield Heading(2, section := now.section)
            yield from _passage(was, now, is_marked)


def _passage(was: Excerpt | None, now: Excerpt | None, is_marked: bool) -> Iterator[Block]:
    if now and any(now.content):
        aside = ". ".join(filter(None, [_difference(was, now) if is_marked else "", now.hint]))
        yield from blocks_of(now, _lead(now), was, aside)
    elif was:
        yield Paragraph(lead=_lead(was), aside="removed")


def _lead(passage: Excerpt) -> str:
    return passage.title if passage.title[-1] in ".?!:" else f"{passage.title}."


def _difference(was: Excerpt | None, now: Excerpt) -> str:
    if was is None:
        return "added" if now.is_addition else "new"
    if now.rule.content != was.content:
        return "changed"
    return "" if now.content == was.content else "reworded"


def errata_blocks(rules: Rules, games: list[str]) -> Iterator[Block]:
    for game in *games, "":
        own = sorted(
            (each for each in complete_errata(rules, [game]) if each.passage.game == game),
            key=lambda each: each.passage.is_addition,
        )
        if own or game:
            yield Heading(1, f"Errata for {_title(game)}")
        if game and not own:
            yield Paragraph("The book gives these rules as it stands.")
        for is_addition, group in groupby(own, lambda each: each.passage.is_addition):
            if game:
                yield Heading(2, "Where the Book Is Silent" if is_addition else "Changes")
            yield from (block for each in group for block in each.blocks())
