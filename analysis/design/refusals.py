"""A refusal, said again for a reader who has the rulebook and no keyboard.

A refusal is its places, each followed by a colon, then its cause, then perhaps some advice. Places
and names are put in words, and the advice stops where it shows what to type.
"""

import re
from itertools import takewhile

from analysis.catalogue.wording import capitalised, captioned, formula_in_words, in_words
from analysis.design.mend_words import setting_in_words
from sims import Rules
from sims.config.settings import split
from sims.config.tables import TABLES
from sims.config.written import HOUSE_RULES, MECHANICS
from sims.rules import settings_of, written_rules

_PLACE = re.compile(
    r"(?:(?P<file>[^`]+?\.toml)|the \w+ rules cannot answer this"
    r"|(?P<part>\w+ )?line (?P<line>\d+), `.*?`"
    rf"|(?:(?:{MECHANICS}|{HOUSE_RULES}|{TABLES})\.|house rule )(?P<rule>[^:]+)"
    r"|(?P<key>[\w.\[\]-]+)): "
)
_SENTENCE_END = re.compile(r"(?<=[^.][.?]) (?=[A-Z`'“]|--|\w+=)")
_TO_BE_TYPED = re.compile(r"[`=\[]|\w\(|--\w|[a-z][:.]\w|^Choose from")
_UNKNOWN = re.compile(r"\bunknown ([\w ]+?)(?: for [\w ]+)? (?=')")
_ASIDE = re.compile(r" \([^()]*\)")
_NAME = re.compile(
    r"`(?P<code>[^`]+)`|(?<!\w)'(?P<quoted>[^']+)'(?!\w)"
    r"|(?<![\w“])(?P<key>[^\W\d]\w+(?:\.\w\w*)+|\w+_\w+|(?<=house rule )\w+)"
)
_PREDICATE = re.compile(r"it (?=\w+s )|(?=(?:must|is|has) )")


def refusal_in_words(refusal: object, rules: Rules) -> str:
    """Whole sentences, as in: Line 2 of “Share out” divides by zero."""
    text, places = str(refusal), list[str]()
    while found := _PLACE.match(text):
        text = text[found.end() :]
        places.append(_place_in_words(found, rules))
    cause, *advice = sentences_of(text)
    sentences = [_UNKNOWN.sub(r"there is no \1 called ", cause), *takewhile(_is_prose, advice)]
    cause, *advice = (_with_names_in_words(each, rules) for each in sentences)
    if place := " of ".join(filter(None, reversed(places))):
        if verb := _PREDICATE.match(cause):
            cause = f"{place} {cause[verb.end() :]}"
        else:
            cause = f"{'on' if place.startswith('line ') else 'for'} {place}, {cause}"
    return " ".join(map(capitalised, [cause, *advice]))


def sentences_of(text: str) -> list[str]:
    return _SENTENCE_END.split(text)


def _is_prose(sentence: str) -> bool:
    """A name in backticks can be put in words, but no more code than that."""
    return not _TO_BE_TYPED.search(re.sub(r"`\w+`", "", sentence))


def _place_in_words(found: re.Match[str], rules: Rules) -> str:
    if found["line"]:
        return f"line {found['line']}" + (" of the part before the roll" if found["part"] else "")
    if found["rule"]:
        return f"“{captioned(found['rule'])}”"
    if key := found["key"]:
        numbered = re.sub(r"s?\[(\d+)\]", r" \1", key)
        named = in_words(numbered).replace("-", " ")
        return _known(key, rules) or (named if numbered != key else f"the {named}")
    return ""


def _with_names_in_words(sentence: str, rules: Rules) -> str:
    def worded(found: re.Match[str]) -> str:
        name = found["key"] or found["code"] or found["quoted"]
        if found["key"] and name.isalnum():  # What follows "house rule" need not be its name.
            return _known(name, rules) or name
        return _known(name, rules) or formula_in_words(in_words(name) if found["key"] else name)

    return _NAME.sub(worded, _ASIDE.sub("", sentence))


def _known(key: str, rules: Rules) -> str:
    """The words for a setting or a written rule, or nothing if it is neither."""
    for home in written_rules(rules):
        if key in (home[1], ".".join(home), f"{home[1]}.enabled"):
            return f"“{captioned(home[1])}”"
    return setting_in_words(rules, key) if split(key) in settings_of(rules) else ""
