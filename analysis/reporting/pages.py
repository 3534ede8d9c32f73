"""The report as files: README.md, index.html, figures, CSVs and rules."""

import re
import zlib
from base64 import b64encode
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from importlib.metadata import version
from typing import Any

import jinja2
import pandas as pd

from analysis.catalogue.register import GAMES
from analysis.catalogue.wording import joined
from analysis.display.export import csv_bytes
from analysis.display.style import narrow
from analysis.display.views import View, as_markdown
from analysis.reporting.advice import mended_text
from analysis.reporting.calculators import worked_out
from analysis.reporting.commands import TARGETS, Commands
from analysis.reporting.exhibits import Exhibit
from analysis.reporting.folder import SIGNATURE
from analysis.reporting.outline import Outline
from analysis.reporting.queries import Query
from analysis.running.progress import stage
from analysis.running.results import frame
from analysis.running.workers import Workers
from sims import InputError

# More columns than this do not fit across a sheet of paper.
_MAX_COLUMNS = 7


@dataclass(frozen=True)
class _Figure:
    path: str
    svg: bytes
    for_phones: bytes
    alt: str


class _Markdown(str):
    """Text that is already Markdown, and so is not escaped."""


def files(outline: Outline, commands: Commands, workers: Workers) -> dict[str, bytes]:
    brief, jobs = outline.brief, []
    for chapter in outline.chapters:
        exhibits = [each for each in chapter.contents if isinstance(each, Exhibit)]
        jobs += [(f"figures/{chapter.anchor}-{n}.svg", each) for n, each in enumerate(exhibits, 1)]
    jobs = [(path, exhibit) for path, exhibit in jobs if exhibit.draw]
    with stage("Drawing"):
        drawn = workers.map(_draw, jobs)
        figures = {exhibit: it for (_, exhibit), it in zip(jobs, drawn, strict=True) if it}
    with stage("Filling the calculators"):
        calculators = worked_out(outline.calculators, brief.rules, workers)
    tables = {name: table for name, table in outline.tables.items() if len(table.columns)}
    tables["sentences"] = _sentences(outline, commands)
    data = {f"{name}.csv": csv_bytes(table) for name, table in tables.items()}
    data["mended.toml"] = mended_text(outline.mending, brief).encode()
    footnotes: dict[str, int] = {}

    def footnoted(queries: Iterable[Query]) -> _Markdown:
        lines = commands.lines(queries)
        return _Markdown(
            "".join(f"[^{footnotes.setdefault(it, len(footnotes) + 1)}]" for it in lines)
        )

    context: dict[str, Any] = vars(outline) | {
        "signature": SIGNATURE,
        "version": version("helmsim"),
        "games": joined([GAMES[game] for game in brief.games]),
        "figures": figures,
        "calculators": calculators,
        "commands": commands.lines,
        "data": data,
        "targets_file": TARGETS,
    }
    markdown = _template("README.md", finalize=_as_markdown).render(
        context, footnoted=footnoted, footnotes=footnotes
    )
    # By now every command has been spelled, so every file that one reads is known.
    data |= {path: text.encode() for path, text in commands.files.items()}
    return data | {
        **{figure.path: figure.svg for figure in figures.values()},
        "README.md": markdown.encode(),
        "index.html": _template("index.html", autoescape=True).render(context).encode(),
    }


def _sentences(outline: Outline, commands: Commands) -> pd.DataFrame:
    rows = [
        {"section": section, "sentence": f"{claim.text}. {claim.detail}".strip()}
        | {"query": line, "metrics": " ".join(metrics)}
        for section, claim in outline.claims()
        for line, metrics in commands.lines(claim.queries).items()
    ]
    return frame(rows, ["section", "sentence", "query", "metrics"])


def _draw(job: tuple[str, Exhibit]) -> _Figure | None:
    path, exhibit = job
    assert exhibit.draw
    try:
        chart = exhibit.draw()
        with narrow():
            small = exhibit.draw().render("svg")
    except InputError:  # Under these rules there is nothing to draw, such as a length with no end.
        return None
    return _Figure(path, chart.render("svg"), small, chart.alt)


def _in_parts(view: View) -> Iterator[View]:
    """A wide table as several, which each repeat its first column."""
    for start in range(1, max(len(view.header), 2), _MAX_COLUMNS - 1):
        header, *rows = (
            [r[0], *r[start : start + _MAX_COLUMNS - 1]] for r in [view.header, *view.rows]
        )
        yield View(header, rows)


def _as_markdown(value: object) -> str:
    if isinstance(value, _Markdown):
        return value
    return value.markdown() if isinstance(value, View) else as_markdown(str(value))


def _fenced(text: str, is_block: bool = False) -> _Markdown:
    """Code in Markdown, between more backticks than any run of them inside it."""
    fence = "`" * max([2 * is_block, *map(len, re.findall("`+", text))]) + "`"
    inside = f"text\n{text}\n" if is_block else f" {' '.join(text.splitlines())} "
    return _Markdown(f"{fence}{inside if is_block or '`' in text else inside.strip()}{fence}")


def _template(name: str, **options: Any) -> jinja2.Template:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("analysis.reporting"),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        **options,
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    environment.filters["base64"] = lambda data: b64encode(data).decode()
    environment.filters |= {"deflate": zlib.compress, "csv": csv_bytes}
    environment.filters |= {"in_parts": _in_parts, "fenced": _fenced}
    environment.tests["a"] = lambda it, kind: type(it).__name__ == kind
    return environment.get_template(f"{name}.jinja")
