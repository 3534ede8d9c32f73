"""What the columns, cells and metrics of a study's results are called on screen."""

import re
from collections.abc import Iterable, Mapping

from analysis.catalogue.declaration import OUTCOME_OPTIONS, DiceInput
from analysis.catalogue.register import studies
from analysis.catalogue.wording import captioned, cell_text, in_words, joined, one_line, spaced
from analysis.running.table import AnyTable, texts

MAX_CHANGES = 4  # To the rules, that a caption has room to name.
_NAME_COLUMN = re.compile(r"(?i)(\b|_)(name|scenario|label|title|who|character)\b")
_SWITCHES = {"true": "yes", "false": "no"}
_WRITTEN = re.compile(r"(mechanics|house_rules|tables)\.(.+)=text#\w+")


class Names:
    """The words for a table's columns and cells. Text from a designer's sheet is left as it is.

    A table that was read back from its CSV has no `attrs`, so its study's declaration is used.
    """

    def __init__(self, table: AnyTable) -> None:
        asked = texts(table, "study")
        known = [study for name, study in studies().items() if name in asked]
        self._attrs = table.attrs
        self.inputs = {each.name: each for study in known for each in study.inputs}
        self._metrics = {each.name: each for study in known for each in study.metrics}

    def is_carried(self, column: str) -> bool:
        """Whether it is a sheet's own column."""
        if column in self.inputs or column in ("study", "rules", "play", "goal", "seed", "trials"):
            return False
        if column in (each.name for each in OUTCOME_OPTIONS):
            return column in self._attrs.get("carried", ())
        if "carried" in self._attrs:
            return any(each in self._attrs["carried"] for each in (column, column[len("sheet_") :]))
        return bool(self.inputs) and not _is_key(column)

    def names_rows(self, column: str) -> bool:
        return self.is_carried(column) and bool(_NAME_COLUMN.search(column))

    def heading(self, column: str) -> str:
        return column if self.is_carried(column) else in_words(column)

    def cell(self, column: str, cell: object) -> str:
        text, declared = one_line(cell_text(cell)), self.inputs.get(column)
        if not text:
            return declared.unset if declared and "," not in declared.unset else "-"
        if isinstance(declared, DiceInput) and declared.usual and declared.usual[0] < 0:
            return text if text.startswith("-") else f"+{text}"
        is_ours = declared.options if declared else _is_key(column) and not self.is_carried(column)
        return _SWITCHES.get(text, spaced(text)) if is_ours and text.isidentifier() else text

    def scenario(self, cells: Mapping[str, object]) -> str:
        """As in "bonus: +2, tries: 3". A name from a sheet or a file speaks for itself."""
        parts = []
        for column, cell in cells.items():
            text = self.cell(column, cell)
            is_name = column == "file" or self.names_rows(column)
            parts.append(text if is_name else f"{self.heading(column)}: {text}")
        return ", ".join(parts)

    def given(self, row: Mapping[str, object], columns: Iterable[str]) -> str:
        """A sentence of those of a row's inputs that were given, or nothing."""
        cells = {name: row[name] for name in columns if cell_text(row[name])}
        return f"{self.scenario(cells)}. " if cells else ""

    def metric(self, name: str) -> str:
        """What a metric measures, to stand on an axis or open a title."""
        declared = self._metrics.get(name)
        label = declared.help if declared else captioned(name)
        return str(self._attrs.get("labels", {}).get(name, label))

    def unit(self, name: str) -> str:
        declared = self._metrics.get(name)
        return str(self._attrs.get("units", {}).get(name, declared.unit if declared else ""))

    def is_numbered(self, metric: str) -> bool:
        """Whether it is one of a series, such as a mishap on each leg."""
        series = re.sub(r"\d+$", "{}", metric)
        # A house rule's ending has such a series too, which no study declares.
        is_by_leg = series.endswith("_on_leg_{}") and "file" in self.inputs
        return series != metric and (series in self._metrics or is_by_leg)

    def number_of(self, metric: str) -> int:
        """Its place in a series, or 0."""
        return int(re.findall(r"\d+", metric)[-1]) if self.is_numbered(metric) else 0


def rules_of(table: AnyTable, most: int | None = None) -> str:
    """The sentence that names the rules behind a table."""
    return rules_used(texts(table, "rules"), most, texts(table, "study"))


def rules_used(labels: Iterable[object], most: int | None = None, asked: Iterable[str] = ()) -> str:
    words = rules_in_words(labels, most, asked)
    return words and f"Rules: {words}."


def rules_in_words(
    labels: Iterable[object], most: int | None = None, asked: Iterable[str] = ()
) -> str:
    """Name the variant, and up to `most` of the changes that all these rule sets share.

    The numbers of a designer's mechanic bear on no other study, so only those `asked` are given.
    """
    each = [cell_text(label).split("; ") for label in dict.fromkeys(labels)]
    if not each:
        return ""
    variants = list(dict.fromkeys(parts[0] for parts in each))
    common = set.intersection(*map(set, each))
    shared = _in_force([change for change in each[0][1:] if change in common], set(asked))
    if most is not None and len(shared) > most:
        shared[most - 1 :] = [f"and {len(shared) - most + 1} more changes"]
    varied = ", but for what is varied" if len(variants) < len(each) else ""
    return "; ".join([" or ".join(variants), *shared]) + varied


def _in_force(changes: list[str], asked: set[str]) -> list[str]:
    """The changes that count, with a house rule's name in place of the fingerprint of its text."""
    written = {found[2]: found[1] for found in map(_WRITTEN.fullmatch, changes) if found}
    idle = {name for name, kind in written.items() if kind == "mechanics" and name not in asked}
    idle |= {name for name in written if f"{name}.enabled=false" in changes}
    house = [name for name, kind in written.items() if kind == "house_rules"]
    house = [f"{name} (off)" if name in idle else name for name in house]
    tables = [name for name, kind in written.items() if kind == "tables"]
    if asked and all(written.get(name) in ("mechanics", "tables") for name in asked):
        # A mechanic of one's own has no moments, and reads no setting but its numbers and tables.
        return [change for change in changes if change.partition(".")[0] in (*asked, *tables)]
    settings = [
        change
        for change in changes
        if not _WRITTEN.fullmatch(change)
        and (name := change.partition(".")[0]) not in idle
        and change != f"{name}.enabled=true"
    ]
    own = {"house rule": house, "table": tables}.items()
    return [*(f"{noun}{'s' * (len(it) > 1)} {joined(it)}" for noun, it in own if it), *settings]


def _is_key(column: str) -> bool:
    return bool(re.fullmatch(r"\w+(\.[^.]+)+", column))
