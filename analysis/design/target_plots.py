"""Pictures of how the rules, and the edits that were tried, meet the targets."""

import math
from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.transforms import blended_transform_factory

from analysis.catalogue.wording import figure
from analysis.design.captions import left_out, marks_on, reading_of
from analysis.design.checking import Verdict, overall, tally
from analysis.display.style import (
    BLUE,
    FAINT,
    GREY,
    INK,
    ORANGE,
    RED,
    Chart,
    add_legend,
    chart,
    is_narrow,
    label_rows,
    scale,
    wrapped,
)
from analysis.display.views import records

_MAX_TARGETS, _MAX_NAMED_CASES = 60, 24
_FOUND = "value", "ci_low", "ci_high"
_VERDICTS = {Verdict.PASS: (BLUE, "o"), Verdict.UNDECIDED: (ORANGE, "s"), Verdict.FAIL: (RED, "X")}


def plot_check(table: pd.DataFrame, *, title: str | None = None) -> Chart:
    """Each case from `check`, against the range that its target allows."""
    targets = [records(cases) for _, cases in table.groupby("target", sort=False)]
    if len(targets) > _MAX_TARGETS:
        targets.sort(key=lambda cases: -overall(row["verdict"] for row in cases).badness)
    reading = reading_of(
        table,
        "The shaded range is wanted. Each target has a scale of its own.",
        "Whiskers mark the interval of a sampled value." if table["trials"].any() else "",
        left_out(len(targets), "targets", _MAX_TARGETS, "worst"),
    )
    drawn = [(cases, _case_labels(cases)) for cases in targets[:_MAX_TARGETS]]
    labels = [label for _, own in drawn for label in ("", *own)]
    with chart(title or tally(table), reading, 0.2 + 0.3 * len(labels)) as picture:
        axes, top = picture.subplots(), 1
        for cases, own in drawn:
            _draw_target(axes, cases, top, len(own))
            top += 1 + len(own)
        label_rows(axes, labels, 40)
        axes.set(xlim=(0, 1), xticks=[], frame_on=False)
        axes.tick_params(axis="y", pad=10)
    return picture


def _draw_target(axes: Axes, cases: Sequence[dict[str, Any]], top: int, lines: int) -> None:
    first = cases[0]
    known = [row[at] for row in cases for at in ("min", "max", "value") if math.isfinite(row[at])]
    ends = min(0, 1.3 * min(known)), 1 if first["unit"] == "chance" else max(1, 1.3 * max(known))
    scaled = partial(np.interp, xp=ends, fp=(0, 1))
    wanted = scaled(np.fmax(first["min"], ends[0])), scaled(np.fmin(first["max"], ends[1]))
    edges = top - 0.45, top + lines - 0.55
    axes.fill_betweenx(edges, 0, 1, color=FAINT, alpha=0.5, lw=0)
    axes.fill_betweenx(edges, *wanted, color=BLUE, alpha=0.25)
    name = " ".join(wrapped(first["target"], 72, 1))
    heading = "\n".join(wrapped(f"{name}: {first['wanted']}", 52 if is_narrow() else 110, 2))
    margin = blended_transform_factory(axes.figure.transSubfigure, axes.transData)
    axes.text(0.012, top - 0.65, heading, size=9.5, color=GREY, transform=margin, in_layout=False)
    for verdict, (colour, marker) in _VERDICTS.items():
        part = [(top + n % lines, row) for n, row in enumerate(cases) if row["verdict"] == verdict]
        places = [place for place, _ in part]
        value, low, high = (scaled([row[at] for _, row in part]) for at in _FOUND)
        axes.hlines(places, low, high, color=INK)
        axes.plot(value, places, marker, color=colour, ms=9, clip_on=False)


def _case_labels(cases: Sequence[dict[str, Any]]) -> list[str]:
    """A line for each case, or one for all of them if they are many."""
    if len(cases) <= _MAX_NAMED_CASES:
        return [_case(row) for row in cases]
    return [f"{sum(row['verdict'] == Verdict.PASS for row in cases)} of {len(cases):,} cases pass"]


def _case(row: dict[str, Any]) -> str:
    inputs = f" ({row['inputs']})" if isinstance(row["inputs"], str) and row["inputs"] else ""
    return f"{row['verdict'].title()}: {figure(row['value'], row['unit'])}{inputs}"


def plot_tune(table: pd.DataFrame, *, title: str | None = None) -> Chart:
    """Every rule set that `tune` tried: how much it edits, and how far it misses."""
    best = records(table.head(1))[0]
    point = f"{'Proposal' if best['verdict'] == Verdict.PASS else 'Nearest miss'}: {best['edit']}"
    reading = reading_of(table, "Each rule set tried is a point. Low and to the left is best.")
    with chart(title or point, reading, 3.4) as picture:
        axes = picture.subplots()
        for verdict, (colour, marker) in reversed(_VERDICTS.items()):
            if len(part := table[table["verdict"] == verdict]):
                axes.plot(
                    part["distance"],
                    part["miss"],
                    marker,
                    color=colour,
                    ms=5,
                    alpha=0.7,
                    label=verdict.value,
                )
        axes.plot(
            best["distance"], best["miss"], "o", color=INK, ms=13, mfc="none", label="first choice"
        )
        scale(axes.xaxis, "Size of the edit", "spans of the values searched")
        scale(axes.yaxis, "Total miss of the targets", "chance")
        add_legend(picture, marks_on(axes))
    return picture
