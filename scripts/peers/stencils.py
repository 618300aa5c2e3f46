"""The peers that take explicit steps. Each gives a function that takes the next `steps` steps, and one for the field.

Their arrays have a ring of one cell round the grid, which stays at the ambient temperature of zero. A peer is imported
only in the process that runs it.
"""

import timeit
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from .system import Array, System

Stepper = tuple[Callable[[int], object], Callable[[], Any]]  # the first takes the number of steps done so far


@dataclass
class Stencil:
    field: Array
    steps: int
    rate: float  # for one material; otherwise the rest
    warming: Any = None
    links: Any = None  # by axis: to the next cell
    corner: Any = None
    rises: Any = None  # by step: what the spot adds to the window at that corner


def stencil_of(system: System, start: Array, calls: int) -> Stencil:
    def ringed(values: Array) -> Array:
        widths = [(size + 1 - own, 1) for size, own in zip(start.shape, values.shape, strict=True)]
        return np.pad(values.astype(start.dtype), widths)

    problem, warming = system.problem, system.warming()
    stencil = Stencil(ringed(start), problem.steps, float(warming.flat[0] * system.links(0)[1].flat[0]))
    if not problem.uniform:
        stencil.warming = ringed(warming)
        stencil.links = [ringed(system.links(axis)) for axis in range(start.ndim)]
    if problem.spot:
        (y, x), watts = system.spot(calls * problem.steps)
        stencil.corner = (y + 1, x + 1)
        stencil.rises = (watts * warming[y : y + watts.shape[1], x : x + watts.shape[2]]).astype(start.dtype)
    return stencil


def inner(values: Any, axis: int = 0, shift: int = 0) -> Any:
    """The cells inside the ring, or their neighbours along an axis."""
    moves = [shift if other == axis else 0 for other in range(values.ndim)]
    return values[tuple(slice(1 + move, size - 1 + move) for move, size in zip(moves, values.shape, strict=True))]


def stepped(u: Any, rate: float, warming: Any, links: Any, dimensions: int, at: Any = inner) -> Any:
    """The formula, for any library whose arrays or symbols `at` can shift."""
    own, axes = at(u), range(dimensions)
    if warming is None:
        near = [at(u, axis, shift) for axis in axes for shift in (-1, 1)]
        return own + rate * (sum(near[1:], near[0]) - 2 * dimensions * own)
    flows = [at(links[axis], axis, min(shift, 0)) * (at(u, axis, shift) - own) for axis in axes for shift in (-1, 1)]
    return own + at(warming) * sum(flows[1:], flows[0])


def window(s: Stencil) -> tuple[slice, ...]:
    return tuple(slice(low, low + size) for low, size in zip(s.corner, s.rises.shape[1:], strict=True))


def fastest(variants: list[Callable[[int], object]]) -> Callable[[int], object]:
    """The trials spoil the field."""
    return min(variants, key=lambda advance: min(timeit.repeat(lambda: advance(0), number=1, repeat=3)))


def devito(s: Stencil) -> Stepper:
    """OpenMP, with cache blocks that its aggressive autotuner picks, along rows too where that is faster."""
    import devito as dv

    dv.configuration["language"], dv.configuration["log-level"] = "openmp", "ERROR"
    grid = dv.Grid(s.field.shape, dtype=s.field.dtype.type)
    u = dv.TimeFunction(name="u", grid=grid, space_order=1)

    def function(name: str, values: Array) -> Any:
        made = dv.Function(name=name, grid=grid, space_order=1)
        made.data[:] = values
        return made

    def at(f: Any, axis: int = 0, shift: int = 0) -> Any:
        dimension = grid.dimensions[axis]
        return f.subs(dimension, dimension + shift * dimension.spacing)

    warming = None if s.warming is None else function("w", s.warming)
    links = [function(f"g{axis}", values) for axis, values in enumerate(s.links or [])]
    equations = [dv.Eq(u.forward, stepped(u, s.rate, warming, links, grid.dim, at), subdomain=grid.interior)]
    if s.rises is not None:
        time, j, i = grid.time_dim, dv.Dimension("j"), dv.Dimension("i")
        rises = dv.TimeFunction(name="r", grid=grid, dimensions=(time, j, i), shape=s.rises.shape, save=len(s.rises))
        rises.data[:] = s.rises
        equations.append(dv.Inc(u[grid.stepping_dim + 1, j + s.corner[0], i + s.corner[1]], rises))

    def tuned(blockinner: bool) -> Callable[[int], object]:
        operator = dv.Operator(equations, opt=("advanced", {"openmp": True, "blockinner": blockinner}))
        found = operator.arguments(time_m=0, time_M=s.steps - 1, autotune=("aggressive", "preemptive"))
        blocks = {name: value for name, value in found.items() if name.endswith("_size") and "blk" in name}
        return lambda done: operator.apply(time_m=done, time_M=done + s.steps - 1, **blocks)

    u.data[:] = s.field
    best = fastest([tuned(False), tuned(True)])
    u.data[:] = s.field
    return best, lambda: inner(u.data[0])


def numba(s: Stencil) -> Stepper:
    """Parallel loops with fast math, on one thread where that is faster."""
    from . import loops

    return loops.stepper(s)


def jax(s: Stencil) -> Stepper:
    """One compiled loop over the steps."""
    import jax as library
    from jax import numpy as jnp

    library.config.update("jax_enable_x64", True)
    state, arrays = [jnp.asarray(s.field)], library.tree.map(jnp.asarray, (s.warming, s.links, s.rises))

    def advance(u: Any, done: Any, warming: Any, links: Any, rises: Any) -> Any:
        def step(number: Any, old: Any) -> Any:
            new = jnp.pad(stepped(old, s.rate, warming, links, old.ndim), 1)
            return new if rises is None else new.at[window(s)].add(rises[done + number])

        return library.lax.fori_loop(0, s.steps, step, u, unroll=2)

    compiled = library.jit(advance, donate_argnums=0)
    return lambda done: state.append(compiled(state.pop(), done, *arrays).block_until_ready()), lambda: inner(state[0])


def py_pde(s: Stencil) -> Stepper | None:
    """Its Euler solver on Numba, with threads or without, or on JAX: whichever is fastest. One material only."""
    import jax as library
    import pde

    if s.warming is not None:
        return None
    library.config.update("jax_enable_x64", s.field.dtype == np.float64)
    start = inner(s.field)
    field = pde.ScalarField(pde.UnitGrid(start.shape), start, dtype=start.dtype)

    def variant(backend: str, threads: str) -> Any:
        pde.config["backend.numba.multithreading"] = threads
        equation = pde.DiffusionPDE(s.rate, bc={"type": "mixed", "value": 2, "const": 0})  # zero one cell outside
        own = pde.ScalarField(pde.UnitGrid(start.shape), start, dtype=start.dtype)  # a grid caches its operators
        stepper = pde.EulerSolver(equation, backend=backend).make_stepper(own, dt=1)
        stepper(own, 0, 1)
        return stepper

    steppers = [variant("numba", "always"), variant("numba", "never"), variant("jax", "never")]
    best = min(steppers, key=lambda each: timeit.timeit(lambda: each(field, 0, max(s.steps // 8, 1)), number=1))
    field.data[:] = start
    return lambda done: best(field, done, done + s.steps), lambda: field.data


def ping_pong(s: Stencil, to_device: Any, prepare: Any, to_host: Any, wait: Any) -> Stepper:
    grids = [to_device(s.field.copy()) for _ in range(2)]
    warming, rises = (None if values is None else to_device(values) for values in (s.warming, s.rises))
    links = [to_device(values) for values in s.links or []]

    def step(old: Any, new: Any) -> None:
        new[(slice(1, -1),) * old.ndim] = stepped(old, s.rate, warming, links, old.ndim)

    prepared = prepare(step)

    def advance(done: int) -> None:
        for number in range(done, done + s.steps):
            prepared(*grids)
            grids.reverse()
            if rises is not None:
                grids[0][window(s)] += rises[number]
        wait()

    return advance, lambda: to_host(inner(grids[0]))


def torch_compile(s: Stencil) -> Stepper:
    """One compiled step for each call."""
    import torch

    return ping_pong(
        s,
        lambda values: torch.from_numpy(values).cuda(),
        lambda step: torch.compile(step, dynamic=False, mode="max-autotune-no-cudagraphs"),
        lambda values: values.cpu().numpy(),
        torch.cuda.synchronize,
    )


def cupy(s: Stencil) -> Stepper:
    """Array slices."""
    import cupy as library

    return ping_pong(s, library.asarray, lambda step: step, library.asnumpy, library.cuda.Device().synchronize)


ON_CPU = {"Devito": devito, "Numba": numba, "JAX": jax, "py-pde": py_pde}
ON_GPU = {"torch.compile": torch_compile, "JAX": jax, "CuPy": cupy}
