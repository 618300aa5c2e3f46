"""However a config is saved, typed or overridden, it gives the answer that conservation of energy does."""

import os
import re

import h5py
import pytest

from harness import ROOT

pytestmark = [pytest.mark.quick, pytest.mark.sanitize]

# 50 W for 4 s into an insulated 100 J/K, from 20 degrees.
CONFIG = """\
# A heated block, in °C
domain = { size = [0.1, 0.1]; cells = [4, 4]; thickness = 0.01; material = "m"; };
materials = { m = { conductivity = 1; density = 1000; specific_heat = 1000; }; };
initial = 20;
sources = ( { name = "heater"; power = 50; } );
time = { step = 0.5; steps = 8; };
output = { every_steps = 4; };
"""

FORMS = {
    "plain": CONFIG,
    "byte-order mark": "\ufeff" + CONFIG,
    "crlf": CONFIG.replace("\n", "\r\n"),
    "cr": CONFIG.replace("\n", "\r"),
    "windows-1252 comment": CONFIG.encode("cp1252"),
    "no-break spaces": CONFIG.replace(" ", "\u00a0"),
    "no semicolons": CONFIG.replace(";", ""),
    "colons": CONFIG.replace(" =", ":"),
    "last comment unended": CONFIG + '// "done',
    "block comment": CONFIG.replace("initial =", 'initial /* "5" [ */ ='),
    "trailing commas": CONFIG.replace("]", ",]").replace("} )", "}, )"),
    "brackets swapped": CONFIG.translate(str.maketrans("[]()", "()[]")),
    "leading zero": CONFIG.replace("= 50", "= 050"),
    "whole floats": CONFIG.replace("[4, 4]", "[4.0, 4]").replace("= 8", "= 8e0"),
    "large integers": CONFIG.replace("= 1000; specific_heat = 1000", "= 5000000000; specific_heat = 2e-4"),
    "expressions": 'parameters = { a = "b/2"; b = 100; };' + CONFIG.replace("= 50", '= "a"').replace("[4", '["b/25"'),
    "a parameter named true": "parameters = { True = 50; };" + CONFIG.replace("= 50", '= "True"'),
    "joined text": CONFIG.replace("= 50", '= "2 *"\n "25"'),
    "empty sections": CONFIG + "regions = (); probes = []; contacts = {}; units = {}; solver = (); parameters = {};",
    "unused material": CONFIG.replace("{ m =", "{ foam = { conductivity = 0.03; }; m ="),
    "keyword case": CONFIG + 'units = { length = "M"; temperature = "c"; }; solver = { method = "Explicit"; };',
    "no condition": CONFIG
    + 'boundaries = ({ name = "cold"; on = "all"; temperature = 0; }, { name = "lagging"; on = "ALL"; });',
}


def final_mean(run):
    return run.summary["temperature"]["mean"]


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_answer(heatsim, form):
    assert final_mean(heatsim.run(FORMS[form])) == pytest.approx(22, abs=1e-12)


def sets(*overrides):
    return [word for override in overrides for word in ("--set", override)]


@pytest.mark.parametrize(
    ("overrides", "rise"),
    [
        (["sources.heater.power=200"], 8),
        (["sources.heater.power=1", " sources.heater.power = 25 "], 1),
        (["parameters.w=30", "sources.heater.power=(w + 20) * t"], 4),
        (["sources.heater.power=([0, 0], [4, 50])"], 1),
        (["sources.heater.power.table=([0, 100], [1, 0])", "sources.heater.power.hold=true"], 1),
        (["sources.heater.power_density=1e6"], 4),
        (["sources.lamp={ power = 25 }"], 3),
        (["sources.heater={ power = 25 }"], 1),
        (["sources=()"], 0),
        (["sources.lamp={ power = 25 }", "sources.heater={}"], 1),
        (["time.end=10"], 5),
        (["time={ end = 2; }", "output.every=1"], 1),
        (["domain.cell_size.min=0.02"], 2),
        (["domain.size[0]=0.2"], 1),
        (["domain.material=Copper", "time={ end = 4 }"], 200 / (8933 * 385 * 1e-4)),
        (["boundaries.top.flux=1e4", "boundaries.top.on=[xmin, ymax]"], 2.8),
        (["regions.half.where=x < 0.05", "regions.half.initial=30"], 7),
    ],
    ids=str,
)
def test_overrides_change_and_add_settings(heatsim, overrides, rise):
    assert final_mean(heatsim.run(CONFIG, *sets(*overrides))) == pytest.approx(20 + rise, abs=1e-12)


@pytest.mark.parametrize(
    ("overrides", "advice"),
    [
        (["time.end"], "KEY=VALUE"),
        (["time..end=1"], "not a setting"),
        (["time.edn=1"], 'did you mean "end"'),
        (["time.end=-1"], "above zero"),
        (["time.end=1,5"], "decimals take a point"),
        (["time.end=1", "time.steps=2"], "do not go together"),
        (["sources.haeter.power=1"], 'did you mean "heater"'),
        (["sources.heater=1"], "must be a group"),
        (["sources.lamp={}"], "none to remove"),
        (["domain.cells=[4, 4"], "never closed"),
        (["domain.cells=[4, 4]; initial = 0"], "one setting"),
        (["domain.cells[2]=4"], "no item 2"),
        (["domain.cells.x=4"], "count them from zero"),
    ],
    ids=str,
)
def test_a_bad_override_is_named(heatsim, overrides, advice):
    message = heatsim.refuse(CONFIG, *sets(*overrides))
    assert f"model.cfg, --set {overrides[0]}: " in message
    assert advice in message


def stored_config(run):
    with h5py.File(run.file) as result:
        return result.attrs["config"]


def test_the_stored_config_repeats_the_run(heatsim):
    assert stored_config(heatsim.run(CONFIG)) == CONFIG
    overrides = sets("initial=20 + sin(90*x)/3", "materials.m.conductivity=0.30000000000000004", 'title=5% of "x"')
    first = heatsim.run(CONFIG, *overrides)
    again = heatsim.run(stored_config(first), name="again.cfg")
    assert (again.read() == first.read()).all()


def test_a_table_is_found_beside_its_config_and_read_in_its_units(heatsim):
    (heatsim.folder / "job").mkdir()
    heatsim.write("\ufeffOven log\r\n\r\nZeit (ms);Notiz;Watts\r\n0;an;0\r\n10,5;;1000\r\n21;aus;0\r\n", "job/load.csv")
    config = CONFIG.replace("= 50", '= { file = "load.csv"; column = "watts"; }').replace("0.5", "500")
    run = heatsim.run(config + 'units = { time = "ms"; };', name="job/model.cfg")
    assert run.summary["energy"]["sources"] == pytest.approx(10.5, rel=1e-13)


@pytest.mark.parametrize(
    ("length", "time", "per_metre", "per_second", "stored"),
    [
        ("\u00b5m", "\u00b5s", 1e6, 1e6, ["um", "us"]),
        ("\u03bcm", "\u03bcs", 1e6, 1e6, ["um", "us"]),
        ("nm", "ns", 1e9, 1e9, ["nm", "ns"]),
    ],
)
def test_small_units_give_the_answer_of_si(heatsim, length, time, per_metre, per_second, stored):
    # 1 mW for 2 ns into a cube of 100 nm, which holds 1e-15 J/K.
    edge = 1e-7 * per_metre
    run = heatsim.run(
        {
            "units": {"length": length, "time": time},
            "domain": {"size": [edge, edge], "thickness": edge, "cells": [2, 2], "material": "m"},
            "materials": {"m": {"conductivity": 1, "density": 1000, "specific_heat": 1000}},
            "initial": 20,
            "sources": [{"name": "s", "power": 1e-3}],
            "time": {"end": 2e-9 * per_second},
        }
    )
    assert final_mean(run) == pytest.approx(2020, rel=1e-12)
    with h5py.File(run.file) as result:
        assert [result[name].attrs["units"] for name in ("x", "time")] == stored


def test_a_tilde_means_the_home_folder(heatsim):
    home = heatsim.folder / "home"
    home.mkdir()
    (home / "load.csv").write_text("0,50\n")
    (home / "a.cfg").write_text(CONFIG.replace("= 50", '= { file = "~/load.csv"; }'))
    environment = os.environ | {"HOME": str(home)}
    for flags, name in [
        (["--output=~/b.h5"], "b.h5"),
        (sets("output.file=~/c.h5", "sources.heater.power.file=~/load.csv"), "c.h5"),
    ]:
        assert heatsim.call("run", "~/a.cfg", *flags, env=environment).returncode == 0
        with h5py.File(home / name) as result:
            assert result["temperature"][-1] == pytest.approx(22)
    heatsim.write("0,25\n", "~lock.csv")
    assert final_mean(heatsim.run(CONFIG.replace("= 50", '= { file = "~lock.csv"; }'))) == pytest.approx(21)


def test_the_reference_example_runs(heatsim):
    example = re.search(r"```\n(.*?)```", (ROOT / "docs" / "config.md").read_text(encoding="utf-8"), re.DOTALL)[1]
    assert heatsim.run(example).summary["energy"]["sources"] == pytest.approx(12 * 5, rel=1e-12)
