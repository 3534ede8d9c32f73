"""Small random rules that always end, over the variables a, b and c."""

import random
from contextlib import suppress
from dataclasses import replace

from sims.dice.doubt import Ambiguous
from sims.language.ambiguity import refuse_ambiguous
from sims.language.mechanics import WrittenMechanic
from sims.language.parsing import parse_rule
from sims.language.source import Source
from sims.tables.reading import read_table
from tests.sims.language.plain_tables import PASTED

GIVEN = {"n": 2, "c": 1, "luck": "1d2+1"}
METRICS = (("a", "points"), ("b", "points"), ("gold", "gold"), ("won", "chance"))
TABLES = tuple(replace(read_table(rows), name=name) for name, rows in PASTED.items())
_COMPARISONS = "==", "!=", "<", "<=", ">", ">="


class Author:
    def __init__(self, seed, choices):
        self.rng, self.choices, self.loops = random.Random(seed), choices, 0

    endings = "end sunk", "end home"

    def pick(self, *options):
        return self.rng.choice(options)

    def lines(self):
        lines = [self.pick("gold = n", "gold += n"), "b = luck - c", *self.block(2)]
        return [*lines, *self.block(1), "won = a > b", "a += 0"]

    def atom(self):
        if self.rng.random() < 0.25:
            usual = "1d2", "1d3", "2d2", "1d4", "luck", "(n)d2", "(c)d2", "1d(c + 1)", "1d21"
            return self.pick(*usual * 3, "(a)d2", "1d(b)")
        return self.pick(*"aabbcn0123" * 8, "40000", "999999999")

    def sum(self, depth):
        """Unbracketed, so that the precedence is put to the test."""
        if depth <= 0:
            return self.atom()
        left, right = self.sum(depth - 1), self.sum(depth - 2)
        return self.pick(
            *(f"{left} {sign} {right}" for sign in "++--*"),
            f"{left} {self.pick('/', '/', '%')} {self.pick('2', '-3', '1d2', right)}",
            f"-{left}",
            f"abs({left})",
            f"{self.pick('min', 'max')}({left}, {right}, {self.atom()})",
            f"({self.test(depth - 1)})",
            left,
        )

    def test(self, depth):
        left, right = self.sum(depth - 1), self.sum(depth - 1)
        compared = f"{left} {self.pick(*_COMPARISONS)} {right}"
        if depth <= 0:
            return compared
        return self.pick(
            compared,
            left,
            f"{compared} {self.pick(*_COMPARISONS)} {self.sum(depth - 1)}",
            f"{compared} <= {self.atom()} != {self.atom()}",
            f"{left} {self.pick('in', 'not in')} ({self.atom()}, {self.atom()})",
            f"not {self.test(depth - 1)}",
            *(f"{self.test(depth - 1)} {w} {self.test(depth - 1)}" for w in ("and", "or")),
        )

    def under(self, heading, depth):
        return [f"{heading}:", *(f"  {line}" for line in self.block(depth - 1))]

    def block(self, depth):
        return [line for _ in range(self.pick(1, 1, 2)) for line in self.statement(depth)]

    def statement(self, depth):
        kinds = ["set"] * 5 + ["attack", "contest"]
        kinds += ["if", "if", "repeat", "while", *["may"] * 4 * self.choices] * depth
        kind, name = self.rng.choice(kinds), self.pick(*"abc")
        if kind == "if":
            lines = self.under(f"if {self.test(self.pick(1, 2))}", depth)
            for _ in range(self.pick(0, 0, 1, 4)):
                lines += self.under(f"elif {self.test(1)}", 1)
            return lines + self.pick([], self.under("else", depth))
        if kind == "attack":
            gate, hurt = self.pick("", "b > 0 and "), self.pick(name, name, "gold")
            return [f"if {gate}1d3 >= {self.pick('2', name)}:", f"  {hurt} -= 1d2"]
        if kind == "contest":
            return [f"{each} = 1d2 + {self.pick('n', name)}" for each in "ab"]
        if kind == "repeat":
            return self.under(f"repeat {self.pick('2', '1d2', 'min(a, 2)', 'n - 3')}", depth)
        if kind == "while":
            self.loops += 1
            count = f"turn{self.loops}"
            return [
                *self.under(f"while {count} < 2 and ({self.test(1)})", depth),
                f"  {count} += 1",
            ]
        if kind == "may":
            lines = self.under(f"may {self.pick('dare', 'rest')}", depth)
            return lines + self.pick([], self.under("else", depth))
        value = self.pick(self.sum, self.sum, self.test)(self.pick(0, 1, 2))
        changes = [f"{name} {sign} {value}" for sign in ("=", "+=", "-=")]
        changes += [f"{name} = {name} - {self.sum(1)}", f"gold += {value}", "gold = gold - 1 + a"]
        return [self.pick(*changes * 3, "stop", *self.endings)]


class PoolAuthor(Author):
    """Rolls the pool `hand` here and there, and asks about it where others would roll dice."""

    def lines(self):
        return [self.roll(), *super().lines(), f"gold += {self.question()}"]

    def roll(self):
        dice = "2d2", "2d3", "3d2", "(c)d3", "(n)d2", "3d2kh2", "3d2kl2", "{1d2,1d4}", "{(c)d2,1d3}"
        return f"hand = roll {self.pick(*dice, '{1d3,1d2,1d2}kh2')}"

    def question(self):
        number = self.pick(*"12abcn", "1d2", "c + 1", "hand[1]", "matches(hand)")
        die = self.pick("hand", "hand", "hand + 1", "hand % 2")
        return self.pick(
            *(f"{question}(hand)" for question in ("sum", "matches", "straight", "lowest")),
            *[f"count({die} {self.pick(*_COMPARISONS)} {number})"] * 4,
            f"count(hand {self.pick('in', 'not in')} (1, {number}))",
            f"{self.pick('highest', 'lowest')}(hand, {self.pick(number, f'abs({number})')})",
            f"hand[{self.pick('1', '1', '2', 'n', '1d2', 'c')}]",
        )

    def atom(self):
        return self.question() if self.rng.random() < 0.3 else self.pick(*"aabbcn0123")

    def statement(self, depth):
        return [self.roll()] if self.rng.random() < 0.15 else super().statement(depth)


class TableAuthor(Author):
    """Draws a `card` and rolls `today` here and there, and reads them where others roll dice."""

    def lines(self):
        first = ["card = draw deck", self.pick("today = roll sky", "today = sky[n]")]
        last = self.pick("card.worth", "(card == gem)", "(card.hurt > 1)")
        return [*first, *super().lines(), f"gold += {last} + (today == gale)"]

    def question(self):
        row = self.pick("card", "card", "today", "sky[c + 1]", "sky[a]")
        return self.pick(
            *(f"{row}.worth", f"{row}.hurt", f"({row}.worth >= {self.pick(*'12nb')})"),
            f"(card {self.pick('==', '!=')} {self.pick('scrap', 'gem', 'bone')})",
            f"(card {self.pick('in', 'not in')} (gem, bone))",
            f"edge[{self.pick('card', 'gem', 'scrap')}, {self.pick('today', 'gale')}]",
            "left(deck)",
        )

    def atom(self):
        return self.question() if self.rng.random() < 0.3 else self.pick(*"aabbcn0123")

    def statement(self, depth):
        if self.rng.random() < 0.4:
            taking = "card = roll deck", "shuffle deck", "today = roll sky", "today = sky[c]"
            return [self.pick(*["card = draw deck"] * 5, *taking)]
        return super().statement(depth)


def random_rule(seed, choices=False, author=Author):
    """A rule that has a spelling with two meanings is drawn again."""
    author = author(seed, choices)
    while True:
        text = "\n".join(author.lines())
        with suppress(Ambiguous):
            refuse_ambiguous(Source("random", parse_rule(text), GIVEN, dict(METRICS)))
            return text


def mechanic_of(text, goal=None):
    return WrittenMechanic("random", text, tuple(GIVEN.items()), (), METRICS, goal, tables=TABLES)
