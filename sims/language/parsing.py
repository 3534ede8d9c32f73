"""From a rule's text to its tree."""

from dataclasses import replace
from functools import lru_cache

from sims.language.grammar import Otherwise, Parsed, parse_line
from sims.language.lines import Outline, outline
from sims.language.moments import RULE
from sims.language.tree import Block, If, Line, May, Statement
from sims.values import about


@lru_cache(maxsize=128)
def parse_rule(text: str, part: str = RULE) -> Block:
    return _block(outline(text, part))


def _block(entries: list[Outline]) -> Block:
    block: list[Statement] = []
    for entry in entries:
        with about(entry.line):
            parsed = parse_line(entry.line.text)
        body = _body(entry, parsed)
        if parsed.heading is None:
            block.extend(body)
        elif isinstance(parsed.heading, Otherwise):
            block.append(_joined(block.pop() if block else None, entry.line, parsed.heading, body))
        else:
            block.append(replace(parsed.heading, line=entry.line, body=body))
    return tuple(block)


def _body(entry: Outline, parsed: Parsed) -> Block:
    """The line's own action, or else the block under it."""
    if parsed.action is None:
        if not entry.under:
            raise entry.line.mistake("nothing is indented under it. Indent the lines of its block.")
        return _block(entry.under)
    if entry.under:
        raise entry.under[0].line.mistake(
            f"it is indented, but line {entry.line.number} does not open a block by ending in a "
            "colon. Line it up with that line."
        )
    return (replace(parsed.action, line=entry.line),)


def _joined(above: Statement | None, line: Line, heading: Otherwise, body: Block) -> Statement:
    if heading.value is None:
        if isinstance(above, If | May) and not above.otherwise:
            return replace(above, otherwise=body)
        raise line.mistake("`else` must be in line with an `if` or a `may` that has no other.")
    if isinstance(above, If) and not above.otherwise:
        return replace(above, others=(*above.others, If(line, heading.value, body)))
    raise line.mistake("`elif` must be in line with an `if`, and come before its `else`.")
