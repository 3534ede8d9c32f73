"""Saving a rule set as a variant file."""

from pathlib import Path
from typing import Any

import tomlkit

from analysis.export import write
from sims import InputError, Rules, load_rules
from sims.files import FilePath, decode, read_bytes
from sims.rules import values_of
from sims.values import find


def check_replaceable(path: FilePath) -> None:
    """Only a variant may be replaced by a variant."""
    if Path(path).is_file():
        try:
            load_rules(path)
        except InputError:
            raise InputError(
                f"out: {path} is there already and is not a variant. Name another file."
            ) from None


def write_variant(path: FilePath, rules: Rules, source: FilePath | None) -> None:
    """Rules that came from the file `source` keep its comments and layout."""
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
