"""Fonts for names in scripts that matplotlib's own font lacks.

matplotlib can fall back through a list of families itself, but it looks up every one for each
text. With 227 families installed, one Japanese name then takes 2.1 s to draw, against 0.2 s here.
"""

from contextlib import suppress
from functools import cache
from pathlib import Path

from matplotlib import font_manager, get_data_path
from matplotlib.figure import Figure
from matplotlib.ft2font import FT2Font
from matplotlib.text import Text

_USUAL = "DejaVu Sans"


def find_letters(figure: Figure) -> str:
    """Give each text the fonts that it needs. Returns the letters that no font here has."""
    lacking = ""
    for text in figure.findobj(Text):
        letters = (each for each in text.get_text() if not each.isascii() and each.isprintable())
        fonts = {letter: _font_with(letter) for letter in letters}
        if others := sorted({font for font in fonts.values() if font and font != _USUAL}):
            text.set_fontfamily([_USUAL, *others, "sans-serif"])
        lacking += "".join(letter for letter, font in fonts.items() if not font)
    return "".join(dict.fromkeys(lacking))


@cache
def _font_with(letter: str) -> str | None:
    return next((name for name, file in _fonts().items() if ord(letter) in _letters(file)), None)


@cache
def _fonts() -> dict[str, str]:
    """A plain file of each family: the usual one, then the computer's. Not matplotlib's others,
    which are for mathematics, or draw every letter as a box."""
    bundled = Path(get_data_path())
    installed = [
        font
        for font in font_manager.fontManager.ttflist
        if not Path(font.fname).is_relative_to(bundled) and "lastresort" not in font.fname.lower()
    ]
    found = {_USUAL: str(bundled / "fonts" / "ttf" / "DejaVuSans.ttf")}
    for font in sorted(installed, key=lambda font: (font.weight != 400, font.name, font.fname)):
        if font.style == "normal":
            found.setdefault(font.name, font.fname)
    return found


@cache
def _letters(file: str) -> frozenset[int]:
    with suppress(OSError, RuntimeError):  # matplotlib's list of fonts may be out of date.
        return frozenset(FT2Font(file).get_charmap())
    return frozenset()
