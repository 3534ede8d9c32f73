"""The chapter and its errata say what the rules do."""

import re
from pathlib import Path

import pytest
from bs4 import BeautifulSoup
from markdown_it import MarkdownIt

import analysis
from analysis.design.variants import variant_text
from analysis.rulebook.errata import complete_errata, errata
from analysis.rulebook.filling import printed
from analysis.rulebook.passages import passages
from sims import InputError, load_rules
from sims.config.settings import defaults
from sims.games import GAMES

AS_WRITTEN = {"chase.capture": "never", "fatigue.nightly_rest": "resets"}
LUCKY = {"house_rules.lucky": {"on": "lock", "numbers": {"aid": 2}, "rule": "total += aid"}}
HOSTILE = "<script>x()</script> *a* [b](c) `d` | {% if 1 %} $e$ &amp; \\"
# Another value for each setting that is not a number, dice or a ruling.
OTHERS = {
    "chase.bands": ["close", "near", "far", "gone"],
    "chase.gun_bands": ["close"],
    "chase.start": "far",
    "travel.neighbours": [["forge_arm", "dark_rim"]],
    "hazard.no_check": ["lane"],
    "challenge.skills": ["climb"],
    "void.table_ratings": [1, 9],
    "fuel.burn.small": "1/4",
    "challenge.pass_share": 0.6,
}
WORDS = {"core": "outer", "outer": "dark", "dark": "outer", "fast": "slow", "slow": "normal"}
WORDS |= {"small": "large", "medium": "small", "large": "small"}


def other_values(key, setting):
    if setting.readings:
        return [each for each in setting.readings if each != str(setting.value).lower()]
    if key in OTHERS or setting.value in [*WORDS]:
        return [OTHERS.get(key) or WORDS[setting.value]]
    return ["3d7"] if isinstance(setting.value, str) else [setting.value + 1]


def told(before=None, /, **edits):
    before = load_rules(set=before)
    after = load_rules(before, {key.replace("__", "."): value for key, value in edits.items()})
    return [each.text() for each in errata(before, after)]


def as_read(book):
    """What a reader sees of the Markdown, and of the page."""
    pages = MarkdownIt().enable("table").render(book), book.html
    return [BeautifulSoup(page, "html.parser") for page in pages]


@pytest.mark.parametrize("key", [".".join(key) for key in defaults()])
def test_every_setting_is_in_some_passage_or_table(key):
    setting = defaults()[tuple(key.split("."))]
    before = load_rules(set={"exhaustion.edition": "2014"} if "disadvantage" in key else {})
    for value in other_values(key, setting):
        changed = [
            each for each in errata(before, load_rules(before, {key: value})) if not each.aside
        ]
        assert changed, value
        if value == "3d7" or (type(value) is int and "dock" not in key and "table" not in key):
            shown = str(value) if key != "fold.duration" else "3d7"
            shown = {"patrol.seizure_chance": "always takes"}.get(key, shown)
            assert shown in "".join(each.text() for each in changed).replace(",", "")


@pytest.mark.parametrize(
    "edits",
    [
        {},
        {"fatigue.free_days": 0, "fatigue.dc_step": 0, "patrol.fine": 0, "chase.open_margin": 0},
        {"fatigue.free_days": 1, "chase.round_seconds": 1, "challenge.table.rigging": 100},
        {"chase.bands": "near", "chase.gun_bands": "near", "regions.dark_rim": "outer"},
        {"challenge.pass_share": 1, "d100.always_fails": 100, "navigation.days_lost": 1},
    ],
)
def test_each_passage_is_whole_sentences_with_no_key_left_in_it(edits):
    for each in passages(load_rules(set=edits)).values():
        assert re.fullmatch(r"[A-Z][^{}_]*\.", each.text)
        assert not re.search(r"\b1 (day|second|level|Crown|fold)s| [,.]|\b0 (day|Crown)", each.text)
        assert {len(row) for row in each.table} <= {len(each.table[0])} if each.table else True


def test_the_book_as_written_has_nothing_marked_as_changed():
    assert "(changed)" not in analysis.book(set=AS_WRITTEN)
    marked = [line.split("**")[1] for line in analysis.book().splitlines() if "(changed)" in line]
    assert marked == ["Rest.", "Capture."]


def test_a_changed_number_is_highlighted_unless_the_copy_is_clean():
    edits = {"lock.dc": 21, "travel.across.slow": 10.25}
    for page in as_read(analysis.book(set=edits)):
        bold = [each.text for each in page.find_all(["b", "strong"])]
        assert {"21.", "10.25 days"} <= set(bold)
        assert "8 days" not in bold
    clean = analysis.book(set=edits, clean=True)
    assert "against DC 21." in clean
    assert not re.search(r"\((changed|added)", clean)


def test_the_complete_errata_have_every_ruling_that_departs_from_the_book():
    def rulings(edits):
        found = complete_errata(load_rules(set=edits), GAMES)
        return {".".join(each.now.ruling) for each in found if each.was and each.now.ruling}

    assert rulings({}) == set(AS_WRITTEN)
    assert rulings(AS_WRITTEN | {"chase.stack_speed": False}) == {"chase.stack_speed"}


def test_errata_give_the_passage_as_it_was_and_the_ruling_that_it_rests_on():
    margin, capture = told(chase__open_margin=1)
    assert re.fullmatch(r"Chases: Pulling away\nWas: .* by 5 or .*\nNow: .* by 1 or .*", margin)
    assert re.fullmatch(r"Chases: Capture \(a ruling.*\nWas: .*\nNow: .*is caught.*", capture)
    assert len(told(AS_WRITTEN, chase__open_margin=1)) == len(told(lock__dc=3)) == 1


def test_a_mend_names_a_ruling_of_another_section_that_its_target_depends_on(write):
    goal = 'name = "T"\nvoyage = "v.toml"\nmetric = "exhaustion"\nmax = 0.01'
    write("v.toml", analysis.example("lone-crossing").read_text().replace('"best"', '"never"'))
    found = analysis.tune(
        write("t.toml", f"[[targets]]\n{goal}"),
        vary={"travel.across.slow": [3]},
        trials=10,
        workers=1,
    )
    assert [entry.split("\n")[0].split(" (")[0] for entry in found.attrs["errata"]] == [
        "Sailing the Lanes: Travel times",
        "The Mage Helm: Rest",
    ]


def test_a_table_gives_only_the_rows_that_change_unless_their_order_would_be_lost():
    (slow,) = told(travel__across__slow=8)
    assert re.findall(r"(Was|Now):.*Slow: (\d+)", slow) == [("Was", "12"), ("Now", "8")]
    assert told(hazard__dc__reef=9) == ["Hazards: Steering\nAdd: Situation: Reef; DC: 9"]
    bands = told(chase__bands="grapple,close,near,far")[0].partition("Now:")[2]
    assert re.findall(r"Band: (\w+)", bands) == ["Grapple", "Close", "Near", "Far"]


def test_a_written_rule_without_text_is_code_with_a_hint():
    (added,) = [each.text() for each in errata(load_rules(), load_rules(set=LUCKY))]
    assert "where “aid” is 2" in added
    assert "add a text to this rule" in added
    assert added.endswith("\n    total += aid")
    assert told(LUCKY, lucky__enabled=False)[0].startswith("Helm Locks: Lucky\nRemove:")
    assert "total += aid" not in analysis.book(set=LUCKY, games="voidspace")


def test_a_written_rule_is_printed_in_its_own_text_with_its_numbers_as_set():
    worded = LUCKY | {"house_rules.lucky.text": "Thieves add {aid:+} to <the> roll."}
    book = analysis.book(rules=load_rules(set=worded), set={"lucky.aid": 3}, clean=True)
    assert "**Lucky.** Thieves add +3 to &lt;the> roll.\n\n## Patrols" in book
    assert "total += aid" not in book
    assert told(worded, lucky__aid=5) == [
        "Helm Locks: Lucky\nWas: Thieves add +2 to <the> roll.\nNow: Thieves add +5 to <the> roll."
    ]


def test_a_change_that_a_written_rules_text_hides_is_shown_as_code():
    vague = LUCKY | {"house_rules.lucky.text": "Thieves are lucky."}
    (entry,) = told(vague, house_rules__lucky__rule="total -= aid")
    assert "does not show this change" in entry
    assert entry.endswith("total -= aid")
    assert "leaves out {aid}" in analysis.book(set=vague).notes[0]


def test_a_house_rule_is_in_every_section_that_it_steps_into():
    worded = {"on": ["fatigue", "lock", "push"], "rule": "hull_damage += 1", "text": "It creaks."}
    rules = load_rules(set={"house_rules.creaky": worded})
    sections = [each.section for each in passages(rules).values() if each.text == "It creaks."]
    assert sections == ["The Mage Helm", "Helm Locks", "Pushing the Ship"]
    assert analysis.book(rules=rules).count("It creaks.") == 3
    assert analysis.book(rules=rules, errata=True).count("It creaks.") == 2  # Once to a book.
    added = errata(load_rules(), rules)[0].text()
    assert added.startswith("The Mage Helm, Helm Locks and Pushing the Ship: Creaky")
    moved = load_rules(rules, {"house_rules.creaky.on": ["hazard", "lock", "push"]})
    gone, new = (
        each for each in errata(rules, moved) if each.passage.title == "Creaky" and not each.aside
    )
    assert (gone.now, gone.was.section, new.was) == (None, "The Mage Helm", None)


def test_a_house_rule_that_replaces_an_outcome_takes_its_passages_out():
    clocks = {"house_rules.clocks": {"on": "chase", "replaces": True, "rule": "shift += 1"}}
    assert "**Closing in.** *(removed)*" in analysis.book(set=clocks)
    assert "by 5 or more. If neither" not in analysis.book(set=clocks)
    found = errata(load_rules(), load_rules(set=clocks))
    assert [each.was.key[1] for each in found if not each.now] == ["closing", "opening"]


@pytest.mark.slow
def test_compare_tune_and_book_give_the_same_passages(helmsim):
    tuned = helmsim("tune --out tuned.toml --workers 1 --markdown -").out
    entries = re.findall(r"(?m)^\*\*(?:Was|Now):.*", tuned)
    assert len(entries) >= 8
    for line in "compare tuned.toml --study lock --markdown -", "book --errata --rules tuned.toml":
        assert set(entries) == set(re.findall(r"(?m)^\*\*(?:Was|Now):.*", helmsim(line).out))


@pytest.mark.parametrize(
    "lines",
    [
        '[text]\nchase.opening = "By {chase.open_margin}."',
        '[text]\n"chase.opening" = "By { Chase.Open Margin }."',
        '[Text.Chase]\nOpening = """\nBy\n{chase.open_margin}.\n"""',
        '[text.chase.opening]\ntitle = "Pulling away"\ntext = "By {chase.open_margin}."',
    ],
)
def test_a_teams_wording_follows_their_numbers(write, lines):
    book = analysis.book(rules=write("v.toml", lines), set={"chase.open_margin": 7}, clean=True)
    assert "**Pulling away.** By 7.\n" in book
    assert book.notes == []


def test_the_listed_keys_pasted_back_change_nothing(write):
    variant = write("v.toml", analysis.book(keys=True))
    edits = {"lock.dc": 3, "chase.bands": "close,near,far,gone", "fold.duration": "2d4"}
    again = analysis.book(rules=variant, set=edits)
    assert again == analysis.book(set=edits)
    assert again.notes == []


def test_a_teams_text_stays_text():
    edits = {"text.lock.picking": f"# {HOSTILE}", "text.lock.title": HOSTILE}
    edits |= {"chase.bands": ["close", "near", HOSTILE + "{lock.dc}"]}
    for page in as_read(analysis.book(set=edits, clean=True)):
        assert page.get_text().count(HOSTILE) == 4
        assert HOSTILE + "{lock.dc}" in page.get_text()
        assert not page.find_all(["script", "a", "em", "code"])


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ('chase.openning = "x"', "Did you mean 'chase.opening'"),
        ('chase.open_margin = "x"', "no such passage. Did you mean 'chase.opening'"),
        ('chase.opening = "{open_margin}"', "Did you mean {chase.open_margin}"),
        ('chase.opening = "{chase.dice.__class__}"', "unknown setting"),
        ('chase.opening = "{chase.open_margin:>999999}"', "after the colon"),
        ('chase.opening = "{chase.capture}"', "is a ruling"),
        ("chase.opening = 5", "must be text"),
        ('chase.title = ""', "must have some words"),
        ('chase.opening = "a"\n"chase.opening" = "b"', "given twice"),
        (f'chase.opening = "{"x" * 10_001}"', "past the limit"),
    ],
    ids=lambda text: text[:40],
)
def test_bad_wording_is_refused_as_the_variant_opens(write, refusal, line, words):
    write("v.toml", f"[text]\n{line}")
    assert words in refusal("lock --rules v.toml")


def test_wording_that_would_hide_a_change_is_pointed_out():
    typed = {"text.lock.picking": "It is DC 18 on {lock.dice}.", "text.chase.capture": "Board."}
    number, ruling = analysis.book(set=typed).notes
    assert "leaves out {lock.dc}" in number
    assert "chase.capture.win_at_close" in ruling
    (entry,) = told(typed, lock__dc=20)
    assert "your own wording does not show" in entry
    assert "DC 20" in entry


def test_wording_for_one_reading_is_not_printed_under_another():
    words = {"text.chase.capture.win_at_close": "Grapple them."}
    assert "Grapple them." in analysis.book(set=words)
    other = analysis.book(set=words | {"chase.capture": "never"})
    assert "Grapple them." not in other
    assert "another reading" in other.notes[0]


def test_wording_is_kept_when_a_variant_is_saved_and_changes_no_result(write):
    source = write("v.toml", '[text.lock]\npicking = "Old."')
    rules = load_rules(source, {"text.lock.picking": "New.", "text.fuel.price": "Free."})
    for text in variant_text(rules), variant_text(rules, source):
        assert analysis.book(rules=write("saved.toml", text)) == analysis.book(rules=rules)
    assert rules.label == "v"


@pytest.mark.parametrize(
    ("value", "style", "text"),
    [
        (12500, "yard", "12,500 yards"),
        (1, "foot/feet", "1 foot"),
        (0.5, "hour", "half an hour"),
        (-2, "-", "+2"),
        ("1d4", "+", "+1d4"),
        (0.125, "%", "12.5%"),
        ("2/3", "%", "2/3"),
        (["old_port", "b", "c"], "or", "Old Port, B or C"),
    ],
)
def test_values_are_printed_as_a_book_would(value, style, text):
    assert printed(value, style) == text


def test_it_is_saved_in_the_format_that_its_name_asks_for(helmsim, refusal):
    helmsim("book --out a.md")
    helmsim("book --out a.html")
    assert Path("a.md").read_text("utf-8") == helmsim("book").out == analysis.book()
    assert Path("a.html").read_text("utf-8").startswith("<!doctype html>")
    assert "cannot be saved as .docx" in refusal("book --out a.docx")
    with pytest.raises(InputError, match="only one of"):
        analysis.book(errata=True, keys=True)


WEATHER = """
[tables.weather]
rows = '''
2d6  | Weather | Damage | Notes
2-11 | Fair    | -      |
12+  | Storm   | 2d10   | Lash <b>all</b> down.
'''
"""
STORMY = '[house_rules.stormy]\non = "lock"\nrule = "sky = roll weather\\ndc += sky.damage"\n'


def test_a_table_is_printed_whole_after_the_rule_that_uses_it_with_its_cells_as_set(write):
    rules = load_rules(write("v.toml", WEATHER + STORMY), {"weather.storm.damage": "3d10"})
    book = analysis.book(rules=rules, clean=True)
    assert book.index("**Stormy.**") < book.index("Roll 2d6 on this") < book.index("## Patrols")
    for page in as_read(book):
        (table,) = (each for each in page.find_all("table") if "Weather" in each.text)
        assert [[it.text for it in row.find_all(["th", "td"])] for row in table.find_all("tr")] == [
            ["2d6", "Weather", "Damage", "Notes"],
            ["2-11", "Fair", "-", ""],
            ["12+", "Storm", "3d10", "Lash <b>all</b> down."],
        ]


def test_a_table_goes_with_its_house_rule_and_one_that_no_rule_uses_stands_alone(write):
    used, alone = write("a.toml", WEATHER + STORMY), write("b.toml", WEATHER)
    assert "Storm" not in analysis.book(rules=used, set={"stormy.enabled": False})
    assert "Storm" not in analysis.book(rules=used, games="voidspace")
    assert "Storm" in analysis.book(rules=alone).partition("# Further Rules")[2]


def test_the_erratum_of_a_cell_is_its_row(write):
    before = load_rules(write("v.toml", WEATHER + STORMY))
    (entry,) = errata(before, load_rules(before, {"weather.storm.damage": 4}))
    assert re.findall(r"(Was|Now):.*Damage: (\w+)", entry.text()) == [("Was", "2d10"), ("Now", "4")]
