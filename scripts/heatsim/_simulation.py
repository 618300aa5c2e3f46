"""A simulation that runs in this process, and that the caller steps."""

import ctypes
import json
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from ._errors import BadInput
from ._program import Report
from ._session import Session, encoded

SLICE = 0.05  # seconds of steps, after which Python gets to handle its signals


def _number(value: float, what: str) -> float:
    try:
        if isinstance(value, str | bytes):
            raise TypeError
        return float(value)
    except (TypeError, OverflowError):
        raise BadInput(f"{what}: give a number, not {value!r}") from None


class Simulation(Session):
    """A model that is loaded once, and then set, advanced and read. It writes no result.

    `config` and `overrides` are those of `heatsim.run`, and all numbers are in the config's units. A call that raises
    BadInput, or an advance that is interrupted, leaves the simulation usable.
    """

    _OPEN = "heatsim_open"

    def _describe(self) -> None:
        self._needs_solve = False
        self._is_steady = self.summary()["method"] == "steady"
        edges = {name: self._array(self._library.heatsim_edges, axis) for axis, name in enumerate("xyz")}
        self._edges = {name: values for name, values in edges.items() if values.size}

    def _solved_handle(self) -> ctypes.c_void_p:
        if self._needs_solve:
            self._wait_for(self._library.heatsim_get, self._open_handle(), b"time", ctypes.byref(ctypes.c_double()))
            self._needs_solve = False
        return self._open_handle()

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
            self._check(self._library.heatsim_set(self._open_handle(), encoded(key), _number(value, key)))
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
            summary = text.value
            self._check(status)
        report: Report = json.loads(summary or b"")
        return report

    def get(self, key: str) -> float:
        """One number of the summary. "probes.NAME" and "regions.NAME.mean" read only the cells that they need."""
        number = ctypes.c_double()
        with self._lock:
            self._check(self._library.heatsim_get(self._solved_handle(), encoded(key), ctypes.byref(number)))
        return number.value

    def field(self, name: str) -> NDArray[np.float64]:
        """A copy of a field, shaped ([z,] y, x), with NaN in voids. A vector has its components on one more axis."""
        values = self._array(self._library.heatsim_field, encoded(name))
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
