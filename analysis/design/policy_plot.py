"""A picture of best play."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.axis import Axis, YAxis
from matplotlib.collections import PolyCollection
from matplotlib.colors import LinearSegmentedColormap, to_rgb
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator

from analysis.catalogue.wording import captioned, joined, listing, mid_sentence, spaced
from analysis.design.captions import blank, left_out, reading_of
from analysis.design.cues import Cue, Margin
from analysis.design.findings import Decision
from analysis.design.policy_map import PolicyMap
from analysis.display.choices import advice_on, choice_of, option_of
from analysis.display.style import (
    BLUE,
    COLOURS,
    INK,
    Chart,
    add_legend,
    chart,
    is_narrow,
    wrapped,
)
from analysis.display.views import records
from sims.arrays import Floats
from sims.solve.margins import LARGEST

Record = dict[str, Any]

_SHADED = "A shade between the two means that other things count too."
_SPLIT = "Each bar is split by how often each option is picked there."
_MAX_PANELS = 4
_MAX_TICKS = 12
_MAX_PARTED = 40  # Bars along an axis, with gaps between them.
_MAX_TITLE = 150
_DECLINED, _TIED = "#F5D9A8", "#D4D4D8"
_SHADES = LinearSegmentedColormap.from_list("taken", [_DECLINED, BLUE]).with_extremes(under=_TIED)


def plot_choices(table: pd.DataFrame, *, title: str | None = None) -> Chart:
    """How best play makes each choice of `choices`, by what its advice goes by."""
    maps, drawn = table.attrs.get("policies", {}), []
    choices = _by_choice(table)
    for rows in choices:
        drawn += [(rows, maps[row["number"]]) for row in rows if row["number"] in maps]
    if not drawn:
        return blank(title or ". ".join(map(_advice, choices[:_MAX_PANELS])), table)
    reading = reading_of(
        table,
        "It covers every case in which the choice can come up, even after a mistake.",
        _SPLIT if any(each.options for _, each in drawn) else "",
        "" if all(each.is_whole or each.options for _, each in drawn) else _SHADED,
        left_out(len(drawn), "choices", _MAX_PANELS, "first"),
    )
    drawn = drawn[:_MAX_PANELS]
    heights = [_height(each) for _, each in drawn]
    height = 0.4 + sum(heights) + 0.8 * len(drawn)
    with chart(title or _title([rows for rows, _ in drawn]), reading, height) as picture:
        panels = picture.subplots(len(drawn), squeeze=False, height_ratios=heights)
        for axes, (rows, each) in zip(panels.flat, drawn, strict=True):
            (_draw_options if each.options else _draw_yes_or_no)(axes, each)
            axes.grid(visible=False)
            heading = wrapped(_heading(rows[0], each), 36 if is_narrow() else 85, 3)
            axes.set_title("\n".join(heading), size=9.5)
        if plain := [each for _, each in drawn if not each.options]:
            colours = {"take it": BLUE, "decline": _DECLINED}
            if any((each.offered & np.isnan(each.taken)).any() for each in plain):
                colours["no difference"] = _TIED
            add_legend(picture, {label: Patch(color=colour) for label, colour in colours.items()})
    return picture


def _by_choice(table: pd.DataFrame) -> list[list[Record]]:
    """The rows of each choice, each with its `number` and `where` it is in the sweep."""
    inputs = table.loc[:, :"choice"].columns[:-1]
    swept = [name for name in inputs if table[name].nunique(dropna=False) > 1]
    groups: dict[object, list[Record]] = {}
    for number, row in zip(table.index, records(table), strict=True):
        where = listing({name: row[name] for name in swept})
        groups.setdefault((where, row["choice"]), []).append(
            row | {"where": where, "number": number}
        )
    return list(groups.values())


def _advice(rows: list[Record]) -> str:
    advice, where = advice_on(rows).rstrip("."), rows[0]["where"]
    return f"With {where}, {mid_sentence(advice)}" if where else advice


def _title(choices: list[list[Record]]) -> str:
    """The first choice's advice. For options, which take longer to say, just the verdicts."""
    if not option_of(choices[0][0]):
        return _advice(choices[0])
    where = choices[0][0]["where"]
    rows = [row for own in choices for row in own if row["where"] == where and option_of(row)]
    judged = (row["advice"] for row in rows if row["verdict"] != Decision.DEPENDS)
    verdicts = ". ".join(dict.fromkeys(text.partition(". ")[0].rstrip(".") for text in judged))
    names = joined([*dict.fromkeys(spaced(row["choice"]) for row in rows)])
    words = verdicts or f"Every option of {names} has its use"
    words = words if len(words) < _MAX_TITLE else f"Not every option of {names} has a use"
    return f"With {where}, {mid_sentence(words)}" if where else words


def _heading(row: Record, policy: PolicyMap) -> str:
    how = "decided by" if policy.is_whole else "decided mostly by"
    if policy.options:
        how = "by" if policy.is_whole else "averaged, by"
    elif row["verdict"] != Decision.DEPENDS:
        how = f"{row['verdict']}; shown by"
    choice = captioned(choice_of(row)) + (f" ({row['where']})" if row["where"] else "")
    return (
        f"{choice}: {how} {joined([cue.label for cue in policy.axes])}" if policy.axes else choice
    )


def _height(policy: PolicyMap) -> float:
    return 2.8 if policy.axes[1:] else 1.7 if policy.options else 0.6


def _order(policy: PolicyMap) -> list[int]:
    """The cue with more values runs across."""
    return sorted(range(len(policy.axes)), key=lambda n: -len(policy.axes[n].values))


def _draw_yes_or_no(axes: Axes, policy: PolicyMap) -> None:
    order = _order(policy)
    shades = np.where(policy.offered & np.isnan(policy.taken), -1, policy.taken)
    grid = np.atleast_2d(shades.transpose(order[::-1]))
    across, up = _lay_out(axes, [policy.axes[n] for n in order])
    axes.pcolormesh(across, up, grid, cmap=_SHADES, vmin=0, vmax=1, rasterized=grid.size > 400)


def _draw_options(axes: Axes, policy: PolicyMap) -> None:
    """Each cell is a stacked bar."""
    order = _order(policy)
    across, up = _lay_out(axes, [policy.axes[n] for n in order])
    shares = policy.taken.transpose([*order, -1]).reshape(len(across) - 1, len(up) - 1, -1)
    tops, is_roomy = shares.cumsum(axis=-1), max(shares.shape[:2]) <= _MAX_TICKS
    gap, patches = 0.04 if max(shares.shape[:2]) <= _MAX_PARTED else 0, []
    for option, colour in enumerate(_colours(policy)):
        x, y = np.nonzero(shares[..., option] > 1e-9)
        width, height = np.diff(across)[x], np.diff(up)[y] * (1 - gap * (len(up) > 2))
        left, right = across[x] + gap * width, across[x + 1] - gap * width
        top = up[y] + height * tops[x, y, option]
        bottom = top - height * shares[x, y, option]
        corners = np.array([[left, bottom], [right, bottom], [right, top], [left, top]])
        bars = PolyCollection(list(corners.transpose(2, 0, 1)), facecolors=[colour], linewidths=0)
        bars.set(rasterized=len(x) > 400, antialiased=False)
        axes.add_collection(bars)
        patches.append(Patch(color=colour, label=spaced(policy.options[option])))
        ink = INK if np.dot(colour, [0.3, 0.6, 0.1]) > 0.55 else "white"
        for n in np.flatnonzero((top - bottom) / (up[-1] - up[0]) > 0.08) if is_roomy else ():
            words = policy.options[option] if policy.is_an_amount and len(up) > 2 else ""
            middle = (left[n] + right[n]) / 2, (top[n] + bottom[n]) / 2
            words = words or f"{shares[x[n], y[n], option]:.0%}"
            axes.text(*middle, words, color=ink, size=8, ha="center", va="center")
    axes.set(xlim=across[[0, -1]], ylim=up[[0, -1]])
    shown = patches[:: -int(np.ceil(len(patches) / 8))]
    axes.legend(handles=shown, loc="center left", bbox_to_anchor=(1, 0.5), fontsize=9)


def _colours(policy: PolicyMap) -> list[tuple[float, float, float]]:
    count = len(policy.options)
    if policy.is_an_amount or count > len(COLOURS):
        return [to_rgb(colormaps["viridis"](float(it))) for it in np.linspace(0.95, 0.05, count)]
    return [*map(to_rgb, COLOURS[:count])]


def _lay_out(axes: Axes, cues: Sequence[Cue]) -> tuple[Floats, Floats]:
    """Label the axes, and give the edges of the cells along each."""
    axes.set(xticks=[], yticks=[])
    edges = [_marked(axis, cue) for axis, cue in zip((axes.xaxis, axes.yaxis), cues, strict=False)]
    across, up, *_ = *edges, np.array([0.0, 1]), np.array([0.0, 1])
    return across, up


def _marked(axis: Axis, cue: Cue) -> Floats:
    axis.set_label_text(
        "\n".join(wrapped(captioned(cue.label), 34 if isinstance(axis, YAxis) else 70, 2))
    )
    if cue.names or isinstance(cue, Margin):
        labels = [cue.spelt(value) for value in cue.values]
        if isinstance(cue, Margin) and cue.values[-1] > LARGEST:
            labels[-1] = "none"
        step = int(np.ceil(len(labels) / (2 * _MAX_TICKS)))
        axis.set_ticks(range(len(labels))[::-step], labels[::-step])
        return np.arange(-0.5, len(labels), dtype=float)
    values = cue.values
    axis.set_major_locator(MaxNLocator(_MAX_TICKS, steps=[1, 2, 5, 10], integer=True))
    half = np.diff(values).min() / 2
    middles = (values[:-1] + values[1:]) / 2
    return np.concatenate([values[:1] - half, middles, values[-1:] + half], dtype=float)
