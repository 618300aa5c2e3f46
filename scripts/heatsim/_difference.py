"""The difference of two results, which is itself a result."""

from typing import Any

import numpy as np
import xarray as xr
from numpy.typing import NDArray
from xarray.backends import BackendArray
from xarray.core import indexing

from ._errors import BadInput, warn
from ._reductions import slabs
from ._regrid import Regridding
from ._units import KELVIN_AT_ZERO, conversion
from .plot._common import OF_CELLS, ROWS, Result, Values, axes_of, dataset_of, edges_of, frame_at, labels_of, require

_SAME_TIME = 1e-9  # of the latest


def _converted(data: xr.Dataset, like: xr.Dataset) -> xr.Dataset:
    """With its positions and times in the other's units."""
    lengths = [f"{axis}{ending}" for axis in axes_of(data) for ending in ("", "_edges")]
    lengths += ["outline_points", "stream_path"]
    for names, standard in ((lengths, "x"), (["time", "sample_time"], "time")):
        unit, wanted = (each[standard].attrs.get("units", "") for each in (data, like))
        if not (change := conversion(unit, wanted)):
            raise BadInput(f"the units of {standard}, {unit!r} and {wanted!r}, cannot be compared")
        for name in filter(data.coords.__contains__, names if unit != wanted else ()):
            data = data.assign_coords({name: (data[name].dims, data[name].values * change[0], {"units": wanted})})
    return data


def _is_steady(data: xr.Dataset) -> bool:
    return bool(data.attrs.get("method") == "steady")


def _places(times: Values, among: Values, takes_last: bool) -> Values:
    """The fractional index of each time among others, or NaN beyond them."""
    if takes_last or not among.size:
        return np.full(times.size, among.size - 1.0 if among.size else np.nan)
    slack = _SAME_TIME * np.abs(among).max()
    places = np.interp(times, among, np.arange(among.size))
    nearest = places.round().astype(int)
    places = np.where(np.abs(among[nearest] - times) <= slack, nearest, places)
    return np.where((times < among[0] - slack) | (times > among[-1] + slack), np.nan, places)


class _Difference(BackendArray):
    """One field's difference, which is worked out for the frames and the cells that are read."""

    def __init__(self, a: xr.Dataset, b: xr.Dataset, name: str, places: Values, change: tuple[float, float]) -> None:
        self._a, self._b, self._name, self._places, self._change = a, b, name, places, change
        self.shape, self.dtype, self._axes = a[name].shape, np.dtype(float), axes_of(a)[::-1]
        pairs = [(edges_of(a, axis), edges_of(b, axis)) for axis in self._axes]
        self._is_same_grid = all(x.size == y.size and np.allclose(x, y, 0, 1e-9 * np.ptp(x)) for x, y in pairs)

    def __getitem__(self, key: indexing.ExplicitIndexer) -> Any:
        return indexing.explicit_indexing_adapter(key, self.shape, indexing.IndexingSupport.OUTER, self._read)

    def _other(self, frame: int, box: dict[str, slice]) -> Values:
        """Linear between the second run's frames, and in its own units."""
        first, share = divmod(self._places[frame], 1)
        pair = self._b[self._name].isel(box | {"time": slice(int(first), int(first) + 1 + (share > 0))})
        values = pair.values.astype(float)
        return np.asarray(values[0] + share * (values[-1] - values[0]))

    def _in_box(self, frame: int, box: dict[str, slice], regridding: Regridding | None) -> Values:
        own_box, other_box = (regridding.own_box, regridding.other_box) if regridding else (box, box)
        factor, offset = self._change
        own = (self._a[self._name].isel({"time": frame, **own_box}).values.astype(float) - offset) / factor
        other = self._other(frame, other_box)
        if not regridding:
            return np.asarray(factor * (other - own))
        if own.ndim == len(self._axes):
            return factor * regridding.difference(own, other, self._name == "temperature")
        parts = [regridding.difference(own[..., i], other[..., i], False) for i in range(own.shape[-1])]
        return factor * np.stack(parts, axis=-1)

    def _read(self, key: tuple[Any, ...]) -> NDArray[Any]:
        chosen = [np.arange(length)[part] for part, length in zip(key, self.shape, strict=True)]
        frames, *cells = map(np.atleast_1d, chosen)
        values = np.full([frames.size, *map(len, cells)], np.nan)
        for slab in slabs(dict(zip(self._axes, map(len, cells), strict=False))) if values.size else ():
            places: list[Any] = [slab.get(axis, slice(None)) for axis in self._axes]
            some = [each[place] for each, place in zip(cells, [*places, slice(None)], strict=False)]
            box = {axis: slice(each.min(), each.max() + 1) for axis, each in zip(self._axes, some, strict=False)}
            regridding = None if self._is_same_grid else Regridding(self._a, self._b, box)
            picked = np.ix_(*(each - each.min() * (i < len(box)) for i, each in enumerate(some)))
            for row in np.flatnonzero(~np.isnan(self._places[frames])):
                values[(row, *places)] = self._in_box(frames[row], box, regridding)[picked]
        return values.reshape([np.size(each) for each in chosen if np.ndim(each)])


def _series_difference(a: xr.DataArray, b: xr.DataArray, change: tuple[float, float], takes_last: bool) -> Values:
    """Passes over the samples of the second run that hold only the probes."""
    rows = []
    for values in b.values.reshape(-1, b.sizes["sample_time"]) if b.size else ():
        known = ~np.isnan(values)
        places = _places(a["sample_time"].values, b["sample_time"].values[known], takes_last)
        rows.append(np.interp(places, np.arange(known.sum()), values[known]) if known.any() else places)
        rows[-1][np.isnan(places)] = np.nan
    others = np.reshape(rows, a.shape) if rows else np.full(a.shape, np.nan)
    return np.asarray(others * change[0] + change[1] - a.values)


def _variable(a: xr.Dataset, b: xr.Dataset, name: str, places: Values) -> xr.Variable | None:
    """None for an array that cannot be compared."""
    (words, unit), (_, other_unit) = (labels_of(each[name], each.data_vars.values()) for each in (a, b))
    dimensions, change = a[name].dims, conversion(other_unit, unit)
    if not change or dimensions != b[name].dims:
        return None
    if dimensions[: len(axes_of(a)) + 1] == ("time", *axes_of(a)[::-1]):
        values: Any = indexing.LazilyIndexedArray(_Difference(a, b, name, places, change))
    elif dimensions[-1:] == ("sample_time",):
        values = _series_difference(a[name], b[name], change, _is_steady(a) or _is_steady(b))
    else:
        return None
    labels = {"long_name": f"difference in {words}", "units": "K" if unit in KELVIN_AT_ZERO else unit}
    return xr.Variable(dimensions, values, a[name].attrs | labels, {"source": "difference"})


def _checked(a: xr.Dataset, b: xr.Dataset) -> None:
    for data in (a, b):
        require(data, "x_edges", "y_edges", "material", "time")
        frame_at(data, None)  # which refuses a result without any
    kinds = [f"{len(axes_of(data))}D {data.attrs.get('geometry', 'planar')}" for data in (a, b)]
    if kinds[0] != kinds[1]:
        raise BadInput(f"a difference needs results of one geometry, and these are {kinds[0]} and {kinds[1]}")


def _common_labels(a: xr.Dataset, b: xr.Dataset) -> tuple[xr.Dataset, xr.Dataset]:
    for dimension in {*ROWS.values(), "component"}:
        if dimension in a.dims and dimension in b.dims:
            names = np.array([each for each in a[dimension].values if each in b[dimension].values], str)
            a, b = a.sel({dimension: names}), b.sel({dimension: names})
    return a, b


def difference(a: Result, b: Result) -> xr.Dataset:
    """b - a, on a's grid and times and in its units, as a result that the plots draw on a scale centred on zero.

    It has the fields and the series that both have. b is interpolated, and is NaN where it has no solid or no
    time. If either run is steady, b's last state is compared. Fields are worked out when they are read.
    """
    first, second = dataset_of(a), dataset_of(b)
    _checked(first, second)
    first, second = _common_labels(first, _converted(second, first))
    for axis in axes_of(first):
        own, other = edges_of(first, axis), edges_of(second, axis)
        if min(own[-1], other[-1]) <= max(own[0], other[0]):
            raise BadInput(f"these results do not overlap along {axis}")
    times, others = first["time"].values, second["time"].values
    places = _places(times, others, _is_steady(first) or _is_steady(second))
    covered = f"the second run's frames go from {others[0]:g} to {others[-1]:g} {first['time'].attrs.get('units', '')}"
    if np.isnan(places).all():
        raise BadInput(f"these results have no time in common: {covered}")
    if np.isnan(places).any():
        warn(f"{covered}, so the difference is NaN at other times")
    variables = {name: first[name].variable for name in OF_CELLS if name in first}
    for name in map(str, first.data_vars):
        if name in second and name not in OF_CELLS and (found := _variable(first, second, name, places)) is not None:
            variables[name] = found
    titles = [each.attrs.get("title", "") for each in (second, first)]
    attrs = {name: first.attrs[name] for name in ("geometry", "symmetry", "method") if name in first.attrs}
    attrs["title"] = " minus ".join(titles) if all(titles) and titles[0] != titles[1] else max(titles)
    attrs["compared_until"] = times[~np.isnan(places)][-1]
    return xr.Dataset(variables, first.drop_vars("quantity", errors="ignore").coords, attrs)
