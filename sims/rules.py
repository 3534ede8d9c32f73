"""A rule set: both games' default rules, with a designer's changes."""

import json
import re
import tomllib
from collections.abc import Mapping
from fractions import Fraction
from functools import cache
from pathlib import Path
from typing import Any

from pydantic import PrivateAttr

from sims.aether.rules import AetherRules
from sims.config import settings
from sims.config.files import FilePath, read_toml
from sims.config.schema import Section, Text
from sims.config.settings import Key
from sims.values import InputError, about, find, fraction, nearest, quoted
from sims.voidspace.rules import VoidspaceRules

_MAX_CHANGES = 2_000


class Rules(AetherRules, VoidspaceRules):
    """Every setting of both games, read as `rules.chase.open_margin`. Get one from `load_rules`."""

    name: Text = "default"
    _values: dict[Key, Any] = PrivateAttr()

    @property
    def label(self) -> str:
        """The variant's name, and every setting that differs from the default."""
        changed = (f"{'.'.join(key)}={as_text(value)}" for key, value in changes(self).items())
        return "; ".join([self.name, *changed])


def load_rules(
    variant: Rules | FilePath | None = None, set: Mapping[str, object] | None = None
) -> Rules:
    """The default rules or a variant of them, with any further changes.

    >>> load_rules(set={"chase.open_margin": 3}).chase.open_margin
    3
    """
    if variant is None:
        rules = _default_rules()
    elif isinstance(variant, Rules):
        rules = variant
    else:
        with about(variant):
            given = read_toml(variant)
            name = given.pop(find("name", given) or "name", Path(variant).stem)
            rules = _changed(_default_rules(), list(settings.flatten(given)), name)
    if not set:
        return rules
    edits = [
        edit
        for key, value in set.items()
        for edit in settings.flatten(_as_list(value), tuple(key.split(".")))
    ]
    return _changed(rules, edits, rules.name)


def values_of(rules: Rules) -> Mapping[Key, Any]:
    """Each setting's value, as a variant file would hold it."""
    return rules._values


def changes(rules: Rules) -> dict[Key, Any]:
    usual = values_of(_default_rules())
    return {key: value for key, value in values_of(rules).items() if usual.get(key) != value}


def key_of(rules: Rules, dotted: str) -> Key:
    return settings.spell(tuple(dotted.split(".")), values_of(rules))


def as_text(value: object) -> str:
    """A setting's value as `--set` takes it."""
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


@cache
def _default_rules() -> Rules:
    return _validated(
        {key: setting.value for key, setting in settings.defaults().items()}, "default"
    )


def _changed(base: Rules, edits: list[tuple[Key, Any]], name: object) -> Rules:
    if len(edits) > _MAX_CHANGES:
        raise InputError(f"is past the limit of {_MAX_CHANGES:,} changed settings.")
    values, seen = dict(values_of(base)), set()
    for typed, value in edits:
        key = settings.spell(typed, values)
        if key in seen:
            raise InputError(f"{'.'.join(key)} is given twice.")
        if re.fullmatch(r"-?[\d.]+\.\.-?\d.*", str(value)):
            raise InputError(f"{'.'.join(key)}: takes one value. To try a range, use --vary.")
        seen.add(key)
        values[key] = value
    for key in seen:
        _check_whole_entry(key, values)
    return _validated(values, name)


def _check_whole_entry(key: Key, values: Mapping[Key, Any]) -> None:
    """Half an entry is more often a mistyped name than a new ship."""
    entry = key[:-1]
    if missing := [name for name in settings.fields_of(entry) if (*entry, name) not in values]:
        closest = nearest(entry[-1], settings.setting_of(key).value)
        raise InputError(
            f"{entry[0]} has no {quoted(entry[-1])}. Did you mean '{closest}'? "
            f"To add it, also set {'.'.join(entry)}.{missing[0]}."
        )


def _validated(values: Mapping[Key, Any], name: object) -> Rules:
    rules = Rules.read({"name": name, **settings.as_tables(values)})
    rules._values = {key: _plain(_look_up(rules, key)) for key in values}
    return rules


def _look_up(table: Any, key: Key) -> Any:
    for name in key:
        if isinstance(table, Section):
            table = getattr(table, name)
        else:
            entries = dict(table)
            table = entries[name] if name in entries else entries[int(fraction(name) or 0)]
    return table


def _plain(value: Any) -> Any:
    if isinstance(value, tuple):
        return [_plain(item) for item in value]
    if isinstance(value, Fraction):
        if value.denominator == 1:
            return int(value)
        return float(value) if Fraction(str(float(value))) == value else str(value)
    return value


def _as_list(value: object) -> object:
    """Read a list typed on the command line, whether or not the shell kept its quotes."""
    if not isinstance(value, str):
        return value
    text = value.strip()
    try:
        return tomllib.loads(f"value = {text}")["value"] if text[:1] in "[\"'" else text
    except (ValueError, RecursionError):
        return text.strip("[]")
