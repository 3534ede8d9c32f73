"""An explorer's answer as grids, when two of its inputs or rules are ranges."""

import pandas as pd

from analysis.catalogue.wording import cell_text
from analysis.display.plots import telling_metric
from analysis.running.crosstab import Grid, grid_of
from analysis.running.question import Question
from analysis.running.table import PlainTable, texts, varying
from sims.values import find

_SWITCH = ".enabled"


def grids_of(question: Question, table: pd.DataFrame, metrics: list[str]) -> list[Grid]:
    """A grid for each metric. If a house rule is tried off and on, there is one for each side."""
    plain, order = PlainTable.of(table), [*question.inputs, *question.given.get("vary", ())]
    swept = [name for name in varying(plain) if find(name, order)]
    switches = [name for name in swept if name.endswith(_SWITCH)]
    if len(swept) - len(switches) != 2 or switches[1:] or "value" in table:
        return []
    sides = [plain]
    for switch in switches:
        cells = [cell_text(cell) for cell in plain[switch]]
        sides = [
            plain.take([row for row, cell in enumerate(cells) if cell == side])
            for side in texts(plain, switch)
        ]
    return [
        grid_of(side, metric, None, order)
        for metric in metrics or table.attrs.get("added") or [telling_metric(table)]
        for side in sides
        if metric in side["metric"]
    ]
