"""Every sentence of a report is true of its rules, and its queries run and bear it out."""

import re
from functools import cache
from pathlib import Path

import pandas as pd
import pytest

import analysis
from analysis.games.aether.report import findings
from analysis.reporting.facts import Facts, claim_of
from analysis.running.sampling import Sampling
from analysis.running.workers import Workers
from sims import load_rules
from tests.analysis.reporting.oracles import FIGURE, Game, says, verify
from tests.analysis.reporting.variants import random_variant
from tests.support import read_csv

TRIALS = 300


def figures_in(pattern, sentence):
    match = re.fullmatch(pattern.replace("#", FIGURE + "(?: [A-Za-z]+)*?"), sentence)
    return match and match.groups()


def values(table, metric):
    rows = table[table["metric"] == metric]
    return list(rows["exact"].fillna(rows["estimate"]))


def passing(table):
    return table.groupby("target")["verdict"].agg(lambda verdicts: set(verdicts) == {"pass"})


def verify_by_its_queries(sentence, answers):
    """The sentences that any game has. `answers` are its commands' tables, each with its metric."""
    table = answers[0][0]
    if match := re.fullmatch(
        r"(\d+) of (\d+) targets pass(?:, and (\d+) \w+ undecided)?\.", sentence
    ):
        verdicts = table.groupby("target")["verdict"].agg(set)
        undecided = sum("undecided" in each and "fail" not in each for each in verdicts)
        assert [passing(table).sum(), len(verdicts), undecided] == [*map(int, match.groups("0"))]
    elif sentence.startswith(("With exactly", "It breaks", "That breaks", "It also mends")):
        named, failing = (
            set(re.findall("“(.+?)”", sentence)),
            set(passing(table).loc[lambda x: ~x].index),
        )
        assert named & failing == (set() if "also mends" in sentence else named)
        assert named == failing or "exactly" not in sentence
    elif sentence.startswith("The first mend"):
        target = re.search("“(.+?)”", sentence)[1]
        assert passing(answers[-1][0])[target] == ("still fails" not in sentence)
    elif sentence.startswith("No playable edit"):
        assert not passing(table).all()
    elif lists := re.fullmatch(
        r".* (?:is|averages|come to) (.*)\. Without the edit, that is (.*)", sentence
    ):
        for told, answer in zip(lists.groups(), answers, strict=False):
            texts, found = re.findall(FIGURE, told), values(*answer)
            texts *= len(found) if "in each case" in told else 1
            assert all(says(*pair) for pair in zip(texts, found, strict=True))
    elif sentence.startswith(("No other headline", "None of", "Nothing moved", "No answer")):
        assert table.empty or sentence.startswith("No other")
    elif "sentence" in table and "reading" in table:
        named = re.fullmatch(r"No ruling moves an answer more than “(\w+): .+”\.", sentence)[1]
        assert table["key"][table["effect"].idxmax()].startswith(named.lower())
    elif "sentence" in table:
        moved_first = table.sort_values("before", key=pd.isna, kind="stable")
        assert sentence == moved_first["sentence"].iloc[0]
    elif "choice" in table:
        row = table[table["advice"].map(sentence.endswith)].iloc[0]
        # The CSV marks -inf as text, since a spreadsheet would take it for a formula.
        habits = [float(str(row[name]).lstrip("'")) for name in ("always", "never")]
        is_real = row["best"] > max(habits) + 1e-9
        assert ("is a real choice" in sentence) == is_real
    elif figures := figures_in(r".*, (up|down) from #\.", sentence):
        first, (before,), *others = (values(*answer) for answer in answers)
        assert says(figures[1], before)
        for (after,) in first, *others:  # Two mends may have the same side effect.
            assert (figures[0] == "up") == (after > before)
            assert any(says(it, after) for it in re.findall(FIGURE, sentence.rpartition(",")[0]))
    elif figures := figures_in(r".*: the chance of arriving is #\.", sentence):
        assert says(figures[0], *values(table, "arrived"))
    elif figures := figures_in(
        r".*“mended” is # with “bonus” at (\d+), and # at (\d+)\.", sentence
    ):
        by_bonus = dict(zip(table["bonus"].unique(), values(table, "mended"), strict=True))
        assert all(says(figures[n], by_bonus[int(figures[n + 1])]) for n in (0, 2))
    else:
        assert re.search(
            "With that edit, |, where the target is |a new figure|no such figure", sentence
        )
        found = [value for answer in answers for value in values(*answer)]
        told = re.findall(FIGURE, sentence.partition(", where the target")[0])
        assert any(says(text, value) for text in told for value in found)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(3))
def test_every_sentence_is_true_under_a_random_variant(seed, write, helmsim, monkeypatch):
    monkeypatch.setattr("analysis.reporting.figures._draw", lambda job: None)
    monkeypatch.setattr("analysis.reporting.coverage._MAX_PLACES", 0)
    variant = write("variant.toml", random_variant(seed))
    analysis.report("report", rules=variant, trials=TRIALS, workers=1)
    game = Game(variant, TRIALS)
    monkeypatch.chdir("report")

    @cache
    def table_of(command):
        ended = helmsim(f"{command.removeprefix('helmsim')} --csv -")
        assert ended.status in (0, 1), f"{command}: {ended.err}"
        return read_csv(ended.out)

    cited = pd.read_csv("sentences.csv", keep_default_na=False)
    assert cited["sentence"].nunique() > 35
    for (_, sentence), rows in cited.groupby(["section", "sentence"], sort=False):
        rows = rows.drop_duplicates("query")
        answers = [(table_of(row.query), row.metrics) for row in rows.itertuples()]
        try:
            verify(sentence, game) or verify_by_its_queries(sentence, answers)
        except AssertionError as fault:
            raise AssertionError(sentence) from fault
    claimed = re.findall("#: passes: (.*)", Path("mended.toml").read_text("utf-8"))
    verdicts = passing(analysis.check(rules="mended.toml", trials=TRIALS, workers=1))
    assert set(claimed) == set(verdicts[verdicts].index)


@pytest.mark.parametrize(("days", "crowns"), [(8, 40), (2, 10), (20, 60)])
def test_the_galaxy_is_crossed_the_cheapest_way(days, crowns):
    rules = load_rules(set={"travel.across.slow": days})
    claim = claim_of(findings.fuel, Facts(rules, Sampling(1, None, 1), Workers()))
    assert claim.text.endswith(f"a hauler crosses the galaxy for {crowns} Crowns")
    assert ("by way of Bright Core" in claim.detail) == (days == 20)
