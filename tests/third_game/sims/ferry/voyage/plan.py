from sims.config.schema import Count, Section, Text


class Boat(Section):
    oars: Count = 0


class Plan(Section):
    name: Text | None = None
    rivers: Count
    boat: Boat
