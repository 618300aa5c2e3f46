"""Streams against the energy balance and the closed forms of heat exchangers."""

import numpy as np
import pytest

from verification.lumps import STEADY, by, each_method, lump
from verification.models import block, box, flow, probes


def stream(name, rate, inlet, *path):
    return {"name": name, "flow": rate, "specific_heat": 1, "inlet": inlet, "path": path}


def wall(on, to, convection):
    return {"name": to, "on": on, "convection": convection, "to": to}


def outlet(run, name="water"):
    return run.summary["streams"][name]["outlet"]


@pytest.mark.quick
@pytest.mark.parametrize("cells", [1, 3, 50])
@pytest.mark.parametrize("rate", [100, 5, 1e-6])
def test_a_wall_at_one_temperature_is_exact_and_never_overshot(heatsim, cells, rate):
    config = block([1, 0.001], [cells, 1], 1e9) | STEADY
    config["boundaries"] = [{"name": "held", "on": "ymin", "temperature": 80}, wall("ymax", "water", 10)]
    run = heatsim.run(config | {"streams": [stream("water", rate, 20, [0, 0], [1, 0])]})
    assert outlet(run) == pytest.approx(80 - 60 * np.exp(-10 / rate), rel=1e-9)
    assert run.summary["streams"]["water"]["heat_flow"] == pytest.approx(rate * (outlet(run) - 20), rel=1e-9)
    assert flow(run, "water") == pytest.approx(-rate * (outlet(run) - 20), rel=1e-6)


@pytest.mark.parametrize(("counter", "cold"), [(False, 2), (True, 2), (True, 1)])
@pytest.mark.parametrize("units", [1, 30])
def test_heat_exchangers_have_their_effectiveness(heatsim, counter, cold, units):
    """The wall conducts only across itself. The hot stream has 1 W/K."""
    config = block([1, 0.001], [200, 1], [1e-9, 1e3, 1e3]) | STEADY
    config["boundaries"] = [wall("ymin", "hot", 2 * units), wall("ymax", "cold", 2 * units)]
    path = [[0, 0], [1, 0]]
    config["streams"] = [stream("hot", 1, 100, *path), stream("cold", cold, 0, *(path[::-1] if counter else path))]
    run, ratio = heatsim.run(config), 1 / cold
    decay = np.exp(-units * (1 - ratio))
    if not counter:
        effectiveness = (1 - np.exp(-units * (1 + ratio))) / (1 + ratio)
    else:
        effectiveness = units / (1 + units) if ratio == 1 else (1 - decay) / (1 - ratio * decay)
    assert outlet(run, "hot") == pytest.approx(100 * (1 - effectiveness), abs=0.04)
    assert outlet(run, "hot") + cold * outlet(run, "cold") == pytest.approx(100, rel=1e-5)


@pytest.mark.parametrize("conductivity", [0.01, 400, "20 + T/10"])
@pytest.mark.parametrize("rate", [10, 0.1, 0.001])
def test_a_body_that_only_a_bent_stream_cools(heatsim, conductivity, rate):
    legs = [box([0, 0.2], [0.8, 0.3]), box([0.7, 0.2], [0.8, 0.8]), box([0, 0.7], [0.8, 0.8])]
    config = block([1, 1], [40, 40], conductivity) | STEADY | {"sources": [{"name": "chip", "power": 30 * rate}]}
    config["regions"] = [{"name": f"leg{i}", "material": "void", "box": leg} for i, leg in enumerate(legs)]
    config["streams"] = [stream("water", rate, 20, [0, 0.25], [0.75, 0.25], [0.75, 0.75], [0, 0.75])]
    run = heatsim.run(
        config | {"boundaries": [wall("void", "water", 10)], "probes": probes(first=[0.1, 0.1], last=[0.1, 0.9])}
    )
    assert outlet(run) == pytest.approx(50, abs=1e-4)
    assert run.summary["probes"]["last"] > run.summary["probes"]["first"] > 20


def test_a_slanted_bore_warms_along_its_length(heatsim):
    """The solid is isothermal, and the bore's true area sets the number of transfer units."""
    config = block([1, 1, 1], [14, 14, 14], 1e6) | STEADY
    ends = [[0.3, 0.35, 0.25], [0.7, 0.6, 0.75]]
    config["regions"] = [
        {"name": "bore", "material": "void", "cylinder": {"from": ends[0], "to": ends[1], "radius": 0.15}}
    ]
    config["boundaries"] = [{"name": "held", "on": "all", "temperature": 100}, wall("bore", "water", 1)]
    run = heatsim.run(config | {"streams": [stream("water", 1, 0, *ends)]})
    area = 2 * np.pi * 0.15 * (np.linalg.norm(np.subtract(*ends)) + 0.15)
    assert outlet(run) == pytest.approx(100 * (1 - np.exp(-area)), rel=3e-3)


@each_method
def test_a_pump_that_stops(heatsim, method):
    config = lump(initial=100, boundaries=[wall("xmax", "water", 2)]) | by(method, 2)
    run = heatsim.run(config | {"streams": [stream("water", "t < 1 ? 3 : 0", 0, [1, 0], [1, 1])]})
    times, effectiveness = run.read("series/time"), 1 - np.exp(-2 / 3)
    body = 100 * np.exp(-3 * effectiveness * np.minimum(times, 1))
    assert run.read("series/temperature/mean") == pytest.approx(body, abs=0.1)
    assert run.read("series/streams/water/outlet") == pytest.approx(
        body * np.where(times < 1, effectiveness, 1), abs=0.1
    )
    assert run.summary["energy"]["into_streams"] == pytest.approx(-run.summary["energy"]["stored"], rel=1e-6)


def test_a_trickle_along_an_insulator(heatsim):
    """It has 2500 transfer units, so each segment returns nearly all the heat that it gets."""
    config = block([1, 0.002], [250, 2], 0.2, thickness=0.01) | STEADY | {"sources": [{"name": "chip", "power": 0.04}]}
    config |= {"boundaries": [wall("ymin", "water", 1000)], "streams": [stream("water", 0.004, 20, [0, 0], [1, 0])]}
    assert outlet(heatsim.run(config)) == pytest.approx(30, abs=1e-4)
