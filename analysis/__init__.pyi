from .catalogue import rules
from .declaration import Input, Metric
from .design.checking import check
from .design.comparing import compare
from .design.ranking import rulings, sensitivity
from .design.tuning import tune
from .export import to_csv
from .functions import study
from .plots.design import plot_check, plot_compare, plot_rulings, plot_sensitivity, plot_tune
from .plots.studies import plot, plot_distribution, plot_voyage
from .replaying import replay
from .reporting.publishing import report
from .studies.aether import chase, fatigue, fuel, hazard, lock, navigation, patrol, route, voyage
from .studies.voidspace import challenge, fold, push, race, void
from .views import show
from .widgets import explore
from .workspace import example, init, lab

__all__ = [
    "Input",
    "Metric",
    "challenge",
    "chase",
    "check",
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
    "plot",
    "plot_check",
    "plot_compare",
    "plot_distribution",
    "plot_rulings",
    "plot_sensitivity",
    "plot_tune",
    "plot_voyage",
    "push",
    "race",
    "replay",
    "report",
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
]
