import csv

import openpyxl
import pandas as pd
import pytest

import analysis
from analysis.display.export import csv_text, table_bytes
from sims import InputError


@pytest.mark.parametrize("name", ["Zed;=1+1", "Zed\t=1+1"])
def test_text_is_quoted_wherever_a_spreadsheet_would_split_it(name):
    assert csv_text(pd.DataFrame({"name": [name], "n": [1]})) == f'name,n\n"{name}",1\n'


def test_in_a_csv_text_stays_text_and_numbers_stay_numbers(write):
    names = ["=1+1", "@SUM(A1)", "+cmd", "-2+3", "Zoë"]
    sheet = write("party.csv", "name,bonus\n" + "".join(f"{name},-2\n" for name in names))
    saved = analysis.to_csv(analysis.lock(scenarios=sheet, trials=10), "out.csv").read_bytes()
    assert saved.startswith(b"\xef\xbb\xbf")
    lines = list(csv.DictReader(saved.decode("utf-8-sig").splitlines()))
    assert [line["name"] for line in lines] == [*(f"'{name}" for name in names[:4]), "Zoë"]
    assert {line["bonus"] for line in lines} == {"-2"}


def test_a_loss_without_end_reads_back_as_a_number():
    table = pd.DataFrame({"always": [-float("inf"), 1.5]})
    assert pd.read_csv(analysis.to_csv(table, "out.csv")).equals(table)


def test_in_a_workbook_text_stays_text_and_numbers_stay_numbers():
    texts = ["1/3", "=1+1", "-1d4", "007", "#N/A", "1e5", "Zoë", "12345678901234567890"]
    table = pd.DataFrame({"text": texts, "chance": 0.125, "n": -2, "exact": float("nan")})
    header, *rows = openpyxl.load_workbook(analysis.to_csv(table, "out.XLSX")).active
    assert [cell.value for cell in header] == list(table.columns)
    assert [[cell.value for cell in row] for row in rows] == [[t, 0.125, -2, None] for t in texts]
    assert {row[0].data_type for row in rows} == {"s"}


def test_a_workbook_holds_the_numbers_of_the_csv_and_the_same_bytes_at_any_time(monkeypatch):
    table = analysis.fuel(vary={"fuel.burn.large": "1/3,2/3"}, trials=100)
    book, plain = analysis.to_csv(table, "out.xlsx"), analysis.to_csv(table, "out.csv")
    cells = pd.read_excel(book, engine="openpyxl")
    pd.testing.assert_frame_equal(cells, pd.read_csv(plain), check_dtype=False)
    monkeypatch.setattr("time.time", lambda: 2e9)
    assert table_bytes(table, "later.xlsx") == book.read_bytes()


@pytest.mark.parametrize(
    "name", ["a\x07b", "_x2024_", "_x005F_x2024_", "_x2024\x07", "a\uffff\ufffeb", "x005F_", "🚀"]
)
def test_any_text_survives_a_workbook(name):
    book = analysis.to_csv(pd.DataFrame({"name": [name], "bonus": [1]}), "out.xlsx")
    assert analysis.lock(scenarios=book, trials=10)["name"][0] == name


@pytest.mark.parametrize(
    "line",
    [
        "lock --csv table.md",
        "lock --csv table.TSV",
        "lock --csv table.json",
        "compare --set lock.dc=9 --markdown table.csv",
        "compare --set lock.dc=9 --markdown table.html",
        "tune --out tuned.csv",
    ],
)
def test_a_name_that_promises_another_format_is_refused(refusal, line, tmp_path):
    assert "cannot be saved as" in refusal(line)
    assert not any(tmp_path.iterdir())


def test_from_python_too_but_a_name_that_promises_nothing_will_do():
    table = pd.DataFrame({"n": [1]})
    with pytest.raises(InputError, match=r"Name a \.csv or \.xlsx file"):
        analysis.to_csv(table, "table.md")
    assert analysis.to_csv(table, "run-1.5").read_text() == "n\n1\n"


def test_an_index_is_kept_if_it_says_something():
    table = analysis.lock(bonus="0,5", tries="1,2", trials=10)
    pivot = table.pivot_table("exact", index="bonus", columns="tries")
    assert csv_text(pivot) == "bonus,1,2\n0,0.15,0.2775\n5,0.4,0.64\n"
    levels = table.pivot_table(["exact"], index=["metric", "bonus"], columns="tries")
    assert csv_text(levels).startswith("metric,bonus,exact 1,exact 2\nopened,0,0.15,")
    assert csv_text(table.groupby("tries")["exact"].max()) == "tries,exact\n1,0.4\n2,0.64\n"
    assert csv_text(table[["exact"]].describe()).startswith(",exact\ncount,4\n")
    assert csv_text(table[table["bonus"] == 5][["tries"]]) == "tries\n1\n2\n"


def test_pandas_own_missing_values_are_empty_cells():
    table = pd.DataFrame({"n": [1, None], "on": [True, None], "name": ["a", None]})
    assert csv_text(table.convert_dtypes()) == csv_text(table) == "n,on,name\n1,true,a\n,,\n"
