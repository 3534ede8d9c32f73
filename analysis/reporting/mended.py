"""The variants that a report offers: one for each mend, and one with the mends combined."""

from collections.abc import Iterable, Sequence

from analysis.catalogue.wording import capitalised
from analysis.design.mending import Mending
from analysis.design.variants import variant_text
from analysis.reporting.advice import Advice, Combined
from analysis.reporting.brief import Brief
from sims import Rules, load_rules
from sims.rules import changes


def mended_variants(
    brief: Brief, mending: Mending, advice: Sequence[Advice], together: Combined | None
) -> dict[str, str]:
    """Each file's text, under a comment that lists its edits and the targets that it passes."""
    if together:
        told = [f"{each.text}. {each.detail}" for each in together.claims[1:]]
        opening = _edits(together.actions) + told
    else:
        opening = ["The report's rules, unchanged: it found no mend that a variant can hold."]
    name = _name(brief, "mended") if together else brief.rules.name
    files = {"mended.toml": _text(mending.rules, name, opening, mending.failing, brief)}
    for failure, each in zip(mending.failures, advice, strict=True):
        for mend, remedy in zip(failure.mends, each.remedies, strict=True):
            if remedy.file:
                rules, name = load_rules(brief.rules, mend.edits), f"mend {remedy.label}"
                opening = _edits([capitalised(remedy.action)])
                files[remedy.file] = _text(rules, _name(brief, name), opening, mend.failing, brief)
    return files


def _edits(actions: Iterable[str]) -> list[str]:
    return ["The report's rules, with these edits and no others:", *(f"- {it}." for it in actions)]


def _name(brief: Brief, ending: str) -> str:
    stem = brief.rules.name.removesuffix(", mended")[:60]
    return f"{stem}, {ending}" if brief.source or changes(brief.rules) else capitalised(ending)


def _text(rules: Rules, name: str, opening: list[str], failing: Sequence[str], brief: Brief) -> str:
    names = [each.name for each in brief.targets]
    verdicts = [f"passes: {each}" for each in names if each not in failing]
    verdicts += [f"does not pass: {each}" for each in names if each in failing]
    comments = [*opening, *verdicts, "Copy this file before you edit it."]
    heading = "".join(f"#: {' '.join(line.split())}\n" for line in comments)
    lines = variant_text(rules, brief.source, name).splitlines(keepends=True)
    # The source may be an earlier mended.toml, whose verdicts no longer hold.
    start = next((n for n, line in enumerate(lines) if not line.startswith("#: ")), len(lines))
    return heading + "".join(lines[start:])
