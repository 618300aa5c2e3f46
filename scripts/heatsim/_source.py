"""The file of one run."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

import h5py

from ._errors import Error
from ._held_file import HeldFile


class Source:
    """One run's file, which a later run may rename or delete. It is open only while it is being read."""

    def __init__(self, path: str) -> None:
        self.path = path
        self._held: HeldFile | None = HeldFile(path)
        with self._open() as file:
            self._run_id = file.attrs.get("run_id")

    def __deepcopy__(self, _: object) -> "Source":
        return self

    def __getstate__(self) -> tuple[str, str]:
        return self.path, self._run_id

    def __setstate__(self, state: tuple[str, str]) -> None:
        self.path, self._run_id = state
        self._held = HeldFile(self.path) if os.path.exists(self.path) else None

    def close(self) -> None:
        self._held = None

    @contextmanager
    def _open(self) -> Iterator[h5py.File]:
        with ExitStack() as stack:
            held, file = self._held, None
            # The name is checked after the file is opened, since a run may take it at any moment.
            try:
                file = stack.enter_context(h5py.File(self.path))
            except OSError:
                if held is None or not held.has_lost_its_name():
                    raise
            if held is not None and (file is None or held.has_lost_its_name()):
                file = stack.enter_context(h5py.File(stack.enter_context(held.reader())))
            yield file

    @contextmanager
    def open(self) -> Iterator[h5py.File]:
        with self._open() as file:
            if file.attrs.get("run_id") != self._run_id:
                raise Error(f"{self.path} has been replaced by another run since it was opened")
            yield file
