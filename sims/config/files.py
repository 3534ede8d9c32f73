"""Reading the files that designers write."""

import os
import re
import tomllib
import warnings
from difflib import SequenceMatcher
from pathlib import Path
from typing import Any

from sims.values import InputError, quoted

FilePath = str | os.PathLike[str]

MAX_FILE_BYTES = 5_000_000
_NOT_UNICODE = "windows-1252"
_HOW_TO_SAVE = (
    'Save it as UTF-8: under Save As, choose "CSV UTF-8" in Excel, or the encoding UTF-8 in a '
    "text editor."
)


def read_bytes(path: FilePath) -> bytes:
    if not isinstance(path, str | os.PathLike):
        raise InputError("must be the path of a file.")
    try:
        with Path(path).open("rb") as file:
            data = file.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise InputError(f"cannot be read ({error.strerror}).") from None
    if len(data) > MAX_FILE_BYTES:
        raise InputError(f"is over the file size limit of {MAX_FILE_BYTES // 10**6} MB.")
    return data


def read_text(path: FilePath) -> str:
    return decode(read_bytes(path), path)


def decode(data: bytes, path: FilePath) -> str:
    """Text with plain line ends. A file that is not Unicode is read as Windows-1252, and told."""
    text, encoding = _decoded(data)
    if encoding == _NOT_UNICODE:
        word = next(word for word in re.findall(r"[^\s!-?]+", text, re.A) if not word.isascii())
        warnings.warn(
            f"{path} is not Unicode, so it is read as Windows-1252, which gives {quoted(word)}. "
            f"That garbles Polish, Russian and Japanese, among others. {_HOW_TO_SAVE}",
            stacklevel=1,
        )
    return re.sub(r"\r\n?", "\n", text)


def encoded_like(original: bytes, text: str) -> bytes:
    """With the original's encoding and line ends, so that a misread name goes back unharmed."""
    earlier, encoding = _decoded(original)
    text = _with_line_ends(earlier, text)
    mark = "\ufeff".encode(encoding, "ignore")
    try:
        return (mark if original.startswith(mark) else b"") + text.encode(encoding)
    except UnicodeEncodeError as error:
        letter = quoted(text[error.start])
        raise InputError(f"its encoding has no letter {letter}. {_HOW_TO_SAVE}") from None


def _with_line_ends(original: str, text: str) -> str:
    """Each line keeps its own end, since a file that has been on two systems may mix them."""
    parts, lines = re.split(r"(\r\n?|\n)", original), text.split("\n")
    old_lines, old_ends = parts[::2], parts[1::2]
    ends = [old_ends[0] if old_ends else "\n"] * len(lines)
    for _, start, stop, first, last in SequenceMatcher(None, old_lines, lines).get_opcodes():
        for number, end in zip(range(first, last), old_ends[start:stop], strict=False):
            ends[number] = end
    return "".join(map(str.__add__, lines[:-1], ends)) + lines[-1]


def _decoded(data: bytes) -> tuple[str, str]:
    """The text and its encoding. Encodings are tried in order: guessing garbles short names."""
    from bs4 import UnicodeDammit  # Slow to import, and most commands read no file.

    # It would log a complaint about an empty file.
    found = UnicodeDammit(data or b"\n", user_encodings=["utf-8", _NOT_UNICODE])
    text, encoding = found.unicode_markup or "", found.original_encoding or "utf-8"
    is_known = encoding.startswith(("utf-", _NOT_UNICODE))
    if "\0" in text or found.contains_replacement_characters or not is_known:
        raise InputError(f"is not text in UTF-8, UTF-16 or Windows-1252. {_HOW_TO_SAVE}")
    return text, encoding


def read_toml(path: FilePath) -> dict[str, Any]:
    return parse_toml(read_text(path))


def parse_toml(text: str) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        place = re.search(r"at line (\d+)", str(error))
        line = text.split("\n")[int(place[1]) - 1 if place else -1].strip()
        raise InputError(f"is not valid TOML: {error}.{_advice(line)}") from None


def _advice(line: str) -> str:
    """Name the usual slips of people who do not write TOML every day."""
    slips = {
        r"[“”\u2018\u2019]": 'Use straight quotes ("), not curly ones.',
        r"\u00a0": "Replace the no-break space with a plain one.",
        r"^```": "Take out the lines of backticks that came with it from a document.",
        r"^\[[^]\"']*\w +\w": "Join the words of a name with underscores, as in skill_challenge.",
        r"(?i)^rule\s*=": "Put the rule between a line that ends in ''' and a line of '''.",
        r"\{[^}]*$|,\s*\}": "Keep what is between { and } on one line, with no comma at its end.",
        r"=\s*[+-]?\d+,\d": "Write decimals with a point, as in 0.5.",
        r"(?i)=\s*(yes|no|true|false)\s*(#|$)": "Write true or false, in lower case.",
        r"=\s*(\d+[dD/%]|[^\W\d])": 'Put words, dice and fractions in quotes, as in "2d10".',
        r"^\w+ +\w[\w ]*=": "Join the words of a key with underscores.",
        r"^[^=]*:": "Write key = value, with an equals sign.",
    }
    advice = next((f" {text}" for slip, text in slips.items() if re.search(slip, line)), "")
    return f" The line reads: {line[:80]}.{advice}" if line else ""
