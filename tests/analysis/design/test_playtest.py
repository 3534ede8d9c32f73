"""A log against the rules, checked with closed forms, brute force and plain loops."""

import itertools
import math
import random
from pathlib import Path

import pandas as pd
import pytest
from scipy.stats import binom

import analysis
from sims import InputError, load_rules
from sims.explore.budget import TooLarge
from tests.support import EXAMPLES, RARE, SIGMAS, TIRED_NAVIGATOR, read_csv, rows

EQUAL_SHIPS = 3.992079208 / 14
VOLLEY = """
[mechanics.volley]
inputs = { guns = 3 }
numbers = { needed = 4 }
metrics = { hits = "hits", swept = "chance" }
rule = '''
repeat guns:
    if 1d6 >= needed: hits += 1
swept = hits == guns
'''

[mechanics.gamble]
goal = "haul"
metrics = { haul = "Crowns" }
rule = '''
haul = 1d6
may reroll: haul = 1d6
'''

[mechanics.siege]
numbers = { needed = 4 }
metrics = { nights = "nights", taken = "chance" }
rule = '''
walls = 2
while 0 < walls < 4:
    nights += 1
    if 1d6 >= needed: walls -= 1
    else: walls += 1
taken = walls == 0
'''
"""


@pytest.fixture
def playtest(write):
    variant = load_rules(write("ours.toml", VOLLEY))

    def held(log, study="volley", **options):
        return analysis.playtest(pd.DataFrame(log), study, rules=variant, workers=1, **options)

    return held


def sieges(dice, plays, needed=4):
    def siege():
        walls, nights = 2, 0
        while 0 < walls < 4:
            walls, nights = walls + (-1 if dice.randint(1, 6) >= needed else 1), nights + 1
        return {"nights": nights, "taken": walls == 0}

    return [siege() for _ in range(plays)]


def without_exact_odds(monkeypatch):
    def refuse(*_):
        raise TooLarge("too large")

    monkeypatch.setattr("sims.simulate.model._chain_of", refuse)


def test_eight_escapes_in_fourteen_chases_are_luck(helmsim):
    line = f"playtest {EXAMPLES / 'chase-log.csv'} --study chase"
    found = rows(read_csv(helmsim(f"{line} --csv -").out))["escaped"]
    assert (found.plays, found.seen, found.verdict) == (14, 8, "fits")
    assert found.expected == pytest.approx(3.992079208, abs=1e-9)
    assert found.p_value == pytest.approx(0.046502423, abs=1e-9)
    assert [found.low, found.high] == list(binom.ppf([0.005, 0.995], 14, EQUAL_SHIPS))
    assert binom.sf(found.high, 14, found.detectable_above) == pytest.approx(0.8)
    assert (
        "ordinary luck. With 14 plays, the true chance would have to be over" in helmsim(line).out
    )


def test_plays_with_different_ships_each_have_their_own_odds(playtest):
    ships, escaped = ["skiff", "skiff", "hauler", "warship", None], [1, 0, 1, 1, 1]
    odds = [rows(analysis.chase(runner=it, trials=1))["escaped"].exact for it in ships]
    at_least = sum(
        math.prod(p if won else 1 - p for p, won in zip(odds, wins, strict=True))
        for wins in itertools.product((0, 1), repeat=5)
        if sum(wins) >= 4
    )
    found = rows(playtest({"runner": ships, "escaped": escaped}, "chase"))["escaped"]
    assert (found.expected, found.p_value) == pytest.approx((sum(odds), 2 * at_least))


@pytest.mark.parametrize(("hits", "verdict"), [([0, 1, 1], "fits"), ([2, 4, 6], "unusual")])
def test_a_count_is_held_against_the_distribution_of_its_total(playtest, hits, verdict):
    found = rows(playtest({"guns": [2, 4, 6, 9], "hits": [*hits, None]}))["hits"]
    tail = min(binom.cdf(sum(hits), 12, 0.5), binom.sf(sum(hits) - 1, 12, 0.5))
    assert (found.plays, found.verdict) == (3, verdict)
    assert (found.expected, found.p_value) == pytest.approx((6, 2 * tail))
    assert [found.low, found.high] == list(binom.ppf([0.005, 0.995], 12, 0.5))


def test_a_play_that_cannot_happen_is_named(playtest):
    table = playtest({"who": ["Ann", "Bo"], "hits": [2, 4]})
    assert rows(table)["hits"].verdict == "impossible"
    assert "hits = 4 in row 3 (Bo)" in str(analysis.show(table))


def test_cells_can_be_possible_alone_but_not_together(playtest):
    table = playtest({"hits": [3, 2], "swept": ["yes", "yes"]})
    assert set(table["verdict"]) == {"impossible"}
    assert "hits = 2 and swept = yes in row 3" in table["sentence"][0]


def test_the_answer_says_what_the_log_left_to_defaults(playtest):
    told = str(analysis.show(playtest({"runner": ["skiff", "hauler"], "rounds": [2, 3]}, "chase")))
    assert "In every play: chaser=normal," in told


def test_plays_are_held_against_the_way_that_the_table_chose(playtest):
    log = {"haul": [1, 2]}
    best, timid = playtest(log, "gamble"), playtest(log, "gamble", play="never:reroll")
    assert [best["expected"][0], timid["expected"][0]] == pytest.approx([2 * 4.25, 2 * 3.5])
    assert "play=best" in str(analysis.show(best))


@pytest.mark.parametrize(("name", "slip"), [("play", "nevr:reroll"), ("goal", "hual")])
def test_a_mistyped_way_to_play_is_blamed_on_whoever_gave_it(playtest, name, slip):
    with pytest.raises(InputError, match=f"^{name}: "):
        playtest({"haul": [1, 2]}, "gamble", **{name: slip})
    with pytest.raises(InputError, match=r"row .*: goal: "):
        playtest({"haul": [1, 2], "goal": [None, "hual"]}, "gamble")


def test_a_very_long_play_is_unusual_but_not_impossible(playtest):
    assert playtest({"nights": [2, 400]}, "siege")["verdict"][0] == "unusual"
    assert playtest({"nights": [2, 5]}, "siege")["verdict"][0] == "impossible"


def test_the_likelihood_is_joint_over_each_plays_cells(playtest):
    log = {"hits": [3, 1, None, 2], "swept": ["yes", "no", "no", None]}
    table = playtest(log, vary={"volley.needed": [1, 3, 5]}).drop_duplicates("volley.needed")
    assert table["volley.needed"].tolist() == [3, 5, 1]
    for p, found in zip([4 / 6, 2 / 6], table["log_likelihood"], strict=False):
        assert found == pytest.approx(binom.logpmf([3, 1, 2], 3, p).sum() + math.log(1 - p**3))
    assert table["log_likelihood"].iloc[-1] == -math.inf


@pytest.mark.parametrize("needed", [3, 4, 5])
def test_a_log_drawn_under_one_reading_ranks_it_first(playtest, needed):
    log = sieges(random.Random(needed), 120, needed)
    table = playtest(log, "siege", vary={"siege.needed": "2..6"})
    assert table["siege.needed"][0] == needed
    assert f"The log favours siege.needed={needed}" in str(analysis.show(table))


def test_readings_that_the_log_cannot_tell_apart_are_not_ranked(playtest):
    table = playtest({"hits": [1, 2]}, vary={"siege.needed": [3, 4]})
    assert "cannot tell them apart" in str(analysis.show(table))


@pytest.mark.slow
@pytest.mark.parametrize("is_solved", [True, False])
def test_unusual_comes_up_no_more_often_than_it_claims(playtest, is_solved, monkeypatch):
    if not is_solved:
        without_exact_odds(monkeypatch)
    dice, logs = random.Random(1), 200
    found = pd.concat(
        playtest(sieges(dice, 10), "siege", trials=2_000, seed=n) for n in range(logs)
    )
    assert "impossible" not in set(found["verdict"])
    assert ((found["verdict"] == "unusual") == (found["p_value"] < 0.01)).all()
    for _, metric in found.groupby("metric"):
        for level in 0.01, 0.1, 0.5:
            assert binom.sf((metric["p_value"] < level).sum() - 1, logs, level) > RARE
        assert (metric["p_value"] < 0.5).mean() > 0.2


def test_trials_stand_in_for_what_is_too_large_and_say_so(playtest, monkeypatch):
    without_exact_odds(monkeypatch)
    table = playtest({"hits": [3, 3, 2, 3]}, trials=40_000)
    assert abs(table["expected"][0] - 6) < SIGMAS * 4 * math.sqrt(0.75 / 40_000)
    assert table["p_value"][0] == pytest.approx(2 * binom.sf(10, 12, 0.5), rel=0.2)
    assert "from 40,000 trials" in str(analysis.show(table))
    assert playtest({"hits": [4]}, trials=40_000)["verdict"][0] == "unusual"


@pytest.mark.parametrize("has_room_for_totals", [True, False])
def test_a_voyages_days_are_those_of_its_arrivals(write, has_room_for_totals, monkeypatch):
    voyage = write("trip.toml", TIRED_NAVIGATOR)
    truth = rows(analysis.voyage(voyage, trials=1))
    days = analysis.voyage(voyage, distribution="days", trials=1).set_index("value")["exact"]
    if not has_room_for_totals:
        monkeypatch.setattr("sims.solve.totals.MAX_TOTALS_WORK", 0)
    log = pd.DataFrame({"arrived": ["y", "n"], "days": [days.index[0], None]})
    found = rows(analysis.playtest(log, voyage=voyage))
    assert found["arrived"].expected == pytest.approx(2 * truth["arrived"].exact)
    assert found["days"].expected == pytest.approx(truth["days"].exact)
    assert (found["days"].p_value, found["days"].trials) == (pytest.approx(2 * days.iloc[0]), 0)
    lost = analysis.playtest(log.assign(days=days.index[0]), voyage=voyage)
    assert set(lost["verdict"]) == {"impossible"}
    assert "Not every play has days" in str(analysis.show(lost))


@pytest.mark.parametrize(
    "text",
    [
        "escaped,rounds\nyes,4\nno,2\nyes,\nyes,6\n",
        "Date;Name;Escaped?;Rounds;Remarks\n2/3;Ann;Y;4;\n;Bo;N;2;ouch\n;;TRUE;-;\n;;x;6 rounds;\n",
        "March\n\nPlay,Escaped,Rounds\n1,✔️,4\n2,✗,2\n\n3,1,?\n4,✓,6\n5,,\nTotal,3,12\n",
        "name,escaped,rounds\nMean,yes,4\nSum,no,2\nAnn,yes,\nTotal,yes,6\n",
        "Outcome,rounds\nescaped,4\nCaught,2\nescaped\nEscaped,6\n?,\n",
        "| escaped | rounds |\n|---|---|\n| yes | 4 |\n| no | 2 |\n| yes | |\n| yes | 6 |\n",
    ],
)
@pytest.mark.filterwarnings("ignore:Row . sums up|Row .. sums up")
def test_a_log_as_people_keep_one(write, text):
    found = rows(analysis.playtest(write("log.csv", text), "chase"))
    assert [(found[it].plays, found[it].seen) for it in ("escaped", "rounds")] == [(4, 3), (3, 12)]


def test_a_workbook_is_a_log_too():
    pd.DataFrame({"Escaped": [True, False, None], "Rounds": [4, 2, 6]}).to_excel("log.xlsx")
    assert analysis.playtest("log.xlsx", "chase")[["plays", "seen"]].values.tolist() == [
        [2, 1],
        [3, 12],
    ]


@pytest.mark.parametrize(
    ("text", "options", "words"),
    [
        ("name,escaped\nAnn,x\nBo,\nCy,x\n", "", "2 of 3 (a blank is no) or 2 of 2"),
        ("escaped\nx\n\nx\n", "", "write no in row 3"),
        ("escaped\n✓\nx\n", "", "x could mean yes or no"),
        ("escaped,rounds\nyes,many\n", "", "row 2, column B (rounds): must be a number"),
        ("escaped,ronds\nyes,4\n", "", "Did you mean 'rounds'?"),
        ("outcome,rounds\nescaped,4\nsank,2\n", "", "row 3 (outcome): unknown outcome 'sank'"),
        ("escaped,chase.open_margin\nyes,2\n", "", "is a setting of the rules"),
        ("runner\nskiff\n", "", "no header says what happened"),
        ("escaped\nyes\n", "--input runner=skiff,raider", "one value of each input"),
        ("escaped\nyes\n", "--input given=escaped", "a playtest does not take it"),
        ("escaped\nyes\n", "--voyage trip.toml", "either a study"),
    ],
)
def test_a_log_with_no_one_meaning_is_refused(write, refusal, text, options, words):
    write("log.csv", text)
    assert words in refusal(f"playtest log.csv --study chase {options}")


def test_a_new_team_gets_a_log_to_fill_in(helmsim, refusal, monkeypatch):
    analysis.init("team", source="https://example.org/helmsim.git")
    monkeypatch.chdir("team")
    line = "playtest playtest.csv --study chase --rules variant.toml"
    assert f"`helmsim {line}`" in Path("README.md").read_text()
    assert "no plays yet" in refusal(line)
    with Path("playtest.csv").open("a") as log:
        log.write("Monday,A,skiff,hauler,yes,3,\n")
    assert read_csv(helmsim(f"{line} --csv -").out)["seen"].tolist() == [1, 3]


def test_the_picture_puts_what_was_seen_on_what_is_expected(playtest):
    (axes,) = analysis.plot_playtest(playtest({"hits": [3, 1, 3]})).axes
    bars = {round(bar.get_center()[0]): bar.get_height() for bar in axes.patches}
    assert bars == pytest.approx({n: binom.pmf(n, 9, 0.5) for n in range(10)})
    lines = {line.get_label(): line.get_xdata()[0] for line in axes.lines}
    assert lines == pytest.approx({"expected": 4.5, "seen": 7})


def test_a_saved_table_can_be_shown_and_drawn_again(playtest):
    table = playtest({"hits": [3, 1, 3]}, vary={"volley.needed": [2, 6]})
    analysis.to_csv(table, "saved.csv")
    saved = pd.read_csv("saved.csv")
    assert "The log favours volley.needed=2" in str(analysis.show(saved))
    assert len(analysis.plot_playtest(saved).axes) == 2
    with pytest.raises(InputError, match="a table from playtest"):
        analysis.plot_playtest(analysis.lock(trials=1))
