"""Times heatsim and its peers on the same problems, checks that they agree, and writes a page with a chart."""

import argparse
import os
import tempfile
import warnings
from pathlib import Path

import heatsim

from . import report
from .problems import CONFIGS, problems
from .race import race


def main() -> None:
    parser = argparse.ArgumentParser("scripts/peers.sh", description=__doc__)
    parser.add_argument("--device", choices=["cpu", "cuda"], default="cpu")
    parser.add_argument("--only", default="", metavar="TEXT", help="the problems with this in their names")
    parser.add_argument("--shrink", type=int, choices=[1, 2, 4], default=1, help="divides the grids' sides")
    parser.add_argument("--page", type=Path, help="default: docs/peers-DEVICE.md, or none for part of the problems")
    options = parser.parse_args()
    chosen = [each for each in problems(options.device != "cpu", options.shrink) if options.only in each.name]
    if not chosen:
        parser.error(f"no problem has {options.only!r} in its name")
    os.environ |= {"JAX_PLATFORMS": options.device, "FIPY_SOLVERS": "scipy"}

    warnings.simplefilter("ignore", heatsim.ModelWarning)  # of long runs in single precision

    races = []
    with tempfile.TemporaryDirectory() as folder:
        for problem in chosen:
            for precision in problem.precisions:
                races.append(race(problem, precision, options.device, Path(folder)))
                print("\n".join(report.table(races[-1:])[::2]), flush=True)
        with heatsim.open(Path(folder, "answer.h5")) as result:
            hardware = report.machine() if options.device == "cpu" else result.attrs["device"]
    whole = not options.only and options.shrink == 1
    if page := options.page or (CONFIGS.parent / "docs" / f"peers-{options.device}.md" if whole else None):
        report.write(races, options.device, hardware, page)


if __name__ == "__main__":
    main()
