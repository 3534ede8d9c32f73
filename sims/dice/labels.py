"""Square brackets that were meant as more than a label. A label is words, after a term."""

import re
from collections.abc import Collection, Iterator

from sims.dice.advice import from_anydice
from sims.dice.doubt import Doubt, refuse_first
from sims.dice.grammar import plain_signs

LABEL = re.compile(r"\[[^\[\]]*\]")
_NAME_AT_END = re.compile(r"(?<![\w)}%!])(?!d[\df])[^\W\d]\w*$", re.IGNORECASE)
_TERM_AT_END = re.compile(r"[\w)}%!]$")
_KEYWORD_AT_END = re.compile(r"\b(if|elif|while|repeat|and|or|not|in)$", re.IGNORECASE)
_DICE_AT_END = re.compile(r"(?<![\w)])(\d*|\(\w+\))d\d+\s*$", re.IGNORECASE)
_QUANTITY = re.compile(r"\b\d*d(?:\d+|%)\w*|^[-+*/]\s*\d+|^(?:x|[kd][hl])\s*\d+$")
_KEEP_IN_WORDS = re.compile(r"([kd])(?:eep|rop) (?:the )?([hl])(?:igh|ow)est ?(\d*)")
_NUMBERS = re.compile(r"-?\d+(?:\s*(?:,|\.\.)\s*-?\d+)+")
_ARITHMETIC = re.compile(r"(?P<sign>[-+*/]?)\s*(?P<sum>\w+(?:\s*[-+*/]\s*\w+)*)")


def refuse_false_labels(text: str, variables: Collection[str] = ()) -> None:
    text = plain_signs(text)
    refuse_first(_doubts(text, variables), text)


def _doubts(text: str, variables: Collection[str]) -> Iterator[Doubt]:
    for label in LABEL.finditer(text):
        before, inside = text[: label.start()], label[0][1:-1].strip().casefold()
        if _NAME_AT_END.search(before):
            continue
        code = LABEL.sub("", before).rstrip()
        is_after_term = bool(_TERM_AT_END.search(code)) and not _KEYWORD_AT_END.search(code)
        dice = _DICE_AT_END.search(before)
        is_keep = dice and _KEEP_IN_WORDS.fullmatch(inside)
        if is_after_term and _is_words(inside, code.casefold(), variables) and not is_keep:
            continue
        stem = dice[0] if dice else ""
        offers = _offers(stem.strip(), inside, variables) if is_after_term else {}
        if roll := from_anydice(label[0]):
            offers = {f"{stem}+{roll}" if is_after_term else roll: "for that roll"}
        elif not is_after_term and _is_arithmetic(inside, variables):
            is_a_term = re.match(r"\s*($|[-+*/<>=!:,)])", text[label.end() :])
            offers = {f"({inside})" if is_a_term else f"({inside})+": "to count it"}
        yield Doubt(
            stem + label[0],
            f"{label[0]} would be left out as a label, but a label is words after a term, as in "
            "2d6[fire]" + (", and not a variable." if inside in variables else "."),
            offers | {stem.strip(): "to leave it out"},
        )


def _is_words(inside: str, code: str, variables: Collection[str]) -> bool:
    """It may repeat a quantity that is counted already, as in `1d8+1 [+1 sword]`."""
    amounts = (re.sub(r"\s", "", amount) for amount in _QUANTITY.findall(inside))
    words = re.findall(r"[^\W\d]\w*|[^\x00-\x7f]", _QUANTITY.sub("", inside))
    return any(word not in variables for word in words) and all(
        amount in re.sub(r"\s", "", code) for amount in amounts
    )


def _is_arithmetic(inside: str, variables: Collection[str]) -> bool:
    return bool(_ARITHMETIC.fullmatch(inside)) and all(
        word in variables or re.fullmatch(r"\d+|\d*d\d+", word)
        for word in re.findall(r"\w+", inside)
    )


def _offers(dice: str, inside: str, variables: Collection[str]) -> dict[str, str]:
    """What else brackets after a term could mean. `dice` is that term, if it is plain dice."""
    count = re.split("[dD]", dice)[0]
    if dice and _NUMBERS.fullmatch(inside):
        return {f"{count}d{{{inside}}}": "for dice with those faces"}
    if dice and (keep := _KEEP_IN_WORDS.fullmatch(inside)):
        return {dice + "".join(keep.groups()): "to do what it says"}
    if dice and re.fullmatch(r"[kd][hl]\d+", inside):
        return {dice + inside: "to do what it says"}
    quantity = re.match(r"[-+*/]?\s*\d*d?\d+\b(?= +[^\W\d])", inside)
    inside = quantity[0] if quantity else re.sub(r"^x(?=\s*\d)", "*", inside)
    if not _is_arithmetic(inside, variables):
        return {}
    if inside[0] in "+-*/":
        return {dice + inside: "to count it"}
    offers = {f"{dice}+{inside}": "to add it"}
    if inside.isdecimal() and count.isdecimal() and 0 < int(inside) < int(count):
        return {f"{dice}kh{inside}": "to keep that many of the highest"} | offers
    if inside in variables and count not in ("", "1"):
        return {f"{dice}kh({inside})": "to keep that many of the highest"} | offers
    return offers
