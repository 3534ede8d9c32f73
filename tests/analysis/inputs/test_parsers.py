"""Whatever is typed, each parser gives a value or a clean refusal."""

import warnings

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

from analysis.catalogue.register import STUDIES
from analysis.inputs.scenarios import scenarios_of
from analysis.inputs.sheets import read_sheet
from analysis.inputs.sweeps import expand
from sims import Die, InputError, Rules, load_rules
from sims.rules import values_of

PIECES = [
    *"0129d+-−.,:;/%e =[]{}\"'\n\t²٣",
    "..",
    "99999999999",
    "nan",
    "inf",
    "1e99",
    "yes",
    "close",
]
TYPED = st.lists(st.sampled_from(PIECES), max_size=7).map("".join) | st.text(max_size=10)
KEYS = [".".join(key) for key in values_of(load_rules())]
KEY = st.sampled_from(KEYS) | st.builds(
    "{}.{}".format, st.sampled_from([k.rpartition(".")[0] for k in KEYS]), TYPED
)
INPUTS = [(study, each.name) for study in STUDIES.values() for each in study.inputs]
many = settings(max_examples=400)


def attempt(parse, *arguments):
    try:
        return parse(*arguments)
    except InputError as refusal:
        message = str(refusal)
    assert message.strip()
    return None


@pytest.mark.slow
@many
@given(TYPED)
def test_dice(text):
    die = attempt(Die.parse, text)
    assert die is None or die.chances.sum() == approx(1)


@pytest.mark.slow
@many
@given(TYPED)
def test_lists_and_ranges(text):
    values = attempt(expand, text)
    assert values is None or 1 <= len(values) <= 10_000


@given(st.integers(-50, 50), st.integers(0, 50), st.integers(1, 9))
def test_a_range_includes_both_ends(start, length, step):
    values = expand(f"{start}..{start + length}:{step}")
    assert list(map(int, values)) == list(range(start, start + length + 1, step))


@pytest.mark.slow
@many
@given(KEY | TYPED, TYPED)
def test_set(key, value):
    rules = attempt(load_rules, None, {key: value})
    assert rules is None or (isinstance(rules, Rules) and rules.label)


@pytest.mark.slow
@many
@given(st.sampled_from(INPUTS), TYPED)
def test_inputs(place, text):
    scenarios = attempt(scenarios_of, place[0], {place[1]: text}, load_rules())
    assert scenarios is None or scenarios


CELL = st.sampled_from(["days", "Con Save", "name", "", "4"]) | TYPED
SHEET = st.builds(
    lambda lines, mark: "\n".join(map(mark.join, lines)).encode(),
    st.lists(st.lists(CELL, max_size=4), max_size=5),
    st.sampled_from(",;\t"),
)


@pytest.mark.slow
@many
@given(SHEET | st.binary(max_size=30))
def test_sheets(write, data):
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        lines = attempt(read_sheet, write("sheet.csv", data), STUDIES["fatigue"], load_rules())
    assert lines is None or all(0 <= line.inputs.get("days", 0) <= 1_000 for line in lines)
