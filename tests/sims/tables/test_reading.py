"""Pasted text becomes a table, or is refused by its line."""

import random
import re

import pytest

from sims import InputError, load_rules
from sims.rules import changes, rules_from, tables_of
from sims.tables.reading import read_table
from sims.tables.table import TableKind, Totals
from tests.support import slow

CLEAN = """
d100  | Find      | Gold | Harm
1-20  | Dead calm | 0    | 0
21-95 | Old wreck | 1200 | 1d6
96-100| Storm     | -3   | 2d10+2
"""
PASTED = {
    "markdown": """
        | D100 | FIND | Gold | Harm |
        |:----:|------|-----:|------|
        | **01–20** | *Dead calm* | | — |
        | 21 – 95 | Old  Wreck | 1,200 | d6 |
        | 96–00 | `Storm` | −3 | 2D10 + 2 |
    """,
    "spreadsheet": "d100\tFind\tGold\tHarm\t\r\n1 to 20\tDead calm\t\t\r\n\t\t\t\r\n"
    "21 to 95\tOld wreck\t1200.0\t1d6\r\n96 to 100\tStorm\t-3\t2d10+2\r\n",
    "pdf": "d% Find Gold Harm\n01–20 Dead calm — —\n21–95 Old wreck 1,200 1d6\n"
    "\fd% Find Gold Harm\n96–00 Storm –3 2d10 + 2",
    "columns of spaces": "1d100   Find   Gold   Harm\n1-20   Dead calm   0   -\n"
    "21-95   Old wreck   +1200   1d6\n96-100   Storm   -3   2d10+2",
    "commas": '\ufeffRoll (d100),Find,Gold,Harm\n1-20,Dead calm,,\n21-95,Old wreck,"1,200",1d6\n'
    "96-100,Storm,-3,2d10+2",
    "semicolons": "d100;Find;Gold;Harm\n1-20;Dead\u00a0calm;0;0\n21-95;Old wreck;1200;1d6\n"
    "96-100;Storm;-3;2d10+2",
    "a title": f"Table 4: Salvage\n{CLEAN}",
}


def meaning(table):
    rows = [(row.name, row.totals, row.cells) for row in table.rows]
    return table.kind, table.dice, table.columns, rows


def with_table(rows):
    return rules_from({"tables": {"finds": {"rows": rows}}}, "ours")


@pytest.mark.parametrize("text", [CLEAN, *PASTED.values()], ids=["clean", *PASTED])
def test_every_way_to_paste_reads_the_same(text):
    rows = [
        ("dead_calm", (1, 20), (0, 0)),
        ("old_wreck", (21, 95), (1200, "1d6")),
        ("storm", (96, 100), (-3, "2d10+2")),
    ]
    assert meaning(read_table(text)) == (TableKind.ROLLED, "1d100", ("gold", "harm"), rows)


@pytest.mark.parametrize(
    ("cell", "totals"),
    [
        *((cell, Totals(low=12)) for cell in ("12+", "12 or more", ">= 12", "over 11")),
        *((cell, Totals(high=3)) for cell in ("3 or less", "3-", "up to 3", "< 4")),
        ("-3 to -1", (-3, -1)),
        ("00", (100, 100)),
        ("7, 8", (7, 8)),
        ("1st–4th", (1, 4)),
    ],
)
def test_ranges(cell, totals):
    assert read_table(f"Level | Aim\n{cell} | 1").rows[0].totals == totals


def test_a_column_of_percentages_does_not_name_the_rows():
    table = read_table("d4 | Chance | Find\n1 | 25% | Gem\n2-4 | 75% | Dust")
    assert list(table.names) == ["gem", "dust"]


@pytest.mark.parametrize(
    ("rows", "line", "cause"),
    [
        ("d6|A\n1-4|x\n4-6|y", 3, "overlaps line 2: both have 4"),
        ("2d6|A\n2-6|x\n8-12|y", 3, "can give 7, which has no row"),
        ("d6|A\n1-5|x", 2, "can give 6"),
        ("d6|A|B\n1-2|x|1\n3-4|y|lots\n5-6|z|2", 3, "mixes numbers and words"),
        ("d6|A|B\n1-3|x|1-4\n4-6|y|2", 2, "write `d{1..4}`"),
        ("d6|A|B\n1-3|x|1.5\n4-6|y|2", 2, "Numbers are whole"),
        ("d6|A|B\n1-3|x|2.000\n4-6|y|2", 2, "could be 2 or 2000"),
        ("d6|A|B\n1-3|x|2d6x10\n4-6|y|2", 2, "`2d6*10`"),
        ("d6|A|B\n1-3|x|d66\n4-6|y|2", 2, "a d6 for each digit"),
        ("d66|A\n11-66|x", 1, "a d6 for each digit"),
        ("d6|A\n6-1|x", 2, "runs backward"),
        ("d6|A\n03-Jan|x\n4-6|y", 2, "turned into a date"),
        ("d6|A\n1-6|x|y", 2, "it has 3 cells"),
        ("d6|A\n1-6|a long\nline", 3, "join it to that line"),
        ("1-3|x\n4-6|y", 1, "must be the headings"),
        ("d6|A|a\n1-6|1|2", 1, "two columns are called"),
        ("Count|A\nsome|x", 2, "Count must be a whole number"),
        ("Count|Card\n4|2\n4|3\n4|Jack", 4, "spell them all in words"),
        ("Move|A\nDash|1\ndash|2", 3, "line 2 is also called"),
        ("d6 A B C\n1-3 x 1 2\n4-6 y 1", 3, "Put a bar"),
    ],
)
def test_a_slip_is_named_by_its_table_and_line(rows, line, cause):
    with pytest.raises(InputError, match=rf"tables\.finds: line {line}, .*{re.escape(cause)}"):
        with_table(rows)


def numbered(rows):
    return "Level|Aim\n" + "".join(f"{n}|{n}\n" for n in range(rows))


def test_the_limits():
    assert len(read_table(numbered(1_000)).rows) == 1_000
    assert read_table("Count|Card\n1000|Blank").cards == 1_000
    for rows, limit in (
        (numbered(1_001), "1,000 rows"),
        (numbered(100_000), "500,000 characters"),
        ("Count|Card\n1001|Blank", "1 to 1,000"),
        ("Count|Card\n0|Blank", "1 to 1,000"),
        ("|".join(f"c{n}" for n in range(51)) + "\n" + "1|" * 51, "50 columns"),
        ("Level|Aim\n" + "".join(f"{n}|1d6+{n}\n" for n in range(201)), "200 different dice"),
    ):
        with pytest.raises(InputError, match=limit):
            with_table(rows)


@pytest.mark.parametrize("text", PASTED.values(), ids=PASTED)
def test_a_cell_that_is_set_is_saved_into_its_row(text):
    edits = {"finds.dead_calm.harm": "1d4", "Finds.Storm.Gold": 7}
    changed = load_rules(with_table(text), edits)
    assert changes(changed, with_table(text)) == {
        ("finds", "dead_calm", "harm"): "1d4",
        ("finds", "storm", "gold"): 7,
    }
    saved = read_table(tables_of(changed)["tables", "finds"]["rows"])
    assert [row.cells for row in saved.rows] == [(0, "1d4"), (1200, "1d6"), (7, "2d10+2")]


_SCRAPS = (
    *"||||\t\t\n\n\n  ,;-–+*`\"'()[]{}%#.:\\\0\r\u00a0\u200b²٣é",
    *("00", "0", "7", "12+", "1-6", "d", "d6", "2d6", "Count", "or less", "---", "1e9", "9" * 40),
)


def mangled(rng):
    text = list(rng.choice([CLEAN, *PASTED.values(), "Count|Card|A\n2|x|1\n1|y|d4", numbered(3)]))
    for _ in range(rng.choice([1, 1, 2, 4, 12])):
        at = rng.randrange(len(text) + 1)
        text[at : at + rng.choice([0, 0, 1, 3])] = rng.choice(["", *_SCRAPS])
    return "".join(text)


@pytest.mark.parametrize("batch", [0, *map(slow, range(1, 8))])
def test_any_text_is_refused_or_can_be_set_and_saved(batch):
    rng, loaded, places = random.Random(batch), 0, set()
    for text in (mangled(rng) for _ in range(400)):
        try:
            rules = with_table(text)
        except InputError as refusal:
            places.add(str(refusal).partition(":")[0])
            continue
        loaded += 1
        for row, column in list(rules.tables["finds"].settings)[-1:]:
            changed = load_rules(rules, {f"finds.{row}.{column}": 5})
            saved = with_table(tables_of(changed)["tables", "finds"]["rows"])
            assert saved.tables["finds"].settings[row, column] == 5, text
            assert meaning(saved.tables["finds"]) == meaning(changed.tables["finds"]), text
    assert places == {"tables.finds"}
    assert 50 < loaded < 350
