"""Pictures of a study's results. A mark, its label and the title all give the same value."""

import math
from collections.abc import Sequence
from itertools import cycle, filterfalse

import numpy as np
import pandas as pd
from matplotlib.lines import Line2D

from analysis.catalogue.declaration import GOAL
from analysis.catalogue.wording import amount, captioned, cell_text, figure, in_words, percent
from analysis.display import marks
from analysis.display.arranging import (
    MAX_LINES,
    Arrangement,
    Marks,
    arrange,
    groups,
    is_axis,
    telling_apart,
)
from analysis.display.drawing import drawable, how_to_read
from analysis.display.endings import has_endings, plot_endings
from analysis.display.heat_map import heat_map
from analysis.display.naming import Names
from analysis.display.pacing import plot_pacing
from analysis.display.style import (
    BLUE,
    COLOURS,
    GREY,
    MARKERS,
    RED,
    Chart,
    add_legend,
    chart,
    is_narrow,
    label_rows,
    scale,
    wrapped,
)
from analysis.display.views import best, records
from analysis.running.crosstab import Grid
from analysis.running.table import varying
from analysis.running.ties import IF_TAKEN
from sims import InputError
from sims.program.measured import GIVEN
from sims.values import about, choose, find

_MAX_PANELS = 9
_MAX_MISHAPS = 12
_TAIL = 0.001


def picture_of(
    table: pd.DataFrame, metric: str | Sequence[str] | None = None, x: str | None = None
) -> Chart:
    """The plot that suits a study's results, whichever way it was asked."""
    if "value" in table:
        if x or not all(find(name, table["metric"][:1]) for name in metrics_in(metric)):
            raise InputError("a distribution is plotted against its own values, and no others.")
        return plot_distribution(table)
    if "pace" in table.attrs and not metric and not x:
        return plot_pacing(table)
    if not metric and not table["metric"].is_unique:
        metric = table.attrs.get("added")
    is_voyage = set(table["study"]) == {"voyage"}
    if not metric and not x and is_voyage and table["metric"].is_unique:
        return plot_voyage(table)
    if not metric and not x and has_endings(table):
        return plot_endings(table)
    if metric or x or not is_voyage:
        return plot(table, metric or telling_metric(table), x=x)
    chances = table[(table["unit"] == "chance") & (best(table) > 0)]["metric"]
    shown = dict.fromkeys(
        [table["metric"].iloc[0], *filterfalse(Names(table).is_numbered, chances)]
    )
    goal = {GOAL.name} & set(table["metric"])
    return plot(table, [*list(shown)[: 4 - len(goal)], *goal])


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
    sheet, or a sweep over names or dice, is drawn as bars. Without `spread`, the whiskers on an
    average show its 95% interval instead of the middle 90% of trials. A grid is a heat map.
    """
    if grid := Grid.of(table):
        if metric or x or panels:
            raise InputError("a grid's picture is a heat map, which takes no metric, x or panels.")
        return heat_map(grid, title)
    if table.empty or "estimate" not in table or "value" in table:
        raise InputError("plot takes a study's results; for a distribution use plot_distribution.")
    names = Names(table)
    asked = metrics_in(metric) or table["metric"][:1]
    metrics = [choose(name, table["metric"].unique(), "metric") for name in asked]
    rows = drawable(table[table["metric"].isin(metrics)])
    rows = rows if spread else rows.assign(p05=np.nan)
    with about("panels"):
        split = [_column(rows, panels)] if panels else []
    if x := x and _column(rows, x):
        numbers = pd.to_numeric(rows[x], errors="coerce")  # A sheet's own columns are text.
        rows = rows.assign(**{x: numbers}) if is_axis(numbers) else rows
    layout = arrange(rows, names, x, split)
    parts = [
        each for name in metrics for each in groups(rows[rows["metric"] == name], names, split)
    ]
    if len(parts) > _MAX_PANELS:
        raise InputError(
            f"{len(parts)} panels are too many for one plot, which holds {_MAX_PANELS}."
        )
    series = [name for name, _ in groups(rows, names, layout.series)]
    across = 1 if is_narrow() else len(parts) if len(parts) <= 3 else 2 if len(parts) == 4 else 3
    down = math.ceil(len(parts) / across)
    height = (3.1 if down == 1 else 2.4 * down) if layout.x else (0.8 + 0.3 * len(series)) * down
    point = title or _point(rows[rows["metric"] == metrics[0]], names, layout, split)
    hidden = layout.marks is Marks.LINES and any(_overlap(part, names, layout) for _, part in parts)
    remarks = ["Some lines coincide."] if hidden else []
    with chart(point, how_to_read(rows, *remarks), height) as picture:
        _draw_panels(picture, parts, (down, across), names, layout, series)
    return picture


def plot_distribution(table: pd.DataFrame, *, title: str | None = None) -> Chart:
    """The chance of each value, from a study run with `distribution=`."""
    if "value" not in table:
        raise InputError("there is no distribution to plot: run the study with distribution=.")
    names, rows = Names(table), drawable(table)
    every = groups(rows, names, telling_apart(rows, names, ["value"], varying(rows)))
    drawn = [(name, part) for name, part in every if part["value"].notna().any()]
    if not drawn:
        why = " ".join(dict.fromkeys(map(cell_text, table["note"])))
        raise InputError(f"there is no distribution to plot. {why}".strip())
    if len(drawn) > MAX_LINES:
        raise InputError(f"{len(drawn)} scenarios are too many for one plot. Sweep fewer.")
    label, unit = names.metric(rows["metric"].iloc[0]), names.unit(rows["metric"].iloc[0])
    tied = ", with tied choices declined" if marks.has_rings(drawn[0][1]) else ""
    point = f"{label}{tied}: {_bulk(drawn[0][1], unit)}"
    point += f" ({drawn[0][0]})" if len(every) > 1 else ""
    kept = {name: _without_tails(part) for name, part in drawn}
    is_cut = any(len(kept[name]) < len(part) for name, part in drawn)
    remarks = [f"Up to {_TAIL:.1%} is left off each end."] if is_cut else []
    remarks += [f"There is none for {name}." for name, _ in every if name not in kept][:3]
    with chart(title or point, how_to_read(rows, *remarks), 3.0) as picture:
        axes = picture.subplots()
        if len(every) == 1:
            marks.columns(axes, *kept.values())
        else:
            looks = zip(kept.items(), cycle(COLOURS), cycle(MARKERS))
            lines = {n: marks.curve(axes, part, part["value"], *look) for (n, part), *look in looks}
            add_legend(picture, lines)
        axes.set_ylim(bottom=0)
        is_whole = bool((rows["value"].dropna() % 1 == 0).all())
        scale(axes.xaxis, label, "1 is yes" if unit == "chance" else unit, is_whole=is_whole)
        scale(axes.yaxis, "Share of trials", "chance", most=1)
    return picture


def plot_voyage(table: pd.DataFrame, *, title: str | None = None) -> Chart:
    """How one voyage ends, and on which legs it goes wrong."""
    if "file" not in table or "value" in table or table.empty or not table["metric"].is_unique:
        raise InputError("plot_voyage takes the results of one voyage under one rule set.")
    names, rows = Names(table), drawable(table).reset_index(drop=True)
    first, rest = rows[:1], rows[1:]
    rest = rest[(rest["unit"] == "chance") & (rest["estimate"] > 0) & (rest["metric"] != GIVEN)]
    by_leg = rest[rest["metric"].map(names.is_numbered).astype(bool)]
    is_split = [by_leg["metric"].str.startswith(f"{name}_").any() for name in rest["metric"]]
    others = rest[~np.array(is_split, bool)].drop(index=by_leg.index, errors="ignore")
    mishaps = by_leg.nlargest(_MAX_MISHAPS, "estimate")
    point = f"{rows['file'][0]}: {in_words(rows['metric'][0])} {percent(rows['estimate'][0])}"
    if len(mishaps):
        worst = records(mishaps)[0]
        point += f". Likeliest mishap: {in_words(worst['metric'])}, {percent(worst['estimate'])}"
    rarer = len(by_leg) - len(mishaps)
    remarks = [f"{figure(rarer, 'rarer mishaps')} left off."] if rarer else []
    bars = pd.concat([first, mishaps.sort_index(), others])
    if bars["estimate"].sum() > 1.005:
        remarks.append("One voyage can count in several bars.")
    with chart(title or point, how_to_read(bars, *remarks), 0.8 + 0.33 * len(bars)) as picture:
        axes = picture.subplots()
        colours = [BLUE] + [RED] * len(mishaps) + [GREY] * len(others)
        marks.bars(axes, bars, range(len(bars)), colours)
        label_rows(axes, [captioned(name) for name in bars["metric"]])
        scale(axes.xaxis, "Share of voyages", "chance", most=1)
    return picture


def telling_metric(table: pd.DataFrame) -> str:
    """The first metric, unless the sweep leaves it all but unmoved and moves another."""
    levels = best(table).round(9).groupby(table["metric"].to_numpy(), sort=False).nunique()
    return str((levels > levels.max() / 2).idxmax())


def metrics_in(metric: str | Sequence[str] | None) -> list[str]:
    return [metric] if isinstance(metric, str) else list(metric or ())


def _column(rows: pd.DataFrame, name: str) -> str:
    inputs = [*rows.columns[1 : list(rows.columns).index("metric")]]
    return name if name in rows else choose(name, inputs or ["study"], "input")


def _draw_panels(
    picture: Chart,
    parts: list[tuple[str, pd.DataFrame]],
    shape: tuple[int, int],
    names: Names,
    layout: Arrangement,
    series: list[str],
) -> None:
    x, firsts = layout.x, [records(part[:1])[0] for _, part in parts]
    is_one_metric = len({first["metric"] for first in firsts}) == 1
    peaks = [part["estimate"].max() for _, part in parts]
    alike = {first["unit"] for first in firsts} == {"chance"} and (is_one_metric or not x)
    alike = alike or (is_one_metric and bool(max(peaks) < 3 * min(peaks)))
    grid = picture.subplots(*shape, sharex=alike and not x, sharey=alike or not x, squeeze=False)
    lines: dict[int, Line2D] = {}
    for axes, (heading, part), first in zip(grid.flat, parts, firsts, strict=False):
        axes.set_title("\n".join(wrapped(heading, 36 if is_narrow() else 80 // shape[1], 3)))
        each = dict(groups(part, names, layout.series))
        if layout.marks is Marks.BARS:
            drawn = pd.concat(group[:1] for group in each.values())
            marks.bars(axes, drawn, [series.index(name) for name in each])
            label_rows(axes, series, 44 if shape[1] < 3 else 30, 4)
            axes.tick_params(labelbottom=True)
        elif layout.marks is Marks.POINTS:
            marks.points(axes, each, x)
        else:
            lines |= marks.curves(axes, {series.index(n): g for n, g in each.items()}, x)
        most = 1 if first["unit"] == "chance" else math.inf
        is_labelled = not x or not is_one_metric or axes in grid[:, 0]
        label = names.metric(first["metric"])
        scale(axes.yaxis if x else axes.xaxis, label, first["unit"], most=most)
        if x:
            axes.yaxis.label.set_visible(is_labelled)
            unit = names.inputs[x].unit if x in names.inputs else ""
            label = x if names.is_carried(x) else captioned(x)
            scale(axes.xaxis, label, unit, is_whole=part[x].dtype.kind == "i")
    for unused in grid.flat[len(parts) :]:
        unused.remove()
    if len(lines) > 1:
        add_legend(picture, {series[number]: lines[number] for number in sorted(lines)})


def _overlap(part: pd.DataFrame, names: Names, layout: Arrangement) -> bool:
    lines = [line["estimate"].round(9) for _, line in groups(part, names, layout.series)]
    return len(set(map(tuple, lines))) < len(lines)


def _point(rows: pd.DataFrame, names: Names, layout: Arrangement, panels: list[str]) -> str:
    """A title that gives a metric's peak, its lowest and highest values, or where lines end."""
    label, unit = names.metric(rows["metric"].iloc[0]), rows["unit"].iloc[0]
    if marks.has_rings(rows):
        label += ", with tied choices declined"
    rows, others = rows.dropna(subset="estimate"), [*panels, *layout.series]
    if rows.empty:
        return f"{label}: no value here. See the notes in the table"
    x = layout.x if layout.marks is Marks.LINES else ""
    if x and (peak := _peak(rows, names, x, others)):
        return f"{label} {peak}"
    if x and others:
        last = rows[rows[x] == rows[x].max()]
        if len({figure(value, unit) for value in last["estimate"]}) > 1:
            label += f" at {names.heading(x)} {names.cell(x, last[x].tolist()[0])}"
            rows, x = last, ""
    ends = records(rows.sort_values("estimate", kind="stable").iloc[[0, -1]])
    least, most = (figure(row["estimate"], unit) for row in ends)
    if least == most:
        return f"{label}: {least}{' in every case' if len(rows) > 1 else ''}"
    low, high = (
        names.scenario({name: row[name] for name in [*filter(None, [x]), *others]}) for row in ends
    )
    return f"{label}: from {least} ({low}) to {most} ({high})"


def _peak(rows: pd.DataFrame, names: Names, x: str, others: list[str]) -> str:
    """Where the first exact curve that only rises and then only falls has its top, if any does."""
    for name, line in groups(rows.sort_values(x, kind="stable"), names, others):
        steps = np.sign(np.diff(line["exact"].round(9)))
        rises = int((steps > 0).sum())
        if 0 < rises < len(steps) and (steps[rises:] < 0).all():
            top = records(line)[rises]
            where = f"{names.heading(x)} {names.cell(x, top[x])}"
            which = f" ({name})" if others else ""
            return f"peaks at {where}, with {figure(top['exact'], top['unit'])}{which}"
    return ""


def _bulk(part: pd.DataFrame, unit: str) -> str:
    """Where most of a distribution lies."""
    if unit == "chance":
        return percent(part["estimate"][part["value"] == 1].sum())
    if len(part) == 1:
        return f"always {figure(part['value'].iloc[0], unit)}"
    reached = part["estimate"].cumsum() + 1e-12
    middle, most = (part["value"].iloc[(reached >= share).argmax()] for share in (0.5, 0.95))
    if middle == most:
        return f"at least 95% are {figure(most, unit, 2)} or less"
    return f"half are {figure(middle, unit, 2)} or less, and 95% are {amount(most, 5)} or less"


def _without_tails(part: pd.DataFrame) -> pd.DataFrame:
    total = part["estimate"].cumsum()
    is_bulk = (total > _TAIL) & (total - part["estimate"] < 1 - _TAIL)
    return part[is_bulk | (part.get(IF_TAKEN, 0) > _TAIL)]
