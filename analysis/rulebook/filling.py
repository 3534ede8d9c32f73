"""Putting the rules' values into a passage, as a book would print them."""

import re
from collections.abc import Mapping
from fractions import Fraction

from analysis.catalogue.wording import joined
from sims.config.passages import PLACEHOLDER
from sims.values import find, fraction, titled


def filled(text: str, values: Mapping[str, object]) -> str:
    """The text with each `{key}` or `{key:style}` replaced. A value is never read as a key."""

    def value(found: re.Match[str]) -> str:
        if not found["key"]:
            return found[0][0]
        key = found["key"] if found["key"] in values else find(found["key"], values)
        return found[0] if key is None else printed(values[key], (found["style"] or "").strip())

    return PLACEHOLDER.sub(value, text)


def printed(value: object, style: str = "") -> str:
    """A value in one of the styles: +, -, %, or, first, last, or a unit such as day."""
    if isinstance(value, list | tuple):
        return _list(list(value), style)
    if isinstance(value, bool):
        return "yes" if value else "no"
    number = value if isinstance(value, Fraction) else fraction(value)
    text = titled(str(value)) if number is None else _number(number)
    if style in ("+", "-"):
        if number is None:
            return f"{style}({text})" if re.search(r"[-+]", text) else style + text
        signed = number if style == "+" else -number
        return f"+{_number(signed)}" if signed >= 0 else _number(signed)
    if style == "%":
        is_exact = number is not None and "/" not in _number(number * 100)
        return f"{_number(number * 100)}%" if number is not None and is_exact else text
    if style in ("", "or", "first", "last"):
        return text
    one, _, several = style.partition("/")
    if number == Fraction(1, 2) and not several:
        return f"half {'an' if re.match('[aeiou]|hour', one) else 'a'} {one}"
    return f"{text} {one if number == 1 else several or one + 's'}"


def _list(items: list[object], style: str) -> str:
    shown = [printed(each) for each in {"first": items[:1], "last": items[-1:]}.get(style, items)]
    if any(isinstance(each, list | tuple) for each in items):
        return "; ".join(shown)
    return joined(shown, " or " if style == "or" else " and ") or "none"


def _number(number: Fraction) -> str:
    """Exactly: as a decimal if it has a short one, and otherwise as a fraction."""
    if (number * 10**9).denominator > 1:
        return str(number)
    whole, decimals = divmod(int(abs(number) * 10**9), 10**9)
    return f"{'-' if number < 0 else ''}{whole:,}.{decimals:09}".rstrip("0").rstrip(".")
