"""Reading the files that designers write."""

import os
import re
import tomllib
from pathlib import Path
from typing import Any

from sims.values import InputError

FilePath = str | os.PathLike[str]

MAX_FILE_BYTES = 5_000_000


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


def decode(data: bytes) -> str:
    """Text with plain line ends. Encodings are tried in order: guessing garbles short names."""
    from bs4 import UnicodeDammit  # Slow to import, and most commands read no file.

    # It would log a complaint about an empty file.
    found = UnicodeDammit(data or b"\n", user_encodings=["utf-8", "windows-1252"])
    text, encoding = found.unicode_markup or "", found.original_encoding or "utf-8"
    if "\0" in text or not encoding.startswith(("utf-", "windows-1252")):
        raise InputError("is not text in UTF-8, UTF-16 or Windows-1252. Save it as UTF-8.")
    return re.sub(r"\r\n?", "\n", text)


def read_toml(path: FilePath) -> dict[str, Any]:
    return parse_toml(decode(read_bytes(path)))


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
