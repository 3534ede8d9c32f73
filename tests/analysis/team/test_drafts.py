import re

import pytest
from IPython.core.interactiveshell import InteractiveShell

import analysis
from sims import InputError, load_rules
from tests.analysis.team.screen import SHORT_VOYAGE, box, keep, labelled, press, recipes, seen
from tests.support import rows

ADD, REPLACE = "Add the rule to variant.toml", "Replace the rule in variant.toml"
VOLLEY = """[mechanics.volley]
inputs = { bonus = 0 }
numbers = { dc = 11 }
metrics = { both = "chance" }
rule = '''
# Two guns, and $5 on {each}.
both = 1d20 + bonus >= dc and 1d20 + bonus >= dc
'''
"""
DARING = """[house_rules.daring]
on = "chase"
numbers = { daring_from = 20 }
rule = '''
if runner_die >= daring_from:
    shift += 1
'''
"""
KNACK = "[house_rules.knack]\non = 'lock'\ngoal = 'opened'\nrule = 'may force: total += 4'\n"
LOOT = """[tables.loot]
rows = '''
Level | Find  | Crowns
1     | Junk  | 0
2-6   | Chest | 12
'''
"""
HAUL = """[mechanics.haul]
metrics = { gold = "Crowns" }
rule = '''
find = loot[1d6]
gold = find.crowns
'''
"""


@pytest.fixture
def bench(team, shell):
    (team / "variant.toml").write_text('name = "Ours"\n# Settled in May.\nlock.dc = 17\n')
    return analysis.workbench()


def run(cell, line=""):
    return InteractiveShell.instance().run_cell_magic("rule", f"{line} trials=2000", cell)


def test_a_mechanic_shows_its_odds_with_controls_for_its_inputs_and_numbers(bench):
    explorer = run(VOLLEY)
    assert "25.00%" in seen(explorer)
    labelled(explorer, "Bonus").value = 2
    labelled(explorer, "Volley DC").value = 7
    assert rows(explorer.table)["both"].exact == pytest.approx(0.8**2)
    assert bench.trying("volley").ask("volley", trials=100)["exact"][0] == pytest.approx(0.25)
    assert not bench.ruleset.mechanics


@pytest.mark.slow
def test_one_button_saves_the_rule_as_shown_and_keeps_what_is_there(bench, helmsim, monkeypatch):
    before = bench.variant.read_text()
    explorer = run(VOLLEY)
    labelled(explorer, "Volley DC").value = 7
    keep(explorer, ADD)
    assert bench.variant.read_text().startswith(before)
    assert VOLLEY.partition("rule =")[2] in bench.variant.read_text()
    assert bench.ask("volley", trials=100)["exact"][0] == pytest.approx(0.49)
    labelled(explorer, "Reset controls").click()

    keep(run(DARING), ADD)
    keep(run(VOLLEY.replace(" and 1d20", " or 1d20")), REPLACE)
    assert bench.ask("volley", trials=100)["exact"][0] == pytest.approx(0.75)
    assert [each.name for each in bench.ruleset.house_rules] == ["daring"]

    command = recipes(run(DARING))[1][0]
    monkeypatch.chdir("..")
    assert "35.20%" in helmsim(command.removeprefix("helmsim")).out


@pytest.mark.slow
def test_a_house_rule_is_shown_without_and_with(bench):
    explorer = run(DARING)
    assert "Chance of escape 28.5% 35.2% up 6.7 points" in seen(explorer)
    labelled(explorer, "Daring daring from").value = 21
    assert "Chance of escape 28.5% 28.5% none" in seen(explorer)
    labelled(explorer, "Reset controls").click()
    assert "5.9% 11.2%" in seen(run(DARING, "chase runner = hauler chaser=raider"))


def test_a_house_rule_of_the_day_is_shown_in_the_teams_voyage(bench):
    bench.voyage_file().write_text(SHORT_VOYAGE)
    explorer = run('[house_rules.toll]\non = "port"\nrule = "crowns += 10"')
    assert set(explorer.table["file"]) == {"Milk run"}
    assert re.search(r"Crowns up \d+", seen(explorer))


def test_the_first_line_says_where_a_number_starts_and_only_the_rules_own_are_saved(bench):
    explorer = run(DARING, "daring_from=21 chase.open_margin=1")
    assert "Chance of escape 50.0% 50.0% none" in seen(explorer)
    assert "The rule changes nothing here" in seen(explorer)
    keep(explorer, ADD)
    assert "daring_from = 21" in bench.variant.read_text()
    assert "open_margin" not in bench.variant.read_text()


@pytest.mark.slow
def test_a_rule_is_not_saved_while_a_number_is_a_range(bench):
    explorer = run(VOLLEY)
    box(explorer, "Volley DC").value = "11,16"
    assert list(explorer.table["exact"]) == pytest.approx([0.25, 0.0625])
    press(explorer, ADD)
    assert "volley.dc is a range" in seen(explorer)
    assert not bench.ruleset.mechanics


@pytest.mark.slow
def test_a_house_rules_choice_can_be_played_another_way(bench):
    cell = "[house_rules.knack]\non = 'lock'\ngoal = 'opened'\nrule = '''\n"
    explorer = run(f"{cell}may force:\n    total += 4\n'''")
    assert "20.0% 40.0% up 20 points" in seen(explorer)
    assert "changes nothing" not in seen(explorer)
    labelled(explorer, "Play").value = "never:force"
    assert "20.0% 20.0% none" in seen(explorer)


def test_a_choice_gets_a_control_for_how_it_is_played(bench):
    cell = "[mechanics.bet]\ngoal = 'won'\nmetrics = {won = 'Crowns'}\nrule = '''\n"
    explorer = run(f"{cell}may stake:\n    won = 1d6 - 3\n'''")
    assert rows(explorer.table)["won"].exact == pytest.approx(0.5)
    labelled(explorer, "Play").value = "never:stake"
    assert rows(explorer.table)["won"].exact == 0


@pytest.mark.slow
def test_a_choice_is_shown_with_its_advice_and_its_bars_are_without_and_with(bench):
    explorer = run(KNACK, "bonus=3")
    (advice,) = analysis.choices("lock", rules=bench.trying("knack").ruleset, bonus=3)["advice"]
    assert advice in seen(explorer)
    labels = analysis.plot(explorer.table).axes[0].get_yticklabels()
    assert [each.get_text() for each in labels] == ["knack enabled: no", "knack enabled: yes"]
    assert "Verdict" not in seen(run(DARING))


def test_a_rule_and_its_table_are_tried_and_saved_together(bench):
    explorer = run(LOOT + HAUL, "chest.crowns=18")
    assert rows(explorer.table)["gold"].exact == pytest.approx(15)
    box(explorer, "Loot junk crowns").value = "6"
    keep(explorer, ADD)
    assert "1     | Junk  | 6\n2-6   | Chest | 18\n" in bench.variant.read_text()
    assert bench.ask("haul", trials=100)["exact"][0] == pytest.approx(16)


def test_a_table_alone_shows_the_chance_of_each_row(bench):
    explorer = run(LOOT.replace("Level", "1d6  "))
    assert rows(explorer.table)["chest"].exact == pytest.approx(5 / 6)
    box(explorer, "Loot chest crowns").value = "6"
    assert rows(explorer.table)["crowns"].exact == pytest.approx(5)
    assert "loot.chest.crowns=6" in seen(explorer)
    keep(explorer, "Add the table to variant.toml")
    assert rows(bench.ask("loot", trials=100))["crowns"].exact == pytest.approx(5)


@pytest.mark.slow
def test_a_table_to_look_things_up_in_is_shown_through_a_rule_that_uses_it(bench, shell):
    unused = shell.run_cell_magic("rule", "", LOOT)
    assert "no rule uses it yet" in seen(unused)
    keep(unused, "Add the table to variant.toml")
    keep(run(HAUL), ADD)
    assert rows(run(LOOT.replace("12", "24")).table)["gold"].exact == pytest.approx(20)


def test_a_table_in_another_cell_is_said_to_be_out_of_sight(bench, capsys):
    run(LOOT, "lock")
    with pytest.raises(InputError, match="loot"):
        run(HAUL)
    assert "does not see loot as another cell has it" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("cell", "line", "message"),
    [
        ("both = 1d20 >= 11", "", "holds one rule"),
        (VOLLEY + DARING, "", "holds one rule"),
        ("[lock]\ndc = 3", "", "holds one rule"),
        (VOLLEY.replace("dc = 11", "dc: 11"), "", "at line 4"),
        (VOLLEY.replace("both = 1d20", "both = 1d20 +* 2"), "", "volley.*line 2"),
        (DARING.replace('"chase"', '"chace"'), "", "Did you mean 'chase'"),
        (VOLLEY.replace("volley", "skill challenge"), "", "with underscores"),
        (VOLLEY, "bonsu=2", "Did you mean 'bonus'"),
        (VOLLEY, "chase", "write NAME=VALUE"),
    ],
)
def test_a_mistake_is_named(bench, cell, line, message):
    with pytest.raises(InputError, match=message):
        run(cell, line)


def test_the_starter_variants_rules_work_once_uncommented(team):
    variant = team / "variant.toml"
    code = r"(?m)^# (?=\[|\w+ = |'''|if |repeat |    )"
    variant.write_text(re.sub(code, "", variant.read_text()))
    assert [each.name for each in load_rules(variant).house_rules] == ["becalmed"]
    table = analysis.ask("repairs", rules=variant, trials=100)
    assert table["exact"][0] == pytest.approx(0.7**3 + 3 * 0.7**2 * 0.3)
