"""A straight line through a result, and any field along it."""

import itertools
from collections.abc import Sequence

import numpy as np
import xarray as xr

from .._errors import BadInput
from ._common import Quantity, Values, axes_of, edges_of, within
from ._outline import NUDGE, VOID, Materials, materials_along, outline_of

POINTS_AT_ONCE = 64  # the cells around them are read as one box


def _interpolate(
    data: xr.Dataset, quantity: Quantity, frame: int, edges: Sequence[Values], points: Values, true: Materials | None
) -> Values:
    """Linear between the cells around a point that have its material, since the slope jumps at the others.

    Where its `true` material is not that of its own cell, it takes all the solid cells around it.
    """
    box, neighbours = {}, []
    for axis, along, at in zip(axes_of(data), edges, points.T, strict=True):
        centres = data[axis].values
        between = np.interp(at, centres, np.arange(centres.size))
        low, high = np.floor(between).astype(int), np.ceil(between).astype(int)
        face, slack = along[high], 1e-9 * (along[-1] - along[0])
        box[axis] = slice(low.min(), high.max() + 1)
        # Each side's cell, its weight, and whether the point lies in it.
        neighbours.append(
            [
                (low - low.min(), 1 - (between - low), (at <= face + slack) | (low == high)),
                (high - low.min(), between - low, at >= face - slack),
            ]
        )
    values, materials = quantity.read(frame, **box).T, data["material"].isel(box).values.T
    corners = [tuple(zip(*corner, strict=True)) for corner in itertools.product(*neighbours)]
    own = np.max([np.where(np.all(inside, axis=0), materials[cells], -1) for cells, _, inside in corners], axis=0)
    true = own if true is None else true
    used = [np.where(true == own, materials[cells] == own, materials[cells] != VOID) for cells, _, _ in corners]
    weights = np.array([np.prod(parts, axis=0) for _, parts, _ in corners]) * used
    total = np.sum(weights * np.where(used, [values[cells] for cells, _, _ in corners], 0), axis=0)
    return np.asarray(total / np.where((true == VOID) | ~weights.any(axis=0), np.nan, weights.sum(axis=0)))


def _point(data: xr.Dataset, edges: Sequence[Values], given: Sequence[float]) -> Values:
    if np.shape(given) != (len(edges),):
        raise BadInput(f"a point of this result has {len(edges)} coordinates: {', '.join(axes_of(data))}")
    return np.array([within(data, *each) for each in zip(axes_of(data), given, edges, strict=True)], float)


class Segment:
    """Places on it are shares of its length."""

    def __init__(self, data: xr.Dataset, start: Sequence[float], end: Sequence[float]) -> None:
        self._data, self._edges = data, [edges_of(data, axis) for axis in axes_of(data)]
        self.start, self.end = _point(data, self._edges, start), _point(data, self._edges, end)
        self.length = float(np.linalg.norm(self.end - self.start))
        if not self.length:
            raise BadInput("a line needs two different ends")
        ends = zip(self._edges, self.start, self.end, strict=True)
        self.faces = np.concatenate([(edges - a) / (b - a) for edges, a, b in ends if a != b])
        self._changes, self._materials = np.zeros(0), None
        if outline := outline_of(data):
            nudge = NUDGE * min(np.diff(edges).min() for edges in self._edges)
            self._changes, self._materials = materials_along(outline, self.start, self.end, nudge)

    def middles(self, follows_outline: bool = True) -> Values:
        """The middle of the line's way through each cell. An outline divides those ways further."""
        changes = self._changes if follows_outline else np.zeros(0)
        shares = np.unique(np.clip(np.concatenate([[0, 1], self.faces, changes]), 0, 1))
        return np.asarray((shares[1:] + shares[:-1])[np.diff(shares) > (NUDGE if len(changes) else 1e-9)] / 2)

    def read(self, quantity: Quantity, frame: int, shares: Values) -> Values:
        pieces = []
        for some in np.split(shares, range(POINTS_AT_ONCE, shares.size, POINTS_AT_ONCE)):
            sides = [np.searchsorted(self._changes, some + nudge) for nudge in (-1e-12, 1e-12)]
            true = None if self._materials is None else np.maximum(*self._materials[sides])
            points = self.start + some[:, None] * (self.end - self.start)
            pieces.append(_interpolate(self._data, quantity, frame, self._edges, points, true))
        return np.concatenate(pieces)
