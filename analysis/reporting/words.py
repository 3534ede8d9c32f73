"""Keys and inputs as a reader who has only the book would say them."""

import re
from collections.abc import Mapping

from analysis.catalogue.wording import captioned, cell_text, joined, mid_sentence, spaced
from analysis.design.errata import in_words
from sims import Rules
from sims.rules import settings_of


def settings_in_words(rules: Rules) -> dict[str, str]:
    return {
        ".".join(key): f"{captioned(key[0])}: {mid_sentence(in_words(key, setting))}"
        for key, setting in settings_of(rules).items()
    }


def inputs_in_words(study: str, inputs: Mapping[str, object]) -> str:
    """Such as "roll, with dice 2d6 and DC 7". A voyage goes by its name."""
    given = dict(inputs)
    title = str(given.pop("file", spaced(study)))
    told = [f"{spaced(name)} {_value(value)}" for name, value in given.items() if value is not None]
    return f"{title}, with {joined(told)}" if told else title


def listing_in_words(listing: str) -> str:
    """The inputs as a table of results lists them, without the spelling of the command line."""
    unnamed = re.sub(r"(^|(?<=, ))file=", "", listing)
    return re.sub(r"(^|(?<=, ))([\w-]+)=", lambda name: f"{name[2].replace('-', ' ')} ", unnamed)


def _value(value: object) -> str:
    return ("yes" if value else "no") if isinstance(value, bool) else cell_text(value)
