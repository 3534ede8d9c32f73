"""Pictures of a study's results."""

import math
from collections.abc import Sequence
from itertools import cycle
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from analysis.catalogue.declaration import Input
from analysis.catalogue.register import STUDIES
from analysis.catalogue.wording import (
    amount,
    captioned,
    cell_text,
    figure,
    mid_sentence,
    percent,
    spaced,
)
from analysis.display.style import BLUE, COLOURS, INK, MARKERS, Chart, chart, label_rows, scale
from analysis.display.views import best, records, varying
from sims import InputError
from sims.values import about, choose

_MAX_LINES = 14
_MAX_BARS = 40
_MAX_PANELS = 9


def plot(
    table: pd.DataFrame,
    metric: str | Sequence[str] | None = None,
    *,
    x: str | None = None,
    panels: str | None = None,
    spread: bool = True,
    title: str | None = None,
) -> Chart:
    """A sweep as curves: `metric` against the input `x`, with a line for each other scenario.

    Several metrics get a panel each, and so does each value of the input named by `panels`. A
    sweep over names alone is drawn as bars. Without `spread`, the whiskers on an average show
    its 95% interval instead of the middle 90% of trials.
    """
    if table.empty or "estimate" not in table or "value" in table:
        raise InputError("plot takes a study's results; for a distribution use plot_distribution.")
    names = [metric] if isinstance(metric, str) else list(metric or table["metric"][:1])
    metrics = [choose(name, dict.fromkeys(table["metric"]), "metric") for name in names]
    rows = table[table["metric"].isin(metrics)]
    rows = rows if spread else rows.assign(p05=np.nan)
    swept = varying(rows)
    with about("panels"):
        panels = panels and choose(panels, rows.columns, "input")
    asked = x
    numbers = [name for name in swept if name != panels and _is_axis(rows[name])]
    x = (
        choose(x, rows.columns, "input")
        if x
        else max(numbers, key=lambda n: rows[n].nunique(), default=None)
    )
    if x and x != asked and rows[x].nunique() == 2 < len(rows) / len(metrics) <= 12:
        x = None  # Two points make a poor line.
    x = x if x and _is_axis(rows[x]) else None
    lines = _telling_apart(rows, [name for name in (x, panels) if name], swept)
    parts = [
        (name, part)
        for each in metrics
        for name, part in _groups(rows[rows["metric"] == each], [panels] if panels else [])
    ]
    series = len(_groups(rows, lines))
    if series > (_MAX_LINES if x else _MAX_BARS) or len(parts) > _MAX_PANELS:
        raise InputError(
            f"these scenarios are too many for one plot, which holds {_MAX_LINES} lines or "
            f"{_MAX_BARS} bars in each of {_MAX_PANELS} panels. Sweep fewer."
        )
    point = _point(
        table, pd.concat([part for _, part in parts]), x, [*filter(None, [panels]), *lines]
    )
    peaks = [part["estimate"].max() for _, part in parts]
    alike = len(metrics) == 1 and (rows["unit"].iloc[0] == "chance" or max(peaks) < 3 * min(peaks))
    across = len(parts) if len(parts) <= 3 else 2 if len(parts) == 4 else 3
    down = math.ceil(len(parts) / across)
    height = (3.1 if down == 1 else 2.4 * down) if x else (0.8 + 0.35 * series) * down
    height += 0.25 * math.ceil(series / 3) if x and series > 1 else 0
    with chart(title or point, _how_to_read(rows), height) as picture:
        grid = picture.subplots(
            down, across, sharex=alike and not x, sharey=alike or not x, squeeze=False
        )
        for axes, (name, part) in zip(grid.flat, parts, strict=False):
            axes.set_title(name)
            if x:
                _curves(axes, part, x, lines)
            else:
                _bars(axes, part, [name for name, _ in _groups(part, lines)])
            scale(axes.yaxis if x else axes.xaxis, _label(table, part), part["unit"].iloc[0])
            if x and len(metrics) == 1 and axes not in grid[:, 0]:
                axes.set_ylabel("")
        for unused in grid.flat[len(parts) :]:
            unused.remove()
        if x and series > 1:
            handles, labels = grid[0, 0].get_legend_handles_labels()
            columns = max(1, min(5, 95 // (max(map(len, labels)) + 7)))
            picture.legend(handles, labels, loc="outside lower center", ncols=columns, fontsize=9)
    return picture


def plot_distribution(table: pd.DataFrame, *, title: str | None = None) -> Chart:
    """The chance of each value, from a study run with `distribution=`."""
    if "value" not in table or table["value"].isna().all():
        raise InputError("there is no distribution to plot: run the study with distribution=.")
    groups = _groups(table, _telling_apart(table, ["value"], varying(table)))
    if len(groups) > _MAX_LINES:
        raise InputError(f"{len(groups)} scenarios are too many for one plot. Sweep fewer.")
    label, unit = (
        _label(table, table),
        table.attrs.get("units", {}).get(table["metric"].iloc[0], ""),
    )
    unit = "1 is yes" if unit == "chance" else unit
    reached = groups[0][1]["estimate"].cumsum()
    middle, most = (groups[0][1]["value"][reached >= share].iloc[0] for share in (0.5, 0.95))
    point = f"{label}: half are {figure(middle, unit)} or less, and 95% are {amount(most)} or less"
    point += f" ({groups[0][0]})" if len(groups) > 1 else ""
    reading = "Whiskers are 95% intervals, often too small to see. The rarest 0.2% is left off."
    with chart(title or point, reading, 3.0 + 0.3 * (len(groups) > 1)) as picture:
        axes = picture.subplots()
        for (name, group), colour, marker in zip(groups, cycle(COLOURS), cycle(MARKERS)):
            total = group["estimate"].cumsum()
            part = group[(total > 0.001) & (total - group["estimate"] < 0.999)]
            if len(groups) == 1:
                width = 0.85 * (part["value"].diff().min() if len(part) > 1 else 1)
                axes.bar(part["value"], part["estimate"], width, color=colour)
            else:
                axes.plot(
                    part["value"], part["estimate"], marker=marker, ms=4, color=colour, label=name
                )
            axes.vlines(part["value"], part["ci_low"], part["ci_high"], color=INK, linewidth=1)
        axes.set_ylim(bottom=0)
        axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
        scale(axes.xaxis, label, unit)
        scale(axes.yaxis, "Share of trials", "chance")
        if len(groups) > 1:
            picture.legend(loc="outside lower center", ncols=3, fontsize=9)
    return picture


def plot_voyage(table: pd.DataFrame, *, title: str | None = None) -> Chart:
    """How one voyage ends, and on which legs it goes wrong."""
    if list(table["metric"]).count("arrived") != 1:
        raise InputError("plot_voyage takes the results of one voyage under one rule set.")
    arrived = table[table["metric"] == "arrived"]
    mishaps = table[table["metric"].str.contains("_on_leg_") & (table["estimate"] > 0)]
    mishaps = mishaps.loc[mishaps["estimate"].nlargest(12).index].sort_index()
    words = {
        row["metric"]: spaced(row["metric"]).replace("dead", "a mage dies")
        for row in records(mishaps)
    }
    point = f"{table['file'].iloc[0]} arrives {percent(arrived['estimate'].iloc[0])} of the time"
    if len(mishaps):
        point += (
            f"; the likeliest mishap: {words[mishaps['metric'].iloc[mishaps['estimate'].argmax()]]}"
        )
    reading = "Whiskers are 95% intervals. A death need not end the voyage; the other mishaps do."
    with chart(title or point, reading, 1.1 + 0.33 * len(mishaps)) as picture:
        axes = picture.subplots()
        labels = ["Arrived", *(text.capitalize() for text in words.values())]
        _bars(axes, pd.concat([arrived, mishaps]), labels, [BLUE] + [COLOURS[1]] * len(mishaps))
        scale(axes.xaxis, "Share of voyages", "chance")
    return picture


def _is_axis(column: pd.Series) -> bool:
    return column.dtype.kind in "if" and bool(column.notna().all())


def _telling_apart(rows: pd.DataFrame, taken: list[str], swept: list[str]) -> list[str]:
    """The swept inputs that are needed, beside those taken, to tell the scenarios apart."""
    chosen = list(taken)
    # A sheet's own columns come last, and one that names each row is the best label.
    for name in sorted(swept, key=lambda name: name in _declared(rows) or "." in name):
        distinct = len(rows[chosen].drop_duplicates()) if chosen else 1
        if name not in chosen and len(rows[[*chosen, name]].drop_duplicates()) > distinct:
            chosen.append(name)
    return chosen[len(taken) :]


def _groups(rows: pd.DataFrame, by: list[str]) -> list[tuple[str, pd.DataFrame]]:
    if not by:
        return [("", rows)]
    return [
        (", ".join(_named(rows, name, cell) for name, cell in zip(by, cells, strict=True)), group)
        for cells, group in rows.groupby(by, sort=False, dropna=False)
    ]


def _named(rows: pd.DataFrame, name: str, cell: object) -> str:
    declared = _declared(rows).get(name)
    text = spaced(cell_text(cell)) or (declared.unset if declared else "none")
    is_modifier = name.endswith(("bonus", "save")) and not text.startswith("-")
    return f"{spaced(name.rpartition('.')[2])}: {'+' * is_modifier}{text}"[:60]


def _declared(rows: pd.DataFrame) -> dict[str, Input]:
    study = STUDIES.get(rows["study"].iloc[0])
    return {each.name: each for each in study.inputs} if study else {}


def _label(table: pd.DataFrame, part: pd.DataFrame) -> str:
    name = part["metric"].iloc[0]
    return str(table.attrs.get("labels", {}).get(name, captioned(name)))


def _curves(axes: Axes, part: pd.DataFrame, x: str, lines: list[str]) -> None:
    groups, spreads = _groups(part, lines), part["p05"].notna().any()
    # Lines with whiskers stand a little apart, so that the whiskers do not hide each other.
    gaps = np.diff(np.unique(part[x].astype(float)))
    apart = 0.4 * gaps.min(initial=gaps.sum() / 8) / len(groups) * (part["p05"] < part["p95"]).any()
    for number, (name, group) in enumerate(groups):
        line, colour = group.sort_values(x), COLOURS[number % len(COLOURS)]
        places = line[x] + apart * (number - (len(groups) - 1) / 2)
        low, high = (line["p05"], line["p95"]) if spreads else (line["ci_low"], line["ci_high"])
        axes.vlines(places, low, high, color=colour, alpha=0.4, linewidth=1.6)
        marks: dict[str, Any] = {
            "marker": MARKERS[number % len(MARKERS)],
            "ms": 4,
            "markevery": 1 + len(line) // 25,
        }
        axes.plot(places, line["estimate"], color=colour, label=name, **marks)
    whole = part[x].dtype.kind == "i"
    axes.xaxis.set_major_locator(MaxNLocator("auto", integer=whole, steps=[1, 2, 5, 10]))
    declared = _declared(part).get(x)
    scale(axes.xaxis, x if "." in x else captioned(x), declared.unit if declared else "")
    axes.update_datalim([(part[x].min(), 0)])
    axes.autoscale_view()


def _bars(
    axes: Axes, part: pd.DataFrame, labels: list[str], colours: Sequence[str] = (BLUE,)
) -> None:
    rows = records(part)[: len(labels)]
    ends = np.array(
        [
            (r["ci_low"], r["ci_high"]) if math.isnan(r["p05"]) else (r["p05"], r["p95"])
            for r in rows
        ]
    )
    values = np.array([row["estimate"] for row in rows])
    axes.barh(range(len(rows)), values, 0.62, color=colours)
    axes.hlines(range(len(rows)), *ends.T, color=INK, linewidth=1.2)
    for place, (row, value) in enumerate(zip(rows, best(part), strict=False)):
        tip = np.nan_to_num(np.fmax(ends[place, 1], row["estimate"]))
        text = percent(value) if row["unit"] == "chance" else amount(value)
        axes.annotate(text, (tip, place), (5, 0), textcoords="offset points", va="center", size=9)
    axes.margins(x=0.14)
    if rows[0]["unit"] == "chance":
        axes.set_xticks(
            [tick for tick in axes.get_xticks() if 0 <= tick <= min(1, axes.get_xlim()[1])]
        )
    label_rows(axes, labels)


def _point(table: pd.DataFrame, rows: pd.DataFrame, x: str | None, others: list[str]) -> str:
    """The first metric's lowest and highest, and where they are. With lines, where they end."""
    rows = rows[rows["metric"] == rows["metric"].iloc[0]].dropna(subset="estimate")
    if rows.empty:
        return "These scenarios have no mean: see the notes in the table"
    label, unit = _label(table, rows), rows["unit"].iloc[0]
    at = f"At {_named(rows, x, rows[x].max()).replace(':', '')}, " if x and others else ""
    rows = rows[rows[x] == rows[x].max()] if at else rows
    ends = rows.sort_values("estimate", kind="stable").iloc[[0, -1]]
    least, most = (figure(value, unit) for value in best(ends))
    start = f"{at}{mid_sentence(label)}" if at else label
    if least == most:
        return f"{start} is {least}"
    where = [
        ", ".join(_named(rows, name, row[name]) for name in others or [str(x)])
        for row in records(ends)
    ]
    return f"{start} runs from {least} ({where[0]}) to {most} ({where[1]})"


def _how_to_read(rows: pd.DataFrame) -> str:
    if (rows["ci_low"] == rows["ci_high"]).all():
        return "The dice make no difference here."
    spreads = rows["p05"].notna()
    means = ["Whiskers on averages hold the middle 90% of trials."] * bool(spreads.any())
    which = "Chances" if spreads.any() else "Estimates"
    chances = [f"{which} have 95% intervals, often too small to see."] * (not spreads.all())
    return " ".join([*means, *chances, f"{rows['trials'].min():,} trials for each scenario."])
