"""The questions that Voidspace's rule sets are compared on."""

from collections.abc import Iterator
from functools import partial

from analysis.inputs.examples import example
from analysis.running.question import Question, ask
from sims import Rules
from sims.voidspace.terms import HELMS

SAMPLE_VOYAGE = example("long-dark")

_major_void = partial(ask, "void", helm="major")
_level_3_fold = partial(ask, "fold", navigator_level=3)

# Between them, these must feel every ruling, or `rulings` would rank it as changing nothing.
HEADLINES = (
    ask("push", "speed_gain", "A lone hero at skill 75 pushes the ship by {}", skill=75),
    ask("push", "speed_gain", "A lead at skill 50 with 4 helpers pushes the ship by {}", helpers=4),
    ask("race", "escaped", "A crew at skill 75 outruns one at 50 in {} of races", runner_skill=75),
    ask("challenge", "crew_failed", "Four heroes at skill 50 fail {} of challenges"),
    _major_void("days", "At level 1 with a major helm, 1,000 parsecs of void take {}"),
    _major_void("hull_damage", "At level 1 with a major helm, 1,000 parsecs of void cost {}"),
    _level_3_fold("days", "A level 3 Navigator makes 3 folds in {}", folds=3),
    _level_3_fold("possible", "A level 3 Navigator can make {} of 20-fold journeys", folds=20),
)


def further(rules: Rules) -> Iterator[Question]:
    """More questions, so that every setting moves a headline or one of these."""
    for level in rules.ship_rating:
        for helm in HELMS:
            ship = {"navigator_level": level, "helm": helm}
            at = f"At level {level} with a {helm} helm"
            yield ask("void", "days", f"{at}, 1,000 parsecs of void take {{}}", **ship)
            yield ask("push", "tactical_speed", f"{at}, a pushed ship makes {{}}", **ship)
            yield ask("fold", "void_days", f"{at}, a fold saves {{}} of void", **ship)
    yield ask(
        "push",
        "tactical_speed",
        "With Maneuverability +6 and a rigging break, a pushed ship makes {}",
        maneuverability=6,
        rigging_breaks=1,
    )
    yield ask("push", "free_turns", "A lone hero at skill 75 leaves the ship with {}", skill=75)
    for skill in 1, 100:
        phrase = f"A lone hero at skill {skill} pushes the ship by {{}}"
        yield ask("push", "speed_gain", phrase, skill=skill)
    yield ask(
        "race",
        "escaped",
        "A crew with 4 helpers outruns a lone hero in {} of races",
        runner_helpers=4,
    )
    for heroes in 3, 5, 10:
        phrase = f"{heroes} heroes at skill 50 fail {{}} of challenges"
        yield ask("challenge", "crew_failed", phrase, checks=heroes)
    phrase = "Four heroes at skill 50 meet a complication in {} of challenges"
    yield ask("challenge", "complication", phrase)
    troubles = "hull_damage", "encounters", "sail_breaks", "rigging_breaks"
    for metric, words in zip(troubles, ("", "", " to the sails", " to the rigging"), strict=True):
        yield ask(
            "challenge", metric, f"For four heroes at skill 50, a challenge brings {{}}{words}"
        )
    yield _level_3_fold("days", "A level 3 Navigator folds 5,000 parsecs in {}", parsecs=5_000)
    for yards in 10_000, 15_000:
        phrase = f"At {yards:,} yards from a massive body, a ship can fold {{}} of the time"
        yield ask("fold", "possible", phrase, clearance=yards)
