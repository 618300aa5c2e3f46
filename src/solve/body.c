#include "solve/body.h"

#include "model/lowering.h"
#include "model/offsets.h"
#include "model/sources.h"
#include "solve/hierarchy.h"

enum { BAND = 1 << 18 }; // cells that go to the device at once

static bool any_conductivity_varies(const hs_problem *problem) {
    bool varies = false;
    for (int i = 0; i < problem->material_count; i++) varies |= hs_conductivity_varies(&problem->materials[i]);
    return varies;
}

static bool any_conductivity_is_abrupt(const hs_problem *problem) {
    bool abrupt = false;
    for (int i = 0; i < problem->material_count; i++)
        for (int axis = 0; axis < 3; axis++) abrupt |= problem->materials[i].substance.conductivity[axis].abrupt;
    return abrupt;
}

static bool axes_are_alike(const hs_problem *problem, int axis) {
    bool alike = true;
    for (int i = 0; i < problem->material_count; i++) {
        const hs_law *laws = problem->materials[i].substance.conductivity;
        alike &= laws[axis].value == laws[0].value && laws[axis].curve.first == laws[0].curve.first &&
                 laws[axis].curve.count == laws[0].curve.count;
    }
    return alike;
}

double hs_body_bytes(const hs_problem *problem, hs_method method, double cells) {
    const int dimensions = problem->domain.dimensions;
    double numbers = dimensions + 5; // g, m, q, the temperature, the residual and the diagonal
    if (method != HS_METHOD_STEADY) numbers += 5 + problem->output.peak_temperature;
    if (problem->nonlinear) numbers += 3 + (any_conductivity_varies(problem) ? 3 : 0);
    const double level = (dimensions + 4.95) * sizeof(float), levels = problem->domain.cells[0] ? 1.4 : 4;
    const double solver = method == HS_METHOD_EXPLICIT ? 0 : 2 * sizeof(double) + sizeof(float) + levels * level;
    return cells * (numbers * sizeof(double) + sizeof(int16_t) + solver);
}

static hs_status describe_parts(const hs_workspace *work, const hs_model *model, hs_pool *pool, hs_body *body,
                                hs_error *error) {
    const hs_problem *problem = model->problem;
    const hs_grid *grid = &model->grid;
    hs_substance *substances = NULL;
    hs_joint *joints = NULL;
    double *columns = NULL, *sweeps = NULL;
    HS_POOL_NEW(pool, substances, problem->material_count, error);
    HS_POOL_NEW(pool, joints, problem->contact_count, error);
    HS_POOL_NEW(pool, columns, grid->cells[0], error);
    HS_POOL_NEW(pool, sweeps, grid->cells[0], error);
    for (int i = 0; i < problem->material_count; i++) substances[i] = problem->materials[i].substance;
    for (int i = 0; i < problem->contact_count; i++) {
        const hs_contact *contact = &problem->contacts[i];
        joints[i] = (hs_joint){{contact->between[0], contact->between[1]}, contact->resistance};
    }
    for (int64_t x = 0; x < grid->cells[0]; x++) {
        columns[x] = hs_column_factor(grid, x);
        sweeps[x] = hs_face_column_factor(grid, x, 1);
    }
    HS_DEVICE_COPY(work, body->substances, substances, problem->material_count, error);
    HS_DEVICE_COPY(work, body->joints, joints, problem->contact_count, error);
    HS_DEVICE_COPY(work, body->knots, problem->knots.items, problem->knots.count, error);
    HS_DEVICE_COPY(work, body->columns, columns, grid->cells[0], error);
    HS_DEVICE_COPY(work, body->sweeps, sweeps, grid->cells[0], error);
    return HS_OK;
}

// The grid's layer at one of the lattice's, or -1 for a ghost beyond the domain.
static int64_t layer_at(const hs_model *model, const hs_lattice *lattice, int64_t index) {
    const int64_t layer = lattice->first_layer + index, layers = model->slab.layers;
    return model->slab.periodic ? (layer + layers) % layers : layer < layers ? layer : -1;
}

static hs_status describe_axes(const hs_workspace *work, const hs_model *model, hs_pool *pool, hs_body_task *task,
                               hs_error *error) {
    const hs_grid *grid = &model->grid;
    for (int axis = 0; axis < 3; axis++) {
        const bool cut = task->lattice.ghosts && axis == model->slab.axis;
        double *widths = grid->widths[axis];
        if (cut) HS_POOL_NEW(pool, widths, task->lattice.cells[axis], error);
        for (int64_t i = 0; cut && i < task->lattice.cells[axis]; i++)
            widths[i] = grid->widths[axis][hs_max(layer_at(model, &task->lattice, i), 0)];
        HS_DEVICE_COPY(work, task->body.widths[axis], widths, task->lattice.cells[axis], error);
        task->body.periodic[axis] = grid->periodic[axis] && !cut;
    }
    return HS_OK;
}

// A ghost beyond the domain is void.
static hs_status describe_cells(const hs_workspace *work, const hs_model *model, hs_pool *pool, hs_body_task *task,
                                hs_error *error) {
    hs_body *body = &task->body;
    const int64_t total = hs_lattice_count(&task->lattice), width = model->grid.cells[0], rows = model->slab.layer_rows;
    int16_t *materials = NULL;
    double *m = NULL, *q = NULL;
    HS_POOL_NEW(pool, materials, BAND, error);
    HS_POOL_NEW(pool, m, BAND, error);
    HS_POOL_NEW(pool, q, BAND, error);
    HS_DEVICE_NEW(work, body->materials, total, error);
    HS_DEVICE_NEW(work, body->m, total, error);
    HS_DEVICE_NEW(work, body->q, total, error);
    for (int64_t first = 0; first < total; first += BAND) {
        const int64_t count = hs_min(BAND, total - first);
        for (int64_t done = 0; done < count;) {
            const int64_t x = (first + done) % width, row = (first + done) / width;
            const int64_t layer = layer_at(model, &task->lattice, row / rows);
            const hs_span piece = {layer * rows + row % rows, (int32_t)x,
                                   (int32_t)hs_min(hs_min(count - done, width - x), HS_PIECE)};
            for (int32_t i = 0; layer < 0 && i < piece.count; i++) materials[done + i] = HS_VOID;
            if (layer >= 0) hs_model_materials(model, piece.row * width + x, piece.count, materials + done);
            hs_lowering_constants(model, body->reference, piece, m + done, q + done);
            done += piece.count;
        }
        HS_TRY(hs_upload(work, body->materials + first, materials, (size_t)count * sizeof *materials, error));
        HS_TRY(hs_upload(work, body->m + first, m, (size_t)count * sizeof *m, error));
        HS_TRY(hs_upload(work, body->q + first, q, (size_t)count * sizeof *q, error));
    }
    return HS_OK;
}

static hs_status add_arrays(const hs_workspace *work, const hs_model *model, hs_method method, hs_body_task *task,
                            hs_error *error) {
    hs_body *body = &task->body;
    const hs_problem *problem = model->problem;
    const int64_t count = hs_lattice_count(&task->lattice);
    const bool steady = method == HS_METHOD_STEADY;
    bool constant = steady && !model->channels;
    for (int i = 0; i < problem->source_count; i++) constant &= hs_heater_is_steady(&model->heaters[i]);
    const struct {
        double **array;
        bool needed;
    } arrays[] = {
        {&body->temperature, true},
        {&body->residual, true},
        {&body->diagonal, !constant},
        {&body->heat, !steady},
        {&body->old_heat, !steady},
        {&body->base, !steady},
        {&body->capacity, !steady},
        {&body->peak, !steady && problem->output.peak_temperature},
        {&body->change, method == HS_METHOD_IMPLICIT || (steady && problem->nonlinear)},
        {&body->last_change, (steady && problem->nonlinear) || (method == HS_METHOD_IMPLICIT && body->abrupt)},
    };
    for (size_t i = 0; i < sizeof arrays / sizeof *arrays; i++)
        if (arrays[i].needed) HS_DEVICE_NEW(work, *arrays[i].array, count, error);
    if (constant) body->diagonal = body->m;
    if (any_conductivity_varies(problem)) HS_DEVICE_NEW(work, body->conductivity_knots, count, error);
    for (int i = 0; i < problem->material_count && !steady && !body->heat_knots; i++)
        if (problem->materials[i].substance.storage.count) HS_DEVICE_NEW(work, body->heat_knots, count, error);
    for (int axis = 0; axis < 3 && any_conductivity_varies(problem); axis++) {
        body->resistivities[axis] = body->resistivities[0];
        if (!axis || !axes_are_alike(problem, axis)) HS_DEVICE_NEW(work, body->resistivities[axis], count, error);
    }
    return HS_OK;
}

hs_status hs_body_link(const hs_workspace *work, const hs_body_task *task, hs_error *error) {
    const hs_body *body = &task->body;
    const hs_lattice *lattice = &task->lattice;
    const bool plain = body->resistivities[0] && !body->joint_count && !body->abrupt;
    if (body->abrupt) HS_TRY(hs_ghosts_fill(work, lattice, body->temperature, sizeof(double), error));
    HS_TRY(hs_run(work, &(hs_task){plain ? HS_RELINK : HS_LINK, *lattice, .body = *task}, NULL, error));
    return hs_ghosts_fill(work, lattice, body->g[lattice->dimensions - 1], sizeof(double), error);
}

hs_status hs_body_upload(const hs_workspace *work, const hs_model *model, double *to, const double *from,
                         hs_error *error) {
    const hs_range own = hs_slab_cells(&model->slab);
    return hs_upload(work, to + hs_body_cell(model, own.low), from + hs_place_of(model, own.low),
                     (size_t)(own.high - own.low) * sizeof *to, error);
}

hs_status hs_body_download(const hs_workspace *work, const hs_model *model, double *to, const double *from,
                           hs_error *error) {
    const hs_range own = hs_slab_cells(&model->slab);
    return hs_download(work, to + hs_place_of(model, own.low), from + hs_body_cell(model, own.low),
                       (size_t)(own.high - own.low) * sizeof *to, error);
}

hs_status hs_body_create(const hs_workspace *work, const hs_model *model, hs_method method, double reference,
                         hs_body_task *task, hs_error *error) {
    const hs_grid *grid = &model->grid;
    *task = (hs_body_task){.body = {.joint_count = model->problem->contact_count,
                                    .abrupt = any_conductivity_is_abrupt(model->problem),
                                    .reference = reference,
                                    .absolute_zero = model->problem->units.absolute_zero,
                                    .bias = hs_bias(HS_DOUBLE)},
                           .lattice = hs_lattice_of(grid->dimensions, grid->cells, grid->periodic)};
    if (model->slab.comm) task->lattice = hs_lattice_slab(task->lattice, model->slab.own);
    hs_pool pool = {0};
    hs_status status = describe_parts(work, model, &pool, &task->body, error);
    if (status == HS_OK) status = describe_axes(work, model, &pool, task, error);
    if (status == HS_OK) status = describe_cells(work, model, &pool, task, error);
    hs_pool_free(&pool);
    HS_TRY(status);
    for (int axis = 0; axis < grid->dimensions; axis++)
        HS_DEVICE_NEW(work, task->body.g[axis], hs_lattice_count(&task->lattice), error);
    HS_TRY(hs_body_link(work, task, error));
    return add_arrays(work, model, method, task, error);
}
