import gc
import os
import pickle
import shutil
import subprocess
import sys
from pathlib import Path

import h5py
import numpy as np
import pytest
import xarray as xr

import heatsim
from cli.interruptions import wait_until
from cli.results import mark
from harness import PROGRAM, ROOT, to_config
from heatsim import plot
from python.parts import block, endless, run

RICH = block(
    units={"length": "m", "time": "s", "temperature": "K"},
    regions=[{"name": name, "box": {"from": [low, 0], "to": [low + 2, 2]}} for name, low in [("west", 0), ("east", 2)]],
    boundaries=[{"name": "time", "on": "xmin", "flux": 0}, {"name": "values", "on": "xmax", "flux": 0}],
    probes=[{"name": name, "at": [x, 1]} for x, name in enumerate(["time", "temperature", "a"])],
    output={"every": 1, "sample_every": 0.5, "fields": ["heat_flux", "peak_temperature"]},
    time={"step": 0.125, "end": 2},
)


@pytest.mark.quick
def test_fields_series_and_units():
    data = run(RICH).data
    assert data.temperature.dims == ("time", "y", "x") and data.heat_flux.sel(component="y").dims == ("time", "y", "x")
    assert [list(data[name]) for name in ("time", "x", "y_edges")] == [[0, 1, 2], [0.5, 1.5, 2.5, 3.5], [0, 1, 2]]
    np.testing.assert_allclose(data.temperature - data.time / 2, 20)
    for name in ["probes"] + [f"{of}_{what}" for of in ("solid", "region") for what in ("min", "mean", "max")]:
        np.testing.assert_allclose(data[name] - data.sample_time / 2, 20)
        assert data[name].units == "K"
    np.testing.assert_allclose([data.energy_stored, data.energy_sources], [[0, 2, 4, 6, 8]] * 2, atol=1e-12)
    assert (list(data.probe), list(data.probe_x)) == (["time", "temperature", "a"], [0, 1, 2])
    assert (list(data.region), list(data.boundary)) == (["west", "east"], ["time", "values"])
    units = {name: data[name].units for name in ("time", "sample_time", "x", "heat_flow", "energy_stored")}
    assert units == {"time": "s", "sample_time": "s", "x": "m", "heat_flow": "W", "energy_stored": "J"}
    assert (data.material.names, data.finished) == (["unit"], 1)


def test_each_row_is_its_own_series():
    """The flux raises the east surface 1.5 K above its cell."""
    data = run(RICH, {"initial": "10*x", "boundaries.values.flux": 3}).data.isel(sample_time=0)
    assert list(data.region_mean) == pytest.approx([10, 30]) and list(data.heat_flow) == [0, 6]
    assert (data.region_min.sel(region="east"), data.region_max.sel(region="east")) == pytest.approx((25, 36.5))
    assert data.probes.sel(probe="a") == pytest.approx(20)


def test_any_selection_of_a_killed_job_is_that_of_its_whole_part():
    path = run(RICH, {"initial": "10*x + y^2"}).summary["file"]
    shutil.copy(path, "killed.h5")
    mark("killed.h5", "frames_written", 2)
    mark("killed.h5", "series/samples_written", 4)
    lazy, whole = heatsim.open("killed.h5"), heatsim.open(path).load().isel(time=slice(2), sample_time=slice(4))
    chance = np.random.default_rng(1)
    picks = [0, -1, slice(None), slice(None, None, -1), slice(1, 99), slice(0, 0), [1, 0, 1], [-1]]
    for _ in range(60):
        chosen = {name: picks[chance.integers(len(picks))] for name in ("time", "x", "y", "probe", "sample_time")}
        xr.testing.assert_equal(lazy.isel(chosen).load(), whole.isel(chosen))


def test_a_folder_is_no_result():
    with pytest.raises(heatsim.BadInput, match="is a folder"):
        heatsim.open(".")


def test_no_frame_yet_and_no_probes():
    shutil.copy(run(block(probes=[])).summary["file"], "early.h5")
    mark("early.h5", "frames_written", 0)
    mark("early.h5", "series/samples_written", 0)
    data = heatsim.open("early.h5").load()
    assert (data.temperature.shape, data.probes.shape) == ((0, 2, 4), (0, 0))


def test_a_running_job_shows_more_each_time():
    Path("long.cfg").write_text(to_config(endless(output={"every_steps": 2**22})))
    with subprocess.Popen([PROGRAM, "run", "long.cfg", "--quiet"]) as process:
        try:
            wait_until(lambda: os.path.exists("output/long.h5") and heatsim.open("output/long.h5").time.size)
            first = heatsim.open("output/long.h5")
            assert first.temperature[0, 0, 0] == 20
            wait_until(lambda: heatsim.open("output/long.h5").time.size > first.time.size)
        finally:
            process.kill()
    later = heatsim.open("output/long.h5")
    assert not later.finished
    np.testing.assert_allclose(later.temperature.mean(["x", "y"]), 20 + later.time / 2, rtol=1e-9)
    np.testing.assert_allclose(later.probes[0], 20 + later.sample_time / 2, rtol=1e-9)


def test_a_file_larger_than_memory():
    """Ten thousand frames of 8 MB, of which the disk holds one."""
    shutil.copy(run(block(), {"domain.cells": [1000, 1000], "time.end": 1e-6}).summary["file"], "huge.h5")
    with h5py.File("huge.h5", "r+") as file:
        for name, shape in {"temperature": (10_000, 1000, 1000), "time": (10_000,), "step": (10_000,)}.items():
            labels = {key: value for key, value in file[name].attrs.items() if key == "units"}
            del file[name]
            file.create_dataset(name, shape, float, chunks=(1, 50, 50)[: len(shape)]).attrs.update(labels)
        file["time"][:], file["temperature"][-1], file["frames_written"][()] = np.arange(10_000), 7, 10_000
    script = """if True:
        import resource, heatsim
        resource.setrlimit(resource.RLIMIT_DATA, (2 << 30, 2 << 30))
        data = heatsim.open("huge.h5")
        assert data.nbytes > 8e10 and "temperature" in repr(data)
        assert data.temperature.isel(time=[0, -1]).mean() == 3.5
        assert data.temperature.sel(x=1, y=1, method="nearest").sum() == 7
        assert heatsim.plot.field(data).collections[0].get_array().min() == 7
        late = data.isel(time=slice(-300, None))
        assert abs(heatsim.flow(late, y=1)).max() == 0 and heatsim.profile(late, (0, 0), (0.1, 0))[:, 0].sum() == 7
        assert heatsim.difference(data, data).temperature[-1].max() == 0
    """
    settings = {"PYTHONPATH": str(ROOT / "scripts"), "OPENBLAS_NUM_THREADS": "1"}
    subprocess.run([sys.executable, "-c", script], env=os.environ | settings, check=True)


def test_dask_and_pickle():
    data = heatsim.open(run(RICH).summary["file"], chunks={"time": 1})
    assert data.temperature.chunks[0] == (1, 1, 1)
    assert pickle.loads(pickle.dumps(data)).temperature.max().compute() == pytest.approx(21)


def test_it_saves_as_netcdf():
    data = run(RICH).data
    data.to_netcdf("copy.nc")
    xr.testing.assert_equal(xr.load_dataset("copy.nc", decode_timedelta=False), data)


def test_data_never_turns_into_a_later_run():
    first = run(block()).data
    run(block(), {"parameters.watts": 8})
    os.chdir("/")
    assert first.temperature[-1].mean() == pytest.approx(21)
    first.close()
    with pytest.raises(heatsim.Error, match="replaced by another run"):
        first.temperature.load()


def test_more_datasets_than_open_files_outlive_their_results():
    """Copies under new identities stand in for most of the runs, to be quick."""
    script = """if True:
        import copy, os, resource, shutil, h5py, heatsim
        from python.parts import block, run
        resource.setrlimit(resource.RLIMIT_NOFILE, (32, 32))
        kept = [run(block(), {"watts": 4 * rise}).data for rise in range(4)]
        for rise in range(4, 60):
            shutil.copy("output/model.h5", "next.h5")
            with h5py.File("next.h5", "r+") as file:
                file.attrs["run_id"], file["temperature"][-1], file["series/probes/P"][-1] = str(rise), *[20 + rise] * 2
            os.rename("next.h5", "output/model.h5")
            kept.append(heatsim.open("output/model.h5"))
        kept[0], kept[1] = copy.deepcopy(kept[0]), kept[1].chunk()
        shutil.rmtree("output")
        for rise, data in enumerate(kept):
            assert abs(data.temperature[-1, 0, 0] - 20 - rise) < 1e-9 and abs(data.probes[0, -1] - 20 - rise) < 1e-9
    """
    paths = os.pathsep.join(str(ROOT / folder) for folder in ("scripts", "tests"))
    subprocess.run([sys.executable, "-c", script], env=os.environ | {"PYTHONPATH": paths}, check=True)


def test_a_deleted_result_is_released_with_its_dataset():
    def is_held():
        return os.path.abspath("output") in Path("/proc/self/maps").read_text()

    # The first Dataset makes xarray import Dask, which may keep a traceback, and with it that Dataset.
    run(block(), output="first.h5")
    data = run(block()).data
    shutil.rmtree("output")
    assert data.temperature[-1].mean() == pytest.approx(21) and is_held()
    del data
    gc.collect()
    assert not is_held()


def test_a_result_that_is_overwritten_in_place_is_not_misread():
    data = run(block()).data
    shutil.copyfile(run(block(), {"watts": 8}, output="other.h5").summary["file"], "output/model.h5")
    with pytest.raises(heatsim.Error, match="replaced by another run"):
        data.temperature.load()


def test_format_1():
    data = heatsim.open(ROOT / "tests/cli/data/format1.h5")
    # An insulated block of 12 J/K starts at 20 °C on average and takes 6 W.
    np.testing.assert_allclose(data.solid_mean, 20 + data.sample_time / 2)
    assert data.load().time.size == 3


def test_what_is_no_result_is_named():
    shutil.copy(run(block()).summary["file"], "newer.h5")
    with h5py.File("newer.h5", "r+") as file:
        file.attrs["format_version"] = 3
    Path("text.h5").write_text("domain = {};")
    Path("cut.h5").write_bytes(Path("newer.h5").read_bytes()[:3000])
    for path in ("text.h5", "cut.h5", "output/model.checkpoint.h5"):
        with pytest.raises(heatsim.BadInput, match=f"{path} is not a heatsim result"):
            heatsim.open(path)
    with pytest.raises(heatsim.BadInput, match="from a newer heatsim"):
        heatsim.open("newer.h5")
    with pytest.raises(FileNotFoundError):
        heatsim.open("absent.h5")


def test_melting():
    wax = {"conductivity": 1, "density": 1, "specific_heat": 1, "latent_heat": 2, "melting": [20.5, 20.5]}
    data = run(RICH, {"materials.unit": wax, "output.fields": ["liquid_fraction"]}).data
    np.testing.assert_allclose(data.liquid_fraction.isel(time=-1), 0.25)
    assert (data.liquid_volume[-1], *data.region_liquid_volume[:, -1]) == pytest.approx((2, 1, 1))


@pytest.mark.quick
def test_fields_are_found_by_their_shape():
    path = run(RICH).summary["file"]
    with h5py.File(path, "r+") as file:
        shape = file["temperature"].shape
        file["stress"], file["drift"] = np.full(shape, 3.0), np.broadcast_to([3.0, 4.0], (*shape, 2))
        file["drift"].attrs.update(long_name="drift of heat", units="W/m^3")
        file["profile"], file["broken"] = np.zeros(shape[:-1]), h5py.SoftLink("/nowhere")
    data = heatsim.open(path)
    fields = [name for name, values in data.items() if "time" in values.dims]
    assert fields == ["temperature", "peak_temperature", "heat_flux", "stress", "drift"]
    assert (data.stress == 3).all() and (data.drift.sel(component="y") == 4).all()
    ax = plot.field(data.isel(time=-1), "drift")
    assert (ax.collections[0].get_array() == 5).all() and ax.get_title("left").endswith("t = 2 s")
    assert ax.collections[0].colorbar.ax.get_ylabel() == "Drift of heat (W/m³)"
