"""Small processes for the engine's tests, each given as a function of a builder."""

from collections.abc import Callable
from dataclasses import dataclass

from sims import Die
from sims.program.nodes import Choose, Pick, Side
from sims.program.process import Process

COIN, D4, D6 = Die.coin(0.5), Die.parse("1d4"), Die.parse("1d6")


@dataclass(frozen=True)
class Scripted(Process):
    """The `columns` start at 0, and those that are `shown` are metrics."""

    script: Callable
    columns: str = "x"
    shown: str = "x"
    counted: str = ""
    has_records: bool = False

    @property
    def start(self):
        return dict.fromkeys(self.columns.split(), 0)

    @property
    def tallies(self):
        return tuple(self.counted.split())

    def run(self, builder):
        self.script(builder)

    def results(self, end):
        return {n: end[n] if self.has_records else end[n].copy() for n in self.shown.split()}


def add(name, die):
    return lambda builder: builder.apply(
        lambda now, roll: {name: now[name] + roll.die}, {"die": die}
    )


def put(**values):
    return lambda builder: builder.assign(values)


def count(name, die):
    return lambda builder: builder.apply(lambda now, roll: {name: roll.die}, {"die": die})


def in_turn(*parts):
    return lambda builder: [part(builder) for part in parts]


def loop(going, *parts, **options):
    return lambda builder: builder.repeat(going, in_turn(*parts), **options)


def when(condition, *parts):
    return lambda builder: builder.when(condition, in_turn(*parts))


def may(name, *parts, otherwise=None):
    return lambda builder: builder.may(name, in_turn(*parts), otherwise)


def pick(name, low, high, side=Side.PLAYER):
    return Pick(name, name, lambda now: (low(now), high(now)), side)


def choose(*arguments):
    return secretly(pick(*arguments))


def secretly(*picks):
    return lambda builder: builder.add(Choose(picks))


def stage(label, *parts):
    return lambda builder: builder.stage(in_turn(*parts), label)


def stop(builder):
    builder.stop()
