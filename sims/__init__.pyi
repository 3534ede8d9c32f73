from .dice.die import Die
from .program.mechanic import Mechanic
from .program.state import State
from .rules import Rules, load_rules
from .values import InputError

__all__ = ["Die", "InputError", "Mechanic", "Rules", "State", "load_rules"]
