"""Bars, curves and points for rows of results: each at its estimate, with its whisker."""

import math
from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import PathCollection
from matplotlib.lines import Line2D
from matplotlib.path import Path
from numpy.typing import ArrayLike

from analysis.catalogue.wording import amount, percent
from analysis.display.style import BLUE, COLOURS, INK, MARKERS, wrapped
from analysis.running.ties import IF_TAKEN
from sims.arrays import Floats


def bars(
    axes: Axes, rows: pd.DataFrame, places: Sequence[int], colours: Sequence[str] = (BLUE,)
) -> None:
    values, (low, high) = rows["estimate"].to_numpy(), _whiskers(rows)
    axes.barh(places, np.nan_to_num(values), 0.62, color=colours)
    axes.hlines(places, low, high, color=INK, linewidth=1.2)
    tips = np.fmax(np.fmax(high, values), 0)
    for place, value, tip, unit in zip(places, values, tips, rows["unit"], strict=True):
        text = percent(value) if unit == "chance" and not math.isnan(value) else amount(value)
        axes.annotate(text, (tip, place), (5, 0), textcoords="offset points", va="center", size=9)
    _rings(axes, _if_taken(rows), places, INK)
    axes.margins(x=0.2)


def curves(axes: Axes, lines: Mapping[int, pd.DataFrame], x: str) -> dict[int, Line2D]:
    """A curve for each set of rows. Its number gives it the same look in every panel."""
    rows = pd.concat(lines.values())
    # Lines with whiskers stand a little apart, so that the whiskers do not hide each other.
    gaps = np.diff(np.unique(rows[x].astype(float)))
    apart = 0.4 * gaps.min(initial=gaps.sum() / 8) / len(lines) * (rows["p05"] < rows["p95"]).any()
    drawn = {}
    for place, (number, group) in enumerate(lines.items()):
        line = group.sort_values(x)
        places = line[x].to_numpy() + apart * (place - (len(lines) - 1) / 2)
        look = COLOURS[number % len(COLOURS)], MARKERS[number % len(MARKERS)]
        drawn[number] = curve(axes, line, places, *look)
    axes.update_datalim([(rows[x].min(), 0), (rows[x].max(), 0)])
    return drawn


def curve(axes: Axes, rows: pd.DataFrame, places: ArrayLike, colour: str, marker: str) -> Line2D:
    axes.vlines(places, *_whiskers(rows), color=colour, alpha=0.4, linewidth=1.6)
    _rings(axes, places, _if_taken(rows), colour)
    values, every = rows["estimate"].to_numpy(), 1 + len(rows) // 25
    return axes.plot(places, values, color=colour, marker=marker, ms=4, markevery=every)[0]


def points(axes: Axes, named: Mapping[str, pd.DataFrame], x: str) -> None:
    """Scenarios that make no line, each beside its name."""
    rows = pd.concat(group[:1].assign(label=name) for name, group in named.items())
    axes.vlines(rows[x], *_whiskers(rows), color=BLUE, alpha=0.4, linewidth=1.6)
    axes.plot(rows[x], rows["estimate"], "o", color=BLUE, ms=5)
    _rings(axes, rows[x], _if_taken(rows), BLUE)
    # Points that nearly coincide share a label, or their names would overprint.
    level = (rows["estimate"] * 20 / (rows["estimate"].abs().max() or 1)).round()
    for _, near in rows.groupby([rows[x], level]):
        (text,) = wrapped("; ".join(near["label"]), 24, 1)
        place = near[x].iloc[0], near["estimate"].mean()
        axes.annotate(text, place, (2, 3), textcoords="offset points", size=8, rotation=25)
    axes.margins(0.12)
    axes.update_datalim([(rows[x].min(), 0)])


def columns(axes: Axes, rows: pd.DataFrame) -> None:
    """A distribution, as one shape and one broken line: a mark apiece is slow for hundreds."""
    values, chances = rows["value"].to_numpy(), rows["estimate"].to_numpy()
    half = 0.42 * (np.diff(values).min() if len(rows) > 1 else 1)
    sides = values[:, np.newaxis] + half * np.array([-1, -1, 1, 1])
    corners = np.dstack([sides, np.outer(chances, [0, 1, 1, 0])])
    shape = Path.make_compound_path_from_polys(corners)
    axes.add_collection(PathCollection([shape], color=BLUE, linewidth=0.8))
    ends = np.column_stack([*_whiskers(rows), np.full(len(rows), np.nan)])
    axes.plot(values.repeat(3), ends.ravel(), color=INK, linewidth=1, solid_capstyle="butt")
    _rings(axes, values, _if_taken(rows), INK)
    axes.update_datalim([(values[0] - 1, 0), (values[-1] + 1, 0)] if len(rows) < 3 else [])


def has_rings(rows: pd.DataFrame) -> bool:
    return bool(np.isfinite(_if_taken(rows)).any())


def _if_taken(rows: pd.DataFrame) -> Floats:
    return rows[IF_TAKEN].to_numpy(float) if IF_TAKEN in rows else np.full(len(rows), np.nan)


def _rings(axes: Axes, across: ArrayLike, up: ArrayLike, colour: str) -> None:
    """Where the values would be if tied choices were taken."""
    if np.isfinite(np.add(across, up)).any():
        axes.plot(across, up, "o", ms=6, markerfacecolor="white", markeredgecolor=colour, zorder=3)


def _whiskers(rows: pd.DataFrame) -> tuple[Floats, Floats]:
    """The middle 90% of an average's trials, or else the 95% interval."""
    exact, p05, p95, low, high = (
        rows[name].to_numpy() for name in ("exact", "p05", "p95", "ci_low", "ci_high")
    )
    # What cannot happen has no interval worth drawing, and one would set the scale of the axis.
    high = np.where((exact == 0) & (low == 0), 0, high)
    return np.where(np.isnan(p05), low, p05), np.where(np.isnan(p05), high, p95)
