"""Inputs at the limits that docs/config.md states work, and those that cannot are refused at once."""

import resource

import pytest

BLOCK = """\
domain = { size = [1, 1]; cells = [2, 2]; material = "copper"; };
initial = 20;
time = { end = 1; };
"""


def heated(*powers):
    return BLOCK + "sources = (" + ",".join(f'{{ name = "s{i}"; power = {p}; }}' for i, p in enumerate(powers)) + ");"


def chain(waiting):
    links = "".join(f'p{i} = "p{i + 1} + 1";' for i in range(waiting))
    return heated('"p0"') + f"parameters = {{ {links} p{waiting} = 0; }};"


def test_a_hundred_parameters_may_wait(heatsim):
    assert heatsim.run(chain(100)).summary["energy"]["sources"] == pytest.approx(100, rel=1e-13)
    assert "more than 100" in heatsim.refuse(chain(101))


def test_a_huge_table_is_refused_before_it_is_read(heatsim):
    with (heatsim.folder / "log.csv").open("wb") as file:
        file.truncate(100 << 30)
    done = heatsim.call("check", heatsim.write(heated('{ file = "log.csv"; }')), timeout=20)
    (heatsim.folder / "log.csv").unlink()
    assert done.returncode == 2
    assert "limit of 64.0 MiB" in done.stderr


@pytest.mark.parametrize(
    "config",
    [heated("(" + "[],[],[]," * 1_500_000 + ")"), BLOCK.replace("20", '{ image = "a.pgm"; black = 0; white = 1; }')],
    ids=["config", "picture"],
)
def test_what_memory_cannot_hold_is_refused(heatsim, config):
    heatsim.write("P5 16384 16384 255 ", "a.pgm")
    done = heatsim.call(
        "check", heatsim.write(config), preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (1 << 30, 1 << 30))
    )
    assert done.returncode == 2
    assert "of memory, where" in done.stderr


def test_each_column_of_a_wide_table_may_drive_a_source(heatsim):
    watts = ",".join(map(str, range(1, 1000)))
    heatsim.write("".join(f"{time},{watts}\n" for time in range(500)), "wide.csv")
    heatsim.write("0;0,5\n", "other.csv")
    powers = [f'{{ file = "wide.csv"; column = {column}; }}' for column in range(2, 1001)]
    powers.insert(500, '{ file = "other.csv"; }')
    run = heatsim.run(heated(*powers), timeout=20)
    assert run.summary["energy"]["sources"] == pytest.approx(999 * 1000 / 2 + 0.5, rel=1e-13)
