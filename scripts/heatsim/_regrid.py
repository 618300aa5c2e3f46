"""Compares two fields whose grids differ, at the centres of the first one's cells."""

import numpy as np
import xarray as xr

from .plot._cells import PAD, Cells
from .plot._common import Values, axes_of, edges_of
from .plot._outline import NUDGE, VOID, Materials, Outline, outline_of
from .plot._reconstruction import Reconstruction, conduction_of
from .plot._scan import paint

Box = dict[str, slice]


def _grid(data: xr.Dataset, box: Box) -> tuple[list[Values], Materials, Outline | None]:
    part = data.isel(box)
    return [edges_of(part, axis) for axis in box], part["material"].values.T, outline_of(data)


class Regridding:
    """Serves one box of the first grid. Both Datasets have the same unit of length.

    The second field is read as the smooth plots read it, each material from its own cells. A cell that a surface cuts
    deeply does not have the temperature of its centre, so its difference is extrapolated from its neighbours.
    """

    def __init__(self, a: xr.Dataset, b: xr.Dataset, box: Box) -> None:
        axes = axes_of(a)
        self.own_box = {axis: slice(max(box[axis].start - PAD, 0), box[axis].stop + PAD) for axis in axes}
        self._kept = tuple(
            slice(box[x].start - self.own_box[x].start, box[x].stop - self.own_box[x].start) for x in axes
        )
        own_edges, own, own_outline = _grid(a, self.own_box)
        self._own_cells = Cells(own_edges, own, own_outline)
        centres = [(edges[1:] + edges[:-1]) / 2 for edges in own_edges]
        self.other_box = {}
        for axis, along in zip(axes, centres, strict=True):
            low, high = np.searchsorted(edges_of(b, axis)[1:-1], along[[0, -1]])
            self.other_box[axis] = slice(max(low - PAD, 0), high + PAD + 1)
        edges, other, outline = _grid(b, self.other_box)
        self._cells, self._conduction = Cells(edges, other, outline), conduction_of(b)

        holders = np.ix_(*(np.searchsorted(each[1:-1], at) for each, at in zip(edges, centres, strict=True)))
        wanted = paint(outline, centres) if outline else other[holders]
        if own_outline:  # a cell's centre may lie outside the cell's material
            names = b["material"].attrs["names"]
            namesakes = np.array(
                [names.index(each) if each in names else VOID for each in a["material"].attrs["names"]]
            )
            guesses = np.where(
                other[holders] == VOID, VOID, np.where(namesakes[own] == VOID, other[holders], namesakes[own])
            )
            wanted = np.where(paint(own_outline, centres) == own, wanted, guesses)
        self._points = np.stack(np.meshgrid(*centres, indexing="ij"), axis=-1)
        low, high = np.array([each[[0, -1]] + NUDGE * np.diff(each).min() * np.array([-1, 1]) for each in edges]).T
        is_compared = (own != VOID) & np.all((self._points >= low) & (self._points <= high), axis=-1)
        self._materials = np.where(is_compared, wanted, VOID)
        self._doubtful = np.where(
            is_compared & self._own_cells.unpadded(self._own_cells.is_doubtful).astype(bool), own, VOID
        )

    def difference(self, own: Values, other: Values, is_temperature: bool) -> Values:
        """The arrays cover `own_box` and `other_box`, and have their axes as a Dataset does."""
        field = Reconstruction(self._cells, other.T, self._conduction if is_temperature else None)
        values = np.full(self._materials.shape, np.nan)
        self._read_into(values, field, self._materials, fills=False)
        values -= own.T
        self._read_into(values, Reconstruction(self._own_cells, values), self._doubtful, fills=True)
        return values[self._kept].T

    def _read_into(self, values: Values, field: Reconstruction, materials: Materials, fills: bool) -> None:
        for material in np.setdiff1d(materials, VOID):
            values[materials == material] = field.at(self._points[materials == material], material, fills)
