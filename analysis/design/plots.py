"""Pictures for the designer's loop: what moved, what matters, and what meets the targets."""

import math
import textwrap
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from analysis.catalogue.wording import figure
from analysis.design.checking import tally
from analysis.display.style import BLUE, GREY, INK, ORANGE, RED, Chart, chart, label_rows, scale
from analysis.display.views import records

_MAX_ROWS = 12
_SCALE = "A chance moves in points; an average, as a share of the larger of its two values."
_VERDICTS = {"pass": (BLUE, "o"), "undecided": (ORANGE, "s"), "fail": (RED, "X")}


def plot_compare(table: pd.DataFrame, *, title: str | None = None) -> Chart:
    """The largest changes found by `compare`."""
    rows = records(table.head(_MAX_ROWS))
    point = rows[0]["sentence"].rstrip(".") if rows else "Nothing moved"
    reading = f"{_SCALE} {_certainty(table)}"
    lines = 3 if any(len(row["sentence"]) > 110 for row in rows) else 2
    with chart(title or point, reading, 0.8 + 0.21 * lines * len(rows)) as picture:
        axes = picture.subplots()
        moves = [math.copysign(row["effect"], row["difference"]) for row in rows]
        axes.barh(range(len(rows)), moves, 0.6, color=[BLUE if move > 0 else RED for move in moves])
        for place, (row, move) in enumerate(zip(rows, moves, strict=True)):
            if row["trials"]:
                ends = [move * row[end] / row["difference"] for end in ("ci_low", "ci_high")]
                axes.hlines(place, *ends, color=INK, linewidth=1.2)
        axes.axvline(0, color=GREY, linewidth=1)
        label_rows(axes, [row["sentence"] for row in rows], 66, lines)
        scale(axes.xaxis, "Change, down or up", "chance")
    return picture


def plot_rulings(table: pd.DataFrame, *, title: str | None = None) -> Chart:
    """Each ruling from `rulings`, by its reading that moves an answer most."""
    rows = records(table.drop_duplicates("key"))
    point = (
        f"Settle {rows[0]['key']} first" if rows[0]["effect"] else "No ruling moves these answers"
    )
    with chart(title or point, f"{_SCALE} {_certainty(table)}", 0.6 + 0.3 * len(rows)) as picture:
        axes = picture.subplots()
        bars = axes.barh(range(len(rows)), [row["effect"] for row in rows], 0.62, color=BLUE)
        axes.bar_label(bars, [f"{row['effect']:.1%}" for row in rows], padding=4, size=9)
        axes.set_xlim(0, 1.12)
        label_rows(axes, [f"{row['key']} = {row['reading']}" for row in rows])
        scale(axes.xaxis, "Largest change in any one answer", "chance")
    return picture


def plot_sensitivity(table: pd.DataFrame, *, title: str | None = None) -> Chart:
    """A tornado chart of `sensitivity`: the result with each number one step down and up."""
    finite = table[np.isfinite(table["difference"].astype(float))]
    keys = list(dict.fromkeys(finite["key"]))[:_MAX_ROWS]
    rows = records(finite[finite["key"].isin(keys)])
    if not rows:
        with chart(title or "No printed number moves this result", "", 0.2) as picture:
            return picture
    point = max(rows, key=lambda row: row["effect"])["sentence"].rstrip(".")
    reading = f"{table.attrs.get('result', 'The line is the result')} now. {_certainty(table)}"
    with chart(title or point, reading, 1.1 + 0.42 * len(keys)) as picture:
        axes = picture.subplots()
        for sign, colour, label in (-1, RED, "one step down"), (1, BLUE, "one step up"):
            side = [row for row in rows if row["step"] * sign > 0]
            _tornado_side(
                axes, side, [keys.index(r["key"]) + 0.19 * sign for r in side], colour, label
            )
        axes.axvline(rows[0]["before"], color=INK, linewidth=1)
        axes.use_sticky_edges = False
        axes.margins(x=0.12)
        values = {row["key"]: row["value"] for row in rows}
        label_rows(axes, [f"{key} (now {values[key]})" for key in keys])
        scale(axes.xaxis, table.attrs.get("label", rows[0]["metric"]), rows[0]["unit"])
        picture.legend(loc="outside lower center", ncols=2, fontsize=9)
    return picture


def plot_check(table: pd.DataFrame, *, title: str | None = None) -> Chart:
    """Each case from `check`, against the range that its target allows."""
    rows = records(table.sort_values("verdict", kind="stable").head(_MAX_ROWS).sort_index())
    reading = "The shaded range is wanted. Whiskers mark the interval of a sampled value."
    with chart(title or tally(table), reading, 0.2 + 0.8 * len(rows)) as picture:
        for axes, row in zip(picture.subplots(len(rows), squeeze=False).flat, rows, strict=True):
            known = [row[name] for name in ("min", "max", "value") if math.isfinite(row[name])]
            left = min(0, *known)
            right = 1 if row["unit"] == "chance" else max(1, 1.3 * max(known))
            axes.axvspan(
                np.fmax(row["min"], left), np.fmin(row["max"], right), color=BLUE, alpha=0.18, lw=0
            )
            colour, marker = _VERDICTS[row["verdict"]]
            if math.isfinite(row["value"]):
                axes.hlines(0, row["ci_low"], row["ci_high"], color=INK)
                axes.plot(row["value"], 0, marker, color=colour, ms=9, clip_on=False)
            axes.set_xlim(left, right)
            label_rows(axes, [f"{row['verdict'].title()}: {figure(row['value'], row['unit'])}"])
            axes.tick_params(axis="y", pad=10)
            axes.set_title(textwrap.shorten(f"{row['target']} ({row['inputs']})", 95), size=9.5)
            scale(axes.xaxis, "", "chance" if row["unit"] == "chance" else "")
    return picture


def plot_tune(table: pd.DataFrame, *, title: str | None = None) -> Chart:
    """Every rule set that `tune` tried: how much it edits, and how far it misses."""
    best = records(table.head(1))[0]
    point = f"{'Proposal' if best['verdict'] == 'pass' else 'Nearest miss'}: {best['edit']}"
    reading = f"Each of the {len(table):,} rule sets tried is a point. Low and to the left is best."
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
                    label=verdict,
                )
        axes.plot(
            best["distance"], best["miss"], "o", color=INK, ms=13, mfc="none", label="first choice"
        )
        scale(axes.xaxis, "Size of the edit", "spans of the values searched")
        scale(axes.yaxis, "Total miss of the targets", "chance")
        picture.legend(loc="outside lower center", ncols=4, fontsize=9)
    return picture


def _tornado_side(
    axes: Axes, rows: Sequence[dict[str, Any]], places: list[float], colour: str, label: str
) -> None:
    starts, lengths = ([row[name] for row in rows] for name in ("before", "difference"))
    axes.barh(places, lengths, 0.36, left=starts, color=colour, label=label)
    low, high = ([row["before"] + row[end] for row in rows] for end in ("ci_low", "ci_high"))
    axes.hlines(places, low, high, color=INK, linewidth=1)
    for row, place, left, right in zip(rows, places, low, high, strict=True):
        tip, gap, side = (right, 4, "left") if row["difference"] > 0 else (left, -4, "right")
        look: dict[str, Any] = {"textcoords": "offset points", "ha": side, "va": "center"}
        axes.annotate(f"{row['step']:+g}", (tip, place), (gap, 0), size=8.5, **look)


def _certainty(table: pd.DataFrame) -> str:
    sampled = (table["method"] == "same dice").any()
    return "Sampled with the same dice on both sides." if sampled else "All values are exact."
