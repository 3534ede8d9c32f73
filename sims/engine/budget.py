"""How much work an exact answer may take. It is counted, not timed, so every machine agrees."""

NEGLIGIBLE = 1e-13
# The chance at which a search without end is cut. Those of many stages are negligible together.
CUT, DEEPER_CUT = NEGLIGIBLE / 100, 1e-30
MAX_STATES = 5_000_000
MAX_DEPTH = 10_000
MAX_ROLLS = 5_000_000  # Of the dice of one step.
_MAX_CELLS = 40_000_000  # States, times their columns.
_MAX_MOVE_CELLS = 64_000_000  # Moves, times their target, chance and tallies.
_MAX_WORK = 2_000_000_000  # About one for each number that is copied or worked out.


class TooLarge(Exception):
    """The work would pass a budget, so the caller must do without. The message says which."""


class Budget:
    """A `share` under 1 is for a try that has a fallback."""

    def __init__(self, share: float = 1, cut: float = CUT) -> None:
        self._share, self.cut = share, cut
        self._work = self._states = self._cells = self._move_cells = 0

    def spend(self, work: int) -> None:
        self._work += work
        if self._work > _MAX_WORK * self._share:
            raise TooLarge("there are too many states and rolls to work through")

    def keep_states(self, states: int, columns: int) -> None:
        self._states += states
        self._cells += states * columns
        if max(self._states / MAX_STATES, self._cells / _MAX_CELLS) > self._share:
            raise TooLarge("there are too many states")

    def keep_moves(self, moves: int, tallies: int) -> None:
        self._move_cells += moves * (2 + tallies)
        if self._move_cells > _MAX_MOVE_CELLS * self._share:
            raise TooLarge("there are too many states and moves between them")
