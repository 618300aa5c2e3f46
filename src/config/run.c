// How the problem is run: time, solver, output and checkpoints.
#include "config/reader.h"

#include <math.h>
#include <string.h>

static const int64_t most_steps = 1000000000000000; // a double counts these exactly

hs_status hs_read_time(hs_reader *reader, hs_node *group) {
    hs_time *time = &reader->problem->time;
    const double unit = reader->problem->units.time;
    if (hs_node_is_word(group, "steady")) return hs_read_unavailable(reader, group, "a \"steady\" run");
    hs_node *length = NULL, *step = hs_node_find(group, "step"), *steps = hs_node_find(group, "steps");
    HS_TRY(hs_read_group(reader, group, HS_NAMES("end", "step", "steps"), NULL));
    HS_TRY(hs_read_one_of(reader, group, HS_NAMES("end", "steps"), &length));
    if (steps && !step) return HS_REFUSE(reader, steps, "needs `step`, the length of each");
    time->origin = (step ? step : group)->origin;
    HS_TRY(hs_read_number(reader, step, HS_POSITIVE, unit, &time->step));
    HS_TRY(hs_read_count(reader, steps, most_steps, &time->steps));
    time->end = time->step * (double)time->steps;
    HS_TRY(hs_read_number(reader, hs_node_find(group, "end"), HS_POSITIVE, unit, &time->end));
    if (!isfinite(4 * time->end)) return HS_REFUSE(reader, length, "the end of the run is beyond the range of numbers");
    hs_read_omit(length);
    return HS_OK;
}

hs_status hs_read_solver(hs_reader *reader, hs_node *group) {
    hs_problem *problem = reader->problem;
    hs_node *method = hs_node_find(group, "method"), *device = hs_node_find(group, "device");
    if (hs_node_is_word(method, "implicit")) return hs_read_unavailable(reader, method, "the \"implicit\" method");
    HS_TRY(
        hs_read_unavailable(reader, hs_node_find(group, "tolerance"), "the implicit method, which this belongs to,"));
    HS_TRY(hs_read_group(reader, group, HS_NAMES("method", "precision", "device"), NULL));
    int is_explicit = 0, is_single = 0;
    HS_TRY(hs_read_option(reader, method, HS_NAMES("auto", "explicit"), &is_explicit));
    HS_TRY(hs_read_option(reader, hs_node_find(group, "precision"), HS_NAMES("double", "single"), &is_single));
    problem->method = is_explicit ? HS_METHOD_EXPLICIT : HS_METHOD_AUTO;
    problem->precision = is_single ? HS_SINGLE : HS_DOUBLE;

    const char *name = "auto";
    hs_read_omit(device);
    HS_TRY(hs_read_text(reader, device, &name));
    if (hs_device_parse(name, NULL, &problem->device, reader->error) == HS_OK) return HS_OK;
    return HS_REJECT_UNKNOWN(reader->error, &device->origin, "device", name, HS_NAMES("auto", "cpu", "cuda", "cuda:N"));
}

static hs_status read_field(hs_reader *reader, hs_node *node, void *target) {
    hs_output *output = target;
    if (hs_node_is_word(node, "liquid_fraction"))
        return hs_read_unavailable(reader, node, "the field \"liquid_fraction\"");
    int is_peak = 0;
    HS_TRY(hs_read_keyword(reader, node, HS_NAMES("heat_flux", "peak_temperature"), &is_peak));
    *(is_peak ? &output->peak_temperature : &output->heat_flux) = true;
    return is_peak ? HS_OK : hs_read_needs_watts(reader, node);
}

static const char *default_file(hs_pool *pool, const char *config) {
    const char *slash = strrchr(config, '/'), *name = slash ? slash + 1 : config, *dot = strrchr(name, '.');
    return hs_pool_print(pool, "output/%.*s.h5", (int)(dot && dot > name ? (size_t)(dot - name) : strlen(name)), name);
}

hs_status hs_read_output(hs_reader *reader, hs_node *group) {
    hs_problem *problem = reader->problem;
    hs_output *output = &problem->output;
    const double unit = problem->units.time;
    HS_TRY(hs_read_group(reader, group, HS_NAMES("file", "every", "every_steps", "sample_every", "fields"), NULL));
    HS_TRY(hs_read_exclusive(reader, group, "every", HS_NAMES("every_steps")));
    output->origin = group ? group->origin : (hs_origin){reader->root->origin.file, 0, "output"};
    output->file = default_file(&problem->pool, reader->root->origin.file);
    if (!output->file) return HS_OUT_OF_MEMORY(reader->error);
    hs_read_omit(hs_node_find(group, "file"));
    HS_TRY(hs_read_file_name(reader, hs_node_find(group, "file"), &output->file));
    HS_TRY(hs_read_number(reader, hs_node_find(group, "every"), HS_POSITIVE, unit, &output->every));
    HS_TRY(hs_read_count(reader, hs_node_find(group, "every_steps"), most_steps, &output->every_steps));
    HS_TRY(hs_read_number(reader, hs_node_find(group, "sample_every"), HS_POSITIVE, unit, &output->sample_every));
    return hs_read_each(reader, hs_node_find(group, "fields"), read_field, output);
}

hs_status hs_read_checkpoint(hs_reader *reader, hs_node *group) {
    enum { MINUTE = 60 };
    hs_checkpointing *checkpoint = &reader->problem->checkpoint;
    hs_read_omit(group);
    HS_TRY(hs_read_group(reader, group, HS_NAMES("every_steps", "every_minutes"), NULL));
    HS_TRY(hs_read_exclusive(reader, group, "every_steps", HS_NAMES("every_minutes")));
    HS_TRY(hs_read_count(reader, hs_node_find(group, "every_steps"), most_steps, &checkpoint->every_steps));
    if (!checkpoint->every_steps) checkpoint->every_seconds = 10 * MINUTE;
    return hs_read_number(reader, hs_node_find(group, "every_minutes"), HS_POSITIVE, MINUTE,
                          &checkpoint->every_seconds);
}
