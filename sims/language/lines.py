"""A rule's text as lines, each with the lines that are indented under it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from sims.dice.grammar import plain_signs
from sims.dice.labels import LABEL
from sims.language.moments import RULE
from sims.language.tree import Line
from sims.values import InputError

MAX_LINES = 500
MAX_LEVELS = 20
MAX_LINE_LENGTH = 1_000
MAX_LENGTH = 50_000

# A label is passed over whole, since a # or a bracket within it is only text.
_COMMENT = re.compile(r"(\[[^\[\]]*\])|#.*")


@dataclass
class Outline:
    line: Line
    indent: str
    under: list["Outline"] = field(default_factory=list)


def outline(text: str, part: str) -> list[Outline]:
    """The rule's outermost lines. They may be indented, as long as they are in line."""
    page = Outline(Line(0, ""), "")
    open_blocks: list[Outline] = []
    for indent, line in lines_of(text, part):
        entry = Outline(line, indent)
        closed = None
        while open_blocks and not _is_deeper(entry, open_blocks[-1]):
            closed = open_blocks.pop()
        if closed and closed.indent != indent:
            raise line.mistake(
                "its indentation matches no line above it. Line it up with the others of its block."
            )
        (open_blocks[-1] if open_blocks else page).under.append(entry)
        if len(open_blocks) > MAX_LEVELS:
            raise line.mistake(f"it is past the limit of {MAX_LEVELS} levels of indentation.")
        open_blocks.append(entry)
    if not page.under:
        text = "the rule" if part == RULE else f"`{part}`"
        raise InputError(f"{text} is empty. Give it a line such as `damage = 2d6`.")
    return page.under


def _is_deeper(entry: Outline, above: Outline) -> bool:
    if not (entry.indent.startswith(above.indent) or above.indent.startswith(entry.indent)):
        raise entry.line.mistake(
            f"between this line and line {above.line.number}, tabs and spaces are mixed, so it is "
            "not clear which is further in. Indent with spaces only, or with tabs only."
        )
    return len(entry.indent) > len(above.indent)


def lines_of(text: str, part: str) -> Iterator[tuple[str, Line]]:
    """Each line's indentation and words. One with an open bracket goes on to the next."""
    rows = re.split(r"\r\n|[\n\r\u2028\v]", text.rstrip(), maxsplit=MAX_LINES)
    if len(rows) > MAX_LINES:
        raise InputError(f"line {len(rows)}: a rule can have at most {MAX_LINES} lines.")
    if len(text) > MAX_LENGTH:
        raise InputError(f"a rule can have at most {MAX_LENGTH:,} characters.")
    indent, line = "", None
    for number, row in enumerate(rows, 1):
        code = _COMMENT.sub(r"\1", re.sub("[\u200b\u2060\ufeff]", "", row)).rstrip()
        if not code:
            continue
        words = "".join(c if c.isprintable() else " " if c.isspace() else "\ufffd" for c in code)
        if line:
            line = Line(line.number, f"{line.text} {words.strip()}", part)
        else:
            indent = re.sub(r"[^\t]", " ", code[: len(code) - len(code.lstrip())])
            line = Line(number, words.strip(), part)
        if len(line.text) > MAX_LINE_LENGTH:
            raise line.mistake(f"it is past the limit of {MAX_LINE_LENGTH:,} characters to a line.")
        signs = LABEL.sub("", plain_signs(line.text))
        is_in_braces = signs.count("{") > signs.count("}") and signs.endswith(",")
        if (signs.count("(") <= signs.count(")") and not is_in_braces) or signs.endswith(":"):
            yield indent, line
            line = None
    if line:
        yield indent, line
