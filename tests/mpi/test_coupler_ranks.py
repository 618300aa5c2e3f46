"""The couplers give the same answers on any number of ranks."""

import pytest

from cli.results import assert_same_bits, datasets
from mpi.agreement import assert_same_run, both
from verification.coupled_models import thermostat, together


@pytest.mark.parametrize("config", [together("rkl2", 0.03), thermostat(0.06)], ids=["rkl2", "stencil"])
def test_explicit_runs_keep_their_bits(heatsim, on, config):
    assert_same_run(heatsim, on(2), config)


@pytest.mark.parametrize("method", ["steady", "implicit"])
def test_solves_agree(heatsim, on, method):
    alone, shared = both(heatsim, on(2), together(method, 0.03))
    for key in ("probes", "nodes"):
        assert shared.summary[key] == pytest.approx(alone.summary[key], rel=1e-5)


def test_a_resume_on_other_ranks(heatsim, on):
    whole = heatsim.run(thermostat(0.1, output={"every": 0.05, "sample_every": 0.01}), "-o", "whole.h5")
    heatsim.run(thermostat(0.05, output={"every": 0.05, "sample_every": 0.01}))
    resumed = on(2).run(thermostat(0.1, output={"every": 0.05, "sample_every": 0.01}), "--resume")
    assert_same_bits(datasets(resumed.file), datasets(whole.file))
