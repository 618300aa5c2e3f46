"""The peers that solve steady states. Each goes from the conductivities and the grid to the field, NaN in voids."""

from typing import Any

import numpy as np
from scipy import sparse
from scipy.sparse import linalg

from .system import Array, System, along, outer

TOLERANCE = 1e-6  # of the residual, relative; heatsim stops at 8e-7


def own_terms(system: System, links: list[Array]) -> tuple[Array, Array]:
    """Each cell's conductance to the surroundings, and the watts that it would get at a temperature of zero."""
    loss, gain = np.zeros(system.conductivity.shape), system.heating()
    for side, (_, ambient) in system.problem.films.items():
        axis = system.axes.index(side[0])
        end = along(axis, -1 if side.endswith("max") else 0)
        loss[end] += links[axis][end]
        gain[end] += links[axis][end] * ambient
    return loss, gain


def solve_matrix(system: System, solve: Any) -> Array:
    shape = system.conductivity.shape
    links = [system.links(axis) for axis in range(len(shape))]
    diagonal, gain = own_terms(system, links)
    bands, offsets = [], []
    for axis, values in enumerate(links):
        onward = values[along(axis, slice(1, None))].copy()
        onward[along(axis, -1)] = 0
        diagonal += onward + np.roll(onward, 1, axis)
        stride = int(np.prod(shape[axis + 1 :]))
        bands += [-onward.ravel()[:-stride]] * 2
        offsets += [stride, -stride]
    matrix = sparse.diags([diagonal.ravel(), *bands], [0, *offsets], format="csr")
    solid = system.conductivity.ravel() > 0
    field = np.full(solid.size, np.nan)
    field[solid] = solve(matrix if solid.all() else matrix[solid][:, solid], gain.ravel()[solid])
    return field.reshape(shape)


def pyamg(system: System) -> Array:
    """Conjugate gradients with classical (Ruge-Stüben) multigrid."""
    from pyamg import ruge_stuben_solver

    return solve_matrix(system, lambda a, b: ruge_stuben_solver(a).solve(b, tol=TOLERANCE, accel="cg", maxiter=500))


def scipy(system: System) -> Array:
    """In 2D, SuperLU in its symmetric mode. In 3D, where that takes far longer, Jacobi conjugate gradients."""

    def solve(a: Any, b: Array) -> Any:
        if system.conductivity.ndim == 3:
            return linalg.cg(a, b, rtol=TOLERANCE, M=sparse.diags(1 / a.diagonal()))[0]
        options = {"SymmetricMode": True}
        return linalg.splu(a.T, permc_spec="MMD_AT_PLUS_A", diag_pivot_thresh=0, options=options).solve(b)

    return solve_matrix(system, solve)


def fipy(system: System) -> Array:
    """Its own mesh and terms, and conjugate gradients preconditioned by PyAMG's classical multigrid."""
    import fipy as fp
    from fipy.solvers.scipy.preconditioners.scipyPreconditioner import ScipyPreconditioner
    from pyamg import ruge_stuben_solver

    class Classical(ScipyPreconditioner):  # type: ignore[misc]
        def _applyToMatrix(self, matrix: Any) -> Any:
            return ruge_stuben_solver(matrix).aspreconditioner(), None

    def variable(values: Array) -> Any:
        return fp.CellVariable(mesh=mesh, value=values.ravel())

    spacing: dict[str, Any] = {}
    for name, widths in zip(system.axes, system.widths, strict=True):
        spacing |= {f"d{name}": widths.mean() if np.allclose(widths, widths[0]) else widths, f"n{name}": len(widths)}
    mesh = (fp.Grid2D, fp.Grid3D)[len(system.axes) - 2](**spacing)
    void, volumes = system.conductivity == 0, outer(system.widths)
    loss, gain = own_terms(system, [system.links(axis) for axis in range(void.ndim)])
    field = variable(np.zeros(void.shape))
    conduction = fp.DiffusionTerm(variable(system.conductivity).harmonicFaceValue)
    equation = fp.ImplicitSourceTerm(variable((loss + void) / volumes)) - conduction == variable(gain / volumes)
    equation.solve(
        field, solver=fp.LinearCGSolver(tolerance=TOLERANCE, criterion="RHS", iterations=500, precon=Classical())
    )
    return np.where(void, np.nan, field.value.reshape(void.shape))


PEERS = {"PyAMG": pyamg, "FiPy": fipy, "SciPy": scipy}
