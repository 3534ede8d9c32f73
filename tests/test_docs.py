import re

import pytest

import analysis
from analysis.catalogue.register import STUDIES
from sims.config.settings import declared
from tests.support import ROOT
from tools.as_variant import as_variant
from tools.refresh_docs import PAGES, refreshed

each_page = pytest.mark.parametrize("path", PAGES, ids=lambda path: path.name)


def manual(name):
    return (ROOT / "docs" / name).read_text("utf-8")


def anchor_of(heading):
    """As GitHub makes it."""
    return re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-")


@pytest.mark.slow
@each_page
def test_the_examples_run_and_the_page_is_current(path):
    assert refreshed(path) == path.read_text("utf-8"), "run tools/refresh_docs.py"


@each_page
def test_links_lead_somewhere(path):
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", path.read_text("utf-8")):
        target = path.parent / file if file else path
        assert target.exists()
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", target.read_text("utf-8"))
            assert anchor in list(map(anchor_of, headings))


def test_every_rule_and_study_has_its_table():
    for key, setting in declared().items():
        assert f"| `{'.'.join(key)}` | {setting.kind} |" in manual("rules.md")
    for name in STUDIES:
        assert f"<!-- study: {name} -->" in manual("studies.md")


def test_a_stale_output_or_table_is_noticed(write):
    page = write(
        "page.md", "```console\n$ helmsim lock\n99%\n```\n<!-- rules: lock -->\n<!-- end -->"
    )
    assert "99%" not in refreshed(page)
    assert "15.00%" in refreshed(page)
    assert "| `lock.dc` | printed | `18` |" in refreshed(page)


def test_a_reports_rules_can_be_compared_with_another_commits(write):
    changes = {"chase.open_margin": 3, "chase.bands": ["close", "near"], "push.aid.fumble": -5}
    stored = analysis.to_csv(analysis.rules(set=changes), "rules.csv")
    restored = analysis.rules(rules=write("before.toml", as_variant(stored)))
    assert restored.equals(analysis.rules(set=changes))
