"""Finds the program, calls it, and turns what it says into values, warnings and exceptions."""

import errno
import json
import os
import re
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from importlib import metadata
from typing import Any

from tqdm import tqdm

from ._errors import BadInput, Error, warn

Report = dict[str, Any]
BAD_INPUT, NO_LIBRARY = 2, 127  # exit codes: the program's, and the loader's


def find_program() -> str:
    """The one installed with this package comes before the PATH, where a notebook's environment often is not."""
    if chosen := os.environ.get("HEATSIM_PROGRAM"):
        return chosen
    for distribution in metadata.distributions(name="heatsim"):
        for file in distribution.files or ():
            if file.name == "heatsim" and os.path.isfile(file.locate()):
                return str(file.locate())
    if found := shutil.which("heatsim"):
        return found
    raise Error("the heatsim program is missing; install it with pip, or give its path in HEATSIM_PROGRAM")


def quoted(text: str) -> str:
    return '"' + re.sub(r'["\\\x00-\x1f]', lambda found: f"\\x{ord(found[0]):02x}", text) + '"'


def ignore(*_: object) -> None:
    pass


def show(text: str) -> None:
    """Prints a line on stderr, clear of any progress bar."""
    tqdm.write(text, sys.stderr)


@dataclass(frozen=True)
class Listener:
    """Takes the program's words as they come."""

    warning: Callable[[str], object] = warn
    remark: Callable[[str], object] = ignore
    progress: Callable[[int, int], object] = ignore


class Processes:
    """Calls on several threads, which another thread can stop."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._running: set[subprocess.Popen[Any]] = set()
        self._stopped = False

    @contextmanager
    def start(self, command: Sequence[str], **streams: Any) -> Iterator["subprocess.Popen[Any]"]:
        with self._lock:
            if self._stopped:
                raise Error("stopped before it began")
            try:
                alone = os.environ | {"HEATSIM_MPI": "off"}  # even if a launcher started this script
                process = subprocess.Popen(command, env=alone, **streams)
            except OSError as cause:
                if cause.errno == errno.E2BIG:
                    raise BadInput("the overrides are too long; put long tables in the config or a CSV file") from None
                raise Error(f"cannot start {command[0]}: {cause.strerror}") from None
            self._running.add(process)
        try:
            yield process
        except BaseException:
            process.terminate()
            raise
        finally:
            process.communicate()  # a run that is told to stop first makes its checkpoint safe
            with self._lock:
                self._running.remove(process)

    def stop(self) -> None:
        with self._lock:
            self._stopped = True
            for process in self._running:
                process.terminate()


def failure(code: int, message: str) -> Error:
    if code == BAD_INPUT:
        return BadInput(message)
    if code - 128 in (signal.SIGHUP, signal.SIGINT, signal.SIGTERM):
        return Error(f"the run was stopped by {signal.Signals(code - 128).name}; continue it with resume=True")
    if code < 0:
        hint = ", perhaps for want of memory" if -code == signal.SIGKILL else ""
        return Error(f"heatsim died of signal {-code} ({signal.strsignal(-code)}){hint}")
    if code == NO_LIBRARY:
        return Error(f"{message}\nInstall the system packages that heatsim was built with, or build it again here.")
    return Error(message or f"heatsim ended with exit code {code}")


def call(
    arguments: Sequence[str],
    listener: Listener,
    processes: Processes | None = None,
    reword: Callable[[str], str] = str,
) -> Report:
    """The JSON report of one command."""
    command = [find_program(), arguments[0], "--json", *arguments[1:]]
    complaint: list[str] = []
    remark = ""
    with tempfile.TemporaryFile() as stdout:
        streams = {"stdin": subprocess.DEVNULL, "stdout": stdout, "stderr": subprocess.PIPE}
        with (processes or Processes()).start(command, encoding="utf-8", errors="replace", **streams) as process:
            for line in process.stderr or ():
                text = reword(line.rstrip("\n"))
                if complaint or text.startswith("error: "):
                    complaint.append(text.removeprefix("error: "))
                elif text.startswith('{"step"'):
                    progress = json.loads(text)
                    listener.progress(progress["step"], progress["steps"])
                elif text.startswith("warning: "):
                    listener.warning(text.removeprefix("warning: "))
                elif text.startswith("Deleted "):
                    show(text)  # even when no progress is wanted, as with --quiet
                else:
                    listener.remark(remark := text)
        if process.returncode:
            raise failure(process.returncode, "\n".join(complaint) or remark)
        stdout.seek(0)
        report: Report = json.load(stdout)
    if "warnings" in report:
        report["warnings"] = list(map(reword, report["warnings"]))
    return report
