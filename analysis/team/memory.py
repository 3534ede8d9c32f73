"""Where an explorer's controls were left, kept beside the notebook."""

import hashlib
import json
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from analysis.display.saving import write
from analysis.team.controls import Control
from analysis.team.places import MEMORY


class Memory:
    """A control goes back to where it was left only if it still starts where it did.

    So an edit to the cell or to the variant wins over an old position.
    """

    def __init__(self, identity: str, controls: Mapping[str, Control]) -> None:
        digest = hashlib.sha256(identity.encode()).hexdigest()[:16]
        self._path, self._controls = Path.cwd() / MEMORY / f"{digest}.json", controls

    def recall(self) -> None:
        with suppress(OSError, ValueError, TypeError):
            for name, start, value in json.loads(self._path.read_bytes()):
                control = self._controls.get(name)
                if control and control.start == start and control.takes(value):
                    control.value = value

    def record(self) -> None:
        left = [(name, each.start, each.value) for name, each in self._controls.items()]
        write(self._path, json.dumps(left).encode())
