"""The picture of a playtest: what was seen, on what the rules expect."""

import math
from collections.abc import Sequence

import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axes import Axes

from analysis.catalogue.wording import amount, captioned, figure
from analysis.design.captions import left_out, marks_on, reading_of
from analysis.display.playtests import FITS, Row, by_rule_set, headline, method, rule_set
from analysis.display.style import (
    BLUE,
    GREY,
    INK,
    RED,
    SKY,
    Chart,
    add_legend,
    chart,
    is_narrow,
    label_rows,
    scale,
    wrapped,
)
from analysis.display.views import as_made
from analysis.running.table import input_columns
from sims import InputError

_MAX_METRICS, _MAX_RULE_SETS = 6, 10
_LUCK = "ordinary luck: 99% of logs"


def plot_playtest(table: pd.DataFrame, *, title: str | None = None) -> Chart:
    """Each total of a log from `playtest`, on the totals that the rules would give."""
    if not {"seen", "verdict"} <= set(table.columns) or table.empty:
        raise InputError("plot_playtest draws a table from playtest, with one row or more.")
    rule_sets, varied = by_rule_set(table := as_made(table)), input_columns(table)
    best = sorted(rule_sets[0], key=lambda row: row["verdict"] == FITS)[:_MAX_METRICS]
    bars = {} if varied else table.attrs.get("bars", {})
    reading = reading_of(
        table,
        method(table),
        left_out(len(rule_sets[0]), "metrics", _MAX_METRICS, "first"),
        left_out(len(rule_sets), "rule sets", _MAX_RULE_SETS, "likeliest"),
    )
    rule_sets = rule_sets[:_MAX_RULE_SETS]
    panels = len(best) + bool(varied)
    across = 1 if is_narrow() or panels == 1 else 2
    down = math.ceil(panels / across)
    height = 2.3 if bars else 1.1 + 0.3 * len(rule_sets)
    with chart(title or headline(table), reading, down * height) as picture:
        grid = list(picture.subplots(down, across, squeeze=False, sharey=bool(varied)).flat)
        for spare in grid[panels:]:
            spare.set_axis_off()
        if varied:
            _likelihoods(grid[0], [rows[0] for rows in rule_sets])
        marks: dict[str, Artist] = {}
        for axes, row in zip(grid[bool(varied) :], best, strict=False):
            if row["metric"] in bars:
                _bars(axes, row, bars[row["metric"]])
            else:
                _ranges(
                    axes, [it for rows in rule_sets for it in rows if it["metric"] == row["metric"]]
                )
            _seen(axes, row, with_verdict=not varied)
            marks |= marks_on(axes)
        if varied:
            for axes in grid[::across]:
                label_rows(axes, [rule_set(rows[0], varied) for rows in rule_sets], 34, 3)
        else:
            for axes in grid:
                axes.set_yticks([])
        add_legend(picture, marks)
    return picture


def _bars(axes: Axes, row: Row, bars: Sequence[tuple[float, float, float]]) -> None:
    for is_luck, colour, label in (True, SKY, _LUCK), (False, GREY, "rarer totals"):
        if some := [
            (middle, width, chance)
            for middle, width, chance in bars
            if is_luck == (row["low"] - width / 2 < middle < row["high"] + width / 2)
        ]:
            middles, widths, chances = zip(*some, strict=True)
            axes.bar(middles, chances, 0.9 * widths[0], color=colour, label=label)
    axes.axvline(row["expected"], color=BLUE, linestyle="--", linewidth=1.3, label="expected")


def _ranges(axes: Axes, rows: Sequence[Row]) -> None:
    low, high, expected = ([row[name] for row in rows] for name in ("low", "high", "expected"))
    places = range(len(rows))
    axes.hlines(places, low, high, color=SKY, linewidth=9, label=_LUCK)
    axes.plot(expected, places, "o", color=BLUE, label="expected")
    axes.grid(axis="y", visible=False)


def _seen(axes: Axes, row: Row, with_verdict: bool) -> None:
    axes.axvline(row["seen"], color=RED, linewidth=2.2, label="seen")
    plays, is_chance = figure(row["plays"], "plays"), row["unit"] == "chance"
    heading = f"{captioned(row['metric'])}: {amount(row['seen'], 6)} seen"
    heading += f", {row['verdict']}" if with_verdict else ""
    axes.set_title("\n".join(wrapped(heading, 36, 2)))
    is_whole = all(float(row[name]).is_integer() for name in ("seen", "low", "high"))
    label = f"Times in {plays}" if is_chance else f"Total over {plays}"
    scale(
        axes.xaxis,
        label,
        "" if is_chance or pd.isna(row["unit"]) else row["unit"],
        is_whole=is_whole,
    )


def _likelihoods(axes: Axes, rows: Sequence[Row]) -> None:
    values = [row["log_likelihood"] for row in rows]
    shares = [math.exp(value - values[0]) if value > -math.inf else 0 for value in values]
    words = [
        "ruled out" if value == -math.inf else f"{share:.0%}" if share >= 0.01 else "under 1%"
        for value, share in zip(values, shares, strict=True)
    ]
    bars = axes.barh(range(len(rows)), shares, 0.6, color=INK)
    axes.bar_label(bars, words, padding=4, size=9)
    axes.set(xlim=(0, 1.25), title="How likely the whole log is")
    scale(axes.xaxis, "Beside the likeliest rule set", "chance", most=1)
