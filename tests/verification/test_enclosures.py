"""Radiation in enclosures against the closed forms of grey surfaces."""

import numpy as np
import pytest
from scipy import integrate, optimize

from verification.lumps import STEADY, by, each_method
from verification.models import SIGMA, block, box, flow, material, probes

KELVIN = {"units": {"temperature": "K"}, "initial": 300}


def grey(name, on, emissivity, **more):
    return {"name": name, "on": on, "emissivity": emissivity, "enclosure": True, **more}


def plates(count, conductivity=1e4, capacity=1):
    """Infinite plates of a tenth of a metre, with gaps of the same width, between two mirror planes."""
    cells = 2 * count - 1
    config = block([0.1 * cells, 1], [2 * cells, 4], conductivity, capacity, symmetry=["ymin", "ymax"]) | KELVIN
    gaps = [box([0.2 * i + 0.1, 0], [0.2 * i + 0.2, 1]) for i in range(count - 1)]
    return config | {"regions": [{"name": f"gap{i}", "material": "void", "box": gap} for i, gap in enumerate(gaps)]}


def held(name, temperature):
    return {"name": f"at_{name}", "on": name, "temperature": temperature}


@pytest.mark.quick
@pytest.mark.parametrize(("shields", "emissivity"), [(0, 0.5), (1, 0.05), (12, 0.02), (3, 1)])
@pytest.mark.parametrize(("hot", "cold"), [(1500, 300), (300, 4)])
def test_floating_shields(heatsim, shields, emissivity, hot, cold):
    config = plates(shields + 2, 1e6) | STEADY
    run = heatsim.run(
        config | {"boundaries": [held("xmin", hot), held("xmax", cold), grey("gaps", "void", emissivity)]}
    )
    exact = SIGMA * (hot**4 - cold**4) / ((shields + 1) * (2 / emissivity - 1))
    assert [flow(run, "at_xmin"), -flow(run, "at_xmax")] == pytest.approx([exact, exact], rel=1e-4)


def test_a_heater_that_only_radiates_through_shields(heatsim):
    config = plates(5, 1e6) | STEADY | {"probes": probes(heater=[0.05, 0.5])}
    config["boundaries"] = [{"name": "power", "on": "xmin", "flux": 2000}, held("xmax", 300), grey("gaps", "void", 0.1)]
    assert heatsim.run(config).summary["probes"]["heater"] == pytest.approx(
        (300**4 + 2000 * 4 * 19 / SIGMA) ** 0.25, rel=1e-5
    )


def test_an_emissivity_that_depends_on_temperature(heatsim):
    config = plates(2, 1e7) | STEADY
    run = heatsim.run(config | {"boundaries": [held("xmin", 1000), held("xmax", 400), grey("gap", "void", "T / 2000")]})
    assert flow(run, "at_xmin") == pytest.approx(SIGMA * (1000**4 - 400**4) / (2 + 5 - 1), rel=1e-5)


@pytest.mark.parametrize("offset", [0, 0.15])
def test_a_pipe_in_a_round_duct(heatsim, offset):
    """Both surfaces are held. Off the centre the closed form holds only if the duct is black."""
    outer = 1 if offset else 0.4
    config = block([1, 1], [30, 30]) | KELVIN | STEADY
    config["regions"] = [
        {"name": "duct", "material": "solid", "box": box([0, 0], [1, 1])},
        {"name": "gap", "material": "void", "circle": {"center": [0.5, 0.5], "radius": 0.45}},
        {"name": "pipe", "material": "solid", "circle": {"center": [0.5 + offset, 0.5], "radius": 0.2}},
    ]
    config["boundaries"] = [
        grey(name, "gap", emissivity, region=name, temperature=kelvin)
        for name, emissivity, kelvin in (("pipe", 0.7, 900), ("duct", outer, 400))
    ]
    surfaces = heatsim.run(config).summary["boundaries"]
    exact = 2 * np.pi * 0.2 * SIGMA * (900**4 - 400**4) / (1 / 0.7 + 0.2 / 0.45 * (1 / outer - 1))
    assert surfaces["duct"]["radiation"] == pytest.approx(exact, rel=2e-3)
    assert surfaces["pipe"]["radiation"] == pytest.approx(-surfaces["duct"]["radiation"], rel=1e-9)


def test_a_black_groove_radiates_as_its_mouth(heatsim):
    config = block([1, 1], [20, 20], 1e7) | KELVIN | STEADY
    config["regions"] = [{"name": "groove", "material": "void", "polygon": [[0.2, 1], [0.5, 0.2], [0.8, 1]]}]
    run = heatsim.run(config | {"boundaries": [held("ymin", 800), grey("walls", "groove", 1, ambient=300)]})
    assert flow(run, "at_ymin") == pytest.approx(0.6 * SIGMA * (800**4 - 300**4), rel=2e-3)


def test_an_open_enclosure_gives_its_heat_to_a_node(heatsim):
    config = block([1, 1], [10, 10], 100) | KELVIN | STEADY | {"sources": [{"name": "wire", "power": 900}]}
    config["regions"] = [{"name": "groove", "material": "void", "box": box([0.3, 0.4], [0.7, 1])}]
    config["nodes"] = [{"name": "room", "resistance": 0.1, "ambient": 290}]
    run = heatsim.run(config | {"boundaries": [grey("walls", "groove", 0.2, convection=3, to="room")]})
    assert run.summary["nodes"]["room"] == pytest.approx(380, rel=1e-6)


@each_method
def test_two_plates_come_to_one_temperature(heatsim, method):
    config = plates(2, 2e3, 1e4) | by(method, 20) | {"boundaries": [grey("gap", "void", 0.6)]}
    config |= {"initial": "x < 0.15 ? 1000 : 300", "probes": probes(hot=[0.05, 0.5])}
    config["materials"]["solid"] = material([2e4, 1, 1], 1e4)
    config["domain"]["cells"] = [3, 2]
    run = heatsim.run(config)

    def slope(_, hot):
        return -SIGMA * (hot**4 - (1300 - hot) ** 4) / (2 / 0.6 - 1) / 1e3

    exact = integrate.solve_ivp(slope, [0, 20], [1000], t_eval=run.read("series/time"), rtol=1e-9).y[0]
    assert run.read("series/probes/hot") == pytest.approx(exact, abs=0.7)
    assert run.read("series/temperature/mean") == pytest.approx(650, rel=1e-7)


def test_a_closed_cavity_at_one_temperature_stays_there(heatsim):
    config = block([1, 1, 1], [9, 9, 9]) | KELVIN | {"initial": 1200, "time": {"end": 0.01}}
    config["regions"] = [{"name": "hole", "material": "void", "sphere": {"center": [0.5, 0.45, 0.52], "radius": 0.33}}]
    extremes = heatsim.run(config | {"boundaries": [grey("wall", "hole", 0.3)]}).summary["temperature"]
    assert [extremes["min"], extremes["max"]] == pytest.approx([1200, 1200], abs=1e-7)


@pytest.mark.parametrize(("conductivity", "flux"), [(0.05, 200), (0.05, 1200), (0.005, 100), (0.5, 5000)])
@pytest.mark.parametrize("emissivity", [0.9, 0.1])
def test_a_well_lagged_furnace(heatsim, conductivity, flux, emissivity):
    """Radiation returns nearly all the heat that a wall gets. Both walls are 0.1 m thick, and only one is heated."""
    config = plates(2, conductivity) | STEADY | {"probes": probes(heated=[0.1, 0.5], other=[0.2, 0.5])}
    heated = grey("heated", "void", emissivity, flux=flux, facing=[1, 0])
    config["boundaries"] = [held("xmin", 300), held("xmax", 300), grey("other", "void", emissivity), heated]
    total = 600 + flux * 0.1 / conductivity

    def excess(other):
        return SIGMA * ((total - other) ** 4 - other**4) / (2 / emissivity - 1) - conductivity / 0.1 * (other - 300)

    other = optimize.brentq(excess, 300, total)
    assert heatsim.run(config).summary["probes"] == pytest.approx({"heated": total - other, "other": other}, rel=1e-5)


def test_a_heater_in_a_lagged_cavity_starts_from_cold(heatsim):
    config = block([0.5, 0.5], [20, 20], 0.05) | KELVIN | STEADY
    config["materials"]["metal"] = material(20, 1)
    config["regions"] = [
        {"name": "cavity", "material": "void", "box": box([0.1, 0.1], [0.4, 0.4])},
        {"name": "element", "material": "metal", "circle": {"center": [0.2, 0.2], "radius": 0.04}},
    ]
    config["boundaries"] = [
        {"name": "air", "on": "all", "convection": 10, "ambient": 300},
        grey("walls", "cavity", 0.9),
    ]
    run = heatsim.run(config | {"sources": [{"name": "wire", "region": "element", "power": 1000}]})
    assert flow(run, "air") == pytest.approx(-1000, rel=1e-5)
