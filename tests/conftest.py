import os

import pytest

pytest.register_assert_rewrite("harness")

from harness import PROGRAM, Heatsim  # noqa: E402

# Tests run side by side, and OpenMP threads that spin while they wait would starve each other.
os.environ.setdefault("OMP_WAIT_POLICY", "passive")
os.environ["HEATSIM_PROGRAM"] = str(PROGRAM)
os.environ["MPLBACKEND"] = "Agg"


@pytest.fixture
def heatsim(tmp_path):
    return Heatsim(tmp_path)
