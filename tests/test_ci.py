import re

from tests.support import ROOT


def test_ci_ends_with_the_test_command_of_the_readme():
    command = re.search(r"(?m)^.* pytest .*$", (ROOT / "README.md").read_text("utf-8"))[0]
    assert (ROOT / ".ci" / "run").read_text("utf-8").endswith(f"\n{command}\n")
