"""Saving rules into a variant file. Whatever is written is read back first."""

import tomllib
from collections.abc import Container, Mapping
from pathlib import Path

from analysis.design.toml_text import keys_at, put
from analysis.display.saving import write
from sims import InputError, Rules, load_rules
from sims.config.files import FilePath, decode, read_bytes
from sims.rules import changes, place_of, rules_from, tables_of, values_of
from sims.values import about, find, option


def stored_at(path: FilePath, base: Rules, varied: Container[str]) -> Rules | None:
    """The variant that saving would replace. It may lose none of its settings but those varied."""
    if not Path(path).is_file():
        return None
    try:
        stored = load_rules(path)
    except InputError:
        raise InputError(
            f"out: {path} is there already and is not a variant. Name another file."
        ) from None
    for key in changes(stored).keys() & changes(stored, base).keys():
        if (name := ".".join(key)) not in varied:
            raise InputError(
                f"out: {path} sets {name}, which would be lost. Name another file, or start from "
                f"that one with {option('rules')}."
            )
    return stored


def write_variant(path: FilePath, rules: Rules, source: FilePath | None = None) -> None:
    """It keeps the comments and layout of the file that is there, or else those of `source`."""
    with about(f"{path}: was not saved"):
        text = variant_text(rules, path if Path(path).is_file() else source)
    write(path, text.encode())


def variant_text(rules: Rules, source: FilePath | None = None, name: str | None = None) -> str:
    """A variant file that loads to `rules`, with the comments and layout of `source`."""
    text = "" if source is None else decode(read_bytes(source))
    if name or source is None:
        own = "Tuned" if rules.name == load_rules().name else rules.name
        text = put(text, ("name",), name or own)
    written = tables_of(rules)
    for key in changes(rules, _loaded(text)):
        if key in written:
            text = _with_table(text, key, written[key])
    for key in changes(rules, _loaded(text)):
        if key not in written:
            text = put(text, place_of(rules, key), values_of(rules)[key])
    _check_loads_to(text, rules)
    return text


def _with_table(text: str, place: tuple[str, ...], table: Mapping[str, object]) -> str:
    dropped = [field for field in keys_at(text, place) if not find(field, table)]
    for field, value in (dict(table) | dict.fromkeys(dropped)).items():
        text = put(text, (*place, field), value)
    return text


def _loaded(text: str) -> Rules:
    return rules_from(tomllib.loads(text), "unnamed")


def _check_loads_to(text: str, rules: Rules) -> None:
    loaded = _loaded(text)
    if wrong := [*changes(loaded, rules), *changes(rules, loaded)]:
        raise InputError(f"{'.'.join(wrong[0])} would not read back as intended.")
