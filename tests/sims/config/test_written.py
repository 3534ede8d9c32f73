import pickle

import pytest

from sims import InputError, load_rules
from sims.rules import changes, place_of, rules_from, settings_of, tables_of, values_of

VARIANT = """
name = "House"

[house_rules.daring]
on = "chase"
numbers = { daring_from = 20 }
rule = '''
if runner_die >= daring_from:
    shift += 1
'''

[house_rules.blessing]
on = ["fatigue", "Navigation"]
enabled = false
rule = "total += 1d4"

[mechanics.repairs]
inputs = { bonus = 5 }
numbers = { dc = 12, help = "d4" }
metrics = { mended = "chance" }
rule = "mended = 1d20 + bonus + help >= dc"
"""


@pytest.fixture
def house(write):
    return load_rules(write("house.toml", VARIANT))


def test_numbers_and_switches_are_settings(house):
    own = {
        ".".join(key): values_of(house)[key] for key, s in settings_of(house).items() if not s.game
    }
    assert own == {
        "daring.enabled": True,
        "daring.daring_from": 20,
        "blessing.enabled": False,
        "repairs.dc": 12,
        "repairs.help": "1d4",
    }


def test_setting_one_reaches_the_rule(house):
    changed = load_rules(house, {"Repairs.DC": "+14", "blessing.enabled": "yes"})
    assert dict(changed.mechanics["repairs"].numbers)["dc"] == 14
    assert [rule.name for rule in changed.house_rules] == ["daring", "blessing"]
    assert [rule.name for rule in house.house_rules] == ["daring"]
    assert changes(changed, house) == {("blessing", "enabled"): True, ("repairs", "dc"): 14}


def test_new_wording_is_a_change_and_shows_in_the_label(house):
    reworded = load_rules(house, {"house_rules.blessing.rule": "total += 1d6"})
    assert list(changes(reworded, house)) == [("house_rules", "blessing")]
    assert reworded.label != house.label


def test_the_changes_and_the_tables_each_give_the_rules_back(house):
    rules = load_rules(house, {"repairs.dc": 9, "daring.enabled": False})
    typed = {".".join(key): value for key, value in changes(rules).items()}
    assert load_rules(rules_from({}, "House"), typed) == rules
    tables = {"mechanics": {}, "house_rules": {}}
    for (heading, name), table in tables_of(rules).items():
        tables[heading][name] = table
    assert changes(rules_from(tables, "House"), rules) == {}
    assert pickle.loads(pickle.dumps(rules)).label == rules.label


def test_a_slip_in_a_rules_name_adds_no_rule(house):
    with pytest.raises(InputError, match="Did you mean 'daring'"):
        load_rules(house, "house_rules.darng.enabled=no")


def test_a_setting_knows_its_place_in_the_file(house):
    assert place_of(house, ("repairs", "dc")) == ("mechanics", "repairs", "numbers", "dc")
    assert place_of(house, ("daring", "enabled")) == ("house_rules", "daring", "enabled")
    assert place_of(house, ("lock", "dc")) == ("lock", "dc")


def test_a_number_can_be_set_under_its_own_heading_too(write):
    rules = load_rules(write("v.toml", f"{VARIANT}\n[repairs]\ndc = 15"))
    assert values_of(rules)["repairs", "dc"] == 15


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("[mechanics.repairs]", "[mechanics.Chase]", "'chase' is the name of a group"),
        ("[mechanics.repairs]", "[mechanics.daring]", "'daring' is the name of"),
        ("[mechanics.repairs]", '[mechanics."a.b"]', "a name starts with a letter"),
        ("[mechanics.repairs]", "[[mechanics.repairs]]", "in single brackets"),
        ("[mechanics.repairs]", "[mechanics]", "[mechanics.NAME]"),
        ("[mechanics.repairs]", "[mechanic.repairs]", "Did you mean [mechanics.repairs]"),
        ('on = "chase"', 'on = "chaze"', "house_rules.daring: on: unknown moment 'chaze'"),
        ('on = "chase"', "", "house_rules.daring: on: is missing"),
        ("inputs =", "input =", "Did you mean 'inputs'"),
        ("[mechanics.repairs]", "[repairs]\nbonus = 1\n[mechanics.repairs]", "is an input of"),
        ("dc = 12", "dc = 1.5", "numbers.dc: must be a whole number"),
        ("dc = 12", 'dc = "hard"', "or dice such as"),
        ("dc = 12", "dc = 12, DC = 3", "too alike"),
        ("daring_from = 20", "enabled = 1", "the switch of the whole rule"),
        ('"total += 1d4"', "4", "rule: must be the lines of the rule"),
        ('"total += 1d4"', '"totl += 1d4"', "line 1"),
    ],
)
def test_a_bad_table_is_refused_with_its_cause(write, old, new, words):
    with pytest.raises(InputError, match=r"v\.toml: ") as refused:
        load_rules(write("v.toml", VARIANT.replace(old, new)))
    assert words in str(refused.value)
