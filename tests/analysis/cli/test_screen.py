from analysis.cli.screen import drawn
from analysis.display.views import View

ROWS = [["李雷", "5", "[bold]"], ["Zoë", "12.5%", ""]]


def test_columns_line_up_whatever_the_script():
    assert drawn(View(["name", "odds", "said"], ROWS, "A caption.")).splitlines() == [
        "name   odds  said",
        "───────────────────",
        "李雷      5  [bold]",
        "Zoë   12.5%",
        "A caption.",
    ]


def test_a_cell_too_wide_for_the_screen_is_folded_and_not_cut():
    lines = drawn(View(["name", "odds", "said"], [*ROWS, ["Al", "1", "word " * 90]])).splitlines()
    assert lines[2] == "李雷      5  [bold]"
    assert max(map(len, lines)) <= 200
    assert "".join(lines).count("word") == 90


def test_a_very_long_table_says_how_much_is_left_off():
    lines = drawn(View(["n"], [[str(n)] for n in range(1_250)])).splitlines()
    assert lines[-2:] == ["999", "... and 250 more rows. Use --csv to get them all."]
