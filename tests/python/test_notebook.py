"""The manual's notebook, a result as a notebook shows it, and PyVista."""

import base64
import io
import re
import sys

import nbclient
import nbformat
import numpy as np
import pytest
import pyvista
from matplotlib import pyplot
from numpy.testing import assert_allclose
from PIL import Image

import heatsim
from harness import ROOT
from python.parts import block, run

# Run after the notebook's own cells. The steel's specific heat is the built-in one, and the solid is two cylinders and
# a frustum.
CHECKS = """
volume = np.pi * (30**2 * 30 + 15**2 * 42 + 8 * (15**2 + 15 * 10 + 10**2) / 3) * 1e-9
np.testing.assert_allclose([mass / 7854, specific_heat], [volume, 434], rtol=1e-4)
np.testing.assert_allclose(radial[:, [0, -1]].T, water.probes.sel(sample_time=water.time.values), rtol=1e-9)
assert grid_error < 1 and 0 < hardened["oil"] < hardened["water"] <= 1 and 0 < passed < lost
oil.isel(x=slice(3))
"""


def test_the_notebook(monkeypatch, tmp_path):
    monkeypatch.setenv("PYTHONPATH", str(ROOT / "scripts"))
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path))
    monkeypatch.delenv("MPLBACKEND")
    notebook = nbformat.read(ROOT / "docs/quench.ipynb", as_version=4)
    notebook.cells.append(nbformat.v4.new_code_cell(CHECKS))
    nbclient.execute(notebook, timeout=600)
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", ())]
    assert [output.text for output in outputs if output.get("name") == "stderr"] == []
    shown = [output.data for output in outputs if "data" in output]
    assert "61 frames, up to t = 60 s" in shown[0]["text/html"] and "<img" in shown[0]["text/html"]
    assert sum("image/png" in each for each in shown) == 4
    assert "xarray.Dataset" in shown[-1]["text/html"] and "<img" not in shown[-1]["text/html"]


def test_a_summary_keeps_the_users_text_as_text():
    page = run(block(title="<script>alert(1)</script> & $\\nope$"))._repr_html_()
    assert "<script>" not in page and "<b>&lt;script&gt;alert(1)&lt;/script&gt; &amp; $\\nope$</b>" in page
    assert "21 to 21 °C, mean 21 °C" in page and "P 21 °C" in page and not pyplot.get_fignums()
    picture = Image.open(io.BytesIO(base64.b64decode(re.search('base64,([^"]+)', page)[1])))
    assert picture.width > 300


@pytest.mark.parametrize("dimensions", [2, 3])
def test_pyvista_gets_the_grid_the_solid_and_the_outline(dimensions):
    hole = {("circle", "sphere")[dimensions - 2]: {"center": [2, 1, 1][:dimensions], "radius": 0.7}}
    summary, data = run(
        block(
            domain={"size": [4, 2, 2][:dimensions], "cell_size": {"min": 0.2, "max": 0.5}, "material": "unit"},
            regions=[{"name": "hole", "material": "void", **hole}],
            probes=[],
            initial="x + 10 * y" + " + 100 * z" * (dimensions == 3),
            time={"end": 0.001},
            output={"fields": ["heat_flux"]},
        )
    )
    grid = heatsim.to_pyvista(data, time=0)
    whole = grid["solid_share"] == 1
    assert_allclose(grid["temperature"][whole], grid.cell_centers().points[whole] @ [1, 10, 100], rtol=0.02)
    assert_allclose(grid["heat_flux"][whole].mean(axis=0), [-1, -10, -100 * (dimensions - 2)], rtol=0.2)
    assert grid.active_scalars_name == "temperature" and grid.field_data["time"] == [0]
    solid = heatsim.to_pyvista(data, part="solid")
    assert solid.n_cells == (data.material >= 0).sum() < grid.n_cells and np.isfinite(solid["temperature"]).all()
    outline = heatsim.to_pyvista(data, part="outline")
    size = outline.area if dimensions == 3 else outline.compute_cell_sizes()["Length"].sum()
    assert size == pytest.approx(40 + 4 * np.pi * 0.49 if dimensions == 3 else 12 + 1.4 * np.pi, rel=0.01)

    [(ending, reader)] = re.findall(r'^(\w+) = "pyvista:(\w+)"', (ROOT / "pyproject.toml").read_text(), re.MULTILINE)
    pyvista.register_reader(ending, getattr(pyvista, reader), override=True)  # as installing the package does
    read = pyvista.read(summary["file"].replace(".h5", ".xdmf2"))
    assert_allclose(read[0]["temperature"], grid["temperature"])


def test_pyvista_is_optional(monkeypatch):
    data = run(block()).data
    assert heatsim.to_pyvista(data, part="outline").area == pytest.approx(8)
    monkeypatch.setitem(sys.modules, "pyvista", None)
    with pytest.raises(ImportError, match="pip install pyvista"):
        heatsim.to_pyvista(data)
