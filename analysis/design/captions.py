"""What the design commands' pictures say about themselves."""

import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axes import Axes

from analysis.display.naming import rules_used
from analysis.display.style import (
    Chart,
    chart,
)


def left_out(count: int, things: str, most: int, best: str = "largest") -> str:
    return f"The {most} {best} of {count:,} {things} are shown." if count > most else ""


def reading_of(table: pd.DataFrame, *sentences: str) -> str:
    """How to read a picture, and which rules it is about."""
    name = "rules_after" if "rules_after" in table else "rules"
    labels = [table.attrs[name]] if name in table.attrs else table[name]
    asked = table["study"].unique() if "study" in table else ()
    return " ".join(filter(None, [*sentences, rules_used(labels, 4, asked)]))


def blank(title: str, table: pd.DataFrame) -> Chart:
    with chart(title, reading_of(table), 0.2) as picture:
        picture.subplots().set_axis_off()
    return picture


def marks_on(axes: Axes) -> dict[str, Artist]:
    artists, labels = axes.get_legend_handles_labels()
    return dict(zip(labels, artists, strict=True))
