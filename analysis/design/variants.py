"""Saving a rule set as a variant file."""

from collections.abc import Container
from pathlib import Path
from typing import Any

import tomlkit

from analysis.display.export import write
from sims import InputError, Rules, load_rules
from sims.config.files import FilePath, decode, read_bytes
from sims.rules import changes, values_of
from sims.values import find


def check_replaceable(path: FilePath, base: Rules, varied: Container[str]) -> None:
    """A file that is there must be a variant, and lose none of its settings but those varied."""
    if not Path(path).is_file():
        return
    try:
        stored = changes(load_rules(path))
    except InputError:
        raise InputError(
            f"out: {path} is there already and is not a variant. Name another file."
        ) from None
    for key, value in stored.items():
        if (name := ".".join(key)) not in varied and values_of(base).get(key) != value:
            raise InputError(
                f"out: {path} sets {name}, which would be lost. Name another file, or start from "
                "that one with --rules."
            )


def write_variant(path: FilePath, rules: Rules, source: FilePath | None) -> None:
    """It keeps the comments and layout of the file that is there, or else those of `source`."""
    source = path if Path(path).is_file() else source
    name = "Tuned" if rules.name == load_rules().name else rules.name
    text = tomlkit.dumps({"name": name}) if source is None else decode(read_bytes(source))
    document, saved = tomlkit.parse(text), values_of(load_rules(source))
    for key, value in values_of(rules).items():
        if saved.get(key) != value:
            table: Any = document
            for part in key[:-1]:
                table = table.setdefault(find(part, table) or part, {})
            table[find(key[-1], table) or key[-1]] = value
    write(path, tomlkit.dumps(document).encode())
