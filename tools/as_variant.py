"""Print a report's rules.csv as a variant file, so that two commits' rules can be compared."""

import csv
import sys
from pathlib import Path

import tomlkit

from sims.config.settings import as_tables


def as_variant(path: Path) -> str:
    with path.open(encoding="utf-8-sig", newline="") as file:
        rows = [
            row for row in csv.DictReader(file) if row["game"]
        ]  # It has no written rule's text.
    values = {tuple(row["key"].split(".")): row["value"] for row in rows}
    return tomlkit.dumps(as_tables({key: _typed(text) for key, text in values.items()}))


def _typed(text: str) -> object:
    return tomlkit.value(text) if text.startswith("[") else text


if __name__ == "__main__":
    print(as_variant(Path(sys.argv[1])))
