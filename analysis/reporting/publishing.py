"""Making the balance report, or checking a stored one."""

from collections.abc import Collection, Iterable

import pandas as pd

from analysis.catalogue import limits
from analysis.display.saving import meant
from analysis.reporting import folder
from analysis.reporting.brief import Brief
from analysis.reporting.citations import Citations
from analysis.reporting.drift import drift
from analysis.reporting.facts import Claim
from analysis.reporting.outline import Contents, outline_of
from analysis.reporting.pages import files
from analysis.rulebook.errata import as_lines
from analysis.running.results import frame
from analysis.running.sampling import Sampling
from analysis.running.workers import Workers
from sims import Rules
from sims.config.files import FilePath
from sims.repeats import without_repeats
from sims.rules import Pairs


@without_repeats()
def report(
    out: FilePath = "reports",
    *,
    check: bool = False,
    targets: FilePath | None = None,
    voyages: FilePath | Iterable[FilePath] | None = None,
    games: Collection[str] | str | None = None,
    rules: Rules | FilePath | None = None,
    set: Pairs = None,
    trials: float | str | None = None,
    seed: int = limits.SEED,
    workers: int | None = None,
) -> pd.DataFrame:
    """Write the balance report to the folder `out`, and return its findings.

    The targets that fail come first, worst first, each with the `edit` that mends it. With no
    `targets`, each game's default ones stand in. It covers the voyages that the targets name and
    any other `voyages`, and all `games` unless some are named.

    With `check`, write nothing and return a row for each number in that folder's CSVs that no
    longer matches the rules. An empty table means that the report is up to date.
    """
    brief = Brief.of(rules, set, targets, voyages, games, Sampling.of(trials, None, seed))
    cores = Workers.of(workers, None)
    if not check:
        folder.prepare(meant(out))
    outline = outline_of(brief, cores)
    if check:
        return drift(meant(out), outline.tables)
    commands = Citations(outline.brief)
    folder.publish(meant(out), files(outline, commands, cores))
    return _findings(outline, commands)


def _told(*claims: Claim | None) -> str:
    return " ".join(f"{each.text}." for each in claims if each)


def _findings(outline: Contents, commands: Citations) -> pd.DataFrame:
    def lines(*claims: Claim) -> str:
        return "\n".join(commands.lines(question for each in claims for question in each.questions))

    rows = [
        {
            "section": "advice",
            "finding": f"“{each.target}” fails. {_told(each.evidence, each.caution)}",
        }
        | {"detail": f"{outcome.text}. {outcome.detail}".strip()}
        | {"edit": first.edit if first else "", "errata": as_lines(first.errata if first else [])}
        | {"query": lines(*filter(None, [each.evidence, each.caution, outcome]))}
        for each in outline.advice
        for first, outcome in [(each.remedies[0].mend if each.remedies else None, each.outcome)]
    ]
    rows += [
        {"section": anchor, "finding": f"{each.text}.", "detail": each.detail}
        | {"edit": "", "errata": "", "query": lines(each)}
        for anchor, each in outline.findings
    ]
    table = frame(rows, ["section", "finding", "detail", "edit", "errata", "query"])
    verdict = _told(outline.verdict)
    if verdict and outline.brief.has_default_targets:
        verdict += " They are our assumptions, as none were given."
    table.attrs["verdict"] = verdict
    table.attrs["notes"] = outline.mending.notes
    return table
