"""The keys given to `set` and `vary`. An input is neither, so it gets no guess at a rule."""

from analysis.catalogue.register import studies
from sims import Rules, load_rules
from sims.config.files import FilePath
from sims.rules import Pairs, key_of, pairs, values_of
from sims.values import InputError, find, option

_TO_VARY = (
    "To try several values, ask the study with {}, or list them among a target's `inputs`. To tune "
    "it, make it one of a written rule's `numbers`."
)
_TO_SET = "Ask the study with {}, or give it among a target's `inputs`."


def rules_with(variant: Rules | FilePath | None, set: Pairs) -> Rules:
    """`load_rules`, for changes that a user typed."""
    rules = load_rules(variant)
    try:
        return load_rules(rules, set)
    except InputError:
        for typed in pairs(set, "set"):
            _refuse_an_input(rules, typed, "set", _TO_SET)
        raise


def varied_key(rules: Rules, typed: str) -> str:
    _refuse_an_input(rules, typed, "vary", _TO_VARY)
    return ".".join(key_of(rules, typed))


def _refuse_an_input(rules: Rules, typed: str, given_to: str, advice: str) -> None:
    try:
        key_of(rules, typed)
    except InputError as refusal:
        last = typed.rpartition(".")[2]
        owners = {
            name: found
            for name, study in studies(rules).items()
            if (found := find(last, (each.name for each in study.inputs)))
        }
        if not owners:
            return
        name = next(iter(owners.values()))
        is_a_rule_too = find(last, (key[-1] for key in values_of(rules)))
        raise InputError(
            f"{name} is an input of {', '.join(owners)}, and {option(given_to)} changes only "
            f"rules. {advice.format(option(name))}"
            + (f" If you meant a rule: {refusal}" if is_a_rule_too else "")
        ) from None
