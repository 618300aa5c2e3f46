"""Boundary values that swing far faster than a cell responds. The cells then follow the mean flux over a period."""

import numpy as np
import pytest
from pytest import approx

from verification.models import block
from verification.slab import CAPACITY, CELLS, WIDTH, Course, Slab, constant

PERIODS = 500
PHASES = (np.arange(24) + 0.5) / 24


def cosine(mean, amplitude):
    return Course(f"{mean} + {amplitude}*cos(2*pi*2*t)", lambda phase: mean + amplitude * np.cos(2 * np.pi * phase))


class AveragedSlab(Slab):
    """Its courses are functions of the phase."""

    def inflow(self, _time, cell):
        return np.mean([Slab.inflow(self, phase, cell) for phase in PHASES])


BLACK = {"emissivity": constant(1)}
NO_RADIATION = {"emissivity": constant(0)}
FACES = {
    "radiating ambient": BLACK | {"ambient": cosine(700, 400)},
    "emissivity": {"emissivity": cosine(0.5, 0.5), "ambient": constant(1000)},
    "flux on a radiating face": BLACK | {"flux": cosine(3e4, 3e4), "ambient": constant(300)},
    "convection": NO_RADIATION | {"convection": cosine(200, 200), "ambient": constant(1000)},
    "convection and ambient": NO_RADIATION | {"convection": cosine(20, 20), "ambient": cosine(700, 400)},
    "switched ambient that varies along the face": BLACK
    | {
        "ambient": Course(
            "(mod(2*t + 0.25, 1) < 0.5 ? 1100 : 300) + 1e-9*y", lambda phase: 1100 if phase < 0.5 else 300
        )
    },
}


@pytest.mark.parametrize("method", ["explicit", "implicit"])
@pytest.mark.parametrize("face", FACES)
def test_the_error_of_each_period_does_not_add_up(heatsim, face, method):
    slab = AveragedSlab(0.1, 300, FACES[face], cell_time_constants=1)
    assert slab.end == approx(PERIODS / 2)
    config = slab.config() | {"solver": {"method": method}}
    if slab.face["emissivity"].setting == 0:
        del config["boundaries"][0]["emissivity"]
    expected = slab.temperatures(np.array([slab.end]))[0]
    assert heatsim.run(config).read()[-1, 0] == approx(expected, abs=1e-3 * (expected.max() - 300))


def test_a_wave_on_a_few_faces_is_followed_as_closely(heatsim):
    """The rows of cells hardly conduct to each other, so the last one is the slab."""
    slab = AveragedSlab(0.1, 300, FACES["radiating ambient"], cell_time_constants=1)
    config = slab.config()
    config |= block([CELLS * WIDTH, 24], [CELLS, 24], [0.1, 1e-12], CAPACITY) | {"initial": 300}
    config["boundaries"][0]["ambient"] = f"y > 23 ? {slab.face['ambient'].setting} : 300"
    expected = slab.temperatures(np.array([slab.end]))[0]
    assert heatsim.run(config).read()[-1, -1] == approx(expected, abs=1e-3 * (expected.max() - 300))
