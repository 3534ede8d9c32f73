"""What the report says of its mends is true of exactly the edits that it prints."""

import random
import re
from fractions import Fraction
from pathlib import Path

import pytest
import tomlkit

import analysis
from analysis.design.mend_words import setting_in_words
from analysis.design.mending import mend
from analysis.design.playable import keeps_order
from analysis.reporting.advice import advice_on, together
from analysis.reporting.brief import Brief
from analysis.reporting.mended import mended_variants
from analysis.running.sampling import Sampling
from analysis.running.workers import Workers
from sims import load_rules
from sims.rules import changes, settings_of, values_of
from sims.values import fraction
from tests.analysis.design.samples import ROCKY
from tests.support import ROOT, exact

# Several questions share each setting, so that their mends often clash.
QUESTIONS = [
    ("lock", "opened", {"bonus": 2}),
    ("lock", "opened", {"bonus": 7, "tries": 2}),
    ("fuel", "crowns", {"ship": "skiff"}),
    ("fuel", "crowns", {"ship": "hauler"}),
    ("fuel", "crystals_needed", {"ship": "hauler"}),
    ("patrol", "fined", {"deception_bonus": 5}),
    ("patrol", "crowns", {"deception_bonus": 1}),
]


def random_targets(seed):
    pick, targets = random.Random(seed), []
    for number, (study, metric, inputs) in enumerate(pick.sample(QUESTIONS, 5)):
        wanted = exact(study, {}, **inputs)[metric] * pick.choice([0.4, 0.7, 1, 1.4, 2])
        top = 1 if metric in ("opened", "fined") else 10**6
        bounds = {"min": min(wanted * 0.85, top * 0.9), "max": min(wanted * 1.15, top)}
        bounds = dict(pick.sample(list(bounds.items()), pick.choice([1, 2, 2])))
        targets.append({"name": f"T{number}", "study": study, "metric": metric, "inputs": inputs})
        targets[-1] |= bounds
    return tomlkit.dumps({"targets": targets})


def failing(brief, rules):
    table = analysis.check(brief.targets, rules=rules, workers=1)
    return set(table.query("verdict != 'pass'")["target"])


def names(sentence):
    return re.findall("“(.+?)”", sentence)


def as_printed(brief, actions):
    """The edits that a reader would make from these words."""
    edits, text, settings = {}, " ".join(actions), settings_of(brief.rules)
    for key, value in values_of(brief.rules).items():
        name = re.escape(setting_in_words(brief.rules, ".".join(key)))
        if found := re.search(rf"([Rr]aise|[Ll]ower) {name} from (\S+) to (\S+)", text):
            old, new = (Fraction(each.replace(",", "")) for each in found.groups()[1:])
            assert (old, "aise" in found[1]) == (fraction(value), new > old)
            edits[".".join(key)] = new
        for reading, words in settings[key].readings.items():
            if re.search(rf"{name} to “{re.escape(words[:-1])}”", text):
                edits[".".join(key)] = reading
    assert len(edits) == text.count(" from ") + text.count(" to “")
    return edits


def verify_file(brief, text, actions, write):
    """Returns the targets that fail under the printed edits."""
    rules, edits = load_rules(write("offered.toml", text)), as_printed(brief, actions)
    assert not changes(rules, load_rules(brief.rules, edits))
    assert keeps_order(brief.rules, edits)
    assert [it.lower() for it in re.findall(r"#: - (.*)\.", text)] == [it.lower() for it in actions]
    fails = failing(brief, rules)
    assert set(re.findall("#: does not pass: (.*)", text)) == fails
    assert set(re.findall("#: passes: (.*)", text)) == {it.name for it in brief.targets} - fails
    return fails


def verify(targets, rules, write):
    """Returns the sentences that name a clash."""
    brief = Brief.of(rules, None, targets, None, None, Sampling.of(1_000, None, 1))
    mending = mend(brief.targets, brief.rules, brief.sampling, Workers())
    advice = [advice_on(it, n, mending, brief, None) for n, it in enumerate(mending.failures, 1)]
    whole = together(mending, brief)
    files, now = mended_variants(brief, mending, advice, whole), failing(brief, brief.rules)
    assert {each.target for each in advice} == now
    offered = [(each.target, remedy) for each in advice for remedy in each.remedies]
    assert len({Path(name).name for name in files}) == len(offered) + 1
    for target, remedy in offered:
        fails = verify_file(brief, files[remedy.files[0].path], [remedy.action], write)
        said = {it.text.partition(" “")[0]: set(names(it.text)) for it in remedy.effects}
        assert said.get("It breaks", set()) == fails - now
        assert said.get("It also mends", set()) | {target} == now - fails
    fails = verify_file(brief, files["mended.toml"], whole.actions, write)
    assert set(names(whole.claims[0].text)) == fails
    broken = (names(it.text) for it in whole.claims if it.text.startswith("That breaks"))
    assert set(next(broken, [])) == fails - now
    edits = as_printed(brief, whole.actions)
    firsts = {it.target: as_printed(brief, [it.remedies[0].action]) for it in advice if it.remedies}
    told = {names(it.text)[0]: it for it in whole.claims if it.text.startswith("The first mend")}
    for target, first in firsts.items():
        assert (target in told) == (target in fails or not first.items() <= edits.items())
    for target, claim in told.items():
        assert claim.text in files["mended.toml"]
        assert ("still fails" in claim.detail) == (target in fails)
        if "clashes with that for" in claim.text:
            _, rival, *spoiled = names(claim.text)
            both = firsts[rival] | firsts[target]
            assert ("different values" in claim.text) != (firsts[rival].items() <= both.items())
            assert set(spoiled) <= failing(brief, load_rules(brief.rules, both))
        if "as a whole" in claim.text and keeps_order(brief.rules, both := edits | firsts[target]):
            assert failing(brief, load_rules(brief.rules, both)) - (fails - {target})
    return [claim.text for claim in told.values() if "clashes" in claim.text]


@pytest.mark.slow
def test_on_random_targets(write):
    clashes = [
        sentence
        for seed in range(8)
        for sentence in verify(write("t.toml", random_targets(seed)), None, write)
    ]
    assert any("different values" in each for each in clashes)
    assert any("together they fail" in each for each in clashes)


@pytest.mark.slow
def test_a_cutters_escape_clashes_with_short_chases(write):
    faults = ROOT / "tests" / "faults"
    clashes = verify(faults / "clash-targets.toml", faults / "clash-rules.toml", write)
    assert any({"Chases are short"} < set(names(each)) for each in clashes)


def offered(targets):
    brief = Brief.of(None, None, targets, None, None, Sampling.of(1_000, None, 1))
    mending = mend(brief.targets, brief.rules, brief.sampling, Workers())
    advice = advice_on(mending.failures[0], 1, mending, brief, None)
    return advice.remedies[0], mended_variants(brief, mending, [advice], together(mending, brief))


INLINE = """
ship = { type = "hauler", helm = "rune", Hull = 10 }  # Ours
crew = [{ name = "Bo", roles = ["pilot"], pilot_bonus = 3 }]
legs = [{ origin = "Bright Core", destination = "Forge Arm", hazards = ["rock field"] }]
"""


@pytest.mark.parametrize("voyage", [ROCKY.replace("crystals = 2", "# Ours"), INLINE])
@pytest.mark.parametrize(
    ("vary", "action"),
    [
        ("ship.hull=30", "raise the ship's hull from 10 to 30"),
        ("crew.1.pilot_bonus=12", "raise the pilot's bonus of crew member 1 from 3 to 12"),
        ("crew.Bo.wage=2", "raise the wage of crew member Bo from 0 to 2"),
    ],
)
def test_a_mend_to_a_voyage_is_that_voyage_to_download(write, voyage, vary, action):
    path = write("Our run.toml", voyage)
    metric = "crowns" if "wage" in vary else "arrived"
    wanted = exact("voyage", vary, file=path)[metric]
    entry = {"voyage": path.name, "metric": metric, "min": wanted, "vary": vary}
    remedy, files = offered(write("t.toml", tomlkit.dumps({"targets": [entry]})))
    (file,) = remedy.files
    assert (remedy.action, file.path) == (action, "mends/1a-voyage-our-run.toml")
    assert "# Ours" in files[file.path]
    assert exact("voyage", {}, file=write("new.toml", files[file.path]))[metric] == wanted


def test_a_mend_to_the_rules_and_two_voyages_is_three_files(write):
    voyage, edits = ROCKY.replace("crystals = 2", ""), {"ship.hull": 12, "hazard.dc.rock_field": 10}
    paths = [write("run.toml", voyage), write("Run!.toml", voyage)]
    wanted = exact("voyage", edits, file=paths[0])["arrived"]
    entry = {"name": "Voyage run", "voyage": [it.name for it in paths], "metric": "arrived"}
    entry |= {"min": wanted, "vary": [f"{key}={value}" for key, value in edits.items()]}
    remedy, files = offered(write("t.toml", tomlkit.dumps({"targets": [entry]})))
    rules, *voyages = (write(Path(it.path).name, files[it.path]) for it in remedy.files)
    assert len({rules, *voyages}) == 3
    for each in voyages:
        assert rules.name in each.read_text()
        table = analysis.voyage(each, rules=rules, trials=1, workers=1)
        assert table.set_index("metric")["exact"]["arrived"] == wanted
