"""The runs behind Voidspace's chapters, their figures, and the point of each."""

from collections.abc import Iterator

from analysis.games.voidspace.report import findings
from analysis.games.voidspace.report.findings import CHECKS, HELPERS, SKILL
from analysis.reporting.desk import Desk, Runs
from analysis.reporting.exhibits import Chapter
from analysis.reporting.facts import Facts
from analysis.running.question import ask
from sims import Rules
from sims.voidspace.terms import HELMS

_LEVELS = range(1, 9)


def runs(rules: Rules) -> Runs:
    return {
        "push": ask("push", ["speed_gain"], skill=[25, SKILL, 75], helpers=HELPERS),
        "race": ask("race", runner_skill=range(20, 101, 10), runner_speed=[3, 4, 5]),
        "challenge": ask("challenge", skill=[40, SKILL, 70], checks=CHECKS),
        "void": ask("void", navigator_level=_LEVELS, helm=HELMS),
        "fold": ask("fold", navigator_level=_LEVELS, helm=HELMS, folds=1),
    }


def chapters(desk: Desk) -> Iterator[Chapter]:
    push = desk["push"].curves(
        "Speed gained by a push. Helpers are as skilled as the lead.",
        desk.claim(findings.helpers),
        "speed_gain",
        spread=False,
    )
    race = desk["race"].curves(
        "A race against a chaser of speed 4 and skill 50, from 5 hexes, to escape at 10. "
        "The book has no chase rule, so this frame is ours.",
        desk.claim(_more_speed),
        "escaped",
    )
    yield Chapter("pushing", "Voidspace: pushing and races", [push, race])
    challenge = desk["challenge"].curves(
        "The chance of a complication. Each hero makes one check.",
        desk.claim(findings.odd_checks),
        "complication",
    )
    yield Chapter("challenges", "Voidspace: skill challenges", [challenge])
    void = desk["void"].curves(
        "1,000 parsecs, with a weekly challenge for four heroes at skill 50.",
        desk.claim(_void_times),
        "days",
        "hull_damage",
    )
    fold = desk["fold"].curves(
        "One fold's distance at Void Speed.", desk.claim(_fold_time), "void_days"
    )
    yield Chapter("void", "Voidspace: void and fold", [void, fold])


def _more_speed(facts: Facts) -> str:
    even, faster = map(str, facts.answers("race", "escaped", runner_speed=[4, 5]))
    if even == faster:
        return f"With equal crews, {even} escape with or without one more point of speed"
    return f"With equal crews, one more point of speed takes escapes from {even} to {faster}"


def _void_times(facts: Facts) -> str:
    first = facts.answer("void", "days", navigator_level=1, helm="minor")
    last = facts.answer("void", "days", navigator_level=8, helm="major")
    return (
        f"Void travel takes {first} at level 1 with a minor helm, and {last} at level 8 with a "
        "major one"
    )


def _fold_time(facts: Facts) -> str:
    days, by_void = (
        facts.answer("fold", metric, navigator_level=8, helm="major")
        for metric in ("days", "void_days")
    )
    return f"At level 8 with a major helm, a fold takes {days} and the void takes {by_void}"
