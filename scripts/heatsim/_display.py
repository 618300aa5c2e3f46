"""How a result shows itself in a notebook."""

import base64
import html
import io
import sys
import warnings

import numpy as np
import xarray as xr
from matplotlib.figure import Figure

from ._errors import Error
from .plot import field
from .plot._common import Quantity, axes_of, frame_at, is_whole, place_label, unit_of

MOST_NAMES = 8  # of each kind
_HEADINGS = {
    "probes": "Probes",
    "heat_flow": "Heat flows in",
    "source_power": "Sources",
    "nodes": "Nodes",
    "stream_outlet": "Streams' outlets",
    "stream_heat_flow": "Streams take up",
    "radiation": "Radiation absorbed",
    "controller_output": "Controllers' outputs",
}


def _readings(values: xr.DataArray) -> str:
    names, unit = values[values.dims[0]].values, unit_of(values)
    shown = [
        f"{name} {value:.5g} {unit}".strip() for name, value in zip(names[:MOST_NAMES], values.values, strict=False)
    ]
    return ", ".join(shown + [f"and {names.size - MOST_NAMES} more"] * (names.size > MOST_NAMES))


def _rows(data: xr.Dataset, quantity: Quantity) -> dict[str, str]:
    frame, shape = frame_at(data, None), " \N{MULTIPLICATION SIGN} ".join(str(data.sizes[x]) for x in axes_of(data))
    rows = {"Grid": f"{shape} cells" + ", axisymmetric" * (data.attrs.get("geometry") == "axisymmetric")}
    if data.attrs.get("method") == "steady":
        rows["Time"] = "steady state"
    else:
        last = place_label(data, "time", float(data["time"][frame]))
        rows["Time"] = f"{frame + 1} frames, up to {last}" + " (unfinished)" * (not data.attrs.get("finished", True))
    if not quantity.is_temperature or "sample_time" not in data.dims:
        return rows
    samples = np.flatnonzero(np.isclose(data["sample_time"].values, float(data["time"][frame]), 1e-9, 0))
    if not samples.size:
        return rows
    sample = data.isel(sample_time=samples[-1])
    if all(f"solid_{each}" in sample for each in ("min", "mean", "max")):
        low, mean, high = (float(sample[f"solid_{each}"]) for each in ("min", "mean", "max"))
        rows["Temperature"] = f"{low:.5g} to {high:.5g} {quantity.unit}, mean {mean:.5g} {quantity.unit}"
    for name, heading in _HEADINGS.items():
        if name in sample and sample[name].ndim == 1 and (known := sample[name].dropna(sample[name].dims[0])).size:
            rows[heading] = _readings(known)
    return rows


def png_of(figure: Figure, dpi: float) -> bytes:
    file = io.BytesIO()
    figure.savefig(file, format="png", dpi=dpi, bbox_inches="tight")
    return file.getvalue()


def data_uri(image: bytes, kind: str) -> str:
    return f"data:image/{kind};base64,{base64.b64encode(image).decode()}"


def _picture(data: xr.Dataset) -> str:
    """Drawn without pyplot, so that the notebook gets no second copy and no open figure."""
    figure = Figure((6, 4), layout="compressed")
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # such as those of letters that the font lacks
        field(data.assign_attrs(title=""), ax=figure.subplots())
        uri = data_uri(png_of(figure, 80), "png")
    return f'<img alt="The last frame" src="{uri}">'


def dataset_html(data: xr.Dataset) -> str:
    """A Dataset that is no result, or whose cells have been cut down or changed, gets only xarray's own listing."""
    variables = data._repr_html_()
    if "temperature" not in data or "time" not in data["temperature"].dims or not (axes_of(data) and is_whole(data)):
        return variables
    try:
        quantity = Quantity(data, "temperature", None)
        if not (quantity.is_temperature or quantity.is_difference):
            return variables
        rows, picture = _rows(data, quantity), _picture(data)
    except Error:  # there is no frame yet, or the file has gone
        return variables
    cell = '<{0} style="text-align: left">{1}</{0}>'.format
    table = "".join(f"<tr>{cell('th', name)}{cell('td', html.escape(text))}</tr>" for name, text in rows.items())
    title = html.escape(str(data.attrs.get("title") or "heatsim result")) + " (difference)" * quantity.is_difference
    listing = f"<details><summary>Variables</summary>{variables}</details>"
    return f"<div><p><b>{title}</b></p><table>{table}</table>{picture}{listing}</div>"


def show_results_in_notebooks() -> None:
    """A result is a plain Dataset, so a running IPython is told how to show one, unless it has been told already."""
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    if shell and xr.Dataset not in (formatter := shell.display_formatter.formatters["text/html"]):
        formatter.for_type(xr.Dataset, dataset_html)
