"""Any number of ranks gives the answer of a run on its own, which the verification tests hold to references."""

import os

import h5py
import numpy as np
import pytest
from PIL import Image

from harness import EMULATED, ROOT
from mpi.agreement import assert_close_run, assert_same_run, both
from mpi.launcher import SEEDS, thick
from verification.compared_models import LARGE, METHODS, ON_BOTH, melting, model, short
from verification.cut_layouts import steady_model
from verification.models import block, box, material, probes, steps
from verification.random_models import KINDS, STEP, anchored, nonlinear_model
from verification.random_shapes import busy_stack, cooled_stack


def on_each(names, counts=(2, 3, 8)):
    """Deals the counts of ranks out to the names, differently for each seed."""
    cases = [(name, counts[(i + seed) % len(counts)], seed) for seed in SEEDS for i, name in enumerate(names)]
    return pytest.mark.parametrize(("name", "ranks", "seed"), cases)


@on_each([f"{kind} {precision}" for precision in ("single", "double") for kind in ["uniform", *KINDS]], (1, 2, 3, 8, 3))
def test_explicit_bits(heatsim, on, name, ranks, seed):
    layers = 3 if "solid" in name else [3, 40][(seed + ranks) % 2]  # the second has halos of several steps
    assert_same_run(heatsim, on(ranks), thick(model(*name.split(), seed=seed), ranks, layers))


@pytest.mark.parametrize(("kind", "cells", "ranks"), [("planar", 260, 2), ("axisymmetric", 30, 8), ("solid", 15, 3)])
def test_cut_cells_keep_their_bits(heatsim, on, kind, cells, ranks):
    """The largest grid is the only one of which each rank cuts just a part."""
    assert_same_run(heatsim, on(ranks), busy_stack(kind, cells, periodic=kind != "axisymmetric"))


def test_cut_cells_in_a_nonlinear_steady_state(heatsim, on):
    config = cooled_stack("planar", 28, 30)
    config["materials"] = config["materials"] | {"a": material("1 + T", 1)}
    assert_close_run(heatsim, on(3), config)


def ring(cells):
    """Periodic along the cut, with a spot that crosses every slab, a void that spans some, and probes on the cuts."""
    n, length = len(cells), cells[-1]
    path = [[0, *[2] * (n - 1), 0.5], [5, *[3] * (n - 1), length - 0.5]]
    return block(cells, cells, periodic=["x", "xyz"[n - 1]]) | {
        "initial": "sin(x*y)",
        "regions": [{"name": "slot", "box": box([4] + [0] * (n - 1), [*cells[:-1], length // 2]), "material": "void"}],
        "boundaries": [{"name": "wall", "on": "slot", "convection": "0.1 + t/50", "ambient": "y*t"}],
        "sources": [{"name": "spot", "power": "90 + t", "gaussian": {"sigma": 1.5, "path": path}}],
        "probes": probes(**{f"p{i}": [*[1.2] * (n - 1), length * i / 6] for i in range(7)}),
        "time": steps(50, 0.1),
        "output": {"every_steps": 23, "sample_every": 1.1, "fields": ["heat_flux", "peak_temperature"]},
    }


@pytest.mark.parametrize(("cells", "ranks"), [([9, 500], 2), ([600, 800], 2), ([7, 24], 8), ([6, 5, 150], 3)], ids=str)
def test_a_ring_of_ranks(heatsim, on, cells, ranks):
    assert_same_run(heatsim, on(ranks), ring(cells))


@pytest.mark.parametrize("method", ["explicit", "implicit"])
def test_all_ranks_read_the_probes_for_a_boundary_that_one_of_them_has(heatsim, on, method):
    oven = {"name": "oven", "on": "ymax", "temperature": {"table": [[0, 20], [5, 100], [10, 20]]}}
    config = block([8, 24], [8, 24]) | {"initial": 20, "boundaries": [oven], "probes": probes(near=[4, 22])}
    runs = both(heatsim, on(2), config | {"time": {"end": 10}, "solver": {"method": method}})
    assert runs[1].summary["probes"] == pytest.approx(runs[0].summary["probes"], rel=1e-5)


def test_all_ranks_slow_down_for_a_pulse_that_one_of_them_has(on):
    lamp = {"name": "lamp", "on": "ymax", "flux": "1 + 200*x*exp(-((t - 6.3)/0.006)^2)"}
    config = block([1, 1], [5, 9]) | {"boundaries": [lamp], "time": {"end": 10}, "solver": {"method": "implicit"}}
    assert on(3).run(config).summary["energy"]["stored"] == pytest.approx(10 + 0.6 * np.sqrt(np.pi), rel=1e-6)


@pytest.mark.quick
def test_a_beam_finds_the_top_of_a_column_on_any_rank(heatsim, on):
    config = block([6, 5, 12], [6, 5, 12]) | {
        "regions": [{"name": "air", "where": "z > 2*x + 1", "material": "void"}],
        "sources": [{"name": "beam", "power": 50, "gaussian": {"sigma": [2, 2], "center": [3, 2]}}],
        "time": steps(9, 0.1),
    }
    assert_same_run(heatsim, on(3), config)


def test_fields_from_files(heatsim, on):
    rng = np.random.default_rng(0)
    with h5py.File(heatsim.folder / "start.h5", "w") as file:
        file["field"] = rng.random((20, 7))
    Image.fromarray(rng.integers(0, 256, (13, 5), np.uint8)).save(heatsim.folder / "load.png")
    config = block([7, 20], [7, 20], periodic=["y"]) | {
        "initial": {"file": "start.h5", "dataset": "field"},
        "sources": [{"name": "lamp", "power": 9, "profile": {"image": "load.png", "black": 0, "white": 1}}],
        "time": steps(9, 0.1),
    }
    assert_same_run(heatsim, on(3), config)


@on_each([f"{method} {kind}" for method in METHODS for kind in KINDS], (2, 8, 3, 3))
def test_nonlinear_models(heatsim, on, name, ranks, seed):
    method, kind = name.split()
    config = thick(short(nonlinear_model(kind, seed), method, STEP), ranks)
    config["output"]["sample_every"] = 0.3 * config["time"]["step"]
    alone, together = assert_close_run(heatsim, on(ranks), config)
    if method != "implicit":
        assert together.read().tobytes() == alone.read().tobytes()


def test_adapting_steps_are_the_same_on_every_rank(heatsim, on):
    assert_close_run(heatsim, on(3), melting("implicit"))


@on_each(["jumps", "from steady"])
def test_other_solves(heatsim, on, name, ranks, seed):
    assert_close_run(heatsim, on(ranks), thick(ON_BOTH[name], ranks, 3 + seed))


@on_each([*KINDS, "many levels", "chip"], [8])
def test_steady_iterations(heatsim, on, name, ranks, seed):
    if name in KINDS:
        config = thick(anchored(name, seed) | {"time": "steady"}, ranks)
    else:
        config = ROOT / "configs/chip.cfg" if name == "chip" else LARGE | {"domain": LARGE["domain"] | {"refine": 3}}
    alone, together = assert_close_run(heatsim, on(ranks), config)
    assert together.summary["iterations"] <= 1.5 * alone.summary["iterations"]


def emulated(buffers):
    return {"env": os.environ | {"HEATSIM_EMULATOR": "two-gpus", "HEATSIM_MPI": buffers}}


@pytest.mark.parametrize(
    ("cells", "ranks", "buffers"),
    [([9, 30], 1, "host"), ([9, 70], 2, "device"), ([6, 5, 12], 3, "host"), ([7, 24], 8, "host")],
    ids=str,
)
def test_cuda_source_gives_the_bits(heatsim, on, cells, ranks, buffers):
    config = ring(cells) | {"time": steps(7, 0.1)}
    assert_same_run(heatsim, on(ranks, program=EMULATED, device="cuda"), config, **emulated(buffers))


@pytest.mark.parametrize(("name", "buffers"), [("steady planar", "device"), ("implicit axisymmetric", "host")])
def test_cuda_source_solves(heatsim, on, name, buffers):
    assert_close_run(heatsim, on(2, program=EMULATED, device="cuda"), thick(ON_BOTH[name], 2), **emulated(buffers))


def test_real_gpus(heatsim, on):
    if '"usable": true' not in heatsim.call("devices", "--json").stdout:
        pytest.skip("no usable GPU")
    assert_same_run(heatsim, on(2, device="cuda"), ring([900, 1100]))
    assert_close_run(heatsim, on(3, device="cuda"), LARGE)


@pytest.mark.parametrize(("name", "dimensions", "cells"), [("sleeve", 2, 300), ("web", 2, 300), ("contact", 3, 56)])
def test_curved_barriers_across_ranks_take_few_iterations(heatsim, on, name, dimensions, cells):
    alone, together = assert_close_run(heatsim, on(3), steady_model(name, dimensions, cells))
    assert together.summary["iterations"] <= 1.5 * alone.summary["iterations"]


def test_samples_at_listed_times(heatsim, on):
    config = block([1, 1], [4, 12]) | {"initial": "100*x*y", "probes": probes(P=[0.5, 0.5]), "time": {"end": 0.1}}
    assert_same_run(heatsim, on(2), config | {"output": {"sample_at": {"from": 1e-6, "per_decade": 2}}})
