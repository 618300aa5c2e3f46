"""A bridge with cavities has the same figures on any number of ranks."""

import pytest

from mpi.agreement import both
from verification.building_models import hollow_block


def test_the_figures_agree_and_resume_on_other_ranks(heatsim, on):
    config = hollow_block(cell_size={"min": 2})
    alone, shared = both(heatsim, on(2), config)
    for key in ("conductance", "psi", "u", "frsi", "coldest_at"):
        assert shared.summary["bridge"][key] == pytest.approx(alone.summary["bridge"][key], rel=1e-6)
    assert on(2).run(config, "--resume", "-o", alone.file).summary["bridge"] == alone.summary["bridge"]
