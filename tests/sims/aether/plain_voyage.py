"""One voyage at a time under the default rules, written from the book with no code of helmsim's."""

import math
from dataclasses import dataclass
from fractions import Fraction

SHIPS = {
    "skiff": ("fast", Fraction(1, 3)),
    "raider": ("fast", 1),
    "lantern ship": ("fast", 1),
    "hauler": ("slow", 1),
    "warship": ("slow", 5),
}
SPEEDS = ["slow", "normal", "fast"]
ACROSS = [{"Forge Arm", "Low Spiral"}, {"Outer Drift", "Dark Rim"}]
HAZARDS = {
    **dict.fromkeys(["hurried dock", "storm dock", "low over city"], 12),
    **dict.fromkeys(["rock field", "wreck field", "aether storm"], 15),
    "narrow gap": 20,
}


@dataclass(eq=False)
class Person:
    sheet: dict
    exhaustion: int = 0

    @property
    def alive(self):
        return self.exhaustion < 6


class Ended(Exception):
    pass


def lane_days(origin, destination, speed):
    if origin == destination:
        row = 3, 2, 1
    elif "Bright Core" in (origin, destination):
        row = 6, 4, 3
    elif {origin, destination} in ACROSS:
        row = 12, 8, 6
    else:
        row = 9, 6, 4
    return row[SPEEDS.index(speed)]


def speed_edge(own, other):
    faster = SPEEDS.index(own) > SPEEDS.index(other)
    return 2 * faster - 2 * ((own, other) == ("slow", "fast"))


class PlainVoyage:
    """`rests` stands for the ship's `rest_when`. Subclasses add house rules in the hooks."""

    def __init__(self, plan, rng, rests=lambda **sees: False):
        self.peak = self.unrepaired = self.number = 0
        self.plan, self.ship, self.rng = plan, plan["ship"], rng
        self.speed, self.burn = SHIPS[self.ship["type"]]
        self.rests, self.days_a_crystal = rests, float(1 / self.burn)
        self.fuel = self.full = self.ship.get("crystals", math.inf) * self.days_a_crystal
        if self.ship.get("short_crew"):
            self.speed = "slow"
        self.crew = [Person(sheet) for sheet in plan.get("crew", [])]
        self.mages = [one for one in self.crew if "mage" in one.sheet["roles"]]
        self.at_helm = self.mages[0] if self.ship["helm"] == "mage" else None
        self.streak = self.clock = self.under_way = self.damage = self.fines = 0

    def sail(self):
        ending = "arrived"
        try:
            for leg in self.plan["legs"]:
                self.number += 1
                self.sail_leg(leg)
        except Ended as mishap:
            ending = str(mishap)
        crystals = 0 if self.at_helm else math.ceil(self.under_way / self.days_a_crystal)
        wages = sum(one.sheet.get("wage", 0) for one in self.crew) * math.ceil(self.clock)
        return {
            ending: 1,
            f"{ending}_on_leg_{self.number}": 1,
            "dead": not all(one.alive for one in self.crew),
            "fined": self.fines > 0,
            "days": self.clock if ending == "arrived" else math.nan,
            "days_out": self.clock,
            "peak_exhaustion": self.peak,
            "exhaustion": max((one.exhaustion for one in self.crew), default=0),
            "crowns": 5 * crystals + self.fines + wages,
            "hull_damage": self.damage,
        }

    def sail_leg(self, leg):
        ends = leg["origin"], leg["destination"]
        left = lane_days(*ends, self.speed)
        left *= (2 if leg.get("off_lane") else 1) * (2 if leg.get("weak_current") else 1)
        dark, charts = "Dark Rim" in ends, leg.get("charts", "none")
        charted = charts == "fresh" or (charts == "old" and not dark)
        self.clock = math.ceil(self.clock)
        if leg.get("refuel") == "full":
            self.fuel = max(self.fuel, self.full)
        else:
            self.fuel += leg.get("refuel", 0) * self.days_a_crystal
        while left > 0:
            if self.at_helm:
                self.take_helm(left)
            left += self.start_day(leg)
            if leg.get("off_lane"):
                total = self.check("navigator", "nav_bonus", advantage=charted)
                left += 0.5 if total < (20 if dark else 15) else 0
            left -= self.make_way(min(left, 1))
            if self.rng.random() < leg.get("patrol_chance", 0):
                self.meet_patrol(leg)
            if self.at_helm:
                self.helm_save()
        for hazard in leg.get("hazards", []):
            if hazard in HAZARDS:
                self.steer(HAZARDS[hazard])
        self.unrepaired = max(0, self.unrepaired - leg.get("repair", 0))
        self.reach_port(leg)
        for _ in range(leg.get("rest_days", 0)):
            self.rest_day()

    def start_day(self, leg):
        return 0

    def reach_port(self, leg):
        pass

    def chase_round(self, band):
        pass

    def check(self, role, bonus, advantage=False):
        face = (
            max(self.rng.randint(1, 20), self.rng.randint(1, 20))
            if advantage
            else self.rng.randint(1, 20)
        )
        for one in self.crew:
            if one.alive and role in one.sheet["roles"]:
                return face + one.sheet.get(bonus, 0) - 2 * one.exhaustion
        return face

    def take_helm(self, left):
        seat = self.mages.index(self.at_helm)
        relief = [one for one in self.mages[seat + 1 :] + self.mages[:seat] if one.alive]
        rest_every = self.ship.get("rest_every")
        if relief and (not self.at_helm.alive or self.streak >= (rest_every or 3)):
            self.at_helm, self.streak = relief[0], 0
        elif not self.at_helm.alive:
            raise Ended("stranded")
        elif rest_every and self.streak >= rest_every:
            self.rest_day()
        while self.rests(
            exhaustion=self.at_helm.exhaustion, streak=self.streak, days_left=math.ceil(left)
        ):
            self.rest_day()
        self.streak += 1

    def rest_day(self):
        self.clock += 1
        self.streak = 0
        self.heal(self.mages)

    def heal(self, people):
        for one in people:
            if one.alive:
                one.exhaustion = max(0, one.exhaustion - 1)

    def make_way(self, time):
        sailed = time
        if not self.at_helm and "crystals" in self.ship:
            sailed = min(time, self.fuel)
            self.fuel -= sailed
        self.under_way += sailed
        self.clock += sailed
        if sailed < time:
            raise Ended("stranded")
        return sailed

    def helm_save(self):
        mage = self.at_helm
        if self.streak > 3:
            total = self.rng.randint(1, 20) + mage.sheet.get("con_save", 0) - 2 * mage.exhaustion
            mage.exhaustion += total < 10 + self.streak - 3
            self.peak = max(self.peak, mage.exhaustion)
        self.heal([one for one in self.mages if one is not mage])

    def meet_patrol(self, leg):
        if self.ship.get("runs_from_patrols") and self.escapes(leg):
            return
        licence = self.ship.get("licence", "real")
        if licence == "none" or (
            licence == "fake" and self.check("talker", "deception_bonus") < 15
        ):
            self.fines += 500

    def escapes(self, leg):
        chaser = leg.get("patrol_ship", "normal")
        chaser = SHIPS[chaser][0] if chaser in SHIPS else chaser
        band = 1
        while 0 <= band <= 2:
            ours = self.check("pilot", "pilot_bonus") + speed_edge(self.speed, chaser)
            theirs = (
                self.rng.randint(1, 20)
                + leg.get("patrol_bonus", 0)
                + speed_edge(chaser, self.speed)
            )
            self.chase_round(band)
            if theirs > ours:
                band -= 1
            elif ours - theirs >= 5:
                band += 1
        return band > 2

    def steer(self, dc):
        short = dc - self.check("pilot", "pilot_bonus")
        if short > 0:
            self.suffer(sum(self.rng.randint(1, 10) for _ in range(4 if short >= 5 else 2)))

    def suffer(self, damage):
        self.damage += damage
        self.unrepaired += damage
        if self.unrepaired >= self.ship.get("hull", math.inf):
            raise Ended("wrecked")
