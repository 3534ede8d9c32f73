"""What pictures of results share: the values that they draw, and the line on how to read them."""

import numpy as np
import pandas as pd

from analysis.catalogue.wording import cell_text
from analysis.display import marks
from analysis.display.naming import MAX_CHANGES, rules_of
from analysis.display.views import as_made, best


def drawable(rows: pd.DataFrame) -> pd.DataFrame:
    """Each distinct row, with its exact value in place of its estimate where it has one."""
    condition, rows = rows.attrs.get("condition"), as_made(rows).drop_duplicates()
    shown = best(rows)
    rows = rows.assign(estimate=shown.where(np.isfinite(shown)), unit=rows["unit"].map(cell_text))
    rows.attrs = {"condition": condition}  # pandas would copy the others at every step.
    return rows


def how_to_read(rows: pd.DataFrame, *remarks: str, has_whiskers: bool = True) -> str:
    exact, spreads = rows["exact"].notna(), rows["p05"].notna()
    is_drawn = rows["estimate"].notna()
    kind = "exact" if exact[is_drawn].all() else "partly sampled" if exact.any() else "sampled"
    trials = f"{rows['trials'].min():,}{' or more' if rows['trials'].nunique() > 1 else ''} trials"
    if not has_whiskers:
        whiskers = "" if kind == "exact" else f"The sample is of {trials}."
    elif spreads.all():
        whiskers = f"Whiskers hold the middle 90% of {trials}."
    elif spreads.any():
        whiskers = f"Whiskers hold the middle 90% of {trials}, or a chance's 95% interval."
    else:
        whiskers = f"Whiskers are 95% intervals from {trials}."
    reading = f"Values are {kind}. {whiskers}".strip()
    if (rows["ci_low"] == rows["ci_high"]).all() and (rows["exact"] == rows["ci_low"]).all():
        reading = "The dice make no difference here."
    if not is_drawn.all():
        remarks = (*remarks, "Where nothing is drawn there is no figure, and a note says why.")
    if condition := rows.attrs.get("condition"):
        reading = f"Only the trials in which “{condition}” holds count. {reading}"
    if marks.has_rings(rows):
        ring = ", and a ring marks the value if they are taken" if has_whiskers else ""
        reading += " The goal cannot tell taking some choices from declining them."
        reading += f" They are declined{ring}."
    return " ".join([reading, *remarks, rules_of(rows, MAX_CHANGES)])
