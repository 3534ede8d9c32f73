"""A picture of best play."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator

from analysis.catalogue.wording import captioned, joined, listing, mid_sentence, spaced
from analysis.design.captions import blank, left_out, reading_of
from analysis.design.choosing import Decision
from analysis.design.policy_map import PolicyMap
from analysis.display.style import BLUE, Chart, add_legend, chart, is_narrow, wrapped
from analysis.display.views import records
from sims.arrays import Floats

_SHADED = "A shade between the two means that other things count too."
_MAX_PANELS = 4
_DECLINED, _TIED = "#F5D9A8", "#D4D4D8"
_SHADES = LinearSegmentedColormap.from_list("taken", [_DECLINED, BLUE]).with_extremes(under=_TIED)


def plot_choices(table: pd.DataFrame, *, title: str | None = None) -> Chart:
    """Where best play takes each choice of `choices`, by the variables that decide it."""
    maps = table.attrs.get("policies", {})
    rows = dict(zip(table.index, _placed(table), strict=True))
    drawn = [(row, maps[n]) for n, row in rows.items() if n in maps]
    if not drawn:
        return blank(title or ". ".join(map(_advice, list(rows.values())[:_MAX_PANELS])), table)
    reading = reading_of(
        table,
        "Best play wherever the choice comes up.",
        "" if all(each.is_whole for _, each in drawn) else _SHADED,
        left_out(len(drawn), "choices", _MAX_PANELS, "first"),
    )
    drawn = drawn[:_MAX_PANELS]
    heights = [0.6 if len(each.names) == 1 else 2.8 for _, each in drawn]
    height = 0.4 + sum(heights) + 0.8 * len(drawn)
    with chart(title or _advice(drawn[0][0]), reading, height) as picture:
        panels = picture.subplots(len(drawn), squeeze=False, height_ratios=heights)
        for axes, (row, each) in zip(panels.flat, drawn, strict=True):
            _draw(axes, each)
            heading = wrapped(_heading(row, each), 44 if is_narrow() else 95, 3)
            axes.set_title("\n".join(heading), size=9.5)
        colours = {"take it": BLUE, "decline": _DECLINED}
        if any((each.offered & np.isnan(each.taken)).any() for _, each in drawn):
            colours["no difference"] = _TIED
        add_legend(picture, {label: Patch(color=colour) for label, colour in colours.items()})
    return picture


def _placed(table: pd.DataFrame) -> list[dict[str, Any]]:
    """Each row, with `where` it is in the sweep."""
    inputs = table.loc[:, :"choice"].columns[:-1]
    swept = [name for name in inputs if table[name].nunique(dropna=False) > 1]
    return [row | {"where": listing({name: row[name] for name in swept})} for row in records(table)]


def _advice(row: dict[str, Any]) -> str:
    advice: str = row["advice"].rstrip(".")
    return f"With {row['where']}, {mid_sentence(advice)}" if row["where"] else advice


def _heading(row: dict[str, Any], policy: PolicyMap) -> str:
    how = "decided by" if policy.is_whole else "decided mostly by"
    how = how if row["verdict"] == Decision.DEPENDS else f"{row['verdict']}; shown by"
    choice = captioned(row["choice"]) + (f" ({row['where']})" if row["where"] else "")
    return f"{choice}: {how} {joined([spaced(name) for name in policy.names])}"


def _draw(axes: Axes, policy: PolicyMap) -> None:
    """The variable with more values runs across."""
    order = sorted(range(len(policy.names)), key=lambda n: -len(policy.values[n]))
    shades = np.where(policy.offered & np.isnan(policy.taken), -1, policy.taken)
    grid = np.atleast_2d(shades.transpose(order[::-1]))
    across, up = [*(_edges(policy.values[n]) for n in order), np.array([0, 1])][:2]
    axes.pcolormesh(across, up, grid, cmap=_SHADES, vmin=0, vmax=1, rasterized=grid.size > 400)
    axes.grid(visible=False)
    axes.set_yticks([])
    for axis, n in zip((axes.xaxis, axes.yaxis), order, strict=False):
        axis.set_label_text(captioned(policy.names[n]))
        axis.set_major_locator(MaxNLocator(12, steps=[1, 2, 5, 10], integer=True))


def _edges(values: Floats) -> Floats:
    half = np.diff(values).min() / 2
    return np.concatenate([values[:1] - half, (values[:-1] + values[1:]) / 2, values[-1:] + half])
