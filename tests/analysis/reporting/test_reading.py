"""A team's report reads as prose, whatever names the team chose."""

import re
import zlib
from base64 import b64decode
from pathlib import Path

import pytest

import analysis
from analysis.reporting.exhibits import Dataset
from analysis.reporting.overview import movements
from tests.analysis.reporting.reading import raw_keys_in, sentences_in

pytestmark = pytest.mark.slow

VARIANT = """
name = "Deep void"
void.table_ratings = [2, 3, 4]
ship_rating.3.major = 6

[tables.sea_state]
rows = '''
1d6 | Sea state | Sea miles
1-2 | Dead calm | 0
3-6 | Fair wind | 2
'''

[mechanics.cat_and_mouse]
inputs = { head_start = 2 }
numbers = { safe_gap = 4 }
metrics = { best_die = "pips" }
goal = "10 * got_away - best_die"
rule = '''
hand = roll 2d4
best_die = hand[1]
opponent may press_on: head_start -= 1
choose our_move from lie_low, make_sail
today = roll sea_state
if our_move == make_sail: head_start += today.sea_miles
if head_start + best_die > safe_gap + 2: end got_away
end run_down
'''

[house_rules.old_hands]
on = "push"
numbers = { extra_skill = 20 }
goal = "12 * speed_gain - hull_damage"
before = '''
may strain_rigging:
    skill += extra_skill
    hull_damage += 1d4
'''

[house_rules.short_rations]
on = "day"
rule = "if 1d100 == 100: end crew_mutiny"
"""
TARGETS = """
[[targets]]
name = "The mouse has a chance"
study = "cat_and_mouse"
inputs = { head_start = 1 }
metric = "got_away"
min = 0.3

[[targets]]
name = "Straining is not a must"
study = "push"
inputs = { navigator_level = 3, helper_skill = 40, helpers = 2 }
metric = "taken"
option = "strain_rigging"
max = 1
"""
# Rules that leave much without an answer, each part for its own reason.
AWKWARD = """
name = "Awkward rules"
challenge.table = { encounter = 10, debris = 20, sails = 30, rigging = 40 }

[mechanics.share_out]
inputs = { crew_size = 3 }
metrics = { each_share = "crowns" }
rule = "each_share = 120 / (crew_size - 2)"

[mechanics.no_goal]
metrics = { pot_size = "crowns" }
rule = "may raise_stakes: pot_size += 1d6 - 3"

[house_rules.all_hands]
on = "push"
before = "may strain_rigging: skill += 10"

[mechanics.dice_pit]
metrics = { high_dice = "dice" }
rule = '''
high_dice = 3d6cs>=5 - 3d6cs<=1
stop
high_dice += 1
'''

[house_rules.tired_crew]
on = "day"
metrics = { bad_days = "days" }
rule = "bad_days += 1"

[house_rules.sick_crew]
on = "day"
enabled = false
metrics = { bad_days = "days" }
rule = "bad_days += 2"
"""
AWKWARD_TARGETS = """
[[targets]]
name = "The pot grows"
study = "no_goal"
metric = "pot_size"
min = 1
"""
VOYAGE = """
name = "Short hop"
game = "voidspace"
ship = { helm = "major", navigator_level = 3, hull = 30, skill = 50, checks = 4 }
legs = [{ parsecs = 100, by = "void", challenge_every = 7 }]
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("reading")
    files = {"rules": VARIANT, "targets": TARGETS, "voyages": VOYAGE}
    for name, text in files.items():
        (folder / f"our_{name}.toml").write_text(text)
    given = {name: folder / f"our_{name}.toml" for name in files}
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("analysis.reporting.what_ifs._WORK_OF_ONE", 5_000_000)
        analysis.report(folder, **given, games="voidspace", trials=300, workers=1)
    return folder


def test_no_sentence_shows_a_raw_key(folder):
    assert raw_keys_in(folder) == {}


def test_the_default_report_names_its_rules_once(report):
    assert raw_keys_in(report) == {}
    assert {*re.findall(r"Rules: [^.]+\.", " ".join(sentences_in(report)))} == {"Rules: default."}


def test_what_has_no_answer_is_explained_in_words(write):
    given = {"rules": write("a.toml", AWKWARD), "targets": write("b.toml", AWKWARD_TARGETS)}
    analysis.report("out", **given, games="voidspace", trials=300, workers=1)
    assert raw_keys_in(Path("out")) == {}
    text = " ".join(sentences_in(Path("out")))
    for words in (
        "The target “The pot grows” could not be judged. Best play needs a goal.",
        "This concerns the choice of “strain rigging”.",
        "There is no answer under these rules, for the same reason.",
        "half the table or more says to roll twice",
        "“Each share” averages 120 crowns with “crew size” at 3, and 30 crowns at 6",
        "In “Dice pit”, line 3 never runs",
        "“3d6cs>=5” and “3d6cs<=1” are two rolls.",
        "The house rule “Tired crew” plays no part here",
        "Rules: “Awkward rules”.",
    ):
        assert words in text


def test_a_comparison_claims_no_more_than_it_found():
    def first_of(**rule):
        edits = {"house_rules.ours": {"on": "lock", **rule}}
        compared = Dataset("x", analysis.compare(set=edits, study="lock", workers=1), ())
        return next(movements(compared, "here"))

    assert "that could be answered" in first_of(before="may lean: bonus += 1").text
    assert "that could be answered" not in first_of(rule="total += 0").text
    only_new = first_of(rule="crowns += 1")
    assert only_new.draw is None
    assert "a new figure" in only_new.view.rows[0][0]


def test_each_written_rule_has_a_calculator(folder):
    forms = re.findall(r'id="try-([\w-]+)"', (folder / "index.html").read_text("utf-8"))
    assert forms == [
        "mechanic_cat_and_mouse",
        "house_rule_old_hands-push",
        "house_rule_short_rations-voyage",
    ]


def test_best_play_is_explained_before_the_first_answer_that_rests_on_it(folder):
    first = next(each for each in sentences_in(folder) if "best play" in each.lower())
    assert "Best play means" in first


def test_downloads_that_differ_have_different_names(folder):
    page, rows = (folder / "index.html").read_text("utf-8"), {}
    for path, own in re.findall(r'data-file="([^"]+)"(?: data-rows="([^"]+)")?', page):
        contents = zlib.decompress(b64decode(own)) if own else (folder / path).read_bytes()
        assert rows.setdefault(path.rpartition("/")[2], contents) == contents, path
    assert len(rows) > 20
