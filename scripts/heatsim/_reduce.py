"""Model reduction by rational Krylov projection (multipoint moment matching).

The system is C dx/dt = -K x + B u, with K and C symmetric and positive definite. The basis V spans solutions of
(K + s C) X = B at several shifts s, and is orthonormal in K. The Galerkin projection, V'CV dz/dt = -z + V'B u, is
stable and passive, and the eigenvalues of V'CV are its time constants.

Each solve is for the residual of the model so far, so a loose one serves. The error is measured with test loads, in
which all inputs act at once with random signs. They are solved for at each decade of s, from the slowest mode to the
grid's fastest, and the step responses before and after adding those solutions are compared. All the inputs are then
solved for at the shifts where the tests changed most, and the test is repeated at other shifts with other signs.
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
STEADY_SHARE = 0.02  # of the tolerance, which a steady solve leaves
SPACING = 30  # the least ratio of two shifts that are added in one round
FEW_INPUTS = 6  # up to this many are each tested alone
MIXING_MARGIN = 2  # on the error under a mix of inputs, in which their errors may partly cancel
GOLDEN = (5**0.5 - 1) / 2  # of a decade, by which the tests' shifts move in each round
MOST_GROWTH = 1000  # of a vector in Gram-Schmidt; its square magnifies the round-off
BLOCKS_IN_FLIGHT = 8  # arrays of the size of B that exist at once


def _check_memory(system: LinearSystem, vectors: int) -> None:
    needed, memory = 8 * vectors * system.cells, os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    if needed > memory / 2:
        raise Error(
            f"reducing {len(system.sources)} sources on {system.cells:,} cells needs at least {needed / 2**30:.1f} "
            "GiB, which is over half of the memory; use a coarser grid, fewer sources or a larger tolerance"
        )


def _independent(gram: Array, least: float) -> Array:
    """The combinations of some vectors that are orthonormal, given their inner products. It leaves out those whose
    squared length was below `least`, or is lost in round-off."""
    squares, directions = np.linalg.eigh((gram + gram.T) / 2)
    kept = squares > max(least, 1e-11 * squares.max(initial=0))
    combinations: Array = (directions[:, kept] / np.sqrt(squares[kept])).T
    return combinations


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
    def __init__(self, system: LinearSystem, loads: Array, direct: Array) -> None:
        self.system, self.loads, self._direct = system, loads, direct
        self._magnitudes = np.maximum(abs(loads).sum(axis=1), np.finfo(float).tiny)
        self.capacities = system.vector("capacities")
        self._vectors = np.empty((0, system.cells))  # V, and room for more
        self._storage = np.empty((0, 0))  # V'CV
        self._gains = np.empty((len(loads), 0))
        self._shapes = np.empty((0, len(system.outputs)))

    def __len__(self) -> int:
        return len(self._storage)

    def _products(self, vectors: Array, count: int) -> Array:
        return vectors @ self._vectors[:count].T

    def _combine(self, weights: Array) -> Array:
        return weights @ self._vectors[: len(self)]

    def _append(self, vectors: Array) -> None:
        """The room at least doubles. Its unused pages take no memory."""
        count = len(self) + len(vectors)
        if count > len(self._vectors):
            earlier, self._vectors = self._vectors, np.empty((2 * count + 4 * len(self.loads), self.system.cells))
            self._vectors[: len(self)] = earlier[: len(self)]
        self._vectors[len(self) : count] = vectors

    def extend(self, vectors: Array) -> None:
        """Adds what is new in the vectors, by block Gram-Schmidt. If they mostly cancel, it makes a second pass."""
        if len(self) + len(vectors) > MOST_STATES:
            raise Error(
                f"the reduced model would have over {MOST_STATES} states; use fewer sources or a larger tolerance"
            )
        _check_memory(self.system, len(self) + len(vectors) + BLOCKS_IN_FLIGHT * len(self.loads))
        for least in (1e-10, 0.01):
            flows = self.system.multiply(vectors)
            gram, known = vectors @ flows.T, self._products(flows, len(self))
            scales = 1 / np.sqrt(np.maximum(np.diag(gram), np.finfo(float).tiny))
            mixing = _independent((gram - known @ known.T) * scales * scales[:, None], least)
            vectors = mixing * scales @ vectors
            vectors -= self._combine(mixing * scales @ known)
            if abs(mixing).max(initial=0) < MOST_GROWTH:
                break
        self._append(vectors)
        stored = self._products(vectors * self.capacities, len(self) + len(vectors))
        self._storage = np.vstack([np.hstack([self._storage, stored[:, : len(self)].T]), stored])
        self._gains = np.hstack([self._gains, self.loads @ vectors.T])
        self._shapes = np.vstack([self._shapes, self.system.read(vectors)])

    def project(self) -> _Projection:
        taus, rotation = np.linalg.eigh(self._storage)
        taus = np.maximum(taus, np.finfo(float).eps * taus.max())
        modes = Modes(taus, self._gains @ rotation, rotation.T @ self._shapes, self._direct)
        return _Projection(modes, rotation.T, self._magnitudes)

    def corrections(self, now: _Projection, mixes: Array, shifts: Array, least: float) -> Array:
        """What the model misses of each mix of the inputs, at each shift. It leaves out the combinations whose energy
        is below `least`, as a share of the response's."""
        shares = np.array([now.modes.shares_at(shift) for shift in shifts])[:, None]
        gains, loads = mixes @ now.modes.gains, mixes @ self.loads
        guesses = self._combine((gains * shares).reshape(-1, len(self)) @ now.rotation)
        found = []
        for shift, share, guess in zip(shifts, shares, np.split(guesses, len(shifts)), strict=True):
            residuals = self.system.multiply(guess)
            guess *= shift * self.capacities
            residuals += guess
            np.subtract(loads, residuals, out=residuals)
            errors = self.system.solve(shift, LOOSE, residuals)
            gram = errors @ residuals.T
            scales = 1 / np.sqrt(np.maximum(gains**2 @ share[0] + np.diag(gram), np.finfo(float).tiny))
            found.append(_independent(gram * scales * scales[:, None], least) * scales @ errors)
        return np.vstack(found)

    def fastest_rate(self, random: np.random.Generator) -> float:
        """About the largest eigenvalue of the whole system, by power iteration."""
        vector, rate = random.standard_normal((1, self.system.cells)), 1.0
        for _ in range(12):
            vector = self.system.multiply(vector / rate) / self.capacities
            rate = float(abs(vector).max())
        return rate


def _change(before: _Projection, after: _Projection, mixes: Array, old: Array, new: Array) -> float:
    """The most that an output under a test load has changed, as a share of the largest response to a part of it."""
    changes = mixes @ (after.modes.response(new) - before.modes.response(old))
    return float((abs(changes).max(axis=1) / (abs(mixes) * after.sizes(new)).max(axis=1)).max())


def _test(basis: _Basis, shifts: Array, random: np.random.Generator, least: float) -> tuple[float, Array]:
    """Extends the basis by test loads. Returns its error before that, over all times, and a measure of it at each
    shift. In one load the inputs are about equal in the steady state, and in the other at the earliest times."""
    before = basis.project()
    sizes = np.array([before.sizes(before.modes.shares_at(shift)) for shift in (0, shifts[-1])])
    mixes = np.divide(random.choice([-1.0, 1.0], sizes.shape), sizes, out=np.zeros_like(sizes), where=sizes > 0)
    is_mixed = len(basis.loads) > FEW_INPUTS
    if not is_mixed:
        mixes = np.eye(len(basis.loads))[sizes[0] > 0]
    basis.extend(basis.corrections(before, mixes, shifts, least))
    after = basis.project()
    old, new = before.modes, after.modes
    times = np.geomspace(1 / shifts[-1], 10 * new.taus.max(), 8 * len(shifts) + 8)
    error = max(_change(before, after, mixes, old.shares_after(time), new.shares_after(time)) for time in times)
    error *= MIXING_MARGIN if is_mixed else 1
    return error, np.array([_change(before, after, mixes, old.shares_at(s), new.shares_at(s)) for s in shifts])


def _worst_shifts(shifts: Array, changes: Array) -> list[float]:
    chosen: list[float] = []
    for index in np.argsort(-changes):
        is_apart = all(max(shifts[index] / other, other / shifts[index]) > SPACING for other in chosen)
        if is_apart and changes[index] > changes.max() / 5:
            chosen.append(shifts[index])
    return chosen


def _refine(basis: _Basis, tolerance: float) -> float:
    """Extends the basis until its error is within the tolerance, and returns that error."""
    random = np.random.default_rng(0)
    least, every_input = tolerance**2 / 50, np.eye(len(basis.loads))
    fastest = basis.fastest_rate(random)
    for number in range(MOST_ROUNDS):
        slowest = 1 / basis.project().modes.taus.max()
        decades = np.arange(np.log10(max(fastest / slowest, 1)) + 1) - number * GOLDEN % 1
        shifts = slowest * 10**decades
        error, changes = _test(basis, shifts, random, least / 1000)
        if error <= tolerance:
            return max(error, LEAST_TOLERANCE)
        for shift in _worst_shifts(shifts, changes) if len(every_input) > FEW_INPUTS else []:
            basis.extend(basis.corrections(basis.project(), every_input, np.array([shift]), least))
    warn(f"the reduced model's error is {error:.2g}, where {tolerance:g} was asked: more states do not lower it")
    return error


def reduce(
    config: Config,
    overrides: Settings | None = None,
    *,
    tolerance: float = 0.005,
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
        # The later tests are relative to each response, but a start far from rest must settle to the ambient itself.
        sources = len(system.sources)
        steady = [system.solve(0, STEADY_SHARE * tolerance, loads[:sources]), system.solve(0, 1e-8, loads[sources:])]
        basis.extend(np.vstack(steady))
        error = STEADY_SHARE * tolerance if system.without_capacity else _refine(basis, tolerance)
        start = system.constants + system.read(system.vector("start")[None])[0]
        return ReducedModel(system, basis.project().modes, start, error)
