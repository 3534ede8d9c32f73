"""Compiling decks. A deck is a count for each kind of card that the rule can tell apart.

To draw, lay the cards that remain in a line, kind after kind, and roll a die with a face for each.
"""

from dataclasses import dataclass
from functools import cache, partial

import numpy as np

from sims.dice.arithmetic import Operator
from sims.dice.die import Die
from sims.dice.expression import Name, parts_of
from sims.language.bounds import Bounds
from sims.language.changes import told
from sims.language.expressions import ExpressionCompiler, Value
from sims.language.formulas import Column, applied
from sims.language.kinds import Kinds
from sims.language.source import Source
from sims.language.tree import Block, Call, Deck, Drawing, Line, Rolling, Shuffle, statements_in
from sims.program.nodes import Apply, Varied
from sims.program.state import MEMORY, Changes, State
from sims.program.variables import Variable, VariableKind
from sims.values import InputError

MAX_KINDS = 200
LEFT_IN = " left in "


def name_in_messages(variable: Variable) -> str:
    """All of a deck's counts go by one name."""
    deck = variable.label.rpartition(LEFT_IN)[2]
    return f"the deck {deck}" if variable.kind is VariableKind.CARDS else variable.label


def line_using(block: Block, deck: str) -> Line | None:
    """The first line that draws from this deck, rolls it, counts it or shuffles it."""
    name = Name(deck)
    uses = Drawing((name,)), Rolling((name,)), Call((name,), "left")
    for statement in statements_in(block):
        parts = parts_of(value) if (value := getattr(statement, "value", None)) else ()
        if statement == Shuffle(statement.line, name) or any(part in uses for part in parts):
            return statement.line
    return None


@dataclass(frozen=True)
class _Pile:
    """The cards of one kind, by their names. The `column` counts those that remain."""

    kind: int
    column: str
    cards: tuple[str, ...]


@dataclass(frozen=True)
class _Piles:
    """A whole deck. The column `left` counts all that remain."""

    left: str
    piles: tuple[_Pile, ...]

    @property
    def full(self) -> dict[str, int]:
        counts = {pile.column: len(pile.cards) for pile in self.piles}
        return counts | {self.left: sum(counts.values())}


class DeckCompiler:
    """Adds the steps for decks to those of a `compiler`."""

    def __init__(self, compiler: ExpressionCompiler, source: Source, kinds: Kinds) -> None:
        self._compiler, self._source, self._kinds = compiler, source, kinds
        self._decks: dict[Deck, _Piles] = {}

    def left(self, deck: Deck) -> Value:
        return Value(Column(self._piles(deck).left), Bounds(0, deck.table.cards))

    def shuffle(self, line: Line, deck: Deck) -> None:
        full = self._piles(deck).full
        words = told(self._source.speaker, line, [f"Now it has {_cards(deck.table.cards)}."])
        self._compiler.steps.append(Apply(lambda state, roll: full, {}, lambda *_: words))

    def draw(self, line: Line, variable: str, deck: Deck, *, puts_back: bool) -> None:
        piles, name = self._piles(deck), deck.table.name
        self._compiler.refuse(
            applied(Operator.NOT, Column(piles.left)),
            f"{name} has no cards left. Test `left({name}) > 0` first, or put this line before "
            f"it: `if left({name}) == 0: shuffle {name}`.",
        )
        die, speaker = self._compiler.next_roll(), self._source.speaker
        draw = _Draw(piles, self._source.column(variable), variable, die, puts_back, speaker, line)
        self._compiler.steps.append(Apply(draw.pick, {die: Varied((piles.left,), _die)}, draw.tell))
        if not puts_back:  # A step of its own, so that a deck costs nothing after its last draw.
            self._compiler.steps.append(Apply(draw.take_out))

    def _piles(self, deck: Deck) -> _Piles:
        if deck not in self._decks:
            self._decks[deck] = self._sorted_by_kind(deck)
            self._compiler.scratch |= self._decks[deck].full
        return self._decks[deck]

    def _sorted_by_kind(self, deck: Deck) -> _Piles:
        table, called = deck.table, self._kinds.kind_names
        column = partial(Variable, VariableKind.CARDS, owner=self._source.speaker)
        piles: dict[str, _Pile] = {}
        for kind, rows in self._kinds.members.items():
            ours = (row for row in rows if row.table == table.name)
            if cards := [x.words for x in ours for _ in range(table.rows[x.position].count)]:
                label = f"{called[kind]}{LEFT_IN}{table.name}"
                if label in piles or called[kind] == "cards":  # Rows may share a name.
                    label = f"row {rows[0].position + 1}, {label}"
                piles[label] = _Pile(kind, column(label), tuple(cards))
        if len(piles) > MAX_KINDS:
            raise InputError(
                f"{self._source.place}: it tells {len(piles):,} kinds of card apart in "
                f"{table.name}, which is past the limit of {MAX_KINDS}. Ask less of each card, as "
                "in `card.worth >= 5`."
            )
        return _Piles(column(f"cards{LEFT_IN}{table.name}"), tuple(piles.values()))


@dataclass(frozen=True)
class _Draw:
    """The card's kind goes in the `column`, which the rule calls `variable`."""

    deck: _Piles
    column: str
    variable: str
    die: str
    puts_back: bool
    speaker: str
    line: Line

    def pick(self, state: State, roll: State) -> Changes:
        place = np.array(roll[self.die])
        passed = np.zeros_like(place)
        for pile in self.deck.piles:
            place -= state[pile.column]
            passed += place > 0
        return {self.column: np.take([pile.kind for pile in self.deck.piles], passed)}

    def take_out(self, state: State, roll: State) -> Changes:
        drawn = state[self.column]
        counts = {x.column: state[x.column] - (drawn == x.kind) for x in self.deck.piles}
        return counts | {self.deck.left: state[self.deck.left] - 1}

    def tell(self, before: State, roll: State, after: State) -> str:
        """The state has only the kinds, so the replay remembers which cards remain."""
        decks: dict[str, list[str]] = roll[MEMORY]  # type: ignore[assignment]
        left = self.deck.left
        if before[left] == self.deck.full[left]:
            decks[left] = [card for pile in self.deck.piles for card in pile.cards]
        cards, place = decks[left], int(roll[self.die]) - 1
        card = cards[place] if self.puts_back else cards.pop(place)
        rest = "which goes back" if self.puts_back else f"with {_cards(len(cards))} left"
        return told(self.speaker, self.line, [f"Now {self.variable} is {card}, {rest}."])


@cache
def _die(cards: int) -> Die:
    return Die(np.arange(1, cards + 1), np.full(cards, 1 / cards))


def _cards(count: int) -> str:
    return "1 card" if count == 1 else f"{count:,} cards"
