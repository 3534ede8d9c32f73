"""A variant's tables in `ask`, `compare`, `check`, `tune`, the book and the report."""

import pytest
from pytest import approx

import analysis
from sims import InputError, load_rules
from tests.support import EXAMPLES, ROOT, SIGMAS, rows

TABLETOP = ROOT / "tests" / "tabletop.toml"
COMPLICATIONS = EXAMPLES / "our-complications.toml"
QUICK = {"trials": 2_000, "workers": 1}


def answers(name, **given):
    found = rows(analysis.ask(name, **given, **QUICK))
    for row in found.values():
        assert abs(row.estimate - row.exact) <= SIGMAS / 2 * (row.ci_high - row.ci_low) / 2 + 1e-9
    return {metric: row.exact for metric, row in found.items()}


def test_a_table_gives_each_rows_chance_and_each_columns_average():
    in_36 = {"becalmed": 6, "fair": 24, "gale": 5, "storm": 1, "miles": 64, "damage": 17.5 + 11}
    assert answers("weather", rules=TABLETOP) == approx({k: n / 36 for k, n in in_36.items()})
    in_10 = {"scrap": 6, "crystal": 3, "leech": 1, "worth": 21}
    assert answers("Wreckage", rules=TABLETOP, set="wreckage.leech.count=1") == approx(
        {name: n / 10 for name, n in in_10.items()}
    )


@pytest.mark.parametrize(
    ("pasted", "expected"),
    [
        (
            "d4|N\n4+|8\n1 or less|0\n2-3|2",
            {"row_4_or_more": 1, "row_1_or_less": 1, "row_2_to_3": 2, "n": 12},
        ),
        (
            "d4|A|Gold\n1|Gold|4\n2|Goal|0\n3-4|Gold|2",
            {"gold": 3, "row_goal": 1, "average_gold": 8},
        ),
    ],
)
def test_every_row_and_column_gets_a_name_of_its_own(pasted, expected):
    found = answers("loot", set={"tables.loot": {"rows": pasted}})
    assert found == approx({name: n / 4 for name, n in expected.items()})


def test_a_look_up_table_has_no_chances():
    with pytest.raises(InputError, match="edge is a table to look things up in"):
        analysis.ask("edge", rules=TABLETOP)


def test_an_answer_says_which_cell_was_changed():
    table = analysis.ask("passage", rules=TABLETOP, set="weather.gale.miles=4", **QUICK)
    assert "weather.gale.miles=4" in str(analysis.show(table))


def test_compare_feels_a_cell():
    after = load_rules(COMPLICATIONS, "complications.drifting_ice.hull_damage=4d6")
    moved = analysis.compare(COMPLICATIONS, after, study="challenge", **QUICK)
    row = moved.set_index("metric").loc["hull_damage"]
    assert (row["before"], row["after"]) == approx([5 / 16 * 0.25 / 0.9 * mean for mean in (7, 14)])


def test_tune_finds_a_count_and_saves_it_into_its_row(write):
    variant = write(
        "wreck.toml", "[tables.wreck]\nrows = '''\nCount | Find\n6 | Scrap\n4 | Leech'''"
    )
    targets = write(
        "targets.toml",
        "[[targets]]\nname = 'Few leeches'\nstudy = 'wreck'\nmetric = 'leech'\nmax = 0.3\n"
        "vary = ['wreck.leech.count']",
    )
    assert analysis.check(targets, rules=variant, **QUICK)["verdict"].tolist() == ["fail"]
    analysis.tune(targets, rules=variant, out="tuned.toml", **QUICK)
    assert [row.count for row in load_rules("tuned.toml").tables["wreck"].rows] == [6, 2]


def test_the_book_prints_our_complications_in_place_of_its_own():
    chapter = str(analysis.book(rules=COMPLICATIONS, games="voidspace", clean=True))
    assert chapter.count("Drifting ice") == 1
    assert "Debris strikes" not in chapter
    assert "For a major mishap" not in chapter


@pytest.mark.slow
def test_the_report_answers_each_table_and_survives_rules_that_would_share_a_deck(tmp_path):
    rule = {"on": "push", "before": "shuffle omens\ncard = draw omens\nskill += card.aid"}
    ours = {
        "tables.omens": {"rows": "Count | Omen | Aid\n3 | Good | 10\n2 | Ill | -10"},
        "house_rules.first": rule,
        "house_rules.second": rule | {"enabled": False},
    }
    folder = tmp_path / "report"
    analysis.report(folder, rules=COMPLICATIONS, set=ours, games="voidspace", trials=300, workers=1)
    page = (folder / "README.md").read_text("utf-8")
    assert "| Chance of Good | 60.0% |" in page
    assert "| Chance of Drifting ice | 25.0% |" in page
    assert "may not share a deck" in page


def test_the_example_crossing_is_harder_in_a_worse_season():
    table = analysis.ask("crossing", rules=EXAMPLES / "weather.toml", season=[0, 2], **QUICK)
    mild, harsh = table[table["metric"] == "broken"]["exact"]
    assert 0 < mild < harsh < 1
