"""The wording that studies share for an input that does not count."""

from collections.abc import Iterator

from analysis.catalogue.declaration import Inputs, flag
from analysis.catalogue.wording import joined


def idle(inputs: Inputs, why: str, **usual: object) -> Iterator[str]:
    """A note that these inputs have no effect, naming those that differ from their usual value."""
    if names := [flag(name) for name, value in usual.items() if inputs[name] != value]:
        yield f"{joined(names)} {'have' if names[1:] else 'has'} no effect {why}."
