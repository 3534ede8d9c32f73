"""Dice on which dice programs, or players, disagree."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import product

from sims.dice.advice import each_die
from sims.dice.arithmetic import Operator
from sims.dice.doubt import Doubt
from sims.dice.expression import (
    Chain,
    Dice,
    Expression,
    Group,
    Name,
    Number,
    Operation,
    has_dice,
    literal,
    names_in,
    operands_of,
    parts_of,
    sides_of,
    spelled,
)
from sims.dice.odds import kept_ranks
from sims.dice.pool import KEEPING, STATUS, Action, Match, Modifier, Pool

_REROLLS = Action.REROLL_ONCE, Action.REROLL
_KEEPS = Action.KEEP_HIGHEST, Action.KEEP_LOWEST
_DIGIT_DICE = "44", "66", "88", "444", "666", "888"
_DIE_BY_DIE = "write a rule that rolls each die on a line of its own."


def dice_doubts(expression: Expression, numbers: Mapping[str, int]) -> Iterator[Doubt]:
    """`numbers` are the names whose values are known."""
    parts = list(parts_of(expression))
    for part in parts:  # First, since a sum says more about a keep than its last dice do.
        yield from _keep_after_a_sum(part)
    for part in parts:
        if isinstance(part, Dice):
            for check in _digits, _two_rerolls, _two_keeps, _late_reroll, _idle_keep, _lone_count:
                yield from check(part)
        elif isinstance(part, Group):
            yield from _idle_group(part)
        else:
            yield from _sum_after_a_target(part)
            yield from _total_or_count(part, numbers)
            yield from _face_or_total(part)


def _respelled(dice: Dice, **changes: object) -> str:
    return spelled(replace(dice, pool=replace(dice.pool, **changes)))  # type: ignore[arg-type]


def _kept(pool: Pool[Expression]) -> range | None:
    """The ranks of the dice that count, unless a variable decides them."""
    amounts = pool.count, *(keep.amount for keep in pool.keeping)
    if any(literal(amount) is None for amount in amounts):
        return None
    known = pool.map(lambda amount: literal(amount) or 0)
    return kept_ranks(known.count, known.keeping)


def _is_a_total(dice: Expression) -> bool:
    """Whether it adds up several dice."""
    if not isinstance(dice, Dice) or dice.pool.counting:
        return False
    if any(keep.action in _KEEPS and keep.amount == Number(1) for keep in dice.pool.keeping):
        return False
    return (kept := _kept(dice.pool)) is None or len(kept) > 1


def _is_a_sum(part: Expression) -> bool:
    """Whether it adds or subtracts, outside brackets."""
    return isinstance(part, Operation) and part.operator in ("+", "-") and not part.is_bracketed


def _digits(dice: Dice) -> Iterator[Doubt]:
    pool, sides = dice.pool, dice.pool.sides.typed
    if sides not in _DIGIT_DICE:
        return
    if dice.modifiers or not isinstance(pool.count, Number):
        digits = product(range(1, int(sides[0]) + 1), repeat=len(sides))
        as_digits = _respelled(dice, faces=tuple(int("".join(map(str, x))) for x in digits))
    else:
        places = ("*100", "*10", "")[-len(sides) :]
        as_digits = f"({'+'.join(f'{pool.count.value}d{sides[0]}{x}' for x in places)})"
    yield Doubt(
        dice.typed,
        f"d{sides} is a d{sides[0]} for each digit in many games, and one die in dice programs.",
        {
            as_digits: "for the digits",
            _respelled(dice, faces=tuple(range(1, int(sides) + 1))): f"for {sides} sides",
        },
    )


def _two_rerolls(dice: Dice) -> Iterator[Doubt]:
    pool = dice.pool
    rerolls = [one for one in pool.each if one.action in _REROLLS]
    if len(rerolls) < 2:
        return
    others = tuple(one for one in pool.each if one.action not in _REROLLS)
    offers = {_respelled(dice, each=(rerolls[0], *others)): "for the first alone"}
    if all(literal(amount) is not None for amount in pool.amounts()):
        known = pool.map(lambda amount: literal(amount) or 0)
        faces = known.faces or tuple(range(1, known.sides + 1))
        tests = [one for one in known.each if one.action in _REROLLS]
        again = [face for face in faces if any(test.matches(face) for test in tests)]
        rest = tuple(face for face in faces if face not in again)
        if again and rest and (again[-1] < rest[0] or again[0] > rest[-1]):
            is_low = again[-1] < rest[0]
            edge, match = (again[-1], Match.AT_MOST) if is_low else (again[0], Match.AT_LEAST)
            offers = {
                _respelled(dice, each=(Modifier(action, Number(edge), match), *others)): meaning
                for action, meaning in (
                    (Action.REROLL_ONCE, "to reroll any of them once"),
                    (Action.REROLL, "to reroll until none of them shows"),
                )
            }
        elif rest:
            offers |= {_respelled(dice, each=others, faces=rest): "for none of them ever to show"}
    yield Doubt(
        dice.typed,
        "two rerolls are one test in some dice programs, and one after the other in others.",
        offers,
        f"For one after the other, {_DIE_BY_DIE}",
    )


def _two_keeps(dice: Dice) -> Iterator[Doubt]:
    keeping = dice.pool.keeping
    kinds = ["keep" if keep.action in _KEEPS else keep.action for keep in keeping]
    if len(set(kinds)) == len(kinds):
        return
    offers = {}
    if (kept := _kept(dice.pool)) and (count := literal(dice.pool.count)):
        in_turn = {Action.DROP_LOWEST: kept.start, Action.DROP_HIGHEST: count - kept.stop}
        if kept.stop == count or not kept.start:
            in_turn = {_KEEPS[kept.stop < count]: len(kept)}
        keeps = tuple(Modifier(action, Number(amount)) for action, amount in in_turn.items())
        offers[_respelled(dice, keeping=keeps)] = "for one after the other"
    for keep in keeping:
        offers.setdefault(_respelled(dice, keeping=(keep,)), f"for {keep.map(spelled)} alone")
    ends = {keep.action: spelled(keep.amount) for keep in keeping}
    together = ""
    if set(_KEEPS) <= ends.keys():
        plain = _respelled(replace(dice, is_bracketed=False), keeping=(), counting=())
        high, low = ("hand" if ends[end] == "1" else f"hand, {ends[end]}" for end in _KEEPS)
        together = (
            "For the highest and the lowest together, a rule can keep the dice as a pool: "
            f"`hand = roll {plain.replace('!', '!!')}`, and then `highest({high}) + lowest({low})`."
        )
    yield Doubt(
        dice.typed,
        "a second keep or drop picks from what the first left in some dice programs, and from "
        "all the dice in others.",
        offers,
        together,
    )


def _late_reroll(dice: Dice) -> Iterator[Doubt]:
    actions = [one.action for one in dice.modifiers]
    first_keep = next((at for at, action in enumerate(actions) if action in KEEPING), len(actions))
    if {*_REROLLS, Action.EXPLODE} & set(actions[first_keep:]):
        yield Doubt(
            dice.typed,
            "a reroll or ! after a keep acts on all the dice in some dice programs, and on only "
            "the kept ones in others.",
            {spelled(dice): "to roll again before keeping"},
            f"To keep first, {_DIE_BY_DIE}",
        )


def _is_idle(count: int | None, keeping: tuple[Modifier[Expression], ...]) -> bool:
    """Whether a keep would keep everything, or a drop leave nothing."""
    amount = literal(keeping[0].amount) if len(keeping) == 1 else None
    return count is not None and amount is not None and amount >= count > 0


def _idle_keep(dice: Dice) -> Iterator[Doubt]:
    count, keeping = literal(dice.pool.count), dice.pool.keeping
    if not count or not _is_idle(count, keeping):
        return
    amount = literal(keeping[0].amount) or 0
    if keeping[0].action in _KEEPS and amount == count > 1:
        return  # 3d6kh3 is the natural start of a list that goes on to 4d6kh3.
    yield Doubt(
        dice.typed,
        f"{spelled(dice)} has too few dice to choose among.",
        {
            _respelled(dice, count=Number(amount + 1)): "to roll more of them",
            _respelled(dice, keeping=()): "to keep them all",
        },
        "To keep among unlike dice, list them in braces, as in {d6,d8,d12}kh2.",
    )


def _keep_after_a_sum(total: Expression) -> Iterator[Doubt]:
    match total:
        case Operation(Operator.ADD, (left, Dice(pool, is_bracketed=False) as last)) if _is_idle(
            literal(pool.count), pool.keeping
        ):
            terms = sides_of(total)[:-1]
        case _:
            return
    is_plain = [isinstance(term, Dice) and not term.pool.keeping for term in terms]
    dice = [spelled(term) for term, plain in zip(terms, is_plain, strict=True) if plain]
    rest = [f"{term.typed}+" for term, plain in zip(terms, is_plain, strict=True) if not plain]
    if dice:
        whole, keep = _respelled(last, keeping=()), pool.keeping[0].map(spelled)
        group = f"{''.join(rest)}{{{','.join(each_die([*dice, whole]))}}}{keep}"
        yield Doubt(
            total.inner,
            f"{keep} would act on {whole} alone, where it has nothing to choose among.",
            {
                group: "to choose among all the dice",
                f"{left.typed}+{whole}": "to add them all",
            },
        )


def _idle_group(group: Group) -> Iterator[Doubt]:
    if _is_idle(len(group.entries), group.keeping) and any(map(_is_a_total, group.entries)):
        entries, keep = list(map(spelled, group.entries)), group.keeping[0].map(spelled)
        yield Doubt(
            group.typed,
            f"each entry in braces counts as one total, so {keep} has too few to choose among.",
            {
                f"{{{','.join(each_die(entries))}}}{keep}": "to choose among the dice",
                f"({'+'.join(entries)})": "to add them all",
            },
        )


def _lone_count(dice: Dice) -> Iterator[Doubt]:
    if dice.pool.counting and len(_kept(dice.pool) or ()) == 1:
        die, (test,) = _respelled(dice, counting=()), dice.pool.counting
        yield Doubt(
            dice.typed,
            "cs on one die marks a critical range on Roll20, and counts a success in Foundry.",
            {
                die: "for the roll itself",
                f"({die} {test.match or '=='} {spelled(test.amount)})": "for 1 or 0",
            },
        )


def _sum_after_a_target(total: Expression) -> Iterator[Doubt]:
    """`6d10cs>=t-b`. With plain numbers, as in `6d10cs>=8+1`, nobody means a target of 9."""
    match total:
        case Operation(sign, (left, right)) if sign in ("+", "-", "*", "/") and not has_dice(right):
            dice = left
        case _:
            return
    while _is_a_sum(dice):
        dice = operands_of(dice)[-1]
    if not isinstance(dice, Dice) or dice.is_bracketed or not dice.modifiers:
        return
    test = dice.modifiers[-1]
    target, is_count = test.amount, test.action is Action.COUNT
    rest = total.inner.rpartition(dice.typed)[2]
    if isinstance(target, Name):
        is_doubtful = is_count or not rest[0].isspace()
    else:
        is_doubtful = is_count and sign in ("+", "-") and bool(names_in(right))
    if is_doubtful and not target.is_bracketed:
        stem = dice.typed.removesuffix(target.typed)
        yield Doubt(
            dice.typed + rest,
            f"{rest.strip()} could change the target of each die, or the result.",
            {
                f"{stem}({target.typed}{rest})": "for the target",
                f"({dice.typed}){rest}": "for the result",
            },
        )


def _total_or_count(test: Expression, numbers: Mapping[str, int]) -> Iterator[Doubt]:
    """`5d10>=7`, which counts dice on Roll20."""
    match test:
        case Operation(sign, (Dice() as dice, target)) | Chain(
            (sign, *_), (Dice() as dice, target, *_)
        ) if sign in ("==", "<", "<=", ">", ">=") and _is_a_total(dice):
            while _is_a_sum(target):
                target = operands_of(target)[0]  # The 7 of `5d10>=7 + 1`.
            tight = re.search(
                rf"{re.escape(dice.typed)}{sign}\s*{re.escape(target.typed)}", test.typed
            )
        case _:
            return
    face, sides = (
        numbers.get(x.name) if isinstance(x, Name) else literal(x)
        for x in (target, dice.pool.sides)
    )
    if not tight or face is None or dice.is_bracketed or dice.pool.faces == STATUS:
        return
    if face in (dice.pool.faces or range(1, (sides or face) + 1)):
        step = {"<": -1, ">": 1}.get(sign, 0)
        edge = Number(face + step) if isinstance(target, Number) else target
        if step and edge is target:
            edge = Name("", typed=f"({target.typed}{step:+})")
        match_ = {"<": Match.AT_MOST, ">": Match.AT_LEAST, "=": Match.EQUAL}[sign[0]]
        count = _respelled(dice, counting=(Modifier(Action.COUNT, edge, match_),))
        yield Doubt(
            tight[0],
            "without spaces this counts dice on Roll20, but here it would compare their total.",
            {count: "to count dice", f"{dice.typed} {sign} {target.typed}": "for the total"},
        )


def _face_or_total(test: Expression) -> Iterator[Doubt]:
    """`6 in (3d6)`, or `6 not in (3d6)`."""
    match test:
        case Operation(Operator.NOT, (Operation(Operator.IN, (sought, *options), typed=""),)):
            any_die, total = "== 0", "!="
        case Operation(Operator.IN, (sought, *options)) if test.typed:
            any_die, total = ">= 1", "=="
        case _:
            return
    for dice in options:
        if not isinstance(dice, Dice) or not _is_a_total(dice) or dice.is_bracketed:
            continue
        cause = f"this could look for {sought.typed} on any die of {dice.typed}, or as their total."
        if options[1:]:
            singly = ", ".join(each_die([spelled(dice)]))
            offers = {singly: "for any die"} if "," in singly else {}
            yield Doubt(dice.typed, cause, offers | {f"({dice.typed})": "for the total"})
            continue
        face = sought if isinstance(sought, Number | Name) else Name("", typed=f"({sought.inner})")
        count = _respelled(dice, counting=(Modifier(Action.COUNT, face),))
        offers = {
            f"{count} {any_die}": "for any die",
            f"{dice.typed} {total} {sought.typed}": "for the total",
        }
        yield Doubt(test.inner, cause, offers)
