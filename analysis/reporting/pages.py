"""The report as files: README.md, index.html, figures, CSVs and rules."""

from collections.abc import Iterable, Mapping
from importlib.metadata import version
from typing import Any

import pandas as pd

from analysis.catalogue.wording import joined
from analysis.display.export import csv_bytes
from analysis.reporting.calculators import worked_out
from analysis.reporting.citations import TARGETS, Citations
from analysis.reporting.exhibits import Chapter, Exhibit
from analysis.reporting.figures import figures_of
from analysis.reporting.folder import SIGNATURE
from analysis.reporting.mended import mended_variants
from analysis.reporting.notes import notes_in, notes_on_mends
from analysis.reporting.outline import Contents
from analysis.reporting.templating import Markdown, template
from analysis.running.progress import stage
from analysis.running.question import Question
from analysis.running.results import frame
from analysis.running.workers import Workers
from sims.games import GAMES


def files(outline: Contents, commands: Citations, workers: Workers) -> dict[str, bytes]:
    brief = outline.brief
    with stage("Drawing"):
        figures = figures_of(outline.chapters, workers)
    with stage("Filling the calculators"):
        calculators = [worked_out(each, brief.rules, workers) for each in outline.calculators]
    tables = {name: table for name, table in outline.tables.items() if len(table.columns)}
    tables["sentences"] = _sentences(outline, commands)
    data = {f"{name}.csv": csv_bytes(table) for name, table in tables.items()}
    variants = mended_variants(brief, outline.mending, outline.advice, outline.together)
    data["mended.toml"] = variants.pop("mended.toml").encode()
    footnotes: dict[str, int] = {}

    def footnoted(questions: Iterable[Question]) -> Markdown:
        lines = commands.lines(questions)
        return Markdown(
            "".join(f"[^{footnotes.setdefault(it, len(footnotes) + 1)}]" for it in lines)
        )

    context: dict[str, Any] = vars(outline) | {
        "signature": SIGNATURE,
        "version": version("helmsim"),
        "games": joined([GAMES[game] for game in brief.games]),
        "figures": figures,
        "calculators": calculators,
        "commands": commands.lines,
        "notes": notes_in([*outline.chapters, Chapter("", "", [outline.settings])], brief.rules),
        "opening_notes": notes_on_mends(outline.mending.notes, brief.rules),
        "downloads": _downloads(outline, data),
        "data": data,
        "targets_file": TARGETS,
    }
    markdown = template("README.md").render(context, footnoted=footnoted, footnotes=footnotes)
    # By now every command has been spelled, so every file that one reads is known.
    data |= {path: text.encode() for path, text in (variants | commands.files).items()}
    return data | {
        **{figure.path: figure.svg for figure in figures.values()},
        "README.md": markdown.encode(),
        "index.html": template("index.html").render(context).encode(),
    }


def _downloads(outline: Contents, data: Mapping[str, bytes]) -> dict[Exhibit, str]:
    """The name of each exhibit's rows: its CSV's if they are all of it, and else one of its own."""
    places = [(chapter.anchor, chapter.exhibits) for chapter in outline.chapters]
    names = {}
    for anchor, exhibits in *places, ("method", [outline.settings]):
        for number, each in enumerate(exhibits, 1):
            whole = f"{each.source.csv}.csv"
            is_whole = data.get(whole) == csv_bytes(each.source.rows)
            names[each] = whole if is_whole else f"{each.source.csv}-{anchor}-{number}.csv"
    return names


def _sentences(outline: Contents, commands: Citations) -> pd.DataFrame:
    rows = [
        {"section": section, "sentence": f"{claim.text}. {claim.detail}".strip()}
        | {"query": line, "metrics": " ".join(metrics)}
        for section, claim in outline.claims()
        for line, metrics in commands.lines(claim.questions).items()
    ]
    return frame(rows, ["section", "sentence", "query", "metrics"])
