"""Radiating faces on the linear explicit kernels give the same bits on any number of ranks."""

import pytest

from cli.results import assert_same_bits, datasets
from mpi.launcher import thick
from verification.compared_models import RADIATING, model


@pytest.mark.parametrize(("kind", "ranks"), list(zip(RADIATING, (3, 2, 2, 2), strict=True)))
def test_the_bits_of_a_run_on_its_own(heatsim, on, kind, ranks):
    config = thick(model(kind, "single" if ranks == 3 else "double"), ranks, 3 if "solid" in kind else 40)
    alone, together = heatsim.run(config, "-o", "alone/model.h5"), on(ranks).run(config)
    assert together.summary["ranks"] == ranks
    assert_same_bits(datasets(alone.file), datasets(together.file))
