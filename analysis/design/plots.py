"""Pictures for the designer's loop: what moved, what matters, and what meets the targets."""

import math
from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.transforms import blended_transform_factory

from analysis.catalogue.wording import captioned, figure, mid_sentence, spaced
from analysis.design.checking import Verdict, overall, tally
from analysis.display.naming import rules_used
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

_MAX_ROWS = 12
_MAX_TARGETS, _MAX_NAMED_CASES = 60, 24
_FOUND = "value", "ci_low", "ci_high"
_SCALE = "A chance moves in points; an average, as a share of the larger of its two values."
_VERDICTS = {Verdict.PASS: (BLUE, "o"), Verdict.UNDECIDED: (ORANGE, "s"), Verdict.FAIL: (RED, "X")}


def plot_compare(table: pd.DataFrame, *, title: str | None = None) -> Chart:
    """The largest changes found by `compare`."""
    rows = records(table.head(_MAX_ROWS))
    if not rows:
        return blank(title or table.attrs.get("stillness", "Nothing moved").rstrip("."), table)
    point = rows[0]["sentence"].rstrip(".")
    reading = reading_of(table, _SCALE, _certainty(table), left_out(len(table), "changes"))
    lines = 3 if any(len(row["sentence"]) > 110 for row in rows) else 2
    with chart(title or point, reading, 0.8 + 0.21 * lines * len(rows)) as picture:
        axes = picture.subplots()
        moves = [row["effect"] * (-1 if _falls(row) else 1) for row in rows]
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
    point = f"Settle first: {mid_sentence(_name(table, rows[0]['key']))}"
    reading = reading_of(table, _SCALE, _certainty(table))
    with chart(title or point, reading, 0.6 + 0.4 * len(rows)) as picture:
        axes = picture.subplots()
        bars = axes.barh(range(len(rows)), [row["effect"] for row in rows], 0.62, color=BLUE)
        axes.bar_label(bars, [f"{row['effect']:.1%}" for row in rows], padding=4, size=9)
        axes.set_xlim(0, 1.12)
        label_rows(axes, [_other_reading(table, row) for row in rows], 56)
        scale(axes.xaxis, "Largest change in any one answer", "chance", most=1)
    return picture


def plot_sensitivity(table: pd.DataFrame, *, title: str | None = None) -> Chart:
    """A tornado chart of `sensitivity`: the result with each number one step down and up."""
    finite = table[np.isfinite(table["difference"].astype(float))]
    keys = list(dict.fromkeys(finite["key"]))[:_MAX_ROWS]
    rows = records(finite[finite["key"].isin(keys)])
    if not rows:
        nothing = "No printed number moves this result" + " by a finite amount" * len(table[:1])
        return blank(title or nothing, table)
    most = max(rows, key=lambda row: row["effect"])
    point = (
        most["sentence"].rstrip(".").replace(most["key"], mid_sentence(_name(table, most["key"])))
    )
    now = f"{table.attrs.get('result', 'The line is the result')} now."
    reading = reading_of(table, now, _certainty(table), left_out(table["key"].nunique(), "numbers"))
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
        label_rows(axes, [f"{_name(table, key)}: now {values[key]}" for key in keys], 52)
        scale(axes.xaxis, table.attrs.get("label", rows[0]["metric"]), rows[0]["unit"])
        add_legend(picture, _marks(axes))
    return picture


def plot_check(table: pd.DataFrame, *, title: str | None = None) -> Chart:
    """Each case from `check`, against the range that its target allows."""
    targets = [records(cases) for _, cases in table.groupby("target", sort=False)]
    if len(targets) > _MAX_TARGETS:
        targets.sort(key=lambda cases: -overall(row["verdict"] for row in cases).badness)
    reading = reading_of(
        table,
        "The shaded range is wanted. Each target has a scale of its own.",
        "Whiskers mark the interval of a sampled value." * bool(table["trials"].any()),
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
        add_legend(picture, _marks(axes))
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


def _marks(axes: Axes) -> dict[str, Artist]:
    artists, labels = axes.get_legend_handles_labels()
    return dict(zip(labels, artists, strict=True))


def _certainty(table: pd.DataFrame) -> str:
    sampled = (table["method"] == "same dice").any()
    return "Sampled with the same dice on both sides." if sampled else "All values are exact."


def _other_reading(table: pd.DataFrame, row: dict[str, Any]) -> str:
    reading = {"true": "yes", "false": "no"}.get(row["reading"], spaced(row["reading"]))
    return f"{captioned(row['key'].split('.')[0])}. {_name(table, row['key'])}: {reading}"


def _falls(row: dict[str, Any]) -> bool:
    return bool(row["difference"] < 0 or math.isnan(row["after"]))


def _name(table: pd.DataFrame, key: str) -> str:
    """The book's words for a key, or else its last part and whose that is."""
    *whose, last = key.split(".")
    return str(table.attrs.get("names", {}).get(key, f"{captioned(last)} ({' '.join(whose)})"))


def left_out(count: int, things: str, most: int = _MAX_ROWS, best: str = "largest") -> str:
    return f"The {most} {best} of {count:,} {things} are shown." * (count > most)


def reading_of(table: pd.DataFrame, *sentences: str) -> str:
    """How to read a picture, and which rules it is about."""
    name = "rules_after" if "rules_after" in table else "rules"
    labels = [table.attrs[name]] if name in table.attrs else table[name]
    asked = table["study"].unique() if "study" in table else ()
    return " ".join(filter(None, [*sentences, rules_used(labels, 4, asked)]))


def blank(title: str, table: pd.DataFrame) -> Chart:
    with chart(title, reading_of(table), 0.2) as picture:
        picture.subplots().set_axis_off()
    return picture
