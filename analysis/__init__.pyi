from .catalogue.declaration import Input, Metric
from .design.book import book
from .design.checking import check
from .design.choosing import choices
from .design.comparing import compare
from .design.playtest_plot import plot_playtest
from .design.playtesting import playtest
from .design.plots import plot_compare, plot_rulings, plot_sensitivity
from .design.policy_plot import plot_choices
from .design.ranking import rulings, sensitivity
from .design.target_plots import plot_check, plot_tune
from .design.tuning import tune
from .display.endings import plot_endings
from .display.export import to_csv
from .display.pacing import plot_pacing
from .display.plots import plot, plot_distribution, plot_voyage
from .display.replaying import replay
from .display.settings import rules
from .display.showing import show
from .games.aether.studies import (
    chase,
    fatigue,
    fuel,
    hazard,
    lock,
    navigation,
    patrol,
    route,
)
from .games.voidspace.studies import challenge, fold, push, race, void
from .inputs.examples import example
from .reporting.publishing import report
from .running.general import ask, roll, study, voyage
from .team.explorer import explore
from .team.workbench import workbench
from .team.workspace import init, lab

__all__ = [
    "Input",
    "Metric",
    "ask",
    "book",
    "challenge",
    "chase",
    "check",
    "choices",
    "compare",
    "example",
    "explore",
    "fatigue",
    "fold",
    "fuel",
    "hazard",
    "init",
    "lab",
    "lock",
    "navigation",
    "patrol",
    "playtest",
    "plot",
    "plot_check",
    "plot_choices",
    "plot_compare",
    "plot_distribution",
    "plot_endings",
    "plot_pacing",
    "plot_playtest",
    "plot_rulings",
    "plot_sensitivity",
    "plot_tune",
    "plot_voyage",
    "push",
    "race",
    "replay",
    "report",
    "roll",
    "route",
    "rules",
    "rulings",
    "sensitivity",
    "show",
    "study",
    "to_csv",
    "tune",
    "void",
    "voyage",
    "workbench",
]
