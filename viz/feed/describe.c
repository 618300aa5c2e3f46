#include "feed/describe.h"

#include "feed/coupler_labels.h"
#include "mesh/outline/trace.h"
#include "problem/library.h"

#include <glib.h>

static hs_status copy_text(hs_pool *pool, const char *text, const char **copy, hs_error *error) {
    *copy = hs_pool_print(pool, "%s", text);
    return *copy ? HS_OK : HS_OUT_OF_MEMORY(error);
}

static hs_status copy_axes(const hs_grid *grid, const hs_units *units, hs_scene *scene, hs_error *error) {
    scene->description.axes[2] = hs_flat_axis();
    for (int axis = 0; axis < grid->dimensions; axis++) {
        double *edges = NULL;
        HS_POOL_NEW(&scene->pool, edges, grid->cells[axis] + 1, error);
        for (int64_t i = 0; i <= grid->cells[axis]; i++) edges[i] = grid->edges[axis][i] / units->length;
        scene->description.axes[axis] = (hs_axis){grid->cells[axis], edges};
    }
    return HS_OK;
}

static hs_status copy_names(const hs_problem *problem, hs_scene *scene, hs_error *error) {
    hs_model_description *description = &scene->description;
    HS_POOL_NEW(&scene->pool, description->materials, problem->material_count, error);
    for (int i = 0; i < problem->material_count; i++)
        HS_TRY(copy_text(&scene->pool, problem->materials[i].name, &description->materials[i], error));
    HS_POOL_NEW(&scene->pool, description->probes, problem->probe_count, error);
    for (int i = 0; i < problem->probe_count; i++) {
        HS_TRY(copy_text(&scene->pool, problem->probes[i].name, &description->probes[i].name, error));
        for (int axis = 0; axis < 3; axis++)
            description->probes[i].at[axis] = problem->probes[i].at[axis] / problem->units.length;
    }
    HS_TRY(copy_text(&scene->pool, problem->units.length_name, &description->length_unit, error));
    HS_TRY(copy_text(&scene->pool, problem->units.time_name, &description->time_unit, error));
    return copy_text(&scene->pool, problem->title, &description->title, error);
}

// If memory has run out, the warning is left out.
static void add_warning(void *context, const char *message) {
    hs_scene *scene = context;
    const char *all =
        hs_pool_print(&scene->pool, "%s%sWarning: %s", scene->warnings, *scene->warnings ? "\n" : "", message);
    if (all) scene->warnings = all;
}

hs_status hs_describe_part(hs_cell_materials materials, hs_scene *scene, hs_error *error) {
    const hs_warnings shown = {add_warning, scene};
    return hs_part_prepare(&scene->description, materials, &shown, &scene->pool, &scene->part, error);
}

static int material_at(const void *mesh, int64_t cell) {
    return hs_material_at(mesh, cell);
}

hs_status hs_describe_model(const hs_model *model, const char *warnings, hs_scene *scene, hs_error *error) {
    const hs_problem *problem = model->problem;
    scene->metres = problem->units.length;
    scene->has_conductivities = true;
    scene->has_watts = problem->has_watts;
    scene->absolute_zero = problem->units.absolute_zero;
    scene->description = (hs_model_description){
        .dimensions = problem->domain.dimensions,
        .axisymmetric = problem->domain.axisymmetric,
        .steady = problem->time.steady,
        .material_count = problem->material_count,
        .probe_count = problem->probe_count,
        .quantity_count = 1,
    };
    HS_POOL_NEW(&scene->pool, scene->description.quantities, 1, error);
    scene->description.quantities[0] =
        (hs_quantity_shown){"temperature", .unit = hs_degrees_symbol(problem->units.temperature_name)};
    HS_TRY(copy_axes(&model->mesh->grid, &problem->units, scene, error));
    HS_TRY(copy_names(problem, scene, error));
    HS_TRY(hs_describe_couplers(problem->physics, scene, error));
    const hs_warnings shown = {add_warning, scene};
    HS_TRY(copy_text(&scene->pool, warnings, &scene->warnings, error));
    HS_TRY(hs_outline_trace(model->mesh, &shown, &scene->pool, &scene->description.outline, error));
    return hs_describe_part((hs_cell_materials){material_at, model->mesh, !model->mesh->owners}, scene, error);
}

// A slider keeps its ends for as long as its value lies between them. New ends put the value in the middle.
static hs_status describe_parameters(const hs_config_record *config, const hs_scene *earlier, hs_scene *scene,
                                     hs_error *error) {
    HS_POOL_NEW(&scene->pool, scene->parameters, config->parameter_count, error);
    scene->parameter_count = config->parameter_count;
    for (int i = 0; i < config->parameter_count; i++) {
        const double value = config->parameters[i].value, far = value == 0 ? 100 : 2 * value;
        hs_scene_parameter *parameter = &scene->parameters[i];
        *parameter = (hs_scene_parameter){NULL, value, fmin(far, 0), fmax(far, 0)};
        HS_TRY(copy_text(&scene->pool, config->parameters[i].name, &parameter->name, error));
        for (int k = 0; earlier && k < earlier->parameter_count; k++) {
            const hs_scene_parameter *old = &earlier->parameters[k];
            if (value < old->low || value > old->high || strcmp(old->name, parameter->name) != 0) continue;
            parameter->low = old->low;
            parameter->high = old->high;
        }
    }
    return HS_OK;
}

// The void comes first, then the config's own materials, and then the built-in ones. A material that has only a
// diffusivity cannot be joined by another.
static hs_status describe_palette(const hs_config_record *config, hs_scene *scene, hs_error *error) {
    const hs_node *own = hs_node_find(config->root, "materials");
    HS_POOL_NEW(&scene->pool, scene->palette, (own ? own->count : 0) + hs_library_count + 1, error);
    scene->palette[scene->palette_count++] = "void";
    if (scene->has_watts) {
        HS_EACH_CHILD(material, own) {
            HS_TRY(copy_text(&scene->pool, material->key, &scene->palette[scene->palette_count++], error));
        }
        for (int i = 0; i < hs_library_count; i++)
            if (!hs_node_find(own, hs_library[i].name)) scene->palette[scene->palette_count++] = hs_library[i].name;
    } else {
        scene->palette[scene->palette_count++] = scene->description.materials[0];
    }
    return HS_OK;
}

hs_status hs_describe_config(const hs_config_record *config, const hs_scene *earlier, hs_scene *scene,
                             hs_error *error) {
    g_autofree char *name = g_path_get_basename(config->root->origin.file);
    HS_TRY(copy_text(&scene->pool, name, &scene->name, error));
    scene->is_edit = earlier != NULL;
    HS_TRY(describe_parameters(config, earlier, scene, error));
    return describe_palette(config, scene, error);
}
