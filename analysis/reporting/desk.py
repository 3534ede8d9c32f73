"""What the report is made from: its parts, and the answers to their runs."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

import pandas as pd

import analysis
from analysis.reporting.brief import Brief
from analysis.reporting.calculators import Calculator
from analysis.reporting.exhibits import Chapter, Dataset, Exhibit
from analysis.reporting.facts import Claim, Facts, Sentence, claim_of
from analysis.running.question import Question
from analysis.running.sampling import Sampling
from analysis.running.workers import Workers
from sims import InputError, Rules

# Each CSV's name, and the question or questions whose tables it holds.
Runs = Mapping[str, Question | Sequence[Question]]


@dataclass(frozen=True)
class Part:
    """What a game brings to the report, as `REPORT` in its folder's `report` module.

    Each of `findings` names the chapter that bears it out. `cautions` has, for a study, what a
    reader should know before mending a target of that study.
    """

    runs: Callable[[Rules], Runs]
    chapters: Callable[["Desk"], Iterable[Chapter]]
    findings: Sequence[tuple[str, Sentence]] = ()
    cautions: Mapping[str, Sentence] = field(default_factory=dict)
    calculators: Callable[[Rules], Iterable[Calculator]] = lambda rules: ()
    rulebook: Callable[["Desk"], Iterable[Exhibit]] = lambda desk: ()


class Desk:
    """The answers to all the runs, by CSV. They are asked together, to share out the work."""

    def __init__(self, brief: Brief, workers: Workers, runs: Runs) -> None:
        self.brief, self.rules, self.workers = brief, brief.rules, workers
        jobs = [
            (csv, question)
            for csv, asked in runs.items()
            for question in ([asked] if isinstance(asked, Question) else asked)
        ]
        self.pieces: dict[str, list[Dataset]] = {}
        for piece in workers.share_out(partial(_run, self.rules, brief.sampling), jobs):
            self.pieces.setdefault(piece.csv, []).append(
                replace(piece, rules_name=brief.rules_name)
            )
        self._claims: dict[Sentence, Claim | None] = {}

    def __getitem__(self, csv: str) -> Dataset:
        pieces = self.pieces[csv]
        return Dataset(
            csv,
            _stacked([piece.rows for piece in pieces if not piece.refusals]),
            tuple(question for piece in pieces for question in piece.questions),
            tuple(why for piece in pieces for why in piece.refusals),
            self.brief.rules_name,
        )

    def claim(self, sentence: Sentence) -> Claim | None:
        if sentence not in self._claims:
            facts = Facts(self.rules, self.brief.sampling, self.workers)
            self._claims[sentence] = claim_of(sentence, facts)
        return self._claims[sentence]


def _run(rules: Rules, sampling: Sampling, workers: Workers, job: tuple[str, Question]) -> Dataset:
    csv, question = job
    full = question.with_defaults(trials=sampling.trials, seed=sampling.seed, workers=workers.count)
    try:
        return Dataset(csv, _table(full, rules), (question,))
    except InputError as refusal:  # One question that these rules cannot answer spoils no other.
        return Dataset(csv, pd.DataFrame(), (question,), (str(refusal),))


def _table(question: Question, rules: Rules) -> pd.DataFrame:
    if question.command == "ask":
        return question.run(rules)
    function: Callable[..., pd.DataFrame] = getattr(analysis, question.command)
    arguments = [question.study] if question.study else question.arguments
    return function(*arguments, **question.with_defaults(rules=rules).given)


def _stacked(tables: list[pd.DataFrame]) -> pd.DataFrame:
    if len(tables) < 2:
        return tables[0] if tables else pd.DataFrame()
    rows = pd.concat(tables, ignore_index=True)
    columns = list(rows.columns)
    if "estimate" in columns:  # An input that only a later table has goes with the other inputs.
        start, end = columns.index("metric"), columns.index("note") + 1
        rows = rows[[*columns[:start], *columns[end:], *columns[start:end]]]
    labels = (table.attrs.get("labels", {}) for table in tables)
    rows.attrs["labels"] = {name: label for each in labels for name, label in each.items()}
    return rows
