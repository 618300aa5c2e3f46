"""Runs the heatsim program, and reads and plots its results.

summary, data = heatsim.run("weld.cfg", {"parameters.amps": 120})
heatsim.plot.field(data)
"""

from . import plot
from ._converge import converge
from ._difference import difference
from ._display import show_results_in_notebooks as _show_results_in_notebooks
from ._errors import BadInput, Error, ModelWarning
from ._pyvista import to_pyvista
from ._questions import flow, profile
from ._reduce import reduce
from ._reduced_model import ReducedModel
from ._reductions import integral, mean, time_to
from ._report import report
from ._result import open
from ._run import Run, check, run
from ._simulation import Simulation
from ._sweep import sweep

__all__ = [
    "BadInput",
    "Error",
    "ModelWarning",
    "ReducedModel",
    "Run",
    "Simulation",
    "check",
    "converge",
    "difference",
    "flow",
    "integral",
    "mean",
    "open",
    "plot",
    "profile",
    "reduce",
    "report",
    "run",
    "sweep",
    "time_to",
    "to_pyvista",
]

_show_results_in_notebooks()
