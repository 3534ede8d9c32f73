"""Numbers as people write them, which arithmetic would read as something else."""

import re
from collections.abc import Iterator
from itertools import pairwise

from sims.dice.arithmetic import Operator
from sims.dice.doubt import Doubt
from sims.dice.expression import Dice, Expression, Group, Number, Operation, parts_of

_THOUSANDS = re.compile(r"(?<![\w.])[1-9]\d{0,2}(?:,\d{3})+(?!\w)")


def number_doubts(expression: Expression, *, is_alone: bool = False) -> Iterator[Doubt]:
    """`is_alone` is for an input or a setting, where the expression is the whole text."""
    parts = list(parts_of(expression))
    if is_alone and _ends(expression, spaced=True):
        yield _range_to_roll(expression, may_sweep=True)
    # A larger part comes first, since it says more about what was meant.
    for check in _thousands, _decimal_comma, _range_to_test, _fraction_of, _lone_number:
        for part in parts:
            yield from check(part)


def _thousands(part: Expression) -> Iterator[Doubt]:
    match part:
        case (
            Operation(Operator.NOT, (Operation(Operator.IN, (_, *listed), typed=""),))
            | Operation(Operator.IN, (_, *listed))
            | Group([*listed])
        ):
            is_bound = False
        case Operation(Operator.MIN | Operator.MAX, [*listed]):
            is_bound = True
        case _:
            return
    text = part.typed
    for left, right in pairwise(listed):
        pair = f"{left.typed},{right.typed}"
        start = re.search(r"\d+$", left.typed)
        if not start or pair not in text or not re.match(r"\d{3}\b", right.typed):
            continue
        number = _THOUSANDS.match(text, text.find(pair) + start.start())
        # `in (100,200,300)` and `max(1,100-x)` are plainly lists.
        if number and (",0" in number[0] or (len(listed) > 2 and (is_bound or ", " in text))):
            apart = ", ".join(str(int(digits)) for digits in number[0].split(","))
            yield Doubt(
                number[0],
                f"the comma in {number[0]} would separate two values.",
                {number[0].replace(",", ""): "for one number", apart: "for separate ones"},
            )


def _decimal_comma(call: Expression) -> Iterator[Doubt]:
    """`min(gold * 1,5, 90)`."""
    match call:
        case Operation(Operator.MIN | Operator.MAX, listed) if listed[2:] and ", " in call.typed:
            for left, right in pairwise(listed):
                factor = re.search(r"\*\s*(\d+)$", left.typed)
                is_tight = f"{left.typed},{right.typed}" in call.typed
                if factor and is_tight and right.typed.isdecimal():
                    whole, part = factor[1], right.typed
                    yield Doubt(
                        f"{whole},{part}",
                        f"the comma in {whole},{part} would separate two values.",
                        {
                            f"{int(whole + part)} / {10 ** len(part)}": "for the decimal",
                            f"{whole}, {part}": "for separate values",
                        },
                    )


def _ends(part: Expression, *, spaced: bool = False) -> tuple[int, int] | None:
    """The ends of a subtraction that looks like a range: `2-12`, or `96-00` on a d100."""
    match part:
        case Operation(Operator.SUBTRACT, (Number(low) as first, Number(high) as last)):
            high = 100 if last.typed == "00" else high
            is_plain = first.typed.isdecimal() and last.typed.isdecimal()
            if is_plain and low < high and (spaced or " " not in part.typed):
                return low, high
    return None


def _range_to_test(test: Expression) -> Iterator[Doubt]:
    match test:
        case Operation(Operator.EQUAL | Operator.UNEQUAL as sign, (value, span)):
            value, span = (span, value) if _ends(value) else (value, span)
            if ends := _ends(span, spaced=True):
                word, (low, high) = "in" if sign is Operator.EQUAL else "not in", ends
                yield Doubt(
                    test.inner,
                    f"{span.typed} would be a subtraction.",
                    {
                        f"{value.typed} {word} {low}..{high}": "for the range",
                        f"{value.typed} {sign} {low - high}": "to subtract",
                    },
                )
        case Operation(Operator.IN, (_, *options)):
            for span in options:
                if ends := _ends(span, spaced=True):
                    low, high = ends
                    yield Doubt(
                        span.typed,
                        f"{span.typed} would be a subtraction.",
                        {f"{low}..{high}": "for the range", str(low - high): "to subtract"},
                    )


def _range_to_roll(span: Expression, *, may_sweep: bool = False) -> Doubt:
    low, high = _ends(span, spaced=True) or (0, 0)
    offers = {f"d{{{low}..{high}}}": "for any of those numbers with equal chance"}
    if low and not high % low:
        dice = f"{low}d{high // low}"
        offers = {dice: "to roll it"} | (offers if low > 1 else {})
    return Doubt(
        span.inner,
        f"{span.typed} looks like a range, but would be a subtraction.",
        offers | {str(low - high): "to subtract"},
        f"To try each value in turn, ask for {low}..{high}." if may_sweep else "",
    )


def _fraction(part: Expression) -> tuple[int, int] | None:
    match part:
        case Operation(Operator.DIVIDE, (Number(top), Number(bottom))) if bottom and top % bottom:
            return top, bottom
    return None


def _fraction_of(part: Expression) -> Iterator[Doubt]:
    match part:
        case Operation(Operator.MULTIPLY, (left, right)):
            for share, whole in (left, right), (right, left):
                if found := _fraction(share):
                    top, bottom = found
                    yield Doubt(
                        part.inner,
                        f"{top}/{bottom} would be rounded down to {top // bottom} first.",
                        {
                            f"{whole.typed} * {top} / {bottom}": "to round at the end",
                            f"{whole.typed} * {top // bottom}": "to round first",
                        },
                    )
        case Operation(Operator.DIVIDE, (Number(top), Dice(pool, is_bracketed=False) as dice)):
            if isinstance(pool.count, Number) and 0 < top < pool.count.value:
                die = dice.typed.removeprefix(pool.count.typed).strip()
                yield Doubt(
                    part.inner,
                    f"this would divide {top} by the roll of {dice.typed}.",
                    {
                        f"1{die} * {top} / {pool.count.value}": "for that share of one die",
                        f"{top} / ({dice.typed})": "to divide by the roll",
                    },
                )


def _lone_number(part: Expression) -> Iterator[Doubt]:
    if _ends(part):
        yield _range_to_roll(part)
    elif isinstance(part, Number) and re.fullmatch(r"00+", zeros := part.typed.strip("( )")):
        yield Doubt(
            zeros,
            f"on percentile dice {zeros} is 1{zeros}, but here it would be 0.",
            {f"1{zeros}": "for the top face", "0": "for nothing"},
        )
    elif (found := _fraction(part)) and found[0] < found[1]:
        top, bottom = found
        yield Doubt(
            part.typed,
            f"values are whole numbers, so {top}/{bottom} would be 0.",
            {f"(1d{bottom} <= {top})": "for 1 with that chance", "0": "for nothing"},
            "To keep fractions, count in smaller units.",
        )
