"""The steps as explicit loops, for Numba. Each goes from `u` to `v`."""

from collections.abc import Callable
from typing import Any

from numba import njit, prange

from .stencils import Stencil, Stepper, fastest, inner
from .system import Array


def uniform_2d(u: Array, v: Array, factors: Any) -> None:
    rate, own = factors
    for y in prange(1, u.shape[0] - 1):
        for x in range(u.shape[1] - 2):  # from zero, or each index is tested for being negative
            v[y, x + 1] = own * u[y, x + 1] + rate * (u[y, x] + u[y, x + 2] + u[y - 1, x + 1] + u[y + 1, x + 1])


def uniform_3d(u: Array, v: Array, factors: Any) -> None:
    rate, own = factors
    for z in prange(1, u.shape[0] - 1):
        for y in range(1, u.shape[1] - 1):
            for x in range(u.shape[2] - 2):
                near = u[z, y, x] + u[z, y, x + 2] + u[z, y - 1, x + 1] + u[z, y + 1, x + 1]
                v[z, y, x + 1] = own * u[z, y, x + 1] + rate * (near + u[z - 1, y, x + 1] + u[z + 1, y, x + 1])


def varied_2d(u: Array, v: Array, factors: Any) -> None:
    w, gy, gx = factors
    for y in prange(1, u.shape[0] - 1):
        for x in range(u.shape[1] - 2):
            own = u[y, x + 1]
            flow = gx[y, x] * (u[y, x] - own) + gx[y, x + 1] * (u[y, x + 2] - own)
            flow += gy[y - 1, x + 1] * (u[y - 1, x + 1] - own) + gy[y, x + 1] * (u[y + 1, x + 1] - own)
            v[y, x + 1] = own + w[y, x + 1] * flow


def varied_3d(u: Array, v: Array, factors: Any) -> None:
    w, gz, gy, gx = factors
    for z in prange(1, u.shape[0] - 1):
        for y in range(1, u.shape[1] - 1):
            for x in range(u.shape[2] - 2):
                own = u[z, y, x + 1]
                flow = gx[z, y, x] * (u[z, y, x] - own) + gx[z, y, x + 1] * (u[z, y, x + 2] - own)
                flow += gy[z, y - 1, x + 1] * (u[z, y - 1, x + 1] - own) + gy[z, y, x + 1] * (u[z, y + 1, x + 1] - own)
                flow += gz[z - 1, y, x + 1] * (u[z - 1, y, x + 1] - own) + gz[z, y, x + 1] * (u[z + 1, y, x + 1] - own)
                v[z, y, x + 1] = own + w[z, y, x + 1] * flow


def repeated(step: Any, spotted: bool) -> Any:
    def advance(u: Array, v: Array, factors: Any, first: int, last: int, corner: Any, rises: Any) -> None:
        for number in range(first, last):
            step(u, v, factors)
            u, v = v, u
            if spotted:
                u[corner[0] : corner[0] + rises.shape[1], corner[1] : corner[1] + rises.shape[2]] += rises[number]

    return njit(advance)


def stepper(s: Stencil) -> Stepper:
    number, dimensions = s.field.dtype.type, s.field.ndim
    factors: tuple[Any, ...]
    if s.warming is None:
        loop, factors = (uniform_2d, uniform_3d)[dimensions - 2], (number(s.rate), number(1 - 2 * dimensions * s.rate))
    else:
        loop, factors = (varied_2d, varied_3d)[dimensions - 2], (s.warming, *s.links)
    u, v = s.field.copy(), s.field.copy()

    def variant(parallel: bool) -> Callable[[int], object]:
        advance = repeated(njit(loop, parallel=parallel, fastmath=True), s.rises is not None)
        return lambda done: advance(u, v, factors, done, done + s.steps, s.corner, s.rises)

    best = fastest([variant(True), variant(False)])
    u[:] = s.field
    return best, lambda: inner(u)
