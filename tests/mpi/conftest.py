import json

import pytest

from harness import BUILD
from mpi.launcher import Ranks

# Open MPI refuses root and more ranks than cores, searches for networks, and lingers after a failure.
OPEN_MPI = {
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_rmaps_base_oversubscribe": "1",
    "PRTE_MCA_rmaps_default_mapping_policy": ":oversubscribe",
    "OMPI_MCA_hwloc_base_binding_policy": "none",
    "OMPI_MCA_pml": "ob1",
    "OMPI_MCA_btl": "self,vader",
    "OMPI_MCA_odls_base_sigkill_timeout": "0",
}


@pytest.fixture
def on(tmp_path, monkeypatch):
    """on(n) is the program on n ranks."""
    found = json.loads((BUILD / "meson-info/intro-dependencies.json").read_text())
    if not any("mpi" in dependency["name"] for dependency in found):
        pytest.skip("built without MPI")
    for name, value in OPEN_MPI.items():
        monkeypatch.setenv(name, value)
    return lambda ranks, **options: Ranks(tmp_path, ranks=ranks, **options)
