"""Steady, implicit and nonlinear runs repeat their bits, and the CUDA source gives the CPU's answers."""

import os
import signal
import subprocess

import h5py
import numpy as np
import pytest

from cli.results import assert_same_bits, datasets
from cli.test_interruptions import wait_until
from harness import EMULATED, Heatsim
from verification.cases import stefan_model
from verification.models import block, steps
from verification.random_models import KINDS, STEP
from verification.test_nonlinear import nonlinear_model
from verification.test_steady import anchored

METHODS = ["explicit", "implicit"]


def melting(method, cells=(41, 39), **changes):
    """A spot that is mid-path and mid-melt wherever the run stops."""
    wax = {
        "conductivity": "1 + T/100",
        "density": 1,
        "specific_heat": "1 + T/50",
        "latent_heat": 30,
        "melting": [10, 10],
    }
    return block([1, 1], list(cells), periodic=["x"]) | {
        "materials": {"solid": wax},
        "boundaries": [{"name": "air", "on": "zmax", "convection": "1 + t*abs(T)", "emissivity": 1, "ambient": 0}],
        "sources": [
            {"name": "lamp", "power": 900, "gaussian": {"sigma": 0.03, "path": [[0, 0.4, 0.5], [0.01, 0.9, 0.6]]}}
        ],
        "time": {"end": 6e-4},
        "solver": {"method": method},
        "output": {"every": 2e-4, "sample_every": 3e-5, "fields": ["peak_temperature", "liquid_fraction"]},
        **changes,
    }


@pytest.mark.parametrize("method", [*METHODS, "steady"])
def test_any_number_of_threads(heatsim, method):
    config = short(melting(method, (131, 129)), method, 1e-5)
    if method == "steady":
        config = LARGE
    assert_same_bits(*(datasets(heatsim.run(config, "--threads", count).file) for count in (1, 3)))


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGKILL])
@pytest.mark.parametrize("time", [{"end": 6e-4}, steps(6, 1e-4)], ids=["adapting", "subdivided"])
@pytest.mark.parametrize("method", METHODS)
def test_a_resume_mid_melt(heatsim, method, time, number):
    if method == "explicit" and "step" in time:
        time = steps(60, 1e-5)
    config = melting(method, time=time, checkpoint={"every_steps": 2})
    whole = datasets(heatsim.run(config, "-o", "whole.h5").file)
    assert whole["liquid_fraction"][1].max() > 0
    output = heatsim.folder / "output"
    with subprocess.Popen([heatsim.program, "run", "model.cfg", "--device", "cpu"], cwd=heatsim.folder) as process:
        wait_until((output / "model.checkpoint.h5").exists)
        process.send_signal(number)
    assert_same_bits(datasets(heatsim.run(config, "--resume").file), whole)


def test_a_resume_on_jumps(heatsim):
    """Neither the ramps nor the relaxation may remember anything of the steps before."""
    config = block([1, 1], [12, 9], "T < 30 ? 3 : 1") | {
        "boundaries": [{"name": "cold", "on": ["xmin", "ymin"], "temperature": 0}],
        "sources": [{"name": "wire", "power": "T < 50 ? 2000 : 0"}],
        "output": {"every_steps": 3},
    }
    whole = heatsim.run(config | {"time": steps(6, 0.02)}, "-o", "whole.h5")
    heatsim.run(config | {"time": steps(3, 0.02)})
    assert whole.summary["method"] == "implicit" and whole.read()[1].max() >= 49.99
    assert heatsim.run(config | {"time": steps(6, 0.02)}, "--resume").read().tobytes() == whole.read().tobytes()


def test_a_later_end_keeps_the_method(heatsim):
    config = block([1, 1], [8, 8]) | {"initial": "x", "time": {"end": 0.01}}
    assert heatsim.run(config).summary["method"] == "explicit"
    later = config | {"time": {"end": 1e4}}
    assert (heatsim.check(later)["method"], heatsim.run(later, "--resume").summary["method"]) == (
        "implicit",
        "explicit",
    )
    heatsim.run(later)
    run = heatsim.run(later | {"time": {"end": 1e5}}, "--resume")
    assert list(run.read("time")) == [0, 1e4, 1e5] and run.read()[-1] == pytest.approx(0.5)
    with h5py.File(run.file) as result:
        assert result.attrs["method"] == "implicit"


def short(config, method, step=STEP):
    return config | {
        "time": steps(2, step),
        "solver": {"method": method} | ({"tolerance": 1e9} if method == "implicit" else {}),
    }


LARGE = block([1, 1], [151, 131], "1 + T/1000", periodic=["y"]) | {
    "boundaries": [{"name": "cold", "on": "xmin", "temperature": "y"}],
    "sources": [{"name": "lamp", "power": 5}],
    "time": "steady",
}
ON_BOTH = {
    **{f"steady {kind}": anchored(kind, 1) | {"time": "steady"} for kind in KINDS},
    **{f"{method} {kind}": short(nonlinear_model(kind, 1), method) for kind in KINDS for method in METHODS},
    "steady, on many levels": LARGE,
    "Stefan": stefan_model(10, 8) | {"time": {"end": 9000}, "solver": {"tolerance": 1}},
    "jumps": anchored("planar", 1)
    | {
        "materials": {"a": {"conductivity": "T < 45 ? 2 : 1"}, "b": {"conductivity": 3}, "c": {"conductivity": 1}},
        "sources": [{"name": "wire", "power": "T < 50 ? 1e4 : 0"}],
        "time": "steady",
    },
    "from steady": anchored("planar", 2) | {"initial": "steady", "time": steps(3, STEP)},
    "mixed": short(nonlinear_model("planar", 2), "implicit") | {"sources": [{"name": "wire", "power": "T*(1 + t)"}]},
}


def assert_close(found, expected):
    """For sums that are taken in another order, so that the iterations stop at slightly different places."""
    assert found.keys() == expected.keys()
    for key, values in expected.items():
        np.testing.assert_allclose(
            found[key], values, rtol=1e-6, atol=1e-6 * np.nanmax(abs(np.nan_to_num(values))) + 1e-9, err_msg=key
        )


@pytest.mark.parametrize("name", ON_BOTH)
@pytest.mark.parametrize("gpu", ["emulated", "real"])
def test_cuda_agrees_with_the_cpu(heatsim, name, gpu):
    if gpu == "real" and '"usable": true' not in heatsim.call("devices", "--json").stdout:
        pytest.skip("no usable GPU")
    device = Heatsim(heatsim.folder, EMULATED if gpu == "emulated" else heatsim.program, "cuda")
    run = device.run(ON_BOTH[name], "-o", "gpu.h5", env=os.environ | {"HEATSIM_EMULATOR": "64k"})
    assert run.summary["device"] == "cuda:0"
    assert_close(datasets(run.file), datasets(heatsim.run(ON_BOTH[name]).file))
