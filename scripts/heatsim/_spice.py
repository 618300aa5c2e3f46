"""Writes a reduced model as a SPICE subcircuit of R, C, V, I and linear controlled sources, which any SPICE reads.

Each mode is a resistor of one ohm beside a capacitor of tau farads. The inputs' currents feed it, and each output sums
the modes' voltages as currents into one ohm. The modes are counted from the state at rest, so an operating point is a
steady state, and `uic` starts from the config's initial temperatures.
"""

import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from ._errors import BadInput
from ._linear_system import Array
from ._modes import Modes

HEADER = "* A reduced thermal model, written by heatsim."


def _pins(prefix: str, names: list[str]) -> list[str]:
    """SPICE ignores letter case, so the numbers keep the pins apart."""
    return [f"{prefix}{number}_{name.replace('.', '_')}" for number, name in enumerate(names, 1)]


def _elements(modes: Modes, start: Array, inputs: list[str], outputs: list[str]) -> Iterator[str]:
    # With each mode's largest weight in an output at one, its voltage is in kelvin, which suits SPICE's tolerances.
    scales = abs(modes.shapes).max(axis=1)
    kept = np.flatnonzero(scales)
    gains, shapes = modes.gains[:, kept] * scales[kept], modes.shapes[kept] / scales[kept, None]
    settling = gains[len(inputs) :].sum(axis=0)
    for source, pin in enumerate(inputs):
        yield f"Vp{source} {pin} 0 0"
    for mode, tau in enumerate(modes.taus[kept]):
        yield f"Rm{mode} m{mode} 0 1"
        yield f"Cm{mode} m{mode} 0 {tau:.12e} IC={-settling[mode]:.12e}"
        for source in range(len(inputs)):
            yield f"Fm{mode}_{source} 0 m{mode} Vp{source} {gains[source, mode]:.12e}"
    for output, (pin, rest) in enumerate(zip(outputs, start + settling @ shapes, strict=True)):
        yield f"Rs{output} s{output} 0 1"
        yield f"Is{output} 0 s{output} {rest:.12e}"
        for mode, weight in enumerate(shapes[:, output]):
            yield f"Gs{output}_{mode} 0 s{output} m{mode} 0 {weight:.12e}"
        for source in np.flatnonzero(modes.direct[:, output]).tolist():
            yield f"Fs{output}_{source} 0 s{output} Vp{source} {modes.direct[source, output]:.12e}"
        yield f"Et{output} {pin} 0 s{output} 0 1"


def netlist(modes: Modes, start: Array, sources: list[str], outputs: list[str], unit: str, name: str) -> str:
    if not re.fullmatch(r"[A-Za-z]\w*", name, re.ASCII):
        raise BadInput(f"{name!r} cannot name a subcircuit: a name is an ASCII letter, then letters, digits or _")
    inputs, results = _pins("p", sources), _pins("t", outputs)
    lines = [
        HEADER,
        "* Drive each p pin with a current: 1 A is 1 W of that source.",
        f"* The voltage of each t pin is that output's temperature in {unit}. Time is in seconds.",
        "* With uic, a transient starts from the model's initial temperatures, and otherwise from the steady state.",
        f".subckt {name}",
        *(f"+ {pin}" for pin in inputs + results),
        *_elements(modes, start, inputs, results),
        f".ends {name}",
    ]
    return "\n".join(lines) + "\n"


def write_netlist(path: Path, text: str, overwrite: bool) -> None:
    if not overwrite and path.is_file() and path.stat().st_size:
        with path.open("rb") as earlier:
            if earlier.read(len(HEADER)) != HEADER.encode():
                raise BadInput(
                    f"{path} is not a netlist that heatsim wrote; choose another name, or pass overwrite=True"
                )
    path.write_text(text, encoding="ascii")
