"""What rules cost when they are written without a thought for the solver: counted, not timed."""

import pickle

import pytest
from pytest import approx

import analysis
from sims import InputError, load_rules
from sims.explore import budget
from sims.language.parsing import parse_rule
from sims.simulate import model
from sims.simulate.model import Model
from sims.solve.policy import policy_of
from sims.voidspace.fold import Fold
from tests.sims.language.written import TABLES, from_table, playing, written
from tests.support import ROOT, rows

ORDINARY = ROOT / "tests/ordinary.toml"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "answers"),
    [
        ("open_pig", {"turns": 12.545232352}),
        ("wounds", {"rounds": 14.287534223}),
        ("year", {"broke": 0.189733963, "gold": 355.880570693}),
    ],
)
def test_an_ordinary_rule_has_an_exact_answer(name, answers):
    found = rows(analysis.ask(name, rules=ORDINARY, trials=1))
    assert {metric: found[metric].exact for metric in answers} == approx(answers, abs=1e-9)


@pytest.mark.parametrize("most_sampled", [0, 10**6])
def test_a_worker_does_not_solve_best_play_again(most_sampled, monkeypatch):
    monkeypatch.setattr(model, "MAX_SAMPLED_STATES", most_sampled)
    ours = Model(playing(from_table("pig", TABLES["pig"]), target=20), trials=500)
    sent, drawn = pickle.dumps(ours), ours.sample(1, range(500)).histograms["turns"]
    policy_of.cache_clear()
    model._runs.clear()
    theirs = pickle.loads(sent).sample(1, range(500)).histograms["turns"]
    assert policy_of.cache_info().misses == 0
    assert theirs.weights.tolist() == drawn.weights.tolist()


def test_too_many_states_name_the_variable_and_a_cap_that_works(monkeypatch):
    monkeypatch.setattr(budget, "MAX_STATES", 2_000)
    rule = "while 1d20 > 1:\n    gold += 1d100\n    {}\n    x = gold >= 150 and 1d2 == 1"
    why_not = Model(written(rule.format("x = 0")).process()).solve().why_not
    assert "`gold` had run from" in why_not
    assert "`gold = min(gold, HIGHEST)`" in why_not
    assert "x" in Model(written(rule.format("gold = min(gold, 150)")).process()).solve().means


def test_a_fold_costs_the_same_states_however_far_it_goes():
    near, far = (Model(Fold(load_rules().fold, folds, folds, 0)).chain for folds in (2, 1_999))
    assert [it.table.size for it in near.stages] == [it.table.size for it in far.stages]


def test_a_large_variant_is_read_only_as_far_as_a_question_needs():
    filler = "# " + "words " * 150
    mechanics = {
        f"m{n}": {"metrics": {"x": "points"}, "rule": f"{filler}\n" * 10 + f"x = {n} + 1d2"}
        for n in range(200)
    }
    mechanics["m199"]["rule"] = "x = +"
    parse_rule.cache_clear()
    rules = load_rules(set={"mechanics": mechanics})
    assert rows(analysis.ask("m150", rules=rules, trials=1))["x"].exact == 151.5
    assert parse_rule.cache_info().misses < 10
    with pytest.raises(InputError, match="m199: line 1"):
        analysis.ask("m199", rules=rules, trials=1)
