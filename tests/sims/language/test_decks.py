"""Tables and decks in a designer's rules."""

import math
import random
import re
import tomllib

import icepool
import pytest
from pytest import approx

from sims import InputError, load_rules
from sims.rules import rules_from
from sims.simulate.model import Model
from sims.simulate.replay import retell
from sims.solve.policy import policy_of
from tests.sims.language.written import playing, solved
from tests.support import ROOT, assert_conforms, exact, house_rule, process, slow

TABLETOP = ROOT / "tests" / "tabletop.toml"
TABLES = tomllib.loads(TABLETOP.read_text("utf-8"))["tables"] | {
    "rating": {"rows": "Level | Speed\n1-2 | 2\n3-5 | 3\n6+ | 4"}
}


def mechanic(rule, deck=None, **table):
    """It reports x. Its lines may be parted by semicolons."""
    tables = TABLES | ({"deck": {"rows": deck}} if deck else {})
    table = {"rule": rule.replace("; ", "\n"), "metrics": {"x": "points"}} | table
    return rules_from({"tables": tables, "mechanics": {"m": table}}, "ours").mechanics["m"]


def numbered(cards):
    return "Count | Card | Rank\n" + "".join(f"1 | Card {n} | {n}\n" for n in range(1, cards + 1))


@pytest.mark.parametrize(
    ("name", "inputs", "answers"),
    [
        ("passage", {}, {"sunk": 0.026432290, "days": 5.906206343, "storms": 0.164061287}),
        ("passage", {"season": 2}, {"sunk": 0.271185979}),
        ("scavenge", {}, {"haul": 9.716666667}),
    ],
)
def test_known_answers(name, inputs, answers):
    known = load_rules(TABLETOP).mechanics[name]
    means = solved(known, **inputs)
    assert {metric: means[metric] for metric in answers} == approx(answers, abs=1e-9)
    assert_conforms(playing(known, **inputs), trials=4_000, distributions=False)


@pytest.mark.parametrize(
    ("rule", "mean"),
    [
        ("a = draw wreckage; b = draw wreckage; x = a == b", (30 + 6 + 2) / 110),
        ("a = roll wreckage; b = roll wreckage; x = a == b", (36 + 9 + 4) / 121),
        ("a = draw wreckage; b = roll wreckage; x = a == b", (30 + 6 + 2) / 110),
        ("a = draw wreckage; shuffle wreckage; b = draw wreckage; x = a == b", 49 / 121),
        (
            "burnt = draw wreckage; a = roll wreckage; x = left(wreckage) + (a == leech)",
            10 + 2 / 11,
        ),
        ("while left(wreckage):;   a = draw wreckage;   x += a.worth", 21),
        ("a = draw wreckage; hand = roll 2d6; x = count(hand > left(wreckage) - 6)", 2 / 3),
        ("x = weather.storm.damage - weather[storm].damage != 0", 1 - 0.067),
        ("x = rating[1d6].speed + edge[go_dark, pursue]", 17 / 6 + 6),
        ("shuffle = 2; draw = 3; left = 4; x = shuffle + draw + left", 9),
    ],
)
def test_closed_forms(rule, mean):
    assert solved(mechanic(rule))["x"] == approx(mean)


def test_a_row_with_no_cards_never_comes_up():
    deck = "Count | Card | N\n0 | A | 100\n1 | B | 1\n0 | C | 100\n2 | E | 4\n0 | F | 100"
    for verb in "roll", "draw":
        assert solved(mechanic(f"card = {verb} deck; x = card.n", deck))["x"] == approx(3)


def random_question(rng):
    """A deck, a rule, and the distribution of its answer by icepool."""
    counts = {rank: rng.randint(1, 6) for rank in rng.sample(range(1, 10), rng.randint(2, 5))}
    size, mark = rng.randint(1, min(5, sum(counts.values()))), rng.choice(list(counts))
    hand = icepool.Deck(counts).deal(size).expand()
    line, answer = rng.choice(
        [
            ("x += card.rank", sum),
            ("x = max(x, card.rank)", max),
            (f"x += card.rank >= {mark}", lambda cards: sum(card >= mark for card in cards)),
            (f"x += card == rank_{mark}", lambda cards: cards.count(mark)),
            ("x += card.rank % 2 * card.rank", lambda cards: sum(n for n in cards if n % 2)),
        ]
    )
    deck = "Count|Card|Rank\n" + "".join(f"{n}|Rank {rank}|{rank}\n" for rank, n in counts.items())
    return deck, f"repeat {size}:;   card = draw deck;   {line}", hand.map(answer, star=False)


@pytest.mark.parametrize("batch", [0, *map(slow, range(1, 5))])
def test_icepool_agrees_on_random_hands(batch):
    for seed in range(12 * batch, 12 * batch + 12):
        deck, rule, truth = random_question(random.Random(seed))
        model = Model(mechanic(rule, deck).process())
        found = model.solve().histograms.get("x") or model.tally_distribution("x")
        chances = zip(found.values, found.weights / found.total, strict=True)
        assert {value: chance for value, chance in chances if chance > 1e-15} == approx(
            {value: float(truth.probability(value)) for value in truth.outcomes()}
        ), (deck, rule)


def test_cards_that_a_rule_cannot_tell_apart_cost_no_more_states_than_one_kind():
    rule = "repeat 12:;   may rest: stop;   card = draw deck;   x += 3 * (card.rank > 150) - 1"
    decks = numbered(200), "Count | Card | Rank\n150 | Low | 1\n50 | High | 200"
    many, two = (playing(mechanic(rule, deck, goal="x")) for deck in decks)
    assert policy_of(many).table.size == policy_of(two).table.size < 400
    assert Model(many).solve().means["x"] == approx(Model(two).solve().means["x"])


def test_a_deck_of_200_is_exact():
    rule = "repeat 30:;   card = draw deck;   if card.rank <= 10: stop; x = 1"
    expected = math.comb(190, 30) / math.comb(200, 30)
    assert solved(mechanic(rule, numbered(200)))["x"] == approx(expected)


def test_too_many_kinds_of_card_are_refused():
    with pytest.raises(InputError, match="201 kinds of card apart in deck"):
        solved(mechanic("card = draw deck; x = card.rank", numbered(201)))


def test_a_replay_names_each_card_once_between_shuffles():
    rule = "repeat 2:;   shuffle deck;   repeat 9:;     card = draw deck;     x += card.rank > 4"
    story = "\n".join(retell(mechanic(rule, numbered(9)).process(), 1, 0)[0])
    told = re.findall(r"card is Card (\d), with (\d) cards? left.\n.*Now x is (\d+)", story)
    ranks, left, totals = ([int(n) for n in column] for column in zip(*told, strict=True))
    assert sorted(ranks[:9]) == sorted(ranks[9:]) == list(range(1, 10)) != ranks[:9]
    assert left == [*range(8, -1, -1)] * 2
    assert totals == [sum(rank > 4 for rank in ranks[: n + 1]) for n in range(18)]


def test_a_replay_names_the_row_even_where_the_rule_cannot_tell():
    rolled = mechanic("today = roll weather; x = today == storm").process()
    names = {2: "Becalmed", 5: "Fair", 10: "Gale", 12: "Storm"}
    for trial in range(20):
        total, name = re.search(r"Rolled (\d+).* is (\w+)", retell(rolled, 1, trial)[0][0]).groups()
        assert name == names[max(low for low in names if low <= int(total))]


@pytest.mark.parametrize(
    ("slip", "advice", "mended"),
    [
        ("row = draw weather; x = row.miles", "row = roll weather", "{}; x = row.miles"),
        ("row = roll rating; x = row.speed", "rating[1].speed", "x = {}"),
        ("row = draw wrekage; x = row.worth", "wreckage", "row = draw {}; x = row.worth"),
        ("row = roll wether; x = row.miles", "weather", "row = roll {}; x = row.miles"),
        ("row = roll weather; x = row.mile", "miles", "row = roll weather; x = row.{}"),
        ("row = roll weather; x = row == strom", "storm", "row = roll weather; x = row == {}"),
        ("x = weather.strom.miles", "storm", "x = weather.{}.miles"),
        ("x = edge[sprint, swep]", "sweep", "x = edge[sprint, {}]"),
        ("row = roll weather; x = row + 1", "row.miles", "row = roll weather; x = {} + 1"),
        ("x = rating[4]", "x = picked.speed", "picked = rating[4]; {}"),
        ("row = roll weather + 1; x = row.miles", "weather[2d6 + 1]", "row = {}; x = row.miles"),
        ("row = roll 2d6 on weather", "row = weather[2d6]", "{}; x = row.miles"),
        ("row = roll on weather", "row = roll weather", "{}; x = row.miles"),
        ("card = draw from wreckage", "card = draw wreckage", "{}; x = card.worth"),
        ("card = draw 2 from wreckage", "card = draw wreckage", "{}; x = card.worth"),
        ("if draw wreckage == leech: x = 1", "card = draw wreckage", "{}; x = card == leech"),
        ("card = draw(wreckage)", "draw wreckage", "card = {}; x = card.worth"),
        ("shuffle(wreckage); x = 1", "shuffle wreckage", "{}; x = 1"),
        ("row = weather(2d6 + 1); x = row.miles", "weather[2d6 + 1]", "row = {}; x = row.miles"),
        ("x = Rating(max(1, 4)).speed", "rating[max(1, 4)]", "x = {}.speed"),
        ("row = wreckage(1); x = row.worth", "row = draw wreckage", "{}; x = row.worth"),
        ("x = count(wreckage == leech)", "row == leech", "row = draw wreckage; x = {}"),
        ("x = weather in (storm, becalmed)", "row = roll weather", "{}; x = row == storm"),
        ("x = len(wreckage)", "left(wreckage)", "x = {}"),
        ("card = draw wreckage; x = left(leech)", "left(wreckage)", "x = {}"),
        ("t = roll weather; x = t.weather == gale", "t == becalmed", "t = roll weather; x = {}"),
        (
            "repeat 12:;   card = draw wreckage;   x += card.worth",
            "if left(wreckage) == 0: shuffle wreckage",
            "repeat 12:;   {};   card = draw wreckage;   x += card.worth",
        ),
    ],
)  # fmt: skip
def test_a_slip_gets_advice_that_works(slip, advice, mended):
    with pytest.raises(InputError, match=rf"mechanics\.m: line \d.*`: .*`{re.escape(advice)}`"):
        solved(mechanic(slip))
    assert solved(mechanic(mended.format(advice)))["unresolved"] == 0


@pytest.mark.parametrize(
    ("rule", "cause"),
    [
        ("x = weather[2d6 - 1].miles", "finds no row of weather"),
        ("if 1d2 == 1: row = roll weather; x = row.miles", "read before it is set"),
        ("storm = 1; row = roll weather; x = row.miles + storm", "cannot also be a variable"),
    ],
)
def test_refusals(rule, cause):
    with pytest.raises(InputError, match=cause):
        solved(mechanic(rule))


def test_an_empty_deck_that_no_trial_reaches_is_not_refused():
    assert solved(mechanic("repeat 11:;   card = draw wreckage;   x += card.worth"))["x"] == approx(
        21
    )


OMENS = {"tables.omens": {"rows": "Count | Omen | Toll\n1 | Ill | 10\n3 | Good | 0"}}
TOLL = "if left(omens) > 0:\n  card = draw omens\n  crowns += card.toll"
PATROLLED = """
ship = { type = "raider", helm = "rune", licence = "none", runs_from_patrols = true }
legs = [{ origin = "Bright Core", destination = "Forge Arm", patrol_chance = 1 }]
"""


def test_a_house_rules_deck_lasts_for_the_voyage(write):
    legs = ", ".join(["{ parsecs = 1000, by = 'fold' }"] * 3)
    trip = write("trip.toml", f"game = 'voidspace'\nship = {{}}\nlegs = [{legs}]")
    voyage = process("voyage", OMENS | house_rule("port", TOLL), file=trip)
    tolls = Model(voyage).solve().means["crowns"]
    assert tolls == approx(7.5)
    assert {retell(voyage, 1, trial)[1]["crowns"] for trial in range(20)} == {0, 10}


def test_a_deck_that_lasts_for_a_chase_is_filled_for_each(write):
    rule = "if left(omens) > 0:\n  card = draw omens\n  drawn += 1\nelse: end escaped"

    def drawn(**lasts):
        ours = house_rule("chase", rule, metrics={"drawn": "cards"}, replaces=True, **lasts)
        ours["travel.core_to_outer.fast"] = 3
        return exact("voyage", OMENS | ours, file=write("trip.toml", PATROLLED))["drawn"]

    assert (drawn(lasts="chase"), drawn(lasts="voyage")) == approx((12, 4))
    with pytest.raises(InputError, match="could carry the deck omens from one chase"):
        drawn()


@pytest.mark.parametrize("other", [TOLL, "shuffle omens", "crowns += left(omens)"])
def test_two_house_rules_in_force_may_not_share_a_deck(other):
    both = OMENS | house_rule("day", TOLL) | house_rule("port", other, "theirs", enabled=False)
    one_at_a_time = load_rules(set=both)
    with pytest.raises(InputError, match="may not share a deck"):
        load_rules(one_at_a_time, "theirs.enabled=yes")


def test_two_house_rules_may_roll_one_table():
    rule = "card = roll omens\ncrowns += card.toll"
    both = OMENS | house_rule("push", rule) | house_rule("push", rule, "theirs")
    assert exact("push", both)["crowns"] == approx(5)


@pytest.mark.parametrize("use", ["draw", "roll"])
def test_a_deck_with_its_count_in_a_later_column_gets_advice_that_works(use):
    rule = f"card = {use} deck; x = card.worth"
    with pytest.raises(InputError, match=r"In the first column of deck, put .* under Count"):
        mechanic(rule, "Card | Count | Worth\nAce | 1 | 11\nTwo | 2 | 2")
    mended = mechanic(rule, "Count | Card | Worth\n1 | Ace | 11\n2 | Two | 2")
    assert solved(mended)["x"] == approx(5)
