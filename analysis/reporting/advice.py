"""What to change: each failing target with its evidence, its mend and what else that moves."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from analysis.catalogue.register import STUDIES
from analysis.catalogue.wording import figure, joined, mid_sentence
from analysis.design.checking import Judgement
from analysis.design.mending import Mend, Mending
from analysis.design.questions import headlines
from analysis.design.variants import variant_text
from analysis.reporting.brief import Brief
from analysis.reporting.facts import Claim
from analysis.reporting.words import question_in_words
from analysis.rulebook.errata import Erratum, as_lines
from analysis.running.question import Question, call
from analysis.running.results import frame
from sims.rules import changes, is_voyage_key


@dataclass(frozen=True)
class Advice:
    """About one failing target. With no `edit`, nothing that was tried mends it."""

    target: str
    evidence: Claim
    caution: Claim | None
    remedy: Claim
    effects: list[Claim]
    edit: str
    errata: list[Erratum]
    is_to_a_voyage: bool

    @property
    def claims(self) -> list[Claim]:
        return list(filter(None, [self.evidence, self.caution, self.remedy, *self.effects]))


def advice_on(mend: Mend, brief: Brief, caution: Claim | None) -> Advice:
    before = mend.before
    evidence = Claim(f"{_told(before)}, where the target is {before.wanted}", (before.question,))
    check = call("check", brief.targets, set=mend.edits)
    if mend.after is None:
        remedy, effects = Claim(f"Nothing that was tried mends it: {mend.tried}", (check,)), []
    else:
        told = mid_sentence(_told(mend.after))
        remedy = Claim(f"With that edit, {told}", (mend.after.question.with_(set=mend.edits),))
        effects = [
            Claim(it.sentence.removesuffix("."), (it.question.with_(set=mend.edits), it.question))
            for it in mend.side_effects
        ]
        if not effects:
            compare = call("compare", set=mend.edits, **brief.only_games)
            effects = [Claim("No other headline answer moves", (compare,))]
        if mend.breaks:
            effects.insert(0, Claim(f"It breaks {_named(mend.breaks)}", (check,)))
    return Advice(
        mend.target.name,
        evidence,
        caution,
        remedy,
        effects,
        mend.edit,
        list(mend.errata),
        any(is_voyage_key(brief.rules, key) for key in mend.edits),
    )


def all_together(mending: Mending, brief: Brief) -> Claim | None:
    """What the variant with all the mends achieves."""
    if not mending.edits:
        return None
    passing, failing = mending.passing, mending.failing
    count = figure(len(passing) + len(failing), "targets")
    outcome = f"pass {len(passing)} of {count}, but not {_named(failing)}" if failing else ""
    return Claim(
        f"With all the mends together, the rules {outcome or 'pass every target'}",
        (call("check", brief.targets, set=mending.edits),),
    )


def mended_text(mending: Mending, brief: Brief) -> str:
    """The variant with all the mends, under a comment that says what it passes."""
    rules = brief.rules
    stem = rules.name.removesuffix(", mended")[:60]
    name = f"{stem}, mended" if brief.source or changes(rules) else "Mended"
    verdicts = [f"passes: {target}" for target in mending.passing]
    verdicts += [f"does not pass: {target}" for target in mending.failing]
    opening = "with all of its mends" if mending.edits else "unchanged, as it found no mend to make"
    comments = [f"The report's rules, {opening}. Copy this file before you edit it.", *verdicts]
    heading = "".join(f"#: {' '.join(line.split())}\n" for line in comments)
    text = variant_text(mending.rules, brief.source, name if mending.edits else rules.name)
    lines = text.splitlines(keepends=True)
    # The source may be an earlier mended.toml, whose verdicts no longer hold.
    start = next((n for n, line in enumerate(lines) if not line.startswith("#: ")), len(lines))
    return heading + "".join(lines[start:])


def mends_table(mends: Sequence[Mend]) -> pd.DataFrame:
    rows = [
        {
            "target": mend.target.name,
            "inputs": mend.before.inputs,
            "study": mend.before.question.study,
        }
        | {"metric": mend.before.metric.name, "unit": mend.before.metric.unit}
        | {"wanted": mend.before.wanted, "before": mend.before.found.estimate}
        | {"edit": mend.edit, "after": mend.after and mend.after.found.estimate}
        | {"trials": mend.before.found.trials, "errata": as_lines(mend.errata)}
        for mend in mends
    ]
    named = ["target", "study", "inputs", "metric", "unit", "wanted", "before"]
    return frame(rows, [*named, "edit", "after", "trials", "errata"])


def _told(case: Judgement) -> str:
    """A case's result as a sentence, in the words of a headline if one asks the same."""
    asked = case.question
    for headline in headlines():
        is_alike = (headline.study, headline.metric) == (asked.study, asked.metric)
        if is_alike and _unusual(headline) == _unusual(asked):
            return headline.answer(case.shown)
    measure = re.sub("^Chance ", "The chance ", case.metric.help)
    return f"{measure} ({question_in_words(asked)}) is {case.shown}"


def _unusual(question: Question) -> dict[str, object]:
    usual = {each.name: each.default for each in STUDIES[question.study].inputs}
    return {name: value for name, value in question.inputs.items() if value != usual.get(name)}


def _named(targets: Sequence[str]) -> str:
    return joined([f"“{name}”" for name in targets])
