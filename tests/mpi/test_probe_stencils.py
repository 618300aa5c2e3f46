"""A probe's stencil may reach across several thin slabs, and reads the same bits there."""

import pytest

from cli.results import assert_same_bits, datasets
from verification.models import block, box, material, probes, steps


@pytest.mark.parametrize("sampling", [{}, {"sample_every": 0.5}], ids=["from the stepper", "from snapshots"])
@pytest.mark.parametrize(("ranks", "periodic"), [(2, ["z"]), (4, ["z"]), (5, [])], ids=str)
def test_probes_in_every_layer(heatsim, on, ranks, periodic, sampling):
    layers = 3 * ranks
    cells = [7, 6, layers]
    config = block(cells, cells, periodic=periodic) | {
        "materials": {"solid": material(1, 1), "other": material(0.3, 2)},
        "initial": "sin(x + 2*z) + y*z/9",
        "regions": [
            {"name": "slot", "material": "void", "box": box([5, 0, 2], [7, 6, 3])},
            {"name": "insert", "material": "other", "box": box([0, 0, 0], [2, 6, 4])},
        ],
        "boundaries": [{"name": "air", "on": ["slot", "xmax", "ymin"], "convection": "1 + t/5", "ambient": "z*t"}],
        "probes": probes(
            **{
                f"{name}{layer}": [x, y, layer + 0.2 + 0.7 * (layer % 2)]
                for name, (x, y) in {"inside": (3.3, 2.8), "on": (7, 0.2), "under": (6.9, 0), "joint": (2, 0.1)}.items()
                for layer in range(layers)
                if layer != 2 or x < 5
            }
        ),
        "time": steps(20, 0.1),
        "output": sampling,
    }
    runs = heatsim.run(config, "-o", "alone/model.h5"), on(ranks).run(config)
    assert_same_bits(*(datasets(run.file) for run in runs))
