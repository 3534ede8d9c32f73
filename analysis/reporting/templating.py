"""The templates of the report's two pages, in which a designer's text stays text."""

import re
import zlib
from base64 import b64encode
from collections.abc import Iterable, Iterator

import jinja2
from markupsafe import Markup

from analysis.display import documents
from analysis.display.export import csv_bytes
from analysis.display.views import View, as_markdown, fenced
from analysis.rulebook.errata import Erratum

# More columns than this do not fit across a sheet of paper.
_MAX_COLUMNS = 7


class Markdown(str):
    """Text that is already Markdown, and so is not escaped."""


def _in_parts(view: View) -> Iterator[View]:
    """A wide table as several, which each repeat its first column."""
    for start in range(1, max(len(view.header), 2), _MAX_COLUMNS - 1):
        header, *rows = (
            [r[0], *r[start : start + _MAX_COLUMNS - 1]] for r in [view.header, *view.rows]
        )
        yield View(header, rows)


def _as_markdown(value: object) -> str:
    if isinstance(value, Markdown):
        return value
    return value.markdown() if isinstance(value, View) else as_markdown(str(value))


def _inline_code(text: str) -> Markdown:
    """Code in Markdown, between more backticks than any run of them inside it."""
    fence = "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)
    inside = " ".join(text.splitlines())
    return Markdown(f"{fence} {inside} {fence}" if "`" in text else f"`{inside.strip()}`")


def _erratum_in_html(erratum: Erratum) -> Markup:
    return Markup(documents.html(erratum.blocks()))


def _errata_in_markdown(entries: Iterable[Erratum]) -> Markdown:
    text = documents.markdown(block for each in entries for block in each.blocks())
    return Markdown("\n".join(f"> {line}".rstrip() for line in text.splitlines()))


def template(name: str) -> jinja2.Template:
    """What goes into it is escaped as HTML or as Markdown, by the ending of its name."""
    is_html = name.endswith(".html")
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("analysis.reporting"),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        autoescape=is_html,
        finalize=None if is_html else _as_markdown,
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    environment.filters["base64"] = lambda data: b64encode(data).decode()
    environment.filters |= {"deflate": zlib.compress, "csv": csv_bytes}
    environment.filters |= {"in_parts": _in_parts, "as_it_is": Markdown}
    environment.filters |= {"fenced": fenced, "inline_code": _inline_code}
    environment.filters |= {"in_html": _erratum_in_html, "in_markdown": _errata_in_markdown}
    environment.tests["a"] = lambda it, kind: type(it).__name__ == kind
    return environment.get_template(f"{name}.jinja")
