"""The chapters that every report has: targets, changes and rulings."""

from collections.abc import Iterator
from dataclasses import replace

from analysis.catalogue.wording import captioned
from analysis.design.checking import Verdict, tally
from analysis.design.plots import plot_compare, plot_rulings
from analysis.display.views import records
from analysis.reporting.brief import Brief
from analysis.reporting.desk import Desk, Runs
from analysis.reporting.exhibits import Chapter, Dataset, Errata, Exhibit
from analysis.reporting.facts import Claim
from analysis.reporting.words import listing_in_words, settings_in_words
from analysis.rulebook.errata import complete_errata
from analysis.running.question import call
from sims import load_rules
from sims.rules import changes, key_of, settings_of

_CHANGES_DRAWN = 12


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
        cases = sorted(records(checked.rows), key=lambda row: -Verdict(row["verdict"]).badness)
        body = [
            [
                captioned(row["verdict"]),
                row["target"],
                listing_in_words(row["inputs"]),
                row["wanted"],
                row["found"],
            ]
            for row in cases
        ]
        header = ["Verdict", "Target", "Case", "Wanted", "Found"]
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
        moved = movements(desk["changes"], "against the default rules")
        yield Chapter("changes", "What these rules change", [edits, *moved])


def movements(compared: Dataset, sides: str) -> Iterator[Exhibit | Claim]:
    """The table of a `compare`: a figure of the largest changes, and all of them in words."""
    rows = compared.rows
    if compared.refusals:
        yield Exhibit(compared, f"What moves {sides}.")
    elif rows.empty:
        yield compared.claim(rows.attrs["stillness"].removesuffix("."), " ".join(compared.notes))
    else:
        largest = replace(compared, rows=rows.head(_CHANGES_DRAWN))
        title = compared.claim(rows["sentence"].iloc[0].removesuffix("."))
        if len(rows) <= _CHANGES_DRAWN:
            yield largest.picture(f"What moves {sides}.", title, plot_compare)
            return
        caption = f"The {_CHANGES_DRAWN} largest of {len(rows):,} changes {sides}."
        yield largest.unremarked().picture(caption, title, plot_compare)
        body = [[sentence] for sentence in rows["sentence"]]
        yield compared.showing(f"All {len(rows):,} of them.", ["Largest change first"], body)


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
