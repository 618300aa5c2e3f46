"""The melt pool, and the conditions in which it froze."""

from typing import Any

import numpy as np
import xarray as xr
from matplotlib.axes import Axes
from numpy.typing import NDArray

from .._errors import BadInput
from ._common import (
    Quantity,
    Result,
    axes_of,
    axis_label,
    dataset_of,
    edges_of,
    frame_at,
    is_difference,
    new_axes,
    set_title,
    within,
)
from ._fields import field

MARGIN = 0.25  # around the pool, as a share of its longer side
MOST_POINTS = 50_000
_FRONT = ("solidification_speed", "thermal_gradient")

Cells = NDArray[np.bool_]


def _superheat(data: xr.Dataset, name: str, frame: int) -> NDArray[np.float64]:
    """How far each cell is above its liquidus; minus infinity where nothing can melt. The axes come as z, y, x."""
    liquidus = np.append(data["material"].attrs["liquidus"], np.nan)  # the last is for void
    values = Quantity(data, name, None).read(frame) - liquidus[data["material"].values]
    return np.asarray(np.nan_to_num(values, nan=-np.inf))


def _last_molten_frame(data: xr.Dataset, name: str) -> int:
    for frame in range(frame_at(data, None), -1, -1):
        if _superheat(data, name, frame).max() >= 0:
            return frame
    raise BadInput(
        "nothing is molten in any frame; set output.every to store more frames, "
        'or draw all that has melted with name="peak_temperature"'
    )


def _extent(data: xr.Dataset, axis: str, cells: Cells, dimension: int) -> tuple[float, float]:
    used = np.flatnonzero(cells.any(axis=tuple(each for each in range(cells.ndim) if each != dimension)))
    edges = edges_of(data, axis)
    return float(edges[used[0]]), float(edges[used[-1] + 1])


def _default_plane(data: xr.Dataset, superheat: NDArray[np.float64], across: bool) -> dict[str, float]:
    """The upright plane through the hottest cell, along the longer side of what is molten, or across it."""
    molten = superheat >= 0
    _, y, x = np.unravel_index(superheat.argmax(), superheat.shape)
    (west, east), (south, north) = _extent(data, "x", molten, 2), _extent(data, "y", molten, 1)
    if (east - west >= north - south) == across:
        return {"x": float(data["x"][x])}
    return {"y": float(data["y"][y])}


def pool(
    result: Result,
    name: str = "temperature",
    *,
    time: float | None = None,
    x: float | None = None,
    y: float | None = None,
    z: float | None = None,
    ax: Axes | None = None,
    **options: Any,
) -> Axes:
    """A close view of the melt pool with its liquidus isotherm, by default in the last frame that has one.

    In 3D the section is upright, and runs along the pool through its hottest cell, unless `x`, `y` or `z` places it.
    With `name="peak_temperature"` it shows all that has melted, and runs across the track, as a macrograph does.
    Other options are those of `field`.
    """
    data = dataset_of(result)
    if name in data and is_difference(data[name]):
        raise BadInput("a difference has no melt pool; draw it with field")
    if "material" not in data or "liquidus" not in data["material"].attrs:
        raise BadInput("this result has no melting point: nothing in it melts, or an earlier release wrote it")
    if name not in ("temperature", "peak_temperature"):
        raise BadInput(f"the pool is drawn on temperature or peak_temperature; draw {name} with field")
    frame = _last_molten_frame(data, name) if time is None else frame_at(data, time)
    superheat, axes = _superheat(data, name, frame), axes_of(data)[::-1]
    plane = {axis: at for axis, at in zip("xyz", (x, y, z), strict=True) if at is not None}
    if len(axes) == 3 and not plane and superheat.max() >= 0:
        plane = _default_plane(data, superheat, across=name != "temperature")
    materials = data["material"].values
    for axis, at in list(plane.items())[: len(axes) - 2]:
        edges = edges_of(data, axis)
        cell = np.searchsorted(edges[1:-1], within(data, axis, at, edges), "right")
        superheat, materials = (
            each.take([cell], axes.index(axis)).squeeze(axes.index(axis)) for each in (superheat, materials)
        )
        axes.remove(axis)
    molten = superheat >= 0
    if not molten.any():
        raise BadInput("nothing is molten at this time, or in this plane")
    extents = {axis: _extent(data, axis, molten, dimension) for dimension, axis in enumerate(axes)}
    margin = MARGIN * max(high - low for low, high in extents.values())
    near = {}
    for axis, (low, high) in extents.items():
        first, end = np.searchsorted(edges_of(data, axis), [low - margin, high + margin])
        near[axis] = slice(max(first - 2, 0), end + 1)
    levels = np.unique(np.take(data["material"].attrs["liquidus"], materials[molten])).tolist()
    shown = data.isel(near).isel({"time": [frame]} if "time" in data.dims else {})
    return field(shown, name, ax=ax, **{"isotherms": levels, "extremes": False, **plane, **options})


def _draw_cooling_rates(ax: Axes) -> None:
    """The lines on which G R is a power of ten, each labelled where it leaves the top or the left."""
    (slowest, fastest), (least, most) = ax.get_xlim(), ax.get_ylim()
    ax.set(xlim=(slowest, fastest), ylim=(least, most))
    for power in range(int(np.ceil(np.log10(slowest * least))), int(np.ceil(np.log10(fastest * most)))):
        rate = 10.0**power
        ax.plot([slowest, fastest], [rate / slowest, rate / fastest], color="0.6", linewidth=0.7, zorder=0)
        start = max(slowest, rate / most)
        style: dict[str, Any] = {"textcoords": "offset points", "va": "top", "size": 8, "color": "0.35"}
        if np.log(start / slowest) < 0.85 * np.log(fastest / slowest):  # or the label would leave the axes
            ax.annotate(f"$10^{{{power}}}$ K/s", (start, rate / start), (14, -3), annotation_clip=False, **style)


def solidification(result: Result, *, time: float | None = None, ax: Axes | None = None) -> Axes:
    """The solidification map: the thermal gradient G against the front's speed R, with a point for each frozen cell.

    Grey lines join equal cooling rates. In 3D, the colour gives each cell's z. Beyond 50,000 cells, it draws a random
    selection.
    """
    data = dataset_of(result)
    if not all(name in data for name in _FRONT):
        raise BadInput('this plot needs "thermal_gradient" and "solidification_speed" in output.fields')
    if is_difference(data[_FRONT[0]]):
        raise BadInput("a difference has no solidification map; draw one for each run")
    frame = frame_at(data, time)
    quantities = [Quantity(data, name, None) for name in _FRONT]
    speed, gradient = (each.read(frame) for each in quantities)
    frozen = np.argwhere((speed > 0) & (gradient > 0))
    if not frozen.size:
        raise BadInput("no cell has frozen by this time")
    # They are shuffled, or the top layer would cover the others.
    cells = tuple(np.random.default_rng(0).permutation(frozen)[:MOST_POINTS].T)
    heights = data["z"].values[cells[0]] if speed.ndim == 3 else None
    ax = new_axes(ax)
    points = ax.scatter(
        speed[cells], gradient[cells], s=8 if len(frozen) < 2000 else 3, c=heights, linewidths=0, rasterized=True
    )
    if heights is not None:
        ax.figure.colorbar(points, ax=ax, label=axis_label(data, "z"))
    ax.set(xscale="log", yscale="log", xlabel="Solidification speed R (m/s)", ylabel="Thermal gradient G (K/m)")
    _draw_cooling_rates(ax)
    set_title(ax, data, quantities[0].moment(frame))
    return ax
