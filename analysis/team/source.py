"""Where a team's workflow installs helmsim from."""

import json
import re
import warnings
from importlib.metadata import distribution

from sims.values import InputError, quoted

_SSH = re.compile(r"(?:(?:git\+)?ssh://(?:[^@/]+@)?([^:/]+)(?::\d+)?/|[\w.-]+@([\w.-]+):/?)(.+)")


def installable(given: str | None) -> str:
    """Something that pip can install on a runner. helmsim is not on PyPI, so a name will not do."""
    source = (given or _installed_from()).strip()
    if "${{" in source or not source.isprintable() or not re.search(r"[/\\]|\.whl$", source):
        raise InputError(
            f"source: must be a git URL, or a URL or path of a wheel, not {quoted(source)}."
        )
    if ssh := _SSH.fullmatch(source):
        source = f"git+https://{ssh[1] or ssh[2]}/{ssh[3]}"
        warnings.warn(
            f"GitHub's runners have no ssh key, so the workflow installs helmsim from {source}. "
            "If that is private, add a secret named HELMSIM_TOKEN that may read it.",
            stacklevel=3,
        )
    elif re.match(r"(https?|git)://", source) and not re.search(r"\.(whl|zip|gz)(#|\?|$)", source):
        source = f"git+{source}"
    if given is None and "file:" in source:
        warnings.warn(
            f"The workflow installs helmsim from {source}, which GitHub cannot reach. "
            "Set HELMSIM_SOURCE in it to a git URL.",
            stacklevel=3,
        )
    return source


def _installed_from() -> str:
    recorded = distribution("helmsim").read_text("direct_url.json")
    if recorded is None:
        raise InputError("source: where helmsim came from was not recorded. Give its git URL.")
    origin = json.loads(recorded)
    vcs = origin.get("vcs_info")
    return f"{vcs['vcs']}+{origin['url']}@{vcs['commit_id']}" if vcs else str(origin["url"])
