"""The look of every figure."""

import io
import math
import textwrap
import unicodedata
import warnings
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from functools import cache, partial
from pathlib import Path
from typing import Any, cast

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.axis import Axis, YAxis
from matplotlib.backend_bases import FigureCanvasBase, RendererBase
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, MaxNLocator
from matplotlib.transforms import offset_copy

from analysis.catalogue.wording import one_line
from analysis.display.fonts import find_letters
from analysis.display.overriding import overriding
from sims import InputError
from sims.config.files import FilePath
from sims.values import holding

# The Okabe-Ito palette, which stays distinct under the common kinds of colour blindness.
BLUE, ORANGE, GREEN, RED, PURPLE, SKY = (
    "#0072B2",
    "#E69F00",
    "#009E73",
    "#D55E00",
    "#CC79A7",
    "#56B4E9",
)
INK, GREY, FAINT = "#1c2430", "#5b6573", "#e4e7eb"
COLOURS = (BLUE, RED, GREEN, ORANGE, PURPLE, SKY, INK)
MARKERS = "os^DvPXp"
WIDTH, _NARROW_WIDTH = 8.0, 4.0
_TICK_ROOM = 19  # Points, for one line of text.
_is_narrow = ContextVar("is_narrow", default=False)

_METADATA: dict[str, dict[str, str | None]] = {
    "svg": {"Date": None, "Creator": "helmsim"},
    "png": {"Software": None},
    "pdf": {"CreationDate": None},
}
_STYLE: dict[str, Any] = {
    "axes.axisbelow": True,
    "axes.edgecolor": GREY,
    "axes.grid": True,
    "axes.labelcolor": INK,
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlelocation": "left",
    "axes.titlesize": 10.5,
    "axes.titley": 1.0,
    "figure.facecolor": "white",
    "font.size": 10,
    "grid.color": FAINT,
    "legend.frameon": False,
    "svg.fonttype": "none",
    "svg.hashsalt": "helmsim",
    "text.color": INK,
    "text.parse_math": False,  # A dollar sign in a ship's name is just a dollar sign.
    "xtick.bottom": False,
    "xtick.major.size": 0,
    "ytick.left": False,
    "ytick.major.size": 0,
    "ytick.labelcolor": INK,
    "xtick.labelcolor": INK,
}
# Our look, whatever the user's own matplotlib settings are.
_styled = overriding(_STYLE)


class _Ruler(FigureCanvasBase):
    """Lays every figure out with one renderer, which remembers the texts that it has measured."""

    _renderer = staticmethod(cache(partial(RendererAgg, 1, 1)))

    def get_renderer(self) -> RendererAgg:
        return self._renderer(self.figure.dpi)


class Chart(Figure):
    """A figure with `alt` text, which shows itself in a notebook without pyplot."""

    alt = ""
    _undrawable, _has_warned = "", False

    def draw(self, renderer: RendererBase) -> None:
        # An SVG holds text, which its viewer draws with fonts of its own.
        is_svg = self.canvas.get_default_filetype() == "svg"
        if self._undrawable and not is_svg and not self._has_warned:
            self._has_warned = True
            warnings.warn(
                f"No font on this computer has the letters {self._undrawable[:20]}, so they are "
                "drawn as boxes. Save the picture as .svg, or install a font that has them.",
                stacklevel=1,
            )
        with self._drawing():  # Ticks are made as they are drawn.
            super().draw(renderer)

    @contextmanager
    def _drawing(self) -> Iterator[None]:
        with _styled(), ExitStack() as stack:
            if self._undrawable:  # Only then, since all threads share the filters of warnings.
                stack.enter_context(warnings.catch_warnings())
                warnings.filterwarnings("ignore", "Glyph .* missing")  # `draw` says so, once.
            yield

    def render(self, kind: str, dpi: int = 130) -> bytes:
        """The same bytes for the same figure, with no date or version in them."""
        image, engine = io.BytesIO(), self.get_layout_engine()
        with self._drawing():
            # Left to lay the figure out, savefig would draw it twice.
            if engine:
                canvas = self.canvas
                engine.execute(_Ruler(self).figure)
                self.set_canvas(canvas)
            self.set_layout_engine(None)
            self.savefig(image, format=kind, dpi=dpi, metadata=_METADATA[kind])
            self.set_layout_engine(engine)
        return image.getvalue()

    def _repr_png_(self) -> tuple[bytes, dict[str, str]]:
        return self.render("png", dpi=96), {"alt": self.alt}

    def __repr__(self) -> str:
        return f"<Figure: {self.alt}>"


# Charts that are made inside `with narrow():` fit a phone.
narrow, is_narrow = partial(holding, _is_narrow, True), _is_narrow.get


@contextmanager
def chart(title: str, subtitle: str, height: float) -> Iterator[Chart]:
    """A figure under a title that states its point, and a line on how to read it."""
    width = _NARROW_WIDTH if is_narrow() else WIDTH
    heading = wrapped(title, int(8.7 * width), 12)
    if len(heading) == 2 and len(heading[1]) < 2.5 * width:  # Or a word or two would stand alone.
        heading = wrapped(title, int(7 * width), 12)
    reading = wrapped(subtitle, int(13.3 * width), 12)
    top = 0.17 + 0.22 * len(heading)
    margin = top + 0.16 * len(reading) + 0.07
    with _styled():
        figure = Chart(figsize=(width, height))
        figure.alt = f"{title}. {subtitle}"
        figure.set_layout_engine("constrained")
        for lines, down, look in [
            (heading, 0.1, {"size": 13, "weight": "bold"}),
            (reading, top, {"size": 9.5, "color": GREY}),
        ]:
            corner = offset_copy(figure.transFigure, figure, 0.1, -down)
            figure.text(0, 1, "\n".join(lines), va="top", transform=corner).set(**look)
        yield figure
        for axes in figure.axes:
            _pin_labels(axes)
        figure.set_figheight(height := figure.get_figheight() + margin)
        figure.set_layout_engine("constrained", rect=(0.005, 0, 0.985, 1 - margin / height))
        figure._undrawable = find_letters(figure)


def _pin_labels(axes: Axes) -> None:
    """To place a label itself, matplotlib would measure every tick's text again at each pass."""
    below = offset_copy(axes.transAxes, cast(Chart, axes.figure), y=-_TICK_ROOM, units="points")
    axes.xaxis.set_label_coords(0.5, 0, below)
    if not axes.get_ylabel():
        axes.yaxis.set_label_coords(0, 0.5)


def wrapped(text: str, width: int, most: int) -> list[str]:
    """Lines of about `width` Latin letters, of which a Chinese or Japanese one fills two."""
    wide = sum(unicodedata.east_asian_width(letter) in "WF" for letter in text)
    fitting = width * (len(text) + 1) // (len(text) + wide + 1)
    return textwrap.wrap(one_line(text), fitting, max_lines=most, placeholder="...")


class _Ticks(MaxNLocator):
    def __init__(self, is_whole: bool, most: float) -> None:
        super().__init__("auto", steps=[1, 2, 5, 10], integer=is_whole, min_n_ticks=2)
        self.most = most

    def nonsingular(self, v0: float, v1: float) -> tuple[float, float]:
        """Where all is 0, the axis runs to 1, and not from one rounding error to another."""
        is_nothing = not 1e-9 < max(abs(v0), abs(v1)) < math.inf
        return (0, 1) if is_nothing else super().nonsingular(v0, v1)

    def tick_values(self, vmin: float, vmax: float) -> list[float]:
        return [tick for tick in super().tick_values(vmin, vmax) if tick <= self.most + 1e-9]


def scale(
    axis: Axis, label: str, unit: str, *, is_whole: bool = False, most: float = math.inf
) -> None:
    """Label an axis with its unit, and show chances as percentages. Ticks stop at `most`."""
    is_chance = unit == "chance"
    is_said = is_chance or f" {unit} ".lower() in f" {label} ".lower() or not unit
    grid = axis.axes.get_gridspec()
    across = grid.ncols if grid else 1
    width = 34 if isinstance(axis, YAxis) or is_narrow() else min(60, 64 // across)
    axis.set_label_text("\n".join(wrapped(label if is_said else f"{label} ({unit})", width, 3)))
    if axis.isDefault_majloc:
        axis.set_major_locator(_Ticks(is_whole, most))
        axis.axes.autoscale_view()
    axis.set_major_formatter(
        FuncFormatter(lambda v, _: f"{v * 100:.6g}%" if is_chance else f"{v:,.10g}")
    )


def label_rows(axes: Axes, labels: list[str], width: int = 44, lines: int = 2) -> None:
    """Name the rows of a horizontal chart, first at the top. The chart grows to hold the names."""
    if is_narrow():
        width, lines = min(width, 24), math.ceil(lines * width / 20)
    names = [wrapped(label, width, lines) for label in labels]
    axes.set_yticks(range(len(labels)), ["\n".join(name) for name in names], fontsize=9)
    axes.set_ylim(max(len(labels), 1) - 0.4, -0.6)
    axes.grid(axis="y", visible=False)
    needed = 0.6 + len(names) * (0.06 + 0.15 * max(map(len, names), default=0))
    figure, grid = cast(Chart, axes.figure), axes.get_gridspec()
    figure.set_figheight(max(figure.get_figheight(), needed * (grid.nrows if grid else 1)))


def add_legend(figure: Chart, marks: Mapping[str, Artist]) -> None:
    """Name the marks under the chart, in as many columns as fit. The chart grows to hold them."""
    letters = int(13 * figure.get_figwidth())
    names = [wrapped(name, letters - 8, 3) for name in marks]
    longest = max(len(line) for name in names for line in name)
    columns = max(1, min(len(marks), letters // (longest + 8)))
    labels = ["\n".join(name) for name in names]
    figure.legend([*marks.values()], labels, loc="outside lower center", ncols=columns, fontsize=9)
    lines = math.ceil(len(marks) / columns) * max(map(len, names))
    figure.set_figheight(figure.get_figheight() + 0.1 + 0.2 * lines)


def image_kind(path: FilePath) -> str:
    kind = Path(path).suffix.lower().lstrip(".")
    if kind not in _METADATA:
        raise InputError(f"plot: the file name must end in .png, .svg or .pdf, not '{path}'.")
    return kind
