"""index.html in a real browser, alone in a folder as if it had been mailed."""

import shutil
from pathlib import Path

import pandas as pd
import pytest
from pytest import approx

from tests.support import exact


@pytest.fixture
def opened(page):
    faults = []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("console", lambda message: faults.append(message.text))
    page.on(
        "request",
        lambda asked: (
            asked.url.endswith("/index.html")
            or asked.url.startswith(("data:", "blob:"))
            or faults.append(asked.url)
        ),
    )

    def open_page(folder):
        page.goto(Path(shutil.copy(folder / "index.html", ".")).resolve().as_uri())
        return page

    yield open_page
    assert faults == []


def pick(page, study, choices):
    for name, label in choices.items():
        page.select_option(f'#try-{study} [name="{name}"]', label=label)
    return page.locator(f"#try-{study} output").all_inner_texts()


def downloaded(page, button):
    with page.expect_download() as download:
        button.click()
    return Path(download.value.path())


def test_the_page_is_small(report):
    assert (report / "index.html").stat().st_size < 3_000_000


def test_the_controls_show_the_exact_answers(opened, report):
    page = opened(report)
    assert pick(page, "chase", {})[0] == "28.5%"
    assert pick(page, "chase", {"runner": "Skiff (fast)", "chaser": "Warship (slow)"})[0] == "71.5%"
    escaped = exact("chase", {"chase.capture": "reach_close"}, runner_bonus=1, start="far")[
        "escaped"
    ]
    assert (
        pick(page, "chase", {"runner_bonus": "-3", "start": "Far", "chase.capture": "reach close"})[
            0
        ]
        == f"{escaped:.1%}"
    )
    assert pick(page, "fatigue", {"days": "12"}) == ["5.73 levels", "83.1%"]
    assert pick(page, "fatigue", {"fatigue.nightly_rest": "heals"}) == ["0.8 levels", "0%"]
    assert pick(page, "fuel", {})[0] == "78.6 Crowns"
    assert pick(page, "fuel", {"ship": "Warship", "lane_days": "12"})[0] == "776 Crowns"


def test_every_table_downloads_as_its_csv(opened, report):
    page = opened(report)
    buttons = page.locator(".all button").all()
    assert {button.inner_text() for button in buttons} == {
        path.stem for path in report.glob("*.csv")
    }
    for button in buttons:
        assert (
            downloaded(page, button).read_bytes()
            == (report / f"{button.inner_text()}.csv").read_bytes()
        )
        page.wait_for_timeout(120)  # Chromium drops more than ten downloads in a second.
    bars = pd.read_csv(downloaded(page, page.locator("#try-chase button")))
    assert bars.set_index("runner_bonus")["escaped"][2] == approx(0.5)


def test_it_fits_a_phone_and_every_picture_loads(opened, report):
    page = opened(report)
    page.set_viewport_size({"width": 360, "height": 740})
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    assert page.evaluate("[...document.images].every((image) => image.naturalWidth && image.alt)")


def test_markup_in_a_name_is_shown_as_text(opened, variant_report):
    page, ship = opened(variant_report), "=</script><img id=marked src=x>"
    assert page.inner_text("h1") == "Balance report: <i id=marked>Ours</i> & $x$ rules"
    assert pick(page, "fuel", {"ship": ship, "off_lane": "On the lanes"})[0] == "3,000 Crowns"
    assert page.locator("#marked").count() == 0
    assert pd.read_csv(downloaded(page, page.locator("#try-fuel button")))["ship"][0] == f"'{ship}"
