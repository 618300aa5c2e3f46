"""A linear model as the library's system of equations, which heatsim.h states. Vectors are the rows of an array."""

import ctypes
import json

import numpy as np
from numpy.typing import NDArray

from ._session import Session

Array = NDArray[np.float64]


class LinearSystem(Session):
    _OPEN = "heatsim_linear_open"

    def _describe(self) -> None:
        text = ctypes.c_char_p()
        self._check(self._library.heatsim_linear_describe(self._handle, ctypes.byref(text)))
        facts = json.loads(text.value or b"")
        self.cells: int = facts["cells"]
        self.sources: list[str] = facts["sources"]
        self.outputs: list[str] = facts["regions"] + [
            f"probes.{name}" if name in facts["regions"] else name for name in facts["probes"]
        ]
        self.has_probes = bool(facts["probes"])
        self.constants = np.array(facts["constants"], float)
        self.without_capacity: list[str] = facts["without_capacity"]
        self.time_unit: str = facts["time_unit"]
        self.seconds: float = facts["seconds"]
        self.temperature_unit: str = facts["temperature_unit"]

    def vector(self, name: str) -> Array:
        values = np.empty(self.cells)
        self._check(self._library.heatsim_linear_vector(self._open_handle(), name.encode(), values))
        return values

    def loads(self) -> tuple[Array, Array]:
        """B and D, with a row for each source."""
        loads, direct = np.empty((len(self.sources), self.cells)), np.empty((len(self.sources), len(self.outputs)))
        for source, rows in enumerate(zip(loads, direct, strict=True)):
            self._check(self._library.heatsim_linear_source(self._open_handle(), source, *rows))
        return loads, direct

    def multiply(self, vectors: Array, products: Array) -> Array:
        """Puts K x into `products`, and returns that."""
        products[:] = vectors
        self._check(self._library.heatsim_linear_multiply(self._open_handle(), len(products), products))
        return products

    def solve(self, shift: float, reduction: float, loads: Array) -> Array:
        """The x of (K + shift C) x = b."""
        solutions = np.array(loads, order="C")
        self._wait_for(
            self._library.heatsim_linear_solve, self._open_handle(), shift, reduction, len(solutions), solutions
        )
        return solutions

    def read(self, vectors: Array) -> Array:
        """L x."""
        outputs = np.empty((len(vectors), len(self.outputs)))
        rows = np.ascontiguousarray(vectors)
        self._check(self._library.heatsim_linear_read(self._open_handle(), len(rows), rows, outputs))
        return outputs
