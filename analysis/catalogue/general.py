"""The studies and inputs that belong to no one game."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from analysis.catalogue.declaration import DiceInput, FileInput, Input, Metric, Study

if TYPE_CHECKING:
    from sims import Rules

_LARGEST = 1_000_000
# A distance or a length of time.
extent = partial(Input, low=0, fractional=True)
ROUND_LIMIT = Input("round_limit", "Rounds after which it is unresolved.", None, low=1, high=10_000)


def _read_voyage(path: object, rules: Rules) -> object:
    from sims.config.voyages import VoyageFile, read_voyage

    return path if isinstance(path, VoyageFile) else read_voyage(str(path))


# Its metrics are those of the file's game, which the register adds.
VOYAGE = Study(
    "voyage",
    "How does a whole voyage end, and where does it go wrong?",
    "sims.config.voyages:set_up",
    (FileInput("file", "The voyage, as a TOML file, or several.", None, parse=_read_voyage),),
    (),
    round="day",
)

ROLL = Study(
    "roll",
    "What do these dice give, and how often do they meet a DC?",
    "sims.roll:set_up",
    (
        DiceInput("dice", "What is rolled: 2d20kh1+5.", "1d20", low=-_LARGEST, high=_LARGEST),
        DiceInput(
            "dc",
            "The total to meet. Dice make it a contest.",
            10,
            low=-_LARGEST,
            high=_LARGEST,
            usual=(1, 30),
        ),
    ),
    (
        Metric("total", "Total rolled", ""),
        Metric("success", "Chance of meeting the DC"),
        Metric("tie", "Chance of rolling the DC exactly"),
    ),
)
