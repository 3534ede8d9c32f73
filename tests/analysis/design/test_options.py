"""What a designer learns about a choice among options, and about a game with an opponent."""

import re
from functools import cache

import pytest
from pytest import approx

import analysis
from analysis.display.choices import advice_on, by_choice
from sims import InputError, load_rules
from tests.analysis.design.samples import LUCK
from tests.analysis.design.test_choosing import written
from tests.sims.language.test_options import TABLETOP, manoeuvres
from tests.sims.test_house_parts import FOUR_DAYS, PATROLLED
from tests.support import EXAMPLES, house_rule, rows

CHASE, TARGETS = EXAMPLES / "manoeuvres.toml", EXAMPLES / "manoeuvre-targets.toml"
DRAFT = {"edge.dive.head_off": 0}
ESCAPED = 0.320273120


@cache
def choices_in_a_chase():
    return analysis.choices("chase", rules=manoeuvres())


def advice(rule):
    table = analysis.choices("game", rules=written(rule))
    return [advice_on(own) for own in by_choice(table)]


def test_each_option_has_a_row():
    table = choices_in_a_chase().set_index("option")
    assert list(table["side"]) == ["player"] * 4 + ["opponent"] * 3
    assert list(table["best"]) == approx([ESCAPED] * 7)
    assert (table.always["sprint"], table.never["jink"]) == approx((0.136375613, 0.214716676))
    assert table.groupby("choice")["taken"].sum().tolist() == approx([1, 1])
    assert list(table.index[table["verdict"] != "depends"]) == ["coast"]
    assert (table.verdict["coast"], table.taken["coast"]) == ("never", 0)
    assert list(table["worth"][:4]) == approx([ESCAPED - table["always"][:4].max()] * 4)
    assert list(table["worth"][4:]) == approx([table["always"][4:].min() - ESCAPED] * 3)


def test_the_advice_names_a_dead_option_and_the_mix():
    ours, _ = map(advice_on, by_choice(choices_in_a_chase()))
    assert ours == (
        "Coast is never worth picking. At Close, Near or Far, sprint 31%, jink 48%, go dark 21%."
    )


def test_the_picture_shows_each_sides_play_by_band():
    picture = analysis.plot_choices(choices_in_a_chase())
    assert picture.alt.startswith("Coast is never worth picking")
    assert [axes.get_xlabel() for axes in picture.axes] == ["Band", "Band"]
    assert "opponent" in picture.axes[1].get_title(loc="left")
    assert {text.get_text() for text in picture.axes[0].texts} == {"31%", "48%", "21%"}


@pytest.mark.parametrize(
    ("rule", "said"),
    [
        (
            "choose way from safe, risky\nif way == safe: won = 3\nelse: won = 1d8",
            "Safe is never worth picking. Risky crowds out the rest. Choose risky.",
        ),
        (
            "choose way from safe, risky\nif way == safe: won = 3\nelse: won = 1d5",
            "Safe and risky do equally well, and nothing does better. Choose safe.",
        ),
        (
            "hp = 1d10\nchoose bid from 3..12\nwon = -abs(bid - hp - 2)",
            "Choose bid equal to hp plus 2.",
        ),
        (
            "dc = 1d10 + 5\ntotal = 1d12\nchoose spend from 0..5\ntotal += spend\n"
            "won = 10 * (total >= dc) - spend",
            "When +5 to total changes the result, choose just enough spend to change the result. "
            "Otherwise, choose spend 0.",
        ),
        ("won = 1d6\nopponent may spoil: won = 1d6", "Spoil when won is 4 or more."),
        (
            "won = 1d6\nrepeat 3:\n may reroll: won = 1d6\n else: stop",
            "Reroll when won is 3 or less, or when won is 4 or less and 1 or more turns are still "
            "to come.",
        ),
    ],
)
def test_advice_is_what_a_player_would_say(rule, said):
    assert advice(rule) == [said]


def test_advice_owns_up_when_nothing_simple_will_do():
    (said,) = advice("a = 1d20\nb = 1d20\nmay bet: won = 2 * ((a * b) % 7 < 3) - 1")
    assert said.startswith("No simple rule keeps most of what this choice is worth.")


def test_advice_on_an_amount_costs_what_it_says():
    rule = "hp = 1d12\n{}\nwon = -abs(bid - hp * hp % 11)"
    (said,) = advice(rule.format("choose bid from 0..10"))
    lines = re.findall(r"[Ww]hen (.*?), choose bid (\d+)", said)
    last = re.search(r"Otherwise, choose bid (\d+)", said)[1]

    def holds(test, hp):
        low, high, way = re.fullmatch(r"hp is (\d+)(?: to (\d+)| or (more|less))?", test).groups()
        return (way == "less" or hp >= int(low)) and (way == "more" or hp <= int(high or low))

    bids = {hp: next((b for test, b in lines if holds(test, hp)), last) for hp in range(1, 13)}
    lost = sum(abs(int(bid) - hp * hp % 11) for hp, bid in bids.items()) / 12
    assert lost > 0
    assert float(re.search(r"costs ([\d.]+)", said)[1]) == approx(lost, rel=0.01)


@pytest.mark.slow
def test_the_best_habit_may_be_an_amount_that_best_play_never_picks():
    bet = " choose bet from 0..gold\n if 1d6 >= 4: gold += bet\n else: gold -= bet"
    table = analysis.choices(
        "game", rules=written(f"gold = 10\nrepeat 4:\n{bet}\nwon = gold >= 25")
    )
    assert table["best"][0] == approx(6 / 16)  # Bold play: 10/25 of the 16 ways, rounded down.


def test_an_option_that_is_seldom_offered_does_not_hide_what_a_choice_earns():
    rule = "low = 1d4\nchoose bid from low..low + 2\nwon = bid == low + 1"
    table = analysis.choices("game", rules=written(rule))
    # Always bidding 1 errs only when low is 1, but any one bid is right only one time in four.
    assert list(table["worth"]) == [0.25] * 6
    assert table["advice"][1] == "Choose bid equal to low plus 1."
    assert any("thinking about bid earns more" in note for note in table.attrs["notes"])
    assert not choices_in_a_chase().attrs["underrated"]


def test_advice_has_no_variable_of_the_compilers_and_repeats_no_test():
    keep = "  die = 1d4\n  if not kept:\n   may keep:\n    won += die\n    kept = 1"
    (said,) = advice(f"repeat 2:\n kept = 0\n repeat 2:\n{keep}")
    tests = re.split(r",? (?:or when|and either|or else|and) ", said.partition(" when ")[2])
    assert len(set(tests)) == len(tests) > 1
    assert "this is the last turn of line 3" in tests
    assert not re.search("left|inner|repeat", said)


def test_going_all_out_before_the_roll_has_its_values():
    table = analysis.choices("chase", rules=TABLETOP, set={"all_out.enabled": True})
    (row,) = table.itertuples()
    assert (row.best, row.always, row.never) == approx((34.150429561, 32.957663867, 28.514851485))
    assert any("before the dice are rolled" in note for note in table.attrs["notes"])


@pytest.mark.slow
def test_going_all_out_after_the_roll_goes_by_whether_it_changes_the_result():
    rule = "may go_all_out:\n  runner_total += 3\n  hull_damage += 1d10"
    table = analysis.choices("chase", set=house_rule("chase", rule, goal="100*escaped-hull_damage"))
    assert list(table["advice"]) == ["Go all out when +3 to runner total changes the result."]
    (axes,) = analysis.plot_choices(table).axes
    assert axes.get_xlabel() == "The rise in runner total that changes the result"


def test_values_are_in_the_goals_own_terms(write, helmsim):
    write("luck.toml", LUCK)
    for command in "choices", "replay":
        told = helmsim(f"{command} fatigue --rules luck.toml --days 12 --con-save 2").out
        assert re.search(r"\d% dead", told)
        assert "-0." not in told


def test_a_replay_tells_both_choices_and_what_each_option_was_worth():
    ours, theirs = analysis.replay("chase", rules=manoeuvres()).splitlines()[3:5]
    assert "mixes sprint (31%), jink (48%), go_dark (21%)" in ours
    assert re.search(r"32.0% escaped with sprint or jink or go_dark; \S+ escaped with coast", ours)
    assert theirs.strip().startswith("The opponent's choice answer:")


def test_too_many_options_for_rows_are_refused():
    with pytest.raises(InputError, match="10,000 options"):
        advice("choose won from 1..10000")


def test_the_example_meets_its_targets_and_no_manoeuvre_is_dead():
    table = analysis.check(TARGETS, rules=CHASE)
    assert list(table["verdict"]) == ["pass"] * 7
    shares = analysis.choices("chase", rules=CHASE)
    assert set(shares["verdict"]) == {"depends"}
    assert list(table["value"][1:]) == approx(list(shares["taken"]))


def test_a_target_names_the_option_that_is_dead():
    table = analysis.check(TARGETS, rules=CHASE, set=DRAFT).set_index("inputs")
    assert (table.verdict["move=dive"], table.value["move=dive"]) == ("fail", 0)
    assert table.verdict["move=come_about"] == "pass"


@pytest.mark.slow
def test_tune_finds_the_number_at_which_every_manoeuvre_is_worth_picking(helmsim):
    line = f"tune {TARGETS} --rules {CHASE} --set edge.dive.head_off=0"
    assert "edge.dive.head_off 0 -> 6\n" in helmsim(f"{line} --vary edge.dive.head_off=0..8").out


def share_target(option):
    return f'[[targets]]\nstudy = "chase"\nmetric = "taken"\nmin = 0.2\n{option}'


def test_a_share_follows_the_play_of_its_target(write):
    targets = write("t.toml", share_target('option = "Move = Dive"\nplay = "random:move"'))
    assert list(analysis.check(targets, rules=CHASE)["value"]) == approx([1 / 3])


@pytest.mark.parametrize(
    ("option", "said"),
    [
        ("", "say which choice"),
        ('option = "move"', "say which option"),
        ('option = "dive"', "write move=dive"),
        ('option = "move=dove"', "dive"),
        ("option = []", "a list of those"),
    ],
)
def test_a_share_must_name_its_option(write, option, said):
    with pytest.raises(InputError, match=said):
        analysis.check(write("t.toml", share_target(option)), rules=CHASE)


def test_a_habit_must_name_its_choice(refusal):
    assert "write move=dive" in refusal(f"chase --rules {CHASE} --play never:dive")


@pytest.mark.slow
def test_compare_and_sensitivity_play_both_sides_best(helmsim):
    told = helmsim(f"compare {CHASE}").out
    assert "Equal ships escape 49.3% of the time, up from 28.5%" in told
    assert "No headline question moves" not in told
    told = helmsim(f"sensitivity chase --rules {CHASE} --metric escaped").out
    nudged = analysis.chase(rules=CHASE, set={"edge.dive.head_off": 7}, trials=1)
    to = re.search(r"\+1 to edge.dive.head_off, .* to ([\d.]+%)", told)[1]
    assert to == f"{rows(nudged)['escaped'].exact:.1%}"


def test_every_chase_of_a_voyage_is_played_as_a_game(write):
    voyage, rules = write("v.toml", PATROLLED), load_rules(manoeuvres(), FOUR_DAYS)
    table = analysis.voyage(voyage, rules=rules, goal="-fined", trials=100)
    assert rows(table)["fined"].exact == approx(1 - ESCAPED**4)
    with pytest.raises(InputError, match="Give a goal for this question"):
        analysis.voyage(voyage, rules=rules, trials=100)


@pytest.mark.slow
def test_advice_on_a_mix_ignores_the_chases_that_no_longer_matter(write):
    table = analysis.choices("voyage", write("v.toml", PATROLLED), rules=CHASE, goal="-fined")
    in_one_chase = analysis.choices("chase", rules=CHASE)["advice"][0]
    assert table["advice"][0].startswith(in_one_chase)


def rivals(ours="escaped", theirs="caught", side=""):
    dark = {"on": "chase", "goal": ours, "before": "may go_dark: runner_bonus += 2"}
    ram = {"on": "chase", "goal": theirs, "before": f"{side}may ram: chaser_bonus += 2"}
    return load_rules(set={"house_rules.dark": dark, "house_rules.ram": ram})


def escaped(rules, **how):
    return rows(analysis.chase(rules=rules, trials=1, **how))["escaped"].exact


@pytest.mark.parametrize("given", [None, "escaped"])
@pytest.mark.parametrize(
    "goals",
    [
        ("escaped", "caught"),
        ("escaped", "-escaped"),
        ("-caught", "-escaped"),
        ("100 * escaped - rounds", "100 * caught - rounds"),
    ],
)
def test_opposite_goals_are_refused_whatever_goal_is_given(goals, given):
    with pytest.raises(InputError, match=r"opposite goals.*`opponent may`"):
        escaped(rivals(*goals), goal=given)


def test_opposite_goals_are_refused_in_a_voyage_with_a_goal_of_its_own(write):
    with pytest.raises(InputError, match="opposite goals"):
        analysis.voyage(write("v.toml", f'goal = "-fined"\n{PATROLLED}'), rules=rivals(), trials=1)


def test_rivals_are_played_once_one_is_the_opponent_or_a_habit():
    even = approx(0.285148515)  # The two bonuses cancel.
    assert escaped(rivals(theirs="escaped", side="opponent ")) == even
    assert escaped(rivals(side="opponent "), goal="escaped") == even
    assert escaped(rivals(), goal="escaped", play="always:ram") == even
    with pytest.raises(InputError, match="needs none of its own"):
        escaped(rivals(side="opponent "))


def test_goals_that_only_differ_give_way_to_one_that_is_given():
    rules = rivals(theirs="-rounds")
    with pytest.raises(InputError, match="needs one goal"):
        escaped(rules)
    assert escaped(rules, goal="escaped") == approx(0.5)
