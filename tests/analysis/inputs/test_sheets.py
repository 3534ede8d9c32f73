import csv
import io

import openpyxl
import pytest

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
        CLEAN.replace("lane-days,nav-bonus", "Lane Days,NAV_BONUS").encode(),
        CLEAN.replace("\nR", f"\n{CLEAN.split()[0]}\nR").encode(),
    ],
)
def test_a_sheet_reads_the_same_however_it_was_saved(write, saved):
    assert read(write("party.csv", saved)) == EXPECTED


@pytest.mark.parametrize("name", ["Zed;=1+1", "Zed\t=1+1"])
def test_exported_text_is_quoted_wherever_a_spreadsheet_would_split_it(write, name):
    table = navigate(write("party.csv", f'name,nav bonus\n"{name}",1'), set={"lock.dc": 9})
    saved = analysis.to_csv(table, "out.csv").read_text()
    assert f',"{name}",' in saved
    assert ',"default; lock.dc=9",' in saved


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


def test_exported_text_stays_text_and_numbers_stay_numbers(write):
    names = ["=1+1", "@SUM(A1)", "+cmd", "-2+3", "Zoë"]
    sheet = write("party.csv", "name,bonus\n" + "".join(f"{name},-2\n" for name in names))
    saved = analysis.to_csv(analysis.lock(scenarios=sheet, trials=10), "out.csv").read_bytes()
    assert saved.startswith(b"\xef\xbb\xbf")
    lines = list(csv.DictReader(saved.decode("utf-8-sig").splitlines()))
    assert [line["name"] for line in lines] == [*(f"'{name}" for name in names[:4]), "Zoë"]
    assert {line["bonus"] for line in lines} == {"-2"}
