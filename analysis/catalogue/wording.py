"""Figures and names as a designer reads them."""

import math
import re
from collections.abc import Iterator, Mapping

from analysis.catalogue.declaration import Inputs, flag

# Where there is no value. "None" would read as 0.
NO_FIGURE = "no figure"


def percent(chance: float, decimals: int = 1) -> str:
    """A chance as a percentage, with more decimals if it would pass for 0% or 100%."""
    if chance in (0, 1):
        return f"{chance:.0%}"
    margin = min(abs(chance), abs(1 - chance))
    if margin < 1e-8:
        return "under 0.000001%" if chance < 0.5 else "over 99.999999%"
    if margin * 100 < 0.95 * 10**-decimals:
        decimals = math.ceil(-math.log10(margin * 100)) + (chance < 0.5)
    return f"{chance:.{decimals}%}"


def amount(value: float, digits: int = 3) -> str:
    """A number to so many significant digits, but with its whole part in full: 12,345 or 1.23."""
    if not value or not math.isfinite(value):
        return {0: "0", math.inf: "infinite", -math.inf: "minus infinity"}.get(value, "none")
    if abs(value) >= 1e15 or abs(value) < 1e-6:
        return f"{value:.{digits}g}"
    decimals = max(0, digits - 1 - math.floor(math.log10(abs(value))))
    text = f"{value:,.{decimals}f}"
    return text.rstrip("0").rstrip(".") if decimals else text


def figure(value: float, unit: str, finer: int = 0) -> str:
    """A value with its unit, with `finer` more digits than usual."""
    if not math.isfinite(value):
        return f"infinitely many {unit}".strip() if value > 0 else amount(value)
    if unit == "chance":
        return percent(value, 1 + finer)
    text = amount(value, 3 + finer)
    singular = re.sub(r"((?<=x)e)?s(?= a |$)", "", unit, count=1)
    return f"{text} {singular if text == '1' else unit}".strip()


def told_apart(one: float, other: float, unit: str) -> tuple[str, str]:
    """Two values, with as many digits as it takes to show that they differ."""
    pairs = ((figure(one, unit, finer), figure(other, unit, finer)) for finer in range(5))
    return next(
        (pair for pair in pairs if pair[0] != pair[1]), (figure(one, unit), figure(other, unit))
    )


def change(difference: float, unit: str) -> str:
    """The size of a difference: points for a chance."""
    if unit == "chance":
        return figure(round(abs(difference) * 100, 1) or abs(difference) * 100, "points")
    return figure(abs(difference), unit)


def supported(value: float, half_width: float, unit: str) -> str:
    """A value with only the digits that its interval supports, and no unit but a percent sign."""
    if math.isnan(value):
        return ""
    if value == 0 or (value == 1 and unit == "chance") or not half_width > 0:
        return percent(value) if unit == "chance" else amount(value, 5)
    scale, sign = (100, "%") if unit == "chance" else (1, "")
    decimals = max(0, -math.floor(math.log10(half_width * scale)))
    return f"{value * scale:z,.{decimals}f}{sign}"


def give_or_take(half_width: float, unit: str) -> str:
    is_chance = unit == "chance"
    rough = float(f"{half_width * (100 if is_chance else 1):.1g}")
    return f"give or take {figure(rough, 'points' if is_chance else unit)}"


def mid_sentence(label: str) -> str:
    """A label without its opening capital, unless it is a name such as Old Port or DC."""
    is_name = re.match(r"\w[A-Z]|(?!(The|An?|At|In|On|With) )\w+ [A-Z]", label)
    return label if is_name else label[:1].lower() + label[1:]


def spaced(name: object) -> str:
    return str(name).replace("_", " ")


def in_words(key: str) -> str:
    """`door.base_dc` as door base DC, and `legs.2.repair` as leg 2 repair."""
    numbered = re.sub(r"s\.(?=\d+\.)", ".", key)
    return re.sub(r"\bdc\b", "DC", spaced(numbered).replace(".", " "))


def formula_in_words(formula: str) -> str:
    """`10 * gold - men_lost` as “10 × gold - men lost”."""
    return f"“{spaced(formula).replace('*', '×')}”"


def captioned(name: str) -> str:
    """`base_dc` as Base DC."""
    return capitalised(in_words(name))


def capitalised(text: str) -> str:
    first = 2 if text.startswith("“") else 1
    return text[:first].upper() + text[first:]


def cell_text(cell: object) -> str:
    """A cell of a table, as its CSV has it."""
    if isinstance(cell, bool):
        return str(cell).lower()
    if isinstance(cell, float):
        return "" if math.isnan(cell) else f"{cell:.12g}"
    return "" if cell is None else str(cell)


def one_line(text: str) -> str:
    """Text without the control characters that would steer a terminal, or break an SVG."""
    return re.sub(r"[\0-\x1f\x7f-\x9f\ufffe\uffff]", " ", text)


def listing(cells: Mapping[str, object]) -> str:
    """Inputs and rules as `bonus=2, door.dc=15`, leaving out those that are unset."""
    shown = {name if "." in name else flag(name): cell_text(cell) for name, cell in cells.items()}
    return ", ".join(f"{name}={text}" for name, text in shown.items() if text)


def idle(inputs: Inputs, why: str, **usual: object) -> Iterator[str]:
    """A note that these inputs have no effect, naming those that differ from their usual value."""
    if names := [flag(name) for name, value in usual.items() if inputs[name] != value]:
        yield f"{joined(names)} {'have' if names[1:] else 'has'} no effect {why}."


def first_few(names: list[str], most: int) -> list[str]:
    """So many of the names, and then a count of any others."""
    more = len(names) - most
    return [*names[:most], f"{more:,} more"] if more > 0 else names


def joined(parts: list[str], last: str = " and ") -> str:
    return last.join(filter(None, [", ".join(parts[:-1]), *parts[-1:]]))
