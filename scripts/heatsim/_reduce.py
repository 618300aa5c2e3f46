"""Model reduction by rational Krylov projection (multipoint moment matching).

The system is C dx/dt = -K x + B u, with K and C symmetric and positive definite. The basis V spans solutions of
(K + s C) X = B at several shifts s, and is orthonormal in K. The Galerkin projection, V'CV dz/dt = -z + V'B u, is
stable and passive, and the eigenvalues of V'CV are its time constants.

Each solve is for the residual of the model so far, so a loose one serves. The error is measured with test loads: each
of a few inputs alone, or many at once with random signs. They are solved for at each decade of s, from the slowest mode
to the grid's fastest, and the step responses with and without those solutions are compared. All the inputs are then
solved for at the shift where the tests add most, for as long as they still add much. The test is then
repeated at other shifts with other signs.
"""

import os
from dataclasses import dataclass

import numpy as np

from ._config import Config, Settings
from ._errors import BadInput, Error, warn
from ._linear_system import Array, LinearSystem
from ._modes import Modes
from ._reduced_model import ReducedModel

MOST_SOURCES, MOST_STATES, MOST_ROUNDS = 500, 5000, 12
LEAST_TOLERANCE, MOST_TOLERANCE = 1e-5, 0.1
LOOSE = 0.04  # the share of its residual that a solve leaves
STEADY_SHARE = 0.001  # of the tolerance, which a steady solve leaves
ROUGH_STEADY_SHARE = 3  # serves the means of heated regions, whose error goes as the square of the solve's
SHIFTS_IN_A_ROUND = 4  # at most
FEW_INPUTS = 6  # up to this many are each tested alone
MIXING_MARGIN = 2  # on the error under a mix of inputs, in which their errors may partly cancel
GOLDEN = (5**0.5 - 1) / 2  # of a decade, by which the tests' shifts move in each round
ROUND_OFF = 1e-12  # of a squared length
TINY = 1e-290
BLOCKS_IN_FLIGHT = 8  # arrays of the size of B that exist at once


def _most_vectors(system: LinearSystem) -> int:
    """As many as fill half of the memory."""
    return os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") // (16 * system.cells)


def _check_memory(system: LinearSystem, vectors: int) -> None:
    if vectors > _most_vectors(system):
        raise Error(
            f"reducing {len(system.sources)} sources on {system.cells:,} cells needs at least "
            f"{vectors * system.cells / 2**27:.1f} GiB, which is over half of the memory; use a coarser grid, fewer "
            "sources or a larger tolerance"
        )


def _independent(gram: Array, squares: Array, least: float) -> Array:
    """The combinations of some vectors that are orthonormal, given their inner products. It leaves out those whose
    squared length was below `least`, with each vector measured against its own entry in `squares`."""
    scales = 1 / np.sqrt(np.maximum(squares, TINY))
    lengths, directions = np.linalg.eigh((gram + gram.T) / 2 * scales * scales[:, None])
    kept = lengths > max(least, ROUND_OFF * lengths.max())
    combinations: Array = (directions[:, kept] / np.sqrt(lengths[kept])).T * scales
    return combinations


def _bordered(matrix: Array, rows: Array) -> Array:
    """A symmetric matrix, with more rows and the columns that mirror them."""
    return np.vstack([np.hstack([matrix, rows[:, : len(matrix)].T]), rows])


@dataclass(frozen=True)
class _Projection:
    """The system projected on one basis."""

    modes: Modes
    rotation: Array  # from the modes to the basis
    magnitudes: Array  # the 1-norm of each input's load

    def sizes(self, shares: Array) -> Array:
        """How far each input warms its warmest output, or the cells that it heats. Errors are shares of this."""
        own = self.modes.gains**2 @ shares / self.magnitudes
        sizes: Array = np.maximum(abs(self.modes.response(shares)).max(axis=1), own)
        return sizes


class _Basis:
    """It keeps the vectors W as they come, which spares passes over them. V is T W, and only T is orthogonalised."""

    def __init__(self, system: LinearSystem, loads: Array, direct: Array) -> None:
        self.system, self.loads, self._direct = system, loads, direct
        self._magnitudes = np.maximum(abs(loads).sum(axis=1), TINY)
        self.capacities = system.vector("capacities")
        self._vectors = np.empty((0, system.cells))  # W, and room for more
        self._conduction, self._storage = np.empty((0, 0)), np.empty((0, 0))  # W K W' and W C W'
        self._gains = np.empty((len(loads), 0))
        self._shapes = np.empty((0, len(system.outputs)))

    def __len__(self) -> int:
        return len(self._storage)

    def _room_for(self, count: int) -> Array:
        """The room at least doubles. Its unused pages take no memory."""
        total = len(self) + count
        if total > MOST_STATES:
            raise Error(f"the model would have over {MOST_STATES} states; use fewer sources or a larger tolerance")
        _check_memory(self.system, total + BLOCKS_IN_FLIGHT * len(self.loads))
        if total > len(self._vectors):
            rows = max(min(2 * total + 8 * len(self.loads), _most_vectors(self.system)), total)
            earlier, self._vectors = self._vectors, np.empty((rows, self.system.cells))
            self._vectors[: len(self)] = earlier[: len(self)]
        return self._vectors[len(self) : total]

    def extend(self, vectors: Array) -> None:
        count = len(vectors)
        self._room_for(count)[:] = vectors
        images = np.empty((2, count, self.system.cells))
        self.system.multiply(vectors, images[0])
        np.multiply(vectors, self.capacities, out=images[1])
        products = images.reshape(2 * count, self.system.cells) @ self._vectors[: len(self) + count].T
        self._conduction = _bordered(self._conduction, products[:count])
        self._storage = _bordered(self._storage, products[count:])
        self._gains = np.hstack([self._gains, self.loads @ vectors.T])
        self._shapes = np.vstack([self._shapes, self.system.read(vectors)])

    def project(self, left_out: slice = slice(0)) -> _Projection:
        squares = np.diag(self._conduction).copy()
        squares[left_out] = np.inf
        orthonormal = _independent(self._conduction, squares, ROUND_OFF)
        taus, rotation = np.linalg.eigh(orthonormal @ self._storage @ orthonormal.T)
        taus, rotation = np.maximum(taus, np.finfo(float).eps * taus.max()), rotation.T @ orthonormal
        modes = Modes(taus, self._gains @ rotation.T, rotation @ self._shapes, self._direct)
        return _Projection(modes, rotation, self._magnitudes)

    def correct(self, mixes: Array | None, shifts: Array, least: float, left_out: slice = slice(0)) -> None:
        """Adds what the model misses of each mix of the inputs, or else of each input, at each shift. It leaves out
        the combinations whose energy is below `least`, as a share of the response's."""
        now = self.project(left_out)
        shares = np.array([now.modes.shares_at(shift) for shift in shifts])[:, None]
        gains, loads = (each if mixes is None else mixes @ each for each in (now.modes.gains, self.loads))
        guesses = (gains * shares).reshape(-1, len(now.rotation)) @ now.rotation @ self._vectors[: len(self)]
        residuals, found = np.empty_like(loads), 0
        for shift, share, guess in zip(shifts, shares, np.split(guesses, len(shifts)), strict=True):
            self.system.multiply(guess, residuals)
            guess *= shift * self.capacities
            residuals += guess
            np.subtract(loads, residuals, out=residuals)
            errors = self.system.solve(shift, LOOSE, residuals)
            gram = errors @ residuals.T
            mixing = _independent(gram, gains**2 @ share[0] + np.diag(gram), least)
            np.matmul(mixing, errors, out=guesses[found : found + len(mixing)])  # those guesses have been used
            found += len(mixing)
        self.extend(guesses[:found])

    def fastest_rate(self, random: np.random.Generator) -> float:
        """About the largest eigenvalue of the whole system, by power iteration."""
        vector, rate = random.standard_normal((1, self.system.cells)), 1.0
        for _ in range(12):
            vector = self.system.multiply(vector, vector) / (rate * self.capacities)
            rate = float(abs(vector).max())
        return rate


def _change(before: _Projection, after: _Projection, mixes: Array, old: Array, new: Array) -> float:
    """The most that an output under a test load has changed, as a share of the largest response to a part of it."""
    changes = mixes @ (after.modes.response(new) - before.modes.response(old))
    return float((abs(changes).max(axis=1) / (abs(mixes) * after.sizes(new)).max(axis=1)).max())


class _Test:
    """Extends the basis by the solutions for test loads, and compares the models with and without them. In one load
    the inputs are about equal in the steady state, and in the other at the earliest times."""

    def __init__(self, basis: _Basis, shifts: Array, random: np.random.Generator, least: float) -> None:
        now, first = basis.project(), len(basis)
        sizes = np.array([now.sizes(now.modes.shares_at(shift)) for shift in (0, shifts[-1])])
        mixes = np.divide(random.choice([-1.0, 1.0], sizes.shape), sizes, out=np.zeros_like(sizes), where=sizes > 0)
        self.is_mixed = len(basis.loads) > FEW_INPUTS
        self._mixes = mixes if self.is_mixed else np.eye(len(basis.loads))[sizes[0] > 0]
        basis.correct(self._mixes, shifts, least)
        self._basis, self._shifts, self.own = basis, shifts, slice(first, len(basis))

    def error(self) -> float:
        """Of the model without them, over all times."""
        old, new = self._basis.project(self.own), self._basis.project()
        times = np.geomspace(1 / self._shifts[-1], 10 * new.modes.taus.max(), 8 * len(self._shifts) + 8)
        changes = [_change(old, new, self._mixes, old.modes.shares_after(t), new.modes.shares_after(t)) for t in times]
        return max(changes) * (MIXING_MARGIN if self.is_mixed else 1)

    def worst_shift(self) -> Array:
        old, new = self._basis.project(self.own), self._basis.project()
        shifts = np.geomspace(self._shifts[0], self._shifts[-1], 4 * len(self._shifts))
        changes = [_change(old, new, self._mixes, old.modes.shares_at(s), new.modes.shares_at(s)) for s in shifts]
        return shifts[[np.argmax(changes)]]


def _refine(basis: _Basis, tolerance: float) -> float:
    """Extends the basis until its error is within the tolerance, and returns that error."""
    random = np.random.default_rng(0)
    least = tolerance**2 / 20
    fastest = basis.fastest_rate(random)
    basis.extend(basis.loads / basis.capacities)  # the solutions at an infinite shift
    for number in range(MOST_ROUNDS):
        slowest = 1 / basis.project().modes.taus.max()
        decades = np.arange(np.log10(max(fastest / slowest, 1)) + 1) - number * GOLDEN % 1
        test = _Test(basis, slowest * 10**decades, random, least / 1000)
        error = test.error()
        if error <= tolerance:
            return max(error, LEAST_TOLERANCE)
        for _ in range(SHIFTS_IN_A_ROUND * test.is_mixed):
            basis.correct(None, test.worst_shift(), least, test.own)
            if test.error() <= max(tolerance, LOOSE * error):
                break
    warn(f"the reduced model's error is {error:.2g}, where {tolerance:g} was asked: more states do not lower it")
    return error


def reduce(
    config: Config,
    overrides: Settings | None = None,
    *,
    tolerance: float = 0.01,
    device: str | None = None,
    threads: int | None = None,
) -> ReducedModel:
    """Makes a small model of a linear one. Its inputs are the sources' powers in watts, and its outputs are the mean
    temperatures of their regions, and the probes.

    `config`, `overrides`, `device` and `threads` are those of `heatsim.run`. `tolerance` bounds the model's `error`.
    """
    if not LEAST_TOLERANCE <= tolerance <= MOST_TOLERANCE:
        raise BadInput(f"tolerance is {tolerance}; it must be from {LEAST_TOLERANCE:g} to {MOST_TOLERANCE:g}")
    with LinearSystem(config, overrides, device=device, threads=threads) as system:
        if len(system.sources) > MOST_SOURCES:
            raise BadInput(
                f"sources: there are {len(system.sources)}, and a reduced model takes {MOST_SOURCES} at most"
            )
        _check_memory(system, (BLOCKS_IN_FLIGHT + 1) * len(system.sources))
        loads, direct = system.loads()
        if not loads.any():
            raise BadInput("sources: none of them heats the solid")
        # A start away from rest acts as one more input, which steps to one at time zero.
        drive = system.vector("drive")
        if drive.any():
            loads, direct = np.vstack([loads, drive]), np.vstack([direct, np.zeros(len(system.outputs))])
        basis = _Basis(system, loads, direct)
        sources = len(system.sources)
        is_rough = sources > FEW_INPUTS and not system.without_capacity and not system.has_probes
        reduction = tolerance * (ROUGH_STEADY_SHARE if is_rough else STEADY_SHARE)
        basis.extend(system.solve(0, reduction, loads[:sources]))
        # The tests are relative to each response, but a start far from rest must settle to the ambient itself.
        basis.extend(system.solve(0, 1e-8, loads[sources:]))
        error = STEADY_SHARE * tolerance if system.without_capacity else _refine(basis, tolerance)
        start = system.constants + system.read(system.vector("start")[None])[0]
        return ReducedModel(system, basis.project().modes, start, error)
