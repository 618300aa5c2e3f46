"""A slab with one radiating face: its config, and the same cells integrated tightly in time by SciPy."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy import integrate, optimize

from verification.models import SIGMA, block

CELLS, WIDTH, CAPACITY = 12, 0.005, 1e6


@dataclass
class Course:
    """A value of time, as the config gives it and as a function. `corners` are the times of its jumps and kinks."""

    setting: object
    at: Callable[[float], float]
    corners: tuple = ()


def constant(value):
    return Course(value, lambda _: value)


def table(*rows):
    times, values = np.transpose(rows)
    return Course({"table": rows}, lambda time: np.interp(time, times, values), tuple(times))


@dataclass
class Slab:
    """Temperatures are in kelvin. The face is at xmax, and the other sides are insulated."""

    conductivity: float
    initial: float
    face: dict[str, Course]
    cell_time_constants: float = 1000  # the length of the run
    power_density: Course | None = None

    @property
    def end(self):
        return self.cell_time_constants * CAPACITY * WIDTH**2 / self.conductivity

    def config(self):
        face = {name: course.setting for name, course in self.face.items()}
        return block([CELLS * WIDTH, 1], [CELLS, 1], self.conductivity, CAPACITY) | {
            "units": {"temperature": "K"},
            "initial": self.initial,
            "boundaries": [{"name": "face", "on": "xmax", **face}],
            "sources": [{"name": "coil", "power_density": self.power_density.setting}] if self.power_density else [],
            "time": {"end": self.end},
            "solver": {"method": "explicit"},
        }

    def inflow(self, time, cell):
        now = {"convection": 0, "flux": 0} | {name: course.at(time) for name, course in self.face.items()}
        resistance, ambient = WIDTH / 2 / self.conductivity, now["ambient"]

        def excess(surface):
            radiated = now["emissivity"] * SIGMA * (ambient**4 - surface**4)
            return now["flux"] + now["convection"] * (ambient - surface) + radiated - (surface - cell) / resistance

        return (optimize.brentq(excess, 0, 1e5, xtol=1e-11) - cell) / resistance

    def temperatures(self, times):
        """Indexed [time, cell]."""

        def rate(time, cells):
            flows = np.r_[0, self.conductivity / WIDTH * np.diff(cells), self.inflow(time, cells[-1])]
            return (np.diff(flows) / WIDTH + (self.power_density.at(time) if self.power_density else 0)) / CAPACITY

        courses = [*self.face.values(), self.power_density or constant(0)]
        corners = {time for course in courses for time in course.corners if 0 < time < self.end}
        cells, start, found = np.full(CELLS, float(self.initial)), 0, np.empty((len(times), CELLS))
        for stop in [*sorted(corners), self.end]:
            part = integrate.solve_ivp(rate, (start, stop), cells, "LSODA", dense_output=True, rtol=1e-9, atol=1e-7)
            later = times >= start
            found[later] = part.sol(np.minimum(times[later], stop)).T
            cells, start = part.y[:, -1], stop
        return found
