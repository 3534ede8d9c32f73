"""Every limit on work. Work is counted and not timed, so that every machine agrees."""

# A chance that may be ignored. A search without end stops at CUT, so that many cuts add up to less.
NEGLIGIBLE = 1e-13
CUT, DEEPER_CUT = NEGLIGIBLE / 100, 1e-30

# Tabulating.
MAX_STATES = 5_000_000
MAX_CELLS = 40_000_000  # States, times their variables.
MAX_TRANSITION_CELLS = 64_000_000  # Transitions, times their target, chance and rewards.
MAX_DEPTH = 10_000  # Steps of a trial that each bring new states, or turns of a counted loop.
MAX_ROLLS = 5_000_000  # Ways for the dice of one step to fall.
MAX_ACTIONS = 10_000_000  # Of the choices that are expanded at once.
MAX_WORK = 2_000_000_000  # About one for each number that is copied or worked out.
SHARE_FOR_RECORDS = 0.12  # Of all those, for a try with the variables that could be dropped.
SHARE_FOR_NARROWING = 0.3  # Of all those, for tables that follow only a few metrics.

# Solving.
MAX_FACTORING = 3e10
MAX_ELIMINATED = 1_000  # States, in a chain that barely ends.
MAX_IMPROVEMENTS = 500  # Rounds of policy iteration.
MAX_TOTALS_WORK = 20_000_000
MAX_PACING_WORK = 400_000_000
MAX_MONOTONE_CELLS, MAX_MONOTONE_WORK = 4_000_000, 300_000_000

# Simulating.
MAX_SAMPLED_STATES = 250_000  # Past this, looking a transition up is slower than rolling its dice.
MAX_SAMPLED_STEPS = 50_000
MAX_TURN_TRANSITIONS = 2_000_000  # Of a counted loop, with each whole turn as one.
MAX_PLAYED_TURNS = 10_000  # Of one loop.
MAX_PLAYED_WORK = 600_000  # Steps and dice in one stage, since nested loops multiply their turns.


class TooLarge(Exception):
    """The work would pass a limit, so the caller must do without. The message says which."""


class Budget:
    """What has been spent on one answer, which may use a `share` of the limits."""

    def __init__(self, share: float = 1, cut: float = CUT) -> None:
        self._share, self.cut = share, cut
        self._most = share
        self.work = self._states = self._cells = self._transition_cells = 0

    def leave_room(self, stages: int) -> None:
        """For so many large stages to come, which are seldom smaller than this one."""
        if self._share == 1:
            self._most = self._used + (1 - self._used) / min(1 + stages, 3)

    def spend(self, work: int) -> None:
        self.work += work
        if self.work > MAX_WORK * self._most:
            raise TooLarge("there are too many states and rolls to work through")

    def keep_states(self, states: int, variables: int) -> None:
        self._states += states
        self._cells += states * variables
        if max(self._states / MAX_STATES, self._cells / MAX_CELLS) > self._most:
            raise TooLarge("there are too many states")

    def keep_transitions(self, transitions: int, tallies: int) -> None:
        self._transition_cells += transitions * (2 + tallies)
        if self._transition_cells > MAX_TRANSITION_CELLS * self._most:
            raise TooLarge("there are too many states and moves between them")

    @property
    def _used(self) -> float:
        return max(
            self.work / MAX_WORK,
            self._states / MAX_STATES,
            self._cells / MAX_CELLS,
            self._transition_cells / MAX_TRANSITION_CELLS,
        )


def too_deep() -> TooLarge:
    return TooLarge(f"trials can last over {MAX_DEPTH:,} steps, with new states all the way")
