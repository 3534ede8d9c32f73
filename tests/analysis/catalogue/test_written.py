import pytest

import analysis
from sims import InputError
from tests.support import rows

VARIANT = """
[mechanics.repairs]
question = "Does the patch hold?"
inputs = { bonus = 5, tools = false }
numbers = { dc = 12 }
metrics = { mended = "chance", hours = "hours" }
rule = '''
hours = 1d4
mended = 1d20 + bonus + 2 * tools >= dc
'''
"""
QUICK = {"trials": 1_000, "workers": 1}


@pytest.fixture
def variant(write):
    return write("v.toml", VARIANT)


def test_a_mechanic_is_asked_and_swept_like_a_study(variant):
    table = analysis.ask(
        "Repairs", rules=variant, bonus="0,1d4", vary="repairs.dc=11,16", tools="yes", **QUICK
    )
    mended = table[table["metric"] == "mended"]
    assert list(mended["bonus"]) == [0, "1d4"] * 2
    assert list(mended["exact"]) == pytest.approx([0.6, 0.725, 0.35, 0.475])
    assert rows(table)["hours"].unit == "hours"


def test_a_sheet_gives_its_inputs(variant, write):
    sheet = write("crew.csv", "Who,Bonus\nCook,-1\nBosun,2+1d4\n")
    table = analysis.ask("repairs", rules=variant, scenarios=sheet, **QUICK)
    assert list(table[table["metric"] == "mended"]["exact"]) == pytest.approx([0.4, 0.675])


def test_with_no_name_the_mechanics_are_listed(variant):
    (listed,) = analysis.ask(rules=variant).itertuples()
    assert (listed.name, listed.question, listed.numbers) == (
        "repairs",
        "Does the patch hold?",
        "dc=12",
    )
    assert analysis.ask().empty


def test_its_numbers_are_among_the_rules(variant):
    settings = analysis.rules(rules=variant).set_index("key")
    assert list(settings.loc["repairs.dc", ["value", "kind"]]) == ["12", "printed"]


@pytest.mark.parametrize("command", ["rules", "lock", "ask"])
@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("mechanics.repairs", "mechanics.Race", "'race' is the name of a study"),
        ("bonus", "seed", "an input cannot be called 'seed'"),
        ("bonus", "plot", "an input cannot be called 'plot'"),
    ],
)
def test_a_name_that_is_taken_is_refused(refusal, write, command, old, new, words):
    write("v.toml", VARIANT.replace(old, new))
    assert words in refusal(f"{command} --rules v.toml")


def test_asking_without_the_variant_says_so():
    with pytest.raises(InputError, match="give its variant with rules="):
        analysis.ask("repairs")
