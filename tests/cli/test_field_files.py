"""Fields in .npy and CSV files."""

import io

import numpy as np
import pandas as pd
import pytest
import xarray as xr
from numpy.testing import assert_allclose

from cli.fields import body, cell_means, even_edges, first_frame, noise

pytestmark = [pytest.mark.quick, pytest.mark.sanitize]

SIZE, CELLS = [8, 3], [4, 3]
VALUES = noise(3, 4).round(2)  # the first row is at the bottom
X, Y = np.array([1.0, 3, 5, 7]), np.array([0.5, 1.5, 2.5])
TABLE = pd.DataFrame(VALUES, Y, X)
POINTS = xr.DataArray(VALUES, {"y": Y, "x": X}, name="T").to_dataframe().reset_index()


def npy(array, version=None):
    file = io.BytesIO()
    np.lib.format.write_array(file, np.asanyarray(array), version)
    return file.getvalue()


def savetxt(array, **options):
    file = io.StringIO()
    np.savetxt(file, array, **options)
    return file.getvalue()


def model(heatsim, content, size=SIZE, cells=CELLS, **settings):
    """Saves a .npy file's bytes or a CSV file's text."""
    name = "start.npy" if isinstance(content, bytes) else "start.csv"
    heatsim.write(content, name)
    return body(size, cells, {"file": name, **settings})


@pytest.mark.parametrize("dtype", ["<f2", ">f2", "<f4", ">f8", "i1", ">i2", "<i4", "i8", "u1", ">u4", "u8", "?"])
def test_npy_of_any_numeric_type(heatsim, dtype):
    values = np.array([[0, 1, 2.5, 100], [3e-6, -1, -100, 7], [9, 8, -0.3, 6]])
    values = (abs(values) if "u" in dtype else values).astype(dtype)
    assert_allclose(first_frame(heatsim, model(heatsim, npy(values))), values.astype(float), atol=1e-13)


@pytest.mark.parametrize(("version", "order"), [((1, 0), "F"), ((2, 0), "C"), ((3, 0), "F")])
@pytest.mark.parametrize("shape", [(5, 7), (4, 5, 7)])
def test_npy_covers_the_domain_evenly(heatsim, version, order, shape):
    values, size, cells = noise(*shape), [1, 2, 3][: len(shape)], [9, 3, 6][: len(shape)]
    found = first_frame(heatsim, model(heatsim, npy(values.copy(order), version), size, cells))
    assert_allclose(found, cell_means(values, even_edges(size, shape[::-1]), even_edges(size, cells)))


def test_npy_with_more_or_fewer_axes_than_the_model(heatsim):
    assert_allclose(first_frame(heatsim, model(heatsim, npy(VALUES[None, :, :, None].copy("F")))), VALUES)
    assert_allclose(first_frame(heatsim, model(heatsim, npy(VALUES[0]))), VALUES[[0, 0, 0]])
    assert_allclose(first_frame(heatsim, model(heatsim, npy(VALUES), [*SIZE, 1], [*CELLS, 2])), [VALUES] * 2)
    assert_allclose(first_frame(heatsim, model(heatsim, npy(VALUES[::-1]), first_row="top")), VALUES)


@pytest.mark.parametrize(
    "shape", [{"box": {"from": [2, 1], "to": [6, 4]}}, {"where": "2 < x && x < 6 && 1 < y && y < 4"}]
)
@pytest.mark.parametrize("content", [npy(VALUES), savetxt(VALUES[::-1])], ids=["npy", "csv"])
def test_a_field_covers_its_region_though_a_later_one_takes_part(heatsim, shape, content):
    field = model(heatsim, content)["initial"]
    cut = {"name": "cut", "material": "m", "box": {"from": [5, 0], "to": [7, 5]}}
    source = {"name": "map", "region": "part", "power_density": 1, "profile": field}
    run = heatsim.run(
        body([7, 5], [7, 5], 0, regions=[{"name": "part", "initial": field, **shape}, cut], sources=[source])
    )
    expected = np.zeros((5, 7))
    expected[1:4, 2:5] = VALUES[:, :3]
    assert_allclose(run.read(), [expected, 2 * expected], atol=1e-6)


def test_evenly_means_in_space_on_a_graded_grid(heatsim):
    config = model(heatsim, npy(VALUES)) | {"regions": [{"name": "speck", "box": {"from": [1, 1], "to": [1.1, 1.1]}}]}
    config["domain"] = {"size": SIZE, "cell_size": {"min": 0.1, "max": 2}, "geometry": "axisymmetric", "material": "m"}
    run = heatsim.run(config)
    edges = [run.read("y_edges"), run.read("x_edges")]
    assert_allclose(run.read()[0], cell_means(VALUES, even_edges(SIZE, CELLS), edges, about_axis=True))


def test_a_grid_of_numbers_lies_as_it_looks_unless_told(heatsim):
    for settings, expected in [
        ({}, VALUES[::-1]),
        ({"first_row": "top"}, VALUES[::-1]),
        ({"first_row": "Bottom"}, VALUES),
    ]:
        run = heatsim.run(model(heatsim, savetxt(VALUES, delimiter=","), **settings))
        assert_allclose(run.read()[0], expected)
        assert ("3 rows of 4 values are spread evenly, with the first row at the top" in run.stderr) == (not settings)


PICTURE = pd.DataFrame(VALUES[::-1])
SAME_FIELD = {
    "savetxt": savetxt(VALUES[::-1], header="made by hand", footer="the end"),
    "spreadsheet": "\ufeffPlate;;;\r\n\r\n" + PICTURE.to_csv(None, sep=";", decimal=",", header=False, index=False),
    "camera": "Emissivity,0.95\nUnit,°C\n\nFrame 1," + savetxt(VALUES[::-1], fmt="%g", delimiter=",", newline="\n,"),
    "three decimals": savetxt(VALUES[::-1], fmt="%.3f", delimiter="\t"),
    "three decimals after a comma": savetxt(VALUES[::-1], fmt="%.3f", delimiter=";").replace(".", ","),
    "kelvin in a title": savetxt(VALUES[::-1] + 273.15, header="Temperature (K)"),
    "fahrenheit in a title": "Unit,°F\n" + savetxt(VALUES[::-1] * 1.8 + 32, delimiter=","),
    "inches and fahrenheit": (POINTS * [1 / 0.0254, 1 / 0.3048, 1.8] + [0, 0, 32])
    .set_axis(["y (in)", "x_ft", "T (°F)"], axis=1)
    .to_csv(index=False),
    "points under a per cent sign": savetxt(
        POINTS.assign(T=VALUES.ravel() + 273.15), header="y x T (K)", comments="% "
    ),
    "counted from one": pd.DataFrame(VALUES[::-1], range(1, 4), range(1, 5)).to_csv(),
    "counted columns": PICTURE.to_csv(index=False),
    "numbered headings": PICTURE.add_prefix("V").set_axis(range(1, 4)).to_csv(),
    "counted from zero": pd.DataFrame(VALUES).to_csv(),
    "counted rows": pd.DataFrame(VALUES).to_csv(header=False),
    "coordinates": TABLE.to_csv(),
    "descending coordinates": TABLE.iloc[::-1, ::-1].to_csv(sep="\t"),
    "rows along x": TABLE.T.to_csv(index_label="x"),
    "unit in the corner": pd.DataFrame(VALUES, Y * 100, X * 100).to_csv(index_label="y\\x (cm)"),
    "points": POINTS.to_csv(index=False),
    "shuffled points": POINTS.sample(frac=1, random_state=0)[["T", "x", "y"]].to_csv(),
    "points in other units": (POINTS * [1e3, 1e2, 1] + [0, 0, 273.15])
    .set_axis(["Y [mm]", "x_cm", "Temperature (K)"], axis=1)
    .to_csv(sep=";", decimal=",", index=False),
    "a row of units": "y,x,T\nmm,mm,K\n" + (POINTS * [1e3, 1e3, 1] + [0, 0, 273.15]).to_csv(index=False, header=False),
    "points under a unit": "Units: K\n" + POINTS.assign(T=VALUES.ravel() + 273.15).to_csv(index=False),
    "points from savetxt": savetxt(POINTS, header="y x value"),
    "points at two times": pd.concat([POINTS.assign(time=5), POINTS.assign(time=0, T=0)]).to_csv(index=False),
}


@pytest.mark.parametrize("name", SAME_FIELD)
def test_csv_as_people_save_it(heatsim, name):
    assert_allclose(first_frame(heatsim, model(heatsim, SAME_FIELD[name])), VALUES, rtol=1e-13)


@pytest.mark.parametrize("values", [np.arange(12).reshape(3, 4), np.arange(12).reshape(4, 3).T, np.eye(3, 4)])
def test_whole_numbers_that_are_values(heatsim, values):
    assert_allclose(
        first_frame(heatsim, model(heatsim, savetxt(values, fmt="%d"), first_row="bottom")), values, atol=1e-14
    )


def test_values_that_equal_x_in_every_row_are_values(heatsim):
    assert_allclose(first_frame(heatsim, model(heatsim, savetxt([X] * 3))), [X] * 3)


def test_a_row_that_is_left_out_is_reported(heatsim):
    assert "is taken to number the columns" in heatsim.run(model(heatsim, SAME_FIELD["counted columns"])).stderr
    values = [[0, 1, 2, 3], [0.5, 1.5, 2.5, 3.5], [4.5, 5.5, 6.5, 7.5]]
    text = savetxt(values, fmt="%g").replace("0", "0.0", 1)
    assert_allclose(first_frame(heatsim, model(heatsim, text, first_row="bottom")), values, atol=1e-14)


def test_a_thermal_camera_of_1280_columns(heatsim):
    text = savetxt(VALUES[::-1].repeat(320, axis=1), fmt="%.2f", delimiter=",")
    assert_allclose(first_frame(heatsim, model(heatsim, text)), VALUES)


def test_points_along_one_axis(heatsim):
    found = first_frame(heatsim, model(heatsim, "x,T\n0,20\n8,100\n"))
    assert_allclose(found, [20 + 10 * X] * 3)


def test_points_in_3d_with_a_chosen_column(heatsim):
    values = noise(2, 3, 4)
    points = xr.DataArray(values, {"z": [1, 3], "y": Y, "x": X}, name="warm").to_dataframe().assign(cold=0).to_csv()
    expected = cell_means(values, even_edges([*SIZE, 4], [4, 3, 2]), even_edges([*SIZE, 4], [3, 2, 3]))
    for column in ["Warm", 4]:
        assert_allclose(first_frame(heatsim, model(heatsim, points, [*SIZE, 4], [3, 2, 3], column=column)), expected)


def test_values_may_be_missing_in_voids(heatsim):
    holed = VALUES.copy()
    holed[2, 0] = holed[0, 3] = np.nan
    voids = [{"name": "corners", "material": "void", "where": "(x < 2 && y > 2) || (x > 6 && y < 1)"}]
    points = POINTS.assign(T=holed.ravel()).dropna()
    for text in [savetxt(holed[::-1]), pd.DataFrame(holed, Y, X).to_csv(), points.to_csv(index=False)]:
        assert_allclose(first_frame(heatsim, model(heatsim, text) | {"regions": voids}), holed)


BAD_FILES = [
    (npy(np.array([{}, 1])), {}, "pickled"),
    (npy(np.zeros(3, "f4,i4")), {}, "structured"),
    (npy(VALUES * 1j), {}, "complex numbers"),
    (npy(["warm"]), {}, "holds text"),
    (npy(20.0), {}, "0 axes"),
    (npy(np.ones((3, 4, 3))), {}, "3 axes"),
    (npy(np.ones((0, 4))), {}, "is empty"),
    (npy(VALUES)[:-1], {}, "ends too soon"),
    (npy(VALUES)[:20], {}, "ends too soon"),
    (npy(VALUES) * 2, {}, "goes on after its array"),
    (npy(VALUES).replace(b"\1\0", b"\4\0", 1), {}, "version 4"),
    (npy(VALUES).replace(b"shape", b"shope"), {}, "no shape"),
    (b"PK\3\4", {}, ".npz"),
    (npy(VALUES), {"dataset": "T"}, "for an HDF5 file"),
    (npy(VALUES), {"column": "T"}, "for a CSV file"),
    ("", {}, "no row of numbers"),
    ("5,6\n7,8,9\n", {}, "start.csv:2: this row has 3 columns, but line 1 has 2"),
    ("5,6,7\n7,,9\n", {}, "start.csv:2: column 2 is empty"),
    ("5,6,7\n7,hot,9\n", {}, 'start.csv:2: "hot" in column 2'),
    ("#REF!,6\n7,9\n5,3\n", {}, '"#REF!"'),
    ("5,6,7\n#REF!,6,7\n7,8,9\n", {}, '"#REF!"'),
    ("5,6,7\n#REF!,#REF!,7\n7,8,9\n", {}, '"#REF!"'),
    ("5x,6,7\n4,8,9\n6,1,2\n", {}, '"5x"'),
    ("1,234;5\n7;8\n", {}, "ambiguous"),
    ("0,1,2\n7,5,3\n", {}, "may only number the columns"),
    ("east,north,T\n1,1,20\n2,1,30\n", {}, "no heading here names a coordinate"),
    (savetxt(POINTS), {}, "add a header such as x,y,value"),
    (savetxt(np.c_[X, VALUES[0]]), {"first_row": "top"}, "looks like positions along x"),
    ("0,20\n1.5,30\n3,25\n", {"first_row": "top"}, "looks like positions along y"),
    (TABLE.to_csv(index=False), {"first_row": "bottom"}, "looks like positions along x"),
    ("0" + TABLE.to_csv(), {"first_row": "bottom"}, "looks like positions along x"),
    (TABLE.to_csv(header=False), {"first_row": "bottom"}, "looks like positions along y"),
    (",21,22\n24,25,26\n27,28,29\n", {}, "whose empty first cell marks a row and a column of coordinates"),
    (",1,5,3\n1,7,7,7\n2,7,7,7\n", {}, "must rise or fall"),
    (TABLE.to_csv(), {"first_row": "top"}, "without coordinates"),
    (TABLE.to_csv(), {"column": 2}, "list of points"),
    (TABLE.iloc[:2].to_csv(), {}, "covers x = 0 to 8, y = 0 to 2 m, and the domain spans x = 0 to 8, y = 0 to 3 m"),
    (POINTS.assign(flux=1).to_csv(), {}, "`column` must name one of the columns of values"),
    (POINTS.iloc[[*range(12), 3]].to_csv(), {}, "start.csv:14: line 5 has the same coordinates"),
    (POINTS.assign(t=VALUES.ravel()).to_csv(), {}, "no value for the solid cell"),
    (POINTS.iloc[1:].to_csv(), {}, "no value for the solid cell at (1, 0.5) m"),
    (POINTS.rename(columns={"T": "T (kW)"}).to_csv(), {}, "wrong kind of unit"),
    (POINTS.rename(columns={"x": "x (px)"}).to_csv(), {}, '"px"'),
    (savetxt(noise(40, 3), header="x y T"), {}, "scattered"),
]


@pytest.mark.parametrize(("content", "settings", "cause"), BAD_FILES, ids=range(len(BAD_FILES)))
def test_bad_file(heatsim, content, settings, cause):
    [message] = heatsim.refuse(model(heatsim, content, **settings)).splitlines()
    assert "model.cfg:3: initial" in message and cause in message, message


def test_rows_that_would_land_on_the_wrong_axis_are_refused(heatsim):
    assert "make it a row" in heatsim.refuse(model(heatsim, savetxt(VALUES[0]), SIZE, [4, 1]))
    assert "in blocks" in heatsim.refuse(model(heatsim, "\n".join([savetxt(VALUES)] * 2), [*SIZE, 1], [*CELLS, 2]))


@pytest.mark.parametrize("save", [npy, savetxt])
def test_a_resume_needs_the_same_field(heatsim, save):
    heatsim.run(model(heatsim, save(VALUES)))
    later = ["--resume", "--set", "time.steps=2"]
    assert "initial.file" in heatsim.refuse(model(heatsim, save(VALUES + 1)), *later)
    usual, other = ("bottom", "top") if save is npy else ("top", "bottom")
    assert "initial.first_row" in heatsim.refuse(model(heatsim, save(VALUES), first_row=other), *later)
    assert heatsim.run(model(heatsim, save(VALUES), first_row=usual), *later).summary["steps"] == 2
