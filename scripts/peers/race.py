"""Times heatsim and the peers on one problem, and compares their answers."""

import ctypes
import importlib
import multiprocessing
import statistics
import time
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import numpy as np

import heatsim

from . import steady, stencils
from .problems import Problem
from .system import Array, System

TIMINGS = 3  # after one that compiles and warms up
SLOW = 5  # seconds; such a timing is not repeated
LONGER = 64  # heatsim's timed runs, against one of the peers' timings
# Of the temperature range. In double precision the iterative solvers' tolerance sets it.
AGREEMENT = {"single": 1e-3, "double": 1e-5}


@dataclass(frozen=True)
class Entry:
    seconds: float  # for the steps of one timing, or for a whole steady solve
    difference: float = 0  # from heatsim's field at its largest, as a part of the range


@dataclass(frozen=True)
class Race:
    problem: Problem
    precision: str
    cells: int
    entries: dict[str, Entry]  # heatsim's too

    @property
    def lead(self) -> float:
        best = min(entry.seconds for name, entry in self.entries.items() if name != "heatsim")
        return best / self.entries["heatsim"].seconds


def difference(field: Array, answer: Array) -> float:
    if not np.array_equal(np.isnan(field), np.isnan(answer)):
        return np.inf
    return float(np.nanmax(np.abs(field - answer)) / (np.nanmax(answer) - np.nanmin(answer)))


def keep_freed_memory() -> None:
    """Otherwise a peer's large temporary arrays cost it fresh pages in every step."""
    trim_threshold, mmap_max = -1, -4  # of glibc's malloc.h
    for parameter, value in ((trim_threshold, -1), (mmap_max, 0)):
        ctypes.CDLL(None).mallopt(parameter, value)


def time_peer(name: str, problem: Problem, file: Path, gpu: bool) -> Entry | None:
    with heatsim.open(file) as result:
        system = System(problem, result)
        frames = result["temperature"].values
    seconds = []
    if not problem.steps:
        importlib.import_module(name.lower())
        for _ in range(TIMINGS):
            began = time.perf_counter()
            field = steady.PEERS[name](system)
            seconds.append(time.perf_counter() - began)
            if seconds[-1] > SLOW:
                break
        return Entry(statistics.median(seconds), difference(field, frames[-1]))
    stepper = (stencils.ON_GPU if gpu else stencils.ON_CPU)[name](stencils.stencil_of(system, frames[0], TIMINGS + 1))
    if stepper is None:
        return None
    for call in range(TIMINGS + 1):
        began = time.perf_counter()
        stepper[0](call * problem.steps)
        seconds.append(time.perf_counter() - began)
        if call == 1 and seconds[-1] > SLOW:
            break
    return Entry(statistics.median(seconds[1:]), difference(np.asarray(stepper[1]()), frames[len(seconds) // 2]))


def run_heatsim(problem: Problem, precision: str, device: str, calls: int, file: Path) -> float:
    """The seconds for one call's steps, or for the whole command of a steady solve."""
    overrides = problem.overrides | {"solver.precision": precision}
    if problem.steps:
        steps = calls * problem.steps
        overrides |= {"time.steps": steps, "output.every_steps": 2 * problem.steps if calls < LONGER else steps}
    file.unlink(missing_ok=True)
    began = time.perf_counter()
    summary, data = heatsim.run(problem.config, overrides, output=file, device=device, force=True, progress=False)
    seconds = time.perf_counter() - began
    data.close()
    return float(summary["solve_seconds"]) / calls if problem.steps else seconds


def race(problem: Problem, precision: str, device: str, folder: Path) -> Race:
    """Each peer has a process of its own. heatsim runs before each, so that both meet the machine's changing load."""
    gpu, answer = device != "cpu", folder / "answer.h5"
    run_heatsim(problem, precision, device, TIMINGS + 1, answer)
    own, entries = [], {}
    for name in steady.PEERS if not problem.steps else stencils.ON_GPU if gpu else stencils.ON_CPU:
        own.append(run_heatsim(problem, precision, device, LONGER, folder / "timed.h5"))
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), keep_freed_memory) as process:
            entry = process.submit(time_peer, name, problem, answer, gpu).result()
        if entry is None:
            continue
        if not entry.difference <= AGREEMENT[precision]:
            raise SystemExit(f"{problem.name}, {precision}: {name} differs by {entry.difference:.1e} of the range")
        entries[name] = entry
    with heatsim.open(answer) as result:
        cells = int((result["material"] >= 0).sum())
    return Race(problem, precision, cells, {"heatsim": Entry(statistics.median(own))} | entries)
