"""The commands, settings and examples in a release's manual still work. Anything may be added."""

import json
from pathlib import Path

import pytest
from pytest import approx

import analysis
import sims
from tests.promises import record

RELEASED = json.loads(Path(__file__).with_name("1047d90.json").read_text("utf-8"))
# Released figures that were wrong. Six helm days are seven days of a mage's wages.
CORRECTED = {"fuel --trials 100": {"break_even_wage (Crowns a day)": [30 / 7]}}
SLOW_PAGES = "choices.md", "python.md", "tuning.md", "using.md"


@pytest.fixture
def assert_answered_alike(helmsim, stored_files):
    def check(then):
        ended = helmsim(record.with_table(then["line"]))
        assert ended.status == then["status"], (then["line"], ended.err)
        now = record.answers(ended.out)
        assert set(then["columns"]) <= set(now["columns"]), then["line"]
        for metric, values in (then["exact"] | CORRECTED.get(then["line"], {})).items():
            expected = approx(values, rel=1e-9, abs=1e-12)
            assert now["exact"].get(metric) == expected, (then["line"], metric)

    return check


@pytest.mark.parametrize("command", RELEASED["flags"])
def test_every_command_has_its_options(helmsim, command):
    ended = helmsim(f"{command} --help")
    assert ended.status == 0
    assert set(RELEASED["flags"][command]) - set(record.flags(ended.out)) == set()


def test_every_setting_has_its_value_and_is_an_attribute():
    table, rules = analysis.rules(), sims.load_rules()
    values = dict(zip(table["key"], table["value"], strict=True))
    assert {key: values.get(key) for key in RELEASED["settings"]} == RELEASED["settings"]
    for key in RELEASED["settings"]:
        group, name, *_ = key.split(".")
        settings = getattr(rules, group)
        assert hasattr(settings, name) or name in map(str, settings), key


@pytest.mark.slow
@pytest.mark.parametrize("line", RELEASED["questions"])
def test_every_table_has_its_columns_and_exact_values(assert_answered_alike, line):
    assert_answered_alike(RELEASED["questions"][line])


@pytest.mark.parametrize(
    "page_name",
    [
        pytest.param(name, marks=[pytest.mark.slow] if name in SLOW_PAGES else [])
        for name in RELEASED["manual"]
    ],
)
def test_the_manuals_examples_still_run(assert_answered_alike, write, page_name):
    names = {"__name__": "__main__"}
    for example in RELEASED["manual"][page_name]:
        if "file" in example:
            write(example["file"], example["text"])
        elif "python" in example:
            exec(compile(example["python"], page_name, "exec"), names)
        else:
            assert_answered_alike(example)
