"""Runs the heatsim program, and reads and plots its results.

summary, data = heatsim.run("weld.cfg", {"parameters.amps": 120})
heatsim.plot.field(data)
"""

from . import plot
from ._converge import converge
from ._errors import BadInput, Error, ModelWarning
from ._result import open
from ._run import Run, check, run
from ._simulation import Simulation
from ._sweep import sweep

__all__ = [
    "BadInput",
    "Error",
    "ModelWarning",
    "Run",
    "Simulation",
    "check",
    "converge",
    "open",
    "plot",
    "run",
    "sweep",
]
