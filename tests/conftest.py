import pytest

pytest.register_assert_rewrite("harness")

from harness import Heatsim  # noqa: E402


@pytest.fixture
def heatsim(tmp_path):
    return Heatsim(tmp_path)
