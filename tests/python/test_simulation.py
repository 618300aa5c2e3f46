"""heatsim.Simulation, against exact solutions and against the program with a table."""

import json
import os
import signal
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from pytest import approx
from scipy import integrate, linalg

from harness import to_config
from heatsim import BadInput, Error, ModelWarning, Simulation
from verification.models import SIGMA, block, box, material, probes

ACCURACY = 1e-3  # of the temperature range, as promised for automatic steps
CELLS = 12
METHODS = {
    "explicit": {"solver": {"method": "explicit"}},
    "implicit": {"solver": {"method": "implicit"}},
    "rkl2": {"solver": {"method": "rkl2"}},
    # A conductivity of T takes a model off the linear kernels.
    "heun": {"solver": {"method": "explicit"}, "materials": {"solid": material("1 + 1e-12*T", 1)}},
}
each_method = pytest.mark.parametrize("method", METHODS.values(), ids=METHODS)
START = {
    "sources.core.power": 2,
    "boundaries.air.ambient": 0,
    "boundaries.air.convection": 3,
    "boundaries.lamp.flux": 0,
}


def rod(**changes):
    """A unit rod, heated in its first quarter, lit at that end and cooled at the other."""
    return block([1, 1], [CELLS, 1]) | {
        "regions": [{"name": "die", "box": box([0, 0], [0.25, 1])}],
        "sources": [{"name": "core", "region": "die", "power": 2}],
        "boundaries": [
            {"name": "air", "on": "xmax", "convection": 3, "ambient": 0},
            {"name": "lamp", "on": "xmin", "flux": 0},
        ],
        "probes": probes(P=[0.5 / CELLS, 0.5]),
        "time": {"end": 0.1},
        **changes,
    }


def rod_after(temperatures, duration, power, ambient, convection, flux):
    """The exact solution of the rod's finite-volume equations, so that only the steps can err."""
    links = CELLS * (np.eye(CELLS, k=1) + np.eye(CELLS, k=-1))
    system = np.zeros((CELLS + 1, CELLS + 1))
    system[:-1, :-1] = links - np.diag(links.sum(axis=1))
    film = convection / (1 + convection * 0.5 / CELLS)
    system[-2, -2:] += [-film, film * ambient]
    system[: CELLS // 4, -1] += power / (CELLS // 4)
    system[0, -1] += flux
    return (linalg.expm(CELLS * duration * system) @ [*temperatures, 1])[:-1]


@each_method
def test_any_durations_and_jumps_follow_the_exact_solution(method):
    """Durations span six decades and go far past the end. The convection comes to shorten the stable step."""
    random, values = np.random.default_rng(1), dict(START)
    exact, energy, durations, span = np.zeros(CELLS), 0, [], [0, 0]
    with Simulation(rod(**method)) as sim:
        for turn in range(60):
            key = list(values)[random.integers(4)]
            values[key] = random.choice([0, 1, 30, 3000]) if "convection" in key else random.uniform(-3, 3)
            if turn:
                sim.set(key, values[key])
            else:
                values = dict(START)
            durations.append(10 ** random.uniform(-6, 0))
            sim.advance(durations[-1])
            exact = rod_after(exact, durations[-1], *values.values())
            energy += values["sources.core.power"] * durations[-1]
            span = [min(span[0], exact.min()), max(span[1], exact.max())]
            assert sim.temperature()[0] == approx(exact, abs=ACCURACY * (span[1] - span[0])), turn
        assert sim.time == approx(sum(durations), rel=1e-15)
        assert sim.summary()["energy"]["sources"] == approx(energy, rel=1e-9)


@pytest.mark.parametrize("precision", ["single", "double"])
def test_given_steps_agree_with_the_program_and_a_table(heatsim, precision):
    step, powers = 2**-10, [4, 0, 7, 7, 1]
    config = rod(time={"step": step, "steps": 40}, solver={"precision": precision})
    rows = [[8 * step * (i + last), power] for i, power in enumerate(powers) for last in (0, 1)]
    run = heatsim.run(config | {"sources": [{"name": "core", "region": "die", "power": {"table": rows}}]})
    with Simulation(config) as sim:
        for power in powers:
            sim.set("sources.core.power", power)
            sim.advance(8 * step)
        assert sim.temperature().astype(run.read().dtype).tolist() == run.read()[-1].tolist()
        quick = sim.get("probes.P"), sim.get("regions.die.mean")
        summary = sim.summary()
        assert quick == approx((summary["probes"]["P"], summary["regions"]["die"]["mean"]), rel=1e-14)
        assert sim.get("boundaries.air.heat_flow") == summary["boundaries"]["air"]["heat_flow"]
        assert sim.coordinates["x"] == approx(run.read("x"))
    assert list(summary) == list(run.summary) and summary["file"] is None
    for key in ("status", "steps", "time", "temperature", "probes", "regions", "boundaries", "energy", "method"):
        assert summary[key] == run.summary[key]


def test_a_given_step_is_divided_when_a_convection_would_make_it_unstable():
    config = block([1, 1], [1, 1]) | {"initial": 1, "time": {"step": 0.9, "steps": 1}}
    config["boundaries"] = [{"name": "air", "on": "all", "convection": 0.01, "ambient": 0}]
    with Simulation(config) as sim:
        sim.set("boundaries.air.resistance", 1e-6)
        sim.advance(9)
        assert sim.summary()["method"] == "explicit" and 0 <= sim.temperature().item() < 1e-9


@each_method
@pytest.mark.filterwarnings("ignore:.*narrower than its cells")
def test_values_of_time_go_on_past_the_end_in_the_units_of_the_config(method):
    """An insulated block stores all that a repeating table, a pulsed flux and a moving spot give it."""
    config = block([1, 1], [4, 4], 0.01) | method | {"units": {"time": "min"}, "time": {"end": 0.01}}
    path = {"table": [[0, 0.5, 0.5], [0.02, 0.52, 0.5], [0.04, 0.5, 0.5]], "repeat": True}
    config["boundaries"] = [{"name": "lamp", "on": "xmin", "flux": "t > 0.1 && t < 0.1001 ? 1000 : 0"}]
    config["sources"] = [
        {"name": "saw", "power": {"table": [[0, 0], [0.01, 2]], "repeat": True}},
        {"name": "spot", "power": 0, "gaussian": {"sigma": 0.05, "path": path}},
    ]
    with Simulation(config) as sim:
        for turn in range(10):
            sim.set("sources.spot.power", turn)
            sim.advance(0.02)
        assert sim.time == 0.2
        assert sim.get("energy.stored") == approx(60 * (0.2 + 0.1 + 45 * 0.02), rel=1e-6)


@pytest.mark.parametrize("method", ["explicit", "implicit", "rkl2"])
def test_a_linear_model_can_begin_to_radiate(method):
    config = block([1, 1], [2, 2], 1e5, 1e4) | {"units": {"temperature": "K"}, "initial": 1000, "time": {"end": 1}}
    config["boundaries"] = [{"name": "sky", "on": "xmax", "emissivity": 0, "ambient": 300}]
    with Simulation(config, {"solver.method": method}) as sim:
        sim.advance(1)
        sim.set("boundaries.sky.emissivity", 0.5)
        sim.advance(100)
        lump = integrate.solve_ivp(lambda _, T: 0.5 * SIGMA * (300**4 - T**4) / 1e4, (0, 100), [1000], rtol=1e-9)
        assert sim.get("temperature.mean") == approx(lump.y[0, -1], abs=700 * ACCURACY)


def test_melting_and_peaks_survive_the_first_set():
    """1 W warms 1 J/K to 10 degrees, and has melted half of it after 20 s."""
    config = block([1, 1], [1, 1]) | {"sources": [{"name": "heater", "power": 1}], "time": {"end": 50}}
    config["materials"] = {"solid": material(1, 1) | {"latent_heat": 20, "melting": [10, 10]}}
    with Simulation(config, {"output.fields": ["peak_temperature"]}) as sim:
        sim.advance(20)
        sim.set("sources.heater.power", -2)
        assert sim.field("liquid_fraction").item() == approx(0.5)
        sim.advance(7)
        assert (sim.temperature().item(), sim.field("peak_temperature").item()) == approx((6, 10))


def test_a_steady_model_on_a_chosen_grid_is_solved_again():
    config = rod(time="steady", domain={"size": [1, 1], "material": "solid"}, probes=probes(P=[0.5, 0.5]))
    with Simulation(config) as sim:
        assert sim.get("probes.P") == approx(2 * (0.5 + 1 / 3)) and sim.summary()["error"]
        sim.set("sources.core.power", 6)
        sim.set("boundaries.air.resistance", 2)
        assert sim.get("probes.P") == approx(6 * 2.5) and sim.summary()["error"] is None
        sim.set("boundaries.air.convection", 0)
        with pytest.raises(BadInput, match="no steady state"):
            sim.summary()
        sim.set("boundaries.air.convection", 1)
        assert sim.get("probes.P") == approx(6 * 1.5)
        with pytest.raises(BadInput, match="steady"):
            sim.advance(1)


def test_a_steady_start_keeps_its_values_and_cut_cells_keep_their_heat():
    config = rod(initial="steady", domain={"size": [1, 1], "cells": [9, 9], "material": "solid"})
    config["regions"] = [
        *config["regions"],
        {"name": "hole", "material": "void", "circle": {"center": [0.6, 0.5], "radius": 0.23}},
    ]
    config["boundaries"] = [{"name": "air", "on": "hole", "convection": 3, "ambient": 0}]
    with Simulation(config) as sim:
        assert sim.get("boundaries.air.heat_flow") == approx(-2, rel=1e-5)
        sim.set("boundaries.air.convection", 0)
        sim.advance(0.25)
        assert sim.get("regions.die.mean") == approx(sim.summary()["regions"]["die"]["mean"], rel=1e-14)
        assert sim.get("energy.stored") == approx(0.5, rel=1e-9)
        assert np.isnan(sim.temperature()[4, 5]) and sim.field("heat_flux").shape == (9, 9, 2)


@pytest.mark.quick
def test_refused_calls_leave_the_simulation_usable(capfd):
    with pytest.raises(BadInput, match=r"the config dict.*did you mean"):
        Simulation(rod(prbes=[]))
    with pytest.warns(ModelWarning, match="no sample") as caught:
        sim = Simulation(rod(), {"output.sample_at": [5]})
    assert caught[0].filename == __file__
    for call, arguments, message in [
        (sim.set, ("sources.cor.power", 1), 'did you mean "core"'),
        (sim.set, ("source.core.power", 1), 'did you mean "sources"'),
        (sim.set, ("sources.core.power_density", 1), "Allowed: power"),
        (sim.set, ("time.end", 1), "cannot be set"),
        (sim.set, ("sources.core.power", np.nan), "not a number"),
        (sim.set, ("sources.core.power", "3"), "give a number"),
        (sim.set, ("boundaries.air.ambient", -300), "below absolute zero"),
        (sim.set, ("boundaries.air.emissivity", 1.5), "from 0 to 1"),
        (sim.set, ("boundaries.air.resistance", 0), "above zero"),
        (sim.set, ("boundaries.lamp.convection", 1), "no `ambient`"),
        (sim.advance, (-1,), "at least zero"),
        (sim.advance, (np.inf,), "finite"),
        (sim.get, ("probes.Q",), 'unknown name "Q"'),
        (sim.get, ("regions.die",), "is a group"),
        (sim.field, ("peak_temperature",), "output.fields"),
    ]:
        with pytest.raises(BadInput, match=message):
            call(*arguments)
    sim.advance(0)
    sim.advance(0.05)
    exact = rod_after(np.zeros(CELLS), 0.05, *START.values())
    assert sim.temperature()[0] == approx(exact, abs=ACCURACY * exact.max())
    assert sim.summary()["status"] == "running"
    sim.close()
    for use in (sim.summary, sim.temperature, lambda: sim.time, lambda: sim.advance(1)):
        with pytest.raises(Error, match="closed"):
            use()
    assert capfd.readouterr() == ("", "") and not os.listdir()


def test_a_failed_advance_is_an_error_from_then_on():
    with Simulation(rod(), {"sources.core.power": "exp(T)*100"}) as sim:
        with pytest.raises(Error, match=r"runaway|not finite|infinite"):
            sim.advance(10)
        with pytest.raises(Error, match="cannot go on"):
            sim.summary()


@pytest.mark.parametrize("method", ["explicit", "implicit"])
def test_ctrl_c_stops_a_long_advance_that_has_released_the_gil(method):
    config = block([1, 1], [8, 8]) | {"sources": [{"name": "heater", "power": 1}], "time": {"step": 1e-3, "end": 1}}
    with Simulation(config, {"solver.method": method}, threads=1) as sim:
        with pytest.raises(KeyboardInterrupt):
            threading.Timer(0.2, os.kill, (os.getpid(), signal.SIGINT)).start()
            sim.advance(1e9)
        stopped = sim.time
        sim.advance(0.01)
        assert 0 < stopped < 1e9 and sim.time == approx(stopped + 0.01, rel=1e-14)
        assert sim.get("temperature.mean") == approx(sim.time, rel=1e-6)


def test_ctrl_c_does_not_wait_for_a_config_that_is_being_read(tmp_path):
    """The library waits for the pipe's writer, which comes only after the interrupt."""
    os.mkfifo(pipe := tmp_path / "pipe.cfg")
    try:
        with pytest.raises(KeyboardInterrupt):
            threading.Timer(0.2, os.kill, (os.getpid(), signal.SIGINT)).start()
            Simulation(pipe)
    finally:
        os.close(os.open(pipe, os.O_RDWR))


def test_simulations_in_threads_have_the_bits_that_they_have_alone(tmp_path):
    """Each reads a table through UDUNITS and an array through HDF5, from a file that it no longer needs afterwards."""
    (tmp_path / "air.csv").write_text("Time (min),T (K)\n0,280\n1,300\n")

    def solve(number):
        config = tmp_path / f"{threading.get_ident()}.cfg"
        config.write_text(to_config(rod(**list(METHODS.values())[number], time={"end": 1})))
        settings = {"initial": np.arange(CELLS)[None], "boundaries.air.ambient": {"file": "air.csv"}}
        with Simulation(config, settings, threads=2) as sim:
            config.unlink()
            for turn in range(10):
                sim.set("sources.core.power", turn)
                sim.advance(0.01)
            return sim.temperature().tobytes(), json.dumps(sim.summary()["boundaries"])

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(solve, range(4))) == list(map(solve, range(4)))
