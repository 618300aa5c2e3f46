"""A result file as one lazy xarray Dataset."""

import functools
import json
import os
import re
import stat
from collections.abc import Hashable, Iterable, Sequence
from typing import Any, NamedTuple

import h5py
import numpy as np
import xarray as xr
from numpy.typing import NDArray
from xarray.backends import BackendArray, BackendEntrypoint
from xarray.core import indexing

from ._errors import BadInput
from ._inquiry import ask
from ._source import Source
from ._units import METRES

FORMAT_VERSION = 2
_OUTLINE = {
    "points": ("point", "axis"),
    "facets": ("facet", "corner"),
    "materials": ("facet", "side"),
    "cells": ("point",),
}
# The readings that have a row for each item: their dimension, and their path under series/.
READINGS = {
    "nodes": ("node", "nodes/{}"),
    "stream_outlet": ("stream", "streams/{}/outlet"),
    "stream_heat_flow": ("stream", "streams/{}/heat_flow"),
    "controller_output": ("controller", "controllers/{}/output"),
    "source_power": ("source", "sources/{}/power"),
    "radiation": ("boundary", "boundaries/{}/radiation"),
}
_STATISTICS = {"min": "lowest", "mean": "mean", "max": "highest"}


class _Contents(NamedTuple):
    """A Dataset in the making. One that grew a variable at a time would align them all each time."""

    variables: dict[str, xr.Variable]
    coords: dict[str, xr.Variable]
    attrs: dict[str, Any]


class _Stored(BackendArray):
    """The leading part of a dataset, or the rows that several datasets make. A row without a dataset is NaN."""

    def __init__(self, source: Source, datasets: str | Sequence[str], shape: tuple[int, ...], dtype: Any) -> None:
        self.source, self.datasets, self.shape, self.dtype = source, datasets, shape, np.dtype(dtype)

    def __getitem__(self, key: indexing.ExplicitIndexer) -> Any:
        return indexing.explicit_indexing_adapter(key, self.shape, indexing.IndexingSupport.OUTER_1VECTOR, self._read)

    def _read(self, key: tuple[Any, ...]) -> NDArray[Any]:
        key = tuple(
            slice(*part.indices(length)) if isinstance(part, slice) else np.arange(length)[part]
            for part, length in zip(key, self.shape, strict=True)
        )
        with self.source.open() as file:
            if isinstance(self.datasets, str):
                return np.asarray(file[self.datasets][key])
            rows, columns = (np.arange(length)[part] for part, length in zip(key, self.shape, strict=True))
            paths = [self.datasets[row] for row in np.atleast_1d(rows)]
            values = [file[path][key[1:]] if path in file else np.full(np.shape(columns), np.nan) for path in paths]
        return np.array(values, self.dtype).reshape(np.shape(rows) + np.shape(columns))


class _WholeCells(_Stored):
    """The solid shares of a result that stores none, which are one wherever its `material` is not void."""

    def _read(self, key: tuple[Any, ...]) -> NDArray[Any]:
        return np.asarray(super()._read(key) >= 0, self.dtype)


class _Volumes(_Stored):
    """Each cell's solid volume in m³, from the share of it that a dataset gives."""

    def __init__(self, shares: _Stored, data: _Contents, thickness: float | None) -> None:
        """`thickness` is in the unit of length. If it is None, the program is asked for it."""
        super().__init__(shares.source, shares.datasets, shares.shape, float)
        self._shares, self._thickness, self._metres = shares, thickness, METRES[data.coords["x"].attrs["units"]]
        self._edges = [
            data.coords[f"{axis}_edges"].values * self._metres for axis in map(str, data.variables["material"].dims)
        ]
        self._is_planar = data.attrs.get("geometry") != "axisymmetric"

    def _read(self, key: tuple[Any, ...]) -> NDArray[Any]:
        factors = [np.diff(edges) for edges in self._edges]
        if not self._is_planar:
            factors[-1] *= np.pi * (self._edges[-1][1:] + self._edges[-1][:-1])
        elif len(factors) == 2:
            self._thickness = self._thickness or ask(self.source, [], {}).model["thickness"]
            factors[0] *= self._thickness * self._metres
        chosen = [each[part] for each, part in zip(factors, key, strict=True)]
        return np.asarray(functools.reduce(np.multiply.outer, chosen) * self._shares._read(key))


def _labels(dataset: h5py.Dataset) -> dict[str, Any]:
    return {name: dataset.attrs[name] for name in ("long_name", "units") if name in dataset.attrs}


def settings_of(file: h5py.File) -> dict[str, str]:
    """The record of the physics, by dotted names. Parameters have their values in it."""
    return dict(re.findall(r"^(\S+) = (.*)", file.attrs.get("physics", ""), re.MULTILINE))


def _lazy(dimensions: Sequence[Hashable], stored: _Stored, labels: dict[str, Any]) -> xr.Variable:
    """Arithmetic drops the encoding, which therefore tells the stored values from those derived from them."""
    return xr.Variable(dimensions, indexing.LazilyIndexedArray(stored), labels, {"source": stored.source.path})


def _read_fields(source: Source, file: h5py.File) -> _Contents:
    frames = min(int(file["frames_written"][()]), len(file["time"]))
    axes = [axis for axis in "zyx" if axis in file]
    data = _Contents({}, {}, {})
    for name in ("time", "step"):
        data.coords[name] = xr.Variable("time", file[name][:frames], _labels(file[name]))
    for name in axes[::-1] + [f"{axis}_edges" for axis in axes[::-1]]:
        data.coords[name] = xr.Variable(name, file[name][()], _labels(file[name]))
    if "component" in file:
        data.coords["component"] = xr.Variable("component", axes[::-1])
    scalar = file["temperature"].shape
    for name, field in file["/"].items():  # only the root group, not the file, lists them in the order of creation
        has_numbers = isinstance(field, h5py.Dataset) and field.dtype.kind in "fiu"
        if has_numbers and field.shape in (scalar, (*scalar, len(axes))):
            stored = _Stored(source, name, (frames, *field.shape[1:]), field.dtype)
            data.variables[name] = _lazy(["time", *axes, "component"][: field.ndim], stored, _labels(field))
    data.variables["temperature"].encoding["run"] = source
    material = file["material"]
    labels = {**_labels(material), "names": np.atleast_1d(material.attrs["names"]).tolist()}
    labels |= {name: np.atleast_1d(material.attrs[name]) for name in ("solidus", "liquidus") if name in material.attrs}
    labels |= {name: file.attrs[name] for name in ("conductivity", "contacts") if name in file.attrs}
    data.variables["material"] = _lazy(axes, _Stored(source, "material", material.shape, material.dtype), labels)
    return data


def _thickness(file: h5py.File) -> float | None:
    """An earlier release has it only in the record of the physics, where it may be an expression."""
    if "thickness" in file.attrs:
        return float(file.attrs["thickness"])
    given = settings_of(file).get("domain.thickness")
    if not given:
        return 1 / METRES[file["x"].attrs["units"]]
    return float(given) if re.fullmatch(r"[\d.]+(e[-+]\d+)?", given) else None


def _shares(source: Source, file: h5py.File, *names: str) -> _Stored:
    """The first of some datasets that the file has."""
    for name in filter(file.__contains__, names):
        return _Stored(source, name, file[name].shape, file[name].dtype)
    return _WholeCells(source, "material", file["material"].shape, np.float32)


def _add_geometry(source: Source, file: h5py.File, data: _Contents) -> None:
    """The outline is among the coordinates, so that arithmetic and `where` leave it alone."""
    labels = {"long_name": "solid share of the cell's volume", "units": "1"}
    data.variables["solid_share"] = _lazy(data.variables["material"].dims, _shares(source, file, "solid_share"), labels)
    volumes = _Volumes(_shares(source, file, "held_share", "solid_share"), data, _thickness(file))
    data.variables["volume"] = _lazy(
        data.variables["material"].dims, volumes, {"long_name": "solid volume", "units": "m^3"}
    )
    for name, dimensions in _OUTLINE.items() if "outline" in file else ():
        table = file[f"outline/{name}"]
        stored = _Stored(source, table.name, table.shape, table.dtype)
        data.coords[f"outline_{name}"] = _lazy([f"outline_{each}" for each in dimensions], stored, _labels(table))


def _add_series(source: Source, series: h5py.Group, data: _Contents) -> None:
    samples = int(series["samples_written"][()])
    data.coords["sample_time"] = xr.Variable("sample_time", series["time"][:samples], _labels(series["time"]))
    degrees = data.variables["temperature"].attrs["units"]

    def add_rows(name: str, dimension: str, group: str, ending: str, labels: dict[str, str]) -> None:
        names = list(series[group])
        data.coords[dimension] = xr.Variable(dimension, np.array(names, str))
        paths = [f"series/{group}/{each}{ending}" for each in names]
        data.variables[name] = _lazy(
            [dimension, "sample_time"], _Stored(source, paths, (len(names), samples), float), labels
        )

    def add_one(name: str, path: str) -> None:
        data.variables[name] = _lazy(
            ["sample_time"], _Stored(source, f"series/{path}", (samples,), float), _labels(series[path])
        )

    add_rows("probes", "probe", "probes", "", {"long_name": "temperature", "units": degrees})
    add_rows("heat_flow", "boundary", "boundaries", "/heat_flow", {"long_name": "heat flow in", "units": "W"})
    data.variables["heat_flow"].attrs["boundary_count"] = data.coords[
        "boundary"
    ].size  # by which a plot knows a selection
    for ending, word in _STATISTICS.items():
        labels = {"long_name": f"{word} temperature", "units": degrees}
        add_rows(f"region_{ending}", "region", "regions", f"/{ending}", labels)
    for ending in _STATISTICS:
        add_one(f"solid_{ending}", f"temperature/{ending}")
    for ending in series["energy"]:
        add_one(f"energy_{ending}", f"energy/{ending}")
    for name, (dimension, path) in READINGS.items():
        group, _, ending = path.partition("/{}")
        if found := next(filter(series.__contains__, map(path.format, series.get(group, ()))), None):
            add_rows(name, dimension, group, ending, _labels(series[found]))
    if "liquid_volume" in series:
        add_one("liquid_volume", "liquid_volume")
        add_rows("region_liquid_volume", "region", "regions", "/liquid_volume", _labels(series["liquid_volume"]))
    for size in series.get("melt_pool", ()):
        add_one(f"melt_pool_{size}", f"melt_pool/{size}")
    positions = [probe.attrs.get("position", [np.nan] * 3) for probe in series["probes"].values()]
    for index, axis in enumerate(filter(data.coords.__contains__, "xyz")):
        data.coords[f"probe_{axis}"] = xr.Variable(
            "probe", np.array([each[index] for each in positions]), data.coords[axis].attrs
        )


def _add_stream_paths(settings: dict[str, str], data: _Contents) -> None:
    """The shorter paths end in NaN."""
    if "stream" not in data.coords:
        return
    paths = [np.array(json.loads(settings[f"streams.{name}.path"]), float) for name in data.coords["stream"].values]
    padded = [np.pad(each, ((0, max(map(len, paths)) - len(each)), (0, 0)), constant_values=np.nan) for each in paths]
    data.coords["stream_path"] = xr.Variable(("stream", "path_point", "path_axis"), padded, data.coords["x"].attrs)


def _add_bridge(source: Source, bridge: h5py.Group, data: _Contents) -> None:
    samples = data.coords["sample_time"].size
    for name, item in bridge.items():
        if isinstance(item, h5py.Dataset):
            dimensions, stored, labels = [], _Stored(source, item.name, (samples,), float), _labels(item)
        else:
            rows = [item[each] for each in sorted(item, key=lambda each: (len(each), each))]
            stored = _Stored(source, [row.name for row in rows], (len(rows), samples), float)
            dimensions, labels = ["flanking" if name == "u" else "bridge_axis"], _labels(rows[0])
        data.variables[f"bridge_{name}"] = _lazy([*dimensions, "sample_time"], stored, labels)


def _add_errors(record: str, data: _Contents) -> None:
    lines = [line.removeprefix("error.").split(" = ") for line in record.splitlines() if line.startswith("error.")]
    if lines:
        data.coords["quantity"] = xr.Variable("quantity", np.array([name for name, _ in lines], str))
        end = float(record.partition("\ntime = ")[2].partition("\n")[0])
        labels = {"long_name": "estimated error, in the unit of its quantity", "time": end}
        data.variables["error"] = xr.Variable("quantity", [float(value) for _, value in lines], labels)


def read(source: Source, file: h5py.File) -> xr.Dataset:
    if "heatsim_version" not in file.attrs or "frames_written" not in file:
        raise BadInput(f"{source.path} is not a heatsim result; a checkpoint is for resuming alone")
    if (version := int(file.attrs["format_version"])) > FORMAT_VERSION:
        raise BadInput(
            f"{source.path} has format_version {version}, from a newer heatsim; this one reads up to {FORMAT_VERSION}"
        )
    finished = int(file["finished"][()])  # before the counts, which are then final if it is set
    data = _read_fields(source, file)
    kept = ("title", "geometry", "method", "device", "config", "heatsim_version")
    data.attrs.update({name: file.attrs[name] for name in kept if name in file.attrs})
    data.attrs.update(finished=finished, format_version=version)
    settings = settings_of(file)
    if "domain.symmetry" in settings:
        data.attrs["symmetry"] = " ".join(re.findall(r"\w+", settings["domain.symmetry"]))
    _add_geometry(source, file, data)
    _add_series(source, file["series"], data)
    if "bridge" in file["series"]:
        _add_bridge(source, file["series/bridge"], data)
    _add_stream_paths(settings, data)
    _add_errors(file.attrs.get("estimate", "") if finished else "", data)
    return xr.Dataset(*data)


class _Backend(BackendEntrypoint):
    def open_dataset(self, filename_or_obj: Any, *, drop_variables: str | Iterable[str] | None = None) -> xr.Dataset:
        try:
            source = Source(filename_or_obj)
            with source.open() as file:
                data = read(source, file)
        except (KeyError, OSError) as cause:
            if isinstance(cause, KeyError) or type(cause) is OSError:
                raise BadInput(f"{filename_or_obj} is not a heatsim result, or it is damaged") from cause
            raise
        data.set_close(source.close)
        return data


def open(path: str | os.PathLike[str], *, chunks: Any = None) -> xr.Dataset:
    """The whole frames and samples of a result, also of one that is still running or was killed.

    Values are read when they are used, so select before you compute; or give `chunks`, such as `{"time": 1}`, to
    compute with Dask. Open the file again to see a running job's newer frames.
    """
    path = os.path.expanduser(path)
    if stat.S_ISDIR(os.stat(path).st_mode):
        raise BadInput(f"{path} is a folder; name a result in it, a file that ends in .h5")
    return xr.open_dataset(os.path.abspath(path), engine=_Backend, chunks=chunks, cache=False)
