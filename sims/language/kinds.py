"""Which rows of a table a rule can tell apart. Those that it cannot are one kind, and one state."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from sims.dice.expression import Name, parts_of
from sims.language.lookups import Lookup
from sims.language.symbols import Symbol, Symbols
from sims.language.tree import Block, expressions_in

_MOST_NAMED = 3


@dataclass(frozen=True)
class Kinds:
    """`members` lists the symbols of each kind. A kind goes by the code of its first."""

    codes: Mapping[Symbol, int]
    members: Mapping[int, tuple[Symbol, ...]]

    @staticmethod
    def of(block: Block, symbols: Symbols) -> "Kinds":
        codes, questions = symbols.codes, list(_questions(block, symbols))
        alike: dict[object, list[Symbol]] = {}
        for symbol, code in codes.items():
            answers = tuple(question.entries[code] for question in questions)
            alike.setdefault((symbol.table or symbol, answers), []).append(symbol)
        return Kinds(codes, {codes[kind[0]]: tuple(kind) for kind in alike.values()})

    @property
    def kind_of(self) -> list[int]:
        """For each code, that of its kind."""
        kinds = {symbol: kind for kind, symbols in self.members.items() for symbol in symbols}
        return [0, *(kinds[symbol] for symbol in self.codes)]

    @property
    def names(self) -> tuple[str, ...]:
        """What each code is called."""
        return ("not set", *(symbol.words for symbol in self.codes))

    @property
    def kind_names(self) -> tuple[str, ...]:
        """What the kind of each code is called."""
        called = {kind: _either(symbols) for kind, symbols in self.members.items()}
        return tuple(called.get(kind, "not set") for kind in self.kind_of)


def _questions(block: Block, symbols: Symbols) -> Iterator[Lookup]:
    """All that the rule asks of the variables that hold names."""
    for part in (part for value in expressions_in(block) for part in parts_of(value)):
        match part:
            case Lookup((Name(name),)) if name in symbols.held:
                yield part


def _either(symbols: tuple[Symbol, ...]) -> str:
    names = list(dict.fromkeys(symbol.words for symbol in symbols))
    if len(names) > _MOST_NAMED:
        return f"{names[0]} or one of {len(names) - 1} like it"
    return " or ".join(names)
