"""The sampled series against time."""

from collections.abc import Sequence

import numpy as np
import xarray as xr
from matplotlib.axes import Axes

from .._errors import BadInput
from .._result import READINGS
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
DWARFING = 3  # a flow at time zero that is this many times the largest later one
USUAL_KINDS = ("probes", "regions", "heat_flow", "solid")
NO_WATTS = "this result has no watts or joules, since its material has only a diffusivity"
_WHY_EMPTY = {
    "heat_flow": NO_WATTS,
    "regions": "no region asked for has a solid cell",
    "radiation": "no boundary asked for is in an enclosure",
}


def sampled(result: Result) -> xr.Dataset:
    data = dataset_of(result)
    require(data, "sample_time")
    if "sample_time" not in data.dims:
        raise BadInput("this plot needs a run of samples; select them with a slice")
    if not data.sizes["sample_time"]:
        raise BadInput("this result has no whole sample yet")
    return data


def full_samples(data: xr.Dataset) -> xr.Dataset:
    """Leaves out the samples of a large run that hold the probes alone, with NaN in every other series."""
    is_full = np.zeros(data.sizes["sample_time"], bool)
    for name in filter(data.__contains__, ("solid_mean", "region_mean", "heat_flow", "energy_stored")):
        is_full |= np.atleast_2d(data[name].notnull().values).any(axis=0)
    if "solid_mean" in data and not is_full.any():
        raise BadInput("these samples hold only the probes; select a longer time, or set output.sample_every")
    return data.isel(sample_time=is_full) if is_full.any() else data


def time_label(data: xr.Dataset) -> str:
    return f"Time ({unit_of(data['sample_time'])})"


def marker_for(time: Values) -> str:
    return "." if time.size <= FEW_SAMPLES else ""


def thinned(time: Values, *curves: Values) -> list[Values]:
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
    if "source" in values.encoding and kind not in READINGS:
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
    lowest, mean and highest temperature) and "melt_pool" (its length, width and depth). Where the result has them,
    so are "nodes", "stream_outlet", "stream_heat_flow", "controller_output", "source_power" and "radiation".
    The default is the probes, or the solid if there are none. `label` names this run in the legend.
    """
    data = sampled(result)
    kinds = [*USUAL_KINDS, *["melt_pool"] * ("melt_pool_length" in data), *filter(data.__contains__, READINGS)]
    kind = choose("series", kind or ("probes" if data.sizes.get("probe") else "solid"), kinds)
    group = {"solid": "solid", "regions": "region", "melt_pool": "melt_pool"}.get(kind)
    parts = ["length", "width", "depth"] if kind == "melt_pool" else ["max", "mean", "min"]
    names_in_data = [f"{group}_{each}" for each in parts[::-1]] if group else [kind]
    require(data, *names_in_data)
    if kind != "probes":
        data = full_samples(data)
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
        raise BadInput(_WHY_EMPTY.get(kind, f"no {dimension} asked for has a value"))
    ax = new_axes(ax)
    earlier = ax.dataLim.frozen()
    time, drawn = data["sample_time"].values, np.array(list(curves.values()))
    for name, values in curves.items():
        [curve] = ax.plot(*thinned(time, values), label=curve_label(label, name, len(curves)), marker=marker_for(time))
        if kind == "controller_output":
            curve.set_drawstyle("steps-post")
        if kind == "regions" and not is_difference(rows):
            low, high = (data[f"region_{end}"].sel(region=name).values for end in ("min", "max"))
            times, low, high = thinned(time, low, high)
            ax.fill_between(times, low, high, color=curve.get_color(), alpha=0.15, linewidth=0)
    if kind == "heat_flow" and _starts_suddenly(time, drawn):
        ax.dataLim.set(earlier)
        ax.update_datalim([(time[0], drawn[:, 1:].min()), (time[-1], drawn[:, 1:].max())])
    return finish_curves(ax, data, time_label(data), _series_label(kind, data[names_in_data[0]]))
