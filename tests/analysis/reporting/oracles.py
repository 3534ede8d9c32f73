"""For each kind of sentence in the report, a check that shares no code with what wrote it."""

import math
import re
from itertools import combinations, pairwise
from pathlib import Path

import analysis
from sims import load_rules

ORACLES = {}
# A figure as the report words it: 28.5%, about 3 days, under 0.000001%, infinitely many rounds.
FIGURE = r"((?:about |under |over )?-?[\d,.]*\d(?:e[-+]\d+)?%?|infinitely many)"
_UNIT = r"(?: [A-Za-z]+)*?"
_NIGHTS = {"nights give no rest": "none", "each night heals": "heals"}
_NIGHTS["each night resets the count"] = "resets"


def says(text, value):
    """Whether a figure is this value, to the digits that it shows."""
    if text == "infinitely many":
        return math.isinf(value)
    digits = re.search(r"-?[\d,.]*\d(e[-+]\d+)?", text)[0].replace(",", "")
    value *= 100 if text.endswith("%") else 1
    if text in ("0%", "100%", "0"):
        return abs(float(digits) - value) < 1e-9
    step = 0.01 * abs(value) if "e" in digits else 10 ** -len(digits.partition(".")[2])
    slack = 1 if text.startswith(("under", "over")) else 0.5001
    return abs(float(digits) - value) <= slack * step


class Game:
    """Asks the public functions, under the variant as the designer wrote it."""

    def __init__(self, variant, trials):
        self.rules, self.trials = load_rules(variant), trials

    def all(self, study, metric, **given):
        table = analysis.ask(study, rules=self.rules, trials=self.trials, workers=1, **given)
        rows = table[table["metric"] == metric]
        return list(rows["exact"].fillna(rows["estimate"]))

    def __call__(self, study, metric, **given):
        (value,) = self.all(study, metric, **given)
        return value

    def region(self, title):
        return next(name for name in self.rules.regions if name == title.lower().replace(" ", "_"))

    def are_across(self, *ends):
        touching = [set(pair) for pair in self.rules.travel.neighbours]
        return set(ends) not in touching and all(self.rules.regions[end] != "core" for end in ends)

    @property
    def crossing(self):
        return math.ceil(self.rules.travel.across["slow"])


def oracle(pattern):
    """# in the pattern stands for a figure with any unit. The check gets the groups."""

    def register(check):
        ORACLES[re.compile(pattern.replace("#", FIGURE + _UNIT))] = check
        return check

    return register


def plainly(pattern, *questions):
    """A sentence whose figures are these answers, in order."""

    def check(game, *figures):
        for text, (study, metric, given) in zip(figures, questions, strict=True):
            assert says(text, game(study, metric, **given))

    oracle(pattern)(check)


plainly(
    "A fast ship escapes a slow one # of the time; the other way round, #",
    ("chase", "escaped", {"runner": "fast", "chaser": "slow"}),
    ("chase", "escaped", {"runner": "slow", "chaser": "fast"}),
)
plainly(
    "A chase between equal ships lasts # on average, with the odds unmoved in #, "
    "and # of chases are comebacks",
    ("chase", "rounds", {}),
    ("chase", "idle_rounds", {"pacing": "escaped"}),
    ("chase", "comeback", {"pacing": "escaped"}),
)
plainly(r"A rock field costs a \+4 pilot # on average", ("hazard", "damage", {"pilot_bonus": 4}))
plainly(
    r"Over three stops, a \+4 talker is fined # of the time",
    ("patrol", "fined", {"deception_bonus": 4, "stops": 3}),
)
plainly(
    "Void travel takes # at level 1 with a minor helm, and # at level 8 with a major one",
    ("void", "days", {}),
    ("void", "days", {"navigator_level": 8, "helm": "major"}),
)
plainly(
    "At level 8 with a major helm, a fold takes # and the void takes #",
    *(("fold", name, {"navigator_level": 8, "helm": "major"}) for name in ("days", "void_days")),
)


def before_and_after(values, one, other):
    assert one != other
    assert says(one, values[0])
    assert says(other or one, values[1])


@oracle(r"A \+4 thief opens a lock # of the time (?:in one try or five|at one try, and # in five)")
def lock(game, *figures):
    before_and_after(game.all("lock", "opened", bonus=4, tries="1,5"), *figures)


@oracle("With equal crews, # escape with or without one more point of speed()")
@oracle("With equal crews, one more point of speed takes escapes from # to #")
def race(game, *figures):
    before_and_after(game.all("race", "escaped", runner_speed="4,5"), *figures)


@oracle("With or without a rest day after every 6, # of lone mages die()")
@oracle("A rest day after every 6 takes a lone mage's deaths from # to #")
def rest(game, *figures):
    deaths = game.all("fatigue", "dead", days=game.crossing, con_save=2, rest_every="never,6")
    before_and_after(deaths, *figures)


@oracle("In #, # of mages die under (?:either edition|the 2024 rules and # under 2014's)")
def editions(game, days, *figures):
    vary = {"exhaustion.edition": "2024,2014"}
    before_and_after(game.all("fatigue", "dead", days=days, con_save=2, vary=vary), *figures)


@oracle("(On every reading|Depending on the reading), the cost of # is (.+)")
def nights(game, opening, days, costs):
    vary = {"fatigue.nightly_rest": "none,heals,resets"}
    values = game.all("fatigue", "exhaustion", days=days, con_save=2, vary=vary)
    figures = re.findall(FIGURE, costs)
    assert all(any(says(text, value) for text in figures) for value in values)
    assert all(any(says(text, value) for value in values) for text in figures)
    assert (len(figures) == 1) == opening.startswith("On")


@oracle(r"Equal ships escape # of the time from (\w+)(?:\. (.+))?")
def escape(game, chance, band, edge):
    assert says(chance, game("chase", "escaped", start=band))
    assert game("chase", "escaped", start=band) == game("chase", "escaped")
    if edge is None:
        return
    if edge.startswith("Neither"):
        assert game("chase", "escaped") == 0.5
        return
    is_runner_behind = "chaser's built-in" in edge or "the runner still" in edge
    bonus, sign = ("runner_bonus", 1) if is_runner_behind else ("chaser_bonus", -1)
    leads = [sign * (odds - 0.5) for odds in game.all("chase", "escaped", **{bonus: "0..10"})]
    points = int(re.findall(r"\d+", edge)[-1])
    assert max(leads[:points]) < 0
    assert (leads[points] == 0, leads[points] > 0) == ("exactly" in edge, "between" in edge)


@oracle(r"As written, ([^.]+)\. The book gives .* takes it that (.+), and that (.+)")
def as_written(game, gaps, capture, night):
    never = game("chase", "caught", runner="slow", set="chase.capture=never")
    tired = game("fatigue", "exhausted", days=30, con_save=-5, set="fatigue.nightly_rest=resets")
    assert ("no chase ends" in gaps, "no mage ever" in gaps) == (never == 0, tired == 0)
    captures = {"a": "win_at_close", "reaching": "reach_close", "there": "never"}
    assert captures[capture.split()[0]] == game.rules.chase.capture
    assert _NIGHTS[night] == game.rules.fatigue.nightly_rest


@oracle(
    r"A lone \+2 mage who never rests (?:dies on # of slow crossings; with well-timed rests, on #"
    r"|survives every slow crossing)"
    r"(?:\. After # the mage averages # of Exhaustion if (.+), as read here\. It is ([^A-Z]+)"
    r"(?:\. A day off after every (\d* ?helm days?) avoids every save)?(?:\. (If the crew.+))?)?"
)
def crossing(game, dead, at_best, days, levels, night, others, free, best):
    trip = {"days": game.crossing, "con_save": 2}
    assert says(dead or "0%", game("fatigue", "dead", **trip))
    assert not dead or says(at_best, game("voyage", "dead", file=lone_crossing(game)))
    if days is None:
        return
    assert (int(days), _NIGHTS[night]) == (game.crossing, game.rules.fatigue.nightly_rest)
    assert says(levels, game("fatigue", "exhaustion", **trip))
    readings = re.findall(rf"{FIGURE} levels? \({FIGURE} die\) if ([a-z ]+)", others)
    assert len(readings) == 2
    for *figures, words in readings:
        edit = {"fatigue.nightly_rest": _NIGHTS[words]}
        for text, metric in zip(figures, ("exhaustion", "dead"), strict=True):
            assert says(text, game("fatigue", metric, **trip, set=edit))
    if free:
        free = int(free.split()[0].replace("helm", "1"))
        assert (
            game("fatigue", "peak_exhaustion", days=game.crossing, con_save=-50, rest_every=free)
            == 0
        )
    assert not dead or verify(best, game)


def lone_crossing(game):
    ends = next(pair for pair in combinations(game.rules.regions, 2) if game.are_across(*pair))
    Path("mine.toml").write_text(
        'goal = "100 * arrived - 100 * dead - days_out"\n'
        'ship = { type = "warship", helm = "mage", rest_when = "best" }\n'
        'crew = [{ roles = ["mage"], con_save = 2 }]\n'
        f'legs = [{{ origin = "{ends[0]}", destination = "{ends[1]}" }}]'
    )
    return "mine.toml"


@oracle(r"If the crew rests .* \+2 mage dies on # of slow crossings \(#\), and they last #")
def best_rest(game, dead, helm_days, days):
    assert int(helm_days) == game.crossing
    assert says(dead, game("voyage", "dead", file=lone_crossing(game)))
    assert says(days, game("voyage", "days_out", file=lone_crossing(game)))


@oracle(
    r'Off the lanes, (?:"(.+)" is really #(?: to #)? times|a trip takes just ([^.]+(?:\.\d[^.]+)?))'
    r"(?:\. That is for 6 lane days and navigators from \+0 to \+9, with any charts, .*)?"
)
def off_lane(game, planned, least, most, just):
    trips = {"nav_bonus": "0..9", "charts": "none,old,fresh", "dark_rim": "no,yes"}
    ratios = [days / 6 for days in game.all("navigation", "days", lane_days=6, **trips)]
    factor = float((planned or just).split()[0].replace("twice", "2"))
    assert factor == game.rules.navigation.off_lane_factor
    assert bool(just) == (max(ratios) == factor)
    assert just or (says(least, min(ratios)) and says(most or least, max(ratios)))


@oracle(
    r"(Fuel is nearly free: a|A) hauler crosses the galaxy for #(?:\. That is the cheapest way "
    r"on the lanes from (.+) to (.+): # lane days?[^.]*\. One fine is #"
    r"(?:\. .* at a wage under #)?)?"
)
def fuel(game, opening, crowns, start, end, days, fine, wage):
    regions = list(game.rules.regions)
    ends = next(pair for pair in combinations(regions, 2) if game.are_across(*pair))
    ends = (game.region(start), game.region(end)) if start else ends
    assert game.are_across(*ends)
    legs = iter(game.all("route", "days", origin=regions, destination=regions, ship="hauler"))
    way = {(a, b): next(legs) for a in regions for b in regions}
    for stop in regions:
        way = {(a, b): min(way[a, b], way[a, stop] + way[stop, b]) for a, b in way}
    cost = game("fuel", "crowns", lane_days=way[ends])
    assert says(crowns, cost)
    assert ("free" in opening) == (cost < game.rules.patrol.fine / 5)
    if start:
        assert says(days, way[ends])
        assert says(fine, game.rules.patrol.fine)
        assert bool(wage) == bool(free := game.rules.fatigue.free_days)
    if wage:
        helm_days = math.ceil(round(way[ends], 9))
        tires = game.rules.fatigue.nightly_rest != "resets"
        assert says(wage, cost / (helm_days + tires * len(range(free, helm_days, free))))


@oracle(
    r"Going through the (.+) is (quicker than|never slower than|as quick as) going straight across"
    r"(?:\. In lane days from (.+) to (.+): (.+))?"
)
def via_core(game, core, verdict, start, end, times):
    core, pairs = game.region(core), combinations(game.rules.regions, 2)
    assert game.rules.regions[core] == "core"
    for a, b in (pair for pair in pairs if game.are_across(*pair)):
        straight, first, second = (
            game.all("route", "days", origin=x, destination=y, ship="slow,normal,fast")
            for x, y in [(a, b), (a, core), (core, b)]
        )
        through = [x + y for x, y in zip(first, second, strict=True)]
        saved = [x - y for x, y in zip(straight, through, strict=True)]
        assert min(saved) >= 0
        assert ("quicker" in verdict, "as quick" in verdict) == (all(saved), not any(saved))
    if times:
        assert game.are_across(game.region(start), game.region(end))
        assert list(map(float, re.findall(r"[\d.]+(?= against)", times))) == through
        assert list(map(float, re.findall(r"[\d.]+(?= at)", times))) == straight


@oracle(
    "At skill 50, an odd number of challenge checks is worse than the even number below it"
    r"(?:\. The chance of a complication is #, # and # for 2, 3 and 4 checks, .* up to 8)?"
)
def odd_checks(game, *figures):
    odds = dict(enumerate(game.all("challenge", "complication", skill=50, checks="1..8"), 1))
    assert all(odds[checks] > odds[checks - 1] for checks in (3, 5, 7))
    assert not figures[0] or all(map(says, figures, [odds[2], odds[3], odds[4]]))


@oracle(
    r"At skill 50, (?:past (\d+) helpers?, more of them|helpers) slow the ship"
    r"(?:\. A push gains # with \d+ and # with 10\. Helpers act .*)?"
)
def helpers(game, most, best, last):
    gains = game.all("push", "speed_gain", skill=50, helpers=range(int(most or 0), 11))
    assert all(fewer > more for fewer, more in pairwise(gains))
    assert gains[0] == max(game.all("push", "speed_gain", skill=50, helpers="0..10"))
    assert not best or (says(best, gains[0]) and says(last, gains[-1]))


@oracle(r"(?:The void table ([^.]+)|Free Turns have two sources)\. .* We use the Bonus")
def void_table(game, faults):
    given = set(game.all("push", "ship_rating", navigator_level="1..8", helm="minor,major"))
    listed = set(game.rules.void.table_ratings)
    for verb, ratings in ("lists", listed - given), ("omits", given - listed):
        told = re.search(rf"{verb} SR (.+?), which", faults or "")
        assert set(map(int, re.findall(r"\d+", told[1] if told else ""))) == ratings


@oracle("No number weighs more on a skiff's escape than “(.+)”")
def weightiest(game, words):
    ships = {"runner": "skiff", "chaser": "warship"}
    settings = analysis.rules(rules=game.rules)
    numbers = settings[settings["value"].str.fullmatch(r"\d+")]
    own = tuple(rule.name for rule in game.rules.house_rules)
    moves = {}
    for row in numbers[numbers["key"].str.startswith(("chase", *own))].itertuples():
        steps = {row.key: [max(0, int(row.value) - 1), int(row.value) + 1]}
        odds = game.all("chase", "escaped", **ships, vary=steps)
        moves[row.meaning] = max(abs(each - game("chase", "escaped", **ships)) for each in odds)
    named = next(size for meaning, size in moves.items() if meaning.rstrip(".") in words)
    assert math.isclose(named, max(moves.values()), abs_tol=1e-9)


def verify(sentence, game):
    """Check a sentence, and say whether any oracle knew its kind."""
    for pattern, check in ORACLES.items():
        if match := pattern.fullmatch(sentence.removesuffix(".")):
            check(game, *(group or None for group in match.groups()))
            return True
    return False
