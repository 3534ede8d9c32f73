"""Every passage of the games' chapters, as it reads under a rule set."""

import re
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from typing import Any

import jinja2

from analysis.catalogue.register import parts
from analysis.catalogue.wording import captioned
from analysis.rulebook.filling import filled
from analysis.rulebook.written import Cells, cells_of, how_to_use, kind_of, values_in_words
from sims import Rules, load_rules
from sims.config.passages import TITLE, Draft, chapter_of
from sims.config.settings import Key, declared, split
from sims.config.tables import TABLES, PastedTable
from sims.config.written import HouseRuleTable, MechanicTable, pasted_tables
from sims.games import GAMES
from sims.games import parts as game_parts
from sims.rules import as_text, values_of, wording_of, written_rules
from sims.values import find

# The place of written mechanics, which belong to no game.
FURTHER = "Further Rules"


@dataclass(frozen=True)
class Excerpt:
    """A rule in print: its `text`, in paragraphs, and perhaps a `table` or its `code`.

    `draft` is the text before its numbers went in, and `draft_key` its key in `[text]`. Where a
    team wrote the text, `source` is the passage without theirs: our wording, or a written rule's
    code. `is_addition` says that the book is silent on it. A house rule is in each section that
    it steps into, and `section_key` tells those apart.
    """

    game: str
    key: Key
    section: str
    title: str
    text: str
    table: Cells = ()
    code: str = ""
    draft: str = ""
    draft_key: Key = ()
    ruling: Key = ()
    is_addition: bool = False
    hint: str = ""
    source: "Excerpt | None" = None
    section_key: Key = ()

    @property
    def content(self) -> tuple[str, Cells, str]:
        return self.text, self.table, self.code

    @property
    def rule(self) -> "Excerpt":
        """What the rule is, whatever the team's words for it."""
        return self.source or self


# Passages by game and key. A house rule's key is followed by that of its section.
Passages = dict[tuple[str, Key], Excerpt]


def passages(rules: Rules) -> Passages:
    """Those that have something to say under these rules, in the order of print."""
    values = _values(rules)
    every = [each for game in GAMES for each in _of_game(game, rules, values)]
    every += _further(rules, {*(each.key for each in every), *_in_place_of_the_books(rules)})
    found: Passages = {}
    for each in every:
        if any(each.content) or each.source:  # A table follows the first rule that uses it.
            found.setdefault((each.game, each.key + each.section_key), each)
    return found


@lru_cache(maxsize=1)
def as_printed() -> Passages:
    """The books as they stand, in our words: each ruling as written, and none of our additions."""
    readings = {".".join(key): it.as_written for key, it in declared().items() if it.as_written}
    found = passages(load_rules(set=readings))
    return {place: each for place, each in found.items() if not each.is_addition}


def _values(rules: Rules) -> dict[str, object]:
    values: dict[str, object] = {".".join(key): value for key, value in values_of(rules).items()}
    for book in parts("book").values():
        values |= book.derived(rules)
    return values


def _in_place_of_the_books(rules: Rules) -> Iterator[Key]:
    sections = (section for game in GAMES for section in chapter_of(game).sections.values())
    for draft in (draft for section in sections for draft in section.passages.values()):
        if own := find(draft.own_table, rules.tables):
            yield TABLES, own


def _further(rules: Rules, placed: Collection[Key]) -> Iterator[Excerpt]:
    """The mechanics, and then any table that stands alone.

    A table that only a switched-off house rule uses is left out, as that rule is.
    """
    written = written_rules(rules)
    for home, rule in written.items():
        if isinstance(rule, MechanicTable):
            yield from _with_its_tables(home, rules, "", FURTHER)
    used = {table for home in written for table in _tables_of(home, rules)}
    for home in written:
        if home[0] == TABLES and home not in used and home not in placed:
            yield _of_table(home, rules, "", FURTHER)


def _of_game(game: str, rules: Rules, values: Mapping[str, object]) -> Iterator[Excerpt]:
    wording, placed = wording_of(rules), set[tuple[Key, str]]()
    house_rules = {
        home: table
        for home, table in written_rules(rules).items()
        if isinstance(table, HouseRuleTable) and table.enabled
    }
    replaced = {it.name for rule in house_rules.values() if rule.replaces for it in rule.moments()}
    for name, section in chapter_of(game).sections.items():
        heading = wording.get((name, TITLE), section.title)
        for passage, draft in section.passages.items():
            if draft.outcome_of not in replaced:
                yield _of_draft(game, (name, passage), heading, draft, rules, values)
        for home, table in house_rules.items():
            if here := [it.name for it in table.moments() if it.name in section.moments]:
                placed.update((home, moment) for moment in here)
                rule, *tables = _with_its_tables(home, rules, game, heading)
                yield from (replace(rule, section_key=(name,)), *tables)
    for home, table in house_rules.items():  # A chapter need not have a section for every moment.
        moments = getattr(game_parts("moments").get(game), "MOMENTS", ())
        if any(it in moments and (home, it.name) not in placed for it in table.moments()):
            yield from _with_its_tables(home, rules, game, FURTHER)


def _of_draft(
    game: str, key: Key, section: str, draft: Draft, rules: Rules, values: Mapping[str, object]
) -> Excerpt:
    wording, ruling = wording_of(rules), split(draft.ruling) if draft.ruling else ()
    reading: Key = (as_text(values_of(rules)[ruling]),) if ruling else ()
    template = draft.text if isinstance(draft.text, str) else draft.text[reading[0]]
    own = find(draft.own_table, rules.tables) or ""
    words = " ".join(_compiled(template)(dict(rules, own=rules.tables.get(own))).split())
    rows = getattr(parts("book")[game], draft.table)(rules) if draft.table else ()
    if rows and own:
        rows = _of_table((TABLES, own), rules, game, section).table
    ours = Excerpt(
        game,
        key,
        section,
        wording.get((*key, TITLE), draft.title),
        filled(words, values),
        tuple(map(tuple, rows)),
        draft=words,
        draft_key=(*key, *reading),
        ruling=ruling,
        is_addition=not draft.printed,
    )
    own_key = next((each for each in (ours.draft_key, key) if each in wording), None)
    if own_key is None:
        return ours
    theirs = wording[own_key]
    text = _in_paragraphs(filled(theirs, values))
    return replace(ours, text=text, draft=theirs, draft_key=own_key, source=ours)


@cache
def _compiled(template: str) -> Callable[[Mapping[str, Any]], str]:
    """Only our own passages come here. A team's wording is never run as a template."""
    if "{%" not in template:
        return lambda groups: template
    return jinja2.Environment(undefined=jinja2.StrictUndefined).from_string(template).render


def _in_paragraphs(text: str) -> str:
    """A blank line parts paragraphs, and any other line break is a space."""
    return "\n".join(filter(None, (" ".join(part.split()) for part in re.split(r"\n\s*\n", text))))


def _with_its_tables(home: Key, rules: Rules, game: str, section: str) -> Iterator[Excerpt]:
    rule = written_rules(rules)[home]
    assert not isinstance(rule, PastedTable)
    yield _of_written(home, rule, game, section)
    yield from (_of_table(each, rules, game, section) for each in _tables_of(home, rules))


def _tables_of(home: Key, rules: Rules) -> list[Key]:
    """The headings of the tables that a written rule uses."""
    written = written_rules(rules)
    if isinstance(rule := written[home], PastedTable):
        return []
    used = rule.compiled(home[1], pasted_tables(written)).tables_used
    return [(TABLES, name) for name, table in rules.tables.items() if table in used]


def _of_table(home: Key, rules: Rules, game: str, section: str) -> Excerpt:
    pasted = written_rules(rules)[home]
    assert isinstance(pasted, PastedTable)
    use = how_to_use(rules.tables[home[1]])
    return Excerpt(game, home, section, f"{captioned(home[1])} table", use, cells_of(pasted))


def _of_written(
    home: Key, table: MechanicTable | HouseRuleTable, game: str, section: str
) -> Excerpt:
    """A written rule in its own `text`, or else as code."""
    opening = ", where ".join(filter(None, [kind_of(table), values_in_words(table.numbers)]))
    usual = values_in_words(table.inputs) if isinstance(table, MechanicTable) else ""
    opening += f". Usually {usual}." if usual else "."
    code = Excerpt(game, home, section, captioned(home[1]), opening, code=table.code)
    if not (table.text or "").strip():
        hint = "To print words in place of this code, add a text to this rule in your variant."
        return replace(code, hint=hint)
    text = _in_paragraphs(filled(table.text or "", table.values))
    return replace(code, text=text, code="", draft=table.text or "", source=code)
