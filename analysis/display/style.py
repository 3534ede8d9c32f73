"""The look of every figure."""

import io
import textwrap
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import matplotlib as mpl
from matplotlib.axes import Axes
from matplotlib.axis import Axis, YAxis
from matplotlib.backend_bases import RendererBase
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter

from sims import InputError
from sims.config.files import FilePath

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
WIDTH = 8.0

_METADATA: dict[str, dict[str, str | None]] = {
    "svg": {"Date": None, "Creator": "helmsim"},
    "png": {"Software": None},
    "pdf": {"CreationDate": None},
}
_STYLE: dict[Any, Any] = {
    "axes.axisbelow": True,
    "axes.edgecolor": GREY,
    "axes.grid": True,
    "axes.labelcolor": INK,
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlelocation": "left",
    "axes.titlesize": 10.5,
    "figure.facecolor": "white",
    "font.size": 10,
    "grid.color": FAINT,
    "legend.frameon": False,
    "svg.fonttype": "none",
    "svg.hashsalt": "helmsim",
    "text.color": INK,
    "text.parse_math": False,  # A dollar sign in a ship's name is just a dollar sign.
    "xtick.color": GREY,
    "ytick.color": GREY,
    "ytick.labelcolor": INK,
    "xtick.labelcolor": INK,
}


class Chart(Figure):
    """A figure with `alt` text, which shows itself in a notebook without pyplot."""

    alt = ""

    def draw(self, renderer: RendererBase) -> None:
        with mpl.rc_context(_STYLE):  # Ticks are made as they are drawn.
            super().draw(renderer)

    def render(self, kind: str, dpi: int = 130) -> bytes:
        """The same bytes for the same figure, with no date or version in them."""
        image = io.BytesIO()
        with mpl.rc_context(_STYLE), warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Glyph .* missing")
            self.savefig(image, format=kind, dpi=dpi, metadata=_METADATA[kind])
        return image.getvalue()

    def _repr_png_(self) -> tuple[bytes, dict[str, str]]:
        return self.render("png", dpi=96), {"alt": self.alt}

    def __repr__(self) -> str:
        return f"<Figure: {self.alt}>"


@contextmanager
def chart(title: str, subtitle: str, height: float) -> Iterator[Chart]:
    """A figure under a title that states its point, and a line on how to read it."""
    heading = textwrap.wrap(title, 72, max_lines=3)
    if len(heading) == 2 and len(heading[1]) < 20:  # Or a word or two would stand alone.
        heading = textwrap.wrap(title, 56)
    reading = textwrap.wrap(subtitle, 108, max_lines=3)
    top = 0.12 + 0.25 * len(heading)
    margin = top + 0.18 * len(reading) + 0.05
    height += margin
    with mpl.rc_context(_STYLE):
        figure = Chart(figsize=(WIDTH, height))
        figure.set_layout_engine("constrained", rect=(0.005, 0, 0.985, 1 - margin / height))
        figure.alt = f"{title}. {subtitle}"
        figure.text(0.012, 1 - 0.1 / height, "\n".join(heading), size=13, weight="bold", va="top")
        figure.text(0.012, 1 - top / height, "\n".join(reading), size=9.5, color=GREY, va="top")
        yield figure


def scale(axis: Axis, label: str, unit: str) -> None:
    """Label an axis with its unit, and show chances as percentages."""
    is_chance = unit == "chance"
    text = label if is_chance or not unit else f"{label} ({unit})"
    axis.set_label_text(textwrap.fill(text, 34 if isinstance(axis, YAxis) else 60))
    axis.set_major_formatter(
        FuncFormatter(lambda v, _: f"{v * 100:.6g}%" if is_chance else f"{v:,.8g}")
    )


def label_rows(axes: Axes, labels: list[str], width: int = 44, lines: int = 2) -> None:
    """Name the rows of a horizontal chart, first at the top."""
    wrapped = ["\n".join(textwrap.wrap(label, width, max_lines=lines)) for label in labels]
    axes.set_yticks(range(len(labels)), wrapped, fontsize=9)
    axes.set_ylim(max(len(labels), 1) - 0.4, -0.6)
    axes.tick_params(axis="y", length=0)
    axes.grid(axis="y", visible=False)


def image_kind(path: FilePath) -> str:
    kind = Path(path).suffix.lower().lstrip(".")
    if kind not in _METADATA:
        raise InputError(f"plot: the file name must end in .png, .svg or .pdf, not '{path}'.")
    return kind
