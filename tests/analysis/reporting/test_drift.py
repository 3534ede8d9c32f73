from pathlib import Path

import pandas as pd
import pytest

import analysis
from analysis.display.export import csv_bytes
from analysis.reporting.drift import drift
from analysis.reporting.folder import publish

OUT = Path("out")


def locks(**given):
    return analysis.lock(**{"bonus": "0..2", "trials": 2_000} | given)


def moved(stored, fresh):
    publish(OUT, {f"{name}.csv": csv_bytes(table) for name, table in stored.items()})
    return list(drift(OUT, fresh)["sentence"])


def test_sampling_noise_does_not_count():
    lengths = [analysis.chase(distribution="rounds", trials=n, seed=n) for n in (3_000, 500)]
    fresh = {"a": locks(seed=9, trials=500), "b": lengths[1]}
    assert moved({"a": locks(), "b": lengths[0]}, fresh) == []


def test_new_files_rows_and_columns_and_cells_that_were_empty_do_not_count():
    stored = locks().drop(columns="unit").assign(exact=float("nan"))
    assert moved({"a": stored}, {"a": locks(bonus="-1..5", tries="3,1"), "b": locks()}) == []


def test_a_moved_number_is_named():
    assert moved({"a": locks()}, {"a": locks(set={"lock.dc": 17})})[0] == (
        "a.csv: metric=opened, bonus=0: exact was 0.15, is now 0.2"
    )


def test_an_estimate_with_no_exact_value_is_held_to_its_interval():
    stored = locks().assign(exact=float("nan"))
    assert len(moved({"a": stored}, {"a": locks(set={"lock.dc": 10})})) == 3


@pytest.mark.parametrize(
    ("fresh", "words"),
    [
        (lambda table: table.head(2), "bonus=2: the row was there, is now gone"),
        (lambda table: table.drop(columns="exact"), "exact was 0.15, is now empty"),
        (lambda table: pd.DataFrame({"other": [1]}), "is not the report's table"),
    ],
)
def test_a_number_that_is_no_longer_given_counts(fresh, words):
    assert words in moved({"a": locks()}, {"a": fresh(locks())})[0]


@pytest.mark.slow
def test_changes_are_matched_by_their_question_and_not_by_their_rank():
    table = analysis.compare(set={"chase.open_margin": 3})
    assert moved({"a": table.tail(-1)}, {"a": table[::-1]}) == []
    assert moved({"a": table}, {"a": analysis.compare(set={"chase.open_margin": 2})})


def test_a_lost_file_counts_and_so_does_no_report_at_all():
    assert list(drift(OUT, {"a": locks()})["sentence"]) == ["There is no report in out."]
    publish(OUT, {"a.csv": csv_bytes(locks())})
    (OUT / "a.csv").unlink()
    assert "a.csv: cannot be read" in drift(OUT, {"a": locks()})["sentence"][0]


def test_a_table_that_these_options_do_not_make_is_named():
    with pytest.warns(UserWarning, match=r"Not checked: b\.csv"):
        assert moved({"a": locks(), "b": locks()}, {"a": locks()}) == []
