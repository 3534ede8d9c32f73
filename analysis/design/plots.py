"""Pictures of what a change moved, and of which rules matter most."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from analysis.catalogue.wording import captioned, mid_sentence, spaced
from analysis.design.captions import blank, left_out, marks_on, reading_of
from analysis.display.style import (
    BLUE,
    GREY,
    INK,
    RED,
    Chart,
    add_legend,
    chart,
    is_narrow,
    label_rows,
    scale,
)
from analysis.display.views import records

MAX_ROWS = 12
_SCALE = "A chance's bar is in percentage points. An average's is a share of its larger value."


def plot_compare(table: pd.DataFrame, *, title: str | None = None) -> Chart:
    """The largest changes found by `compare`."""
    rows = records(table.head(MAX_ROWS))
    if not rows:
        return blank(title or table.attrs.get("stillness", "Nothing moved").rstrip("."), table)
    point = rows[0]["sentence"].rstrip(".")
    new = "A new figure has no bar." if any(math.isnan(row["before"]) for row in rows) else ""
    reading = reading_of(
        table, _SCALE, new, _certainty(table), left_out(len(table), "changes", MAX_ROWS)
    )
    lines = 3 if any(len(row["sentence"]) > 110 for row in rows) else 2
    with chart(title or point, reading, 0.8 + 0.21 * lines * len(rows)) as picture:
        axes = picture.subplots()
        falls = [row["difference"] < 0 or math.isnan(row["after"]) for row in rows]
        sizes = [0 if math.isnan(row["before"]) else row["effect"] for row in rows]
        moves = np.where(falls, -1, 1) * sizes
        axes.barh(range(len(rows)), moves, 0.6, color=[BLUE if move > 0 else RED for move in moves])
        for place, (row, move) in enumerate(zip(rows, moves, strict=True)):
            if row["trials"] and math.isfinite(row["difference"]):
                ends = [move * row[end] / row["difference"] for end in ("ci_low", "ci_high")]
                axes.hlines(place, *ends, color=INK, linewidth=1.2)
        axes.axvline(0, color=GREY, linewidth=1)
        label_rows(axes, [row["sentence"] for row in rows], 66, lines)
        scale(axes.xaxis, "Change, down or up", "chance")
    return picture


def plot_rulings(table: pd.DataFrame, *, title: str | None = None) -> Chart:
    """Each ruling from `rulings`, by its reading that moves an answer most."""
    rows = records(table.drop_duplicates("key"))
    if not rows or not rows[0]["effect"]:
        return blank(title or "No ruling moves these answers", table)
    point = f"Settle first: {mid_sentence(name_of_key(table, rows[0]['key']))}"
    reading = reading_of(table, _SCALE, _certainty(table))
    with chart(title or point, reading, 0.6 + 0.4 * len(rows)) as picture:
        axes = picture.subplots()
        bars = axes.barh(range(len(rows)), [row["effect"] for row in rows], 0.62, color=BLUE)
        axes.bar_label(bars, [f"{row['effect']:.1%}" for row in rows], padding=4, size=9)
        axes.set_xlim(0, 1.12)
        label_rows(axes, [_ruling(table, row["key"]) for row in rows], 56)
        scale(axes.xaxis, "Largest change in any one answer", "chance", most=1)
    return picture


def plot_sensitivity(table: pd.DataFrame, *, title: str | None = None) -> Chart:
    """A tornado chart of `sensitivity`: the result with each number one step down and up."""
    finite = table[np.isfinite(table["difference"].astype(float))]
    keys = list(dict.fromkeys(finite["key"]))[:MAX_ROWS]
    rows = records(finite[finite["key"].isin(keys)])
    if not rows:
        nothing = "No printed number moves this result"
        nothing += " by a finite amount" if len(table) else ""
        return blank(title or nothing, table)
    most = max(rows, key=lambda row: row["effect"])
    point = (
        most["sentence"]
        .rstrip(".")
        .replace(most["key"], mid_sentence(name_of_key(table, most["key"])))
    )
    now = f"{table.attrs.get('result', 'The line is the result')} now."
    reading = reading_of(
        table, now, _certainty(table), left_out(table["key"].nunique(), "numbers", MAX_ROWS)
    )
    with chart(title or point, reading, 1.1 + 0.42 * len(keys)) as picture:
        axes = picture.subplots()
        for sign, colour, label in (-1, RED, "one step down"), (1, BLUE, "one step up"):
            side = [row for row in rows if row["step"] * sign > 0]
            _tornado_side(
                axes, side, [keys.index(r["key"]) + 0.19 * sign for r in side], colour, label
            )
        axes.axvline(rows[0]["before"], color=INK, linewidth=1)
        axes.use_sticky_edges = False
        axes.margins(x=0.22 if is_narrow() else 0.12)
        values = {row["key"]: row["value"] for row in rows}
        label_rows(axes, [f"{name_of_key(table, key)}: now {values[key]}" for key in keys], 52)
        scale(axes.xaxis, table.attrs.get("label", rows[0]["metric"]), rows[0]["unit"])
        add_legend(picture, marks_on(axes))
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


def _ruling(table: pd.DataFrame, key: str) -> str:
    return f"{captioned(key.split('.')[0])}: {mid_sentence(name_of_key(table, key))}"


def name_of_key(table: pd.DataFrame, key: str) -> str:
    """The book's words for a key. Failing that, `ship.hull` becomes "Hull (ship)"."""
    *whose, last = key.split(".")
    return str(
        table.attrs.get("names", {}).get(key, f"{captioned(last)} ({spaced(' '.join(whose))})")
    )
