"""The heroes who face a challenge."""

import re

from sims.config.readers import between, in_percent
from sims.values import InputError, about, choose, quoted
from sims.voidspace.rules import VoidspaceRules
from sims.voidspace.terms import MAX_CHECKS, MAX_SKILL

Crew = tuple[tuple[str, int], ...]


def read_crew(text: object, rules: VoidspaceRules) -> Crew:
    """The heroes of `navigate=60/spot=45`, each with a Shipboard Skill and a rating."""
    heroes = str(text).split("/")
    if len(heroes) > MAX_CHECKS:
        raise InputError(f"is past the limit of {MAX_CHECKS} heroes.")
    crew = []
    for hero in heroes:
        name, equals, rating = hero.partition("=")
        if not equals:
            raise InputError(f"must look like navigate=60/spot=45, not {quoted(text)}.")
        skill = choose(
            re.sub(r"(?i)\(space\)", "", name), rules.challenge.skills, "Shipboard Skill"
        )
        with about(skill):
            crew.append((skill, in_percent(between(0, MAX_SKILL)).read(rating)))
    return tuple(crew)


def crew_of(rules: VoidspaceRules, skill: int | None, checks: int, crew: str | None) -> Crew:
    return read_crew(crew, rules) if skill is None else (("check", skill),) * checks
