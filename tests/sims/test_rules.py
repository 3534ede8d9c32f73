import pytest

from sims import InputError, load_rules
from sims.config.settings import declared
from sims.rules import as_text, changes, values_of

VARIANT = 'name = "Règles d\u2019été"\n[chase]\nopen_margin = 3\n'


def test_every_setting_has_a_kind_and_rulings_have_their_readings():
    for key, setting in declared().items():
        assert setting.kind in ("printed", "ruling", "assumption")
        assert (setting.kind == "ruling") == (len(setting.readings) > 1)
        for reading in setting.readings:
            assert as_text(values_of(load_rules(set={".".join(key): reading}))[key]) == reading


def test_every_value_can_be_typed_back_in():
    typed = {".".join(key): as_text(value) for key, value in values_of(load_rules()).items()}
    assert changes(load_rules(set=typed)) == {}


@pytest.mark.parametrize(
    "saved",
    [
        VARIANT.encode(),
        VARIANT.encode("utf-8-sig"),
        VARIANT.encode("utf-16"),
        VARIANT.encode("cp1252"),
        VARIANT.replace("\n", "\r\n").encode(),
        VARIANT.replace("\n", "\r").encode(),
        VARIANT.replace("[chase]", "\n[ Chase ]")
        .replace("open_margin = 3", 'Open-Margin = " +3"')
        .encode(),
    ],
)
@pytest.mark.filterwarnings("ignore:.*is not Unicode")
def test_a_variant_reads_the_same_however_it_was_saved(write, saved):
    assert load_rules(write("v.toml", saved)).label == "Règles d\u2019été; chase.open_margin=3"


def test_set_applies_on_top_of_a_variant(write):
    rules = load_rules(write("kind.toml", "[chase]\nopen_margin = 3"), {"lock.dc": 12})
    assert rules.label == "kind; chase.open_margin=3; lock.dc=12"


@pytest.mark.parametrize("typed", ["2D10", "2d10 [fire]", "2d10 [a] [b]", "'2d10'"])
def test_dice_are_set_in_any_spelling(typed):
    assert load_rules(set={"lock.dice": typed}).lock.dice == "2d10"


def test_a_key_like_no_other_gets_no_guess():
    with pytest.raises(InputError, match=r"'weather\.wind'\. `analysis\.rules\(\)` lists them"):
        load_rules(set="weather.wind=3")


def test_a_variant_can_add_a_ship(write):
    rules = load_rules(write("v.toml", '[ships.Cutter]\nsize = "Small"\nspeed = "normal"'))
    assert rules.ships["Cutter"].speed == "normal"


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("[chase\n", "not valid TOML"),
        ("[chase]\ndice = 2d10", "in quotes"),
        ("[chase]\ndice = “2d10”", "straight quotes"),
        ("```toml\n[chase]", "backticks"),
        ('[mechanics.a]\nrule = "\nx = 1\n"', "a line of '''"),
        ("[mechanics.a]\nrule =\nx = 1", "a line of '''"),
        ("[mechanics.a]\ninputs = {\nx = 1\n}", "on one line"),
        ("[mechanics.a]\ninputs = { x = 1, }", "no comma at its end"),
        ("[chase]\nstack_speed = False", "lower case"),
        ("[navigation]\ndays_lost = 0,5", "decimals with a point"),
        ("[chase]\nopen_margn = 3", "Did you mean 'chase.open_margin'"),
        ("open_margin = 3", "Did you mean 'chase.open_margin'"),
        ('[chase]\nname = "x"', "above its first"),
        ('[chase]\ncapture = "nevr"', "Did you mean 'never'"),
        ("[chase]\nopen_margin = -1", "chase.open_margin: must be a whole number from 0 to 100"),
        ("[chase]\nopen_margin = 0\nclose_margin = 0", "cannot both be 0"),
        ("[chase]\nopen_margin = 2\nOpen-Margin = 3", "given twice"),
        ('[chase]\nbands = ["close", "near", "Near"]', "a name of its own"),
        (
            '[chase]\nbands = ["a", "b"]',
            "gun_bands, which must be among the bands: unknown band 'close'",
        ),
        (f"[chase]\nbands = {list(range(101))}", "limit of 100"),
        ('[ships.skif]\nspeed = "slow"', "Did you mean 'skiff'"),
        ('[ships.skiff]\nsize = "huge"', "ships.skiff.size: unknown size"),
        ('[travel]\nneighbours = [["forge arm", "mars"]]', "unknown region 'mars'"),
        ("[hazard.dc]\nrock_feild = 3", "Did you mean 'hazard.dc.rock_field'"),
        ("[challenge.table]\ndebris = 10", "must not go down"),
        ("[fuel.burn]\nsmall = 0.33333", "3 decimal places"),
        ("\0\1\2", "is not text"),
        pytest.param("#" * 5_000_001, "limit of 5 MB", id="too large"),
    ],
)
def test_a_bad_variant_is_refused_with_its_cause(write, text, words):
    with pytest.raises(InputError, match=r"v\.toml: ") as refused:
        load_rules(write("v.toml", text))
    assert words in str(refused.value)


def test_an_empty_variant_changes_nothing_and_says_nothing(write, caplog):
    assert load_rules(write("empty.toml", "")).label == "empty"
    assert not caplog.records


def test_a_setting_that_is_put_back_to_the_books_value_is_in_the_label(write):
    variant = write("ours.toml", "lock.dc = 11")
    assert load_rules(variant, "lock.dc=18").label == "ours; lock.dc=18"
    assert load_rules(set="lock.dc=18").label == "default"


def test_a_heading_with_a_space_is_told_how_to_be_spelled(write):
    with pytest.raises(InputError, match="Join the words of a name with underscores"):
        load_rules(write("ours.toml", "[mechanics.skill challenge]\nrule = 'x = 1'"))
