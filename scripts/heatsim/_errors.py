"""What the package raises, and how it warns."""

import inspect
import warnings


class Error(RuntimeError):
    """The program failed, was stopped from outside, or could not be started."""


class BadInput(Error, ValueError):
    """A config, a file or an argument was refused, and nothing was written."""


class ModelWarning(UserWarning):
    """A likely slip in a model, or an answer that deserves doubt."""


def warn(message: str) -> None:
    """Blames the nearest line outside this package."""
    frame, level = inspect.currentframe(), 1
    while frame and frame.f_globals.get("__name__", "").startswith("heatsim."):
        frame, level = frame.f_back, level + 1
    warnings.warn(message, ModelWarning, stacklevel=level)
