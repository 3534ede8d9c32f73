"""What the tests of the designer's loop share."""

ROCKY = """
[ship]
type = "hauler"
helm = "rune"
hull = 10
crystals = 2

[[crew]]
name = "Bo"
roles = ["pilot"]
pilot_bonus = 3

[[legs]]
origin = "Bright Core"
destination = "Forge Arm"
hazards = ["rock field"]
"""

LUCK = """
[house_rules.luck]
on = "fatigue"
numbers = { points = 3 }
goal = "-dead"
rule = '''
if spent < points and total < dc:
    may spend_luck:
        spent += 1
        total = 1d20 + bonus
'''
"""

REPAIRS = """
# Ours
[mechanics.repairs]
inputs = { bonus = 5 }
numbers = { dc = 12, needed = 4 }   # to be tuned
metrics = { mended = "chance" }
rule = '''
while successes < needed and failures < 2:   # two strikes
    if 1d20 + bonus >= dc:
        successes += 1
    else:
        failures += 1
mended = successes >= needed
'''
"""
