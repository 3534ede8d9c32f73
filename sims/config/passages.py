"""The outline of each game's chapter, from its book.toml, and a variant's `[text]` table.

A chapter has sections, and a section has passages. In a passage's `text`, `{GROUP.KEY}` stands
for a setting or for one of the chapter's `derived` values, and Jinja's `{% if %}` picks the words
that suit the rules. A variant's own wording has only the first of these, so it cannot run anything.
"""

import re
import tomllib
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cache
from importlib.resources import files
from typing import Any

from sims.config import settings
from sims.config.settings import Key
from sims.games import GAMES, without_clashes
from sims.values import InputError, about, bare, command, find, nearest, quoted, titled

TEXT, TITLE = "text", "title"
MAX_LENGTH = 10_000
# `{key}`, `{key:style}`, or a doubled brace, which stands for a single one.
PLACEHOLDER = re.compile(r"\{\{|\}\}|\{\s*(?P<key>[^\W\d][^{}:]*?)\s*(?::(?P<style>[^{}]*))?\}")
STYLES = ("+", "-", "%", "or", "first", "last")
_UNIT = re.compile(r"[^\W\d_][\w' -]*(/[^\W\d_][\w' -]*)?")

# A variant's own words, by (section, "title"), (section, passage), (section, passage, "title")
# or (section, passage, reading).
Wording = Mapping[Key, str]


@dataclass(frozen=True)
class Draft:
    """A passage before its numbers are filled in.

    With a `ruling`, it has a `text` for each reading. `table` names a function in the game's
    book.py. It is not `printed` where the book is silent. It is left out where a house rule
    replaces the `outcome_of` that moment. A variant's table called `own_table` is printed in place
    of its table, and is `own` in its text.
    """

    title: str
    text: str | Mapping[str, str]
    ruling: str = ""
    table: str = ""
    printed: bool = True
    outcome_of: str = ""
    own_table: str = ""


@dataclass(frozen=True)
class SectionDraft:
    """House rules on its `moments` are printed at its end."""

    title: str
    passages: Mapping[str, Draft]
    moments: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class ChapterDraft:
    title: str
    sections: Mapping[str, SectionDraft]
    derived: list[str] = field(default_factory=list)


@cache
def chapter_of(game: str) -> ChapterDraft:
    file = files(f"sims.{game}") / "book.toml"
    if not file.is_file():
        return _from_meanings(game)
    book = tomllib.loads(file.read_text("utf-8"))
    sections = {}
    for name, section in book.pop("sections").items():
        heading = {key: section.pop(key) for key in (TITLE, "moments") if key in section}
        sections[name] = SectionDraft(
            passages={key: Draft(**draft) for key, draft in section.items()}, **heading
        )
    return ChapterDraft(sections=sections, **book)


def _from_meanings(game: str) -> ChapterDraft:
    """Until a game has a book.toml, each of its settings is a passage, so it still has errata."""
    groups: dict[str, dict[str, Draft]] = {}
    for key, setting in settings.defaults().items():
        if setting.game == game:
            name, dotted = "_".join(key[1:] or key), ".".join(key)
            text = f"{setting.meaning.rstrip('.')}: {{{dotted}}}."
            ruling = dotted if setting.readings else ""
            draft = Draft(titled(name), setting.readings or text, ruling)
            groups.setdefault(key[0], {})[name] = draft
    return ChapterDraft(GAMES[game], {g: SectionDraft(titled(g), it) for g, it in groups.items()})


@cache
def _sections() -> dict[str, SectionDraft]:
    claims = ((game, *each) for game in GAMES for each in chapter_of(game).sections.items())
    return without_clashes("section of its chapter", claims)


def is_wording(key: Key) -> bool:
    return bare(key[0]) == TEXT


def reworded(earlier: Wording, edits: Iterable[tuple[Key, Any]]) -> dict[Key, str]:
    """The wording after edits of the `[text]` table, or of its keys."""
    found: dict[Key, str] = {}
    for place, text in (each for key, value in edits for each in settings.flatten(value, key)):
        with about(".".join(place)):
            if (key := wording_key(place)) in found:
                raise InputError("is given twice.")
            found[key] = prose(text, is_title=key[-1] == TITLE)
    return {**earlier, **found}


def wording_key(place: Key) -> Key:
    """The key for a place in a variant, where `a.b = ...` and `"a.b" = ...` are the same."""
    typed = ".".join(place[1:])
    if not typed:
        raise InputError("must be a table of passages, under the heading [text].")
    keys = {".".join(key): key for key in _wording_keys()}
    if found := find(re.sub(r"(?i)\.text$", "", typed), keys):
        return keys[found]
    guess = _passage_that_prints(typed) or nearest(typed, keys, 0.6)
    raise InputError(
        f"there is no such passage.{f' Did you mean {guess!r}?' if guess else ''} "
        f"{command('book', 'keys')} lists them. A rule of your own has its own `text`."
    )


def _wording_keys() -> Iterator[Key]:
    for name, section in _sections().items():
        yield name, TITLE
        for passage, draft in section.passages.items():
            yield name, passage
            readings = () if isinstance(draft.text, str) else draft.text
            yield from ((name, passage, part) for part in (TITLE, *readings))


def _passage_that_prints(setting: str) -> str | None:
    passages = (
        f"{name}.{passage}"
        for name, section in _sections().items()
        for passage, draft in section.passages.items()
        if find(setting, [draft.ruling, *keys_in(str(draft.text))])
    )
    return next(passages, None)


def prose(text: object, is_title: bool = False) -> str:
    if not isinstance(text, str):
        raise InputError(f"must be text in quotes, not {quoted(text)}.")
    if len(text) > MAX_LENGTH:
        raise InputError(f"is past the limit of {MAX_LENGTH:,} characters.")
    if is_title and (not text.strip() or keys_in(text)):
        raise InputError("a title must have some words, and no {setting}.")
    return text


def keys_in(text: str) -> list[str]:
    return [found["key"] for found in PLACEHOLDER.finditer(text) if found["key"]]


def check_placeholders(wording: Wording, values: Mapping[Key, Any]) -> None:
    """Refuse a `{key}` that could not be printed."""
    known = {".".join(key): value for key, value in values.items()}
    known |= dict.fromkeys(name for game in GAMES for name in chapter_of(game).derived)
    rulings = {".".join(key) for key, setting in settings.declared().items() if setting.readings}
    for key, text in wording.items():
        with about(".".join((TEXT, *key))):
            for found in PLACEHOLDER.finditer(text):
                if found["key"] and _spelled(found["key"], known) in rulings:
                    raise InputError(
                        f"{found[0]} is a ruling, which has no number to print. Word the passage "
                        f"for one reading, under the key that {command('book', 'keys')} gives."
                    )
                check_style(found)


def check_rule_text(text: str, numbers: Mapping[str, object]) -> None:
    """Refuse a `{name}` in a written rule's `text` that is not one of its numbers."""
    for found in PLACEHOLDER.finditer(text):
        if found["key"] and not find(found["key"], numbers):
            guess = nearest(found["key"].rpartition(".")[2], numbers, 0.6)
            advice = f"Did you mean {{{guess}}}?" if guess else "To print a brace, double it."
            raise InputError(f"{quoted(found[0])} is not one of this rule's `numbers`. {advice}")
        check_style(found)


def _spelled(typed: str, known: Mapping[str, object]) -> str:
    if found := find(typed, known):
        return found
    same_ending = [name for name in known if bare(name).endswith(f".{bare(typed)}")]
    guess = nearest(typed, same_ending) or nearest(typed, known, 0.6)
    raise InputError(
        f"unknown setting {quoted(typed)}.{f' Did you mean {{{guess}}}?' if guess else ''} "
        "To print a brace, double it."
    )


def check_style(found: re.Match[str]) -> None:
    style = (found["style"] or "").strip()
    if style and style not in STYLES and not _UNIT.fullmatch(style):
        raise InputError(
            f"{quoted(found[0])}: after the colon, write a unit such as day or hex/hexes, or one "
            f"of: {', '.join(STYLES)}."
        )
