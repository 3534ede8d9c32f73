"""The picture of all of a rule's endings together."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axes import Axes

from analysis.catalogue.wording import captioned, in_words, mid_sentence, percent
from analysis.display.arranging import MAX_BARS, groups, telling_apart
from analysis.display.drawing import drawable, how_to_read
from analysis.display.naming import Names
from analysis.display.style import (
    BLUE,
    FAINT,
    GREEN,
    GREY,
    INK,
    ORANGE,
    PURPLE,
    RED,
    SKY,
    Chart,
    add_legend,
    chart,
    is_narrow,
    label_rows,
    scale,
)
from analysis.running.table import distinct, varying
from sims import InputError

_NONE, _OTHERS = "None of these", "Rarer ones"
_NEGLIGIBLE = 1e-9
# Green and red come last, since nothing says which endings are the good ones.
_COLOURS = BLUE, ORANGE, PURPLE, SKY, INK, GREEN, RED


def has_endings(table: pd.DataFrame) -> bool:
    """Whether the table has endings that a designer named, in few enough scenarios to draw."""
    if "value" in table or not set(table.attrs.get("endings", ())) & set(table["metric"]):
        return False
    return distinct(table, varying(table)) <= MAX_BARS


def plot_endings(table: pd.DataFrame, *, title: str | None = None) -> Chart:
    """The chance of each way to end, from the results of a rule that has `end` in it."""
    if not has_endings(table):
        raise InputError(
            f"plot_endings takes the results of a rule with `end`, in up to {MAX_BARS} scenarios."
        )
    names, endings = Names(table), table.attrs["endings"]
    rows = drawable(table[table["metric"].isin(endings)])
    scenarios = groups(rows, names, telling_apart(rows, names, [], varying(rows)))
    shares = pd.DataFrame(
        [_shares(part, endings) for _, part in scenarios], [name for name, _ in scenarios]
    )
    shares = _few(shares.loc[:, shares.max() > _NEGLIGIBLE])
    reading = how_to_read(rows, has_whiskers=False)
    bars = len(shares) if len(shares) > 1 else len(shares.columns)
    with chart(title or _point(shares), reading, 0.9 + 0.33 * bars) as picture:
        axes = picture.subplots()
        if len(shares) > 1:
            add_legend(picture, _stacked(axes, shares))
        else:
            _apart(axes, shares.iloc[0])
        scale(axes.xaxis, "Share of trials", "chance", most=1)
    return picture


def _shares(rows: pd.DataFrame, endings: Mapping[str, str]) -> dict[str, float]:
    """Parts that add up to 1. An ending that counts as another is taken out of that one."""
    chance = dict.fromkeys(endings, 0.0) | dict(zip(rows["metric"], rows["estimate"], strict=True))
    shares = {}
    for whole in (name for name, counts_as in endings.items() if not counts_as):
        parts = [name for name, counts_as in endings.items() if counts_as == whole]
        label = f"{captioned(whole)} otherwise" if parts else captioned(whole)
        shares[label] = chance[whole] - sum(chance[name] for name in parts)
        shares |= {f"{captioned(name)} ({in_words(whole)})": chance[name] for name in parts}
    return shares | {_NONE: 1 - sum(shares.values())}


def _few(shares: pd.DataFrame) -> pd.DataFrame:
    """With the rarest endings as one, if stacked bars would run out of colours."""
    named = shares.drop(columns=_NONE, errors="ignore")
    if len(named.columns) <= (len(_COLOURS) if len(shares) > 1 else MAX_BARS):
        return shares
    rare = named.max().sort_values(ascending=False, kind="stable").index[len(_COLOURS) - 1 :]
    return shares.drop(columns=rare).assign(**{_OTHERS: shares[rare].sum(axis=1)})


def _apart(axes: Axes, shares: "pd.Series[float]") -> None:
    colours = [GREY if name == _NONE else BLUE for name in shares.index]
    bars = axes.barh(range(len(shares)), shares.to_numpy(), 0.62, color=colours)
    axes.bar_label(bars, [percent(share) for share in shares], padding=5, size=9)
    label_rows(axes, list(shares.index))
    axes.margins(x=0.2)


def _stacked(axes: Axes, shares: pd.DataFrame) -> dict[str, Artist]:
    drawn, left = dict[str, Artist](), np.zeros(len(shares))
    named = shares.columns.drop(_NONE, "ignore")
    colours = dict(zip(named, _COLOURS, strict=False)) | {_NONE: FAINT}
    for name in shares.columns:
        widths = shares[name].fillna(0).to_numpy()
        bars = axes.barh(range(len(shares)), widths, 0.7, left, color=colours[name])
        fits = 0.16 if is_narrow() else 0.08
        ink = INK if colours[name] in (FAINT, ORANGE, PURPLE, SKY) else "white"
        labels = [percent(width) if width >= fits else "" for width in widths]
        axes.bar_label(bars, labels, label_type="center", color=ink, size=8.5)
        drawn[name], left = bars[0], left + widths
    label_rows(axes, list(shares.index))
    axes.set_xlim(0, 1)
    return drawn


def _point(shares: pd.DataFrame) -> str:
    """The likeliest ending, or over several scenarios the one that moves most."""
    named = shares.drop(columns=[_NONE, _OTHERS], errors="ignore").dropna()
    if named.empty:
        return "No trial has one of the named endings" if _NONE in shares else "No value here"
    moves = (named.max() - named.min()).round(9)
    chances = named[moves.idxmax() if moves.max() else named.max().idxmax()]
    least, most = percent(chances.min()), percent(chances.max())
    if least != most:
        return f"{chances.name}: from {least} ({chances.idxmin()}) to {most} ({chances.idxmax()})"
    if len(named) > 1:
        return f"{chances.name}: {most} in every case"
    likeliest = "Likeliest named ending" if _NONE in shares else "Likeliest"
    return f"{likeliest}: {mid_sentence(str(chances.name))}, {most}"
