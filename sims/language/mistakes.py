"""What to tell a designer whose line does not parse, or would not do what it seems to."""

import re

from sims.dice.advice import bracket_advice, dice_advice
from sims.values import nearest

_HEADINGS = "if", "elif", "else", "while", "repeat", "may"
KEYWORDS = (*_HEADINGS, "stop", "and", "or", "not", "in", "true", "false")
_HEADING = rf"(?:{'|'.join(_HEADINGS)})\b"
# A heading up to its colon, where an action follows on the same line.
_BEFORE_ACTION = rf"(?:opponent\s+)?{_HEADING}(?:\[[^\]]*\]|[^:\[])*:\s*(?!{_HEADING}.*:)(?=[^\s=])"

# These kinds of advice would mislead about a formula, which has decimals and no dice.
_ON_WHOLE_NUMBERS = (
    (r"\d\.\d|(?<![\w).])\.\d", "values are whole numbers. For half of x, write `x / 2`. For a "
     "chance of 0.3, write `1d100 <= 30`."),
    (r"(?<![\w%])(\d+)\s*%(?!\s*[\d(])", r"for a chance of \1%, write `1d100 <= \1`."),
)  # fmt: skip
_ON_DICE = (
    (r"(?<![\w)}])(?!d[\df])([^\W\d]\w*)(!!?)(?!=)(?=\s*(?:$|[-+,)}]))", r"\2 follows dice, not "
     r"a name. If \1 is a number of sides, write `1d(\1)\2`. If it is dice, put the \2 in its "
     "value."),
    (r"(?<![\w)])([^\W\d]\w*)\s+(d\d+)", r"a number of dice goes in brackets: `(\1)\2`."),
    (r"\b(\d+d)\s*(?![fF]\b)([^\W\d]\w*)", r"a die's size goes in brackets: `\1(\2)`."),
)  # fmt: skip
_ON_POOLS = (
    (r"(\w+)\[[^\]]*(?::|\.\.)[^\]]*\]", r"square brackets take one place. For the total of a "
     r"pool's best two dice, write `highest(\1, 2)`, and for its worst two `lowest(\1, 2)`."),
    (r"\bsorted\s*\((\w+)\s*,", r"there is no sorted(), since a pool is always in order. `\1[1]` "
     r"is its highest die, and `\1[2]` the next."),
    (r"(\w+)\.count\s*\(([^()]+)\)", r"write `count(\1 == \2)`."),
    (r"(\w+)\.(sum|highest|lowest)\s*\(\)", r"write `\2(\1)`."),
    (r"\b(highest|lowest)\s+(\w+)\s+of\s+(?!d[\df])([^\W\d]\w*)", r"write `\1(\3, \2)`."),
    (r"\bcount\s*\((\w+)[\s,>=]+(\d+)\+\s*\)", r"write `count(\1 >= \2)`."),
    (r"\broll\s+(\d+|\(.*\))\s*dice$", r"say which dice, as in `roll \1d6`."),
    (r"(\w+)\s*=\s*roll\s+\(?(\d+|\w+(?=\)))\)?\s*(?:x\s+)?(?!d[\d(%{]|df\b|x\b)([^\W\d]\w*)$",
     r"a table is rolled one die at a time. Write `repeat \2:`, and under it `\1 = roll \3` and "
     r"lines that add up what it shows."),
    (r"=\s*(?:pool|rolls|throw)\s+(\S*d\d\S*)", r"for a pool, write `roll \1`."),
    (r"(\w+)\s+not\s+in\s+(?!d[\df])([^\W\d]\w*)\b\s*(?:$|:|and\b|or\b)", r"for a pool, write "
     r"`count(\2 == \1) == 0`. Otherwise `in` takes a list in round brackets."),
    (r"(\w+)\s+in\s+(?!d[\df])([^\W\d]\w*)\b\s*(?:$|:|and\b|or\b)", r"for a pool, write "
     r"`count(\2 == \1) >= 1`. Otherwise `in` takes a list in round brackets."),
    (r"=\s*(?:roll\s*\[?|\[)\s*(\d*d\d+(?:\s*,\s*\d*d\d+)+)", r"for a pool of these dice, write "
     r"`roll {\1}`."),
    (r"^\w+\[[^\]]*\]\s*[-+]?=(?!=)|(?:^|[=:]\s*)reroll\s+[^\W\d]", "a pool's dice and a table's "
     "cells cannot be changed. To reroll some dice, count them and roll a second pool, as in "
     "`again = roll (count(hand == 1))d6`."),
    (r"\b(sum|count|highest|lowest|matches|straight)\s+(?:of\s+)?(?!(?:and|or|in|not)\b)"
     r"([^\W\d]\w*)\s*$", r"a question about a pool needs brackets, as in `\1(\2)`."),
    (r"(?<![\w)])(?!d[\df])([^\W\d]\w*)\s+(?:k[hl]\d*\b|cs\s*[<>=\d])", r"kh, kl and cs follow "
     r"dice. Of a pool, ask `highest(\1, 2)`, `lowest(\1, 2)` or `count(\1 >= 5)`."),
)  # fmt: skip
_CHOOSING = r"(?:^|:\s*)(?:opponent\s+)?chooses?\s+"
_SIDES = (
    "the player's choices start with `may` or `choose`, and the other side's with `opponent may` "
    "or `opponent chooses`."
)
_ON_CHOICES = (
    (r"\bsecretly\s+(?:choose|may|pick)|^(?:secret|simultaneous)\w*\s*:\s*$", "write `secretly:` "
     "on a line of its own. Indent a `choose` line and an `opponent chooses` line under it."),
    (r"\bmay\s+(?:choose|pick)\s+\w+\s+from\b", "`may` is for yes or no. For several options, "
     "write `choose` or `opponent chooses`, and make declining one of them."),
    (r"^opponent\s+may\s+\w+\s*$", "it needs a colon (:) at its end."),
    (r"^opponent\s+may\b(?!\s+\w+\s*:)", "`may` takes one name for the choice, as in "
     "`opponent may fire_guns:`."),
    (r"^(?!opponent\s)(?:\w+\s+){1,2}(?:may\s+\w+\s*:|chooses?\s+\w+\s+from\b)", _SIDES),
    (r"^opponent\s*:\s*$|\b(?:pick|select)s?\s+\w+\s+from\b", _SIDES),
    (rf"{_CHOOSING}(\w+)\s+(?:from|between)\s+(\d+)\s+(?:to|and)\s+(\w+)\s*$", r"write "
     r"`\1 from \2..\3`."),
    (rf"{_CHOOSING}.*\.\.\w+\s*:\s*\d", "a range has no step. Choose from `0..5`, and multiply on "
     "the next line."),
    (rf"{_CHOOSING}.*\bfrom\b.*:\s*$", "a `choose` line has no colon and no block. Test what was "
     "picked on the lines after it, as in `if move == jink:`."),
    (rf"{_CHOOSING}(?!\w+\s+from\s+[^,\[]*\.\.)", "write `choose move from jink, go_dark`, with "
     "one word for each name and no brackets, or `choose effort from 0..points`."),
)  # fmt: skip
_NAME = r"(?!(?:and|or|not|in|is|if|with|d[\df]\w*)\b)([^\W\d]\w*)"
_ON_TABLES = (
    (rf"\bdraw\s+\(?(?:\d+|\w+\))\s+(?:cards?\s+)?(?:from\s+)?{_NAME}", r"`draw` takes one card. "
     r"For several, put `card = draw \1` under `repeat 3:`, or give each card a line and a name."),
    (rf"\bdraw\s+(?:a\s+card\s+from\s+|from\s+)?(?:the\s+)?{_NAME}", r"a draw takes a line of its "
     r"own: `card = draw \1`. Later lines can then test `card` or read its columns."),
    (r"(\w+)\.(?:draw|pop|deal)\(", r"write `card = draw \1`."),
    (rf"(?:^|:\s*)(?:discard|burn)\s+{_NAME}", "a card that is drawn stays out until its deck is "
     "shuffled. To discard one unread, write `burnt = draw DECK`."),
    (r"\bshuffle\b.*\b(?:into|to|in)\s+(\w+)", r"`shuffle \1` returns all its cards. To take a "
     r"card and put it straight back, write `card = roll \1`."),
    (r"(?:^|:\s*)(?:re)?shuffle[\s(]+(?:the\s+)?(\w+)\)?$", r"write `shuffle \1`."),
    (r"(\w+)\.shuffle\(", r"write `shuffle \1`."),
    (r"(?:^|:\s*)(?:re)?shuffle$", "say which deck, as in `shuffle DECK`."),
    (r"\broll\s+(\S*d\d.*?)\s+on\s+(?:the\s+)?(\w+)", r"to look a total up, write `row = \2[\1]`."),
    (rf"\broll\s+(?:on\s+)?(?:the\s+)?{_NAME}\s+(?:with|at)\s", r"to roll other dice on a table, "
     r"look their total up, as in `row = \1[max(2d6, 2d6)]`."),
    (rf"\broll\s+(?:on\s+)?(?:the\s+)?{_NAME}(?!\s*d\d)", r"a roll on a table takes a line of its "
     r"own: `row = roll \1`. Later lines can then test `row` or read its columns."),
    (r"^(\w+)\.(\w+)\s*[-+]?=(?!=)", r"a table's cells cannot be changed. Copy this one first, as "
     r"in `\2 = \1.\2`."),
)  # fmt: skip
# The first pattern that is found in the line gives the advice. \1 is what its first group found.
_ADVICE = (
    (r"^```", "take out this line, which is not part of the rule."),
    (r"^(?:\d+[.)]|[-*\u2022\u25e6\u25aa])\s", "take out the number or bullet in front of it."),
    (r"[\"'`\u2018\u2019\u201c\u201d]", "a rule has no text, so take out the quotes. It has only "
     "numbers, dice and names, such as `band == 0`."),
    *_ON_CHOICES,
    (r"^(else\s*if|elsif|elseif)\b", r"write `elif` in place of `\1`."),
    (r"^(?:otherwise)\b\W*$", "write `else:`."),
    (r"^else\b\s*[^:\s].*:", "`else` takes no test. For another test, write `elif`."),
    (r"(?:^|:\s*)(?:(?:stop|return)\s+|end\s*[(:]\s*)([^\W\d]\w*)\)?$", r"for an ending, write "
     r"`end \1`. To report a variable, list it in `metrics`."),
    (r"(?:,|\band)\s+(end\s+[^\W\d]\w*|\w+\s*[-+]=.*)$", r"put `\1` on a line of its own. For "
     "two lines under one test, indent both below it."),
    (r"^(\w+)\s*,\s*(\w+)[\w\s,]*=(?!=)", r"a line sets one name. Give each its own, as in "
     r"`\1 = 1d6` and `\2 = 1d6`."),
    (r"^(break|return|exit|quit)\b(?!\s*[-+]?=)", r"there is no `\1`. `stop` ends the rule, and a "
     "`while` ends when its test fails."),
    (rf"^{_HEADING}[^:]*:\s*{_HEADING}.*:", "a line takes one heading. Put the second on the next "
     "line, indented."),
    (r"(?:^|:\s*)end\W*$", "`end` takes the name of an ending, as in `end sunk`. `stop` ends the "
     "rule without one, and a block ends where its indentation does."),
    (r"(?:^|:\s*)end\s+(?!if\b)\w", "`end` takes a name of one word, as in `end lost_at_sea`. A "
     "test goes in front of it: `if hull <= 0: end sunk`."),
    (r"^(end\s*\w*|fi|done|pass|continue)\W*$", r"there is no `\1`. A block ends where its "
     "indentation does."),
    (r"\bfor\s+(?:each\s+)?\w+\s+in\s+(?!range\b)([^\W\d]\w*)", r"there is no `for`. Ask about "
     r"all of a pool's dice at once, as in `count(\1 >= 5)` or `sum(\1)`."),
    (r"^for\b.*:", "there is no `for`. Write `repeat 3:`, or `while` and a test."),
    (r"^(?:repeat\s+)?until\b", "there is no `until`. Write `while not` and the test."),
    (r"^(?:when|unless)\b.*:", "write `if`, or `if not`, and then the test."),
    (r"^repeat\b.*\btimes\b", "leave out `times`, as in `repeat 3:`."),
    (r"^may\b(?!\s+\w+\s*(:|$))(?!\s*[-+]?=)", "`may` takes one name for the choice, as in "
     "`may spend_luck:`."),
    (rf"^{_HEADING}.*\b(then|do)\b", r"write a colon in place of `\1`."),
    (r"(?<![<>=!])=\s*([<>])", r"write `\1=`, with the = second."),
    (r"([-+<>=])\s+=", r"write `\1=` without a space."),
    (r"<>|~=", "write `!=` for 'is not'."),
    (r"\bis\b(?!\s*[-+]?=)", "write `==` for 'is', and `!=` for 'is not'."),
    (r"&", "write `and` in place of &."),
    (r"\|", "write `or` in place of |."),
    (r"(?<![\w!%)\s])\s*!(?!=)|^\w+\s+!(?!=)", "write `not` in place of !."),
    (r"(\w+)\s*(\+|-)\2\s*;?$", r"write `\1 \2= 1`."),
    (r"^(\w+)\s*([*/])=\s*(.+)", r"there is no \2=. Write `\1 = \1 \2 (\3)`."),
    (r"//", "a comment starts with #. To divide and round down, write a single /."),
    (r"\*\*|\^", "there are no powers. Multiply, as in `x * x`."),
    *_ON_POOLS,
    *_ON_TABLES,
    (r"(?:\bin|==)\s*\(?(\d+)\s*(?:\.\.\.?|-|to)\s*(\d+)", r"to test a range, write `in \1..\2`."),
    (r"=\s*(\d+)\s*(?:\.\.|to)\s*(\d+)", r"to roll any of those numbers, write `d{\1..\2}`."),
    *_ON_WHOLE_NUMBERS,
    (r"(\w+)\s+in\s+(\d+d\d+)", r"write `\2cs=\1 >= 1` for any die, or `\2 == \1` for the total."),
    (r"\bin\b(?!\s*\(|.*\.\.)", "`in` takes a list in round brackets, as in `x in (7, 11)`, or a "
     "range, as in `x in 7..9`."),
    (r"[^\W\d]\[|=\s*\[", "there are no lists. Square brackets pick a die of a pool, as in "
     "`hand[1]`, or a row of a table."),
    (r"\{$|^\}|\{[^{}]*[^<>=!]=[^=]", "a block needs no braces. End its heading with a colon, "
     "and indent its lines."),
    (r"\{[^}]*$", "a { is never closed."),
    (r";", "there are no semicolons. Put each statement on a line of its own."),
    *_ON_DICE,
    (r"^(\w+)\s*==", r"to set \1, write a single =. To test it, start the line with `if`."),
    (r"^\w+\s*:=?\s*[\w(]", "to set a variable, write `name = value`."),
    (r"=.*\bif\b.*\belse\b", "put `if` and `else` on lines of their own."),
    (r"\d,\d{3}\b(?!.*\))", "write numbers without commas, as in 1000."),
    (r"==\s*(\d+(?:\s*,\s*\d+)+)", r"for any of several values, write `in (\1)`."),
    (r"\b(and|or)\s*[<>=!]", r"name the value again after `\1`, as in `x > 3 \1 x < 6`."),
    (r"\b(?:with|at)\s+(?:dis)?advantage\b", "write 2d20kh1 for Advantage, and 2d20kl1 for "
     "Disadvantage."),
    (r"\broll\s+\d*d\d", "leave out `roll`. Dice are rolled where they stand: `die = 1d6`. To "
     "keep them as a pool, give them a line of their own: `hand = roll 3d6`."),
    (r"[\d)]\s*x\s*[\d(]|\b\d+\s*\(", "to multiply, write *, as in `2d6 * 10`."),
)  # fmt: skip


def trap_advice(text: str) -> str:
    """`x =- 1` parses, but to something that nobody who typed it meant."""
    found = re.search(r"(\w+)\s*=([-+])\s", _code(text))
    advice = r"to change \1, write `\2=`. For a sign, leave a space after the =."
    return found.expand(advice) if found else ""


def syntax_advice(text: str, at: int, *, is_formula: bool = False) -> str:
    """The likely cause, given that the parser got as far as `at`."""
    code = _code(text)
    if code.count("(") != code.count(")"):
        return "a ( is never closed." if code.count("(") > code.count(")") else "a ) has no (."
    if heading := re.match(_BEFORE_ACTION, text, re.IGNORECASE):
        # The half that is right must not get the blame.
        if at >= heading.end():
            return syntax_advice(text[heading.end() :], at - heading.end(), is_formula=is_formula)
        return syntax_advice(heading[0].rstrip(), at, is_formula=is_formula)
    is_heading, rest = re.match(_HEADING, text, re.IGNORECASE), text[at:].strip()
    if is_heading and re.match(r"\w+\s*[-+]?=", text):
        return f"'{is_heading[0]}' is a word of the rule language, so it cannot be a name."
    if not is_formula and (advice := dice_advice(code) or bracket_advice(text)):
        return advice
    for pattern, advice in _ADVICE:
        if is_formula and (pattern, advice) in (
            *_ON_WHOLE_NUMBERS,
            *_ON_DICE,
            *_ON_POOLS,
            *_ON_TABLES,
        ):
            continue
        found = re.search(pattern, code, re.IGNORECASE)
        if found and not (found.lastindex and _is_heading_of(found, is_heading)):
            return found.expand(advice)
    if re.match(r"=(?!=)", rest):
        return "to compare two values, write == in place of =."
    if is_heading and not rest and ":" not in code and re.search(r"[\w)%!]\s*$", code):
        return "it needs a colon (:) at its end."
    if is_formula:
        if words := re.search(rf"\b{_NAME}(?:\s+{_NAME})+", code, re.IGNORECASE):
            return f"a name is one word. Write `{'_'.join(words[0].split())}`."
        return _where(text[:at].strip(), rest, "A formula looks like `100 * won - turns / 2`.")
    example = "A line looks like `total = 1d20 + 5` or `if total >= 10:`."
    return _first_word_advice(text) or _where(text[:at].strip(), rest, example)


def _code(text: str) -> str:
    """Without its labels. Square brackets after a name, = or `in` were meant as a list."""
    return re.sub(r"(?<![^\W\d])(?<!=\s)(?<!in\s)\[[^\[\]]*\]", " ", text)


def _is_heading_of(found: re.Match[str], heading: re.Match[str] | None) -> bool:
    """Whether a pattern took the line's first word, as in `if d20`, for a variable."""
    return heading is not None and found.span(1) == heading.span()


def _first_word_advice(text: str) -> str:
    words = re.match(r"([^\W\d]\w*)(?:\s+([^\W\d]\w*)\s*[-+]?=(?!=))?", text)
    first = words[1].lower() if words else ""
    if first in KEYWORDS or re.match(r"\w+\s*[-+]?=", text):
        return ""
    if keyword := nearest(first, (*_HEADINGS, "stop"), 0.75):
        return f"a line cannot start with '{first}'. Did you mean `{keyword}`?"
    if words and words[2]:
        return f"a name is one word, such as {words[2]} or {words[1]}_{words[2]}."
    if re.match(r"\w+(-\w+)+\s*[-+]?=", text):
        return "a name cannot have a hyphen. Use an underscore (_)."
    return ""


def _where(before: str, rest: str, example: str) -> str:
    if not rest:
        return f"it ends too soon. {example}"
    shown = rest if len(rest) <= 20 else f"{rest[:20]}..."
    if not before:
        return f"it cannot start with `{shown}`."
    return f"`{shown}` cannot come after `{before[-30:]}`. {example}"
