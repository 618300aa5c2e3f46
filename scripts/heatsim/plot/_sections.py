"""A plane through a result, cut down to what a figure can show."""

import math
from collections.abc import Mapping

import numpy as np
import xarray as xr
from numpy.typing import NDArray

from .._errors import BadInput
from ._common import Quantity, Values, axes_of, edges_of, is_whole, place_label, within
from ._extremes import Extremes
from ._outline import NUDGE, VOID, Materials, Outline, fullest_plane, outline_of, outline_of_cells, plane_of_layer

MOST_BLOCKS = 1500  # along a side
BAND_CELLS = 1 << 22  # read at once
SLAB = 3  # layers on each side of a 3D slice's own, from which a smooth field is found


def _hottest_layer(data: xr.Dataset, quantity: Quantity, frame: int) -> int:
    highest = [np.fmax.reduce(quantity.read(frame, z=z), axis=None, initial=-np.inf) for z in range(data.sizes["z"])]
    return len(highest) - 1 - int(np.argmax(highest[::-1]))


def can_mirror(data: xr.Dataset) -> bool:
    has_plane = "xmin" in data.attrs.get("symmetry", "") and axes_of(data) == ["x", "y"] and data["x_edges"][0] == 0
    return bool(has_plane or data.attrs.get("geometry") == "axisymmetric")


class Section:
    """Each block of cells keeps its extremes, so that no hot or cold spot is lost. Arrays have rows going up."""

    def __init__(
        self, data: xr.Dataset, quantity: Quantity, frame: int, at: Mapping[str, float | None], mirror: bool
    ) -> None:
        self._data, self._quantity, self.mirror = data, quantity, mirror
        self._whole_outline = outline_of(data)
        self.outline: Outline | None = self._whole_outline
        self.cut: dict[str, int] = {}
        self.caption, self._position = "", 0.0
        if plane := self._find_plane(frame, {axis: position for axis, position in at.items() if position is not None}):
            self._cut_at(*plane)
        self.axes = [axis for axis in axes_of(data) if axis not in self.cut]
        all_edges = [edges_of(data, axis) for axis in self.axes]
        self._block = [math.ceil((edges.size - 1) / MOST_BLOCKS) for edges in all_edges]
        self.edges = [np.append(edges[:-1:size], edges[-1]) for edges, size in zip(all_edges, self._block, strict=True)]
        self.has_blocks, self.is_whole = max(self._block) > 1, not self.cut and is_whole(data)
        self._hollow = bool(self.edges[0][0] > 0)
        if mirror:
            if not can_mirror(data):
                raise BadInput("mirror is for axisymmetric results, and 2D ones with a plane of symmetry at x = 0")
            self.edges[0] = np.concatenate([-self.edges[0][::-1], self.edges[0][0 if self._hollow else 1 :]])
            self.outline = self.outline and self.outline.mirrored()

    def _find_plane(self, frame: int, at: Mapping[str, float]) -> tuple[str, float] | None:
        """The axis across a 3D result's slice, and the position along it."""
        is_3d = len(axes_of(self._data)) == 3
        if len(at) > is_3d:
            raise BadInput("give one of x, y and z for the slice" if is_3d else "only a 3D result has slices")
        for axis, given in at.items():
            edges = edges_of(self._data, axis)
            position, nudge = within(self._data, axis, given, edges), NUDGE * np.diff(edges).min()
            if self.outline:  # a plane that lies in a face shows the solid side
                position = fullest_plane(self.outline, "xyz".index(axis), [position + nudge, position - nudge])
            return axis, position
        if not is_3d:
            return None
        low, high = edges_of(self._data, "z")[_hottest_layer(self._data, self._quantity, frame) :][:2]
        return "z", plane_of_layer(self.outline, 2, low, high) if self.outline else (low + high) / 2

    def _cut_at(self, axis: str, position: float) -> None:
        edges = edges_of(self._data, axis)
        cell = int(np.searchsorted(edges[1:-1], position, "right"))
        if not self.outline:  # a plane that lies in a face shows the solid side
            below = int(np.searchsorted(edges[1:-1], position - NUDGE * np.diff(edges).min()))
            cell = max((cell, below), key=lambda each: int((self._data["material"].isel({axis: each}) != VOID).sum()))
        self.cut[axis] = cell
        self._position = position
        self.outline = self.outline and self.outline.cut("xyz".index(axis), position)
        shown = round(position, -math.ceil(math.log10(4 * NUDGE * (edges[cell + 1] - edges[cell])))) + 0.0
        self.caption = f", {place_label(self._data, axis, shown)}"

    def _slab(self) -> dict[str, slice]:
        return {axis: slice(max(cell - SLAB, 0), cell + SLAB + 1) for axis, cell in self.cut.items()}

    def slab(self) -> tuple[list[Values], Materials, Outline | None]:
        """The edges, the materials (with x first) and the outline of the cells in and near the plane."""
        data, outline = self._data.isel(self._slab()), self._whole_outline
        materials = data["material"].transpose(*axes_of(data)).values
        return [edges_of(data, axis) for axis in axes_of(data)], materials, outline

    def read_slab(self, quantity: Quantity, frame: int) -> Values:
        return quantity.read(frame, **self._slab()).T

    def in_space(self, points: Values) -> Values:
        """Points of the picture as points of the model."""
        for axis in self.cut:
            return np.insert(points, "xyz".index(axis), self._position, axis=1)
        return np.column_stack([np.abs(points[:, 0]), points[:, 1]]) if self.mirror else points

    def boundary(self) -> Outline:
        """The closed outline of each material: the true one, or else that of the blocks."""
        return self.outline or outline_of_cells(self.edges, self.materials().T)

    def _mirrored(self, half: Values, void: float) -> Values:
        if not self.mirror:
            return half
        return np.hstack([half[:, ::-1], np.full((len(half), int(self._hollow)), void), half])

    def blocks(self, frame: int) -> Extremes:
        (across, up), (width, height) = self.axes, self._block
        columns, rows = self._data.sizes[across], self._data.sizes[up]
        band = max(BAND_CELLS // (columns * height), 1) * height
        bands = []
        for first in range(0, rows, band):
            cells = self._quantity.read(frame, **self.cut, **{up: slice(first, first + band)})
            strips = Extremes(cells, cells).merged(np.arange(0, len(cells), height), axis=0)
            bands.append(strips.merged(np.arange(0, columns, width), axis=1))
        return Extremes(*(self._mirrored(np.vstack(each), np.nan) for each in zip(*bands, strict=True)))

    def values(self, blocks: Extremes) -> Values:
        """The one value that each block shows."""
        width, height = self._block
        return blocks.highs if width == height == 1 else blocks.shown(axis=1 if width >= height else 0)

    def materials(self) -> Materials:
        """That of each block's first cell."""
        strides = {axis: slice(None, None, size) for axis, size in zip(self.axes, self._block, strict=True)}
        return self._mirrored(self._data["material"].isel({**self.cut, **strides}).values, VOID).astype(np.int16)

    def outlines(self) -> NDArray[np.float64]:
        """The two ends of each straight line between different materials. The domain's sides are left out."""
        if self.outline:
            ends, is_side = self.outline.corners, np.zeros(len(self.outline.corners), bool)
            for index, axis in enumerate(self.axes):
                low, high = self._data[f"{axis}_edges"].values[[0, -1]]
                positions = np.abs(ends[..., index]) if self.mirror and not index else ends[..., index]
                for side in (low, high):
                    is_side |= np.all(np.abs(positions - side) < 1e-7 * (high - low), axis=1)
            return ends[~is_side]
        materials = self.materials()
        x, y = self.edges
        upright = _runs(materials.T, x, y)
        return np.concatenate([upright, _runs(materials, y, x)[..., ::-1]])


def _runs(materials: Materials, between: Values, along: Values) -> Values:
    """Of the faces between the rows of `materials`, as ends (between, along)."""
    differs = np.pad(materials[1:] != materials[:-1], ((0, 0), (1, 1)))
    row, column = np.nonzero(differs[:, 1:] != differs[:, :-1])
    return np.stack([between[row + 1], along[column]], axis=-1).reshape(-1, 2, 2)
