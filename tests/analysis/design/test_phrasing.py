"""Questions are put in a book's words."""

import re

import pytest

from analysis.catalogue.declaration import Metric, is_switch, options_of
from analysis.catalogue.register import STUDIES
from analysis.catalogue.written import metric_called
from analysis.design.phrasing import case_in_words, metric_phrase, occasion_of
from sims import load_rules

BUILT_IN = [study for study in STUDIES.values() if not study.takes_voyage]


@pytest.mark.parametrize("study", BUILT_IN, ids=lambda study: study.name)
def test_every_built_in_input_has_words_of_its_own_for_each_value(study):
    assert "“" not in occasion_of(study.name)
    for each in study.inputs:
        values = options_of(each, load_rules()) or ([True, False] if is_switch(each) else [1, 2])
        told = {case_in_words(study, {each.name: value}) for value in values}
        assert len(told) == len(values)
        assert not re.search(r"[_={“]|\b1 \w+s\b", " ".join(told))


@pytest.mark.parametrize(
    ("study", "given", "words"),
    [
        (
            "route",
            {"ship": "lantern_ship", "short_crew": "yes", "origin": "forge_arm"},
            "on the lanes from Forge Arm in the Lantern Ship with a short crew",
        ),
        (
            "chase",
            {"runner": "fast", "chaser_bonus": "1d4", "play": "never:go_on"},
            "in a chase with a fast ship running, a +1d4 chasing pilot and “go on” never chosen",
        ),
        ("roll", {"dice": "2d6", "dc": 7}, "on a roll of 2d6 against DC 7"),
    ],
)
def test_a_case_is_one_phrase(study, given, words):
    assert case_in_words(STUDIES[study], given) == words


@pytest.mark.parametrize(
    ("metric", "words"),
    [
        (Metric("crowns", "Fines paid", "Crowns"), "the fines paid come to {}"),
        (Metric("days", "Length of the voyages", "days"), "the length of the voyages is {}"),
        (metric_called("hull_damage", "hull points"), "the hull damage is {}"),
        (metric_called("hits_taken", "hits"), "“hits taken” averages {}"),
        (metric_called("dead", "chance"), "the chance of “dead” is {}"),
    ],
)
def test_the_verb_agrees_with_its_metric(metric, words):
    assert metric_phrase(metric) == words
