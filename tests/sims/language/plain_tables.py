"""Three small tables for the random rules: as plain data, and as a designer would paste them."""

from typing import NamedTuple


class Row(NamedTuple):
    name: str
    worth: int
    hurt: int | str


DECK = [Row("scrap", 1, 0), Row("scrap", 1, 0), Row("gem", 3, "1d2"), Row("bone", 1, 2)]
# For each total of 1d3. The last goes on upward.
SKY = [Row("calm", 0, 0), Row("calm", 0, 0), Row("gale", -2, "1d2")]
EDGE = {"scrap": {"calm": 0, "gale": 4}, "gem": {"calm": -1, "gale": "1d2"}}
NAMES = {row.name for row in (*DECK, *SKY)}

PASTED = {
    "deck": "Count|Find|Worth|Hurt\n2|Scrap|1|-\n0|Relic|9|9\n1|Gem|3|1d2\n1|Bone|1|2",
    "sky": "1d3|Sky|Worth|Hurt\n3+|Gale|-2|1d2\n1-2|Calm||",
    "edge": "Find|Calm|Gale\nScrap|0|4\nGem|-1|1d2",
}
