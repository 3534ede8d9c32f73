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

from sims.config.settings import Key
from sims.values import InputError, find


def put(text: str, place: Key, value: object) -> str:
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
    raise InputError(f"its layout leaves no safe place for {'.'.join(place)}.")


def _holder(tree: Any, place: Key) -> tuple[Any, Key]:
    """The table that holds `place`, made if need be, and the place as the file spells it."""
    spelled: list[str] = []
    for part in place:
        tree = tree.setdefault(spelled[-1], {}) if spelled else tree
        spelled.append(find(part, tree) or part)
    return tree, tuple(spelled)


def _assign(table: Any, name: str, value: object) -> None:
    if value is None:
        del table[name]
    else:
        table[name] = value


def _drafts(text: str, place: Key, value: object, is_new: bool) -> Iterator[str]:
    if is_new:
        yield from _with_a_new_line(text, place, _item(value).as_string())
    with suppress(TOMLKitError, ValueError):
        document = tomlkit.parse(text)
        _assign(_holder(document, place)[0], place[-1], None if value is None else _item(value))
        yield tomlkit.dumps(document)


def _with_a_new_line(text: str, place: Key, value: str) -> Iterator[str]:
    """Under its own heading, under a new one, or as a dotted key under an outer one."""
    names = [tomlkit.key(part).as_string() for part in place]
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
