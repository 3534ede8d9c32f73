"""The questions that rule sets are compared on: the headlines, or those of one study."""

from collections.abc import Mapping
from dataclasses import dataclass

from analysis.catalogue.register import study_named
from analysis.catalogue.wording import listing
from analysis.inputs.scenarios import Scenario, scenarios_of
from sims import InputError, Rules
from sims.config.files import FilePath
from sims.values import about


@dataclass(frozen=True)
class Question:
    """One metric of one scenario. `phrase` is its answer as a sentence, with {} for the figure."""

    study: str
    inputs: tuple[tuple[str, object], ...]
    metric: str
    phrase: str

    def scenario(self, rules: Rules) -> Scenario:
        return scenarios_of(study_named(self.study), dict(self.inputs), rules)[0]

    def answer(self, figure: str) -> str:
        start, _, end = self.phrase.rpartition("{}")
        return f"{start}{figure}{end}"


def _ask(study: str, metric: str, phrase: str, **inputs: object) -> Question:
    return Question(study, tuple(inputs.items()), metric, phrase)


_CROSSING = {"origin": "forge_arm", "destination": "low_spiral", "ship": "hauler"}

# Between them, these must feel every ruling, or `rulings` would rank it as changing nothing.
HEADLINES = (
    _ask("chase", "escaped", "Equal ships escape {} of the time"),
    _ask("chase", "rounds", "A chase between equal ships lasts {}"),
    _ask(
        "chase",
        "escaped",
        "A skiff escapes a warship {} of the time",
        runner="skiff",
        chaser="warship",
    ),
    _ask(
        "chase",
        "escaped",
        "A hauler escapes a raider {} of the time",
        runner="hauler",
        chaser="raider",
    ),
    _ask(
        "chase",
        "escaped",
        "A short-crewed raider escapes a full one {} of the time",
        runner="raider",
        chaser="raider",
        runner_short_crew=True,
    ),
    _ask(
        "fatigue",
        "exhaustion",
        "After 6 helm days a +2 mage has {} of Exhaustion",
        days=6,
        con_save=2,
    ),
    _ask(
        "fatigue",
        "exhaustion",
        "After 12 helm days a +2 mage has {} of Exhaustion",
        days=12,
        con_save=2,
    ),
    _ask("fatigue", "dead", "A lone +2 mage dies on {} of 12-day crossings", days=12, con_save=2),
    _ask(
        "navigation",
        "days",
        "Off the lanes, 6 lane days take a +5 navigator {}",
        lane_days=6,
        nav_bonus=5,
    ),
    _ask(
        "navigation",
        "days",
        "Near the Dark Rim with old charts, 6 lane days take a +5 navigator {}",
        lane_days=6,
        nav_bonus=5,
        charts="old",
        dark_rim=True,
    ),
    _ask("route", "days", "A hauler goes from the Forge Arm to the Low Spiral in {}", **_CROSSING),
    _ask(
        "fuel",
        "crowns",
        "A hauler's fuel from the Forge Arm to the Low Spiral costs {}",
        **_CROSSING,
    ),
    _ask("fuel", "crowns", "A skiff's fuel for 4 lane days costs {}", ship="skiff", lane_days=4),
    _ask(
        "fuel",
        "crowns",
        "A warship's fuel for 6 lane days, sailed off the lanes at +5, costs {}",
        ship="warship",
        lane_days=6,
        off_lane=True,
        nav_bonus=5,
    ),
    _ask("hazard", "damage", "A rock field costs a +3 pilot {}", pilot_bonus=3),
    _ask("lock", "opened", "A +5 thief picks a helm lock {} of the time", bonus=5),
    _ask("patrol", "crowns", "A fake licence and a +3 talker cost {} a stop", deception_bonus=3),
    _ask("patrol", "seized", "A ship with no licence is seized at {} of stops", licence="none"),
    _ask("push", "speed_gain", "A lone hero at skill 75 pushes the ship by {}", skill=75),
    _ask(
        "push", "speed_gain", "A lead at skill 50 with 4 helpers pushes the ship by {}", helpers=4
    ),
    _ask("race", "escaped", "A crew at skill 75 outruns one at 50 in {} of races", runner_skill=75),
    _ask("challenge", "complication", "Four heroes at skill 50 fail {} of challenges"),
    _ask(
        "void", "days", "At level 1 with a major helm, 1,000 parsecs of void take {}", helm="major"
    ),
    _ask(
        "void",
        "hull_damage",
        "At level 1 with a major helm, 1,000 parsecs of void cost {}",
        helm="major",
    ),
    _ask("fold", "days", "A level 3 Navigator makes 3 folds in {}", navigator_level=3, folds=3),
    _ask(
        "fold",
        "possible",
        "A level 3 Navigator can make {} of 20-fold journeys",
        navigator_level=3,
        folds=20,
    ),
)


def questions_about(
    rules: Rules,
    study: str | None,
    inputs: Mapping[str, object] | None,
    voyage: FilePath | None,
    metric: str | None,
) -> list[Question]:
    """The headlines, unless a study or a voyage is named."""
    given = dict(inputs or {})
    if voyage is not None:
        if study is not None and study_named(study).name != "voyage":
            raise InputError("give either a study or a voyage, not both.")
        study, given["file"] = "voyage", voyage
    if study is None:
        if given or metric:
            raise InputError("inputs and a metric belong to a study, so name the study too.")
        return list(HEADLINES)
    declared = study_named(study)
    names = [declared.input(name).name for name in given]
    questions = []
    for scenario in scenarios_of(declared, given, rules):
        cells = {name: scenario.asked[name] for name in names}
        where = cells["file"] if "file" in cells else listing(cells)
        single = tuple((cells | {"file": given["file"]} if "file" in cells else cells).items())
        with about("metric"):
            metrics = scenario.metrics if metric is None else [scenario.metric(metric)]
        for each in metrics:
            phrase = f"{each.help} ({where}) is {{}}" if where else f"{each.help} is {{}}"
            questions.append(Question(declared.name, single, each.name, phrase))
    return questions
