"""The report's part for a game that brings none: its headlines, and each study as it stands."""

from collections.abc import Iterator
from functools import partial

from analysis.catalogue.register import studies_of
from analysis.design.questions import headlines
from analysis.reporting.desk import Desk, Part
from analysis.reporting.exhibits import Chapter
from analysis.reporting.facts import Facts
from analysis.running.question import Question, ask
from sims.games import GAMES


def plain_part(game: str) -> Part:
    studies = {f"{game}_{study.name}": study for study in studies_of(game)}

    def chapters(desk: Desk) -> Iterator[Chapter]:
        yield Chapter(
            game, GAMES[game], [desk[csv].table(s.question) for csv, s in studies.items()]
        )

    return Part(
        runs=lambda rules: {csv: ask(study.name) for csv, study in studies.items()},
        chapters=chapters,
        findings=[(game, partial(_answered, question)) for question in headlines([game])],
    )


def _answered(question: Question, facts: Facts) -> str:
    return question.answer(str(facts.answer(question.study, question.metric, **question.inputs)))
