"""A simulation that runs in this process, and that the caller steps."""

import ctypes
import json
import operator
import os
import shutil
import tempfile
import threading
import weakref
from collections.abc import Callable
from concurrent.futures import Future
from pathlib import Path
from types import TracebackType

import numpy as np
from numpy.typing import NDArray

from . import _library
from ._config import Config, Settings, written
from ._errors import BadInput, Error, warn
from ._program import Report

SLICE = 0.05  # seconds of steps, after which Python gets to handle its signals


def _encoded(text: str) -> bytes:
    if "\0" in text:
        raise BadInput(f"{text!r} has a null character")
    return os.fsencode(text)


def _number(value: float, what: str) -> float:
    try:
        if isinstance(value, str | bytes):
            raise TypeError
        return float(value)
    except (TypeError, OverflowError):
        raise BadInput(f"{what}: give a number, not {value!r}") from None


def _free(library: ctypes.CDLL, handle: ctypes.c_void_p) -> None:
    address, handle.value = handle.value, None
    library.heatsim_close(address)


def _remove(folder: str, owner: int) -> None:
    """A forked child leaves the files to its parent."""
    if os.getpid() == owner:
        shutil.rmtree(folder, ignore_errors=True)


class Simulation:
    """A model that is loaded once, and then set, advanced and read. It writes no result.

    `config` and `overrides` are those of `heatsim.run`, and all numbers are in the config's units. A call that raises
    BadInput, or an advance that is interrupted, leaves the simulation usable.
    """

    def __init__(
        self,
        config: Config,
        overrides: Settings | None = None,
        *,
        device: str | None = None,
        threads: int | None = None,
    ) -> None:
        if threads is not None and not 0 < operator.index(threads) < 2**31:
            raise BadInput(f"threads is {threads}; give a positive number, or None for the default")
        self._library = _library.load()
        self._lock = threading.RLock()
        self._handle = ctypes.c_void_p()
        self._is_closed = self._needs_solve = False
        self._solve: Future[int] | None = None
        folder = tempfile.mkdtemp(prefix="heatsim-")  # for a dict and its arrays, which may be read again
        self._remove = weakref.finalize(self, _remove, folder, os.getpid())
        self._free = weakref.finalize(self, _free, self._library, self._handle)
        self._free.atexit = False  # type: ignore[misc]  # a daemon thread may still be stepping
        try:
            settings = {**(overrides or {}), **({"solver.device": device} if device else {})}
            file, sets, self._reword = written(Path(folder), config, settings)
            arguments = (ctypes.c_char_p * (len(sets) + 1))(*map(_encoded, sets))
            self._wait_for(
                self._library.heatsim_open, _encoded(file), arguments, threads or 0, ctypes.byref(self._handle)
            )
            self._is_steady = self.summary()["method"] == "steady"
            edges = {name: self._array(self._library.heatsim_edges, axis) for axis, name in enumerate("xyz")}
            self._edges = {name: values for name, values in edges.items() if values.size}
        except BaseException:
            self.close()
            raise

    def __enter__(self) -> "Simulation":
        return self

    def __exit__(
        self, kind: type[BaseException] | None, exception: BaseException | None, traceback: TracebackType | None
    ) -> None:
        self.close()

    def close(self) -> None:
        """Frees the simulation. Any later use of it raises Error."""
        with self._lock:
            self._is_closed = True
            if self._solve and not self._solve.cancel():
                self._solve.add_done_callback(self._release)
            else:
                self._release()

    def _release(self, _: object = None) -> None:
        self._free()
        self._remove()

    def _wait_for(self, function: Callable[..., int], *arguments: object) -> None:
        """A solve cannot pause, so it runs on a thread of its own, which Ctrl-C leaves to finish."""
        solve: Future[int] = Future()

        def work(_keep_alive: Simulation) -> None:
            if solve.set_running_or_notify_cancel():
                solve.set_result(function(*arguments))

        self._solve = solve
        threading.Thread(target=work, args=(self,), daemon=True).start()
        self._check(solve.result())

    def _open_handle(self) -> ctypes.c_void_p:
        if self._is_closed:
            raise Error("the simulation is closed")
        if self._solve and not self._solve.cancel():
            self._solve.result()
        self._solve = None
        return self._handle

    def _solved_handle(self) -> ctypes.c_void_p:
        if self._needs_solve:
            self._wait_for(self._library.heatsim_get, self._open_handle(), b"time", ctypes.byref(ctypes.c_double()))
            self._needs_solve = False
        return self._open_handle()

    def _check(self, status: int) -> bool:
        """Gives the call's warnings, raises its error, and returns whether it has finished."""
        failed = status in (_library.FAILED, _library.BAD_INPUT)
        message = self._library.heatsim_error(self._handle) if failed else b""
        while warning := self._library.heatsim_next_warning(self._handle):
            warn(self._reword(warning.decode(errors="replace")))
        if failed:
            raise (Error if status == _library.FAILED else BadInput)(self._reword(message.decode(errors="replace")))
        return status == _library.OK

    def _array(self, function: Callable[..., int], argument: bytes | int) -> NDArray[np.float64]:
        values, count = ctypes.POINTER(ctypes.c_double)(), ctypes.c_size_t()
        with self._lock:
            status = function(self._solved_handle(), argument, ctypes.byref(values), ctypes.byref(count))
            array = np.ctypeslib.as_array(values, (count.value,)).copy() if count.value else np.empty(0)
            self._check(status)
        return array

    def set(self, key: str, value: float) -> None:
        """Holds a value, such as "sources.core.power" or "boundaries.sink.ambient", at this number from now on."""
        with self._lock:
            self._check(self._library.heatsim_set(self._open_handle(), _encoded(key), _number(value, key)))
            self._needs_solve = self._is_steady

    def advance(self, duration: float) -> None:
        """Steps on by exactly this duration. After a KeyboardInterrupt, `time` says how far it got."""
        with self._lock:
            status = self._library.heatsim_advance_within(self._open_handle(), _number(duration, "duration"), SLICE)
            while not self._check(status):
                status = self._library.heatsim_resume(self._open_handle(), SLICE)

    @property
    def time(self) -> float:
        """The time that the simulation has reached."""
        with self._lock:
            return float(self._library.heatsim_time(self._open_handle()))

    def summary(self) -> Report:
        """The summary of `heatsim.run`, for the present time."""
        text = ctypes.c_char_p()
        with self._lock:
            status = self._library.heatsim_summary(self._solved_handle(), ctypes.byref(text))
            encoded = text.value
            self._check(status)
        report: Report = json.loads(encoded or b"")
        return report

    def get(self, key: str) -> float:
        """One number of the summary. "probes.NAME" and "regions.NAME.mean" read only the cells that they need."""
        number = ctypes.c_double()
        with self._lock:
            self._check(self._library.heatsim_get(self._solved_handle(), _encoded(key), ctypes.byref(number)))
        return number.value

    def field(self, name: str) -> NDArray[np.float64]:
        """A copy of a field, shaped ([z,] y, x), with NaN in voids. A vector has its components on one more axis."""
        values = self._array(self._library.heatsim_field, _encoded(name))
        array = values.reshape(*(edges.size - 1 for edges in reversed(self._edges.values())), -1)
        return array[..., 0] if array.shape[-1] == 1 else array

    def temperature(self) -> NDArray[np.float64]:
        """The field "temperature"."""
        return self.field("temperature")

    @property
    def edges(self) -> dict[str, NDArray[np.float64]]:
        """The cells' edges along "x", "y" and, in 3D, "z"."""
        with self._lock:
            self._open_handle()
        return {name: edges.copy() for name, edges in self._edges.items()}

    @property
    def coordinates(self) -> dict[str, NDArray[np.float64]]:
        """The cells' centres along those axes."""
        return {name: (edges[:-1] + edges[1:]) / 2 for name, edges in self.edges.items()}
