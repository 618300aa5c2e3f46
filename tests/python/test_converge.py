import math

import numpy as np
import pytest

import heatsim
from heatsim._converge import estimate
from python.parts import block


def converge(*arguments, **options):
    return heatsim.converge(*arguments, progress=False, **options)


def slab(**changes):
    """A sine between cold faces, which decays as exp(-π² t)."""
    return block(
        domain={"size": [1, 1], "cells": [8, 1], "material": "unit"},
        initial="sin(pi*x)",
        sources=[],
        boundaries=[{"name": "cold", "on": ["xmin", "xmax"], "temperature": 0}],
        probes=[{"name": "P", "at": [0.25, 0.5]}],
        **changes,
    )


@pytest.mark.parametrize(
    ("settings", "refine"),
    [
        ({"time": {"end": 0.1}}, (1, 2, 4)),
        ({"time": {"end": 0.1, "step": 0.001}}, (1, 3, 9)),
        ({"time": {"step": 0.004, "steps": 25}, "output": {"every_steps": 1}}, (1, 2, 4, 8)),
        ({"time": {"end": 0.1}, "solver": {"precision": "single"}}, (4, 6, 9)),
    ],
)
def test_a_smooth_model_has_order_two_and_its_exact_answer(settings, refine):
    table = converge(slab(**settings), refine=refine)
    decay = math.exp(-0.1 * math.pi**2)
    for name, exact in {"probes.P": decay / math.sqrt(2), "boundaries.cold.heat_flow": -2 * math.pi * decay}.items():
        row = table.loc[name]
        missed = abs(row[f"refine={refine[-1]}"] - exact)
        assert row.converging and row.order == pytest.approx(2, abs=0.1)
        assert missed < row.error < 1.5 * missed and abs(row.extrapolated - exact) < missed / 10
    assert [heatsim.open(file).temperature.shape for file in table.attrs["files"]] == [(2, r, 8 * r) for r in refine]


def test_the_heat_through_a_jump_in_temperature_does_not_converge():
    """Where a hot side meets a cold one, the flow grows with the logarithm of the cells' number."""
    sides = [{"name": "hot", "on": "xmin", "temperature": 1}, {"name": "cold", "on": "ymin", "temperature": 0}]
    with pytest.warns(heatsim.ModelWarning, match="not converging: .*boundaries.hot.heat_flow"):
        row = converge(block(boundaries=sides, sources=[], initial=0), refine=(2, 4, 8)).loc["boundaries.hot.heat_flow"]
    assert row["refine=8"] - row["refine=4"] == pytest.approx(2 / math.pi * math.log(2), rel=0.02)
    assert not row.converging and "not converging" in row.note and np.isnan([row.extrapolated, row.error]).all()


def test_a_value_that_the_grid_does_not_change():
    row = converge(block(initial=np.full((2, 4), 20)), {"time.end": 4}).loc["probes.P"]
    assert (row.converging, row.extrapolated, row.note) == (True, pytest.approx(22), "the same on every grid")


@pytest.mark.parametrize("order", [0.7, 1, 4 / 3, 2, 3])
@pytest.mark.parametrize("ratio", [1.5, 2, 3])
def test_a_power_law_is_recovered(order, ratio):
    values = [99] + [5 - 2 * ratio ** (-order * k) for k in range(3)]
    found = estimate(values, ratio, 0)
    assert (found.order, found.extrapolated) == pytest.approx((order, 5)) and found.error > 5 - values[-1]


@pytest.mark.parametrize("values", [[1, 2, 1.5], [1, 2, 4], [1, 2, 3], [1, 1, 2], [1, 2, 2], [1, math.nan, 2]])
def test_values_that_do_not_settle(values):
    found = estimate(values, 2, 1e-10)
    assert not found.converging and found.note and np.isnan([found.extrapolated, found.error]).all()


@pytest.mark.parametrize("refine", [(1, 2), (1, 2, 3), (4, 2, 1), (1, 1, 1), (0.5, 1, 2), (0, 0, 0)])
def test_bad_refinements(refine):
    with pytest.raises(heatsim.BadInput, match="refine needs"):
        converge(block(), refine=refine)


def test_a_grid_that_cannot_run_is_refused_before_any_does(tmp_path):
    with pytest.raises(heatsim.BadInput, match="too large"):
        converge(block(), refine=(1, 1000, 10**6))
    assert not list(tmp_path.iterdir())
