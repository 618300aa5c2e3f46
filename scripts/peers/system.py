"""A problem's finite volumes, for the peers. Only the grid, the material map and the start are heatsim's.

Arrays have x last. `links[axis]` has a conductance for every face across that axis of an array, the sides included.
"""

from functools import reduce
from typing import Any

import numpy as np
import xarray as xr
from numpy.typing import NDArray
from scipy.special import erf

from .problems import MATERIALS, STEP, Problem

Array = NDArray[Any]


def along(axis: int, part: slice | int) -> tuple[slice | int, ...]:
    return (slice(None),) * axis + (part,)


def outer(factors: list[Array]) -> Array:
    return reduce(np.multiply.outer, factors)


class System:
    def __init__(self, problem: Problem, result: xr.Dataset) -> None:
        self.problem = problem
        self.axes = [str(name) for name in result["material"].dims]
        self.edges = [result[f"{name}_edges"].values / 1000 for name in self.axes]
        self.widths = [np.diff(edges) for edges in self.edges]
        self._material = result["material"].values
        self._names = list(np.atleast_1d(result["material"].attrs["names"]))
        self.conductivity = self._by_material(problem.conductivities)

    def _by_material(self, values: dict[str, float]) -> Array:
        return np.array([*(values[name] for name in self._names), 0.0])[self._material]

    def _across(self, axis: int, values: Array) -> Array:
        """The values along one axis times the faces' areas across it."""
        return outer([values if other == axis else widths for other, widths in enumerate(self.widths)])

    def links(self, axis: int) -> Array:
        with np.errstate(divide="ignore"):
            halves = 1 / (self.conductivity * self._across(axis, 2 / self.widths[axis]))
            areas = self._across(axis, np.ones(1))
            low, high = (self.problem.films.get(self.axes[axis] + end, (0, 0))[0] for end in ("min", "max"))
            chain = np.concatenate([1 / (low * areas), halves, 1 / (high * areas)], axis)
        links: Array = 1 / (chain[along(axis, slice(-1))] + chain[along(axis, slice(1, None))])
        return links

    def warming(self) -> Array:
        """Kelvin in a step for each watt."""
        capacity = self._by_material({name: m["density"] * m["specific_heat"] for name, m in MATERIALS.items()})
        warming: Array = STEP / (capacity * outer(self.widths))
        return warming

    def heating(self) -> Array:
        """Watts, from the boxes that are heated evenly."""
        total = np.zeros(self.conductivity.shape)
        for watts, low, high in self.problem.heaters:
            ends = zip(self.edges, low[::-1], high[::-1], strict=True)
            volumes = outer([np.diff(np.clip(1000 * edges, a, b)) for edges, a, b in ends])
            total += watts * volumes / volumes.sum()
        return total

    def spot(self, steps: int) -> tuple[list[int], Array]:
        """The low corner of a window that holds the moving spot, and the watts in its cells during each step."""
        spot = self.problem.spot
        assert spot is not None
        times = STEP * (np.arange(steps) + 0.5)
        corner, shares = [], []
        for edges, start, speed in zip(self.edges, spot.start[::-1], spot.speed[::-1], strict=True):
            centres = start + speed * times
            first, last = np.searchsorted(1000 * edges, centres[[0, -1]] + np.array([-7, 7]) * spot.sigma)
            corner.append(int(first))
            distances = 1000 * edges[first:last] - centres[:, None]
            shares.append(np.diff(erf(distances / (spot.sigma * np.sqrt(2)))) / 2)
        return corner, spot.power * shares[0][:, :, None] * shares[1][:, None, :]
