import re

from tests.support import ROOT


def test_ci_ends_with_the_test_command_of_the_readme_and_then_the_slow_tests():
    command = re.search(r"(?m)^.* pytest .*$", (ROOT / "README.md").read_text("utf-8"))[0]
    script = (ROOT / ".ci" / "run").read_text("utf-8")
    assert script.splitlines()[-2:] == [command, '"$uv" run pytest -n 2 -m slow']
