"""Samples at listed times, and at times on a logarithmic scale."""

import numpy as np
import pytest
from pytest import approx
from scipy import linalg

from cli.results import assert_same_bits, datasets
from verification.models import block, material, probes

METHODS = {
    "explicit": {"solver": {"method": "explicit"}},
    "implicit": {"solver": {"method": "implicit"}},
    "rkl2": {"solver": {"method": "rkl2"}},
    "heun": {"solver": {"method": "explicit"}, "materials": {"solid": material("1 + 1e-12*T", 1)}},
}
each_method = pytest.mark.parametrize("method", METHODS.values(), ids=METHODS)
DECADES = {"sample_at": {"from": 1e-6, "per_decade": 4}}
ENDS = [{"name": "junction", "on": "xmin", "flux": 1}, {"name": "case", "on": "xmax", "temperature": 0}]


@each_method
def test_an_impedance_curve_is_right_at_every_sample(heatsim, method):
    """The reference solves the same finite-volume equations exactly. Each rise is compared with its own size."""
    cells = 20
    config = block([1, 1], [cells, 1]) | {"boundaries": ENDS, "probes": probes(P=[0.5 / cells, 0.5])}
    run = heatsim.run(config | method | {"time": {"end": 100}, "output": DECADES})
    time = run.read("series/time")
    assert time == approx([0, *np.logspace(-6, 2, 33)], rel=1e-14) and time[1::4].tolist() == [
        10.0**i for i in range(-6, 3)
    ]
    rates, modes = linalg.eigh_tridiagonal(
        cells**2 * np.r_[1, [2] * (cells - 2), 3.0], np.full(cells - 1, -(cells**2.0))
    )
    exact = -np.expm1(-np.outer(time, rates)) @ (cells * modes[0] ** 2 / rates)
    assert run.read("series/probes/P") == approx(exact, rel=1e-3)


def test_a_chosen_grid_resolves_the_earliest_sample(heatsim):
    config = block([1, 1], [1, 1]) | {"domain": {"size": [1, 1], "material": "solid"}, "boundaries": ENDS}
    run = heatsim.run(config | {"probes": probes(P=[0, 0.5]), "time": {"end": 100}, "output": DECADES})
    time = run.read("series/time")[1:]
    rates = ((np.arange(5000) + 0.5) * np.pi) ** 2
    assert run.read("series/probes/P")[1:] == approx(1 - np.exp(-np.outer(time, rates)) @ (2 / rates), rel=0.01)


@each_method
def test_listed_times_change_no_step(heatsim, method):
    config = block([1, 1], [8, 8]) | {"initial": "100*x*y", "units": {"time": "ms"}, "time": {"end": 300}} | method
    plain = heatsim.run(config, "-o", "plain")
    listed = heatsim.run(config | {"output": {"sample_at": [0, 1.5, 1.5001, 77], "every": 300}}, "-o", "listed")
    assert listed.read("series/time").tolist() == [0, 1.5, 1.5001, 77, 300]
    assert listed.read().tobytes() == plain.read().tobytes()


@pytest.mark.sanitize
@pytest.mark.parametrize("method", ["explicit", "implicit"])
def test_a_continued_run_goes_on_with_the_same_samples(heatsim, method):
    config = block([1, 1], [6, 1]) | METHODS[method] | {"boundaries": ENDS, "probes": probes(P=[0, 0.5])}
    config |= {"time": {"step": 1 / 128, "end": 4}, "output": DECADES | {"every": 1}}
    whole = heatsim.run(config, "-o", "whole")
    heatsim.run(config, "-o", "parts", "--set", "time.end=1")
    assert_same_bits(datasets(heatsim.run(config, "-o", "parts", "--resume").file), datasets(whole.file))


@pytest.mark.parametrize(
    ("output", "message"),
    [
        ({"sample_at": [2, 1]}, "must rise, but 1 follows 2"),
        ({"sample_at": []}, "at least one"),
        ({"sample_at": 1}, "a list of times"),
        ({"sample_at": {"from": 5, "per_decade": 3}}, "to the end of the run"),
        ({"sample_at": {"from": 1}}, "per_decade"),
        ({"sample_at": [1], "sample_every": 1}, "sample_every"),
    ],
)
def test_bad_times_are_refused(heatsim, output, message):
    done = heatsim.call("check", heatsim.write(block([1, 1], [1, 1]) | {"time": {"end": 3}, "output": output}))
    assert done.returncode == 2 and message in done.stderr
