"""The comparison with other solvers, in the parts that need only NumPy and SciPy."""

import numpy as np
import pytest

from peers import race, report, stencils
from peers.problems import chip, roof, transient


def numpy(stencil):
    """Array slices."""
    return stencils.ping_pong(stencil, np.asarray, lambda step: step, np.asarray, lambda: None)


def entry_of(peer, problem, precision, folder):
    race.run_heatsim(problem, precision, "cpu", race.TIMINGS + 1, folder / "answer.h5")
    return race.time_peer(peer, problem, folder / "answer.h5", gpu=False)


@pytest.mark.parametrize("several", [False, True])
@pytest.mark.parametrize(("size", "dimensions"), [(128, 2), (32, 3)])
def test_the_peers_formula_gives_heatsims_field(size, dimensions, several, tmp_path, monkeypatch):
    monkeypatch.setitem(stencils.ON_CPU, "NumPy", numpy)
    entry = entry_of("NumPy", transient(size, dimensions, several, 10), "double", tmp_path)
    assert entry.difference < race.AGREEMENT["double"]


@pytest.mark.parametrize("problem", [roof(0.25), chip(0.2)], ids=["roof", "chip"])
def test_scipy_gives_heatsims_steady_state(problem, tmp_path):
    assert entry_of("SciPy", problem, "double", tmp_path).difference < race.AGREEMENT["double"]


def test_the_page_gives_the_lead_over_the_best_peer(tmp_path, monkeypatch):
    monkeypatch.setattr(report.metadata, "version", lambda name: "1.0")
    entries = {"heatsim": race.Entry(1), "Numba": race.Entry(4, 1e-7), "JAX": race.Entry(8)}
    races = [race.Race(transient(1000, 2, False, 2000), "single", 10**6, entries)]
    report.write(races, "cpu", "a machine", tmp_path / "page.md")
    assert (
        "| One material, 1000², single | 2.00 | 0.500 | 0.250 | **4.0** | 1e-07 |" in (tmp_path / "page.md").read_text()
    )
    assert (tmp_path / "page.png").stat().st_size > 5000
