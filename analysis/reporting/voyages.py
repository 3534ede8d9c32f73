"""How the report shows whole voyages, of any game."""

from collections.abc import Sequence
from dataclasses import replace

from analysis.catalogue.wording import mid_sentence
from analysis.display.plots import plot_voyage
from analysis.display.views import records
from analysis.reporting.desk import Desk
from analysis.reporting.exhibits import Dataset, Exhibit
from analysis.reporting.facts import Answer, Claim


def voyage_exhibits(desk: Desk, csv: str, captions: Sequence[str]) -> list[Exhibit]:
    """A figure of how each ends, and a table of what they cost."""
    figures = [
        piece.picture(caption, _ending(piece), plot_voyage)
        for piece, caption in zip(desk.pieces[csv], captions, strict=True)
    ]
    averages = [row["metric"] for row in records(desk[csv].rows) if row["unit"] != "chance"]
    costs = replace(desk[csv], refusals=()).worded("file", "voyage")  # The figures say why.
    tables = [costs.table("What each voyage costs, on average.", *averages)] if averages else []
    return [*figures, *tables]


def _ending(voyage: Dataset) -> Claim | None:
    """A sentence on the voyage's first metric, which is the chance that it ends well."""
    if voyage.refusals:
        return None
    row = records(voyage.rows)[0]
    measure = mid_sentence(voyage.rows.attrs["labels"][row["metric"]])
    return voyage.claim(f"{row['file']}: the {measure} is {Answer.of(row)}")
