"""A playtest's table in words: is it luck, what could so few plays show, and which reading fits."""

import math
import re
from collections.abc import Mapping
from typing import Any

import pandas as pd

from analysis.catalogue.wording import (
    amount,
    captioned,
    cell_text,
    figure,
    in_words,
    joined,
    listing,
    percent,
)
from analysis.display.naming import rules_of
from analysis.display.views import View, records
from analysis.running.table import input_columns

COLUMNS = ("metric", "unit", "plays", "seen", "expected", "low", "high", "p_value", "verdict")
FITS, UNUSUAL, IMPOSSIBLE = "fits", "unusual", "impossible"
# A likelihood ratio under this is commonly read as weak evidence.
_CLEAR_LEAD = 8
_MAX_RULE_SETS = 20
Row = Mapping[str, Any]


def sentence(row: Row) -> str:
    """What was seen beside what was expected, and what the plays could have shown."""
    name, plays = captioned(row["metric"]), figure(row["plays"], "plays")
    if math.isnan(row["expected"]):
        return f"{name} is recorded in {plays}, but no trial gave it a value."
    if row["unit"] == "chance":
        seen = f"{amount(row['seen'])} of {plays}, where the rules expect {amount(row['expected'])}"
    else:
        means = (amount(row[each] / row["plays"]) for each in ("seen", "expected"))
        seen = "{} a play over {}, where the rules expect {}".format(next(means), plays, *means)
    if row["verdict"] == UNUSUAL:
        how = "more" if row["seen"] > row["expected"] else "less"
        return f"{name}: {seen}. That is {how} than ordinary luck would give."
    if row["low"] == row["high"] and math.isclose(row["low"], row["expected"], abs_tol=1e-9):
        return f"{name}: {seen}. The rules leave nothing to luck."
    return f"{name}: {seen}. That is ordinary luck. {_what_could_show(row)}"


def _what_could_show(row: Row) -> str:
    unit, plays = row["unit"], figure(row["plays"], "plays")
    shown = percent if unit == "chance" else amount
    bounds = [
        f"{word} {shown(row[column])}"
        for word, column in (("under", "detectable_below"), ("over", "detectable_above"))
        if not math.isnan(row[column])
    ]
    kind = "chance" if unit == "chance" else "average"
    if not bounds:
        return f"With {plays}, no other {kind} would be likely to show."
    return (
        f"With {plays}, the true {kind} would have to be {' or '.join(bounds)}, not "
        f"{shown(row['expected'] / row['plays'])}, to show up four times in five."
    )


def by_rule_set(table: pd.DataFrame) -> list[list[Row]]:
    """The rows of each rule set, with the likeliest first."""
    found: dict[str, dict[str, Row]] = {}
    varied = input_columns(table)
    for row in records(table):
        found.setdefault(rule_set(row, varied), {})[row["metric"]] = row
    rule_sets = [list(rows.values()) for rows in found.values()]
    return sorted(rule_sets, key=lambda rows: -round(rows[0].get("log_likelihood", 0), 9))


def rule_set(row: Row, varied: list[str]) -> str:
    return listing({key: cell_text(row[key]) or "none" for key in varied})


def headline(table: pd.DataFrame) -> str:
    """The answer in one sentence."""
    best, *others = by_rule_set(table)
    if others:
        return _ranking(best, [rows[0] for rows in others], input_columns(table))
    if impossible := _with_verdict(best, IMPOSSIBLE):
        return f"The log has a play that the rules cannot give: see {impossible}"
    if unusual := _with_verdict(best, UNUSUAL):
        return f"Luck is a poor explanation for {unusual}"
    return "What happened at the table is ordinary luck under these rules"


def _with_verdict(rows: list[Row], verdict: str) -> str:
    return joined([in_words(row["metric"]) for row in rows if row["verdict"] == verdict])


def _ranking(rows: list[Row], others: list[Row], varied: list[str]) -> str:
    best, second = rows[0], others[0]
    first, next_best = rule_set(best, varied), rule_set(second, varied)
    if best["log_likelihood"] == -math.inf:
        return "None of these rule sets can give every play in the log"
    lead = best["log_likelihood"] - second["log_likelihood"]
    error = math.hypot(*(row.get("log_likelihood_error", 0) for row in (best, second)))
    unusual = _with_verdict(rows, UNUSUAL)
    but = f". Even so, it is unusual in {unusual}" if unusual else ""
    if lead == math.inf:
        return f"Only {first} can give every play in the log{but}"
    if lead <= 2 * error + 1e-9:
        how = "as far as the trials can tell" if error else "so it cannot tell them apart"
        return f"The log is as likely under {first} as under {next_best}, {how}"
    ratio = f"{likelier(lead)} times as likely as under {next_best}"
    if lead - 2 * error < math.log(_CLEAR_LEAD):
        return f"The log leans to {first}, but too little to settle it: it is {ratio}{but}"
    return f"The log favours {first}: it is {ratio}{but}"


def likelier(lead: float) -> str:
    """A lead in log likelihood, as a ratio."""
    if lead > math.log(1e6):
        return "over 1,000,000"
    return amount(math.exp(lead), 2 if lead > 0.1 else 2 - math.floor(math.log10(lead or 1)))


def playtest_view(table: pd.DataFrame) -> View:
    rule_sets, varied = by_rule_set(table), input_columns(table)
    if not rule_sets:
        return View(COLUMNS, [])
    body = []
    for rows in rule_sets[:_MAX_RULE_SETS]:
        whole = [cell_text(rows[0][key]) for key in varied] + _likelihood(rows[0])
        body += [
            [*(whole if row is rows[0] else [""] * len(whole)), *_figures(row)] for row in rows
        ]
    best = rule_sets[0]
    header = [*map(in_words, varied), *(["log likelihood"] if _likelihood(best[0]) else [])]
    header += ["metric", "plays", "seen", "expected", "ordinary luck", "p value", "verdict"]
    notes = [f"Under {rule_set(best[0], varied)}:"] if varied else []
    notes += [cell_text(row.get("sentence")) for row in best]
    if len(best) > 1 and _with_verdict(best, UNUSUAL):
        notes.append(
            f"Among {len(best)} metrics, luck alone makes one unusual in up to "
            f"{min(len(best), 100)} logs of 100."
        )
    notes += (said := [each for each in _notes(best) if each not in "".join(notes)])
    for rows in rule_sets[1:_MAX_RULE_SETS]:
        if more := [each for each in _notes(rows) if each not in said]:
            notes.append(f"Under {rule_set(rows[0], varied)}: {' '.join(more)}")
    if (hidden := len(rule_sets) - _MAX_RULE_SETS) > 0:
        notes.append(f"The CSV has {figure(hidden, 'less likely rule sets')} as well.")
    notes += [method(table), rules_of(table), *table.attrs.get("notes", ())]
    return View(header, body, f"{headline(table)}.", list(filter(None, dict.fromkeys(notes))))


def _notes(rows: list[Row]) -> list[str]:
    """Each sentence in the rows' notes, once."""
    text = " ".join(cell_text(row.get("note")) for row in rows).strip()
    return list(filter(None, dict.fromkeys(re.split(r"(?<=\.)\s+(?=[A-Z])", text))))


def method(table: pd.DataFrame) -> str:
    sampled = table[table["trials"] > 0] if "trials" in table else table[:0]
    if sampled.empty:
        return "The totals' odds are exact."
    names = joined([in_words(name) for name in sampled["metric"].unique()])
    return f"Too large to solve, so taken from {sampled['trials'].max():,} trials: {names}."


def _likelihood(row: Row) -> list[str]:
    if "log_likelihood" not in row:
        return []
    value, error = row["log_likelihood"], row.get("log_likelihood_error", 0)
    if value == -math.inf:
        return ["ruled out"]
    return [f"{value:z.2f} ± {amount(2 * error, 1)}" if error else f"{value:z.2f}"]


def _figures(row: Row) -> list[str]:
    is_known = not math.isnan(row["expected"])
    chance = "under 0.0001%" if row["p_value"] < 1e-6 else is_known and percent(row["p_value"])
    return [
        in_words(row["metric"]),
        f"{row['plays']:,}",
        amount(row["seen"], 6),
        amount(row["expected"], 4) if is_known else "",
        f"{amount(row['low'], 6)} to {amount(row['high'], 6)}" if is_known else "",
        chance or "",
        row["verdict"],
    ]
