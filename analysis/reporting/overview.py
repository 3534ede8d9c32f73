"""The chapters that every report has: targets, changes and rulings."""

from collections.abc import Iterator
from dataclasses import replace

from analysis.catalogue.register import STUDIES
from analysis.catalogue.wording import capitalised, captioned
from analysis.design.checking import Verdict, tally
from analysis.design.phrasing import case_in_words, metric_in_words
from analysis.design.plots import MAX_ROWS, plot_compare, plot_rulings
from analysis.display.views import records
from analysis.reporting.brief import Brief
from analysis.reporting.desk import Desk, Runs
from analysis.reporting.exhibits import Chapter, Dataset, Errata, Exhibit
from analysis.reporting.facts import Claim
from analysis.reporting.notes import has_skipped, without_who_chooses
from analysis.reporting.words import settings_in_words
from analysis.rulebook.errata import complete_errata
from analysis.running.question import call
from sims import load_rules
from sims.rules import changes, key_of, settings_of


def runs(brief: Brief) -> Runs:
    asked = {"rules": call("rules"), "rulings": call("rulings", **brief.only_games)}
    if brief.targets:
        asked[_targets_csv(brief)] = call("check", brief.targets)
    if changes(brief.rules):
        asked["changes"] = call("compare", brief.rules, **brief.only_games)
    return asked


def verdict(desk: Desk) -> Claim | None:
    """How many targets pass."""
    if not desk.brief.targets or (checked := desk[_targets_csv(desk.brief)]).refusals:
        return None
    return checked.claim(tally(checked.rows))


def opening_chapters(desk: Desk) -> Iterator[Chapter]:
    if desk.brief.targets:
        checked = desk[_targets_csv(desk.brief)]
        judged = zip(records(checked.rows), _cases(desk), strict=False)
        body = [
            [captioned(row["verdict"]), row["target"], case, row["wanted"], row["found"]]
            for row, case in sorted(judged, key=lambda it: -Verdict(it[0]["verdict"]).badness)
        ]
        header = ["Verdict", "Target", "What is measured", "Wanted", "Found"]
        table = checked.showing("Each case of each target, failures first.", header, body)
        yield Chapter("targets", "Targets", [table])
    if changes(desk.rules):
        entries = complete_errata(desk.rules, desk.brief.games)
        usual = [each.now for each in complete_errata(load_rules(), desk.brief.games)]
        edits = Errata(
            "As errata to the printed rules. What helmsim only assumes, where they are silent, is "
            "left out unless you changed it.",
            [it for it in entries if not (it.passage.is_addition and it.now in usual)],
        )
        moved = movements(_in_the_games(desk["changes"]), "from the default rules")
        yield Chapter("changes", "What these rules change", [edits, *moved])


def _in_the_games(compared: Dataset) -> Dataset:
    """Without the team's own mechanics and tables, or who chooses in them. Each has a chapter."""
    if compared.refusals or (is_built_in := compared.rows["study"].isin(STUDIES)).all():
        return compared
    rows = compared.rows[is_built_in]
    rows.attrs["notes"] = without_who_chooses(rows.attrs["notes"])
    return replace(compared, rows=rows)


def _cases(desk: Desk) -> Iterator[str]:
    """What each case of each target measures, in the order in which they are checked."""
    for case in (each for target in desk.brief.targets for each in target.cases(desk.rules)):
        where = case_in_words(case.question.study_in(desk.rules), case.question.inputs)
        yield f"{capitalised(metric_in_words(case.metric))}, {where}"


def movements(compared: Dataset, sides: str) -> Iterator[Exhibit | Claim | Dataset]:
    """The table of a `compare`: a figure of the largest changes, and all of them in words."""
    rows = compared.rows
    if compared.refusals:
        yield Exhibit(compared, f"What changes {sides}.")
    elif rows.empty:
        which = " that could be answered" if has_skipped(compared) else ""
        yield compared.claim(
            f"None of the standard questions{which} has an answer that changes {sides}"
        )
        yield compared
    elif rows["before"].isna().all():  # There would be no bar to draw.
        body = [[sentence] for sentence in rows["sentence"]]
        yield compared.showing(f"What changes {sides}.", ["There are only new figures"], body)
    else:
        largest = replace(compared, rows=rows.head(MAX_ROWS))
        title = compared.claim(rows["sentence"].iloc[0].removesuffix("."))
        if len(rows) <= MAX_ROWS:
            yield largest.picture(f"What changes {sides}.", title, plot_compare)
            return
        caption = f"The first {MAX_ROWS} of {len(rows):,} changes {sides}."
        yield largest.unremarked().picture(caption, title, plot_compare)
        body = [[sentence] for sentence in rows["sentence"]]
        header = ["Largest change first, and then any new figures"]
        yield compared.showing(f"Those {len(rows):,} changes in words.", header, body)


def rulings(desk: Desk) -> Chapter:
    ranked, names = desk["rulings"], settings_in_words(desk.rules)
    rows, settings = records(ranked.rows), settings_of(desk.rules)
    title = None
    if rows and rows[0]["effect"]:
        title = ranked.claim(f"No ruling moves an answer more than “{names[rows[0]['key']]}”")
    body = [
        [
            str(row["rank"]),
            names[row["key"]],
            settings[key_of(desk.rules, row["key"])].readings[row["current"]],
            row["meaning"],
            row["sentence"],
        ]
        for row in rows
    ]
    header = ["Rank", "Ruling", "Read now as", "If read as", "The biggest change"]
    return Chapter(
        "rulings",
        "The rulings, ranked",
        [
            ranked.picture("Where the books can be read in several ways.", title, plot_rulings),
            ranked.showing("Each other reading, and the answer that it moves most.", header, body),
        ],
    )


def _targets_csv(brief: Brief) -> str:
    return "default_targets" if brief.has_default_targets else "targets"
