"""The wheel in a fresh environment, `meson install`, and the manual's pages on them."""

import inspect
import json
import os
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import heatsim
from harness import BUILD, PROGRAM, ROOT


def shell(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, check=False, **options)
    assert done.returncode == 0, done.stdout[-3000:] + done.stderr[-3000:]
    return done.stdout


def code_of(name):
    """The fenced blocks of a page of the manual, joined by their language."""
    blocks = re.findall(r"```(\w+)\n(.*?)```", (ROOT / "docs" / name).read_text(encoding="utf-8"), re.DOTALL)
    return {kind: "".join(text for each, text in blocks if each == kind) for kind, _ in blocks}


def follow_the_tutorial(folder, settings):
    page = code_of("tutorial.md")
    folder.mkdir()
    (folder / "lamp.cfg").write_text(page["cfg"])
    assert "256 mm²" in shell("sh", "-ec", page["sh"], cwd=folder, env=settings)
    printed = shell("python", "-W", "error::UserWarning", "-c", page["python"], cwd=folder, env=settings)
    assert set(page["text"].splitlines()) <= set(map(str.rstrip, printed.splitlines()))
    pictures = {*re.findall(r'"(\w+\.png)"', page["python"]), "model.png"}
    assert len(pictures) == 5 and all((folder / name).stat().st_size > 5000 for name in pictures)


def test_a_wheel_serves_a_new_user(tmp_path):
    """For speed, CUDA is left out, and warnings are as in the main build, so that ccache has most of the objects."""
    options = json.loads((BUILD / "meson-info/intro-buildoptions.json").read_text())
    [werror] = [json.dumps(option["value"]) for option in options if option["name"] == "werror"]
    native = tmp_path / "options.ini"  # pip before 23.1 passes on only the last of several settings
    native.write_text(f"[project options]\ncuda = 'disabled'\n[built-in options]\nwerror = {werror}\n")
    home = tmp_path / "a new home"
    settings = {key: value for key, value in os.environ.items() if not key.startswith(("HEATSIM", "PYTHON", "MPL"))}
    shell(
        sys.executable,
        "-m",
        "pip",
        "wheel",
        "--no-deps",
        f"--config-settings=setup-args=--native-file={native}",
        ROOT,
        env=settings,
    )
    [wheel] = tmp_path.glob("heatsim-*.whl")
    shell(sys.executable, "-m", "venv", home)
    shell(home / "bin/python", "-m", "pip", "install", "--no-compile", wheel, env=settings)
    [package] = home.glob("lib/*/site-packages/heatsim")
    source = ROOT / "scripts/heatsim"
    shipped = [*source.rglob("*.py"), *source.glob("_report/page.*"), source / "py.typed"]
    assert all((package / path.relative_to(source)).exists() for path in shipped)

    shell(home / "bin/heatsim", "example", "plate")
    # As in a notebook, the environment is not on the PATH. The strip's 100 K cover 2000 m² of the plate.
    script = "import heatsim; print(heatsim.run('plate.cfg').summary['temperature']['mean'])"
    script += "; print(heatsim.Simulation('plate.cfg').temperature().mean())"
    means = shell(home / "bin/python", "-c", script, env=settings).split()
    assert list(map(float, means)) == pytest.approx([2e5 / 204.8**2] * 2, rel=1e-4)
    follow_the_tutorial(tmp_path / "tutorial", settings | {"PATH": f"{home}/bin:{settings['PATH']}"})


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("installed")
    shell("meson", "install", "-C", BUILD, "--no-rebuild", "--destdir", folder)
    return folder


def compile_against(installed, *command):
    """Builds ./a.out with the flags that pkg-config gives for the installed copy."""
    [description] = installed.rglob("heatsim.pc")
    settings = os.environ | {"PKG_CONFIG_PATH": str(description.parent), "PKG_CONFIG_SYSROOT_DIR": str(installed)}
    flags = shell("pkg-config", "--cflags", "--libs", "heatsim", env=settings).split()
    shell(*command, "-Wall", "-Wextra", "-Wpedantic", "-Werror", *flags, f"-Wl,-rpath,{description.parent.parent}")


def test_the_library_serves_the_manuals_examples(installed, capsys):
    """The C example, built as C and as C++, and the Python one print the same. The junction stays near its limit."""
    page, example = code_of("library.md"), ROOT / "src/library/example.c"
    assert page["c"] == example.read_text()
    Path("die.cfg").write_text(page["cfg"])
    exec(page["python"], {})
    printed = capsys.readouterr().out
    for compiler in (["cc", "-std=c99"], ["c++", "-xc++"]):
        compile_against(installed, *compiler, example)
        assert shell("./a.out") == printed
    time, junction = np.loadtxt(printed.splitlines()).T
    assert time[-1] == 2 and junction[100:].min() < 70 < junction.max() < 75
    [library] = installed.rglob("libheatsim.so.0")
    exported = set(re.findall(r" [A-Z] ([a-z]\w*)", shell("nm", "-D", "--defined-only", library)))
    assert exported == set(re.findall(r"(heatsim_\w+)\(", next(installed.rglob("heatsim.h")).read_text()))


def test_the_library_and_its_host_keep_their_own_settings(installed):
    """Threads of a host with a decimal comma and other rounding get Python's bits. A bad file prints nothing."""
    shell("localedef", "-i", "de_DE", "-f", "ISO-8859-1", "./de_DE")
    compile_against(installed, "cc", "-D_GNU_SOURCE", "-fopenmp", ROOT / "tests/python/host.c", "-lm")
    Path("air.csv").write_text("Time (min),T (K)\n0,300.5\n0.01,310.25\n")
    Path("bad.h5").write_bytes(b"\x89HDF\r\n\x1a\n" + bytes(200))
    model = code_of("library.md")["cfg"].replace("ambient = 45", 'ambient = { file = "air.csv"; }')
    Path("good.cfg").write_text(model.replace("initial = 45", 'initial = "40.5 + 0.25 * x"'))
    Path("bad.cfg").write_text(model.replace("initial = 45", 'initial = { file = "bad.h5"; }'))
    settings = os.environ | {"LOCPATH": os.getcwd(), "LC_ALL": "de_DE"}
    done = subprocess.run(["./a.out", "good.cfg", "good.cfg", "bad.cfg"], env=settings, capture_output=True, check=True)
    *summaries, refusal = done.stdout.decode().splitlines()
    assert not done.stderr and "bad.h5" in refusal and len(summaries) == 2
    with heatsim.Simulation("good.cfg", {"sources.core.power": 1.5}, threads=1) as sim:
        for power in range(4):
            sim.advance(0.125)
            sim.set("sources.core.power", power)
        assert all(json.loads(text)["regions"] == sim.summary()["regions"] for text in summaries)


def test_meson_installs_the_program_and_a_complete_man_page(installed):
    [program], [page] = installed.rglob("bin/heatsim"), installed.rglob("share/man/man1/heatsim.1")
    assert "plate" in json.loads(shell(program, "example", "--json"))["examples"]
    shown = subprocess.run(["man", "--warnings", "-E", "ascii", "-l", page], capture_output=True, text=True, check=True)
    assert not shown.stderr
    usage = shell(PROGRAM, "--help")
    assert set(re.findall(r"--[a-z-]+", usage)) <= set(re.findall(r"--[a-z-]+", shown.stdout))
    assert all(re.search(rf"^ +{name}\b", shown.stdout, re.M) for name in re.findall(r"^  heatsim (\w+)", usage, re.M))


def test_missing_libraries_are_named_together(tmp_path):
    for folder in shell("pkg-config", "--variable", "pc_path", "pkg-config").strip().split(":"):
        for file in Path(folder).glob("*.pc"):
            if file.stem not in ("jansson", "cairo") and not (tmp_path / file.name).exists():
                (tmp_path / file.name).symlink_to(file)
    settings = os.environ | {"PKG_CONFIG_LIBDIR": str(tmp_path), "PKG_CONFIG_PATH": "", "CMAKE": "false"}
    done = subprocess.run(["meson", "setup", "build", ROOT], env=settings, capture_output=True, text=True, check=False)
    assert done.returncode and "sudo apt install libjansson-dev libcairo2-dev\n" in done.stdout


@pytest.mark.quick
def test_the_reference_has_every_function_and_argument():
    page = (ROOT / "docs/python.md").read_text(encoding="utf-8")
    for module in (heatsim, heatsim.plot):
        for name in module.__all__:
            assert re.search(rf"\b{name}\b", page), name
            if inspect.isfunction(function := getattr(module, name)):
                assert f"{name}(" in page
                assert [
                    each for each in inspect.signature(function).parameters if not re.search(rf"\b{each}\b", page)
                ] == []
