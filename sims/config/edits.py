"""Changes to the rules as people type them, and the key that each one means."""

import re
import tomllib
from collections.abc import Iterable, Mapping
from functools import cache
from typing import Any

from sims.config import settings, voyages, written
from sims.config.settings import Key
from sims.language.moments import PARTS
from sims.values import InputError, bare, find, fraction, nearest, option, plain, quoted

Edits = list[tuple[Key, Any]]
_MAX_CHANGES = 2_000


def as_list(value: object) -> object:
    """Read a list typed on the command line, whether or not the shell kept its quotes."""
    if not isinstance(value, str):
        return value
    text = value.strip()
    try:
        return tomllib.loads(f"value = {text}")["value"] if text[:1] in "[\"'" else text
    except (ValueError, RecursionError):
        return text[1:-1] if re.fullmatch(r"\[[^][]*\]", text) else text  # Dice may have [labels].


def refuse_misplaced_rule(key: Key, value: object) -> None:
    """Offer `[mechanics.NAME]` for a rule under another heading, not just "unknown key"."""
    if written.heading_of(key) or not isinstance(value, Mapping):
        return
    for inner, cells in settings.flatten(value, key):
        if inner[1:] and bare(inner[-1]) == "rows" and "\n" in str(cells):
            raise InputError(
                f"[{'.'.join(inner[:-1])}] has rows in it. Did you mean [tables.{inner[-2]}]?"
            )
        if inner[1:] and bare(inner[-1]) in PARTS and not find(key[0], _groups()):
            headings = [written.MECHANICS, written.HOUSE_RULES]
            headings = [heading] if (heading := nearest(key[0], headings, 0.6)) else headings
            meant = " or ".join(f"[{each}.{inner[-2]}]" for each in headings)
            raise InputError(f"[{'.'.join(inner[:-1])}] has a rule in it. Did you mean {meant}?")


def spelled(
    edits: Edits, known: Mapping[Key, Any], earlier: Mapping[Key, Any], takes_voyage: bool
) -> tuple[dict[Key, Any], dict[Key, Any]]:
    """The edits of settings and those of voyages, each under its proper key."""
    if len(edits) > _MAX_CHANGES:
        raise InputError(f"is past the limit of {_MAX_CHANGES:,} changed settings.")
    known, found, voyage = dict(known), dict[Key, Any](), dict[Key, Any]()
    for typed, value in edits:
        if (of_voyage := voyage_key(typed, known)) and not takes_voyage:
            raise InputError(
                f"{'.'.join(typed)} is a key of a voyage, not a rule. Put it in the voyage's "
                f"file, or give it with {option('set')}."
            )
        key = like(of_voyage, {**earlier, **voyage}) if of_voyage else settings.spell(typed, known)
        if key in found or key in voyage:
            raise InputError(f"{'.'.join(key)} is given twice.")
        if re.fullmatch(r"-?[\d.]+\.\.-?\d.*", str(value)):
            raise InputError(
                f"{'.'.join(key)}: takes one value. To try a range, use {option('vary')}."
            )
        if of_voyage:
            number = fraction(value)
            voyage[key] = value if number is None else plain(number)
        else:
            found[key] = known[key] = value
    for key in found:
        _check_whole_entry(key, known)
    return found, voyage


def voyage_key(typed: Key, known: Mapping[Key, Any]) -> Key | None:
    """The voyage's key that was typed, spelled properly, or None if a setting was meant."""
    if typed in known or find(typed[0], _groups()):
        return None
    is_written = any(len(key) == 2 and like(typed, [key]) == key for key in known)
    lacks_its_group = not typed[1:] and find(typed[0], (key[-1] for key in known if key[1:]))
    return None if is_written or lacks_its_group else voyages.spell(typed)


def like(key: Key, others: Iterable[Key]) -> Key:
    """The one of `others` that differs from the key only in case or spacing, or else the key."""
    spelling = list(map(bare, key))
    return next((other for other in others if list(map(bare, other)) == spelling), key)


def _check_whole_entry(key: Key, values: Mapping[Key, Any]) -> None:
    """Refuse a new entry that lacks some of its keys: it is most likely an old one, mistyped."""
    entry = key[:-1]
    if missing := [name for name in settings.fields_of(entry) if (*entry, name) not in values]:
        closest = nearest(entry[-1], settings.setting_of(key).value)
        raise InputError(
            f"{entry[0]} has no {quoted(entry[-1])}. Did you mean '{closest}'? "
            f"To add it, also set {'.'.join(entry)}.{missing[0]}."
        )


@cache
def _groups() -> set[str]:
    return {key[0] for key in settings.declared()}
