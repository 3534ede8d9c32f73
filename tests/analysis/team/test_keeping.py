"""The buttons that save into a team's variant."""

import pytest

import analysis
from sims import InputError, load_rules
from tests.analysis.team.screen import box, keep, labelled, press, seen
from tests.analysis.team.test_drafts import ADD, DARING, HAUL, KNACK, LOOT, REPLACE, VOLLEY, run
from tests.analysis.team.test_workbench import LOCKS

SAVE, AGREE, UNDO = "Save into variant.toml", "Save this change", ("Undo the last save", "Undo it")
OURS = b'name = "Ours"\r\n# Settled in May.\r\nlock.dc = 17\r\n'


@pytest.fixture(autouse=True)
def with_no_pictures_to_draw(monkeypatch):
    monkeypatch.setattr("analysis.team.answers.Shown.picture_html", lambda answer: "")


@pytest.fixture
def bench(team, shell):
    (team / "variant.toml").write_bytes(OURS)
    (team / "targets.toml").write_text(LOCKS)
    return analysis.workbench()


def refusal(widget, words, bench):
    """What a press says, once it is sure that nothing is saved or on offer."""
    before = bench.variant.read_bytes()
    press(widget, words)
    assert bench.variant.read_bytes() == before
    with pytest.raises(StopIteration):
        labelled(widget, AGREE)
    return seen(widget)


def test_a_save_is_shown_first_and_can_be_undone_from_a_later_button(bench):
    press(buttons := bench.trying("lock.dc=12").keep(), SAVE)
    assert "- lock.dc = 17 + lock.dc = 12" in seen(buttons)
    press(buttons, "Cancel")
    assert bench.variant.read_bytes() == OURS
    keep(buttons)
    assert bench.variant.read_bytes() == OURS.replace(b"17", b"12")
    assert "Reload" in seen(buttons)
    keep(bench.trying("lock.dc=13").keep())
    press(later := analysis.workbench().keep(), *UNDO)
    assert bench.ruleset.lock.dc == 12
    press(later, *UNDO)
    assert bench.variant.read_bytes() == OURS


def test_undoing_the_save_that_made_a_file_removes_it(tmp_path):
    keep(buttons := analysis.workbench().trying("lock.dc=12").keep())
    assert load_rules("variant.toml").lock.dc == 12
    press(buttons, *UNDO)
    assert not (tmp_path / "variant.toml").exists()


def test_neither_a_save_nor_an_undo_loses_an_edit_made_meanwhile(bench):
    press(buttons := bench.trying("lock.dc=12").keep(), SAVE)
    bench.variant.write_bytes(edited := OURS + b"# Later\r\n")
    press(buttons, AGREE)
    assert "changed since you looked" in seen(buttons)
    assert bench.variant.read_bytes() == edited
    press(buttons, AGREE)
    assert bench.variant.read_bytes() == edited.replace(b"17", b"12")
    bench.variant.write_text("lock.dc = 3")
    assert "has changed since that save" in refusal(buttons, UNDO[0], bench)


def test_a_proposal_that_fails_is_not_saved(bench):
    tuned = bench.trying(bench.tune(vary={"lock.dc": "17,18"}, trials=200))
    assert tuned.ruleset.lock.dc == 18
    assert "does not meet every target" in refusal(tuned.keep(), SAVE, bench)


def test_a_proposal_is_saved_only_over_the_rules_that_it_was_found_for(bench):
    table = bench.tune(vary={"lock.dc": "17..20"}, trials=200)
    with pytest.raises(InputError, match="only the row of rank 1"):
        bench.trying(table[1:])
    buttons = bench.trying(table).keep()
    bench.variant.write_bytes(OURS + b'lock.dice = "1d30"')
    assert "found for other rules" in refusal(buttons, SAVE, bench)


def test_a_key_of_the_voyage_is_refused_and_not_dropped(bench):
    buttons = bench.trying({"lock.dc": 12, "ship.hull": 60}).keep()
    assert "cannot hold ship.hull" in refusal(buttons, SAVE, bench)


@pytest.mark.parametrize(
    ("line", "words"),
    [("", "shows no answer"), ("bonus=2", "default inputs: mechanics.volley: line 2")],
)
def test_a_rule_that_fails_is_not_saved_over_one_that_works(bench, line, words):
    bench.variant.write_text(VOLLEY)
    broken = VOLLEY.replace("both = 1d20 +", "both = 1d20 / bonus +")
    assert words in refusal(run(broken, line), REPLACE, bench)


def test_a_choice_with_no_goal_is_not_saved_however_the_controls_play_it(bench):
    aimless = KNACK.replace("goal = 'opened'\n", "")
    explorer = run(aimless, "play=always:force")
    assert "40.0%" in seen(explorer)
    assert "knack has a choice" in refusal(explorer, ADD, bench)
    assert "knack has a choice" in refusal(bench.trying("knack").keep(), SAVE, bench)


@pytest.mark.slow
def test_a_goal_must_suit_one_of_the_rules_moments_or_a_voyage(bench):
    for_nothing = run(KNACK.replace("'opened'", "'escaped'"), "play=random")
    assert "its `goal` cannot be used" in refusal(for_nothing, ADD, bench)
    cell = "[house_rules.pray]\non = 'navigation'\ngoal = 'arrived'\nrule = 'may pray: total += 1'"
    keep(run(cell, "play=random"), ADD)
    assert [each.name for each in bench.ruleset.house_rules] == ["pray"]


def test_a_house_rule_is_tried_at_each_of_its_moments(bench):
    cell = "[house_rules.odd]\non = ['lock', 'patrol']\nrule = 'total += 60 / (dc - 15)'\n"
    assert "patrol would be refused" in refusal(run(cell), ADD, bench)


def test_a_table_is_not_saved_if_a_rule_that_uses_it_would_fail(bench):
    bench.variant.write_text(LOOT + HAUL)
    explorer = run(LOOT.replace("2-6", "2-5"), "haul")
    assert "Error" in refusal(explorer, "Replace the table in variant.toml", bench)
    cell = run(LOOT.replace("2-6", "2-5"), "lock")
    assert "haul would be refused" in refusal(cell, "Replace the table in variant.toml", bench)


def test_replacing_a_rule_leaves_it_off_and_names_what_the_file_loses(bench):
    stored = DARING.replace("20 }", "18 }  # tuned").replace("+= 1", "+= 1  # once only")
    bench.variant.write_text(f"{stored}enabled = false  # not yet\n")
    press(explorer := run(DARING.replace("+= 1", "+= 2")), REPLACE)
    for words in "daring_from = 18 becomes 20", "not kept: '# once only'.", "is switched off":
        assert words in seen(explorer)
    box(explorer, "Daring daring from").value = "18"
    press(explorer, AGREE, AGREE)
    wanted = stored.replace("+= 1  # once only", "+= 2")
    assert bench.variant.read_text() == f"{wanted}enabled = false  # not yet\n"


@pytest.mark.slow
@pytest.mark.parametrize("words", ['question = "Do both hit?"', 'text = "Roll against {dc}."'])
def test_a_change_of_words_alone_is_saved(bench, words):
    bench.variant.write_text(VOLLEY)
    keep(run(f"{VOLLEY}{words}"), REPLACE)
    assert bench.variant.read_text() == f"{VOLLEY}{words}\n"
    keep(explorer := run(VOLLEY), REPLACE)
    assert bench.variant.read_text() == VOLLEY
    assert "Nothing to save" in refusal(explorer, REPLACE, bench)


def test_a_new_rule_is_saved_as_it_was_typed(bench, shell):
    cell = DARING.replace('"chase"', '"chase"  # for now')
    explorer = shell.run_cell(f"# From the playtest.\n\n%%rule trials=200\n{cell}").result
    keep(explorer, ADD)
    added = f"\n# From the playtest.\n\n{cell}".replace("\n", "\r\n")
    assert bench.variant.read_bytes() == OURS + added.encode()
    assert "Nothing to save" in refusal(explorer, REPLACE, bench)
