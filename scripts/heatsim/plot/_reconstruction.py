"""A field at any point of the solid, from its values in the cells.

Between centres it is multilinear. A centre that belongs to another material, lies beyond a slit or is too near a curved
surface is replaced by a *ghost* value, extrapolated from the nearest cells of the point's own material. A linear field
is therefore exact up to the outline, and each material keeps its own slope and its own value at an interface.
"""

import itertools
from typing import NamedTuple

import numpy as np
import xarray as xr

from .._units import METRES
from ._cells import PAD, Cells
from ._common import Indices, Mask, Values
from ._outline import VOID, Materials

AT_ONCE = 1 << 18  # points


class Conduction(NamedTuple):
    """The conductivities and the contacts that a result records."""

    curves: Values  # rows of the material, the axis, a temperature and the conductivity there
    contacts: Values  # rows of two materials and their resistance
    metres: float  # in the unit of length

    def conductivity(self, materials: Materials, axis: int, temperatures: Values) -> Values:
        values = np.full(materials.shape, np.nan)
        for material in np.unique(materials[materials != VOID]):
            rows = self.curves[(self.curves[:, :2] == (material, axis)).all(axis=1)]
            values[materials == material] = np.interp(temperatures[materials == material], *rows[:, 2:].T)
        return values

    def resistance(self, first: Materials, second: Materials) -> Values:
        """With its length in the result's unit."""
        values = np.zeros(first.shape)
        for one, other, resistance in self.contacts:
            values[(first == one) & (second == other) | (first == other) & (second == one)] = resistance / self.metres
        return values


def conduction_of(data: xr.Dataset) -> Conduction | None:
    """None if an earlier release wrote the result."""
    labels, unit = data["material"].attrs, data["x"].attrs.get("units")
    if "conductivity" not in labels or unit not in METRES:
        return None
    curves, contacts = np.reshape(labels["conductivity"], (-1, 4)), np.reshape(labels.get("contacts", []), (-1, 3))
    return Conduction(curves, contacts, METRES[unit])


def _shells(dimensions: int) -> list[Indices]:
    """The steps to the cells within two of a cell, grouped by their distance, from the cell itself outwards."""
    steps = np.array(list(itertools.product(range(-2, 3), repeat=dimensions)))
    distances = np.sum(steps**2, axis=1)
    return [steps[distances == each] for each in np.unique(distances) if each <= 8]


class Reconstruction:
    """`conduction` is for a temperature, and gives an interface on a cell's face the values that the solver saw."""

    def __init__(self, cells: Cells, values: Values, conduction: Conduction | None = None) -> None:
        self._cells, self._conduction = cells, conduction
        self._all = np.where(cells.materials == VOID, np.nan, cells.padded(values))
        self._trusted = np.where(cells.is_doubtful, np.nan, self._all)

    def _face_slope(self, values: Values, cells: Indices, axis: int, sign: Indices) -> Values:
        """The slope inside each cell at one of its faces, or NaN if the cell beyond cannot give it."""
        grid, others = self._cells, cells + sign * self._cells.strides[axis]
        links = np.minimum(cells, others)
        own, beyond = (grid.widths[axis][grid.index(each, axis)] / 2 for each in (cells, others))
        is_same = grid.materials[cells] == grid.materials[others]
        lengths = np.where(is_same & ~grid.is_parted[axis, links], own + beyond, np.nan)
        if self._conduction:
            joined = np.flatnonzero(~is_same & ~grid.is_cut[axis, links] & ~np.isnan(values[others]))
            sides = [(grid.materials[each[joined]], values[each[joined]]) for each in (cells, others)]
            near, far = (self._conduction.conductivity(material, axis, value) for material, value in sides)
            resistance = self._conduction.resistance(sides[0][0], sides[1][0]) + beyond[joined] / far
            lengths[joined] = own[joined] + near * resistance
        return np.asarray(sign * (values[others] - values[cells]) / lengths)

    def _slope(self, values: Values, cells: Indices, axis: int, sign: Indices) -> Values:
        """At a surface, it goes on from the slopes at the two faces behind, but never reverses or more than doubles."""
        grid, slopes = self._cells, self._face_slope(values, cells, axis, sign)
        ends = np.flatnonzero(np.isnan(slopes))
        cells, sign = cells[ends], sign[ends]
        behind = cells - sign * grid.strides[axis]
        first, second = (self._face_slope(values, each, axis, -sign) for each in (cells, behind))
        bend = (first - second) * np.divide(*(grid.widths[axis][grid.index(each, axis)] for each in (cells, behind)))
        bend = np.where(grid.materials[cells] == grid.materials[behind], np.nan_to_num(bend), 0)
        slopes[ends] = first + np.clip(bend, -np.abs(first), np.abs(first))
        return slopes

    def slope(self, cells: Indices, axis: int, sign: Indices) -> Values:
        """That at the face on the side `sign` of each cell. In a thin part, doubtful cells have to serve."""
        slopes = self._slope(self._trusted, cells, axis, sign)
        unknown = np.flatnonzero(np.isnan(slopes))
        slopes[unknown] = self._slope(self._all, cells[unknown], axis, sign[unknown])
        return np.nan_to_num(slopes)

    def _sides(self, gaps: Indices, points: Values) -> Indices:
        """Numbers the two sides of all gaps in turn."""
        planes = self._cells.gaps
        return np.asarray(2 * gaps + (np.sum((points - planes.points[gaps]) * planes.normals[gaps], axis=-1) > 0))

    def _serves(self, known: Values, cells: Indices, material: int | None, sides: Indices) -> Mask:
        """Whether cells may speak for points of a material, or of any, that lie on a side of a gap or have -1."""
        serves = ~np.isnan(known[cells])
        if material is not None:
            serves &= self._cells.materials[cells] == material
            rows = np.flatnonzero(sides >= 0)
            serves[rows] &= self._sides(sides[rows, None] // 2, self._cells.positions(cells[rows])) == sides[rows, None]
        return serves

    def _ghosts(self, cells: Indices, material: int, sides: Indices) -> Values:
        """Doubtful cells serve at a sharp edge, and any solid serves for a layer that owns no cells."""
        grid, values, left = self._cells, np.full(cells.size, np.nan), np.arange(cells.size)
        choices = [(self._trusted, material), (self._all, material), (self._trusted, None), (self._all, None)]
        for (known, wanted), steps in itertools.product(choices, _shells(len(grid.shape))):
            near = cells[left, None] + steps @ grid.strides
            halfway = cells[left, None] + np.fix(steps / 2).astype(int) @ grid.strides
            is_reached = (halfway == cells[left, None]) | (grid.materials[halfway] != VOID)  # not in another body
            rows, columns = np.nonzero(self._serves(known, near, wanted, sides[left]) & is_reached)
            sources = near[rows, columns]
            estimates, offsets = known[sources], grid.positions(cells[left[rows]]) - grid.positions(sources)
            for axis, offset in enumerate(offsets.T):
                moved = np.flatnonzero(offset)
                sign = np.sign(offset[moved]).astype(int)
                estimates[moved] += offset[moved] * self.slope(sources[moved], axis, sign)
            counts = np.bincount(rows, minlength=left.size)
            values[left[counts > 0]] = np.bincount(rows, estimates, left.size)[counts > 0] / counts[counts > 0]
            if not (left := left[counts == 0]).size:
                break
        return values

    def _at(self, points: Values, material: int, fills: bool) -> Values:
        grid = self._cells
        boxes, owners, shares = np.zeros(len(points), int), np.zeros(len(points), int), []
        for axis, (centres, edges, along) in enumerate(zip(grid.centres, grid.edges, points.T, strict=True)):
            low = np.searchsorted(centres[PAD:-PAD], along) + PAD - 1
            boxes += low * grid.strides[axis]
            owners += (np.searchsorted(edges[1:-1], along) + PAD) * grid.strides[axis]
            shares.append((along - centres[low]) / np.diff(centres)[low])
        sides, keys = np.full(len(points), -1), material * grid.materials.size + boxes
        if grid.gaps.keys.size:
            gaps = np.searchsorted(grid.gaps.keys[:-1], keys)
            beside = np.flatnonzero(grid.gaps.keys[gaps] == keys)
            sides[beside] = self._sides(gaps[beside], points[beside])
        corners = boxes[:, None] + np.array(list(itertools.product((0, 1), repeat=len(shares)))) @ grid.strides
        values = self._trusted[corners]
        rows, columns = np.nonzero(~self._serves(self._trusted, corners, material, sides))
        ghosts, places = np.unique(
            (sides[rows] + 1) * grid.materials.size + corners[rows, columns], return_inverse=True
        )
        values[rows, columns] = self._ghosts(ghosts % grid.materials.size, material, ghosts // grid.materials.size - 1)[
            places
        ]
        for share in shares[::-1]:
            values = values[:, ::2] + share[:, None] * (values[:, 1::2] - values[:, ::2])
        is_blank = (grid.materials[owners] != VOID) & np.isnan(self._all[owners])
        return np.where(is_blank & (not fills), np.nan, values[:, 0])

    def at(self, points: Values, material: int, fills: bool = False) -> Values:
        """At points that lie in a material or just outside it. A solid cell with no value gives NaN, unless `fills`."""
        batches = np.array_split(points, len(points) // AT_ONCE + 1)
        return np.concatenate([self._at(batch, int(material), fills) for batch in batches])


def heat_flux(cells: Cells, temperatures: Values, conduction: Conduction, axis: int) -> Values:
    """Along an axis in each cell, as the mean of -k dT/dx at its two faces."""
    field, solid = Reconstruction(cells, temperatures, conduction), np.flatnonzero(cells.materials != VOID)
    flux = cells.padded(temperatures)
    for batch in np.array_split(solid, solid.size // AT_ONCE + 1):
        slopes = sum(field.slope(batch, axis, np.full(batch.size, sign)) for sign in (-1, 1)) / 2
        flux[batch] = -conduction.conductivity(cells.materials[batch], axis, flux[batch]) * slopes / conduction.metres
    return np.asarray(cells.unpadded(flux), float)
