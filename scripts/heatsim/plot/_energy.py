"""The energy balance against time."""

from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes

from .._errors import BadInput, warn
from .._units import SECONDS
from ._common import Result, Values, curve_label, finish_curves, is_difference, new_axes, require
from ._series import DWARFING, NO_WATTS, full_samples, marker_for, sampled, thinned, time_label

LARGEST_GAP = 0.02  # in the balance, as a share of the largest energy
_LEDGER = {
    "node_powers": "from the nodes' powers",
    "stored_in_nodes": "stored in nodes",
    "into_streams": "carried off by streams",
    "into_surroundings": "lost by nodes and enclosures",
}


class Balance(NamedTuple):
    """Joules since the first sample. The solid alone is balanced, so what a coupler gives it counts at a boundary."""

    time: Values
    stored: Values
    inputs: dict[str, Values]
    total: Values | None  # of the inputs, unless some boundaries are left out
    beyond: dict[str, Values]  # the couplers' own accounts, apart from those that stay zero
    gap: float  # between the total and the heat stored, as a share of the largest energy
    doubt: str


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


def balance_of(result: Result) -> Balance:
    data = sampled(result)
    require(data, "energy_stored", "energy_sources", "heat_flow")
    data = full_samples(data)
    is_whole = data.sizes["boundary"] >= data["heat_flow"].attrs.get("boundary_count", 0)
    time = data["sample_time"].values

    def since_start(name: str) -> Values:
        values = data[f"energy_{name}"].values if f"energy_{name}" in data else np.zeros_like(time)
        return np.asarray(values - values[0])

    ledger = {name: since_start(name) for name in _LEDGER}
    stored, sources = since_start("stored") - ledger["stored_in_nodes"], since_start("sources") - ledger["node_powers"]
    if np.isnan(stored).all():
        raise BadInput(NO_WATTS)
    seconds = np.diff(time) * SECONDS[data["sample_time"].attrs["units"]]
    parts = {"from sources": sources} if sources.any() else {}
    through = _heat_through(data["heat_flow"].values, seconds, (stored - sources)[1:2].sum() if is_whole else None)
    parts |= {f"through {name}": heat for name, heat in zip(data["boundary"].values, through, strict=True)}
    total = np.sum([np.zeros_like(time), *parts.values()], axis=0)
    largest = np.abs([stored, *parts.values()]).max()
    gap, doubt = float(np.abs(total - stored).max() / largest) if is_whole and parts and largest else 0, ""
    if through.size and time.size < 3:
        doubt = "there are too few samples to integrate the heat flows; set output.sample_every"
    elif gap > LARGEST_GAP:
        doubt = f"the balance misses by {gap:.0%}; if heat flows change between samples, shorten output.sample_every"
    beyond = {_LEDGER[name]: values for name, values in ledger.items() if values.any()}
    return Balance(time, stored, parts, total if is_whole else None, beyond, gap, doubt)


def energy(result: Result, *, label: str | None = None, ax: Axes | None = None) -> Axes:
    """The heat stored in the solid, beside what the sources and each boundary have brought in, and their sum.

    The boundaries' parts are integrals of their sampled heat flows, so after the first interval the sum is an
    independent check on the heat stored. It warns where the samples are too far apart for the two to meet.
    A selection of the boundaries has no sum. Dotted lines are the accounts of nodes, streams and open enclosures,
    which are not in the sum. `label` names this run in the legend.
    """
    data = sampled(result)
    time, stored, inputs, total, beyond, _, doubt = balance_of(data)
    if doubt:
        warn(doubt)
    ax = new_axes(ax)
    own = "stored in the solid" if beyond else "stored"
    ax.plot(*thinned(time, stored), color=None if ax.lines else "0.7", linewidth=4, label=curve_label(label, own))
    for name, values in inputs.items():
        ax.plot(*thinned(time, values), label=curve_label(label, name), marker=marker_for(time))
    if total is not None:
        ax.plot(*thinned(time, total), "k--", linewidth=1, label=curve_label(label, "sum of inputs"))
    for name, values in beyond.items():
        ax.plot(*thinned(time, values), ":", label=curve_label(label, name))
    return finish_curves(
        ax, data, time_label(data), "Difference in heat (J)" if is_difference(data["energy_stored"]) else "Heat (J)"
    )
