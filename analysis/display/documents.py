"""A document for print, as Markdown or as HTML that a word processor takes in whole.

Its text stays text in both. Its styles are written on each element, since a style sheet is lost
in pasting.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from html import escape
from typing import Self

from analysis.catalogue.wording import one_line
from analysis.display.views import View, as_markdown, fenced

PAGE_ENDINGS = ".html", ".htm"
ENDINGS = ".md", *PAGE_ENDINGS
_OPEN, _CLOSE = "\x02", "\x03"  # No text has these, since `one_line` takes them out.
_HIGHLIGHT = '<b style="background:#fff2a8;color:#000">', "</b>"
_CELL = "border:1px solid #888;padding:3pt 8pt;vertical-align:top"
_PAGE = "font-family:Georgia,serif;line-height:1.45;max-width:42em;margin:2em auto;padding:0 1em"


@dataclass(frozen=True)
class Heading:
    level: int
    text: str


@dataclass(frozen=True)
class Paragraph:
    """It opens with its `lead` in bold. `marked` are the places of the words to highlight, and
    `aside` is a remark at its end that is not meant for print."""

    text: str = ""
    lead: str = ""
    marked: frozenset[int] = frozenset()
    aside: str = ""


@dataclass(frozen=True)
class Tabular:
    """A table, whose first row is its header. `marked` are the (row, column) to highlight."""

    cells: Sequence[Sequence[str]]
    marked: frozenset[tuple[int, int]] = frozenset()

    def is_numeric(self, column: int) -> bool:
        return column > 0 and View(self.cells[0], self.cells[1:]).is_numeric(column)


@dataclass(frozen=True)
class Code:
    text: str


Block = Heading | Paragraph | Tabular | Code


class PlainText(str):
    """Blocks as lines for a terminal or a cell. It keeps its `blocks`, for other formats."""

    blocks: Sequence[Block] = ()

    @classmethod
    def of(cls, blocks: Sequence[Block]) -> Self:
        made = cls("\n".join(line for block in blocks for line in _lines(block)))
        made.blocks = blocks
        return made


def markdown(blocks: Iterable[Block]) -> str:
    return "\n\n".join(map(_markdown, blocks)) + "\n"


def html(blocks: Iterable[Block]) -> str:
    return "\n".join(map(_html, blocks)) + "\n"


def page(title: str, blocks: Iterable[Block]) -> str:
    return (
        '<!doctype html>\n<html lang="en">\n<head>\n<meta charset="utf-8">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        f"<title>{escape(one_line(title))}</title>\n</head>\n"
        f'<body style="{_PAGE}">\n{html(blocks)}</body>\n</html>\n'
    )


def words_of(text: str) -> list[str]:
    return one_line(text).split()


def _lines(block: Block) -> Iterator[str]:
    match block:
        case Heading(_, text):
            yield one_line(text)
        case Paragraph(text, lead, _, aside):
            yield one_line(" ".join(filter(None, [lead, text, aside and f"({aside})"])))
        case Tabular([header, *body]):
            for row in body:
                named = [
                    f"{name}: {it}" for name, it in zip(header, row, strict=True) if name and it
                ]
                yield one_line(f"{'' if header[0] else row[0]} {'; '.join(named)}").strip()
        case Code(text):
            yield from (f"    {one_line(line.expandtabs(4))}" for line in text.splitlines())


def _markdown(block: Block) -> str:
    match block:
        case Heading(level, text):
            return f"{'#' * level} {as_markdown(one_line(text)).replace(' #', ' &#35;')}"
        case Paragraph():
            return _paragraph(block, as_markdown, ("**", "**"), ("**", "**"), ("*", "*"))
        case Tabular():
            header, *body = _cells(block, as_markdown, ("**", "**"))
            rule = ["--:" if block.is_numeric(n) else "---" for n in range(len(header))]
            return "\n".join(f"| {' | '.join(row)} |" for row in [header, rule, *body])
        case Code(text):
            return fenced(text)


def _html(block: Block) -> str:
    match block:
        case Heading(level, text):
            return f"<h{level}>{escape(one_line(text))}</h{level}>"
        case Paragraph():
            aside = '<i style="color:#8a4b00">', "</i>"
            return f"<p>{_paragraph(block, escape, ('<b>', '</b>'), _HIGHLIGHT, aside)}</p>"
        case Tabular():
            header, *body = _cells(block, escape, _HIGHLIGHT)
            sides = ["right" if block.is_numeric(n) else "left" for n in range(len(header))]
            return "\n".join(
                [
                    '<table style="border-collapse:collapse;margin:0 0 12pt">',
                    f"<thead>{_html_row('th', header, sides, ';background:#eee')}</thead>",
                    *(_html_row("td", cells, sides) for cells in body),
                    "</table>",
                ]
            )
        case Code(text):
            return f'<pre style="white-space:pre-wrap;margin-left:2em">{escape(text)}</pre>'


def _html_row(tag: str, cells: Sequence[str], sides: Sequence[str], look: str = "") -> str:
    each = (
        f'<{tag} style="{_CELL};text-align:{side}{look}">{cell}</{tag}>'
        for side, cell in zip(sides, cells, strict=True)
    )
    return f"<tr>{''.join(each)}</tr>"


_Around = tuple[str, str]
_Escape = Callable[[str], str]


def _paragraph(
    it: Paragraph, escaped: _Escape, lead: _Around, mark: _Around, aside: _Around
) -> str:
    words = [
        f"{_OPEN}{w}{_CLOSE}" if n in it.marked else w for n, w in enumerate(words_of(it.text))
    ]
    text = escaped(" ".join(words).replace(f"{_CLOSE} {_OPEN}", " "))
    parts = [
        _within(lead, escaped, it.lead),
        re.sub(f"{_OPEN}(.*?){_CLOSE}", lambda found: found[1].join(mark), text),
        _within(aside, escaped, it.aside and f"({it.aside})"),
    ]
    return " ".join(filter(None, parts))


def _cells(rows: Tabular, escaped: _Escape, mark: _Around) -> list[list[str]]:
    return [
        [
            _within(mark if (r, c) in rows.marked else ("", ""), escaped, it)
            for c, it in enumerate(row)
        ]
        for r, row in enumerate(rows.cells)
    ]


def _within(around: _Around, escaped: _Escape, text: str) -> str:
    tidy = " ".join(words_of(text))
    return tidy and escaped(tidy).join(around)
