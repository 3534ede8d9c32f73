from .dice.die import Die
from .engine.mechanic import Mechanic
from .engine.state import State
from .rules import Rules, load_rules
from .values import InputError

__all__ = ["Die", "InputError", "Mechanic", "Rules", "State", "load_rules"]
