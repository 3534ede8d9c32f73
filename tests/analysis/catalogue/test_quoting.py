import subprocess
import sys

import pytest

from analysis.catalogue.quoting import command_line, typed_words
from sims import InputError

WORDS = [r"C:\Users\O'Brien\my rules.toml", r"\\server\a", "a\\", "x != 2", "x >= 2", "50%", ""]
WORDS += ["$HOME", "`id`", 'say "no"', "a;b", "*", "~", "#1", "Łódź", "go!", "{a,b}"]


def test_a_shell_reads_each_word_back():
    line = command_line(["printf", r"%s\n", *WORDS])
    said = subprocess.run(["sh", "-c", line], capture_output=True, encoding="utf-8", check=True)
    assert said.stdout.splitlines() == WORDS


@pytest.mark.parametrize("platform", ["linux", "win32"])
def test_usual_words_get_the_double_quotes_that_every_shell_knows(platform, monkeypatch):
    monkeypatch.setattr(sys, "platform", platform)
    words = ["--rules", r"C:\O'Brien\a.toml", "when=streak >= 3", "0..8", "@a"]
    assert command_line(words) == r'''--rules "C:\O'Brien\a.toml" "when=streak >= 3" 0..8 "@a"'''


def test_powershell_is_not_given_a_variable_to_expand(monkeypatch):
    monkeypatch.setattr(sys, "platform", "win32")
    assert command_line(["it's $5"]) == "'it''s $5'"


@pytest.mark.parametrize(
    ("line", "words"),
    [
        (r"voyage file=C:\C#\O'Brien\v.toml", ["voyage", r"file=C:\C#\O'Brien\v.toml"]),
        (r'file="\\server\my trips\a = b.toml"', [r"file=\\server\my trips\a = b.toml"]),
        ("dice='2d6 + 1' \"dc=3\" # it's a note", ["dice=2d6 + 1", "dc=3"]),
        ("chase runner = hauler", ["chase", "runner = hauler"]),
    ],
)
def test_a_typed_line_keeps_windows_paths_whole(line, words):
    assert typed_words(line) == words


def test_an_open_quotation_mark_is_refused():
    with pytest.raises(InputError, match="not closed"):
        typed_words('dice="2d6 + 1')
