"""Keys and inputs as a reader who has only the book would say them."""

import re

from analysis.catalogue.wording import captioned, joined, mid_sentence, spaced
from analysis.display.commands import typed
from analysis.display.settings import in_words
from analysis.running.question import Question
from sims import Rules
from sims.rules import settings_of


def settings_in_words(rules: Rules) -> dict[str, str]:
    return {
        ".".join(key): f"{captioned(key[0])}: {mid_sentence(in_words(key, setting))}"
        for key, setting in settings_of(rules).items()
    }


def question_in_words(question: Question) -> str:
    """Such as "roll, with dice 2d6 and DC 7". A voyage goes by its name."""
    given = question.inputs
    title = str(given.pop("file", spaced(question.study)))
    told = [f"{spaced(name)} {typed(value)}" for name, value in given.items() if value is not None]
    return f"{title}, with {joined(told)}" if told else title


def listing_in_words(listing: str) -> str:
    """The inputs as a table of results lists them, without the spelling of the command line."""
    unnamed = re.sub(r"(^|(?<=, ))file=", "", listing)
    return re.sub(r"(^|(?<=, ))([\w-]+)=", lambda name: f"{name[2].replace('-', ' ')} ", unnamed)
