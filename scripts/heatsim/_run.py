"""One run, and one check."""

import os
from collections.abc import Callable
from typing import Any, NamedTuple

import xarray as xr
from tqdm import tqdm

from ._config import Config, PathLike, Settings, call_on, name_of
from ._program import Listener, Report, ignore, show
from ._result import open


class Run(NamedTuple):
    """A finished run: the program's JSON summary, and the result as `heatsim.open` gives it."""

    summary: Report
    data: xr.Dataset

    def _repr_html_(self) -> str:
        from ._display import dataset_html  # which draws with the plots, and they take a Run

        return dataset_html(self.data)


class _Bar:
    """Appears with the first step, so that its rate leaves out the set-up and the steps before a resume."""

    def __init__(self, name: str) -> None:
        self._name = name
        self._bar: Any = None

    def show(self, step: int, steps: int) -> None:
        if self._bar is None:
            self._bar = tqdm(desc=self._name, initial=step, total=steps, unit=" steps")
        self._bar.total = steps  # a guess, where the steps adapt
        self._bar.update(step - self._bar.n)

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()


def run_flags(**options: object) -> list[str]:
    """The command `run` with a flag for each option that is given."""
    given = {name: value for name, value in options.items() if value is not None and value is not False}
    return [
        "run",
        "--progress-json",
        *(f"--{name.replace('_', '-')}" + f"={value}" * (value is not True) for name, value in given.items()),
    ]


def run(
    config: Config,
    overrides: Settings | None = None,
    *,
    output: PathLike | None = None,
    device: str | None = None,
    threads: int | None = None,
    estimate: bool = False,
    resume: bool = False,
    set_aside: bool = False,
    force: bool = False,
    progress: bool | Callable[[int, int], object] = True,
) -> Run:
    """Solves a model, and returns its summary and its data.

    `config` is a path or a dict. `overrides` maps parameters' names and dotted keys to values, as `--set` does. An
    `initial` or a `profile` may be an array shaped ([z,] y, x). `progress` is a bar, none, or a function of the step
    and the number of steps. The other options are the flags of `heatsim run`.

    Raises BadInput with the program's message. On KeyboardInterrupt it waits until a checkpoint is safe.
    """
    file = None if output is None else os.path.expanduser(output)
    switches = {"estimate": estimate, "resume": resume, "set_aside": set_aside, "force": force}
    flags = run_flags(output=file, device=device, threads=threads, **{name: bool(on) for name, on in switches.items()})
    bar = _Bar(name_of(config))
    if callable(progress) or not progress:
        listener = Listener(progress=progress if callable(progress) else ignore)
    else:
        # Made now, since tqdm turns an interrupt that comes while it makes its lock into another error.
        tqdm.get_lock()  # type: ignore[no-untyped-call]
        listener = Listener(remark=show, progress=bar.show)
    try:
        summary = call_on(config, overrides, flags, listener)
    finally:
        bar.close()
    return Run(summary, open(summary["file"]))


def check(config: Config, overrides: Settings | None = None, *, picture: PathLike | None = None) -> Report:
    """The report of `heatsim check`: the grid, the step, the memory and the likely slips. Nothing is solved.

    `picture` names a PNG, PDF or SVG file in which to draw the model.
    """
    flags = [] if picture is None else [f"--picture={os.path.expanduser(picture)}"]
    return call_on(config, overrides, ["check", *flags], Listener())
