"""Where the heat came from, and where it went."""

import math

import xarray as xr

from ..plot import energy
from ..plot._energy import balance_of
from ._answers import by_name, largest_flow
from ._evidence import Evidence
from ._figures import CURVES, drawn
from ._parts import Block, Paragraph, number, table

_JOULES = {"GJ": 1e9, "MJ": 1e6, "kJ": 1e3}


def _scope(run: Evidence) -> str:
    extent = "a full revolution" if run.data.attrs.get("geometry") == "axisymmetric" else "the model's thickness"
    parts = [f"are for {extent}"] * (len(run.axes) == 2) + ["leave out the mirror images"] * (
        "symmetry" in run.data.attrs
    )
    return f"The figures {', and '.join(parts)}." if parts else ""


def _powers(run: Evidence, last: xr.Dataset) -> dict[str, float]:
    """The watts that each source puts into the solid, or NaN if the result does not tell."""
    given, found = by_name(last["source_power"]) if "source_power" in last else {}, run.model.get("sources", {})
    powers = {}
    for name, settings in run.items("sources").items():
        is_spot = any(key.startswith(("gaussian", "goldak")) for key in settings)
        known = found.get(name, {"power": None, "share": math.nan if is_spot else 1})
        powers[name] = given.get(name, math.nan) * known["share"] if known["power"] is None else known["power"]
    return powers


def _steady(run: Evidence, last: xr.Dataset) -> list[Block]:
    flows = [(f"from {name}", f"sources.{name}.power", value) for name, value in _powers(run, last).items()]
    flows += [(f"through {name}", f"boundaries.{name}.heat_flow", x) for name, x in by_name(last["heat_flow"]).items()]
    span, values = largest_flow(last), [value for _, _, value in flows]
    rows = [[words, run.reading(key, value, span) or "not recorded"] for words, key, value in flows]
    net, entering = sum(values), sum(value for value in values if value > 0)
    note, footer = _scope(run), [] if math.isnan(net) else [["Sum", number(net, 2)]]
    if footer and entering > abs(net):
        note = f"The sum is {number(abs(net) / entering, 2)} of the heat that enters. {note}"
    return table("Heat flows in the steady state", ["Heat", "Into the solid (W)"], rows, note=note, footer=footer)


def _transient(run: Evidence) -> list[Block]:
    found = balance_of(run.data)
    inputs, beyond = ({name: values[-1] for name, values in each.items()} for each in (found.inputs, found.beyond))
    total, stored = sum(inputs.values()), found.stored[-1]
    largest = max(map(abs, [stored, *inputs.values(), *beyond.values()]))
    unit, size = next((each for each in _JOULES.items() if largest >= 10 * each[1]), ("J", 1))

    def rows(joules: dict[str, float], digits: int = 5) -> list[list[str]]:
        return [[name, number(value / size, digits)] for name, value in joules.items()]

    footer = rows({"Sum": total, "Stored in the solid": stored}) + rows({"Difference": total - stored}, 2)
    notes = [_scope(run)]
    if run.data.sizes["boundary"]:
        notes.append("The boundaries' parts are integrals of sampled heat flows, which have their own error.")
    if found.gap:
        notes.append(f"At its largest over the run, the difference is {number(found.gap, 2)} of the greatest energy.")
    notes.append(
        "A shorter output.sample_every gives a closer integral." * bool(found.doubt and run.data.sizes["boundary"])
    )
    until, headings = run.moment(found.time[-1]).removeprefix("at "), ["Heat", f"Into the solid ({unit})"]
    return [
        *table(f"Heat up to {until}", headings, rows(inputs or {"none": 0}), note=" ".join(notes), footer=footer),
        *table(f"Heat outside the solid, up to {until}", ["Heat", f"Energy ({unit})"], rows(beyond)),
        *drawn("The energy balance over time", CURVES, energy, run.data),
    ]


def blocks(run: Evidence) -> list[Block]:
    if run.last is None:
        return []
    if math.isnan(run.last["energy_stored"]):
        return [Paragraph("The material has only a diffusivity, so this model has no watts or joules.")]
    return _steady(run, run.last) if run.is_steady else _transient(run)
