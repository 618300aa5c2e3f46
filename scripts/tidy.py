"""Runs clang-tidy once on each source file of a build.

python tidy.py BUILD_FOLDER

Kernels are compiled once for each precision and instruction set, and one of those serves. CUDA files are read as the
emulator compiles them, since clang-tidy does not know nvcc's options.

As ccache does for the compiler, this skips a file that has passed before with the same contents, headers, options and
checks. The records are in heatsim/tidy in the user's cache folder, which may be deleted at any time.
"""

import functools
import hashlib
import json
import os
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

# The build's options are GCC's, and clang does not have them all.
TIDY = ["clang-tidy", "--quiet", "--extra-arg=-Wno-error", "--extra-arg=-Wno-unknown-warning-option"]
PASSED = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "heatsim", "tidy")


def output_of(*command: str | Path) -> str:
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


@functools.cache
def digest_of(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()


def inputs_by_object(build: Path) -> dict[str, list[str]]:
    """The files that the compiler read for each object that is up to date."""
    records = (record.splitlines() for record in output_of("ninja", "-C", build, "-t", "deps").split("\n\n"))
    return {
        lines[0].partition(": #deps")[0]: [line.strip() for line in lines[1:]]
        for lines in records
        if lines and lines[0].endswith("(VALID)")
    }


def record_of(build: Path, entry: dict[str, str], inputs: list[str], settings: str) -> Path:
    """Its name does not depend on where the project is checked out."""
    described = "\n".join([settings, entry["command"], *(f"{name} {digest_of(build / name)}" for name in inputs)])
    return PASSED / hashlib.sha256(described.replace(str(build.parent), "").encode()).hexdigest()


def main() -> int:
    build = Path(sys.argv[1]).resolve()
    subprocess.run(["ninja", "-C", build], stdout=subprocess.DEVNULL, check=True)  # so that the lists of inputs hold
    commands = json.loads((build / "compile_commands.json").read_text())
    by_file = {
        str(Path(entry["directory"], entry["file"]).resolve()): entry
        for entry in reversed(commands)
        if "nvcc" not in entry["command"]
    }
    inputs = inputs_by_object(build)
    settings = " ".join(TIDY) + output_of(*TIDY, "--version") + output_of(*TIDY, "--dump-config")
    PASSED.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(os.cpu_count()) as pool:
        Path(folder, "compile_commands.json").write_text(json.dumps(list(by_file.values())))

        def find_fault(file: str) -> str:
            read = inputs.get(by_file[file]["output"])
            record = record_of(build, by_file[file], read, settings) if read else None
            if record and record.exists():
                return ""
            done = subprocess.run([*TIDY, "-p", folder, file], capture_output=True, text=True, check=False)
            if done.returncode:
                return done.stdout or done.stderr or f"clang-tidy failed on {file}"
            if record:
                record.touch()
            return ""

        largest_first = sorted(by_file, key=os.path.getsize, reverse=True)  # so that no core is idle at the end
        faults = list(filter(None, pool.map(find_fault, largest_first)))
    print(*faults, sep="\n", end="")
    return int(bool(faults))


if __name__ == "__main__":
    sys.exit(main())
