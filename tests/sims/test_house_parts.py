"""`before`, `after`, `replaces`, `lasts` and `end` in house rules, in studies and in voyages."""

import re
import tomllib

import pytest
from pytest import approx

import analysis
from sims import InputError, load_rules
from sims.program.liveness import Analysis
from sims.program.process import program_of
from sims.program.variables import offered
from sims.simulate.replay import retell
from tests.support import ROOT, TIRED_NAVIGATOR, assert_conforms, exact, house_rule, process, rows

TABLETOP = tomllib.loads((ROOT / "tests" / "tabletop.toml").read_text("utf-8"))["house_rules"]
PATROLLED = """
[ship]
type = "raider"
helm = "rune"
licence = "none"
runs_from_patrols = true

[[legs]]
origin = "Bright Core"
destination = "Forge Arm"
patrol_chance = 1
patrol_ship = "raider"
"""
FOUR_DAYS = {"travel.core_to_outer.fast": 4}
VOID = """
game = "voidspace"
ship = { navigator_level = 5, hull = 100, skill = 30 }
legs = [{ parsecs = 0.1 }, { parsecs = 0.1 }]
"""


def ours(on, name="ours", **table):
    return {f"house_rules.{name}": {"on": on, **table}}


def tabletop(name, **changes):
    table = TABLETOP[name] | {"enabled": True} | changes
    return {f"house_rules.{name}": {key: value for key, value in table.items() if value}}


@pytest.fixture
def sail(tmp_path):
    def solved(text, changes=None):
        (file := tmp_path / "trip.toml").write_text(text)
        return exact("voyage", FOUR_DAYS | (changes or {}), file=file)

    return solved


@pytest.mark.parametrize(
    ("name", "inputs", "answers"),
    [
        ("clocks", {}, {"escaped": 0.536898252, "rounds": 4.523626429}),
        ("crippling", {}, {"escaped": 0.276952816, "crippled": 0.074249810, "caught": 0.723047184}),
        ("all_out", {}, {"goal": 34.150429561}),
        ("all_out", {"play": "always:go_all_out"}, {"goal": 32.957663867}),
        ("all_out", {"play": "never:go_all_out"}, {"goal": 28.514851485}),
    ],
)
def test_known_answers(name, inputs, answers):
    means = exact("chase", tabletop(name), **inputs)
    assert {metric: means[metric] for metric in answers} == approx(answers, abs=1e-9)


def test_clocks_start_afresh_for_each_chase_of_a_voyage(sail):
    means = sail(PATROLLED, tabletop("clocks"))
    assert (means["days"], means["fined"]) == approx((4, 0.916906326), abs=1e-9)
    assert means["crowns"] == approx(946.203495434, abs=1e-8)
    assert sail(PATROLLED, tabletop("clocks", lasts="voyage"))["fined"] == approx(1 - 0.536898252)


def test_a_chases_own_ending_is_reported_if_any_chase_of_a_voyage_has_it(sail):
    means = sail(PATROLLED, tabletop("crippling"))
    assert means["crippled"] == approx(1 - (1 - 0.074249810) ** 4)
    assert (means["fined"], means["arrived"]) == approx((1 - 0.276952816**4, 1))


def test_a_variable_that_a_voyage_could_carry_needs_lasts(sail):
    unsaid = tabletop("clocks", lasts=None)
    with pytest.raises(InputError, match=r'carry away, closing .*"chase".*lasts = "voyage"'):
        sail(PATROLLED, unsaid)
    assert exact("chase", unsaid)["escaped"] == approx(0.536898252)
    one_day = sail(PATROLLED.replace("Forge Arm", "Bright Core"), unsaid)
    assert (one_day["days"], one_day["fined"]) == approx((1, 1 - 0.536898252))


@pytest.mark.parametrize(
    "table",
    [
        {"rule": "lead = runner_total - chaser_total\nshift += lead > 15"},
        {"before": "gust = 1d2", "after": "crowns += gust"},
        {"rule": "shots += in_gun_range", "metrics": {"shots": "shots"}},
        {"rule": "if runner_die == 1: fumbled = 1", "metrics": {"fumbled": "chance"}},
        {"rule": "shift += runner_die >= least", "numbers": {"least": 20}},
    ],
)
def test_a_rule_that_carries_nothing_needs_no_lasts(sail, table):
    assert 0 < sail(PATROLLED, ours("chase", **table))["fined"] < 1


def test_a_total_is_kept_and_a_metric_that_would_be_wiped_is_refused(sail):
    counting = "turn = min(turn + 1, 2)\nchases += turn == 1"
    rule = ours("chase", rule=counting, lasts="chase", metrics={"chases": "chases"})
    assert sail(PATROLLED, rule)["chases"] == approx(4)
    rule["house_rules.ours"]["metrics"]["turn"] = "turns"
    with pytest.raises(InputError, match=r'turn would be wiped.*lasts = "voyage"'):
        sail(PATROLLED, rule)


TIRING = {"days": 8, "con_save": 2}
OLD = {"exhaustion.edition": "2014"}


# A `before`, and the same thing said with inputs or settings.
@pytest.mark.parametrize(
    ("study", "inputs", "before", "same_inputs", "same_rules"),
    [
        ("chase", {}, "runner_advantage = true", {"runner_roll": "advantage"}, {}),
        ("chase", {}, "chaser_disadvantage = 1", {"chaser_roll": "disadvantage"}, {}),
        ("chase", {"runner_roll": "advantage"}, "runner_disadvantage = 1",
         {"runner_roll": None}, {}),
        ("chase", {"runner_roll": "advantage"}, "runner_advantage = band > 9", {}, {}),
        ("chase", {"runner_bonus": "1d4"}, "runner_bonus += 2", {"runner_bonus": "1d4+2"}, {}),
        ("chase", {"chaser": "fast"}, "chaser_bonus = 0", {"chaser": "normal"}, {}),
        ("fatigue", TIRING, "bonus += 2 * exhaustion", {}, {"exhaustion.penalty": 0}),
        ("fatigue", TIRING, "dc -= 3", {"con_save": 5}, {}),
        ("fatigue", TIRING, "advantage = 1", {"con_roll": "advantage"}, {}),
        ("lock", {"bonus": 3}, "bonus = bonus * 2", {"bonus": 6}, {}),
        ("lock", {}, "dc = 11", {}, {"lock.dc": 11}),
        ("hazard", {}, "disadvantage = 1", {"pilot_roll": "disadvantage"}, {}),
        ("patrol", {"licence": "fake"}, "advantage += 2", {"deception_roll": "advantage"}, {}),
        ("navigation", {"charts": "fresh"}, "disadvantage = advantage", {"charts": "none"}, {}),
        ("push", {"skill": 40, "helpers": 2, "helper_skill": 50}, "skill += 20", {"skill": 60}, {}),
    ],
)  # fmt: skip
def test_before_does_what_an_input_would(study, inputs, before, same_inputs, same_rules):
    same = exact(study, same_rules, **inputs | same_inputs)
    assert exact(study, ours(study, before=before), **inputs) == approx(same, abs=1e-12)


def test_advantage_from_a_rule_cancels_the_disadvantage_of_exhaustion():
    ruled = exact("fatigue", OLD | ours("fatigue", before="advantage = disadvantage"), **TIRING)
    untiring = exact("fatigue", OLD | {"exhaustion.save_disadvantage_level": 6}, **TIRING)
    assert ruled == approx(untiring)
    assert ruled["dead"] < exact("fatigue", OLD, **TIRING)["dead"] or not ruled["dead"]


def test_a_bonus_with_dice_can_only_be_added_to_before_they_are_rolled():
    with pytest.raises(InputError, match=r"before line 1.*has dice.*`bonus \+= 2`"):
        exact("lock", ours("lock", before="bonus = 0"), bonus="2+1d4")


def test_a_rule_may_change_exhaustion():
    twice = exact("fatigue", ours("fatigue", rule="exhaustion += total < dc"), days=4, con_save=2)
    assert twice["exhaustion"] == approx(2 * exact("fatigue", days=4, con_save=2)["exhaustion"])
    worn_out = exact("fatigue", ours("fatigue", rule="exhaustion += 99"), **TIRING)
    assert (worn_out["dead"], worn_out["peak_exhaustion"]) == approx((1, 6))
    by_hand = ours("fatigue", replaces=True, rule="if total < dc: exhaustion += 1")
    for mages in 1, 2:
        inputs = TIRING | {"mages": mages, "rest_every": 5}
        assert exact("fatigue", by_hand, **inputs) == approx(exact("fatigue", **inputs))


@pytest.mark.parametrize(
    ("study", "inputs", "spared"),
    [
        ("fatigue", {"days": 4}, "exhaustion"),
        ("hazard", {}, "damage"),
        ("navigation", {"lane_days": 0.5}, "days_lost"),
        ("patrol", {"licence": "fake"}, "fined"),
        ("push", {}, "speed_gain"),
    ],
)
def test_with_replaces_a_failed_check_does_nothing_but_is_still_known(study, inputs, spared):
    counting = {"after": "fails += failed", "metrics": {"fails": "checks"}}
    usual, replaced = (
        exact(study, ours(study, replaces=it, **counting), **inputs) for it in (False, True)
    )
    assert usual[spared] > 0 == replaced[spared]
    assert 0 < replaced["fails"] <= usual["fails"] + 1e-12


def test_with_replaces_a_chase_moves_by_shift_alone():
    by_hand = "lead = runner_total - chaser_total\nshift += (lead >= 5) - (lead < 0)"
    assert exact("chase", ours("chase", replaces=True, rule=by_hand)) == approx(exact("chase"))


def test_with_replaces_a_complication_is_rolled_and_does_nothing():
    usual = exact("challenge")
    counting = {"after": "rolls += 1", "metrics": {"rolls": "rolls"}}
    replaced = exact("challenge", ours("challenge", replaces=True, **counting))
    assert replaced["rolls"] == approx(usual["complication"])
    assert replaced["complication"] == approx(usual["complication"])
    assert replaced["hull_damage"] == replaced["encounters"] == 0


def test_after_sees_how_a_chase_ended_whoever_ended_it():
    ransom = ours("chase", "ransom", after="if caught: crowns += 100")
    surrender = ours("chase", before="if band == 0: end caught")
    for others in {}, tabletop("clocks"), surrender:
        means = exact("chase", others | ransom)
        assert means["crowns"] == approx(100 * means["caught"])


def test_a_round_that_ends_before_its_dice_counts_and_has_none_to_read():
    rules = ours("chase", before="end escaped", after="crowns += 1 + runner_die")
    means = exact("chase", rules)
    assert (means["escaped"], means["rounds"], means["crowns"]) == approx((1, 1, 0))


@pytest.mark.parametrize(
    ("study", "inputs", "on", "part", "others"),
    [
        ("race", {}, "push", "rule", ("escaped", "caught", "unresolved")),
        ("race", {"round_limit": 3}, "push", "before", ("escaped", "caught", "unresolved")),
        ("race", {}, "push", "after", ("escaped", "caught", "unresolved")),
    ],
)
def test_a_new_ending_is_one_of_those_that_add_up_to_1(study, inputs, on, part, others):
    means = exact(study, ours(on, **{part: "if 1d10 == 1: end dismasted"}), **inputs)
    assert means["dismasted"] > 0.19
    assert sum(means[name] for name in ("dismasted", *others)) == approx(1)


@pytest.mark.parametrize("part", ["before", "rule", "after"])
@pytest.mark.parametrize(
    "study", ["fatigue", "navigation", "fuel", "hazard", "lock", "patrol", "push", "void"]
)
def test_an_ending_resolves_a_study(study, part):
    on = {"fuel": "navigation", "void": "challenge"}.get(study, study)
    inputs = {"patrol": {"licence": "fake"}, "fuel": {"off_lane": True, "crystals": 2}}
    means = exact(study, ours(on, **{part: "end mutiny"}), **inputs.get(study, {}))
    assert means["unresolved"] == means.get("opened", 0) == means.get("stranded", 0) == 0
    assert means["mutiny"] == approx(1 - means.get("untroubled", 0))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("voyage", "on", "part"),
    [
        (TIRED_NAVIGATOR, "day", "rule"),
        (TIRED_NAVIGATOR, "port", "rule"),
        (TIRED_NAVIGATOR, "fatigue", "after"),
        (TIRED_NAVIGATOR, "navigation", "before"),
        (VOID, "day", "rule"),
        (VOID, "challenge", "after"),
    ],
)
def test_an_ending_ends_a_voyage(sail, voyage, on, part):
    means = sail(voyage, ours(on, **{part: "if 1d20 == 1: end mutiny"}))
    endings = "arrived", "stranded", "wrecked", "seized", "mutiny"
    assert sum(means.get(name, 0) for name in endings) == approx(1)
    assert means["mutiny"] > 0.001
    assert means["mutiny"] == approx(sum(means.get(f"mutiny_on_leg_{n}", 0) for n in (1, 2)))
    assert means["unresolved"] == approx(0, abs=1e-12)


def test_a_rule_may_use_an_ending_that_the_voyage_has(sail):
    means = sail(PATROLLED, ours("day", rule="if 1d2 == 1: end wrecked"))
    assert (means["wrecked"], means["wrecked_on_leg_1"]) == approx((15 / 16, 15 / 16))
    with pytest.raises(InputError, match="already has a metric called fined"):
        sail(PATROLLED, ours("day", rule="end fined"))


def test_after_a_hazard_comes_after_its_damage(sail):
    stormy = TIRED_NAVIGATOR.replace("off_lane = true", 'hazards = ["rock field"]')
    usual, means = sail(stormy), sail(stormy, ours("hazard", after="if failed: end mutiny"))
    assert means["hull_damage"] == approx(usual["hull_damage"])
    assert means["mutiny"] > 0


def test_the_new_names_are_a_rules_own_where_they_are_not_offered():
    old = "advantage = die > 10\nfailed = total < dc\nend = 2\ntotal += end * advantage * failed"
    same = "total += 2 * (die > 10 and total < dc)"
    expected = exact("lock", ours("lock", rule=same))
    assert exact("lock", ours("lock", rule=old)) == approx(expected)
    beside = ours("lock", before="dc += 0", rule=old, after="crowns += 0")
    assert exact("lock", beside)["opened"] == approx(expected["opened"])


# A slip, what is said of it, and the table after doing as it says.
@pytest.mark.parametrize(
    ("on", "table", "said", "mended"),
    [
        ("lock", {"before": "bonus += die"}, "'die' is not known until the dice are rolled. Move "
         "this line to `rule`, and there change total in place of bonus", {"rule": "total += die"}),
        ("lock", {"before": "dc += die == 1"}, "Move this line to `rule`. ",
         {"rule": "dc += die == 1"}),
        ("chase", {"rule": "if runner_die == 1:\n  runner_bonus += 1"}, "change runner_total",
         {"rule": "if runner_die == 1:\n  runner_total += 1"}),
        ("lock", {"rule": "dc += failed"}, "too late to change dc. To remember it for `rule`",
         {"rule": "dc += last_failed", "after": "last_failed = failed"}),
        ("navigation", {"rule": "if failed: extra_days += 1"}, "is failing if `total < dc`",
         {"rule": "if total < dc: extra_days += 1"}),
        ("lock", {"after": "if failed: dc += 1"}, "to `rule`. There, a check has failed if",
         {"rule": "if total < dc: dc += 1"}),
        ("chase", {"after": "if caught: if 1d2 == 1: end escaped"}, "a line takes one heading",
         {"after": "if caught:\n  if 1d2 == 1: end escaped"}),
        ("lock", {"before": "bonus += die"}, "add `last_die = die` to `rule`",
         {"before": "bonus += last_die", "rule": "last_die = die"}),
        ("lock", {"rule": "crowns += failed"}, "Move this line to `after`",
         {"after": "crowns += failed"}),
        ("lock", {"rule": "advantage = 1"}, "Move this line to `before`",
         {"before": "advantage = 1"}),
        ("lock", {"before": "total += 2"}, "Move this line to `rule`", {"rule": "total += 2"}),
        ("lock", {"before": "advantge = 1"}, "Did you mean 'advantage'?", None),
        ("lock", {"before": "advantage = false"}, "cannot take it away",
         {"before": "if advantage: disadvantage = true"}),
        ("lock", {"before": "advantage = 1", "rule": "total += advantage"}, "only in `before`",
         {"before": "advantage = 1\nlast_advantage = advantage",
          "rule": "total += last_advantage"}),
        ("lock", {"after": "failed = 0"}, "can be read but not changed", None),
        ("lock", {"rule": "end a as opened"}, "takes no `as`", {"rule": "end a"}),
        ("lock", {"rule": "total += 1", "lasts": "chase"}, "lasts:", None),
        ("lock", {}, "needs a `before`, `rule` or `after`", None),
        ("lock", {"after": ""}, "`after` is empty", None),
        ("fatigue", {"after": "if failed: exhaustion += 1"}, "failed if `total < dc`",
         {"rule": "if total < dc: exhaustion += 1"}),
        ("chase", {"rule": "end crippled"}, "`end crippled as escaped` or `end crippled as caught`",
         {"rule": "end crippled as caught"}),
        ("chase", {"after": "escaped = 1"}, "write `end escaped`", {"after": "end escaped"}),
        ("chase", {"rule": "if band: end x as caught\nend x as escaped"}, "name of its own", None),
        (["chase", "day"], {"rule": "end caught"}, "Write a rule for each", None),
        ("day", {"after": "crowns += 1"}, "has only a `rule`", {"rule": "crowns += 1"}),
        ("day", {"rule": "mutiny = 1\nend mutiny"}, "cannot also be a variable", None),
        ("day", {"rule": "crowns += fee", "numbers": {"fee": 1}, "text": "Pay {fees}."},
         "Did you mean {fee}?", None),
    ],
)  # fmt: skip
def test_a_slip_gets_advice_that_works(on, table, said, mended):
    with pytest.raises(InputError, match=rf"house_rules\.ours.*{re.escape(said)}"):
        load_rules(set=ours(on, **table))
    if mended:
        assert load_rules(set=ours(on, **mended)).house_rules


def note(study, changes):
    return getattr(analysis, study)(set=changes, trials=10)["note"].fillna("").iloc[0]


def test_setting_a_variable_named_as_the_outcome_is_said_to_decide_nothing():
    caught = "if 1d6 == 1: caught = true\nif caught: crowns += 1"
    assert "To decide the outcome, write `end caught`" in note("chase", ours("chase", rule=caught))
    failed = "failed = {}\nif failed: crowns += 1"
    assert "`rule` may change total, dc" in note("lock", ours("lock", rule=failed.format("true")))
    assert not note("lock", ours("lock", rule=failed.format("total < dc")))


@pytest.mark.parametrize(
    ("study", "part", "test", "changes", "span"),
    [
        ("chase", "before", "band == 3", {}, "band runs from 0 to 2"),
        ("chase", "before", "band == 3", {"chase.bands": ["close", "near", "far", "gone"]}, ""),
        ("chase", "rule", "0 > band", {}, "band runs from 0 to 2"),
        ("chase", "after", "band == 3", {}, ""),
        ("chase", "after", "band in (4, 5)", {}, "band runs from -1 to 3"),
        ("chase", "rule", "runner_die == 1", {"chase.dice": "2d10"}, "runs from 2 to 20"),
        ("lock", "rule", "die > 20", {}, "die runs from 1 to 20"),
        ("lock", "rule", "die >= 20", {}, ""),
        ("push", "rule", "die == 0", {}, "die runs from 1 to 100"),
    ],
)
def test_a_test_that_can_never_hold_is_said_to(study, part, test, changes, span):
    said = note(study, ours(study, **{part: f"if {test}: crowns += 1"}) | changes)
    assert (f"“{test}” never holds" in said) == bool(span)
    assert span in said


@pytest.mark.parametrize("study", ["navigation", "route", "void"])
def test_a_study_of_days_says_that_a_daily_rule_is_for_voyages(study):
    daily = ours("day", rule="extra_days += 1d6 == 1")
    assert "ours plays no part here, since it is for each day of a voyage" in note(study, daily)


def test_a_daily_rule_gets_no_note_where_it_runs_or_where_there_are_no_days():
    both = ours(["day", "navigation"], rule="crowns += 1")
    assert note("navigation", both) == note("lock", both) == ""


def test_rewording_a_rule_changes_no_answer_and_no_label():
    plain, worded = (load_rules(set=tabletop("all_out", text=it)) for it in (None, "Add {boost}."))
    assert (plain.house_rules, plain.label) == (worded.house_rules, worded.label)


@pytest.mark.parametrize("name", ["clocks", "crippling", "all_out"])
def test_real_dice_and_the_table_agree(name):
    assert_conforms(process("chase", tabletop(name)), trials=5_000, distributions=False)


def test_a_replay_tells_each_text_in_its_place():
    rules = ours("chase", before="runner_advantage = 1", after="end rammed as caught")
    heading, before, rolled, after = retell(process("chase", rules), 1, 0)[0]
    assert heading.startswith("Round 1, at Near")
    assert before.startswith("  ours, before line 1, `runner_advantage = 1`")
    assert re.match(r"Runner \d+ on 1d20 with Advantage \(\d+, \d+\)", rolled)
    assert after == "  ours, after line 1, `end rammed as caught`: The ending is rammed."


@pytest.mark.slow
def test_an_ending_can_be_compared_checked_and_tuned(tmp_path):
    rule = ours("lock", numbers={"jams_on": 1}, after="if die <= jams_on: end jammed")
    assert rows(analysis.lock(set=rule, tries=1, trials=100))["jammed"].exact == approx(0.05)
    assert "jammed" in set(analysis.compare(set=rule, study="lock", trials=100)["metric"])
    (targets := tmp_path / "targets.toml").write_text(
        '[[targets]]\nname = "Jams"\nstudy = "lock"\ninputs = { tries = 1 }\nmetric = "jammed"\n'
        "min = 0.14\nmax = 0.16\n"
    )
    assert list(analysis.check(targets=targets, set=rule)["verdict"]) == ["fail"]
    tuned = analysis.tune(targets=targets, set=rule, vary={"ours.jams_on": range(1, 6)})
    assert tuned["ours.jams_on"].iloc[0] == 3


@pytest.mark.parametrize(("name", "is_kept"), [("shift", False), ("runner_total", True)])
def test_the_totals_are_kept_for_a_rule_only_if_it_can_alter_who_wins(name, is_kept):
    chase = process("chase", house_rule("chase", f"{name} += 1d2"))
    points = Analysis(chase, program_of(chase)).points
    assert any(offered("chaser_total") in point.live for point in points) == is_kept
