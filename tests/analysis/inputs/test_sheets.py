import csv
import io
from datetime import date

import openpyxl
import pandas as pd
import pytest
from openpyxl.worksheet.formula import ArrayFormula

import analysis
from sims import InputError

CLEAN = "name,lane-days,nav-bonus,weak-current\nZoë,2.5,3,yes\nRenée,6,-1,\n"


def navigate(path, **inputs):
    return analysis.navigation(scenarios=path, trials=100, **inputs)


def read(path):
    table = navigate(path).drop_duplicates("name")
    return table[["name", "lane_days", "nav_bonus", "weak_current"]].to_numpy().tolist()


EXPECTED = [["Zoë", 2.5, 3, "yes"], ["Renée", 6, -1, "no"]]


def workbook(*sheets):
    book = openpyxl.Workbook()
    for lines in sheets:
        sheet = book.create_sheet()
        for line in lines:
            sheet.append(line)
    book.remove(book.worksheets[0])
    return book


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN.encode(),
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("cp1252"),
        CLEAN.replace(",", "\t").encode("utf-16"),
        CLEAN.replace("\n", "\r\n").encode(),
        CLEAN.replace(",", ";").replace("2.5", "2,5").encode(),
        CLEAN.replace("2.5", '"2,5"').encode(),
        f"sep=,\nOur party,,,\n,,,\n{CLEAN}\n,,,\n".encode(),
        CLEAN.replace("\nR", "\n\n,,,\nR").replace(",", " , ").encode(),
        CLEAN.replace(",3,yes", ",+3,TRUE").replace("-1", "−1").encode(),
        CLEAN.replace("2.5", "\uff12\uff0e\uff15").encode(),
        CLEAN.replace("lane-days,nav-bonus", "Lane Days,NAV_BONUS").encode(),
        CLEAN.replace("\nR", f"\n{CLEAN.split()[0]}\nR").encode(),
    ],
)
@pytest.mark.filterwarnings("ignore:.*is not Unicode")
def test_a_sheet_reads_the_same_however_it_was_saved(write, saved):
    assert read(write("party.csv", saved)) == EXPECTED


@pytest.mark.parametrize(
    ("name", "encoding"), [("Łódź", "cp1250"), ("Иван", "cp1251"), ("魔法", "shift_jis")]
)
def test_a_file_that_is_not_unicode_is_told_once_with_the_cure(write, helmsim, name, encoding):
    write("party.csv", f"name,bonus\n{name},1\n".encode(encoding))
    write("ours.toml", f"name = '{name}'".encode(encoding))
    told = helmsim("lock --scenarios party.csv --rules ours.toml --trials 10").err
    assert told.count("party.csv is not Unicode") == told.count("ours.toml is not Unicode") == 1
    assert name.encode(encoding).decode("cp1252") in told
    assert "Save it as UTF-8" in told


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_unicode_is_read_without_a_word(write, encoding):
    assert read(write("party.csv", CLEAN.encode(encoding))) == EXPECTED


@pytest.mark.slow
@pytest.mark.parametrize(("before", "words"), [(27, "column AB"), (20_000, "16,384 columns")])
def test_a_bad_cell_far_to_the_right_is_named(write, refusal, before, words):
    write("wide.csv", f"{',' * before}bonus\n{',' * before}lots\n")
    assert words in refusal("lock --scenarios wide.csv")


def test_a_row_of_totals_is_no_scenario(write):
    with pytest.warns(UserWarning, match="Row 4 sums up"):
        assert read(write("party.csv", f"{CLEAN}Total:,8.5,2,\n")) == EXPECTED


@pytest.mark.parametrize("name", ["Иван Zoë", "李雷", "José −3", 'two\nlines, "quoted"'])
def test_any_name_is_carried_through(write, name):
    text = io.StringIO()
    csv.writer(text).writerows([["name", "nav bonus"], [name, 1]])
    assert navigate(write("party.csv", text.getvalue()))["name"][0] == name


def test_a_workbook_reads_the_same():
    lines = [
        ["Our party"],
        [],
        CLEAN.split()[0].split(","),
        ["Zoë", 2.5, 3.0, True],
        ["Renée", 6, "-1"],
    ]
    book = workbook([["nav bonus"], [9]], [["Notes"]], lines)
    book.worksheets[0].sheet_state, book.active = "hidden", 1
    book.worksheets[2].merge_cells("A1:D1")
    book.save("party.xlsx")
    assert read("party.xlsx") == EXPECTED


def test_merged_and_percent_cells_read_as_they_look():
    book = workbook([["helpers", "skill"], [2, 0.6], [None, 70]])
    book.worksheets[0].merge_cells("A2:A3")
    book.worksheets[0]["B2"].number_format = "0%"
    book.save("crew.xlsx")
    table = analysis.push(scenarios="crew.xlsx", trials=10).drop_duplicates("skill")
    assert table[["helpers", "skill"]].to_numpy().tolist() == [[2, 60], [2, 70]]


def test_of_two_worksheets_the_open_one_is_read_and_named():
    book = workbook([["nav bonus", "charts"], [1]], [["nav bonus"], [2]])
    book.active = 1
    book.save("two.xlsx")
    with pytest.warns(UserWarning, match=f"Only the worksheet '{book.active.title}'"):
        assert set(navigate("two.xlsx")["nav_bonus"]) == {2}


def test_a_formula_with_no_value_is_not_an_empty_cell():
    workbook([["nav bonus"], ["=1+2"]]).save("party.xlsx")
    with pytest.raises(InputError, match=r"row 2, column A .*=1\+2"):
        navigate("party.xlsx")


def test_other_columns_are_carried_and_kept_apart_from_ours(write):
    table = navigate(write("party.csv", "Note,nav bonus,From\nours,1,here\n"), charts="none,old")
    assert (table["sheet_Note"][0], table["From"][0], len(table)) == ("ours", "here", 6)
    assert "not used as inputs: Note, From." in repr(analysis.show(table))


def test_a_longer_name_for_an_input_is_pointed_out(write):
    with pytest.warns(UserWarning, match="Did you mean 'con-save'"):
        analysis.fatigue(scenarios=write("party.csv", "days,Constitution Save\n5,2\n"), trials=10)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("Title\n\nname,nav bonus\nA,1\nB,three\n", "row 5, column B (nav bonus): must be a whole"),
        ("lane days,nav bonsu\n1,2\n", "Did you mean 'nav-bonus'"),
        ("name,level\nA,2\n", "no row has any of the headers"),
        ("nav bonus,Nav-Bonus\n1,2\n", "there twice"),
        ("nav bonus\n", "needs 1 to"),
        ("", "no row has any"),
        ("name,lane days\nA,2,5\n", "row 2 has more cells"),
        ("name;lane days\nA;1.000\n", "thousands or a decimal"),
        ('name,nav bonus\n"Big Al,1\nB,2\n"C",3\n', "row 2: a quote"),
        ('name,nav bonus\nA,1\n"Big Al,1\nB,2\n', "row 3: a quote"),
        ("lane days,origin\n3,dark rim\n", "row 2: lane-days: give either"),
        ("PK\3\4 broken", "not an xlsx"),
    ],
)
def test_a_bad_sheet_is_refused_with_its_place(write, refusal, text, words):
    write("party.csv", text)
    assert words in refusal("navigation --scenarios party.csv")


@pytest.mark.parametrize("footer", ["Prepared by Sam", "Notes:,,,\nAll from memory,,,"])
def test_a_footer_is_no_scenario(write, footer):
    with pytest.warns(UserWarning, match="Left out as a footer.* 4"):
        assert read(write("party.csv", CLEAN + footer)) == EXPECTED


def test_a_total_above_a_footer_is_no_scenario_either(write):
    with pytest.warns(UserWarning, match="Row 4 sums up|footer.*row 5"):
        assert read(write("party.csv", f"{CLEAN}Total,8.5,2,\nFrom memory")) == EXPECTED


@pytest.mark.filterwarnings("error")
def test_a_table_pasted_from_markdown_reads_the_same(write):
    header, *rows = (f"| {line.replace(',', ' | ')} |" for line in CLEAN.split())
    text = "\n".join(["```text", header, "|:--|---|--:|---|", *rows, "```"])
    assert read(write("party.md", text)) == EXPECTED


@pytest.mark.parametrize("cells", [",,,", ",-,–,"])
def test_a_row_of_defaults_inside_the_table_is_run_and_pointed_out(write, cells):
    with pytest.warns(UserWarning, match="Run with the defaults.*row 2"):
        rows = read(write("party.csv", CLEAN.replace("\nZ", f"\nBaseline{cells}\nZ")))
    assert rows == [["Baseline", 6, 0, "no"], *EXPECTED]


@pytest.mark.parametrize(
    ("value", "number_format"),
    [
        (60, r"0\%"),
        (60, '0"%"'),
        (60, "0_%"),
        (0.6, "0.0%_)"),
        (0.6, "0%;[Red]-0%"),
        (0.6, '0% "skill"'),
    ],
)
def test_a_number_is_a_fraction_only_if_its_format_makes_it_one(value, number_format):
    book = workbook([["skill"], [value]])
    book.worksheets[0]["A2"].number_format = number_format
    book.save("crew.xlsx")
    assert set(analysis.push(scenarios="crew.xlsx", trials=10)["skill"]) == {60}


def test_merged_headers_and_footers_read_as_they_look():
    book = workbook(
        [
            ["name", None, "The trip", None, None, "weak current"],
            [None, None, "lane days", "nav bonus", None, None],
            ["Zoë", None, 2.5, 3, None, True],
            ["Renée", None, 6, None, -1],
            ["Prepared by Sam"],
        ]
    )
    for span in "A1:B2", "C1:E1", "F1:F2", "D2:E2", "A3:B3", "D3:E3", "A5:F5":
        book.worksheets[0].merge_cells(span)
    book.save("party.xlsx")
    with pytest.warns(UserWarning, match="footer.*row 5"):
        assert read("party.xlsx") == EXPECTED


def test_an_array_formula_with_no_value_is_refused_in_all_its_cells():
    book = workbook([["name", "nav bonus"], [None, None]])
    book.worksheets[0]["A2"] = ArrayFormula("A2:B2", "=D2:E2")
    book.save("party.xlsx")
    with pytest.raises(InputError, match=r"row 2, column B .*\{=D2:E2\}"):
        navigate("party.xlsx")


def test_a_line_break_in_a_cell_is_a_line_break():
    workbook([["name", "nav_x000D_\nbonus"], ["Big_x000D_\nAl", "3_x000D_"]]).save("party.xlsx")
    assert navigate("party.xlsx").loc[0, ["name", "nav_bonus"]].tolist() == ["Big\nAl", 3]


def test_a_fraction_that_became_a_date_is_named_as_one():
    workbook([["lane days"], [date(2026, 1, 3)]]).save("party.xlsx")
    with pytest.raises(InputError, match=r"holds the date 2026-01-03\. If you typed a fraction"):
        navigate("party.xlsx")


def test_a_dataframe_reads_the_same():
    table = pd.read_csv(io.StringIO(CLEAN.replace("yes", "true")))
    assert read(table) == read(table.set_index("name")) == read(table.convert_dtypes()) == EXPECTED
    with pytest.raises(InputError, match="or a DataFrame, not a list"):
        navigate([{"nav_bonus": 1}])
