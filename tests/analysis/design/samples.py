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
