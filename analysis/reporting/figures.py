"""Drawing the report's figures, each for a page and for a phone."""

from collections.abc import Iterable
from dataclasses import dataclass

from analysis.display.style import narrow
from analysis.reporting.exhibits import Chapter, Exhibit
from analysis.running.workers import Workers
from sims import InputError


@dataclass(frozen=True)
class Figure:
    path: str
    svg: bytes
    for_phones: bytes
    alt: str


def figures_of(chapters: Iterable[Chapter], workers: Workers) -> dict[Exhibit, Figure]:
    jobs = [
        (f"figures/{chapter.anchor}-{number}.svg", exhibit)
        for chapter in chapters
        for number, exhibit in enumerate(chapter.exhibits, 1)
        if exhibit.draw
    ]
    drawn = workers.map(_draw, jobs)
    return {exhibit: it for (_, exhibit), it in zip(jobs, drawn, strict=True) if it}


def _draw(job: tuple[str, Exhibit]) -> Figure | None:
    path, exhibit = job
    assert exhibit.draw
    try:
        chart = exhibit.draw()
        with narrow():
            small = exhibit.draw().render("svg")
    except InputError:  # Under these rules there is nothing to draw, such as a length with no end.
        return None
    return Figure(path, chart.render("svg"), small, chart.alt)
