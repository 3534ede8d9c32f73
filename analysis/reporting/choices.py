"""How the report says whether a decision is a real one."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from analysis.catalogue.wording import captioned
from analysis.design.phrasing import case_in_words
from analysis.design.policy_plot import plot_choices
from analysis.display.choices import advice_on, by_choice, choice_of, figures_of, option_of
from analysis.display.views import records
from analysis.reporting.exhibits import Dataset, Exhibit
from analysis.reporting.facts import Claim
from analysis.reporting.words import without_keys
from sims import Rules
from sims.program.nodes import Side


def exhibits(source: Dataset, rules: Rules) -> Iterator[Claim | Exhibit]:
    """From the table of one `choices` question."""
    rows, where = records(source.rows), _where(source, rules)
    for own in by_choice(source.rows):
        is_real = own[0]["worth"] > 0 or own[0]["choice"] in source.rows.attrs.get("underrated", ())
        verdict = "a real choice" if is_real else "not a real choice"
        heading = f"“{captioned(own[0]['choice'])}” is {verdict}"
        heading += " for the opponent" if own[0]["side"] == Side.OPPONENT else ""
        yield source.claim(f"{heading} {where}", without_keys(advice_on(own), rules))
    header = ["Choice", "Best play", "Always", "Never", "Thinking is worth", "Taken when offered"]
    body = [
        [
            captioned(": ".join(filter(None, [choice_of(row), option_of(row)]))),
            *figures,
            taken or "never offered",
        ]
        for row, (*figures, taken) in zip(rows, figures_of(source.rows), strict=True)
    ]
    yield source.showing(f"The goal under each way of playing, {where}.", header, body)


def policy(source: Dataset, rules: Rules) -> Exhibit | None:
    """A picture of best play, where one or two things decide it."""
    if not source.rows.attrs.get("policies"):
        return None
    return source.unremarked().picture(
        f"What best play does {_where(source, rules)}.", None, plot_choices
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
        round(sum(own[0]["worth"] for own in by_choice(source.rows)), 9),
        round(
            sum(max(abs(row["best"] - row[way]) for way in ("always", "never")) for row in rows), 9
        ),
    )


def _where(source: Dataset, rules: Rules) -> str:
    (question,) = source.questions
    return case_in_words(question.study_in(rules), question.inputs)
