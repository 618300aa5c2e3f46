"""What must hold of any model, on seeded random ones."""

import numpy as np
import pytest
from pytest import approx

from verification.finite_volume import Solver
from verification.models import edges, field, flow
from verification.random_models import KINDS, STEP, extruded, in_units, mirrored, random_model, transposed

every_kind = pytest.mark.parametrize("kind", KINDS)


def seeds(count):
    return pytest.mark.parametrize("seed", range(count))


def outcome(heatsim, config):
    """The last field, and the watts and joules of the summary."""
    run = heatsim.run(config)
    flows = [flow(run, entry["name"]) for entry in config["boundaries"]]
    return field(run), [*flows, run.summary["energy"]["stored"], run.summary["energy"]["sources"]]


def assert_same(found, temperature, totals):
    """Only the order of sums differs, and with it the rounding."""
    np.testing.assert_allclose(found[0], temperature, rtol=0, atol=1e-9)
    assert found[1] == approx(totals, rel=1e-9, abs=1e-8)


@seeds(10)
@every_kind
def test_agrees_with_a_separate_solver(heatsim, kind, seed):
    """The tolerance allows for the tails of Gaussians, which the program cuts at six sigma."""
    config = random_model(kind, seed)
    run = heatsim.run(config)
    temperature, flows = Solver(config, edges(run)).solve()
    np.testing.assert_allclose(field(run), temperature, rtol=0, atol=1e-5)
    assert {name: flow(run, name) for name in flows} == approx(flows, rel=1e-6, abs=1e-4)


@seeds(2)
@every_kind
def test_single_precision_follows_double(heatsim, kind, seed):
    """Each of 120 steps may round by 6e-8 of the range."""
    config = random_model(kind, seed, moving=True)
    double = heatsim.run(config).read()
    single = heatsim.run(config | {"solver": {"precision": "single"}}).read()
    np.testing.assert_allclose(single, double, rtol=0, atol=120 * 6e-8 * np.nanmax(abs(double)))


@seeds(5)
@every_kind
def test_energy_balances_at_every_step(heatsim, kind, seed):
    config = random_model(kind, 100 + seed, varying=False, moving=True)
    run = heatsim.run(config | {"output": {"sample_every": STEP}})
    stored, supplied = (run.read(f"series/energy/{name}") for name in ("stored", "sources"))
    crossing = sum(run.read(f"series/boundaries/{entry['name']}/heat_flow") for entry in config["boundaries"])
    assert np.diff(stored) == approx(np.diff(supplied) + STEP * crossing[:-1], abs=1e-8)
    rise = field(run) - field(run, frame=0)
    assert stored[-1] == approx(np.nansum(Solver(config, edges(run)).capacity.reshape(rise.shape) * rise))


@seeds(5)
@every_kind
def test_no_cell_leaves_the_range_of_the_start_and_the_surroundings(heatsim, kind, seed):
    config = random_model(kind, 200 + seed, sources=False, fluxes=False, varying=False)
    history = heatsim.run(config | {"time": {"end": 3, "step": 3}, "output": {"every_steps": 1}}).read()
    given = [entry.get("temperature", entry.get("ambient")) for entry in config["boundaries"]]
    given += [np.nanmin(history[0]), np.nanmax(history[0])]
    assert np.nanmax(abs(history[-1] - history[0])) > 1
    assert min(given) - 1e-10 <= np.nanmin(history) <= np.nanmax(history) <= max(given) + 1e-10


@seeds(3)
@every_kind
def test_mirrored_model_gives_the_mirrored_answer(heatsim, kind, seed):
    config = random_model(kind, 300 + seed, moving=True)
    temperature, totals = outcome(heatsim, config)
    for axis in range(kind == "axisymmetric", temperature.ndim):
        assert_same(outcome(heatsim, mirrored(config, axis)), np.flip(temperature, axis), totals)


@seeds(3)
@pytest.mark.parametrize(("kind", "order"), [("planar", (1, 0)), ("solid", (1, 2, 0)), ("solid", (2, 1, 0))], ids=str)
def test_rotated_model_gives_the_rotated_answer(heatsim, kind, order, seed):
    config = random_model(kind, 400 + seed, moving=True)
    temperature, totals = outcome(heatsim, config)
    turned = mirrored(transposed(config, order), 0)
    assert_same(outcome(heatsim, turned), np.flip(temperature.transpose(order), 0), totals)


@seeds(3)
@pytest.mark.parametrize("layers", [1, 2])
def test_plate_equals_its_extrusion(heatsim, layers, seed):
    """With heat crossing the plate's faces, that holds for one layer only."""
    config = random_model("planar", 500 + seed, faces=layers == 1)
    config["sources"].pop()
    temperature, totals = outcome(heatsim, config)
    assert_same(outcome(heatsim, extruded(config, layers)), np.dstack([temperature] * layers), totals)


@pytest.mark.parametrize(
    ("seed", "length", "metre", "time", "second", "scale", "zero"),
    [
        (0, "mm", 1e3, "min", 1 / 60, "K", 273.15),
        (1, "cm", 1e2, "ms", 1e3, "C", 0),
        (2, "um", 1e6, "us", 1e6, "K", 273.15),
        (3, "m", 1, "h", 1 / 3600, "K", 273.15),
        (4, "mm", 1e3, "d", 1 / 86400, "C", 0),
    ],
)
@every_kind
def test_units_change_nothing(heatsim, kind, seed, length, metre, time, second, scale, zero):
    config = random_model(kind, 600 + seed, moving=True)
    temperature, totals = outcome(heatsim, config)
    restated = in_units(config, {"length": length, "time": time, "temperature": scale}, metre, second, zero)
    assert_same(outcome(heatsim, restated), temperature + zero, totals)
