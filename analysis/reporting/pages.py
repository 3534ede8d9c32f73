"""The report as files: README.md, index.html, figures and CSVs."""

import zlib
from base64 import b64encode
from dataclasses import dataclass
from importlib.metadata import version
from typing import Any

import jinja2

from analysis.display.export import csv_bytes
from analysis.display.views import View, as_markdown, show
from analysis.reporting.exhibits import Exhibit
from analysis.reporting.explorer import explorers
from analysis.reporting.findings import Finding
from analysis.reporting.folder import SIGNATURE
from analysis.reporting.runs import Tables
from analysis.reporting.sections import Outline
from analysis.running.sampling import Sampling
from analysis.running.workers import Workers
from sims import InputError, Rules


@dataclass(frozen=True)
class _Figure:
    path: str
    svg: bytes
    alt: str


def files(
    rules: Rules, tables: Tables, findings: list[Finding], sampling: Sampling, workers: Workers
) -> dict[str, bytes]:
    parts = Outline(rules, tables).sections()
    jobs = [
        (f"figures/{section.anchor}-{number}.svg", exhibit)
        for section in parts
        for number, exhibit in enumerate(section.exhibits, 1)
        if exhibit.draw
    ]
    drawn = workers.map(_draw, jobs)
    figures = {exhibit: figure for (_, exhibit), figure in zip(jobs, drawn, strict=True) if figure}
    csvs = {name: csv_bytes(table) for name, table in tables.items()}
    settings = tables["rules"]
    in_play = settings[(settings["kind"] == "ruling") | (settings["value"] != settings["default"])]
    context: dict[str, Any] = {
        "signature": SIGNATURE,
        "version": version("helmsim"),
        "rules": rules,
        "sampling": sampling,
        "findings": findings,
        "sections": parts,
        "figures": figures,
        "settings": show(in_play.drop(columns="readings")),
        "csvs": csvs,
    }
    markdown = _template("README.md", finalize=_as_markdown).render(context)
    page = _template("index.html", autoescape=True).render(
        context, explorers=explorers(rules, workers)
    )
    return {
        **{f"{name}.csv": data for name, data in csvs.items()},
        **{figure.path: figure.svg for figure in figures.values()},
        "README.md": markdown.encode(),
        "index.html": page.encode(),
    }


def _draw(job: tuple[str, Exhibit]) -> _Figure | None:
    path, exhibit = job
    assert exhibit.draw
    try:
        chart = exhibit.draw()
    except InputError:  # Under these rules there is nothing to draw, such as a chase with no end.
        return None
    return _Figure(path, chart.render("svg"), chart.alt)


def _as_markdown(value: object) -> str:
    return value.markdown() if isinstance(value, View) else as_markdown(str(value))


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
    environment.filters["deflate"] = zlib.compress
    return environment.get_template(f"{name}.jinja")
