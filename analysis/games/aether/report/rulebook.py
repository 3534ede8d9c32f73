"""Tables ready to paste into Aether's rulebook."""

from collections.abc import Callable, Iterator

from analysis.catalogue.wording import percent
from analysis.games.aether.report.cases import NAV_BONUS
from analysis.games.aether.report.runs import MAX_REGIONS, MAX_SHIPS
from analysis.reporting.desk import Desk
from analysis.reporting.exhibits import Dataset, Exhibit
from analysis.reporting.facts import answers_in
from analysis.running.results import frame
from sims.aether.terms import SPEEDS
from sims.values import titled


def rulebook(desk: Desk) -> Iterator[Exhibit]:
    rules = desk.rules
    equal = desk["escape_odds"].only(runner="normal", chaser="normal")
    yield _crossed(
        equal,
        "table_escape",
        "Edge",
        lambda cells: (f"{cells['runner_bonus']:+}", f"From {titled(cells['start'])}"),
        lambda chance: percent(chance, 0),
    ).as_it_is("Chance to escape an equal ship, by the running pilot's bonus against none.")
    some = f", to the first {MAX_REGIONS} regions" if len(rules.regions) > MAX_REGIONS else ""
    yield _crossed(
        desk["routes"].only(origin="forge_arm"),
        "table_travel",
        "To",
        lambda cells: (titled(cells["destination"]), titled(cells["ship"])),
        columns=[titled(speed) for speed in reversed(SPEEDS)],
    ).as_it_is(f"Lane days from the Forge Arm{some}.")
    some = f" These are the first {MAX_SHIPS} ships." if len(rules.ships) > MAX_SHIPS else ""
    for off_lane, csv, caption in (
        ("no", "table_fuel_on_lanes", "Crystals for a trip on the lanes"),
        (
            "yes",
            "table_fuel_off_lanes",
            f"Crystals off the lanes, for a {NAV_BONUS:+} navigator to arrive 95% of the time",
        ),
    ):
        yield _crossed(
            desk["fuel"].only(off_lane=off_lane, metric="crystals_to_carry"),
            csv,
            "Lane days",
            lambda cells: (cells["lane_days"], titled(cells["ship"])),
        ).as_it_is(f"{caption}.{some}")


def _crossed(
    source: Dataset,
    csv: str,
    heading: str,
    place: Callable[..., tuple[object, str]],
    text: Callable[[float], object] = float,
    columns: list[str] | None = None,
) -> Dataset:
    """Answers laid out in a grid. `place` gives a scenario's row and column."""
    rows: dict[object, dict[str, object]] = {}
    for answer in answers_in(source.rows):
        row, column = place(answer.cells)
        rows.setdefault(row, {heading: row})[column] = text(answer.value)
    names = [heading, *columns] if columns else list(next(iter(rows.values()), ()))
    return Dataset(csv, frame(list(rows.values()), names), source.questions, source.refusals)
