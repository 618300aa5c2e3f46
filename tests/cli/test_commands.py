"""The command line: flags, exit codes, reports and progress."""

import json
import math
import os
import pty
import re
import resource
import signal
import subprocess

import pytest

from harness import ROOT

pytestmark = pytest.mark.quick

BLOCK = {
    "units": {"length": "mm"},
    "domain": {"size": [40, 20], "cells": [8, 4], "thickness": 5, "material": "m"},
    "materials": {"m": {"conductivity": 50, "density": 8000, "specific_heat": 500}},
    "initial": 20,
    "regions": [{"name": "chip", "box": {"from": [0, 0], "to": [10, 10]}}],
    "boundaries": [
        {"name": "air", "on": "all", "convection": 10, "ambient": 20},
        {"name": "sink", "on": "xmax", "temperature": 20},
    ],
    "sources": [{"name": "heater", "region": "chip", "power": 3}],
    "probes": [{"name": "P", "at": [20, 10]}],
    "time": {"step": 0.1, "steps": 20},
}
ENDLESS = {**BLOCK, "time": {"step": 0.1, "steps": 1e12}}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "no command"),
        (["rnu", "model.cfg"], 'unknown command "rnu"'),
        (["view", "--set", "initial=3"], "needs a config"),
        (["view", "model.cfg", "--json"], "does not take --json"),
        (["example", "wedl"], 'did you mean "weld"'),
        (["paraview"], "needs a result"),
        (["run"], "needs a config"),
        (["run", "model.cfg", "other.cfg"], 'did not expect "other.cfg"'),
        (["run", "model.cfg", "--paused"], "--paused needs --view"),
        (["run", "model.cfg", "--fast"], "does not take --fast"),
        (["run", "model.cfg", "-x"], "does not take -x"),
        (["run", "model.cfg", "--set"], "--set needs a value"),
        (["run", "model.cfg", "-o", ""], "needs a file name"),
        (["run", "model.cfg", "--threads", "0"], "whole number from 1"),
        (["run", "model.cfg", "--threads", "2.5"], "whole number from 1"),
        (["run", "model.cfg", "--device", "gpu"], "cuda"),
        (["run", "model.cfg", "--device", "cuda:99"], "no GPU is usable"),
        (["run", "model.cfg", "--resume", "--force"], "exclude each other"),
        (["check", "model.cfg", "--resume"], "does not take --resume"),
        (["devices", "extra"], 'did not expect "extra"'),
    ],
)
def test_a_bad_command_line_writes_nothing(heatsim, arguments, message):
    config = heatsim.write(BLOCK)
    done = heatsim.call(*arguments)
    assert (done.returncode, done.stdout) == (2, "")
    assert message in done.stderr
    assert list(heatsim.folder.iterdir()) == [config]


@pytest.mark.parametrize("arguments", [["--help"], ["help"], ["run", "-h"]])
def test_help_lists_the_commands(heatsim, arguments):
    done = heatsim.call(*arguments)
    assert done.returncode == 0
    assert all(f"heatsim {name}" in done.stdout for name in ["run", "check", "devices", "materials", "bench"])


def test_the_version_is_the_projects(heatsim):
    version = re.search(r"\bversion: '(.*)'", (ROOT / "meson.build").read_text())[1]
    assert heatsim.call("--version").stdout == f"heatsim {version}\n"


def test_the_summary_has_the_promised_keys(heatsim):
    summary = heatsim.run(BLOCK).summary
    statistics = {"min", "mean", "max", "min_at", "max_at"}
    expected = {"status": "finished", "file": "output/model.h5", "device": "cpu", "precision": "double"}
    expected |= {"method": "explicit", "cells": [8, 4], "steps": 20, "time": 2.0, "iterations": 0}
    assert {key: summary[key] for key in expected} == expected
    assert summary["cell_updates_per_second"] == pytest.approx(32 * 20 / summary["solve_seconds"])
    assert set(summary["temperature"]) == statistics
    assert summary["temperature"]["max_at"] == [2.5, 2.5]
    assert set(summary["regions"]["chip"]) == statistics | {"volume", "liquid_volume"}
    assert summary["regions"]["chip"]["volume"] == pytest.approx(0.01 * 0.01 * 0.005)
    assert set(summary["boundaries"]["sink"]) == statistics | {"heat_flow"}
    assert set(summary["probes"]) == {"P"}
    assert set(summary["energy"]) == {"stored", "sources", "imbalance"}
    assert summary["energy"]["sources"] == pytest.approx(3 * 2)


def test_the_plain_summary_is_on_stdout_and_quiet_silences_the_rest(heatsim):
    done = heatsim.call("run", heatsim.write(BLOCK), "--quiet", "-o", "%s%n.h5")
    assert (done.returncode, done.stderr) == (0, "")
    assert done.stdout.startswith("%s%n.h5: finished at t = 2 s, after 20 steps\n")
    assert all(re.search(rf"^  {name} ", done.stdout, re.MULTILINE) for name in ["chip", "air", "sink", "P"])


def test_auto_says_which_device_it_took(heatsim):
    done = heatsim.call("run", heatsim.write(BLOCK), "--json")
    summary = json.loads(done.stdout)
    assert summary["device"] == "cpu" and "less than a GPU takes to start" in summary["why_device"]
    assert f"The device is cpu, since {summary['why_device']}\n" in done.stderr


def test_devices_lists_gpus_or_says_why_not(heatsim):
    listed = json.loads(heatsim.call("devices", "--json").stdout)
    assert listed["cpu"]["instruction_set"] == listed["cpu"]["instruction_sets"][-1]
    assert bool(listed["gpus"]) != bool(listed["why_no_gpu"])
    assert (listed["why_no_gpu"] or listed["gpus"][0]["name"]) in heatsim.call("devices").stdout


def test_an_unknown_instruction_set_is_refused(heatsim):
    done = heatsim.call("run", heatsim.write(BLOCK), "--device", "cpu", env={**os.environ, "HEATSIM_ISA": "mmx"})
    assert done.returncode == 2
    assert "portable" in done.stderr


def test_materials_lists_the_values_that_a_run_uses(heatsim):
    materials = json.loads(heatsim.call("materials", "--json").stdout)["materials"]
    text = heatsim.call("materials").stdout
    assert len(materials) >= 20
    for name, material in materials.items():
        assert name in text
        assert material["source"] in text
    config = {**BLOCK, "domain": {**BLOCK["domain"], "material": "copper"}, "boundaries": [], "materials": {}}
    capacity = materials["copper"]["density"] * materials["copper"]["specific_heat"] * 0.04 * 0.02 * 0.005
    rise = heatsim.run(config, "--set", "time.step=0.01").summary["temperature"]["mean"] - 20
    assert rise == pytest.approx(3 * 0.2 / capacity)


def test_check_reports_without_writing(heatsim):
    report = heatsim.check(BLOCK)
    assert [path.name for path in heatsim.folder.iterdir()] == ["model.cfg"]
    assert (report["cells"], report["method"], report["steps"], report["step"]) == ([8, 4], "explicit", 20, 0.1)
    assert report["regions"] == {"chip": pytest.approx({"cells": 4, "volume": 500e-9})}
    assert report["boundaries"] == {
        "air": pytest.approx({"faces": 20, "area": 500e-6}),
        "sink": pytest.approx({"faces": 4, "area": 100e-6}),
    }
    assert report["overlaps"] == [{"earlier": "air", "later": "sink", "faces": 4}]
    assert report["sources"]["heater"]["power"] == pytest.approx(3)
    # Beside the sink a cell has three neighbours and a half-cell link, which counts double.
    assert report["bounded_step"] == pytest.approx(4e6 * 0.005**2 / (50 * 5))
    assert report["limiting_cell"] == [37.5, 7.5]
    assert report["warnings"] == []
    text = heatsim.call("check", "model.cfg").stdout
    assert all(part in text for part in ["8 x 4 cells", "chip: 4 cells", "sink takes 4 faces from air", "3 W"])


def test_check_takes_the_device_that_a_run_would_be_given(heatsim):
    config = heatsim.write(BLOCK | {"solver": {"device": "cuda:99"}})
    assert "use --device cpu" in heatsim.call("check", config).stderr
    assert "on the CPU (3 threads" in heatsim.call("check", config, "--device", "cpu", "--threads", 3).stdout


def test_check_foretells_the_disk_that_a_run_takes(heatsim):
    arguments = ["--set", "domain.cells=[800,400]", "--set", "time.step=1e-5", "--set", "output.every_steps=5"]
    foretold = heatsim.check(BLOCK, *arguments)["disk_bytes"]
    run = heatsim.run(BLOCK, *arguments)
    taken = sum(path.stat().st_size for path in run.file.parent.iterdir())
    assert taken <= foretold <= 1.5 * taken


@pytest.mark.parametrize("command", ["run", "check"])
@pytest.mark.parametrize("cells", ["[3000000,3000000]", "[90000,90000,90000]"])
def test_a_model_too_large_for_memory_is_refused_with_its_size(heatsim, command, cells):
    size = [1] * (cells.count(",") + 1)
    config = {"domain": {"size": size, "material": "copper"}, "initial": 0, "time": {"end": 1}}
    done = heatsim.call(command, heatsim.write(config), "--set", f"domain.cells={cells}", timeout=20)
    assert done.returncode == 2
    assert re.search(r"too large.* need [\d.]+ [TP]iB", done.stderr)
    assert not (heatsim.folder / "output").exists()


def test_an_address_space_limit_counts_as_the_memory(heatsim):
    def limit():
        resource.setrlimit(resource.RLIMIT_AS, (1 << 30, 1 << 30))

    arguments = [heatsim.write(BLOCK), "--device", "cpu", "--set", "domain.cells=[8000,8000]"]
    done = heatsim.call("run", *arguments, preexec_fn=limit)
    assert done.returncode == 2
    assert "too large" in done.stderr


@pytest.mark.parametrize(("precision", "power"), [("single", 1e42), ("double", 1e308)])
def test_a_field_that_overflows_is_a_failure(heatsim, precision, power):
    config = {**BLOCK, "boundaries": [], "time": {"step": 0.1, "steps": 2000}, "solver": {"precision": precision}}
    done = heatsim.call("run", heatsim.write(config), "--set", f"sources.heater.power={power}", "--json")
    assert (done.returncode, done.stdout) == (1, "")
    assert "no longer finite" in done.stderr
    assert not (heatsim.folder / "output" / "model.checkpoint.h5").exists()


def start_endless_run(heatsim, stderr):
    command = [heatsim.program, "run", heatsim.write(ENDLESS), "--device", "cpu", "--json"]
    return subprocess.Popen(command, cwd=heatsim.folder, stdout=subprocess.PIPE, stderr=stderr)


def test_a_terminal_gets_a_bar(heatsim):
    terminal, device = pty.openpty()
    with start_endless_run(heatsim, device) as process:
        os.close(device)
        shown = b""
        while shown.count(b" left") < 2:
            shown += os.read(terminal, 4096)
        process.send_signal(signal.SIGINT)
        assert json.loads(process.stdout.read())["status"] == "interrupted"
    os.close(terminal)
    assert re.search(rb"\r\[[# ]+\] +0%  step \d+/1000000000000  [\d.]+ \w+ cells/s  .* left", shown)


def test_a_pipe_gets_plain_lines(heatsim):
    with start_endless_run(heatsim, subprocess.PIPE) as process:
        line = next(line for line in process.stderr if b" left" in line)
        process.terminate()
    assert re.fullmatch(rb" +0%  step \d+/1000000000000  [\d.]+ \w+ cells/s  [\w ]+ left\n", line)


def test_bench_reports_each_kernel_beside_its_yardsticks(heatsim):
    done = heatsim.call("bench", "--size", 128, "--device", "cpu", "--json")
    assert (done.returncode, done.stderr) == (0, "")
    report = json.loads(done.stdout)
    assert (len(report["stepping"]), len(report["setup"])) == (15, 3)
    assert [(case["cells"], 0 < case["iterations"] <= 20) for case in report["steady"]] == [
        ([n, n], True) for n in (16, 32, 64)
    ]
    for case in report["stepping"]:
        rate = case["cell_updates_per_second"]
        assert case["times_one_step"] == pytest.approx(rate / case["one_step_cell_updates_per_second"])
        assert case["times_copy_limit"] == pytest.approx(rate / case["copy_limit_cells_per_second"])
        assert math.prod(case["cells"]) in (32**2, 128**2, 16**3, 25**3)


def test_check_gives_each_property_of_temperature_where_its_material_starts(heatsim):
    silicon = {"conductivity": "148*(300/T)^1.5", "density": 2330, "specific_heat": [[0, 600], [100, 800]]}
    config = {
        "domain": {"size": [2, 1], "cells": [2, 1], "material": "die"},
        "materials": {"die": silicon, "lid": {"conductivity": ["T/5", "T/10"], "density": 1, "specific_heat": 1}},
        "initial": 75,
        "regions": [{"name": "lid", "box": {"from": [1, 0], "to": [2, 1]}, "material": "lid", "initial": 500}],
        "boundaries": [{"name": "air", "on": "all", "convection": "T/5", "ambient": 20}],
        "time": {"end": 1},
    }
    found = heatsim.check(config)["properties"]
    assert {setting: (entry["temperature"], round(entry["value"], 6)) for setting, entry in found.items()} == {
        "materials.die.conductivity": (75, 1184),
        "materials.die.specific_heat": (75, 750),
        "materials.lid.conductivity along x": (500, 100),
        "materials.lid.conductivity along y": (500, 50),
        "boundaries.air.convection": (75, 15),
    }
    assert "materials.die.conductivity: 1184 W/(m K) at T = 75 °C" in heatsim.call("check", "model.cfg").stdout
