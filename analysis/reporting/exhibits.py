"""The figures and tables that the report's chapters are made of."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import pandas as pd

from analysis.catalogue.declaration import GOAL, PLAY
from analysis.catalogue.wording import capitalised, captioned
from analysis.display.grids import worded
from analysis.display.naming import Names
from analysis.display.plots import plot
from analysis.display.style import Chart
from analysis.display.views import View, records
from analysis.reporting.facts import Answer, Claim
from analysis.rulebook.errata import Erratum
from analysis.running.crosstab import Grid
from analysis.running.question import Question
from analysis.running.table import varying
from analysis.running.ties import BOTH_WAYS, IF_TAKEN


@dataclass(frozen=True, eq=False)
class Exhibit:
    """A figure or a table, and the rows that it shows.

    `caption` says what was asked and states no result. A figure's `title` states one.
    """

    source: "Dataset"
    caption: str
    title: Claim | None = None
    draw: Callable[[], Chart] | None = None
    view: View | None = None

    @property
    def questions(self) -> tuple[Question, ...]:
        return (*(self.title.questions if self.title else ()), *self.source.questions)


@dataclass(frozen=True)
class Listing:
    """A designer's rule as it was written, or the cells of their table."""

    caption: str
    text: str = ""
    view: View | None = None


@dataclass(frozen=True)
class Errata:
    caption: str
    entries: Sequence[Erratum]


@dataclass(frozen=True)
class Chapter:
    """A dataset among its `contents` shows only its notes."""

    anchor: str
    title: str
    contents: Sequence["Exhibit | Listing | Errata | Claim | Dataset | None"]

    @property
    def exhibits(self) -> list[Exhibit]:
        return [each for each in self.contents if isinstance(each, Exhibit)]


@dataclass(frozen=True, eq=False)
class Dataset:
    """Rows of one of the report's CSVs, to make exhibits from.

    `refusals` say why any of its questions had no answer. `words` maps a column to a heading for it
    and the words for its cells.
    """

    csv: str
    rows: pd.DataFrame
    questions: tuple[Question, ...]
    refusals: tuple[str, ...] = ()
    rules_name: str = ""
    words: Mapping[str, tuple[str, Mapping[Any, str]]] = field(default_factory=dict)
    shows_remarks: bool = True

    @property
    def remarks(self) -> list[str]:
        """What helmsim did with the inputs."""
        own = self.rows["note"].dropna() if "note" in self.rows else ()
        remarks = [*self.rows.attrs.get("notes", ()), *own] if self.shows_remarks else []
        if not remarks and IF_TAKEN in self.rows and self.rows[IF_TAKEN].notna().any():
            remarks = [BOTH_WAYS]
        return list(dict.fromkeys(filter(None, remarks)))

    def unremarked(self) -> "Dataset":
        """Without its remarks on the inputs, for an exhibit whose caption or neighbour has them."""
        return replace(self, shows_remarks=False)

    def only(self, **cells: object) -> "Dataset":
        """The rows with these cells. A list allows any of its values."""
        rows = self.rows
        for column, cell in cells.items() if len(rows) else ():
            rows = rows[rows[column].isin(cell if isinstance(cell, list) else [cell])]
        return replace(self, rows=rows)

    def worded(
        self, column: str, heading: str, words: Mapping[Any, str] | None = None
    ) -> "Dataset":
        return replace(self, words={**self.words, column: (heading, words or {})})

    def claim(self, text: str, detail: str = "") -> Claim:
        """A sentence that was worded from these rows."""
        return Claim(text, self.questions, detail)

    def curves(self, caption: str, title: Claim | None, *metrics: str, **layout: Any) -> Exhibit:
        drawn = self.only(metric=list(metrics))
        layout |= {key: self.words[name][0] for key, name in layout.items() if name in self.words}
        return drawn.picture(caption, title, partial(plot, metric=metrics, **layout))

    def picture(self, caption: str, title: Claim | None, draw: Callable[..., Chart]) -> Exhibit:
        if self.rows.empty:
            return Exhibit(self, caption)
        text = title.text if title else caption.partition(". ")[0].rstrip(".")
        return Exhibit(self, caption, title, partial(draw, self._in_words(), title=text))

    def table(self, caption: str, *metrics: str) -> Exhibit:
        """A study's results, with a row for each scenario, or for each metric if those are more."""
        if self.rows.empty:
            return Exhibit(self, caption)
        names = Names(self.rows)
        overall = [name for name in self.rows["metric"].unique() if not names.is_numbered(name)]
        shown = self.only(metric=[name for name in overall if name in (metrics or overall)])
        rows, found = shown._in_words(), dict[tuple[str, ...], dict[str, str]]()
        inputs = [name for name in varying(rows) if name not in (PLAY.name, GOAL.name)]
        for row in records(rows):
            scenario = tuple(capitalised(names.cell(name, row[name])) for name in inputs)
            found.setdefault(scenario or ("Answer",), {})[row["metric"]] = str(Answer.of(row))
        measured = list(rows["metric"].unique())
        grid = [[*map(captioned, inputs or ["measure"]), *map(names.metric, measured)]]
        grid += [
            [*key, *(cells.get(name, "not in play") for name in measured)]
            for key, cells in found.items()
        ]
        if not inputs or (len(inputs) == 1 and len(measured) > len(found)):
            grid = [list(column) for column in zip(*grid, strict=True)]
            grid[0][0] = "Measure"
        return shown.showing(caption, grid[0], grid[1:])

    def grid(self, caption: str, heading: str, column: str = "{}") -> Exhibit:
        """The answer to a question with `grid`, whose CSV is then the table as it is printed.

        `heading` stands over the rows' names, and `column` words the name of each column.
        """
        if (grid := Grid.of(self.rows)) is None:
            return Exhibit(self, caption)
        words = worded(grid)
        names = map(column.format, words.columns) if grid.across else words.columns
        rows = pd.DataFrame(words.body, columns=[heading, *names])
        method = f" {words.method}" if grid.facts["sampled"] else ""
        return replace(self, rows=rows).showing(caption + method, list(rows.columns), words.body)

    def showing(
        self, caption: str, header: Sequence[str], body: Sequence[Sequence[str]]
    ) -> Exhibit:
        return Exhibit(self, caption, view=View(header, body) if body else None)

    def _in_words(self) -> pd.DataFrame:
        rows = self.rows.copy()
        for column, (heading, words) in self.words.items():
            rows[column] = [words.get(cell, cell) for cell in rows[column]]
            rows = rows.rename(columns={column: heading})
        if self.rules_name:  # In place of the list of every changed key, which has its own chapter.
            labels = {"rules", "rules_after"}
            rows = rows.assign(**dict.fromkeys(labels & set(rows.columns), self.rules_name))
            rows.attrs |= dict.fromkeys(labels & set(rows.attrs), self.rules_name)
        return rows
