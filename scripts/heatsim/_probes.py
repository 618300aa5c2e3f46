"""A probe's final values on several grids, freed of the error that depends on its place in its cell.

The program adds to a cell's temperature one linear share along each axis. That misses the curvature and the cross
terms by C h², where C depends on the probe's offset in the cell. Unless the probe lies on a line of every grid, or at
a centre, C changes from grid to grid and hides the order. Along such axes the shares give way to a polynomial through
the centres of cells of the probe's material. Along the others they stay, for they hold the surface's temperature.
"""

import itertools
import math
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import h5py
import numpy as np
import xarray as xr
from numpy.typing import NDArray

from ._result import open

LENGTHS = (6, 4)  # cells in a stencil along an axis on which the probe's place changes
QUADRATIC = 3  # and at most along the others
SLACK = 1e-9  # of the domain's size

Cell = tuple[int, ...]
Axes = tuple[int, ...]
Block = tuple[slice, ...]
Values = NDArray[np.float64]


class Readings(NamedTuple):
    values: list[float]  # one for each grid
    is_loose: bool  # whether its place in its cell changes with the grid


def _weights(nodes: Values, at: float) -> list[float]:
    """Lagrange's."""
    return [math.prod((at - other) / (node - other) for other in nodes if other != node) for node in nodes]


class _Patch:
    """The cells around a probe in the last frame. Axes run x, y, z, and positions count from the probe."""

    def __init__(self, data: xr.Dataset, physics: dict[str, str], probe: str, reading: float) -> None:
        self._reading = reading
        self._centres: list[Values] = []
        self.places: list[str] = []
        box, touched = {}, []
        for axis in filter(data.dims.__contains__, "xyz"):
            edges = data[f"{axis}_edges"].values - float(data[f"probe_{axis}"].sel(probe=probe))
            count, size = edges.size - 1, edges[-1] - edges[0]
            near = np.searchsorted(edges, 0) + np.arange(-max(LENGTHS) - 1, max(LENGTHS) + 1)
            if axis not in physics.get("domain.periodic", ""):
                near = near[(near >= 0) & (near < count)]
            turns, box[axis] = np.divmod(near, count)
            low, high = (edges[box[axis] + side] + turns * size for side in (0, 1))
            self._centres.append((low + high) / 2)
            touched.append(np.flatnonzero((low <= SLACK * size) & (high >= -SLACK * size)).tolist())
            marks = {"line": np.append(low, high), "centre": self._centres[-1]}
            self.places.append(next((name for name, at in marks.items() if np.abs(at).min() <= SLACK * size), ""))
        self._values = data["temperature"].isel({"time": -1, **box}).values.astype(float).T
        self._materials = data["material"].isel(box).values.T
        side, names = physics.get(f"probes.{probe}.material"), data["material"].attrs["names"]
        self._cells = [
            cell
            for cell in itertools.product(*touched)
            if self._materials[cell] >= 0 and side in (None, names[self._materials[cell]])
        ]
        self.materials = sorted({int(self._materials[cell]) for cell in self._cells})

    def _share(self, cell: Cell, axis: int) -> float:
        """The program's, or NaN where it depends on a surface or on another material."""
        if self.places[axis] == "centre":
            return 0
        centres, own = self._centres[axis], cell[axis]
        other = own + (1 if centres[own] < 0 else -1)
        beyond = (*cell[:axis], other, *cell[axis + 1 :])
        if not 0 <= other < centres.size or self._materials[beyond] != self._materials[cell]:
            return math.nan
        return float((self._values[beyond] - self._values[cell]) * centres[own] / (centres[own] - centres[other]))

    def _runs(self, cell: Cell, axis: int, lengths: Sequence[int]) -> Iterator[slice]:
        """Those that hold the cell: the longest first, and then the best centred on the probe."""
        centres, own = self._centres[axis], cell[axis]
        for length in lengths:
            starts = range(max(own - length + 1, 0), min(own, centres.size - length) + 1)
            for _, start in sorted((abs(centres[start : start + length].mean()), start) for start in starts):
                yield slice(start, start + length)

    def _block(self, cell: Cell, smooth: Axes, fewest: int) -> Block | None:
        """A stencil of the cell's material, with at least `fewest` cells along the other axes if the grid has them."""
        lengths = [
            LENGTHS if axis in smooth else range(QUADRATIC, min(fewest, centres.size) - 1, -1)
            for axis, centres in enumerate(self._centres)
        ]
        blocks = itertools.product(*(self._runs(cell, axis, each) for axis, each in enumerate(lengths)))
        return next((block for block in blocks if (self._materials[block] == self._materials[cell]).all()), None)

    def _polynomial(self, block: Block, point: Values) -> float:
        values = self._values[block]
        for centres, run, at in zip(self._centres, block, point, strict=True):
            values = np.tensordot(_weights(centres[run], at), values, 1)
        return float(values)

    def _rise(self, cell: Cell, block: Block, smooth: Axes) -> float:
        """From the cell's centre to the probe along `smooth`, of the temperature and of the other axes' shares."""

        def level(point: Values) -> float:
            value = self._polynomial(block, point)
            for axis in set(range(point.size)) - set(smooth):  # a share is the slope at the face times the way there
                mirrored = np.where(np.arange(point.size) == axis, -point, point)
                value += (self._polynomial(block, mirrored) - self._polynomial(block, point)) / 2
            return value

        centre = np.array([centres[index] for centres, index in zip(self._centres, cell, strict=True)])
        return level(np.where(np.isin(range(centre.size), smooth), 0, centre)) - level(centre)

    def without_shares(self, axes: Axes) -> float:
        """What the program would read level with the cells' centres along `axes`."""
        kept = [axis for axis in range(len(self.places)) if axis not in axes]
        value = np.mean([self._values[cell] + sum(self._share(cell, axis) for axis in kept) for cell in self._cells])
        if np.isnan(value):
            value = self._reading - np.mean([sum(self._share(cell, axis) for axis in axes) for cell in self._cells])
        return float(value)

    def read(self, smooth: Axes, material: int) -> float:
        """With a polynomial along the axes `smooth`, or NaN where the cells do not allow it."""
        # The program weighs two materials by conductivities that the result lacks, so its value is of no use there.
        is_mixed = len(self.materials) > 1
        parts = []
        for cell in (cell for cell in self._cells if self._materials[cell] == material):
            if (block := self._block(cell, smooth, QUADRATIC if is_mixed else 1)) is None:
                return math.nan
            parts.append(self._polynomial(block, np.zeros(len(cell))) if is_mixed else self._rise(cell, block, smooth))
        return (0 if is_mixed else self.without_shares(smooth)) + float(np.mean(parts)) if parts else math.nan


def _readings(patches: Sequence[_Patch], plain: list[float], noise: float) -> Readings:
    """The three finest grids, which give the estimate, are all treated alike."""
    finest = patches[-3:]
    places = zip(*(patch.places for patch in finest), strict=True)
    loose = [axis for axis, each in enumerate(places) if set(each) not in ({"line"}, {"centre"})]
    if np.ptp(plain[-3:]) <= noise:
        return Readings(plain, False)
    for count in range(len(loose), 0, -1):
        for smooth, material in itertools.product(itertools.combinations(loose, count), finest[-1].materials):
            values = [patch.without_shares(smooth) for patch in patches]
            if not np.ptp(values[-3:]) <= noise:  # or else the probe is on a surface held at one temperature
                values = [patch.read(smooth, material) for patch in patches]
            if not np.isnan(values[-3:]).any():
                return Readings(np.where(np.isnan(values), plain, values).tolist(), True)
    return Readings(plain, bool(loose))


def read_probes(files: Sequence[str], plain: dict[str, list[float]], noise: float) -> dict[str, Readings]:
    """`plain` has the program's own values by name, one for each file. Changes up to `noise` count as none."""
    patches: dict[str, list[_Patch]] = {name: [] for name in plain}
    for index, file in enumerate(files):
        with h5py.File(file) as stored:
            physics = dict(re.findall(r"^(\S+) = (.*)$", stored.attrs["physics"], re.MULTILINE))
        with open(file) as data:
            for name, values in plain.items():
                patches[name].append(_Patch(data, physics, name, values[index]))
    return {name: _readings(patches[name], values, noise) for name, values in plain.items()}
