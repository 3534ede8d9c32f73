"""The picture of a grid."""

import numpy as np
from matplotlib import colormaps
from matplotlib.colors import Normalize
from matplotlib.ticker import FuncFormatter

from analysis.display.grids import Worded, worded
from analysis.display.style import INK, WIDTH, Chart, chart, is_narrow, label_rows, wrapped
from analysis.running.crosstab import Grid
from sims import InputError
from sims.arrays import Floats

_MAX_ROWS, _MAX_COLUMNS = 60, 60
_LETTERS_AN_INCH = 12.5
_DARK_FROM = 0.6


def heat_map(grid: Grid, title: str | None = None) -> Chart:
    """Darker is more. Each cell has its figure where there is room, and otherwise a scale does."""
    if not (0 < len(grid.rows) <= _MAX_ROWS and 0 < len(grid.columns) <= _MAX_COLUMNS):
        raise InputError(
            f"a heat map holds 1 to {_MAX_ROWS} rows and 1 to {_MAX_COLUMNS} columns, not "
            f"{len(grid.rows):,} by {len(grid.columns):,}. Sweep fewer."
        )
    words, values = worded(grid), np.ma.masked_invalid(np.array(grid.cells, float))
    shades = Normalize(*((values.min(), values.max()) if values.count() else (0, 1)))
    side = 0.6 + min(24, max(map(len, words.rows))) / _LETTERS_AN_INCH
    room = int(
        ((WIDTH / 2 if is_narrow() else WIDTH) - side) / len(grid.columns) * _LETTERS_AN_INCH
    )
    has_room = max(len(text) for row in words.cells for text in row) <= room
    is_upright = max(len(word) for name in words.columns for word in name.split()) > room
    reading = f"{words.label}{words.nearest}. Darker is more. {words.method} {words.given}"
    height = (1.6 if is_upright else 1.1) + len(grid.rows) * (0.34 if len(grid.rows) < 16 else 0.22)
    with chart(title or _point(words, values.filled(np.nan)), reading, height) as picture:
        axes = picture.subplots()
        edges = (np.arange(len(names) + 1) - 0.5 for names in (grid.columns, grid.rows))
        colours = colormaps["Blues"].with_extremes(bad="#eeeeee")
        mesh = axes.pcolormesh(*edges, values, cmap=colours, norm=shades, edgecolors="white", lw=1)
        label_rows(axes, words.rows, 24)
        names = [
            "\n".join(wrapped(name, 24 if is_upright else max(room, 4), 3))
            for name in words.columns
        ]
        axes.set_xticks(range(len(names)), names, fontsize=9, rotation=90 if is_upright else 0)
        axes.set_ylim(len(grid.rows) - 0.5, -0.5)
        axes.xaxis.set_tick_params(labeltop=True, labelbottom=False)
        tallest = max(
            max(map(len, name.split("\n"))) * 5.5 if is_upright else 11 * (name.count("\n") + 1)
            for name in names
        )
        axes.set_title(
            "\n".join(wrapped(words.across, 60, 2)), loc="center", size=10, pad=tallest + 10
        )
        axes.set_ylabel("\n".join(wrapped(words.down, max(12, int(height * 8)), 3)))
        axes.grid(visible=False)
        axes.spines[:].set_visible(False)
        if has_room:
            for (row, column), shade in np.ndenumerate(np.ma.filled(shades(values), 0)):
                ink = "white" if shade > _DARK_FROM else INK
                axes.text(
                    column, row, words.cells[row][column], ha="center", va="center", c=ink, size=9
                )
        else:
            is_chance = grid.facts["unit"] == "chance"
            ticks = FuncFormatter(lambda v, _: f"{v * 100:.6g}%" if is_chance else f"{v:,.10g}")
            picture.colorbar(mesh, format=ticks, fraction=0.04, pad=0.02)
    return picture


def _point(words: Worded, values: Floats) -> str:
    if np.isnan(values).all():
        return f"{words.label}: no value here"
    cells = [text for row in words.cells for text in row]
    least, most = cells[np.nanargmin(values)], cells[np.nanargmax(values)]
    if least == most:
        return f"{words.label}: {least} in every case"
    return f"{words.label}: from {least} to {most}"
