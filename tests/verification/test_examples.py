"""Every shipped config runs without a warning, and agrees with a simpler calculation."""

import itertools
import json

import numpy as np
from pytest import approx
from scipy import integrate, optimize, special

from harness import ROOT
from verification.models import field, flow

CONFIGS = ROOT / "configs"


def run_example(heatsim, name):
    run = heatsim.run(CONFIGS / f"{name}.cfg", "--quiet")
    assert run.stderr == ""
    return run


def built_in(heatsim, name):
    """Conductivity, and heat capacity per volume."""
    listed = json.loads(heatsim.call("materials", "--json").stdout)["materials"][name]
    return listed["conductivity"], listed["density"] * listed["specific_heat"]


def test_every_config_has_a_test():
    """The plate is among the reference cases."""
    assert [path.name for path in CONFIGS.glob("*.cfg") if f"test_{path.stem}" not in globals()] == ["plate.cfg"]


def test_bars(heatsim):
    """Each bar is a fin, whose series solution leaves out only the little heat lost from its tip."""
    read = run_example(heatsim, "bars").summary["probes"]
    waves = (np.arange(200) + 0.5) * np.pi / 0.2
    for name, grip in (("copper", "copper_grip"), ("steel", "steel_grip"), ("wood", "wooden_grip")):
        k, capacity = built_in(heatsim, name)
        m2 = 10 * 0.05 / (k * 1e-4)
        fading = 10 * waves / (waves**2 + m2) * np.sin(waves * 0.1) * np.exp(-k / capacity * (waves**2 + m2) * 600)
        share = np.cosh(0.1 * m2**0.5) / np.cosh(0.2 * m2**0.5) - fading.sum()
        assert read[grip] == approx(20 + 80 * share, abs=0.3)


def test_board(heatsim):
    run = run_example(heatsim, "board")
    summary = run.summary
    lost = -run.read("series/boundaries/air/heat_flow")
    assert summary["energy"]["sources"] == approx(0.75 * 360)
    assert summary["energy"]["stored"] == approx(0.75 * 360 - 2 * (lost.sum() - lost[-1] / 2), rel=2e-3)
    assert summary["regions"]["regulator"]["max"] == summary["temperature"]["max"]
    assert 25 < summary["probes"]["sensor"] < summary["regions"]["controller"]["min"]
    assert 0.9 * 0.75 < -flow(run, "air") < 0.75


def passing_spot(times, diffusivity, sigma, speed, ahead, beside):
    """A moving Gaussian is a sum of instantaneous ones, each of which spreads into a wider Gaussian.

    Gives their ages, and their intensities at a point that lies `ahead` of the start. A row is one of the times.
    """
    age = times[:, None] * (np.arange(1000) + 0.5) / 1000
    variance = sigma**2 + 2 * diffusivity * age
    distance = np.hypot(ahead - speed * (times[:, None] - age), beside)
    return age, np.exp(-(distance**2) / (2 * variance)) / (2 * np.pi * variance)


def test_weld(heatsim):
    """Against an endless sheet that loses heat from its faces, with the probe's images in the three nearest edges."""
    run = run_example(heatsim, "weld")
    (k, capacity), power, times = built_in(heatsim, "steel"), 0.65 * 13 * 140, run.read("series/time")[1:]
    for beside in (5, 10):
        exact = 0
        for x, y in itertools.product((60, -60), (beside, 80 - beside, -80 - beside)):
            age, intensity = passing_spot(times, k / capacity, 1.8e-3, 4e-3, (x - 20) / 1000, y / 1000)
            kept = np.exp(-2 * 15 * age / (capacity * 3e-3))
            exact += power / (capacity * 3e-3) * times * (intensity * kept).mean(axis=1)
        assert run.read(f"series/probes/at_{beside}mm")[1:] - 20 == approx(exact, abs=0.01 * exact.max())
    assert run.summary["energy"]["sources"] == approx(power * 110 / 4)
    assert 1500 < field(run, "peak_temperature").max() < 2500


def test_shaft(heatsim):
    """Until the cold reaches it from the ends, the middle of the body cools as an endless cylinder does."""
    run = run_example(heatsim, "shaft")
    (k, capacity), at = built_in(heatsim, "steel"), abs(run.read("series/time") - 15).argmin()
    root = optimize.brentq(lambda x: x * special.j1(x) - 1200 * 0.02 / k * special.j0(x), 0, 2.4)
    j0, j1 = special.j0(root), special.j1(root)
    excess = 790 * 2 * j1 / (root * (j0**2 + j1**2)) * np.exp(-((root / 0.02) ** 2) * k / capacity * 15)
    core, surface, journal = (
        run.read(f"series/probes/{name}")[at] for name in ("body_core", "body_surface", "journal_core")
    )
    assert (core - 60, surface - 60) == approx((excess, excess * j0), rel=0.005)
    assert journal < surface


def test_laser(heatsim):
    """Against a half space."""
    run = run_example(heatsim, "laser")
    (k, capacity), times = built_in(heatsim, "steel"), run.read("series/time")[1:]
    age, intensity = passing_spot(times, k / capacity, 1e-3, 0.02, 0.01, 0)
    variance = 2 * k / capacity * age
    for name, depth in (("half_mm", 5e-4), ("one_mm", 1e-3)):
        down = np.exp(-(depth**2) / (2 * variance)) * np.sqrt(2 / (np.pi * variance))
        exact = 550 / capacity * times * (intensity * down).mean(axis=1)
        assert run.read(f"series/probes/{name}")[1:] - 20 == approx(exact, abs=0.02 * exact.max())
    assert run.summary["energy"]["stored"] == approx(550 / 2)
    assert 800 < field(run, "peak_temperature").max() < 1450


def steady_example(heatsim, name, *arguments):
    summary = heatsim.run(CONFIGS / f"{name}.cfg", *arguments).summary
    assert summary["iterations"] <= 20 and abs(summary["energy"]["imbalance"]) < 1e-6
    return summary


def test_balcony(heatsim):
    """The figures are those of a separate finite-volume calculation."""
    assert flow(run_example(heatsim, "balcony"), "inside") / 25 == approx(1.435, abs=0.003)
    mouldy = steady_example(heatsim, "balcony", "--set", "parameters.inside=0.25")
    assert mouldy["boundaries"]["inside"]["min"] == approx(14.7, abs=0.1)


CABLE_RESISTANCE = (3.5 * np.log(80 / 30) + np.arccosh(1 / 0.04)) / (
    2 * np.pi
)  # of the insulation and the ground, K m/W


def test_cable(heatsim):
    run_example(heatsim, "cable")
    assert steady_example(heatsim, "cable")["probes"]["conductor"] == approx(15 + 64.2 * CABLE_RESISTANCE, abs=0.2)


def test_cable_daily(heatsim):
    """The load swings about the one that it starts from, so a day's mean stays at that steady state."""
    run = run_example(heatsim, "cable_daily")
    core, steady = run.read("series/probes/conductor"), 15 + 44 * CABLE_RESISTANCE
    assert (core[0], core[-96:].mean()) == approx((steady, steady), abs=0.7)
    assert steady + 5 < core.max() < 15 + 72 * CABLE_RESISTANCE
    assert run.summary["energy"]["sources"] == approx(22 * 72 * 3600, rel=1e-9)


def test_chip(heatsim):
    """The die's mean is that of a separate finite-volume calculation; the sink's top follows from the 0.1 K/W."""
    summary = run_example(heatsim, "chip").summary
    assert summary["iterations"] <= 20 and summary["boundaries"]["fins"]["mean"] == approx(51, abs=1e-4)
    assert summary["regions"]["silicon"]["mean"] == approx(56.5, abs=0.3)


def test_melt_pool(heatsim):
    """Half of the beam lands, and the enthalpy worked out here from the fields is what has stayed."""
    run = run_example(heatsim, "melt_pool")
    temperature, liquid = field(run), field(run, "liquid_fraction")
    volumes = np.einsum("i,j,k", *(np.diff(run.read(f"{axis}_edges")) * 1e-3 for axis in "xyz"))

    def sensible(T):
        return 470 * np.minimum(T, 920) + np.minimum(T, 920) ** 2 / 8 + 700 * np.maximum(T - 920, 0)

    stored = 7850 * (volumes * (sensible(temperature) - sensible(20) + 270e3 * liquid)).sum()
    lost = -integrate.trapezoid(run.read("series/boundaries/top/heat_flow"), run.read("series/time"))
    assert stored + lost == approx(0.55 * 900 * 0.4 / 2, rel=1e-3)
    assert run.summary["liquid_volume"] == approx((volumes * liquid).sum()) and liquid.max() == 1
