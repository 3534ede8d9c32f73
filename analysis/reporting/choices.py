"""How the report says whether a decision is a real one."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from analysis.catalogue.wording import amount, captioned
from analysis.design.choosing import Decision
from analysis.design.policy_plot import plot_choices
from analysis.display.showing import how_often_taken
from analysis.display.views import records
from analysis.reporting.exhibits import Dataset, Exhibit
from analysis.reporting.facts import Claim
from analysis.reporting.words import question_in_words


def exhibits(source: Dataset) -> Iterator[Claim | Exhibit]:
    """From the table of one `choices` question."""
    rows, where = records(source.rows), _where(source)
    for row in rows:
        verdict = "a real choice" if row["verdict"] == Decision.DEPENDS else "not a real choice"
        yield source.claim(f"“{captioned(row['choice'])}” is {verdict} ({where})", row["advice"])
    header = ["Choice", "Best play", "Always", "Never", "Thinking is worth", "Taken when offered"]
    body = [
        [
            captioned(row["choice"]),
            *(amount(row[name], 4) for name in ("best", "always", "never", "worth")),
            how_often_taken(row) if row["taken"] >= 0 else "never offered",
        ]
        for row in rows
    ]
    yield source.showing(f"The goal under each way of playing ({where}).", header, body)


def policy(source: Dataset) -> Exhibit | None:
    """A picture of best play, where one or two things decide it."""
    if not source.rows.attrs.get("policies"):
        return None
    return source.unremarked().picture(
        f"What best play does ({_where(source)}).", None, plot_choices
    )


def most_telling(sources: Iterable[Dataset]) -> list[Dataset]:
    """For each study or voyage, the case in which its choices matter most."""
    cases = defaultdict[object, list[Dataset]](list)
    for source in sources:
        (question,) = source.questions
        cases[question.study, str(question.given.get("file"))].append(source)
    return [max(each, key=_stakes) for each in cases.values()]


def _stakes(source: Dataset) -> tuple[float, float]:
    """How much a case's choices matter: the worth of thinking, then the worse habit's loss."""
    rows = records(source.rows)
    return (
        round(sum(row["worth"] for row in rows), 9),
        round(sum(row["best"] - min(row["always"], row["never"]) for row in rows), 9),
    )


def _where(source: Dataset) -> str:
    (question,) = source.questions
    return question_in_words(question)
