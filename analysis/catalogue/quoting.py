"""Words joined into a command line, and split from a typed one, on Unix and Windows alike."""

import re
import shlex
import sys
from collections.abc import Iterable

from sims.values import InputError

_PLAIN = re.compile(r"[\w+=:,./-]+%?")
# What sh, PowerShell or cmd would still act on between double quotes.
_ACTIVE = re.compile(r'[$`"“”„\n]|![^ =]|!$|\\\\|\\$|%\w+%')
# A quotation mark opens only at the start of a value, so O'Brien needs no escape.
_QUOTED = re.compile(r"""(?<![^\s=,])(["'])(.*?)(\1|$)""")
_WORD = re.compile(rf"#.*|(?:{_QUOTED.pattern}|\s*=\s*|\S)+")


def command_line(words: Iterable[str]) -> str:
    """A line that means the same in sh, PowerShell and cmd, since a report is read anywhere.

    No spelling does that for a word such as `$5`. That is quoted for this computer's usual shell.
    """
    return " ".join(map(_quoted, words))


def _quoted(word: str) -> str:
    if _PLAIN.fullmatch(word):
        return word
    if not _ACTIVE.search(word):
        return f'"{word}"'
    if sys.platform == "win32":  # PowerShell doubles a quotation mark, even a curly one.
        return "'{}'".format(re.sub("['\u2018-\u201b]", r"\g<0>\g<0>", word))
    return shlex.quote(word)


def typed_words(line: str) -> list[str]:
    """The words of `NAME=VALUE NAME="TWO WORDS" # comment`. A backslash is just a backslash."""
    words = (found[0] for found in _WORD.finditer(line))
    return [_QUOTED.sub(_unquoted, word) for word in words if not word.startswith("#")]


def _unquoted(found: re.Match[str]) -> str:
    if not found[3]:
        raise InputError("a quotation mark on the first line is not closed.")
    return found[2]
