"""What to write instead, when dice or arithmetic do not parse."""

import re

ROUNDINGS = "floor", "ceil", "round", "int"
_DICE = (
    r"(?P<dice>(?<![a-z_])(?:\d*|\([^()]*\))d\s*(?:\d+|%|f|\([^()]*\)|\{[^{}]*\})"
    r"(?:ro|rr|min|max|[kd][hl]|[<>]?=|[\d\s!])*?)"
)
_CRITICAL = re.compile(r"(?<![\w)])(?P<die>1?d\d+)c[sf]\s*(?P<sign>[<>]?)\s*(?P<face>\d+)")
_STRICT = re.compile(_DICE + r"(?P<action>ro|rr|cs)\s*(?P<sign>[<>])\s*(?P<face>-?\d{1,9}|\w+)")
_BARE_REROLL = re.compile(_DICE + r"r\s*(?P<test>[<>]?=?\s*\d+|$)")
_BARE_KEEP = re.compile(_DICE + r"(?P<action>[kd])\s*(?P<count>\d+|$)")
_TESTED_EXPLOSION = re.compile(_DICE + r"!(?:[<>\d]|!=|==|=\d+$)")
_NO_TEST = re.compile(_DICE + r"(?P<action>ro|rr|cs)\s*(?:$|[+:)])")
_TIMES = re.compile(_DICE + r"x\s*(?P<times>\d+|$)")
_NO_SIDES = re.compile(r"(?<![\w.])(?P<count>\d+)\s*d(?=\s*(?:$|[-+*/<>=:,)]))(?P<add>[-+]\d+)?")
_KEPT_SUM = re.compile(r"[({](?P<dice>\d*d\d+(?:\s*[+,]\s*\d*d\d+)+)\)\s*(?P<keep>[kd][hl]\d*)")
_LISTED_FACES = re.compile(
    r"(?<![a-z_])(?P<count>\d*)d\s*[\[(](?P<faces>[-\d\s]+[,.][-\d\s,.]+)[\])]"
)
_INLINE_ROLL = re.compile(r"(?:^|\[)\[(?P<roll>[^\[\]a-ce-z]*d\d[^\[\]]*)\]")
_ANYDICE = re.compile(
    r"\[\s*(high|low)est\s*(\d+)\s*of\s*(\d+d\d+)\s*\]|\[\s*explode\s*(\d*d\d+)\s*\]"
)


def dice_advice(text: str) -> str:
    """What to write instead, if text that did not parse has dice in a spelling that we know of."""
    text = text.lower()
    if (found := _CRITICAL.search(text)) and (found["sign"] or "cf" in found[0]):
        die, sign, face = found.group("die", "sign", "face")
        return (
            f"on one die, cs and cf mark a critical range on Roll20. Write `{die}` for the roll "
            f"itself, or `({die} {sign or '='}= {face})` for 1 or 0."
        )
    if found := _STRICT.search(text):
        dice, action, sign, face = found.group("dice", "action", "sign", "face")
        step = 1 if sign == ">" else -1
        next_face = int(face) + step if re.fullmatch(r"-?\d+", face) else f"({face}{step:+})"
        return (
            f"{action}{sign}{face} includes {face} in some dice programs and not in others. Write "
            f"{dice}{action}{sign}={face} to include it, or {dice}{action}{sign}={next_face}."
        )
    if found := _BARE_REROLL.search(text):
        dice, test = found["dice"], found["test"] or "1"
        return (
            "a bare r rerolls once in some dice programs and for ever in others. Write "
            f"{dice}ro{test} to reroll once, or {dice}rr{test} to reroll until it does not match."
        )
    if found := _BARE_KEEP.search(text):
        start, count = found["dice"] + found["action"], found["count"]
        return (
            f"say which dice: {start}h{count} for the highest, or {start}l{count} for the lowest."
        )
    if found := _NO_TEST.search(text):
        start = found["dice"] + found["action"]
        return f"{found['action']} needs a test, as in {start}1, {start}<=2 or {start}>=5."
    if _TESTED_EXPLOSION.search(text):
        return (
            "! takes no test: only the top face explodes. To compare the total in a rule, leave "
            "a space after it, as in 1d6! >= 5."
        )
    if found := _TIMES.search(text):
        dice = found["dice"].strip()
        return (
            f"x multiplies in books, and explodes in Foundry. Write `{dice}*{found['times'] or 2}` "
            f"to multiply, or `{dice}!` to roll again on the top face."
        )
    if found := _NO_SIDES.search(text):
        return f"say how many sides the dice have, as in `{found['count']}d6{found['add'] or ''}`."
    if found := _KEPT_SUM.search(text):
        entries = ",".join(each_die(re.split(r"\s*[+,]\s*", found["dice"])))
        return f"to keep among unlike dice, list them in braces: `{{{entries}}}{found['keep']}`."
    if found := _LISTED_FACES.search(text):
        return f"a die's faces go in braces: `{found['count']}d{{{found['faces']}}}`."
    return ""


def bracket_advice(text: str) -> str:
    """For square brackets that hold a roll, as AnyDice and Roll20 have them."""
    found = _INLINE_ROLL.search(text.lower())
    if roll := from_anydice(text) or (found and f"({found['roll']})"):
        return f"square brackets hold only a label. For that roll, write `{roll}`."
    return ""


def from_anydice(text: str) -> str:
    """`3d20kh1` for `[highest 1 of 3d20]`, and `d6!` for `[explode d6]`."""
    if not (found := _ANYDICE.search(text.lower())):
        return ""
    end, count, dice, exploding = found.groups()
    return f"{exploding}!" if exploding else f"{dice}k{end[0]}{count}"


def each_die(pools: list[str]) -> list[str]:
    """`2d6` and `d8` as `1d6`, `1d6` and `d8`, since braces count each entry as one total."""
    dice = []
    for pool in pools:
        several = re.fullmatch(r"(1?\d)(d\w+!?)", pool)
        dice += [f"1{several[2]}"] * int(several[1]) if several else [pool]
    return dice


def call_advice(function: str) -> str:
    if function in ("min", "max"):
        return (
            f"{function} needs two values or more, as in `{function}(a, b)`. The highest die of a "
            "pool is 3d6kh1, and the lowest 3d6kl1."
        )
    if function == "abs":
        return "abs takes one value."
    if function in ROUNDINGS:
        return f"there is no {function}(). A rule's / rounds down; `(x + 1) / 2` rounds a half up."
    return f"there is no {function}(). There are min, max and abs, and dice are written as in 2d6."
