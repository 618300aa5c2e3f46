"""A frame as a PyVista mesh. PyVista is optional, and is imported only here."""

from typing import Any, Literal

import numpy as np
import xarray as xr
from numpy.typing import NDArray

from ._errors import BadInput, Error
from .plot._common import Result, axes_of, dataset_of, edges_of, frame_at, is_whole, require
from .plot._outline import VOID


def _in_space(vectors: NDArray[Any]) -> NDArray[Any]:
    return np.pad(vectors, ((0, 0), (0, 3 - vectors.shape[1])))


def _cell_arrays(data: xr.Dataset, frame: int) -> dict[str, NDArray[Any]]:
    """In VTK's order, x fastest."""
    axes, arrays = axes_of(data)[::-1], {}
    for name, values in data.data_vars.items():
        if set(axes) <= set(values.dims) <= {"time", "component", *axes}:
            cells = values.isel(time=frame, missing_dims="ignore").compute().transpose(*axes, ...).values
            is_vector = cells.ndim > len(axes)
            arrays[str(name)] = _in_space(cells.reshape(-1, cells.shape[-1])) if is_vector else cells.ravel()
    return arrays


def _outline(pyvista: Any, data: xr.Dataset, arrays: dict[str, NDArray[Any]]) -> Any:
    facets, materials = data["outline_facets"].values, data["outline_materials"].values
    listed = np.column_stack([np.full(len(facets), facets.shape[1]), facets]).ravel()
    points = _in_space(data["outline_points"].values.astype(float))
    mesh = pyvista.PolyData(points, **{"faces" if facets.shape[1] == 3 else "lines": listed})
    cells = data["outline_cells"].values
    mesh.point_data.update({name: values[cells] for name, values in arrays.items() if name != "material"})
    mesh.cell_data["material"], mesh.cell_data["material_beyond"] = materials.T.copy()
    return mesh


def to_pyvista(result: Result, *, time: float | None = None, part: Literal["grid", "solid", "outline"] = "grid") -> Any:
    """The frame nearest to `time`, or the last, with all its fields, in the config's units.

    The `part` "grid" is a RectilinearGrid with cell data, and NaN in voids. "solid" leaves out the void cells.
    "outline" is the true surface and the interfaces, with the values of the nearest cells at its points; if all the
    materials follow the grid's lines, it is the solid cells' surface.
    """
    try:
        import pyvista
    except ImportError:
        raise _NoPyVista("to_pyvista needs PyVista: pip install pyvista") from None
    if part not in ("grid", "solid", "outline"):
        raise BadInput(f'part is "grid", "solid" or "outline", not {part!r}')
    data = dataset_of(result)
    require(data, "x_edges", "y_edges", "material")
    frame, edges = frame_at(data, time), [edges_of(data, axis) for axis in axes_of(data)]
    arrays = _cell_arrays(data, frame)
    if part == "outline" and "outline_cells" in data.coords:
        if not is_whole(data):
            raise BadInput("the outline needs all the cells; clip the mesh in place of the Dataset")
        mesh = _outline(pyvista, data, arrays)
    else:
        mesh = pyvista.RectilinearGrid(*edges, *[np.zeros(1)] * (3 - len(edges)))
        mesh.cell_data.update(arrays)
        if part != "grid":
            mesh = mesh.threshold(VOID + 0.5, scalars="material")
        if part == "outline":
            mesh = mesh.extract_surface(algorithm="dataset_surface")
    if "time" in data.coords:
        mesh.field_data["time"] = [float(data["time"][frame])]
    if "temperature" in arrays:
        mesh.set_active_scalars("temperature")
    return mesh


class _NoPyVista(Error, ImportError):
    """PyVista is not installed."""
