"""The page and the chart."""

import os
import re
from importlib import metadata
from pathlib import Path

from matplotlib.figure import Figure

from . import steady, stencils
from .race import AGREEMENT, LONGER, SLOW, TIMINGS, Race

PACKAGES = {"torch.compile": "torch", "CuPy": "cupy-cuda12x"}


def names_in(races: list[Race]) -> list[str]:
    return list(dict.fromkeys(name for race in races for name in race.entries))


def figure_of(race: Race, name: str) -> str:
    if name not in race.entries:
        return ""
    seconds = race.entries[name].seconds
    return f"{race.cells * race.problem.steps / seconds / 1e9 if race.problem.steps else seconds:#.3g}".rstrip(".")


def label_of(race: Race) -> str:
    detail = race.precision if race.problem.steps else f"{race.cells / 1e6:.2g} million cells"
    return f"{race.problem.name}, {detail}"


def table(races: list[Race]) -> list[str]:
    names = names_in(races)
    rows = [["Problem", *names, "Lead", "Largest difference"], ["---"] * (len(names) + 3)]
    for race in races:
        figures = [figure_of(race, name) for name in names]
        largest = max(entry.difference for entry in race.entries.values())
        rows.append([label_of(race), *figures, f"**{race.lead:.1f}**", f"{largest:.0e}"])
    return ["| " + " | ".join(row) + " |" for row in rows]


def chart(races: list[Race], file: Path) -> None:
    figure = Figure(figsize=(9, 1.2 + 0.32 * len(races)), layout="constrained")
    axes = figure.subplots()
    leads = [race.lead for race in races]
    axes.bar_label(axes.barh([label_of(race) for race in races], leads, color="#f6d5c4"), fmt="%.1f", padding=3)
    for marker, name in zip("osD^vPX", names_in(races)[1:], strict=False):
        places = [(row, race) for row, race in enumerate(races) if name in race.entries]
        speeds = [race.lead * race.entries["heatsim"].seconds / race.entries[name].seconds for _, race in places]
        axes.plot(speeds, [row for row, _ in places], marker, label=name, clip_on=False)
    axes.set(xlim=(0, 1.08 * max(*leads, 1)), ylim=(len(races) - 0.4, -0.6))
    axes.set_xlabel("Speed over the best peer's: bars for heatsim, marks for the peers")
    axes.spines[["top", "right"]].set_visible(False)
    figure.legend(loc="outside right center", frameon=False)
    figure.savefig(file, dpi=100)


def machine() -> str:
    about = Path("/proc/cpuinfo").read_text()
    name, family = (
        re.findall(rf"{key}\s*: (.*)", about + f"\n{key}: unknown")[0] for key in ("model name", "cpu family")
    )
    vectors = ", AVX-512" if "avx512f" in about else ", AVX2" if "avx2" in about else ""
    return f"{len(os.sched_getaffinity(0))} cores of {name} (family {family}{vectors})"


INTRODUCTION = """# Beside the peers, on {where}

`scripts/peers.sh --device {device}` wrote this page, on {hardware}.
[Speed](speed.md#the-peers) has the problems and the limits.

![heatsim's speed and the peers']({picture})

*Lead* is heatsim's speed over the best peer's. *Largest difference* is between any peer's last field and heatsim's,
as a part of its range; the script fails beyond {single:g} in single precision and {double:g} in double."""

STEPPING = f"""
## Explicit steps

Billions of cell updates a second, without set-up or compilation. A peer's is the median of {TIMINGS} timings, or one
if it takes over {SLOW} s. heatsim's is the median of one run before each peer, of {LONGER} times as many steps.
"""

STEADY = """
## Steady states

Seconds, in double precision. heatsim's are for the whole command, with its result written and opened.
A peer's are for assembly, set-up and solution.
"""


def write(races: list[Race], device: str, hardware: str, page: Path) -> None:
    picture = page.with_suffix(".png")
    chart(races, picture)
    where = "the CPU" if device == "cpu" else "a GPU"
    lines = [INTRODUCTION.format(where=where, device=device, hardware=hardware, picture=picture.name, **AGREEMENT)]
    if stepping := [race for race in races if race.problem.steps]:
        lines += [STEPPING, *table(stepping)]
    if settled := [race for race in races if not race.problem.steps]:
        lines += [STEADY, *table(settled)]
    lines += [
        "",
        "## The peers' settings",
        "",
        "Each has a process of its own, whose allocator keeps freed memory.",
        "",
        "| Peer | Version | Settings |",
        "|---|---|---|",
    ]
    peers = {**stencils.ON_CPU, **stencils.ON_GPU, **steady.PEERS}
    for name in names_in(races)[1:]:
        lines.append(f"| {name} | {metadata.version(PACKAGES.get(name, name))} | {peers[name].__doc__} |")
    page.write_text("\n".join(lines) + "\n")
