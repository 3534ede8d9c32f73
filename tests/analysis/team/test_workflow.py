"""The starter workflow's own steps, run in a repository as a runner would run them."""

import os
import shutil
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest
import yaml

import analysis

pytestmark = pytest.mark.skipif(
    not (shutil.which("bash") and shutil.which("git")), reason="the workflow needs bash and git"
)
TARGET = '[[targets]]\nname = "Locks hold"\nstudy = "lock"\nmetric = "opened"\nmax = 0.2\n'
# The report is slow, so one test makes it and the others only see that it was asked for.
WITHOUT_THE_REPORT = 'if [ "$1" = report ]; then echo "the report"; exit; fi'


def git(*arguments, **options):
    who = "-c", "user.name=test", "-c", "user.email=test@example.org", "-c", "commit.gpgsign=false"
    ran = subprocess.run(
        ["git", *who, *arguments], check=True, capture_output=True, text=True, **options
    )
    return ran.stdout.strip()


def commit(variant):
    Path("variant.toml").write_text(variant)
    git("add", "variant.toml")
    git("commit", "--allow-empty", "-m", "Change the rules")
    return git("rev-parse", "HEAD")


def step(word):
    workflow = yaml.safe_load(Path(".github/workflows/balance.yml").read_text())
    return next(each for each in workflow["jobs"]["balance"]["steps"] if word in str(each))


@pytest.fixture(autouse=True)
def repository(in_an_empty_folder):
    analysis.init(".", source="https://example.org/helmsim.git")
    Path("targets.toml").write_text(TARGET)
    git("init", "-b", "main")


@pytest.fixture
def job(write):
    def run(event, pushed_from="", shortcut=WITHOUT_THE_REPORT):
        real = Path(sys.executable).with_name("helmsim")
        few_trials = 'if [ "$1" != rules ]; then set -- "$@" --trials 2000 --workers 1; fi'
        command = write("bin/helmsim", f'#!/bin/sh\n{shortcut}\n{few_trials}\nexec "{real}" "$@"\n')
        command.chmod(0o755)
        balance = step("balance.sh")
        assert balance["env"] == {"PUSHED_FROM": "${{ github.event.before }}"}
        runner = {
            "PATH": f"{command.parent}{os.pathsep}{os.environ['PATH']}",
            "GITHUB_EVENT_NAME": event,
            "GITHUB_STEP_SUMMARY": "summary.md",
            "PUSHED_FROM": pushed_from,
        }
        ended = subprocess.run(["bash", "-e", "-c", balance["run"]], env=os.environ | runner)
        return SimpleNamespace(status=ended.returncode, summary=Path("summary.md").read_text())

    return run


@pytest.mark.slow
def test_a_push_is_compared_with_what_was_there_before_all_its_commits(job):
    start = commit("chase.open_margin = 3")
    commit("chase.open_margin = 2")
    commit("chase.open_margin = 1")
    ran = job("push", start)
    assert ran.status == 0
    assert "50.0% of the time, up from 39.3%" in ran.summary


@pytest.mark.slow
def test_a_pull_request_is_compared_with_the_base_branch_as_it_is_now(job):
    commit("")
    git("checkout", "-b", "proposal")
    git("commit", "--allow-empty", "-m", "Change no rule")
    git("checkout", "main")
    commit("chase.open_margin = 3")
    git("merge", "--no-ff", "-m", "Merge", "proposal")
    ran = job("pull_request")
    assert ran.status == 0
    assert "Equal ships" not in ran.summary  # The base's change is not the proposal's.
    assert "compared with the books" not in ran.summary


@pytest.mark.slow
@pytest.mark.parametrize(("event", "pushed_from"), [("workflow_dispatch", ""), ("push", "0" * 40)])
def test_by_hand_or_on_a_first_push_it_is_compared_with_the_books(job, event, pushed_from):
    commit("chase.open_margin = 3")
    assert "39.3% of the time, up from 28.5%" in job(event, pushed_from).summary


@pytest.mark.slow
def test_a_commit_that_repairs_the_variant_passes(job):
    broken = commit("chase.open_margin = three")
    commit("chase.open_margin = 3")
    ran = job("push", broken)
    assert ran.status == 0
    assert "The earlier variant does not load" in ran.summary
    assert "up from 28.5%" in ran.summary


@pytest.mark.slow
def test_a_commit_that_breaks_the_variant_fails_and_says_why(job):
    sound = commit("")
    commit("chase.open_margin = three")
    ran = job("push", sound)
    assert ran.status == 1
    assert "    Error: variant.toml: is not valid TOML" in ran.summary


@pytest.mark.slow
def test_a_missed_target_fails_the_job_and_heads_the_findings(job):
    commit("lock.dc = 15")
    ran = job("workflow_dispatch", shortcut="")
    assert ran.status == 1
    findings = ran.summary.partition("## Top findings")[2].partition("## Targets")[0]
    assert "Locks hold" in findings
    upload = step("upload-artifact")
    assert upload["if"] == "${{ !cancelled() }}"
    assert upload["with"]["include-hidden-files"]
    assert Path(upload["with"]["path"], ".helmsim-files").is_file()


def test_git_is_given_the_token_for_a_private_source():
    given = {name: str(value) for name, value in step("pip install")["env"].items()}
    alone = {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1", "HELMSIM_TOKEN": "abc"}
    asked = "url=https://example.org/helmsim.git\n"
    environment = {"PATH": os.environ["PATH"]} | given | alone
    assert "password=abc" in git("credential", "fill", input=asked, env=environment)


def test_the_summary_fits_githubs_limit_and_says_where_it_was_cut(job):
    commit("")
    flood = 'yes "Zoë $1" | head -n 200000; yes warned | head -n 200000 >&2; exit'
    ran = job("workflow_dispatch", shortcut=flood)
    assert ran.status == 0
    assert len(ran.summary.encode()) < 1_000_000
    assert ran.summary.count("The rest is too long") == 6
    assert "## Targets\n\nZoë check\n" in ran.summary


def test_the_script_has_no_array_since_an_empty_one_stops_the_bash_of_macos():
    assert "[@]" not in Path(".github/balance.sh").read_text()
