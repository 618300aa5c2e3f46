// View factors against the closed forms of Howell's catalogue, and against the rules that any set of them must obey.
#include "loading.h"
#include "mesh/build.h"
#include "mesh/patches.h"
#include "mesh/view_factors.h"

#include <glib.h>
#include <omp.h>

#define SOLID(name, shape) "{ name = \"" name "\"; material = \"copper\"; " shape " }"
#define HOLE(name, shape) "{ name = \"" name "\"; material = \"void\"; " shape " }"
#define BOX(from, to) "box = { from = [" from "]; to = [" to "]; };"
#define CIRCLE(centre, radius) "circle = { center = [" centre "]; radius = " #radius "; };"
#define SPHERE(centre, radius) "sphere = { center = [" centre "]; radius = " #radius "; };"
#define ROD(from, to, radius) "cylinder = { from = [" from "]; to = [" to "]; radius = " #radius "; };"
#define ON(name, rest) "{ name = \"" name "\"; on = \"void\"; " rest " }"
#define OF(name, rest) ON(name, "region = \"" name "\";" rest)
#define FACING(direction) "facing = [" direction "];"
#define GRID(origin, size, cells) "origin = [" origin "]; size = [" size "]; cells = [" cells "];"
#define IN_VOID "material = \"void\";"
#define IN_COPPER "material = \"copper\";"
#define RINGS "geometry = \"axisymmetric\";"

// Every boundary of a model is in the enclosure.
typedef struct {
    const char *name, *domain, *regions, *boundaries;
} model;

typedef struct {
    hs_mesh *mesh;
    hs_view_factors *factors;
    double *vector, *product;
} scene;

static void close_scene(scene *view) {
    hs_view_factors_destroy(view->factors);
    hs_mesh_destroy(view->mesh);
    g_free(view->vector);
    g_free(view->product);
}

// Gives S times the indicator of a boundary, or of all of them for HS_UNSET.
static void light(scene *view, int boundary) {
    for (int32_t i = 0; i < view->factors->count; i++)
        view->vector[i] = boundary == HS_UNSET || view->factors->elements[i].boundary == boundary;
    hs_view_factors_apply(view->factors, view->vector, view->product);
}

static void check_areas(scene *view) {
    const hs_mesh *mesh = view->mesh;
    const hs_view_factors *factors = view->factors;
    memset(view->vector, 0, (size_t)factors->count * sizeof(double));
    for (int64_t i = 0; i < mesh->patches.count; i++) {
        const hs_patch *patch = &mesh->patches.items[i];
        for (int32_t k = 0; k < patch->span.count; k++) {
            const hs_index cell = hs_index_of(&mesh->grid, patch->span.row, patch->span.x + k);
            const int32_t element = hs_view_element_of(factors, mesh, i, hs_cell_number(&mesh->grid, cell));
            assert_int_equal(factors->elements[element].boundary, patch->boundary);
            view->vector[element] += hs_patch_geometry(mesh, patch, cell).area;
        }
    }
    for (int32_t i = 0; i < factors->count; i++) expect_near("area", factors->elements[i].area, view->vector[i], 1e-14);
    light(view, HS_UNSET);
    for (int32_t i = 0; i < factors->count; i++) {
        assert_true(factors->elements[i].open >= 0);
        expect_near("row", view->product[i] + factors->elements[i].open, factors->elements[i].area, 1e-13);
    }
}

// Compares a few columns of S with each other, bit for bit.
static void check_symmetry(scene *view) {
    enum { COLUMNS = 12 };
    const hs_view_factors *factors = view->factors;
    double entries[COLUMNS][COLUMNS];
    for (int j = 0; j < COLUMNS; j++) {
        const int32_t column = j * factors->count / COLUMNS;
        for (int32_t i = 0; i < factors->count; i++) view->vector[i] = i == column;
        hs_view_factors_apply(factors, view->vector, view->product);
        for (int32_t i = 0; i < factors->count; i++) {
            const bool is_apart = factors->elements[i].cavity != factors->elements[column].cavity;
            assert_true(is_apart ? view->product[i] == 0 : view->product[i] >= 0);
        }
        for (int i = 0; i < COLUMNS; i++) entries[i][j] = view->product[i * factors->count / COLUMNS];
    }
    for (int i = 0; i < COLUMNS * COLUMNS; i++)
        assert_true(entries[i / COLUMNS][i % COLUMNS] == entries[i % COLUMNS][i / COLUMNS]);
}

static scene open_scene(bench *test, const model *each) {
    g_autofree char *text =
        g_strdup_printf("domain = { %s }; regions = (%s); boundaries = (%s); initial = 0; time = { end = 1; };",
                        each->domain, each->regions, each->boundaries);
    must_load(test, text);
    for (int i = 0; i < test->problem->boundary_count; i++) test->problem->boundaries[i].enclosure = true;
    static const hs_readers readers = {0};
    scene view = {0};
    if (hs_mesh_create(test->problem, &readers, NULL, &view.mesh, &test->error) != HS_OK ||
        hs_view_factors_create(view.mesh, &view.factors, &test->error) != HS_OK)
        fail_msg("%s: %s", each->name, test->error.message);
    view.vector = g_new0(double, view.factors->count + 1);
    view.product = g_new0(double, view.factors->count + 1);
    check_areas(&view);
    if (view.factors->count) check_symmetry(&view);
    return view;
}

static double factor(scene *view, int from, int to) {
    light(view, to);
    double exchange = 0;
    for (int32_t i = 0; i < view->factors->count; i++)
        if (view->factors->elements[i].boundary == from) exchange += view->product[i];
    return exchange / view->mesh->surfaces[from].area;
}

static bool is_closed(const scene *view) {
    for (int32_t i = 0; i < view->factors->count; i++)
        if (view->factors->elements[i].open != 0) return false;
    return true;
}

// ---- The catalogue.

static double parallel_squares(double side, double gap) {
    const double x = side / gap, root = sqrt(1 + x * x);
    return 2 / (M_PI * x * x) *
           (log(root * root / sqrt(1 + 2 * x * x)) + 2 * x * root * atan(x / root) - 2 * x * atan(x));
}

static double coaxial_discs(double from, double to, double gap) {
    const double sum = 1 + (gap * gap + to * to) / (from * from);
    return (sum - sqrt(sum * sum - 4 * to * to / (from * from))) / 2;
}

static double parallel_cylinders(double diameter, double pitch) {
    const double x = pitch / diameter;
    return (sqrt(x * x - 1) + asin(1 / x) - x) / M_PI;
}

static double plane_to_tubes(double diameter, double pitch) {
    const double x = diameter / pitch;
    return 1 - sqrt(1 - x * x) + x * acos(x);
}

static double sphere_to_disc(double radius, double distance) {
    return (1 - distance / hypot(radius, distance)) / 2;
}

static double tube_to_itself(double radius, double length) {
    const double h = length / (2 * radius);
    return 1 + h - sqrt(1 + h * h);
}

// From the outer of two coaxial cylinders to the inner. Lengths are in radii of the inner.
static double tube_to_rod(double radius, double length) {
    const double a = length * length + radius * radius - 1, b = length * length - radius * radius + 1;
    const double root = sqrt((a + 2) * (a + 2) - 4 * radius * radius);
    const double rest = root * acos(b / (radius * a)) + b * asin(1 / radius) - M_PI * a / 2;
    return (1 - (acos(b / a) - rest / (2 * length)) / M_PI) / radius;
}

typedef struct {
    model model;
    double expected; // from the first boundary to the last
    bool is_closed;
} catalogued;

// The first boundary is flat or convex, unless it is the only one.
static void check_catalogue(bench *test, const catalogued *cases, size_t count) {
    for (const catalogued *each = cases; each < cases + count; each++) {
        HS_SCOPED(close_scene) scene view = open_scene(test, &each->model);
        const int last = test->problem->boundary_count - 1;
        const double found = factor(&view, 0, last);
        print_message("%-28s %.6f  %+.3f%%\n", each->model.name, found, 100 * (found / each->expected - 1));
        expect_near(each->model.name, found, each->expected, 0.003);
        if (last > 0 && factor(&view, 0, 0) > 1e-5 * each->is_closed) fail_msg("%s sees itself", each->model.name);
        assert_int_equal(is_closed(&view), each->is_closed);
    }
}

#define UP_AND_DOWN OF("a", FACING("0, 1")) "," OF("b", FACING("0, -1"))
#define A_AND_B OF("a", "") "," OF("b", "")
#define BALL_IN_SHELL(shape, centre)                                                                                   \
    SOLID("b", shape(centre, 1.0)) "," HOLE("gap", shape(centre, 0.9)) "," SOLID("a", shape(centre, 0.5))
#define ACROSS_GAP OF("a", "") ", { name = \"b\"; on = \"gap\"; region = \"b\"; }"

static void planar_factors_match_the_catalogue(void **state) {
    const catalogued cases[] = {
        {{"parallel strips", GRID("0, 0", "1, 1.2", "10, 12") IN_VOID,
          SOLID("a", BOX("0, 0", "1, 0.1")) "," SOLID("b", BOX("0, 1.1", "1, 1.2")), UP_AND_DOWN},
         M_SQRT2 - 1,
         false},
        {{"distant strips", GRID("0, 0", "1, 102", "10, 102") IN_VOID,
          SOLID("a", BOX("0, 0", "1, 1")) "," SOLID("b", BOX("0, 101", "1, 102")), UP_AND_DOWN},
         hypot(1, 100) - 100,
         false},
        {{"perpendicular strips", GRID("-0.13, -0.13", "1.13, 1.13", "12, 12") IN_VOID,
          SOLID("a", BOX("0, -1", "1, 0")) "," SOLID("b", BOX("-1, 0", "0, 1")),
          OF("a", FACING("0, 1")) "," OF("b", FACING("1, 0"))},
         1 - M_SQRT1_2,
         false},
        {{"parallel cylinders", GRID("-0.6, -0.6", "3.2, 1.2", "40, 15") IN_VOID,
          SOLID("a", CIRCLE("0, 0", 0.5)) "," SOLID("b", CIRCLE("2, 0", 0.5)), A_AND_B},
         parallel_cylinders(1, 2),
         false},
        {{"concentric cylinders", GRID("-1.1, -1.1", "2.2, 2.2", "30, 30") IN_VOID, BALL_IN_SHELL(CIRCLE, "0, 0"),
          ACROSS_GAP},
         1,
         true},
        {{"periodic tubes", GRID("0, 0", "2, 2", "20, 20") IN_VOID "periodic = \"x\";",
          SOLID("a", BOX("0, 0", "2, 0.2")) "," SOLID("b", CIRCLE("0.8, 1", 0.5)), A_AND_B},
         plane_to_tubes(1, 2),
         false},
        {{"mirrored tubes", GRID("0, 0", "1, 2", "10, 20") IN_VOID "symmetry = [\"xmin\", \"XMAX\"];",
          SOLID("a", BOX("0, 0", "1, 0.2")) "," SOLID("b", CIRCLE("0, 1", 0.5)), A_AND_B},
         plane_to_tubes(1, 2),
         false},
        {{"planes between mirrors", GRID("0, 0", "0.1, 1.2", "1, 12") IN_VOID "symmetry = [\"xmin\", \"xmax\"];",
          SOLID("a", BOX("0, 0", "1, 0.1")) "," SOLID("b", BOX("0, 1.1", "1, 1.2")), A_AND_B},
         1,
         true},
    };
    check_catalogue(*state, cases, COUNT(cases));
}

static void factors_of_rings_match_the_catalogue(void **state) {
    const catalogued cases[] = {
        {{"coaxial discs", GRID("0, 0", "1, 1.2", "10, 12") IN_VOID RINGS,
          SOLID("a", BOX("0, 0", "0.55, 0.1")) "," SOLID("b", BOX("0, 1.1", "1, 1.2")), UP_AND_DOWN},
         coaxial_discs(0.55, 1, 1),
         false},
        {{"distant discs", GRID("0, 0", "1, 32", "10, 32") IN_VOID RINGS,
          SOLID("a", BOX("0, 0", "1, 1")) "," SOLID("b", BOX("0, 31", "1, 32")), UP_AND_DOWN},
         coaxial_discs(1, 1, 30),
         false},
        {{"bore on xmin", GRID("1, 0", "0.5, 2", "2, 20") IN_COPPER RINGS, "", "{ name = \"a\"; on = \"xmin\"; }"},
         tube_to_itself(1, 2),
         false},
        {{"mirrored bore", GRID("0, 0", "1.5, 1", "8, 10") IN_COPPER RINGS "symmetry = \"ymin\";",
          HOLE("bore", BOX("0, 0", "1, 1")), ON("a", "")},
         tube_to_itself(1, 2),
         false},
        {{"endless bore", GRID("1, 0", "0.5, 1", "2, 4") IN_COPPER RINGS "periodic = \"y\";", "",
          "{ name = \"a\"; on = \"xmin\"; }"},
         1,
         true},
        {{"rod in a tube", GRID("0, 0", "2.3, 3", "12, 12") IN_VOID RINGS,
          SOLID("a", BOX("0, 0", "1, 3")) "," SOLID("b", BOX("2, 0", "3, 3")), A_AND_B},
         2 * tube_to_rod(2, 3),
         false},
        {{"sphere to disc", GRID("0, 0", "1, 1.7", "20, 34") IN_VOID RINGS,
          SOLID("a", CIRCLE("0, 1.1", 0.5)) "," SOLID("b", BOX("0, 0", "1, 0.1")), A_AND_B},
         sphere_to_disc(1, 1),
         false},
        {{"concentric spheres", GRID("0, -1.1", "1.1, 2.2", "15, 30") IN_VOID RINGS, BALL_IN_SHELL(CIRCLE, "0, 0"),
          ACROSS_GAP},
         1,
         true},
    };
    check_catalogue(*state, cases, COUNT(cases));
}

#define ABOVE_AND_BELOW OF("a", FACING("0, 0, 1")) "," OF("b", FACING("0, 0, -1"))

static void factors_in_3d_match_the_catalogue(void **state) {
    const catalogued cases[] = {
        {{"parallel squares", GRID("0, 0, 0", "1, 1, 1.2", "8, 8, 12") IN_VOID,
          SOLID("a", BOX("0, 0, 0", "1, 1, 0.1")) "," SOLID("b", BOX("0, 0, 1.1", "1, 1, 1.2")), ABOVE_AND_BELOW},
         parallel_squares(1, 1),
         false},
        {{"distant squares", GRID("0, 0, 0", "1, 1, 32", "6, 6, 32") IN_VOID,
          SOLID("a", BOX("0, 0, 0", "1, 1, 1")) "," SOLID("b", BOX("0, 0, 31", "1, 1, 32")), ABOVE_AND_BELOW},
         parallel_squares(1, 30),
         false},
        {{"perpendicular squares", GRID("-0.13, 0, -0.13", "1.13, 1, 1.13", "10, 10, 10") IN_VOID,
          SOLID("a", BOX("0, 0, -1", "1, 1, 0")) "," SOLID("b", BOX("-1, 0, 0", "0, 1, 1")),
          OF("a", FACING("0, 0, 1")) "," OF("b", FACING("1, 0, 0"))},
         (1 - parallel_squares(1, 1)) / 4,
         false},
        {{"discs in 3D", GRID("-1, -1, 0", "2, 2, 1.2", "14, 14, 12") IN_VOID,
          SOLID("a", ROD("0, 0, 0", "0, 0, 0.1", 0.55)) "," SOLID("b", ROD("0, 0, 1.1", "0, 0, 1.2", 1)),
          ABOVE_AND_BELOW},
         coaxial_discs(0.55, 1, 1),
         false},
        {{"tube in 3D", GRID("-1.2, -1.2, 0", "2.4, 2.4, 2", "12, 12, 10") IN_COPPER, HOLE("bore", CIRCLE("0, 0", 1)),
          ON("a", "")},
         tube_to_itself(1, 2),
         false},
        {{"sphere to disc in 3D", GRID("-1, -1, 0", "2, 2, 1.7", "32, 32, 33") IN_VOID,
          SOLID("a", SPHERE("0, 0, 1.1", 0.5)) "," SOLID("b", ROD("0, 0, 0", "0, 0, 0.1", 1)),
          OF("a", "") "," OF("b", FACING("0, 0, 1"))},
         sphere_to_disc(1, 1),
         false},
        {{"an eighth of two spheres",
          GRID("0, 0, 0", "1.1, 1.1, 1.1", "10, 10, 10") IN_VOID "symmetry = [\"xmin\", \"ymin\", \"zmin\"];",
          BALL_IN_SHELL(SPHERE, "0, 0, 0"), ACROSS_GAP},
         1,
         true},
    };
    check_catalogue(*state, cases, COUNT(cases));
}

// ---- Local factors, and closed cavities.

#define CAVITY "{ name = \"b\"; on = \"gap\"; }"

// In a sphere, every point sees a part of the wall in proportion to its area.
static void a_spherical_cavity_is_lit_evenly(void **state) {
    const model cavities[] = {
        {"rings", GRID("0, -1.1", "1.1, 2.2", "12, 24") IN_COPPER RINGS, HOLE("gap", CIRCLE("0, 0", 1)),
         CAVITY "," ON("cap", "within = {" BOX("0, 0.5", "2, 2") "};")},
        {"3D", GRID("-1.1, -1.1, -1.1", "2.2, 2.2, 2.2", "12, 12, 12") IN_COPPER, HOLE("gap", SPHERE("0, 0, 0", 1)),
         CAVITY "," ON("cap", "within = {" BOX("-2, -2, 0.5", "2, 2, 2") "};")},
    };
    for (const model *each = cavities; each < cavities + COUNT(cavities); each++) {
        HS_SCOPED(close_scene) scene view = open_scene(*state, each);
        assert_true(is_closed(&view));
        expect_near(each->name, factor(&view, 0, 1), 0.25, 0.003);
        for (int32_t i = 0; i < view.factors->count; i++)
            expect_near(each->name, view.product[i] / view.factors->elements[i].area, 0.25, 0.05);
    }
}

// Gives the ends of an element of the square from -1 to 1.
static void ends_in_square(const hs_view_element *element, double thickness, double ends[2][2]) {
    const int along = fabs(element->centre[0]) > fabs(element->centre[1]);
    for (int end = 0; end < 2; end++) {
        ends[end][0] = element->centre[0], ends[end][1] = element->centre[1];
        ends[end][along] += (end - 0.5) * element->area / thickness;
    }
}

// Hottel's crossed strings give every factor in a square. The radiosity here varies from 0 to 1.
static void irradiation_in_a_square_matches_crossed_strings(void **state) {
    const model square = {"square", GRID("-1.2, -1.2", "2.4, 2.4", "48, 48") IN_COPPER "thickness = 3;",
                          HOLE("gap", BOX("-1, -1", "1, 1")), CAVITY};
    HS_SCOPED(close_scene) scene view = open_scene(*state, &square);
    const hs_view_element *elements = view.factors->elements;
    for (int32_t i = 0; i < view.factors->count; i++) view.vector[i] = pow((elements[i].centre[1] + 1) / 2, 4);
    hs_view_factors_apply(view.factors, view.vector, view.product);
    double squares = 0;
    for (int32_t i = 0; i < view.factors->count; i++) {
        double exact = 0, own[2][2], other[2][2];
        ends_in_square(&elements[i], 3, own);
        for (int32_t j = 0; j < view.factors->count; j++) {
            ends_in_square(&elements[j], 3, other);
            double strings = 0;
            for (int k = 0; k < 4; k++)
                strings += (k % 3 ? 1 : -1) * hypot(own[k / 2][0] - other[k % 2][0], own[k / 2][1] - other[k % 2][1]);
            if (j != i) exact += 3 * fabs(strings) / 2 * view.vector[j];
        }
        squares += pow((view.product[i] - exact) / elements[i].area, 2) / view.factors->count;
    }
    print_message("irradiation errs by %.5f\n", sqrt(squares));
    assert_true(sqrt(squares) < 1e-3);
}

// All that leaves the inner wall of a gap reaches the outer, so F(outer, inner) is the ratio of their areas.
static void thin_shields_part_their_cavities(void **state) {
#define SHIELDS(shape, centre)                                                                                         \
    HOLE("gap", shape(centre, 1))                                                                                      \
    "," SOLID("foil", shape(centre, 0.705)) "," HOLE("bore", shape(centre, 0.7)) "," SOLID("core", shape(centre, 0.68))
#define WALLS                                                                                                          \
    CAVITY ","                                                                                                         \
           "{ name = \"inner\"; on = \"bore\"; }," OF("foil", "") "," OF("core", "")
    const model shields[] = {
        {"cylinders", GRID("-1.1, -1.1", "2.2, 2.2", "90, 90") IN_COPPER, SHIELDS(CIRCLE, "0, 0"), WALLS},
        {"spheres",
         GRID("0, 0, 0", "1.1, 1.1, 1.1", "14, 14, 14") IN_COPPER "symmetry = [\"xmin\", \"ymin\", \"zmin\"];",
         SHIELDS(SPHERE, "0, 0, 0"), WALLS},
    };
    for (int power = 1; power <= 2; power++) {
        HS_SCOPED(close_scene) scene view = open_scene(*state, &shields[power - 1]);
        assert_true(is_closed(&view));
        assert_true(factor(&view, 0, 3) == 0);
        expect_near("wall to foil", factor(&view, 0, 2), pow(0.705, power), 0.002);
        expect_near("core to foil", factor(&view, 3, 2), 1, 0.001);
        int cavities = 0;
        for (int32_t i = 0; i < view.factors->count; i++) cavities += view.factors->elements[i].cavity == i;
        assert_int_equal(cavities, 2);
    }
}

static void a_thin_web_parts_two_cavities_on_one_boundary(void **state) {
    const model cells = {
        "cells", GRID("0, 0, 0", "2.2, 1.2, 1.2", "22, 11, 11") IN_COPPER,
        HOLE("gap", BOX("0.15, 0.18, 0.15", "2.05, 1.05, 1.05")) "," SOLID("web", BOX("1.03, 0, 0", "1.11, 2, 2")),
        CAVITY};
    HS_SCOPED(close_scene) scene view = open_scene(*state, &cells);
    const hs_view_element *elements = view.factors->elements;
    assert_true(is_closed(&view));
    for (int32_t i = 0; i < view.factors->count; i++)
        assert_int_equal(elements[i].cavity == 0, (elements[i].centre[0] < 1.1) == (elements[0].centre[0] < 1.1));
}

// A wall that is in no enclosure still blocks the view, and counts as open. So do the faces of a plate.
static void other_surfaces_block_and_are_open(void **state) {
    const model screened = {"screened", GRID("0, 0", "1, 1.2", "10, 12") IN_VOID,
                            SOLID("a", BOX("0, 0", "1, 0.1")) "," SOLID("b", BOX("0, 1.1", "1, 1.2")) "," SOLID(
                                "screen", BOX("0, 0.55", "1, 0.551")),
                            UP_AND_DOWN ", { name = \"faces\"; on = [\"zmin\", \"zmax\", \"ymin\"]; }"};
    HS_SCOPED(close_scene) scene view = open_scene(*state, &screened);
    assert_true(view.factors->count > 0);
    for (int32_t i = 0; i < view.factors->count; i++)
        assert_true(view.factors->elements[i].open == view.factors->elements[i].area);
}

// The wall's own rays hardly meet the bead, whose rays must then say where its heat goes.
static void a_bead_lights_its_cavity_evenly(void **state) {
    const model bead = {"bead", GRID("-1.1, -1.1, -1.1", "2.2, 2.2, 2.2", "16, 16, 16") IN_COPPER,
                        HOLE("gap", SPHERE("0, 0, 0", 1)) "," SOLID("a", SPHERE("0, 0, 0", 0.1)),
                        CAVITY "," OF("a", "")};
    HS_SCOPED(close_scene) scene view = open_scene(*state, &bead);
    const double mean = factor(&view, 0, 1);
    expect_near("mean", mean, 0.01, 0.005);
    double variance = 0;
    for (int32_t i = 0; i < view.factors->count; i++) {
        const hs_view_element *element = &view.factors->elements[i];
        if (element->boundary == 0)
            variance += pow(view.product[i] / element->area / mean - 1, 2) * element->area / (4 * M_PI);
    }
    print_message("the bead's light varies by %.4f\n", sqrt(variance));
    assert_true(sqrt(variance) < 0.05);
}

static void threads_do_not_change_the_bits(void **state) {
    const model pair = {"pair", GRID("-1.1, -1.1", "2.2, 2.2", "16, 16") IN_VOID, BALL_IN_SHELL(CIRCLE, "0, 0"),
                        A_AND_B};
    const int threads = omp_get_max_threads();
    g_autoptr(GBytes) first = NULL;
    for (int count = 1; count <= 3; count += 2) {
        omp_set_num_threads(count);
        HS_SCOPED(close_scene) scene view = open_scene(*state, &pair);
        light(&view, 0);
        g_autoptr(GBytes) bits = g_bytes_new(view.product, (size_t)view.factors->count * sizeof(double));
        if (first) assert_true(g_bytes_equal(first, bits));
        if (!first) first = g_steal_pointer(&bits);
    }
    omp_set_num_threads(threads);
}

// ---- Mirror planes.

static hs_status load_mirrors(bench *test, const char *domain, const char *on) {
    g_autofree char *text =
        g_strdup_printf("domain = { size = [1, 1]; cells = [2, 2]; material = \"copper\"; %s };"
                        "boundaries = ({ name = \"b\"; on = \"%s\"; }); initial = 0; time = { end = 1; };",
                        domain, on);
    return load(test, text, NULL, 0);
}

static void a_mirror_plane_is_no_boundary(void **state) {
    bench *test = *state;
    assert_int_equal(load_mirrors(test, "symmetry = \"YMax\";", "all"), HS_OK);
    for (int side = 0; side < 4; side++) assert_int_equal(test->problem->boundaries[0].sides[side], side != 3);
    assert_non_null(strstr(test->problem->physics, "domain.symmetry = ymax"));
    const char *const refused[][3] = {
        {"symmetry = [\"xmin\"];", "xmin", "xmin is a mirror plane"},
        {"symmetry = \"xmax\"; periodic = \"x\";", "all", "x is periodic"},
        {"symmetry = \"zmin\";", "all", "a 2D model has only x and y"},
        {"symmetry = \"xmin\";" RINGS, "all", "are ymin and ymax"},
        {"symmetry = \"left\";", "all", "xmin"},
    };
    for (size_t i = 0; i < COUNT(refused); i++)
        expect_refusal(test, load_mirrors(test, refused[i][0], refused[i][1]), refused[i][0], refused[i][2]);
}

// Unoptimised and under the sanitizers, the rays of the larger models would take minutes.
int main(int argc, char **argv) {
    const struct CMUnitTest small[] = {
        cmocka_unit_test(other_surfaces_block_and_are_open),
        cmocka_unit_test(threads_do_not_change_the_bits),
        cmocka_unit_test(a_mirror_plane_is_no_boundary),
    };
    const struct CMUnitTest large[] = {
        cmocka_unit_test(planar_factors_match_the_catalogue),
        cmocka_unit_test(factors_of_rings_match_the_catalogue),
        cmocka_unit_test(factors_in_3d_match_the_catalogue),
        cmocka_unit_test(a_spherical_cavity_is_lit_evenly),
        cmocka_unit_test(irradiation_in_a_square_matches_crossed_strings),
        cmocka_unit_test(thin_shields_part_their_cavities),
        cmocka_unit_test(a_thin_web_parts_two_cavities_on_one_boundary),
        cmocka_unit_test(a_bead_lights_its_cavity_evenly),
    };
    const int failed = cmocka_run_group_tests(small, open_bench, close_bench);
    if (argc > 0 && g_str_has_suffix(argv[0], "_sanitized")) return failed;
    return failed + cmocka_run_group_tests(large, open_bench, close_bench);
}
