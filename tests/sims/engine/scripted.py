"""Small processes for the engine's tests, each given as a function of a crowd."""

from collections.abc import Callable
from dataclasses import dataclass

from sims import Die
from sims.engine.mechanic import Process

COIN, D4, D6 = Die.coin(0.5), Die.parse("1d4"), Die.parse("1d6")


@dataclass(frozen=True)
class Scripted(Process):
    """The `columns` start at 0, and those that are `shown` are metrics."""

    script: Callable
    columns: str = "x"
    shown: str = "x"
    counted: str = ""
    is_linear: bool = True

    @property
    def start(self):
        return dict.fromkeys(self.columns.split(), 0)

    @property
    def tallies(self):
        return tuple(self.counted.split())

    @property
    def results_are_linear(self):
        return self.is_linear

    def run(self, crowd):
        self.script(crowd)

    def results(self, end):
        return {name: end[name] for name in self.shown.split()}


def add(name, die):
    return lambda crowd: crowd.apply(lambda now, roll: {name: now[name] + roll.die}, {"die": die})


def put(**values):
    return lambda crowd: crowd.assign(values)


def count(name, die):
    return lambda crowd: crowd.apply(lambda now, roll: {name: roll.die}, {"die": die})


def in_turn(*parts):
    return lambda crowd: [part(crowd) for part in parts]


def loop(going, *parts, **options):
    return lambda crowd: crowd.repeat(going, in_turn(*parts), **options)


def when(condition, *parts):
    return lambda crowd: crowd.when(condition, in_turn(*parts))


def may(name, *parts, otherwise=None):
    return lambda crowd: crowd.may(name, in_turn(*parts), otherwise)


def stage(label, *parts):
    return lambda crowd: crowd.stage(in_turn(*parts), label)


def stop(crowd):
    crowd.stop()
