"""The files that a report offers: those of each mend, and a variant with the mends combined."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from analysis.catalogue.wording import capitalised, joined
from analysis.design.mending import Mending
from analysis.design.variants import variant_text
from analysis.design.voyage_edits import of_the_variant, voyage_text
from analysis.reporting.advice import Advice, Combined, Download, Remedy
from analysis.reporting.brief import Brief
from sims import load_rules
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
    text = variant_text(mending.rules, brief.source, name)
    files = {"mended.toml": _headed(text, opening + _verdicts(mending.failing, brief))}
    for remedy in (remedy for each in advice for remedy in each.remedies):
        verdicts = _verdicts(remedy.mend.failing, brief)
        for file in remedy.files:
            text = _text(file, remedy, brief)
            files[file.path] = _headed(text, _opening(file, remedy) + verdicts)
    return files


def _text(file: Download, remedy: Remedy, brief: Brief) -> str:
    if file.voyage:
        return voyage_text(brief.rules, remedy.mend.edits, file.voyage)
    rules = load_rules(brief.rules, of_the_variant(brief.rules, remedy.mend.edits))
    return variant_text(rules, brief.source, _name(brief, f"mend {remedy.label}"))


def _opening(file: Download, remedy: Remedy) -> list[str]:
    action = capitalised(remedy.action)
    if not (file.voyage or remedy.files[1:]):
        return _edits([action])
    lines = [f"Mend {remedy.label} has these edits and no others:", f"- {action}."]
    if file.voyage:
        lines.append(f"This is a voyage. Use it in place of {Path(file.voyage.path).name}.")
    if others := [Path(each.path).name for each in remedy.files if each != file]:
        lines.append(f"The rest of the mend is in {joined(others)}.")
    return lines


def _edits(actions: Iterable[str]) -> list[str]:
    return ["The report's rules, with these edits and no others:", *(f"- {it}." for it in actions)]


def _name(brief: Brief, ending: str) -> str:
    stem = brief.rules.name.removesuffix(", mended")[:60]
    return f"{stem}, {ending}" if brief.source or changes(brief.rules) else capitalised(ending)


def _verdicts(failing: Sequence[str], brief: Brief) -> list[str]:
    names = [each.name for each in brief.targets]
    verdicts = [f"passes: {each}" for each in names if each not in failing]
    return verdicts + [f"does not pass: {each}" for each in names if each in failing]


def _headed(text: str, comments: list[str]) -> str:
    comments = [*comments, "Copy this file before you edit it."]
    heading = "".join(f"#: {' '.join(line.split())}\n" for line in comments)
    lines = text.splitlines(keepends=True)
    # The source may be an earlier report's download, whose verdicts no longer hold.
    start = next((n for n, line in enumerate(lines) if not line.startswith("#: ")), len(lines))
    return heading + "".join(lines[start:])
