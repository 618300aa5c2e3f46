"""A convergence study on grids of the user's choice. The program extrapolates their values."""

import itertools
import json
import math
import re
import tempfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import NamedTuple

import pandas as pd
import xarray as xr

from ._batch import Batch, Case, numbers_of
from ._config import Config, PathLike, Settings, call_on, folder_for
from ._errors import BadInput, warn
from ._program import Listener, Report, call, ignore
from ._result import open
from ._run import run_flags

FEWEST_STEPS = 100
TRIAL_FRAMES = 10
TOLERANCE = 2e-4  # of an implicit step on the coarsest grid, as a part of the temperature range
SOLVED = 1e-6  # a linear solver leaves this much, in place of round-off
ROUND_OFF = 1e-10  # of the largest value of the same kind
SAME_PLACE = 1e-9  # of the domain's size
_READINGS = re.compile(r"(probes|nodes)\.\w+|streams\.\w+\.outlet")
_FLOWS = re.compile(r"(boundaries|streams)\.\w+\.(heat_flow|radiation)")
_BRIDGE = re.compile(r"bridge\.\w+")
_POWERS = re.compile(r"sources\.\w+\.power")
_OFF_THE_LINES = (
    "; the cause may be the probe's place in its cell, which changes with the grid: "
    "put it on lines of the coarsest grid, or start from a finer one"
)


class Estimate(NamedTuple):
    order: float
    extrapolated: float
    error: float  # of the finest grid's value
    converging: bool
    note: str = ""


def extrapolate(values: Mapping[str, Sequence[float]], ratio: float, noise: float) -> dict[str, Estimate]:
    """From the last three values of each quantity. Changes up to `noise` count as none."""
    common = {"ratio": ratio, "noise": noise if math.isfinite(noise) else 0}
    table = {
        name: {"values": [None if math.isnan(x) else x for x in each[-3:]], **common} for name, each in values.items()
    }
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "values.json")
        file.write_text(json.dumps(table), encoding="utf-8")
        report = call(["extrapolate", str(file)], Listener())
    return {
        name: Estimate._make(math.nan if found[key] is None else found[key] for key in Estimate._fields)
        for name, found in report.items()
    }


def _ratio_of(refine: Sequence[int]) -> float:
    whole = len(refine) >= 3 and all(level == int(level) >= 1 for level in refine)
    if not whole or any(b <= a or b * refine[0] != a * refine[1] for a, b in itertools.pairwise(refine)):
        raise BadInput(f"refine needs three or more whole numbers that rise by one factor, such as (1, 2, 4): {refine}")
    return refine[1] / refine[0]


@contextmanager
def _trial(config: Config, settings: Settings) -> Iterator[xr.Dataset]:
    """A run that is looked at and not kept."""
    with tempfile.TemporaryDirectory() as folder:
        summary = call_on(config, settings, run_flags(output=Path(folder, "trial.h5"), device="cpu"), Listener(ignore))
        with open(summary["file"]) as data:
            yield data


def _explicit_steps(config: Config, settings: Settings, base: Report, refine: Sequence[int]) -> list[Settings]:
    """Equal steps that shrink with the cells' square on every grid, so that the time error has the same order."""
    longest = (
        min(base["step"] or math.inf, base["time"] / FEWEST_STEPS if base["steps_adapt"] else math.inf) * refine[0] ** 2
    )
    settings = {**settings, "solver.method": "explicit"}
    for level in refine:
        free = {**settings, "time": {"end": base["time"]}, "domain.refine": level}
        longest = min(longest, call_on(config, free, ["check"], Listener(warning=ignore))["step"] * level**2)
    unit = math.ceil(base["time"] / longest * (1 + 1e-9))
    return [{**settings, "time": {"step": base["time"] / (unit * n**2), "steps": unit * n**2}} for n in refine]


def _implicit_steps(config: Config, settings: Settings, base: Report, refine: Sequence[int]) -> list[Settings]:
    """The time error goes with the tolerance, which therefore shrinks with the cells' square."""
    settings = {**settings, "solver.method": "implicit", "time": {"end": base["time"]}}
    first = {**settings, "domain.refine": refine[0], "output": {"sample_every": base["time"] / FEWEST_STEPS}}
    with _trial(config, first) as data:
        span = float(f"{max(float(data['solid_max'].max() - data['solid_min'].min()), 1e-6):.2g}")
    return [{**settings, "solver.tolerance": TOLERANCE * span * (refine[0] / level) ** 2} for level in refine]


def _base_grid(config: Config, given: Settings, device: str | None) -> Settings:
    """For a config that gives no grid, the lines of the one that heatsim chooses."""
    if not call_on(config, given, ["check", "--no-driver"], Listener())["grid_is_chosen"]:
        return {}
    with tempfile.TemporaryDirectory() as folder:
        flags = run_flags(output=Path(folder, "trial.h5"), device=device)
        return {"domain.lines": call_on(config, given, flags, Listener(ignore))["grid"]["domain.lines"]}


def _settings_by_level(config: Config, given: Settings, refine: Sequence[int]) -> list[Settings]:
    """Every grid takes the method that suits the finest."""
    base = call_on(config, {**given, "domain.refine": refine[0]}, ["check"], Listener(warning=ignore))
    if base["method"] == "steady":
        return [given] * len(refine)
    # Frames and checkpoints that go by steps would multiply with them.
    settings = {key: value for key, value in given.items() if key.split(".")[0] not in ("time", "output", "checkpoint")}
    settings |= {"output": {}, "checkpoint": {}}
    finest = {**settings, "time": {"end": base["time"]}, "domain.refine": refine[-1]}
    methods = base["method"], call_on(config, finest, ["check"], Listener(warning=ignore))["method"]
    return (_implicit_steps if "implicit" in methods else _explicit_steps)(config, settings, base, refine)


def _gross_flow(config: Config, case: Case) -> float:
    """The scale of the watts that move in a run, also where they cancel on each boundary or have died away."""
    output = {"fields": ["heat_flux"], "every": case.plan["time"] / TRIAL_FRAMES or None}
    area = sum(boundary["area"] for boundary in case.plan["boundaries"].values())
    with _trial(config, {**case.overrides, "output": output}) as data:
        return max(float(abs(data["heat_flux"]).max()) * float(area), float(abs(data["heat_flow"]).max()))


def _estimate_flows(
    flows: pd.DataFrame, ratio: float, least: float, gross_flow: Callable[[], float]
) -> dict[str, Estimate]:
    """Noise is `least` of the largest flow, unless that is itself noise. It takes a run to tell."""

    def beyond(noise: float) -> dict[str, Estimate]:
        return extrapolate({name: list(flows.loc[name]) for name in flows.index}, ratio, noise)

    largest = flows.abs().max().max()
    found = beyond(least * largest)
    if largest > 0 and not all(each.converging for each in found.values()):
        noise = least * gross_flow()
        return beyond(2 * noise) if largest <= noise else found
    return found


def _probes_off_the_lines(file: str, refine: int) -> set[str]:
    """Those whose place in their cell changes with the grid, since they are not on lines of the unrefined one."""
    found: set[str] = set()
    with open(file) as data:
        for axis in (axis for axis in "xyz" if f"probe_{axis}" in data.coords):
            lines = data[f"{axis}_edges"].values[::refine]
            for name, at in zip(data["probe"].values, data[f"probe_{axis}"].values, strict=True):
                if abs(lines - at).min() > SAME_PLACE * (lines[-1] - lines[0]):
                    found.add(str(name))
    return found


def _table(
    summaries: Sequence[Report], refine: Sequence[int], ratio: float, gross_flow: Callable[[], float]
) -> pd.DataFrame:
    values = pd.DataFrame({level: numbers_of(summary) for level, summary in zip(refine, summaries, strict=True)})
    names = list(values.index)
    least = SOLVED if summaries[0]["iterations"] else ROUND_OFF
    temperatures = [*filter(_READINGS.fullmatch, names), "temperature.mean", "temperature.max"]
    flows = list(filter(_FLOWS.fullmatch, names))
    if summaries[0]["method"] == "steady" and summaries[0]["controllers"]:  # the power that holds a target is an answer
        flows += filter(_POWERS.fullmatch, names)
    round_off = ROUND_OFF * values.loc[temperatures].abs().max().max()
    spread = summaries[-1]["temperature"]["max"] - summaries[-1]["temperature"]["min"]
    estimates = extrapolate(
        {name: list(values.loc[name]) for name in temperatures}, ratio, max(round_off, least * spread)
    )
    estimates |= _estimate_flows(values.loc[flows], ratio, least, gross_flow)
    if figures := list(filter(_BRIDGE.fullmatch, values.dropna().index)):
        noise = least * values.loc[figures].abs().max().max()
        estimates |= extrapolate({name: list(values.loc[name]) for name in figures}, ratio, noise)
    for name in _probes_off_the_lines(summaries[-1]["file"], refine[-1]):
        if not (found := estimates[f"probes.{name}"]).converging:
            estimates[f"probes.{name}"] = found._replace(note=found.note + _OFF_THE_LINES)
    table = values.loc[list(estimates)].add_prefix("refine=")
    return table.join(pd.DataFrame(list(estimates.values()), list(estimates))).rename_axis("quantity")


def converge(
    config: Config,
    overrides: Settings | None = None,
    *,
    refine: Sequence[int] = (1, 2, 4),
    folder: PathLike | None = None,
    device: str | None = None,
    progress: bool = True,
) -> pd.DataFrame:
    """Runs a model on finer and finer grids, and estimates the error of its final temperatures and heat flows.

    Each row has the value on every grid, the observed `order`, the `extrapolated` value, and the `error` of the
    finest. Where `converging` is false, the last two are NaN and `note` says why. `attrs["files"]` lists the results.
    """
    ratio = _ratio_of(refine)
    given = {"solver.precision": "double", **(overrides or {}), **({"solver.device": device} if device else {})}
    given |= _base_grid(config, given, device)
    home = folder_for("converge", config, overrides, folder)
    cases = [
        Case({**settings, "domain.refine": level}, home / f"refine={level}.h5")
        for level, settings in zip(refine, _settings_by_level(config, given, refine), strict=True)
    ]
    batch = Batch(config, cases, device, progress)
    batch.check()
    batch.run(jobs=1)  # the finest grid is nearly all the work, and gets every core
    for case in cases:
        if case.error:
            raise case.error
    table = _table([case.summary for case in cases], refine, ratio, partial(_gross_flow, config, cases[0]))
    if doubtful := list(table.index[~table["converging"] & table[f"refine={refine[-1]}"].notna()]):
        warn(f"not converging: {', '.join(doubtful)}; see the column `note`")
    table.attrs["files"] = [case.summary["file"] for case in cases]
    return table
