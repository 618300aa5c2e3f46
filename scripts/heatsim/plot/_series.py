"""The sampled series against time."""

from collections.abc import Sequence

import numpy as np
import xarray as xr
from matplotlib.axes import Axes

from .._errors import BadInput, warn
from .._units import SECONDS
from ._common import (
    Result,
    Values,
    axis_title,
    choose,
    curve_label,
    dataset_of,
    finish_curves,
    is_difference,
    labels_of,
    new_axes,
    require,
    unit_of,
)
from ._extremes import samples_to_draw

FEW_SAMPLES = 25  # up to which each gets a dot
LARGEST_GAP = 0.02  # in the balance, as a share of the largest energy
DWARFING = 3  # a flow at time zero that is this many times the largest later one
_DIMENSIONS = {"probes": "probe", "regions": "region", "heat_flow": "boundary"}
_NO_WATTS = "this result has no watts or joules, since its material has only a diffusivity"


def _sampled(result: Result) -> xr.Dataset:
    data = dataset_of(result)
    require(data, "sample_time")
    if "sample_time" not in data.dims:
        raise BadInput("this plot needs a run of samples; select them with a slice")
    if not data.sizes["sample_time"]:
        raise BadInput("this result has no whole sample yet")
    return data


def _full_samples(data: xr.Dataset) -> xr.Dataset:
    """Leaves out the samples of a large run that hold the probes alone, with NaN in every other series."""
    is_full = np.zeros(data.sizes["sample_time"], bool)
    for name in filter(data.__contains__, ("solid_mean", "region_mean", "heat_flow", "energy_stored")):
        is_full |= np.atleast_2d(data[name].notnull().values).any(axis=0)
    if "solid_mean" in data and not is_full.any():
        raise BadInput("these samples hold only the probes; select a longer time, or set output.sample_every")
    return data.isel(sample_time=is_full) if is_full.any() else data


def _time_label(data: xr.Dataset) -> str:
    return f"Time ({unit_of(data['sample_time'])})"


def _marker(time: Values) -> str:
    return "." if time.size <= FEW_SAMPLES else ""


def _thinned(time: Values, *curves: Values) -> list[Values]:
    """The times and the curves, at the samples that are worth drawing."""
    kept = samples_to_draw(time, *curves)
    return [each[kept] for each in (time, *curves)]


def _starts_suddenly(time: Values, flows: Values) -> bool:
    """The flow through a held surface at time zero is set by the cells' size, and may dwarf all the later ones."""
    return bool(
        time.size > 1 and time[0] == 0 and 0 < DWARFING * np.abs(flows[:, 1:]).max() < np.abs(flows[:, 0]).max()
    )


def _series_label(kind: str, values: xr.DataArray) -> str:
    words, unit = labels_of(values)
    if "source" in values.encoding:
        words = {"heat_flow": "heat flow into the solid", "melt_pool": "size of the melt pool"}.get(kind, "temperature")
        words = f"difference in {words}" if is_difference(values) else words
    return axis_title(words, unit)


def series(
    result: Result,
    kind: str | None = None,
    names: str | Sequence[str] | None = None,
    *,
    label: str | None = None,
    ax: Axes | None = None,
) -> Axes:
    """One `kind` of series, for all its `names` or those given.

    The kinds are "probes", "regions" (the mean, in a band from lowest to highest), "heat_flow", "solid" (its
    lowest, mean and highest temperature) and "melt_pool" (its length, width and depth).
    The default is the probes, or the solid if there are none. `label` names this run in the legend.
    """
    data = _sampled(result)
    kinds = [*_DIMENSIONS, "solid", *["melt_pool"] * ("melt_pool_length" in data)]
    kind = choose("series", kind or ("probes" if data.sizes.get("probe") else "solid"), kinds)
    group = {"solid": "solid", "regions": "region", "melt_pool": "melt_pool"}.get(kind)
    parts = ["length", "width", "depth"] if kind == "melt_pool" else ["max", "mean", "min"]
    names_in_data = [f"{group}_{each}" for each in parts[::-1]] if group else [kind]
    require(data, *names_in_data)
    if kind != "probes":
        data = _full_samples(data)
    if kind == group:
        rows = xr.concat([data[f"{group}_{each}"] for each in parts], "statistic").assign_coords(statistic=parts)
    else:
        rows = data["region_mean" if kind == "regions" else kind]
    dimension = str(rows.dims[0])
    present = rows[dimension].values
    if not present.size:
        raise BadInput(f"this result has no {dimension}")
    wanted = present if names is None else [choose(dimension, each, present) for each in np.atleast_1d(names).tolist()]
    curves = {name: rows.sel({dimension: name}).values for name in wanted}
    curves = {name: values for name, values in curves.items() if not np.isnan(values).all()}
    if not curves:
        raise BadInput(_NO_WATTS if kind == "heat_flow" else "no region asked for has a solid cell")
    ax = new_axes(ax)
    earlier = ax.dataLim.frozen()
    time, drawn = data["sample_time"].values, np.array(list(curves.values()))
    for name, values in curves.items():
        [curve] = ax.plot(*_thinned(time, values), label=curve_label(label, name, len(curves)), marker=_marker(time))
        if kind == "regions" and not is_difference(rows):
            low, high = (data[f"region_{end}"].sel(region=name).values for end in ("min", "max"))
            times, low, high = _thinned(time, low, high)
            ax.fill_between(times, low, high, color=curve.get_color(), alpha=0.15, linewidth=0)
    if kind == "heat_flow" and _starts_suddenly(time, drawn):
        ax.dataLim.set(earlier)
        ax.update_datalim([(time[0], drawn[:, 1:].min()), (time[-1], drawn[:, 1:].max())])
    return finish_curves(ax, data, _time_label(data), _series_label(kind, data[names_in_data[0]]))


def _heat_through(flows: Values, seconds: Values, first_total: float | None) -> Values:
    """Each boundary's heat at each sample, by the trapezoid rule.

    A sudden start makes a flow at time zero far larger than just after. So the first interval takes its total from
    conservation, and the difference goes to the boundaries as their flows change. Without that total, the flow at
    the interval's end stands for a sudden one.
    """
    heat = seconds * (flows[:, 1:] + flows[:, :-1]) / 2
    change = np.abs(np.diff(flows[:, :2]))
    if first_total is None:
        sudden = np.abs(flows[:, :1]) > DWARFING * np.abs(flows[:, 1:2])
        heat[:, :1] = np.where(sudden, seconds[:1] * flows[:, 1:2], heat[:, :1])
    elif change.any():
        heat[:, :1] += (first_total - heat[:, 0].sum()) * change / change.sum()
    return np.pad(heat.cumsum(axis=1), ((0, 0), (1, 0)))


def energy(result: Result, *, label: str | None = None, ax: Axes | None = None) -> Axes:
    """The heat stored, beside what the sources and each boundary have brought in, and their sum.

    The boundaries' parts are integrals of their sampled heat flows, so after the first interval the sum is an
    independent check on the heat stored. It warns where the samples are too far apart for the two to meet.
    A selection of the boundaries has no sum. `label` names this run in the legend.
    """
    data = _sampled(result)
    require(data, "energy_stored", "energy_sources", "heat_flow")
    data = _full_samples(data)
    is_whole = data.sizes["boundary"] >= data["heat_flow"].attrs.get("boundary_count", 0)
    time = data["sample_time"].values
    stored, sources = (
        values - values[0] for values in (data[f"energy_{each}"].values for each in ("stored", "sources"))
    )
    if np.isnan(stored).all():
        raise BadInput(_NO_WATTS)
    seconds = np.diff(time) * SECONDS[data["sample_time"].attrs["units"]]
    parts = {"from sources": sources} if sources.any() else {}
    through = _heat_through(data["heat_flow"].values, seconds, (stored - sources)[1:2].sum() if is_whole else None)
    parts |= {f"through {name}": heat for name, heat in zip(data["boundary"].values, through, strict=True)}
    total = np.sum([np.zeros_like(time), *parts.values()], axis=0)
    largest = np.abs([stored, *parts.values()]).max()
    if through.size and time.size < 3:
        warn("there are too few samples to integrate the heat flows; set output.sample_every")
    elif is_whole and parts and largest and (gap := np.abs(total - stored).max() / largest) > LARGEST_GAP:
        warn(f"the balance misses by {gap:.0%}; if heat flows change between samples, shorten output.sample_every")
    ax = new_axes(ax)
    ax.plot(*_thinned(time, stored), color=None if ax.lines else "0.7", linewidth=4, label=curve_label(label, "stored"))
    for name, values in parts.items():
        ax.plot(*_thinned(time, values), label=curve_label(label, name), marker=_marker(time))
    if is_whole:
        ax.plot(*_thinned(time, total), "k--", linewidth=1, label=curve_label(label, "sum of inputs"))
    return finish_curves(
        ax, data, _time_label(data), "Difference in heat (J)" if is_difference(data["energy_stored"]) else "Heat (J)"
    )
