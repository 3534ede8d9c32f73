"""Keys as a reader who has only the book would say them."""

import re

from analysis.catalogue.wording import captioned, mid_sentence, spaced
from analysis.design.mend_words import setting_in_words
from analysis.display.settings import in_words
from sims import Rules
from sims.rules import settings_of, written_rules


def settings_in_words(rules: Rules) -> dict[str, str]:
    return {
        ".".join(key): f"{captioned(key[0])}: {mid_sentence(in_words(key, setting))}"
        for key, setting in settings_of(rules).items()
    }


def without_keys(text: str, rules: Rules) -> str:
    """A command's sentence with each setting in words, and its names and formulas spaced out."""
    written = {".".join(home): home[1] for home in written_rules(rules)}
    written |= {f"{name}.enabled": name for _, name in written_rules(rules)}
    keys = [*written, *map(".".join, settings_of(rules))] if re.search(r"\w\.\w", text) else []

    def worded(found: re.Match[str]) -> str:
        key = found[0]
        return f"“{captioned(written[key])}”" if key in written else setting_in_words(rules, key)

    if named := sorted((key for key in keys if key in text), key=len, reverse=True):
        text = re.sub(rf"(?<![\w.])(?:{'|'.join(map(re.escape, named))})(?!\w)", worded, text)
    for _, name in written_rules(rules):
        text = re.sub(rf"(?<=house rule ){re.escape(name)}\b", f"“{captioned(name)}”", text)
    return spaced(text).replace(" * ", " × ")
