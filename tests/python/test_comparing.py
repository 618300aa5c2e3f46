"""Differences of results, and the labels by which plots tell runs and derived arrays apart."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import heatsim
from heatsim import _reductions, plot
from python.parts import UNIT, block, run


def bar_label(ax):
    return ax.collections[0].colorbar.ax.get_ylabel() or ax.collections[0].colorbar.ax.get_xlabel()


def frozen(cells, initial, scale=1, **changes):
    """A disc in a holed plate, which conducts nothing and warms by 0.5 K/s. Its unit of length is 1 / scale m."""
    still = UNIT | {"conductivity": 1e-12}
    regions = [
        {"name": "disc", "material": "other", "circle": {"center": [scale, scale], "radius": 0.7 * scale}},
        {"name": "hole", "material": "void", "circle": {"center": [3 * scale, scale], "radius": 0.6 * scale}},
    ]
    settings = {
        "domain": {"size": [4 * scale, 2 * scale], "cells": cells, "material": "unit"},
        "materials": {"unit": still, "other": still},
        "regions": regions,
        "sources": [{"name": "heater", "power_density": 0.5}],
        "probes": [{"name": "P", "at": [2 * scale, scale]}],
    }
    return block(**settings | {"initial": initial} | changes)


@pytest.mark.parametrize("cells", [[24, 12], [61, 33]])
def test_a_difference_across_grids_units_and_times(cells, monkeypatch):
    """The second run starts 2 y - 1 K warmer."""
    a = run(frozen([32, 16], "20 + 3 * x", output={"every": 0.5}), output="a.h5").data
    units = {"length": "mm", "time": "ms", "temperature": "K"}
    second = frozen(
        cells, "292.15 + 0.003 * x + 0.002 * y", 1000, units=units, time={"end": 1700}, output={"every": 850}
    )
    with pytest.warns(heatsim.ModelWarning, match="from 0 to 1.7 s"):
        change = heatsim.difference(a, run(second, output="b.h5"))
    assert change.time.equals(a.time) and change.x.equals(a.x) and change.temperature.units == "K"
    values = change.temperature.values
    assert np.isnan(values[-1]).all() and (np.isnan(values[:-1]) == a.temperature[:-1].isnull()).all()
    errors = np.abs(change.temperature[:-1] - (2 * a.y - 1))
    assert errors.max() < 1e-6
    monkeypatch.setattr(_reductions, "VALUES_AT_ONCE", 200)
    assert_allclose(change.temperature[[3, 1], 2:, ::3], values[[3, 1], 2:, ::3], atol=1e-9)
    assert_allclose(change.probes.sel(sample_time=slice(1.7)), 1, atol=1e-3)
    assert plot.field(change).get_title("left") == "t = 1.5 s"


@pytest.fixture(scope="module")
def pair(tmp_path_factory):
    folder, config = tmp_path_factory.mktemp("pair"), block(output={"every": 1, "fields": ["heat_flux"]})
    return [run(config, {"watts": watts}, output=folder / f"{watts}.h5").data for watts in (4, 12)]


def test_the_plots_take_a_difference(pair):
    change = heatsim.difference(*pair)
    ax = plot.field(change)
    assert ax.collections[0].get_clim() == pytest.approx((-2, 2)) and ax.collections[0].cmap.name == "RdBu_r"
    assert bar_label(ax) == "Difference in temperature (K)" == plot.series(change).get_ylabel()
    assert plot.field(change, vmax=5).collections[0].get_clim() == (-5, 5)
    assert_allclose(plot.line(change, (0, 1), (4, 1)).lines[0].get_ydata(), 2)
    assert_allclose(heatsim.mean(change), change.time, atol=1e-12)
    assert_allclose(heatsim.profile(change, (0, 0), (4, 2))[1], 1)
    assert change.heat_flux.shape == pair[0].heat_flux.shape and np.abs(change.heat_flux[1, 1, :, 0]).max() < 1e-9
    assert plot.energy(change).lines[0].get_ydata()[-1] == pytest.approx(16)
    for refused in (
        lambda: plot.field(change, flow=True),
        lambda: plot.pool(change),
        lambda: heatsim.flow(change, x=1),
    ):
        with pytest.raises(heatsim.BadInput, match="difference"):
            refused()


def test_a_steady_run_is_compared_with_every_frame(pair):
    held = run(block(time="steady", sources=[], boundaries=[{"name": "held", "on": "all", "temperature": 25}]))
    assert_allclose(heatsim.difference(pair[0], held).temperature[:, 0, 0], [5, 4.5, 4])
    assert_allclose(heatsim.difference(held, pair[0]).probes, [[-4]])
    for changes, message in [
        ({"domain.geometry": "axisymmetric"}, "one geometry"),
        ({"domain.origin": [4, 0]}, "overlap"),
    ]:
        with pytest.raises(heatsim.BadInput, match=message):
            heatsim.difference(pair[0], run(block(probes=[]), changes))


def test_each_line_plot_takes_a_label(pair):
    def legend(draw, *arguments):
        ax = draw(pair[1], *arguments, label="high", ax=draw(pair[0], *arguments, label="low"))
        return [text.get_text() for text in ax.get_legend().get_texts()], ax.get_title("left")

    assert legend(plot.line, (0, 1), (4, 1)) == (["low", "high"], "t = 2 s, y = 1 m")
    assert legend(plot.series)[0] == ["low", "high"]
    assert legend(plot.series, "solid")[0][2:4] == ["low, min", "high, max"]
    assert legend(plot.energy)[0][::3] == ["low, stored", "high, stored"]


def test_a_derived_array_is_not_labelled_as_the_temperature(pair):
    a, b = pair
    named = (a.temperature * 1.8 + 32).assign_attrs(units="°F")
    data = a.assign(rise=a.temperature - 20, twice=2 * a.heat_flux, named=named, same=a.temperature)
    expected = {"rise": "Rise", "twice": "Twice", "named": "Temperature (°F)", "same": "Temperature (°C)"}
    assert {name: plot.line(data, (0, 1), (4, 1), name).get_ylabel() for name in expected} == expected
    assert bar_label(plot.field(a.assign(temperature=b.temperature - a.temperature))) == "Derived from temperature"
    assert plot.series(a.assign(probes=a.probes - 20)).get_ylabel() == "Derived from temperature"
