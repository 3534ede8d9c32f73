"""A picture of best play."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator

from analysis.catalogue.wording import captioned, joined, spaced
from analysis.design.plots import blank, left_out, reading_of
from analysis.design.policy_map import PolicyMap
from analysis.display.style import BLUE, Chart, add_legend, chart, is_narrow, wrapped
from analysis.display.views import records

_MAX_PANELS = 4
_DECLINED = "#F5D9A8"
_SHADES = LinearSegmentedColormap.from_list("taken", [_DECLINED, BLUE])


def plot_choices(table: pd.DataFrame, *, title: str | None = None) -> Chart:
    """Where best play takes each choice of `choices`, by the variables that decide it."""
    maps = table.attrs.get("policies", {})
    rows = [(row, maps[n]) for n, row in zip(table.index, records(table), strict=True) if n in maps]
    if not rows:
        advice = " ".join(dict.fromkeys(table["advice"]))
        return blank(title or advice.rstrip("."), table)
    reading = reading_of(
        table,
        "Best play wherever the choice comes up; white is where it does not.",
        "A shade between the two means that other things count too."
        * any(not each.is_whole for _, (_, each) in rows),
        left_out(len(rows), "choices", _MAX_PANELS, "first"),
    )
    rows = rows[:_MAX_PANELS]
    heights = [0.6 if len(each.names) == 1 else 2.8 for _, (_, each) in rows]
    first, (scenario, _) = rows[0]
    point = f"With {scenario}: " * bool(scenario) + first["advice"].rstrip(".")
    with chart(title or point, reading, 0.4 + sum(heights) + 0.8 * len(rows)) as picture:
        panels = picture.subplots(len(rows), squeeze=False, height_ratios=heights)
        for axes, (row, (where, each)) in zip(panels.flat, rows, strict=True):
            _draw(axes, each)
            heading = wrapped(_heading(row, where, each), 44 if is_narrow() else 95, 3)
            axes.set_title("\n".join(heading), size=9.5)
        add_legend(picture, {"take it": Patch(color=BLUE), "decline": Patch(color=_DECLINED)})
    return picture


def _heading(row: dict[str, Any], where: str, policy: PolicyMap) -> str:
    how = "decided by" if policy.is_whole else "decided mostly by"
    choice = captioned(row["choice"]) + (f" ({where})" if where else "")
    return f"{choice}: {how} {joined([spaced(name) for name in policy.names])}"


def _draw(axes: Axes, policy: PolicyMap) -> None:
    """The variable with more values runs across."""
    order = sorted(range(len(policy.names)), key=lambda n: -len(policy.values[n]))
    grid = np.atleast_2d(policy.taken.transpose(order[::-1]))
    across, up = [*(_edges(policy.values[n]) for n in order), np.array([0, 1])][:2]
    axes.pcolormesh(across, up, grid, cmap=_SHADES, vmin=0, vmax=1, rasterized=grid.size > 400)
    axes.grid(visible=False)
    axes.set_yticks([])
    for axis, n in zip((axes.xaxis, axes.yaxis), order, strict=False):
        axis.set_label_text(captioned(policy.names[n]))
        axis.set_major_locator(MaxNLocator(12, steps=[1, 2, 5, 10], integer=True))


def _edges(values: np.typing.NDArray[Any]) -> np.typing.NDArray[Any]:
    half = np.diff(values).min() / 2
    return np.concatenate([values[:1] - half, (values[:-1] + values[1:]) / 2, values[-1:] + half])
