"""Runs the program under mpirun, with arguments that Open MPI's and MPICH's both take."""

import os
from dataclasses import dataclass

from harness import Heatsim

MPIRUN = os.environ.get("HEATSIM_TEST_MPIRUN", "mpirun")
# Set it higher to try more random models.
SEEDS = range(int(os.environ.get("HEATSIM_TEST_SEEDS", "1")))


@dataclass
class Ranks(Heatsim):
    ranks: int = 2
    last: tuple = ()  # a command, such as env, that starts the last rank

    def command(self, *arguments):
        alone = super().command(*arguments)
        if not self.last:
            return [MPIRUN, "-n", str(self.ranks), *alone]
        return [MPIRUN, "-n", str(self.ranks - 1), *alone, ":", "-n", "1", *self.last, *alone]


def messages(stderr, kind):
    """The program's errors or warnings, without what the launcher adds."""
    return [line for line in stderr.splitlines() if line.startswith(f"{kind}: ")]


def thick(config, ranks, layers=3):
    """A random model, which is at least 3 cells long, refined so that each rank has at least so many layers."""
    refine = -(-ranks * layers // 3)
    time = config["time"]
    config = config | {"domain": config["domain"] | {"refine": refine}}
    return config | {"time": time | {"step": time["step"] / refine**2}} if "step" in time else config
