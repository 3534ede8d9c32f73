import re
import warnings
from concurrent.futures import ThreadPoolExecutor
from xml.etree import ElementTree

import matplotlib as mpl
import pandas as pd
import pytest
from matplotlib import font_manager
from pytest import approx

import analysis
from analysis.display import fonts
from analysis.display.plots import picture_of
from analysis.display.style import _Ruler, chart, narrow
from sims import InputError

QUICK = {"trials": 200, "workers": 1}


def party(size=20):
    names = [f"mage_{number}" for number in range(size)]
    days, saves = [4 + n % 9 for n in range(size)], [n % 5 for n in range(size)]
    return pd.DataFrame({"Name": names, "my_level": range(size), "days": days, "con save": saves})


def bars(axes):
    """Each bar's length and the figure beside it, by its name."""
    names = [label.get_text() for label in axes.figure.axes[0].get_yticklabels()]
    drawn = zip(axes.patches, axes.texts, strict=True)
    return {names[round(b.get_center()[1])]: (b.get_width(), t.get_text()) for b, t in drawn}


def ticks(axis):
    axis.figure.draw_without_rendering()
    low, high = axis.get_view_interval()
    labels = zip(axis.get_majorticklocs(), axis.get_ticklabels(), strict=True)
    return [label.get_text() for place, label in labels if low <= place <= high]


def test_a_bar_its_figure_and_the_title_give_one_value():
    table = analysis.voyage(analysis.example("honest-hauler"), **QUICK)
    assert abs(table["estimate"][0] - table["exact"][0]) > 0.001
    for picture in analysis.plot_voyage(table), analysis.plot(table):
        assert next(iter(bars(picture.axes[0]).values())) == (approx(0.951757341), "95.2%")
        assert "95.2%" in picture.texts[0].get_text()


def test_a_distribution_is_titled_by_what_it_draws():
    picture = picture_of(analysis.roll(dice="2d6", distribution="total", trials=3))
    assert "half are 7 or less, and 95% are 11 or less" in picture.alt
    tops = picture.axes[0].collections[0].get_paths()[0].vertices[1::5, 1].tolist()
    assert tops == approx([(6 - abs(total - 7)) / 36 for total in range(2, 13)])


def test_the_distribution_of_a_chance_is_titled_by_that_chance():
    assert ": 55.0%." in picture_of(analysis.roll(distribution="success", **QUICK)).alt


@pytest.mark.slow
def test_a_sheet_is_plotted_by_its_names_as_they_were_written():
    table = analysis.fatigue(scenarios=party(), **QUICK)
    dead = table[table["metric"] == "dead"]
    for each in table, pd.read_csv(analysis.to_csv(table, "out.csv")):
        drawn = bars(picture_of(each, "dead").axes[0])
        assert list(drawn) == list(dead["Name"])
        assert [length for length, _ in drawn.values()] == approx(list(dead["exact"]))


@pytest.mark.parametrize(("x", "heading"), [("days", "Days"), ("my_level", "my_level")])
def test_a_sheet_can_be_plotted_against_any_of_its_numbers(x, heading):
    table = analysis.fatigue(scenarios=party(), **QUICK)
    (axes,) = picture_of(table, "dead", x).axes
    assert axes.get_xlabel() == heading
    assert list(axes.lines[0].get_xdata()) == list(party()[x])


def test_a_sheet_with_a_sweep_has_a_line_for_each_name():
    table = analysis.fatigue(scenarios=party(3).drop(columns="days"), days="4..9", **QUICK)
    (legend,) = picture_of(table).legends
    assert [text.get_text() for text in legend.texts] == ["mage_0", "mage_1", "mage_2"]


@pytest.mark.slow
def test_too_many_lines_for_curves_are_drawn_as_bars_until_those_are_too_many():
    table = analysis.lock(bonus="1..16", tries="1,2", **QUICK)
    assert len(picture_of(table).axes[0].lines) == 2
    assert len(bars(picture_of(table[::3], x="metric").axes[0])) == 11
    with pytest.raises(InputError, match="61 scenarios are too many"):
        picture_of(analysis.fatigue(scenarios=party(61), **QUICK))


def test_joined_tables_lose_no_scenario():
    both = pd.concat(analysis.lock(set=edit, **QUICK) for edit in ({}, {"lock.dc": 11}))
    assert [text for _, text in bars(analysis.plot(both).axes[0]).values()] == ["15.0%", "50.0%"]


def test_a_chance_that_is_always_nothing_has_a_whole_axis():
    table = analysis.fatigue(days="1..3", **QUICK)
    curve, bar = analysis.plot(table, "dead"), analysis.plot(table[table["days"] == 1], "dead")
    for axis in curve.axes[0].yaxis, bar.axes[0].xaxis:
        assert (ticks(axis)[0], ticks(axis)[-1]) == ("0%", "100%")


def test_a_plot_names_its_rules():
    table = analysis.lock(set={"lock.dc": 9}, **QUICK)
    assert analysis.plot(table).alt.endswith("Rules: default; lock.dc=9.")


@pytest.mark.slow
def test_the_users_own_settings_change_nothing():
    def drawn():
        picture = analysis.plot(table)
        return picture.render("svg"), picture.render("png")

    table = analysis.lock(bonus="0..3", tries="1,2", **QUICK)
    plain = drawn()
    theirs = {"axes.facecolor": "black", "font.family": "serif", "lines.linewidth": 9}
    theirs |= {"savefig.bbox": "tight", "figure.dpi": 50, "text.usetex": True}
    with mpl.rc_context(theirs):
        assert drawn() == plain
        assert mpl.rcParams["lines.linewidth"] == 9


def test_drawing_neither_changes_nor_undoes_another_threads_settings():
    def theirs():
        seen.append((mpl.rcParams["axes.grid"], mpl.rcParams["font.size"], [*warnings.filters]))
        mpl.rcParams["lines.linewidth"] = 9

    def meanwhile(event=None):
        other.submit(theirs).result()

    seen = []
    with mpl.rc_context({"font.size": 20}), ThreadPoolExecutor(1) as other:
        with chart("Title", "Subtitle", 2) as picture:
            picture.subplots()
            meanwhile()
            assert mpl.rcParams["font.size"] == 10
        picture.canvas.mpl_connect("draw_event", meanwhile)
        picture.render("png")
        assert seen == [(False, 20, warnings.filters)] * 2
        assert mpl.rcParams["lines.linewidth"] == 9


@pytest.mark.slow
def test_threads_that_draw_at_once_get_the_same_picture():
    table = analysis.lock(bonus="0..3", **QUICK)
    with ThreadPoolExecutor(3) as threads:
        drawn = set(threads.map(lambda _: analysis.plot(table).render("svg"), range(3)))
    assert drawn == {analysis.plot(table).render("svg")}


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["png", "svg"])
def test_a_picture_is_the_same_whatever_was_drawn_before(kind):
    table = analysis.lock(bonus="0..4", **QUICK)
    _Ruler._renderer.cache_clear()
    alone = analysis.plot(table).render(kind)
    _Ruler._renderer.cache_clear()
    with narrow():
        other = analysis.plot(table)
    other.set_dpi(200)  # The same words, at another size.
    other.render("png")
    assert analysis.plot(table).render(kind) == alone


@pytest.fixture
def installed(monkeypatch):
    def only(**files):
        usual = {"DejaVu Sans": font_manager.findfont("DejaVu Sans")}
        monkeypatch.setattr(fonts, "_fonts", lambda: usual | files)
        fonts._font_with.cache_clear()

    yield only
    fonts._font_with.cache_clear()


def named(name):
    sheet = pd.DataFrame({"name": [name, "Zoë"], "bonus": [1, 2]})
    return analysis.plot(analysis.lock(scenarios=sheet, **QUICK))


@pytest.mark.filterwarnings("error")
def test_letters_that_no_font_has_are_warned_of_unless_the_viewer_draws_them(installed):
    installed()
    picture = named("魔法")
    assert "魔法" in picture.render("svg").decode()
    with pytest.warns(UserWarning, match="No font .* 魔法") as caught:
        picture.savefig("party.png")
    assert len(caught) == 1


@pytest.mark.filterwarnings("error")
def test_another_font_lends_the_letters_that_ours_lacks(installed):
    installed(STIXGeneral=font_manager.findfont("STIXGeneral"))
    picture = named("\N{CIRCLED LATIN CAPITAL LETTER A}")
    assert "STIXGeneral" in picture.axes[0].get_yticklabels()[0].get_fontfamily()
    picture.render("png")


def test_any_name_is_text_in_an_svg():
    drawing = ElementTree.fromstring(named("<b>$1\x07 & $2").render("svg"))
    assert "<b>$1  & $2" in drawing.itertext()


def test_on_a_phone_panels_are_stacked_and_no_words_fall_off():
    table = analysis.chase(runner="slow,normal,fast", runner_bonus="0..4", **QUICK)
    with narrow():
        picture = analysis.plot(table, ["escaped", "rounds"])
    picture.draw_without_rendering()
    assert picture.get_figwidth() == 4
    assert picture.axes[0].get_gridspec().get_geometry() == (2, 1)
    for words in [*picture.texts, *picture.legends]:
        assert 0 <= words.get_window_extent().x0 < words.get_window_extent().x1 <= picture.bbox.x1


def test_the_label_under_a_narrow_panel_stays_on_the_picture():
    table = analysis.voyage(
        analysis.example("lone-crossing"), vary={"ship.rest_when": "never,exhaustion >= 2"}, **QUICK
    )
    picture = analysis.plot(table, ["dead", "days_out"])
    picture.draw_without_rendering()
    assert picture.axes[-1].xaxis.label.get_window_extent().x1 <= picture.bbox.x1


def test_the_picture_is_of_a_metric_that_the_sweep_moves():
    assert picture_of(analysis.roll(dc="5..15", **QUICK)).axes[0].get_ylabel().startswith("Chance")
    assert (
        picture_of(analysis.roll(dice="d4,d6,d8", **QUICK)).axes[0].get_xlabel() == "Total rolled"
    )


def test_lines_that_coincide_are_titled_by_their_course():
    table = analysis.lock(bonus="0..4", vary={"chase.open_margin": "1,2"}, **QUICK)
    assert re.search(r"from 15.0% \(.*\) to 35.0% .* Some lines coincide", picture_of(table).alt)


def test_voyages_that_differ_in_play_are_drawn_with_their_goal():
    table = analysis.voyage(analysis.example("lone-crossing"), play="best,never:rest", **QUICK)
    first, *_, last = picture_of(table).axes
    assert bars(first)["play: never:rest"][1] == "36.1%"
    assert bars(last)["play: best"][0] == approx(100 - 12.830845)


def test_a_table_with_columns_dropped_still_plots():
    table = analysis.lock(bonus="0..4", **QUICK).drop(columns=["seed", "rules", "note"])
    assert "to 35.0%" in analysis.plot(table).alt


def test_a_curve_that_turns_back_is_titled_by_its_peak():
    ways = {"push.cooperation": "best_only,fumble_overrides"}
    table = analysis.push(helpers="0..10", vary=ways, trials=10)
    title = analysis.plot(table, "speed_gain").alt
    assert "peaks at helpers 4" in title
    assert "fumble overrides" in title
    assert "peaks" not in analysis.plot(table[table["helpers"] <= 4], "speed_gain").alt
