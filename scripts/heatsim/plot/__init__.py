"""Figures of a result, each in one call.

Each takes a result's path, a Dataset from `heatsim.open` or a `Run`, and draws on `ax`, or else on a new figure.
"""

from ._energy import energy
from ._fields import animate, field
from ._lines import line
from ._melting import pool, solidification
from ._series import series
from ._surface import surface

__all__ = ["animate", "energy", "field", "line", "pool", "series", "solidification", "surface"]
