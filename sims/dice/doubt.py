"""A spelling with two natural meanings, and the refusal that offers a spelling of each."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from sims.values import InputError


class Ambiguous(InputError):
    """Raised only when a question reaches the spelling, so that a file which holds it opens."""


@dataclass(frozen=True)
class Doubt:
    """`offers` are what could stand in place of `typed`, each with what it would mean.

    `otherwise` is a sentence about a meaning that takes more than a respelling.
    """

    typed: str
    cause: str
    offers: Mapping[str, str]
    otherwise: str = ""


def refuse_first(doubts: Iterable[Doubt], text: str) -> None:
    """Each offer is shown as the whole of `text`, ready to be copied."""
    for doubt in doubts:
        starts, ends = (r"\b" if doubt.typed[at].isalnum() else "" for at in (0, -1))
        found = re.search(starts + re.escape(doubt.typed) + ends, text)
        before, after = (text[: found.start()], text[found.end() :]) if found else ("", "")
        offers = ", or ".join(
            f"`{(before + offer + after).strip()}` {meaning}"
            for offer, meaning in doubt.offers.items()
        )
        raise Ambiguous(f"{doubt.cause} Write {offers}. {doubt.otherwise}".strip())
