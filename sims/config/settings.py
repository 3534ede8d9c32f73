"""The catalogue of settings in the games' rules.toml, and finding one by its key."""

import re
import tomllib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from enum import StrEnum
from functools import cache, lru_cache
from importlib.resources import files
from typing import Any

from sims.config.readers import Reader, one_of
from sims.games import GAMES, without_clashes
from sims.values import InputError, bare, command, find, nearest, quoted

Key = tuple[str, ...]


class Kind(StrEnum):
    PRINTED = "printed"
    RULING = "ruling"
    ASSUMPTION = "assumption"
    HOUSE_RULE = "house rule"


@dataclass(frozen=True)
class Setting:
    game: str
    value: Any
    kind: Kind
    meaning: str
    readings: Mapping[str, str] = field(default_factory=dict)
    as_written: str = ""
    nudge: float = 1
    open: bool = False


@cache
def declared() -> dict[Key, Setting]:
    """The settings as the files declare them, where a whole table is one setting."""
    found = {}

    def collect(game: str, key: Key, table: dict[str, Any]) -> None:
        if "kind" in table:
            found[key] = Setting(game, kind=Kind(table.pop("kind")), **table)
        else:
            for name, inner in table.items():
                collect(game, (*key, name), inner)

    texts = {game: (files(f"sims.{game}") / "rules.toml").read_text("utf-8") for game in GAMES}
    books = {game: tomllib.loads(text) for game, text in texts.items()}
    without_clashes("group of settings", ((g, name, g) for g in books for name in books[g]))
    for game, groups in books.items():
        collect(game, (), groups)
    return found


@cache
def defaults() -> dict[Key, Setting]:
    """The settings, with one for each entry of a table."""
    return {
        key: replace(setting, value=value)
        for root, setting in declared().items()
        for key, value in flatten(setting.value, root)
    }


def ruling(dotted: str) -> Reader:
    """One of the readings that rules.toml lists for this setting."""
    return one_of("ruling", *declared()[split(dotted)].readings)


@lru_cache(maxsize=4_096)
def setting_of(key: Key) -> Setting:
    return next(setting for root, setting in declared().items() if key[: len(root)] == root)


def split(dotted: object) -> Key:
    """The parts of `legs.2.hazards`, or of `legs[2].hazards` as messages write it."""
    return tuple(re.sub(r"\[(\d+)\]", r".\1", str(dotted)).split("."))


def flatten(value: Any, key: Key = ()) -> Iterator[tuple[Key, Any]]:
    if isinstance(value, Mapping) and len(key) < 10:
        for name, inner in value.items():
            yield from flatten(inner, (*key, str(name)))
    else:
        yield key, value


def as_tables(flat: Mapping[Key, Any]) -> dict[str, Any]:
    tree: dict[str, Any] = {}
    for (*parents, name), value in flat.items():
        table = tree
        for parent in parents:
            table = table.setdefault(parent, {})
        table[name] = value
    return tree


def spell(key: Key, known: Mapping[Key, Any]) -> Key:
    """A key as the rules spell it. It must be known, or add to a table that takes new entries."""
    if key in known:
        return key
    spelled: Key = ()
    for part in key:
        names = _names_under(spelled, known) + fields_of(spelled)
        spelled = (*spelled, find(part, names) or part.strip())
    if spelled in known or _is_new_entry(spelled):
        return spelled
    dotted = ".".join(key)
    if inner := _names_under(spelled, known):
        raise InputError(f"{quoted(dotted)} is a table. Set one of its keys: {', '.join(inner)}.")
    if bare(key[-1]) == "name":
        raise InputError(f"{quoted(dotted)}: a variant's name goes above its first [heading].")
    keys = [".".join(key) for key in known]
    same_ending = [name for name in keys if bare(name).endswith(f".{bare(key[-1])}")]
    closest = (
        nearest(dotted, keys, 0.8) or nearest(dotted, same_ending) or nearest(dotted, keys, 0.6)
    )
    guess = f" Did you mean '{closest}'?" if closest else ""
    raise InputError(f"unknown rule key {quoted(dotted)}.{guess} {command('rules')} lists them.")


def _names_under(parent: Key, known: Mapping[Key, Any]) -> list[str]:
    depth = len(parent)
    return list({key[depth]: None for key in known if key[:depth] == parent and len(key) > depth})


def fields_of(entry: Key) -> list[str]:
    """The keys that each entry of a table has, such as a ship's size and speed."""
    table = declared().get(entry[:-1])
    first = next(iter(table.value.values())) if table and table.open else None
    return list(first) if isinstance(first, dict) else []


def _is_new_entry(key: Key) -> bool:
    if not all(map(bare, key)):
        return False
    if key[-1] in fields_of(key[:-1]):
        return True
    table = declared().get(key[:-1])
    # Where one value makes a whole entry, a slip in a name would add one and change nothing.
    return bool(
        table and table.open and not fields_of(key) and not nearest(key[-1], table.value, 0.85)
    )
