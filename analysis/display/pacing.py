"""The picture of pacing: the odds through a few trials, over the spread of many."""

import numpy as np
import pandas as pd

from analysis.catalogue.wording import figure, in_words, percent
from analysis.display.marks import has_rings
from analysis.display.naming import MAX_CHANGES, rules_of
from analysis.display.style import COLOURS, GREY, MARKERS, Chart, chart, is_narrow, scale
from analysis.display.views import best
from sims import InputError
from sims.solve.pacing import COMEBACK, IDLE, LONG_ODDS

_MAX_MARKED = 40
_PALE = "#c5c9ce"


def plot_pacing(table: pd.DataFrame, *, title: str | None = None) -> Chart:
    """How the odds move from round to round, from one scenario of a study run with `pacing=`."""
    if (facts := table.attrs.get("pace")) is None:
        raise InputError("there is no pacing to plot: run one scenario of a study with pacing=.")
    name, (rounds, odds, shares) = in_words(facts["metric"]), np.transpose(facts["dots"])
    reading = (
        f"The odds are exact. Lines follow single trials. A grey dot's area is the share of "
        f"{facts['trials']:,} trials with those odds, and trials that are over stay at 0% or 100%. "
        f"A comeback is a win from a dashed line or beyond, for either side. "
        f"{rules_of(table, MAX_CHANGES)}"
    )
    with chart(title or _point(table, name), reading, 3.1) as picture:
        axes = picture.subplots()
        room = min((200 if is_narrow() else 480) / len(set(rounds)), 24)  # Points, for a dot.
        widths = np.maximum((room * np.sqrt(shares)).round(), 1)
        for width in np.unique(widths):  # A scatter would spell each dot out in an SVG.
            same = widths == width
            axes.plot(rounds[same], odds[same], "o", ms=width, mew=0, color=_PALE)
        for level in LONG_ODDS, 1 - LONG_ODDS:
            axes.axhline(level, color=GREY, linestyle="--", linewidth=0.8)
        for trace, colour, marker in zip(facts["traces"], COLOURS, MARKERS, strict=False):
            every = 1 + len(trace) // _MAX_MARKED
            axes.plot(trace, color=colour, marker=marker, ms=4, markevery=every, linewidth=1.4)
        axes.set_ylim(-0.07, 1.07)
        scale(axes.xaxis, f"{_rounds(table).capitalize()} gone by", "", is_whole=True)
        scale(axes.yaxis, f"Chance of “{name}”", "chance", most=1)
    return picture


def _rounds(table: pd.DataFrame) -> str:
    return str(next(iter(table["unit"][table["metric"] == IDLE]), "time"))


def _point(table: pd.DataFrame, name: str) -> str:
    values = dict(zip(table["metric"], best(table), strict=True))
    if not values.keys() >= {COMEBACK, IDLE}:
        return f"The odds of “{name}”"
    idle = figure(values[IDLE], _rounds(table))
    if table["exact"][table["metric"] == IDLE].isna().any():
        idle = f"about {idle}"
    tied = ", with tied choices declined" if has_rings(table) else ""
    return (
        f"“{name.capitalize()}”{tied}: {percent(values[COMEBACK])} of trials are comebacks, "
        f"and the odds stand still for {idle} on average"
    )
