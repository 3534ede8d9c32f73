"""The whole report, before it is drawn and written."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import pandas as pd

from analysis.catalogue.register import parts
from analysis.design.mending import Mending, mend
from analysis.reporting import homemade, overview
from analysis.reporting.advice import Advice, Combined, advice_on, mends_table, together
from analysis.reporting.brief import Brief
from analysis.reporting.calculators import Calculator
from analysis.reporting.desk import Desk, Part
from analysis.reporting.exhibits import Chapter, Exhibit
from analysis.reporting.facts import Claim
from analysis.reporting.plain import plain_part
from analysis.reporting.settings import settings, settings_in_play
from analysis.running.progress import stage
from analysis.running.workers import Workers
from sims.games import without_clashes


@dataclass(frozen=True)
class Contents:
    """`advice` is worst first. Each of `findings` comes with the chapter that bears it out."""

    brief: Brief
    mending: Mending
    verdict: Claim | None
    advice: list[Advice]
    together: Combined | None
    findings: list[tuple[str, Claim]]
    calculators: list[Calculator]
    chapters: list[Chapter]
    settings: Exhibit
    tables: dict[str, pd.DataFrame]

    def claims(self) -> Iterator[tuple[str, Claim]]:
        """Every sentence that states a result, with its section."""
        opening = [
            self.verdict,
            *(c for it in (*self.advice, self.together) if it for c in it.claims),
        ]
        yield from (("advice", claim) for claim in opening if claim)
        yield from (("findings", claim) for _, claim in self.findings)
        for chapter in self.chapters:
            for each in chapter.contents:
                if isinstance(claim := each.title if isinstance(each, Exhibit) else each, Claim):
                    yield chapter.anchor, claim


def outline_of(brief: Brief, workers: Workers) -> Contents:
    with stage("Finding mends"):
        mending = mend(brief.targets, brief.rules, brief.sampling, workers, brief.games)
    judged = {*mending.passing, *mending.failing}
    brief = replace(brief, targets=[target for target in brief.targets if target.name in judged])
    own = parts("report")
    games: list[Part] = [own[g].REPORT if g in own else plain_part(g) for g in brief.games]
    asked = zip(brief.games, (game.runs(brief.rules).items() for game in games), strict=True)
    runs = {**overview.runs(brief), **homemade.runs(brief)}
    runs |= without_clashes("table", ((game, *run) for game, its in asked for run in its))
    with stage("Rolling"):
        desk = Desk(brief, workers, runs)
    rulebook = [exhibit for game in games for exhibit in game.rulebook(desk)]
    chapters = [
        *overview.opening_chapters(desk),
        *homemade.chapters(desk),
        *(chapter for game in games for chapter in game.chapters(desk)),
        overview.rulings(desk),
        Chapter("tables", "Tables for the rulebook", rulebook),
    ]
    tables = {csv: desk[csv].rows for csv in runs} | {"rules": settings(desk).rows}
    tables |= {exhibit.source.csv: exhibit.source.rows for exhibit in rulebook}
    tables["mends"] = mends_table(mending.failures)
    return Contents(
        brief,
        mending,
        overview.verdict(desk),
        _advice(desk, games, mending),
        together(mending, brief),
        _findings(desk, games, mending),
        [
            *(it for game in games for it in game.calculators(brief.rules)),
            *homemade.calculators(brief),
        ],
        [chapter for chapter in chapters if any(chapter.contents)],
        settings_in_play(desk),
        tables,
    )


def _advice(desk: Desk, games: list[Part], mending: Mending) -> list[Advice]:
    """A study's caution is given once, with its worst failure."""
    cautions = {study: sentence for game in games for study, sentence in game.cautions.items()}
    return [
        advice_on(each, rank, mending, desk.brief, caution and desk.claim(caution))
        for rank, each in enumerate(mending.failures, 1)
        for caution in [cautions.pop(each.before.question.study, None)]
    ]


def _findings(desk: Desk, games: list[Part], mending: Mending) -> list[tuple[str, Claim]]:
    """The games' findings. Those on a study with a failing target come first, worst first."""
    failing = [each.before.question.study for each in mending.failures]

    def rank(finding: tuple[str, Claim]) -> int:
        study = finding[1].questions[0].study
        return failing.index(study) if study in failing else len(failing)

    found = [(anchor, desk.claim(sentence)) for g in games for anchor, sentence in g.findings]
    return sorted(((anchor, claim) for anchor, claim in found if claim), key=rank)
