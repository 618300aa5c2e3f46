"""All four couplers in one model: energy, the methods, resuming and CUDA."""

import os

import numpy as np
import pytest

from cli.interruptions import RUN
from cli.results import assert_close, assert_same_bits, datasets
from harness import EMULATED, Heatsim
from verification.coupled_models import thermostat, together

METHODS = ["explicit", "rkl2", "implicit"]


def test_the_methods_agree_and_conserve_energy(heatsim):
    runs = [heatsim.run(together(method, output={"sample_every": 0.02}), "-o", f"{method}.h5") for method in METHODS]
    for run in runs:
        stored, sources, streams, lost = (
            run.read(f"series/energy/{name}")[-1] for name in ("stored", "sources", "into_streams", "into_surroundings")
        )
        assert stored + streams + lost == pytest.approx(sources, rel=1e-6)
        assert run.read("series/streams/water/heat_flow") == pytest.approx(
            -run.read("series/boundaries/jacket/heat_flow"), rel=1e-7
        )
        assert run.read("series/boundaries/walls/radiation") == pytest.approx(0, abs=1e-3)
        for name in ("probes/sensor", "probes/far", "nodes/gas", "nodes/sink", "streams/water/outlet"):
            assert run.read(f"series/{name}") == pytest.approx(runs[0].read(f"series/{name}"), abs=0.4), name


def test_a_long_run_ends_in_the_steady_state(heatsim):
    steady, late = (
        heatsim.run(together("steady"), "-o", "steady.h5").summary,
        heatsim.run(together("implicit", 60)).summary,
    )
    assert steady["probes"]["sensor"] == pytest.approx(400, abs=1e-3)
    lost = steady["streams"]["water"]["heat_flow"] + (steady["nodes"]["sink"] - 20) / 0.1
    assert steady["sources"]["coil"]["power"] + 500 == pytest.approx(lost, rel=1e-5)
    for key in ("probes", "nodes"):
        assert late[key] == pytest.approx(steady[key], abs=0.05)


@pytest.mark.sanitize
@pytest.mark.parametrize("method", [*METHODS, "stencil"])
def test_a_killed_run_resumes_to_the_same_bits(heatsim, faulty, method):
    config = thermostat() if method == "stencil" else together(method, 0.05)
    config["checkpoint"] = {"every_steps": 777 if method == "stencil" else 7}
    whole = heatsim.run(config, "-o", "whole.h5")
    assert np.ptp(whole.read("series/sources/coil/power")) > 0
    assert heatsim.call(*RUN, env=faulty(call="rename", count=4, signal=9)).returncode == -9
    assert_same_bits(datasets(heatsim.run(config, "--resume").file), datasets(whole.file))


@pytest.mark.parametrize("method", ["rkl2", "implicit", "steady", "stencil"])
@pytest.mark.parametrize("gpu", ["emulated", "real"])
def test_cuda_agrees_with_the_cpu(heatsim, method, gpu):
    if gpu == "real" and '"usable": true' not in heatsim.call("devices", "--json").stdout:
        pytest.skip("no usable GPU")
    config = thermostat(0.01) if method == "stencil" else together(method, 0.002, output={"sample_every": 0.001})
    if method == "steady":
        del config["controllers"], config["sources"][0]["control"]
    device = Heatsim(heatsim.folder, EMULATED if gpu == "emulated" else heatsim.program, "cuda")
    found = datasets(device.run(config, "-o", "gpu.h5", env=os.environ | {"HEATSIM_EMULATOR": "64k"}).file)
    expected = datasets(heatsim.run(config).file)
    for each in (found, expected):
        each.pop("series/boundaries/walls/radiation", None)  # which is zero but for round-off
    assert_close(found, expected)
