import tomllib
from contextlib import nullcontext
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from analysis.design import variants
from analysis.design.toml_text import put
from analysis.design.variants import VariantFile, variant_text
from sims import InputError, load_rules
from sims.config.settings import flatten
from sims.rules import changes

LAYOUTS = [
    "",
    "# Only a comment",
    "fuel.crystal_price = 6\nchase.open_margin = 2\n",
    "fuel.burn.small = 1 # why\nlock.dc = 9\nfuel.crystal_price = 6",
    "fuel = { crystal_price = 6 }\nchase = { open_margin = 2 }\n",
    "[fuel.burn]\nsmall = 1\n\n# Locks\n[lock]\ndc = 9\n\n[fuel]\ncrystal_price = 6\n",
    "[travel.across]\nslow = 9\n[lock]\ndc = 9\n[travel.neighbouring]\nslow = 8\n",
    '[Fuel]\nBurn.Small = 1\n"crystal price" = 6\n[chase]\nbands = [\n "close",\n "near",\n]\n',
    '[travel]\nneighbours = [\n["forge_arm", "dark_rim"],\n]\n# The end\n',
]
EDITS = {
    "fuel.burn.large": 4,
    "fuel.burn.small": "2/3",
    "fuel.rounding": "pro_rata",
    "chase.open_margin": 5,
    "chase.stack_speed": False,
    "chase.gun_bands": ["close"],
    "travel.same_region.fast": 0.5,
    "ship_rating.2.minor": 3,
    "hazard.dc.Kraken's wake": 17,
}
DARING = """# Ours
[house_rules.daring]   # heroic
on = "chase"
numbers = { daring_from = 20 }
rule = '''
if runner_die >= daring_from:   # a natural roll
    shift += 1
'''
"""


def write_variant(path, rules):
    VariantFile.read(path).revision(rules).save()


@pytest.mark.slow
@pytest.mark.parametrize("layout", LAYOUTS)
@settings(max_examples=12)
@given(keys=st.sets(st.sampled_from(sorted(EDITS)), min_size=1))
def test_any_edit_of_any_layout_reads_back_and_keeps_the_comments(write, layout, keys):
    variant = write("ours.toml", layout)
    wanted = load_rules(variant, {key: EDITS[key] for key in sorted(keys)})
    write_variant(variant, wanted)
    assert changes(load_rules(variant)) == changes(wanted)
    assert variant.read_text().count("#") == layout.count("#")


def test_a_new_key_goes_beside_its_fellows_and_not_under_the_next_comment():
    text = put("[lock]\ndc = 9\n\n# Fuel\n[fuel]\ncrystal_price = 6\n", ("lock", "dice"), "2d10")
    assert text == '[lock]\ndc = 9\ndice = "2d10"\n\n# Fuel\n[fuel]\ncrystal_price = 6\n'


def test_a_text_that_would_load_to_other_rules_is_not_saved(write, monkeypatch):
    variant = write("ours.toml", "lock.dc = 9\n")
    monkeypatch.setattr(variants, "put", lambda text, place, value: text)
    with pytest.raises(InputError, match=r"ours.toml: was not saved: lock.dc would not read back"):
        write_variant(variant, load_rules(set={"lock.dc": 10}))
    assert variant.read_text() == "lock.dc = 9\n"


def test_a_written_rule_keeps_its_text_when_its_numbers_change(write):
    variant = write("ours.toml", DARING)
    tuned = load_rules(variant, {"daring.daring_from": 18})
    assert variant_text(tuned, variant) == DARING.replace("= 20", "= 18")
    off = variant_text(load_rules(variant, {"daring.enabled": False}), variant)
    assert off == f"{DARING}enabled = false\n"


def test_written_rules_are_saved_with_no_file_to_start_from(write):
    tuned = load_rules(write("ours.toml", DARING), {"daring.daring_from": 18})
    write_variant("new.toml", tuned)
    assert changes(load_rules("new.toml")) == changes(tuned)
    assert "'''\nif runner_die >= daring_from:   # a" in Path("new.toml").read_text()


@pytest.mark.parametrize("layout", [*LAYOUTS, DARING, f"{DARING}[lock]\ndc = 9\n[house_rules]\n"])
def test_saving_a_rule_keeps_all_else(write, layout):
    variant, place = write("ours.toml", layout), ("house_rules", "brave")
    first = {"on": ["lock"], "numbers": {"aid": 2}, "rule": "total += aid\n"}
    second = {"on": ["lock", "hazard"], "rule": "# It's ''' odd\ntotal += 1\n"}
    for table in first, second:
        write_variant(variant, load_rules(variant, {".".join(place): table}))
        saved = dict(flatten(tomllib.loads(variant.read_text())))
        kept = dict(flatten(tomllib.loads(layout)))
        assert saved == kept | dict(flatten(table, place))


@pytest.mark.filterwarnings("ignore:.*is not Unicode")
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1250"])
def test_a_save_changes_no_byte_but_those_of_its_value(write, encoding, line_end):
    text = line_end.join(["# Łódź", "lock.dc = 9", ""])
    variant = write("ours.toml", text.encode(encoding))
    write_variant(variant, load_rules(set={"lock.dc": 10}))
    assert variant.read_bytes() == text.replace("9", "10").encode(encoding)


@pytest.mark.filterwarnings("ignore:.*is not Unicode")
def test_a_letter_that_the_files_encoding_lacks_is_refused(write):
    variant = write("ours.toml", "# Zoë".encode("cp1252"))
    with pytest.raises(InputError, match=r"no letter 'Ж'.*UTF-8"):
        write_variant(variant, load_rules(set={"hazard.dc.Ж": 10}))


def test_a_key_of_a_voyage_is_refused_and_not_dropped():
    with pytest.raises(InputError, match=r"cannot hold ship\.hull"):
        write_variant("new.toml", load_rules(set={"lock.dc": 10, "ship.hull": 40}))
    assert not Path("new.toml").exists()


@pytest.mark.parametrize(
    ("edited", "clash"),
    [
        (f"lock.dc = 9 # new\n{DARING}", None),
        (DARING.replace("= 20", "= 18"), None),
        (DARING.replace("= 20", "= 19"), "daring_from was edited"),
        (DARING.replace("+= 1", "+= 2"), "daring_from was edited"),
        ("", "daring_from was edited"),
        ("lock.dc =", "not valid TOML"),
    ],
)
def test_an_edit_made_in_the_meantime_is_never_undone(write, edited, clash):
    file = VariantFile.read(variant := write("ours.toml", DARING))
    tuned = load_rules(variant, {"daring.daring_from": 18})
    variant.write_text(edited)
    with pytest.raises(InputError, match=clash) if clash else nullcontext():
        file.revision(tuned).save()
    assert variant.read_text() == (edited if clash else edited.replace("= 20", "= 18"))


def test_a_revision_is_not_saved_over_a_later_edit(write):
    variant = write("ours.toml", "")
    revision = VariantFile.read(variant).revision(load_rules(set={"lock.dc": 10}))
    variant.write_text("# Later")
    with pytest.raises(InputError, match="just been edited"):
        revision.save()
    assert variant.read_text() == "# Later"


def test_a_file_with_both_kinds_of_line_end_keeps_each(write):
    text = "# Ours\r\n\n[lock]\ndc = 9\n\r\n[fuel]\r\ncrystal_price = 6\n"
    variant = write("ours.toml", text.encode())
    write_variant(variant, load_rules(variant, {"lock.dc": 10}))
    assert variant.read_bytes() == text.replace("9", "10").encode()


def test_a_new_text_leaves_the_rest_of_its_rule_as_it_was_written(write):
    numbers = "[house_rules.daring.numbers]\n# From May.\ndaring_from = 20  # rare\n"
    text = DARING.replace("numbers = { daring_from = 20 }", "enabled = true") + numbers
    variant = write("ours.toml", text)
    rule = tomllib.loads(text)["house_rules"]["daring"]["rule"].replace("+= 1", "+= 2")
    edits = {"house_rules.daring.rule": rule, "daring.daring_from": 19}
    write_variant(variant, load_rules(variant, edits))
    assert variant.read_text() == text.replace("+= 1", "+= 2").replace("20", "19")
