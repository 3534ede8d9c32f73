"""Changing one value in a TOML file's text, and nothing else: not a comment, not the layout.

tomlkit replaces a value well, but it can put a new key in the wrong table where a file has dotted
keys or splits a table. So a new key is written as a line of text, at the first place from which
the file reads back as intended.
"""

import re
import tomllib
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError

from sims.values import InputError, find

# The way to a value: names of keys, and positions in lists of tables.
Place = tuple[str | int, ...]


def rewritten(text: str, wanted: Mapping[str, Any]) -> str:
    """The text with other values, in the same tables."""
    for place, value in _differences(tomllib.loads(text), wanted):
        text = put(text, place, value)
    return text


def _differences(old: Any, new: Any, place: Place = ()) -> Iterator[tuple[Place, object]]:
    if old == new:
        return
    if isinstance(old, dict) and isinstance(new, dict):
        for name in old | new:
            yield from _differences(old.get(name), new.get(name), (*place, name))
    elif isinstance(new, list) and any(isinstance(each, dict) for each in new):
        for position, pair in enumerate(zip(old, new, strict=True)):
            yield from _differences(*pair, (*place, position))
    else:
        yield place, new


def put(text: str, place: Place, value: object) -> str:
    """The text with `value` at `place`, or with nothing there if it is None."""
    wanted = tomllib.loads(text)
    table, spelled = _holder(wanted, place)
    if table.get(spelled[-1]) == value:
        return text
    is_new = spelled[-1] not in table
    _assign(table, spelled[-1], value)
    for draft in _drafts(text, spelled, value, is_new):
        with suppress(tomllib.TOMLDecodeError):
            if tomllib.loads(draft) == wanted:
                return draft
    raise InputError(f"its layout leaves no safe place for {'.'.join(map(str, place))}.")


def _holder(tree: Any, place: Place) -> tuple[Any, Place]:
    """The table that holds `place`, made if need be, and the place as the file spells it."""
    spelled: list[str | int] = []
    for part in place:
        if spelled:
            at = spelled[-1]
            tree = tree[at] if isinstance(at, int) else tree.setdefault(at, {})
        spelled.append(part if isinstance(part, int) else find(part, tree) or part)
    return tree, tuple(spelled)


def _assign(table: Any, name: str | int, value: object) -> None:
    if value is None:
        del table[name]
    else:
        table[name] = value


def _drafts(text: str, place: Place, value: object, is_new: bool) -> Iterator[str]:
    if is_new:
        yield from _with_a_new_line(text, place, _item(value).as_string())
    with suppress(TOMLKitError, ValueError):
        document = tomlkit.parse(text)
        _assign(_holder(document, place)[0], place[-1], None if value is None else _item(value))
        yield tomlkit.dumps(document)


def _with_a_new_line(text: str, place: Place, value: str) -> Iterator[str]:
    """Under its own heading, under a new one, or as a dotted key under an outer one."""
    names = [tomlkit.key(str(part)).as_string() for part in place]
    lines = text.removesuffix("\n").split("\n") if text else []
    headings = [n for n, line in enumerate(lines) if re.match(r"\s*\[", line)]
    ends = [_past_the_last_key(lines, n) for n in [*headings, len(lines)]]
    for depth in reversed(range(len(names))):
        line = f"{'.'.join(names[depth:])} = {value}"
        for end in ends:
            yield "\n".join([*lines[:end], line, *lines[end:], ""])
        if depth == len(names) - 1:
            yield f"{text.rstrip()}\n\n[{'.'.join(names[:depth])}]\n{line}\n".lstrip()


def _past_the_last_key(lines: list[str], heading: int) -> int:
    """The comments above a heading belong to it, and those that open a file stay on top."""
    keys = (n for n in reversed(range(heading)) if lines[n].strip()[:1] not in ("", "#"))
    return next(keys, heading - 1) + 1


def _item(value: object) -> Any:
    if isinstance(value, Mapping):
        table = tomlkit.inline_table()
        table.update(value)
        return table
    if isinstance(value, str) and "\n" in value:
        with suppress(TOMLKitError):  # Text with ''' in it needs escapes.
            return tomlkit.value(f"'''\n{value}'''")
    return tomlkit.item(value)
