import pandas as pd
import pytest

import analysis
from analysis.display.commands import command, python_call
from analysis.display.export import csv_text
from analysis.running.question import ask, call
from sims import load_rules


@pytest.mark.parametrize(
    "question",
    [
        ask("fatigue", days=range(4, 13, 4), rest_every=[None, 3]),
        ask("fuel", lane_days=[12.0, 2.5], off_lane=True),
        ask("chase", set={"chase.stack_speed": True, "chase.gun_bands": ["close"]}),
        ask("chase", vary={"chase.gun_bands": [["close"], ["close", "near"]]}),
    ],
)
def test_the_command_and_the_call_ask_the_question_again(helmsim, question):
    question = question.with_(trials=100)
    expected = csv_text(question.run(load_rules()))
    assert helmsim(f"{command(question, str).removeprefix('helmsim')} --csv -").out == expected
    assert csv_text(eval(python_call(question), {"analysis": analysis})) == expected


def test_a_command_is_given_only_the_options_that_it_takes():
    questions = call("rules"), call("rulings", games=["aether"]), ask("ours", games=2, trials=5)
    assert [command(each.with_defaults(trials=9), str) for each in questions] == [
        "helmsim rules",
        "helmsim rulings --game aether --trials 9",
        "helmsim ask ours --games 2 --trials 5",
    ]


def test_a_sheet_that_is_only_in_memory_has_no_command():
    assert command(ask("lock", scenarios=pd.DataFrame({"bonus": [1]})), str) is None
