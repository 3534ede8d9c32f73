import pandas as pd
import pytest
from markdown_it import MarkdownIt

import analysis
from analysis.catalogue.wording import supported
from analysis.display.naming import rules_used
from analysis.display.results import results_view
from analysis.display.views import View, as_markdown, fenced
from analysis.running.table import PlainTable
from tests.support import house_rule

QUICK = {"trials": 1_000, "workers": 1}
PARTY = pd.DataFrame({"my_name": ["old_Tom", "=Ann"], "con save": [0, 2], "days": 9})


def column(view, heading):
    return [row[list(view.header).index(heading)] for row in view.rows if row[0]]


@pytest.mark.parametrize(
    "make",
    [
        lambda: analysis.fatigue(scenarios=PARTY, rest_every="never,3", **QUICK),
        lambda: analysis.roll(dice="2d6,-1d4", **QUICK),
        lambda: analysis.fold(folds=2, distribution="days", **QUICK),
        lambda: analysis.voyage(analysis.example("honest-hauler"), **QUICK),
        lambda: analysis.rules(),
        lambda: analysis.compare(set={"lock.dc": 9}, study="lock", **QUICK),
        lambda: analysis.rulings(study="lock", **QUICK),
        lambda: analysis.sensitivity("lock", **QUICK),
        lambda: analysis.check("targets.toml", **QUICK),
        lambda: analysis.tune("targets.toml", vary={"lock.dc": "9..11"}, **QUICK),
    ],
)
def test_a_table_read_back_from_its_csv_looks_the_same(write, make):
    write(
        "targets.toml", '[[targets]]\nname = "-Open"\nstudy = "lock"\nmetric = "opened"\nmin = 0.5'
    )
    table = make()
    made, read = map(analysis.show, [table, pd.read_csv(analysis.to_csv(table, "out.csv"))])
    assert (read.header, read.rows, read.caption) == (made.header, made.rows, made.caption)
    assert all(made.header)
    assert "nan" not in repr(read).split()


def test_a_table_that_a_designer_reshaped_is_shown_as_it_is():
    table = analysis.lock(bonus="0,5", tries="1,2", **QUICK)
    pivot = analysis.show(table.pivot_table("exact", index="bonus", columns="tries"))
    assert [pivot.header, *pivot.rows] == [
        ["bonus", "1", "2"],
        *pivot.rows[:1],
        ["5", "0.4", "0.64"],
    ]
    assert analysis.show(table[["metric", "estimate"]]).header == ["metric", "estimate"]


def test_our_keys_become_words_and_a_sheets_own_stay():
    view = analysis.show(analysis.fatigue(scenarios=PARTY, **QUICK))
    assert view.header[:2] == ["my_name", "con save"]
    assert column(view, "my_name") == ["old_Tom", "=Ann"]
    view = analysis.show(analysis.chase(vary={"chase.capture": "win_at_close,never"}, **QUICK))
    assert column(view, "chase capture") == ["win at close", "never"]


def test_the_caption_names_the_rules_that_all_rows_share():
    table = analysis.lock(set={"chase.open_margin": 2}, vary={"lock.dc": "9,10"}, **QUICK)
    caption = analysis.show(table).caption
    assert caption.endswith("Rules: default; chase.open_margin=2, but for what is varied.")


def test_joined_tables_are_told_apart_by_their_rules():
    both = pd.concat(analysis.lock(set=edit, **QUICK) for edit in ({}, {"lock.dc": 9}))
    assert column(analysis.show(both), "rules") == ["default", "default; lock.dc=9"]


def test_a_metric_with_no_unit_is_a_plain_number():
    total = analysis.show(analysis.roll(dice="2d6", **QUICK)).rows[0]
    assert (total[0], total[3]) == ("total", "7")


def test_a_long_table_is_cut_and_says_so():
    view = results_view(PlainTable.of(analysis.lock(bonus="1..9", **QUICK)), most=2)
    assert len(view.rows) == 2
    assert "7 more rows" in view.notes[0]


def test_each_target_of_a_tuning_has_a_column(write):
    target = '[[targets]]\nname = "{}"\nstudy = "lock"\ninputs.bonus = {}\n'
    target += 'metric = "opened"\nmin = 0.5\n'
    write("targets.toml", target.format("Novice: fair", 0) + target.format("Master", 5))
    view = analysis.show(analysis.tune("targets.toml", vary={"lock.dc": "11"}, **QUICK))
    assert (column(view, "Novice: fair"), column(view, "Master")) == (
        ["50.0%", "15.0%"],
        ["75.0%", "40.0%"],
    )


@pytest.mark.parametrize(
    "text",
    [
        *("# of escapes", "1. Fair chase", "12) Fair", "7.", "- a", "+ a", "* a", "> a", "---"),
        *("===", "-2 to hit", "1.5 days", "a_b _c_", "<b>&amp;", "[a](b)", "```", "~~a~~", "a|b"),
    ],
)
def test_text_stays_text_in_markdown(text):
    parser = MarkdownIt().enable(["table", "strikethrough"])
    opening, words, _ = parser.parse(as_markdown(text))
    assert opening.type == "paragraph_open"
    assert [(each.type, each.content) for each in words.children] == [("text", text)]
    cells = [each for each in parser.parse(View(["Name"], [[text]]).markdown()) if each.children]
    assert [each.content for each in cells[-1].children] == [text]


def test_a_rules_lines_are_kept_in_markdown():
    rule = "if a:\n    b += 1  # ```\n```\n"
    *_, block = MarkdownIt().parse(fenced(rule.strip()))
    assert (block.type, block.content) == ("fence", rule)


def test_the_caption_names_only_the_written_rules_that_count():
    def mechanic(dc):
        return {"numbers": {"dc": dc}, "metrics": {"hit": "chance"}, "rule": "hit = 1d20 >= dc"}

    edits = {"mechanics.shot": mechanic(5), "mechanics.stab": mechanic(7), "lock.dc": 3}
    edits |= house_rule("lock", "total += 1")
    caption = analysis.show(analysis.ask("stab", set=edits, **QUICK)).caption
    assert caption.endswith("Rules: default; stab.dc=7.")
    label = "Ours; house_rules.a=text#1f; house_rules.b=text#2e; a.enabled=true; a.n=1; b.n=2"
    said = rules_used([f"{label}; b.enabled=false"])
    assert said == "Rules: Ours; house rules a and b (off); a.n=1."


def test_a_note_on_a_few_scenarios_names_them():
    view = analysis.show(analysis.fold(folds=[1, 2.5], **QUICK))
    assert view.notes == ["A part fold counts as a whole one, which makes 3. (folds: 2.5)"]
    view = analysis.show(analysis.fold(folds=2.5, helm="minor,major", **QUICK))
    assert view.notes == ["A part fold counts as a whole one, which makes 3."]


@pytest.mark.parametrize(
    "reshaped", [lambda table: table.set_index("bonus"), lambda table: table.drop(columns="study")]
)
def test_reshaped_results_keep_their_inputs(reshaped):
    view = analysis.show(reshaped(analysis.lock(bonus=[1, 2], **QUICK)))
    assert list(map(int, column(view, "bonus"))) == [1, 2]


def test_no_figure_is_minus_nothing():
    assert supported(-0.3, 5, "") == "0"


def test_a_choice_is_shown_with_what_was_asked_and_a_habit_that_never_ends():
    rule = "while not done:\n    turns += 1\n    may finish:\n        done = 1d6 >= dc"
    table = {"inputs": {"dc": 4}, "metrics": {"turns": "turns"}, "goal": "-turns", "rule": rule}
    choices = analysis.choices("dither", set={"mechanics.dither": table})
    view = analysis.show(choices.assign(never=float("-inf")))
    assert view.rows[0][:4] == ("finish", "2 turns", "2 turns", "infinitely many turns")
    assert view.caption.startswith("DC: 4, goal: -turns. Rules: default")


def test_voyages_stand_side_by_side_even_of_two_games():
    files = [analysis.example(name) for name in ("honest-hauler", "long-dark")]
    view = analysis.show(analysis.voyage(files, **QUICK))
    assert view.header == ["metric", "Honest hauler", "exact", "The long dark", "exact"]
    rows = {row[0]: row for row in view.rows}
    alone = analysis.show(analysis.voyage(files[1], **QUICK)).rows[0]
    assert rows["arrived"][2:] == ["95.18%", alone[1], alone[3]]
    assert rows["encounters"][1:3] == rows["stranded"][3:] == ["", ""]


def test_dice_switches_and_conditions_read_as_they_are_typed():
    view = analysis.show(analysis.fatigue(con_save="2,1d4,-1d4", **QUICK))
    assert column(view, "con save") == ["+2", "+1d4", "-1d4"]
    view = analysis.show(analysis.chase(vary={"chase.stack_speed": "yes,no"}, **QUICK))
    assert column(view, "chase stack speed") == ["yes", "no"]
    habits = ["never", "days_left > 9"]
    table = analysis.voyage(
        analysis.example("lone-crossing"), vary={"ship.rest_when": habits}, **QUICK
    )
    assert column(analysis.show(table), "ship rest when") == habits
