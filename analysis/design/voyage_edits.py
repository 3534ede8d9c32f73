"""Edits that belong in a voyage's file, and which voyages each one is for.

`set` gives a voyage's key to every voyage. A mend is narrower: a key that some targets list in
`vary` is changed only in their voyages, since those are the files that the designer will edit.
"""

from collections.abc import Sequence
from dataclasses import replace
from os.path import normpath

from analysis.design.targets import Target
from analysis.design.toml_text import rewritten
from analysis.inputs.cases import Cell
from sims import Rules
from sims.config.voyages import VoyageFile
from sims.rules import is_voyage_key, key_of

Edits = dict[str, Cell]


def is_to_a_voyage(rules: Rules, edits: Edits) -> bool:
    """Whether a variant cannot hold it."""
    return any(is_voyage_key(rules, key) for key in edits)


def of_the_variant(rules: Rules, edits: Edits) -> Edits:
    return {key: value for key, value in edits.items() if not is_voyage_key(rules, key)}


def voyages_for(rules: Rules, key: str, owners: Sequence[Target]) -> list[VoyageFile]:
    """Those of the `owners` that list this key, or of them all if none does."""
    listing = [it for it in owners if key_of(rules, key) in [key_of(rules, k) for k in it.vary]]
    return [voyage for each in listing or owners for voyage in each.voyages]


def edits_for(rules: Rules, edits: Edits, owners: Sequence[Target], voyage: VoyageFile) -> Edits:
    """Without those that are for other voyages."""
    return {
        key: value
        for key, value in edits.items()
        if not is_voyage_key(rules, key)
        or any(normpath(it.path) == normpath(voyage.path) for it in voyages_for(rules, key, owners))
    }


def parts_of(
    target: Target, rules: Rules, edits: Edits, owners: Sequence[Target]
) -> list[tuple[Target, Edits]]:
    """The target, a voyage at a time if need be, with the edits that each part is judged under."""
    if not target.voyages or not is_to_a_voyage(rules, edits):
        return [(target, of_the_variant(rules, edits))]
    return [
        (
            replace(target, question=target.question.with_(file=[voyage])),
            edits_for(rules, edits, owners, voyage),
        )
        for voyage in target.voyages
    ]


def voyage_text(rules: Rules, edits: Edits, voyage: VoyageFile) -> str:
    """The voyage's file with its share of the edits, and its comments and layout as they were."""
    own = {key: value for key, value in edits.items() if is_voyage_key(rules, key)}
    return rewritten(voyage.text, voyage.edited(own).tables)
