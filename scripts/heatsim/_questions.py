"""Profiles along a line, and the heat through a plane."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import xarray as xr

from ._errors import BadInput, warn
from ._inquiry import NoModel, ask
from ._source import Source
from .plot._common import (
    Quantity,
    Result,
    Values,
    axes_of,
    axis_name,
    dataset_of,
    edges_of,
    frame_at,
    is_stored,
    place_label,
)
from .plot._common import within as inside
from .plot._segment import Segment

MOST_POINTS, MOST_PLANES = 1_000_000, 10_000
_SAME_POINT = 1e-7  # of a line's length

Box = Mapping[str, Any] | Sequence[Sequence[float]]


def _stored_frames(data: xr.Dataset) -> tuple[Source, list[int]] | None:
    """The run and the numbers of its frames, if the Dataset's temperatures and coordinates are still the run's own."""
    source = data["temperature"].encoding.get("run") if "temperature" in data else None
    if source is None or "time" not in data.coords or not is_stored(data["temperature"]):
        return None
    with source.open() as file:
        numbers = {time: frame for frame, time in enumerate(file["time"][()].tolist())}
        for axis in axes_of(data):
            if not np.isin(data[axis].values, file[axis][()]).all():
                return None
    frames = [numbers.get(time, -1) for time in data["time"].values.tolist()]
    return None if -1 in frames else (source, frames)


def _frames(data: xr.Dataset) -> dict[str, Any]:
    frame_at(data, None)  # which refuses a result without any
    return {"time": data["time"].variable}


# ---- Profiles.


def _given_shares(points: int | Sequence[float], length: float) -> Values:
    if isinstance(points, int | np.integer) and 2 <= points <= MOST_POINTS:
        return np.linspace(0, 1, points)
    shares = np.asarray(points, float) / length
    if shares.ndim != 1 or not 0 < shares.size <= MOST_POINTS:
        raise BadInput(f"points is a count from 2 to {MOST_POINTS:,}, or a list of up to as many distances")
    if not (np.all(np.diff(shares) > 0) and shares[0] >= 0 and shares[-1] <= 1 + 1e-9):
        raise BadInput(f"the distances in points must rise, and lie from 0 to the line's length, {length:g}")
    return shares.clip(0, 1)


def _own_shares(data: xr.Dataset, segment: Segment, follows_outline: bool) -> Values:
    """The ends, the probes on the line, and the faces and the middle of each cell."""
    along, groups = segment.end - segment.start, [np.array([0.0, 1.0])]
    if all(f"probe_{axis}" in data.coords for axis in axes_of(data)):
        offsets = np.column_stack([data[f"probe_{axis}"].values for axis in axes_of(data)]) - segment.start
        shares = offsets @ along / segment.length**2
        groups.append(shares[np.linalg.norm(offsets - shares[:, None] * along, axis=1) < _SAME_POINT * segment.length])
    kept = groups[0]
    for group in (*groups[1:], segment.faces, segment.middles(follows_outline)):
        group = np.sort(group[(group > 0) & (group < 1)])
        after = np.searchsorted(kept, group)
        gaps = np.minimum.reduce([group - kept[after - 1], kept[after] - group, np.diff(group, prepend=0)])
        kept = np.union1d(kept, group[gaps > _SAME_POINT])
    return kept


def _read_as_probes(data: xr.Dataset, segment: Segment, given: Values | None) -> tuple[Values, Values] | None:
    """The shares of the line's length, and the temperatures there by frame."""
    if not (stored := _stored_frames(data)):
        return None
    shares = _own_shares(data, segment, follows_outline=False) if given is None else given
    line = {"start": segment.start.tolist(), "end": segment.end.tolist(), "shares": shares.tolist()}
    try:
        parts = ask(*stored, {"line": line | {"interfaces": given is None}}).parts
    except NoModel as cause:
        warn(f"this profile is interpolated between the cells, and may differ from a probe. {cause}")
        return None
    return np.concatenate([part["shares"] for part, _ in parts]), np.hstack([values for _, values in parts])


def profile(
    result: Result,
    start: Sequence[float],
    end: Sequence[float],
    name: str = "temperature",
    *,
    component: str | None = None,
    points: int | Sequence[float] | None = None,
) -> xr.DataArray:
    """A field from the point `start` to `end`, over `time` and `distance`. It is NaN in a void.

    The temperature at each point is what a probe would read there. Other fields are interpolated between the cells of
    each material, and a vector gives its magnitude or one `component`.

    `points` is a number of evenly spaced ones, or a list of distances. By default they are the ends, the faces and the
    middle of each cell, any probes on the line, and for the temperature each surface and interface.
    """
    data = dataset_of(result)
    quantity, segment = Quantity(data, name, component), Segment(data, start, end)
    coords = _frames(data) if quantity.has_time else {}
    given = None if points is None else _given_shares(points, segment.length)
    if quantity.is_temperature and (found := _read_as_probes(data, segment, given)):
        shares, values = found
    else:
        shares = _own_shares(data, segment, follows_outline=True) if given is None else given
        frames = range(data.sizes["time"] if quantity.has_time else 1)
        values = np.array([segment.read(quantity, frame, shares) for frame in frames])
    dimensions, unit = [*coords, "distance"], {"units": data["x"].attrs.get("units", "")}
    distances = np.asarray(points, float) if np.ndim(points) == 1 else shares * segment.length  # type: ignore[arg-type]
    coords["distance"] = ("distance", distances, {"long_name": "distance", **unit})
    for axis, first, last in zip(axes_of(data), segment.start, segment.end, strict=True):
        coords[axis] = ("distance", first + shares * (last - first), unit)
    return xr.DataArray(values if quantity.has_time else values[0], coords, dimensions, name, quantity.attrs)


# ---- Flows.


def _ranges(within: Box, axes: list[str], across: str) -> dict[str, Values]:
    """The two ends of a box along each axis that it names."""
    others = [axis for axis in axes if axis != across]
    given: Any = within.get("box", within) if isinstance(within, Mapping) else within
    try:
        if isinstance(given, Mapping) and set(given) != {"from", "to"}:
            ends = {axis: [each.start, each.stop] if isinstance(each, slice) else each for axis, each in given.items()}
        else:
            corners = np.array([given["from"], given["to"]] if isinstance(given, Mapping) else given, float)
            pairs = corners.reshape(2, -1).T if len(corners) == 2 else np.zeros(0)
            ends = dict(zip(axes if len(pairs) == len(axes) else others, pairs, strict=True))
        ranges = {
            axis: np.sort([-np.inf if low is None else float(low), np.inf if high is None else float(high)])
            for axis, (low, high) in ends.items()
        }
    except (TypeError, ValueError):
        ranges = {}
    if not ranges or not set(ranges) <= set(axes) or np.isnan(list(ranges.values())).any():
        raise BadInput(
            f'within is a box: two corners, {{"from": [...], "to": [...]}}, or ranges such as {{"{others[0]}": (0, 5)}}'
        )
    return ranges


def _kept_box(data: xr.Dataset, within: Box | None, across: str, positions: Values) -> dict[str, list[float]]:
    """The part of the box that lies among the Dataset's cells."""
    ranges = {} if within is None else _ranges(within, axes_of(data), across)
    box: dict[str, list[float]] = {"from": [], "to": []}
    for axis in axes_of(data):
        ends = edges_of(data, axis)[[0, -1]]
        low, high = ranges.get(axis, ends)
        slack = 1e-9 * (ends[1] - ends[0])
        if axis == across and not low - slack <= positions.min() <= positions.max() <= high + slack:
            raise BadInput(f"within runs from {low:g} to {high:g} along {axis}, which leaves out the plane")
        low, high = max(low, ends[0]), min(high, ends[1])
        if axis != across and high <= low:
            raise BadInput(f"within keeps nothing along {axis}, where the result has {ends[0]:g} to {ends[1]:g}")
        box["from"].append(float(low))
        box["to"].append(float(high))
    return box


def flow(
    result: Result,
    x: float | Sequence[float] | None = None,
    y: float | Sequence[float] | None = None,
    z: float | Sequence[float] | None = None,
    *,
    within: Box | None = None,
) -> xr.DataArray:
    """The watts through the plane at one of `x`, `y` and `z`, towards higher coordinates, over `time`.

    They are the solver's own, and include the heat through any surface that lies in the plane. A list of positions adds
    that axis as a dimension. About an axis, `x` gives a cylinder. `within` keeps a box of the plane: two corners,
    `{"from": ..., "to": ...}`, or ranges such as `{"y": (0, 5)}`.
    """
    data = dataset_of(result)
    axes, planes = axes_of(data), {axis: at for axis, at in zip("xyz", (x, y, z), strict=True) if at is not None}
    if len(planes) != 1 or not set(planes) <= set(axes):
        raise BadInput(f"give one of {', '.join(axes) or 'x, y, z'} for the plane")
    [(axis, given)] = planes.items()
    if np.ndim(given) > 1 or not 0 < np.size(given) <= MOST_PLANES:
        raise BadInput(f"{axis} is a position, or a list of up to {MOST_PLANES:,}")
    coords = _frames(data) if "time" in data.coords else {}
    if not (stored := _stored_frames(data)):
        raise BadInput(
            "a flow needs a result's own temperatures and coordinates, which this Dataset has lost; "
            "cut it down only with sel or isel, and for a difference subtract the two runs' flows"
        )
    edges = edges_of(data, axis)
    positions = np.array([inside(data, axis, float(each), edges) for each in np.atleast_1d(given)])
    question = {"axis": axes.index(axis), "at": positions.tolist(), **_kept_box(data, within, axis, positions)}
    watts = np.zeros((data.sizes["time"], positions.size))
    for part, values in ask(*stored, {"planes": question}).parts:
        watts[:, part["plane"]] += values[:, 0]
    coords[axis] = (axis, positions, data[axis].attrs)
    place = f"along {axis_name(data, axis)}" if np.ndim(given) else f"through {place_label(data, axis, positions[0])}"
    flows = xr.DataArray(watts, coords, ["time", axis], "flow", {"long_name": f"heat flow {place}", "units": "W"})
    return flows if np.ndim(given) else flows.isel({axis: 0})
